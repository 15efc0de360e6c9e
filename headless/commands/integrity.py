"""Checking the ledger, and erasing content from it."""

import os
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from decisis.headless.commands.output import from_here, here, json_option, progress, report, say, warn, yes_option
from decisis.headless.commands.person import confirm_person
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.insight.integrity.purge import Choice

_MOST_SHOWN = 20


@click.command()
@click.option("--accept", is_flag=True, help="Take note of the break, and check only later events from now on.")
@yes_option
@json_option
def validate(accept: bool, yes: bool, as_json: bool) -> int:
    """Check that the ledger is as it was written. Exit 1 if it is not."""
    from decisis.insight.integrity import validate as checking
    from decisis.insight.integrity.pulled import with_pulled

    store = here()
    found = checking.validate(store, progress)
    progress("")
    if accept and not found.is_valid:
        confirm_person(f"{found.description} Accept that, and stop checking the events so far?", yes)
    if accept:
        checking.accept(store, found)
        found = checking.validate(store)
    whole = with_pulled(store, found, progress)
    progress("")
    if as_json:
        report(whole)
        return int(not whole["is_valid"])
    say(found.description, bold=not found.is_valid)
    for fault in found.breaks[1:_MOST_SHOWN]:
        say(fault.description)
    if len(found.breaks) > _MOST_SHOWN:
        say(f"--json lists {len(found.breaks) - _MOST_SHOWN} more.")
    if found.is_valid and found.events:
        say(f"Git anchors it up to event {found.anchored:,}." if found.anchored else "No commit has anchored it yet.")
    if found.erased:
        say(f"{found.erased:,} pieces of content were erased on record.")
    for note in found.notes:
        say(note)
    for chain in whole["pulled"]:
        say(chain["description"], bold=not chain["is_valid"])
    return int(not whole["is_valid"])


@click.command()
@json_option
def sentinel(as_json: bool) -> int:
    """Run the ledger's consistency rules. Exit 1 if one fails."""
    from decisis.insight.integrity.sentinel import sentinel

    found = sentinel(here(), progress)
    progress("")
    if as_json:
        report(found)
    else:
        for rule in found["results"]:
            say(f"{ {True: 'pass', False: 'FAIL', None: '-'}[rule['passed']]:6}{rule['rule_name']:22}{rule['reason']}")
        say("\n".join([*found["notes"], found["summary"]]))
    return int(not found["all_rules_pass"])


@click.command()
@click.option("--event", "--event-id", "events", metavar="ID", multiple=True, help="This event's content; repeatable.")
@click.option("--file", "path", metavar="PATH", help="Every snapshot of this file, or of the files in this folder.")
@click.option("--session", metavar="ID", help="All that this session said, ran and changed.")
@click.option("--text", metavar="TEXT", help="Whatever holds this text, in any letter case.")
@click.option(
    "--older-than", "days", metavar="DAYS", type=click.IntRange(0, 36_500), help="What agents did before then."
)
@click.option("--all", "everything", is_flag=True, help="Everything, with what the Inbox and `sync --restore` read.")
@click.option("--dry-run", is_flag=True, help="Count what would be erased.")
@yes_option
@json_option
def purge(
    events: tuple[str, ...],
    path: str | None,
    session: str | None,
    text: str | None,
    days: int | None,
    everything: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Erase prompts, output and snapshots for good. The chain still verifies.

    Options that are given together narrow the choice.
    """
    from decisis.insight.integrity import purge as purging

    given = [value for value in (*events, path, session, text, days) if value is not None]
    if bool(given) == everything or any(not str(value).strip() for value in given):
        raise click.UsageError(
            "Say what to erase: --all, or any of --event, --file, --session, --text and --older-than"
        )
    store = here()
    choice = _choice(store, events, path, session, text, days)
    done = purging.preview(store, choice, progress) if dry_run or not yes else None
    progress("")
    if not dry_run:
        confirm_person(f"Erase the content of {f'{done.events:,}' if done else 'these'} events for good?", yes)
    done = done if dry_run and done else purging.purge(store, PERSON, choice, progress)
    progress("")
    if as_json:
        return report(asdict(done))
    amount = f"{done.blobs:,} pieces of content, from {done.events:,} events"
    say(f"This would erase {amount}." if dry_run else f"Erased {amount}. Event {done.event} records that.")
    return warn(done.left)


@click.command()
@json_option
def gc(as_json: bool) -> None:
    """Pack the ledger's content, and erase what is past retention_days."""
    from decisis.insight.integrity.gc import collect

    done = collect(here(), progress)
    progress("")
    if as_json:
        return report(asdict(done))
    expired = f" and erased {done.erased:,} older than {done.retention_days} days" if done.erased else ""
    say(f"Packed {done.packed:,} pieces of content{expired}.")
    return say(f"The ledger takes {done.bytes_after / 1e6:,.1f} MB; it took {done.bytes_before / 1e6:,.1f} MB.")


def _choice(
    store: Store, ids: tuple[str, ...], path: str | None, session: str | None, text: str | None, days: int | None
) -> "Choice":
    from decisis.insight.integrity.purge import Choice
    from decisis.insight.questions.sessions import session_named
    from decisis.insight.sharing.finding import ledger_with
    from decisis.store.events import Events

    name = path and store.relative(os.path.join(store.root, from_here(store, path)))
    if path and not name:
        raise Invalid(f"{path} is not a file or folder inside the project; name one, or use --all.")
    if ids or session:
        with Events(ledger_with(store, event="".join(ids[:1]), session=session or ""), progress) as events:
            ids, session = tuple(events.get(one)["id"] for one in ids), session and session_named(events, session)
    until = "" if days is None else (datetime.now(UTC) - timedelta(days=days)).isoformat()
    return Choice(ids, name or "", session or "", text or "", until)
