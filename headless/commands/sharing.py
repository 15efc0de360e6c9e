"""Sharing the ledger with a team, through git refs."""

import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from decisis.headless.commands.output import here, json_option, progress, report, say, warn, yes_option
from decisis.headless.commands.person import agent_shell, confirm_person
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.words import counted, printable

if TYPE_CHECKING:
    from decisis.insight.sharing.intake import Taken
    from decisis.insight.sharing.push import Leaving

_MOST_PATHS = 8
_remote = click.argument("remote", required=False)


@click.group()
def ledger() -> None:
    """Share history with a team, through git refs.

    Each clone's ledger is a chain of its own, so nothing conflicts. No file, branch or commit of yours changes.
    """


@ledger.command()
@_remote
@click.option("--dry-run", is_flag=True, help="Only say what would leave this machine.")
@click.option("--show", is_flag=True, help="Print all that would leave, an event a line, and send nothing.")
@yes_option
@json_option
def push(remote: str | None, dry_run: bool, show: bool, yes: bool, as_json: bool) -> None:
    """Send this clone's history, after showing what will leave.

    REMOTE is a remote's name or an address; the default is the branch's remote, or origin. For people only.
    """
    from decisis.insight.sharing.intake import sharing
    from decisis.insight.sharing.push import Push
    from decisis.insight.sharing.remotes import find_remote

    if not (dry_run or show):
        _refuse_an_agent("push")
    store = here()
    target = find_remote(store, remote, pushing=True)
    with sharing(store):
        sending = Push(store, target, progress)
        if show:
            for part in sending.parts():
                progress("")
                click.echo("\n".join(json.dumps(part.whole(event)) for event in part.events))
            return
        leaving = sending.preview(prepare=not dry_run)
        progress("")
        if not as_json or not (dry_run or (yes and not agent_shell())):
            click.echo(printable(_preview(leaving)), err=as_json)
        if leaving.events and not dry_run:
            confirm_person(f"Send this to {leaving.remote}?", yes)
            sending.send(PERSON)
            progress("")
    if as_json:
        report(asdict(leaving))
    elif leaving.pushed:
        say(f"Pushed {counted(leaving.events, 'event')}. Teammates get them with `decisis ledger pull`.")


@ledger.command()
@_remote
@json_option
def pull(remote: str | None, as_json: bool) -> int:
    """Fetch and verify the other clones' history. Exit 1 if a chain is refused.

    `why` and `trace` then answer for your teammates' agents. What is pulled authorises nothing.
    """
    from decisis.insight.sharing.pull import pull
    from decisis.insight.sharing.remotes import find_remote

    store = here()
    source = find_remote(store, remote)
    taken = pull(store, source, progress)
    progress("")
    refused = sum(one.status == "refused" for one in taken)
    if as_json:
        added = sum(one.added for one in taken)
        report({"remote": source.name, "added": added, "refused": refused, "chains": list(map(asdict, taken))})
    else:
        lines = [_outcome(one) for one in taken if one.status != "own"]
        say("\n".join(lines) or f"{source.name} has no other clone's ledger; a teammate runs `decisis ledger push`.")
        warn([one.reason for one in taken if one.reason])
    return int(bool(refused))


@ledger.command("list")
@json_option
def list_chains(as_json: bool) -> None:
    """List the other clones' chains that are held here."""
    from decisis.insight.sharing.pull import held_chains

    rows = held_chains(here())
    lines = [
        f"{r['chain']}  {r['who']} on {r['machine']}  {counted(r['events'], 'event')}, to {str(r['last'])[:10]}"
        for r in rows
    ]
    report(rows) if as_json else say(
        "\n".join(lines) or "No chain has been pulled; `decisis ledger pull` fetches them."
    )


@ledger.command()
@click.argument("chain")
@yes_option
@json_option
def forget(chain: str, yes: bool, as_json: bool) -> None:
    """Delete this clone's copy of a pulled chain. For people only."""
    from decisis.insight.sharing.finding import chain_named
    from decisis.insight.sharing.pull import forget

    _refuse_an_agent("forget")
    store = here()
    found = chain_named(store, chain)
    confirm_person(printable(f"Delete the copy of the ledger of {found.owner}?"), yes)
    forget(found, store)
    done = f"Deleted the ledger of {found.owner}. A pull brings it back if the remote still has it."
    report(asdict(found.owner)) if as_json else say(done)


def _refuse_an_agent(action: str) -> None:
    """Before any remote is contacted."""
    if agent_shell() and not sys.stdin.isatty():
        advice = f"ask the developer to run `decisis ledger {action}`"
        raise Invalid(f"Only a person may do this, and this is an agent's shell; {advice}.")


def _preview(leaving: "Leaving") -> str:
    if not leaving.events:
        return f"Nothing to push: {f'{leaving.remote} has every event' if leaving.ref else 'the ledger is empty'}."
    more = f" and {leaving.files - _MOST_PATHS:,} more" if leaving.files > _MOST_PATHS else ""
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in leaving.kinds.items())
    memory = "go too, since this project's memory is in git"
    if not leaving.shares_memory:
        memory = "stay, since this project's memory is private; their ids, and the rules in verdicts, go"
    private = f", and the private content of {counted(leaving.withheld, 'event')}" if leaving.withheld else ""
    rows = [
        ("To", f"{leaving.url}  {leaving.ref}"),
        ("As", f"{leaving.who or 'someone'} on {leaving.machine}"),
        ("Events", f"{leaving.events:,} ({kinds})"),
        ("Dates", f"{str(leaving.first)[:10]} to {str(leaving.last)[:10]}, in {counted(leaving.sessions, 'session')}"),
        ("Prompts", f"{leaving.prompts:,}" + ", the latest:" * bool(leaving.prompts)),
        *(("", f"  {prompt}") for prompt in leaving.latest_prompts),
        ("Files", f"{leaving.files:,}, with each version, committed or not"),
        *[("", f"  {', '.join(leaving.paths[:_MOST_PATHS])}{more}")] * bool(leaving.files),
        ("Size", f"{leaving.bytes:,} bytes before compression, commands and their output included"),
        ("Decisions", f"Their words {memory}"),
        ("Stays", f"Working notes, preferences and ignored files{private}"),
    ]
    if leaving.withdrawn:
        erased = f"The erased content of {counted(leaving.withdrawn, 'event')}, by sending the chain anew"
        rows.append(("Withdraws", f"{erased}. The remote keeps old objects until its own gc"))
    head = f"This will leave the machine, for anyone who can read {leaving.remote}:"
    tail = "`decisis ledger push --show` prints all of it, and `decisis purge` erases what should not go."
    return "\n".join([head, *(f"  {label:11}{text}" for label, text in rows), *leaving.notes, tail])


def _outcome(one: "Taken") -> str:
    words = {"unchanged": "nothing new", "refused": "refused", "gone": "no longer on the remote"}
    dropped = f"; dropped {counted(one.dropped, 'piece')} of withdrawn content" if one.dropped else ""
    who = f"{one.who or 'someone'} on {one.machine}  " if one.machine else ""
    return f"{one.chain}  {who}{words.get(one.status) or counted(one.added, 'new event')}{dropped}"
