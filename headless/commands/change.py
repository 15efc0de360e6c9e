"""Recording and changing decisions."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from decisis.headless.commands.output import as_data, from_here, here, json_option, report, say, warn, yes_option
from decisis.headless.commands.person import current_actor, loosening_actor
from decisis.headless.replies import WAITING, match_row, match_sentence
from decisis.insight import decisions
from decisis.insight.decisions import Draft, Outcome
from decisis.insight.rules import cautions, in_force
from decisis.store.agents_md import update_agents_md
from decisis.store.errors import Invalid
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor
from decisis.store.owners import handed_over, owner_of
from decisis.store.project import Store

Function = TypeVar("Function", bound=Callable[..., Any])
_reason = click.option("--reason", default="", help="Why, for the decision's history.")


def draft_options(function: Function) -> Function:
    options = (
        click.option("-c", "--context", "--why", help="Why it was decided."),
        click.option("-f", "--file", "--path", "files", multiple=True, help="A file, folder or glob that it governs."),
        click.option("--symbol", help="The function or class that it is about."),
        click.option("-t", "--tag", "tags", multiple=True, help="A tag."),
        click.option(
            "-r", "--rule", "rules", multiple=True, help="A rule, such as 'forbid md5'. Without one they are derived."
        ),
        click.option("--guidance", is_flag=True, help="Give it no rules, so that it never stops an edit."),
        click.option("--rejected", multiple=True, help="An alternative that was turned down."),
        click.option("--revisit-if", help="What would reopen it."),
    )
    for option in reversed(options):
        function = option(function)
    return function


def draft_from(store: Store, text: str | None, locked: bool | None, options: dict[str, Any]) -> Draft:
    return Draft(
        text=text,
        context=options["context"],
        paths=[from_here(store, path) for path in options["files"]] or None,
        symbol=options["symbol"],
        tags=list(options["tags"]) or None,
        locked=locked,
        rules=list(options["rules"]) or ([] if options["guidance"] else None),
        alternatives=list(options["rejected"]) or None,
        revisit_if=options["revisit_if"],
    )


@click.command()
@click.argument("text")
@draft_options
@click.option("-l", "--lock", is_flag=True, help="Stop edits that would undo it.")
@json_option
def decide(text: str, lock: bool, as_json: bool, **options: Any) -> None:
    """Record a decision.

    Options that take a file, tag, rule or alternative may be repeated. With no --file it governs the whole project.
    """
    store = here()
    draft = draft_from(store, text, lock, options)
    owner, draft.paths = owner_of(store, draft.paths or [])
    tell(decisions.record(owner, current_actor(), draft), "Recorded", as_json, owner)
    warn(handed_over(store, owner))


@click.command()
@click.argument("name", metavar="ID")
@click.option("--text", help="New wording.")
@draft_options
@_reason
@yes_option
@json_option
def amend(name: str, text: str | None, reason: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Correct a decision's wording, scope or tags."""
    store = here()
    draft = draft_from(store, text, None, options)
    if draft == Draft():
        raise Invalid("Nothing to change was given; pass --text, --context, --file, --symbol, --tag or --rule.")
    actor = actor_for(store, name, "Change", yes)
    tell(decisions.amend(store, actor, name, draft, reason=reason), "Amended", as_json)


@click.command()
@click.argument("name", metavar="ID")
@json_option
def lock(name: str, as_json: bool) -> None:
    """Stop edits that would undo a decision."""
    tell(decisions.amend(here(), current_actor(), name, Draft(locked=True)), "Locked", as_json)


@click.command()
@click.argument("name", metavar="ID")
@_reason
@yes_option
@json_option
def unlock(name: str, reason: str, yes: bool, as_json: bool) -> None:
    """Keep a decision as guidance only."""
    store = here()
    actor = actor_for(store, name, "Unlock", yes)
    tell(decisions.amend(store, actor, name, Draft(locked=False), reason=reason), "Unlocked", as_json)


@click.command()
@click.argument("name", metavar="ID")
@json_option
def reaffirm(name: str, as_json: bool) -> None:
    """Note that a decision still holds."""
    tell(decisions.reaffirm(here(), current_actor(), name), "Reaffirmed", as_json)


@click.command()
@click.argument("name", metavar="ID")
@_reason
@click.option("--undo", is_flag=True, help="Make it active again.")
@yes_option
@json_option
def outdate(name: str, reason: str, undo: bool, yes: bool, as_json: bool) -> None:
    """Retire a decision that has no successor."""
    store = here()
    outcome = decisions.mark_outdated(store, actor_for(store, name, "Retire", yes), name, reason, outdated=not undo)
    tell(outcome, "Revived" if undo else "Retired", as_json)


@click.command()
@click.argument("name", metavar="ID")
@click.argument("text")
@draft_options
@click.option("--lock/--no-lock", default=None, help="The default is to keep the lock as it was.")
@_reason
@yes_option
@json_option
def supersede(name: str, text: str, lock: bool | None, reason: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Replace a decision with a new one.

    The successor keeps the lock, context, scope and tags unless you give others.
    """
    store = here()
    actor = actor_for(store, name, "Replace", yes)
    tell(decisions.supersede(store, actor, name, draft_from(store, text, lock, options), reason), "Recorded", as_json)


def actor_for(store: Store, name: str, verb: str, yes: bool) -> Actor:
    """Only a lock needs a person's confirmation."""
    with open_index(store) as index:
        decision = index.get(name)
    return loosening_actor(f"{verb} the locked decision {decision.id}?", yes) if decision.binding else current_actor()


def tell(outcome: Outcome, verb: str, as_json: bool, store: Store | None = None) -> None:
    decision = outcome.decision
    warnings = [] if outcome.request else _warnings(store or here(), outcome)
    if as_json:
        extra = {
            "request_id": outcome.request,
            "guard": in_force(decision),
            "related": [match_row(m) for m in outcome.matches],
            "warnings": warnings,
        }
        report({**as_data(decision), "decision_id": decision.id, **extra})
    elif outcome.request:
        say(WAITING.format(decision.id, outcome.request))
    else:
        verb = "Proposed" if verb == "Recorded" and decision.status == "proposed" else verb
        replaced = (
            f" in place of {decision.supersedes}" if verb in ("Recorded", "Proposed") and decision.supersedes else ""
        )
        say(f"{verb} {decision.id}{replaced}.", bold=True)
        if verb == "Amended":  # --file takes the place of the old paths, which is easily missed
            say(f"It governs: {decision.where}.")
        say(in_force(decision))
        for match in outcome.matches:
            say(match_sentence(match))
        warn(warnings)
    if outcome.request:
        click.get_current_context().exit(1)


def _warnings(store: Store, outcome: Outcome) -> list[str]:
    with open_index(store) as index:
        # The write has tried this already, and passed over a failure so as not to look failed itself.
        warnings = cautions(store, outcome.decision) + update_agents_md(index)
    if outcome.decision.source:
        from decisis.insight.adrs.citations import stale_citations

        warnings += [c.message for c in stale_citations(store) if c.successor == outcome.decision.id]
    return warnings
