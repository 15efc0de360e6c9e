"""`decisis adopt`, and how a proposal is printed."""

import click

from decisis.headless.commands.output import here, here_or_new, json_option, progress, report, say, warn
from decisis.insight.adopt.wording import DEFAULT_LIMIT, as_data, kind_of, verdict
from decisis.store.proposals import Proposal
from decisis.store.words import shorten


@click.command()
@click.option(
    "-n", "--limit", type=click.IntRange(1, 200), default=DEFAULT_LIMIT, show_default=True, help="The most to propose."
)
@click.option("--dry-run", is_flag=True, help="Only print them. This works before `decisis init` too.")
@json_option
def adopt(limit: int, dry_run: bool, as_json: bool) -> None:
    """Propose decisions and fences from the code and its history.

    They wait in the Inbox, and nothing binds until a person accepts it.
    """
    from decisis.insight.adopt import run

    store = here_or_new() if dry_run else here()
    result = run.adopt(store, progress, limit=limit, dry_run=dry_run)
    warn(result.problems)
    if as_json:
        rows = list(map(as_data, result.proposals))
        report({"proposals": rows, "more": result.more, "problems": result.problems, "dry_run": dry_run})
        return
    for proposal in result.proposals:
        say_proposal(proposal)
    if result.more:
        say(f"{result.more} weaker candidates were left out; raise --limit, or run this again after the review.")
    if not result.proposals:
        say("There is nothing new to propose. Record what you know with `decisis decide`.")
    elif dry_run:
        say("This was a dry run, and nothing was saved.")
    else:
        say(f"In the Inbox: {len(result.proposals)}. Nothing binds until you accept it; review with `decisis triage`.")


def say_proposal(proposal: Proposal) -> None:
    say(f"{proposal.id}  {kind_of(proposal):8}  {shorten(proposal.text, 200)}", bold=True)
    lines = [f"why: {shorten(proposal.why, 200)}"] if proposal.why else []
    lines += [f"from: {', '.join(each.place for each in proposal.evidence)}"]
    lines += [f"governs: {shorten(proposal.target, 200)}"]
    for check in proposal.checks:
        lines += [f"rule: {check.rule}  ({verdict(check)})", *(f"  {place}" for place in check.breaks)]
    say("".join(f"  {line}\n" for line in lines + ["no rule: guidance only"] * (not proposal.checks)))
