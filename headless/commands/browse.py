"""Searching and replaying the ledger, and its journal."""

import re
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from decisis.headless.commands.output import from_here, here, json_option, progress, report, say
from decisis.headless.commands.person import current_actor
from decisis.insight.browse import chronicle as journal
from decisis.insight.browse.canon import canon as guide
from decisis.insight.browse.query import Query, as_row
from decisis.insight.browse.state import recent_sessions, state_at, state_text
from decisis.insight.browse.wording import ROUTINE, describe
from decisis.insight.sharing.finding import Found, latest_of, ledgers_for, owner_of
from decisis.store import clock
from decisis.store.chains import Owner
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.project import Store

Command = TypeVar("Command", bound=Callable[..., None])
_EMPTY = "No event matches. The ledger fills as agents work; `decisis genesis` brings in the past."


_chain_option = click.option("--chain", default="", metavar="NAME", help="Only this pulled chain, or `own`.")


def filter_options(command: Command) -> Command:
    options = (
        click.option(
            "--kind", "kinds", multiple=True, help="Such as change, command, prompt or test; may be repeated."
        ),
        click.option("--agent", default="", help="Such as claude-code."),
        click.option("--session", default="", metavar="ID", help="A session's id, or its start."),
        click.option("-f", "--file", "path", default="", metavar="PATH", help="A file, a folder or a pattern."),
        click.option("--since", default="", metavar="TIME", help="A date, a time, or an age such as 2h."),
        click.option("--until", default="", metavar="TIME", help="The same, for the end."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def query_of(store: Store, path: str, **filters: Any) -> Query:
    return Query(path=path and from_here(store, path), **filters)


@click.command()
@click.argument("words", nargs=-1)
@filter_options
@click.option("--cause", default="", metavar="EVENT", help="Only what this event led to.")
@_chain_option
@click.option("-n", "--limit", type=click.IntRange(1), default=30, show_default=True, help="At most so many.")
@json_option
def query(words: tuple[str, ...], chain: str, limit: int, as_json: bool, **filters: Any) -> None:
    """Search the ledger, newest first. An event's id alone shows that event whole."""
    store = here()
    named = words[0] if len(words) == 1 and re.fullmatch("E[0-9a-f]{12}", words[0]) else filters["cause"]
    ledgers = ledgers_for(store, chain, event=named, session=filters["session"])
    with Events(ledgers[0], progress) as events:
        event = next(events.select("WHERE id = ?", words), None) if len(words) == 1 else None
        whole = [Found(event, events.content(event), owner_of(ledgers[0]))] if event else []
    found = whole or latest_of(ledgers, query_of(store, text=" ".join(words), **filters), limit, progress)
    _show(found, as_json or bool(whole))


@click.command()
@filter_options
@_chain_option
@click.option("--at", "point", metavar="EVENT", help="Show the state just after this event; with --file, that file.")
@click.option("--sessions", is_flag=True, help="List the sessions instead.")
@click.option("-a", "--all", "everything", is_flag=True, help="Include tool calls, model calls and reasoning.")
@click.option("-n", "--limit", type=click.IntRange(1), default=100, show_default=True, help="How many of the latest.")
@json_option
def replay(
    chain: str, point: str | None, sessions: bool, everything: bool, limit: int, as_json: bool, **filters: Any
) -> None:
    """Tell the history in order, or show the state at a point."""
    store = here()
    ledgers = ledgers_for(store, chain, event=point, session=filters["session"])
    asked = query_of(store, without=() if everything else ROUTINE, **filters)
    if not point:
        if sessions:
            return _show_sessions(ledgers, limit, as_json)
        return _show(latest_of(ledgers, asked, limit, progress)[::-1], as_json)
    with Events(ledgers[0], progress) as events:
        progress("")
        if asked.path:
            return _show_file(events, asked.path, point, as_json)
        state = state_at(events, events.get(point))
    return report(state) if as_json else say(state_text(state))


@click.command()
@click.argument("words", nargs=-1)
@click.option("--add", "title", metavar="TITLE", help="Write an entry instead.")
@click.option("--body", default="", help="What was done, and why.")
@click.option("--id", "name", default="", help="The entry's id. The default is the next of C1, C2 and so on.")
@click.option("-f", "--file", "files", multiple=True, help="A file that it concerns; may be repeated.")
@click.option("--event-id", "--event", default="", metavar="EVENT", help="The event that it is about.")
@json_option
def chronicle(words: tuple[str, ...], title: str | None, name: str, as_json: bool, **facts: Any) -> None:
    """Read, search or add to the project's journal. It prints as Markdown."""
    if title is None:
        found = journal.entries(here(), " ".join(words), progress)
        progress("")
        report(found) if as_json else say(
            journal.as_markdown(found) or "No entry; `decisis chronicle --add TITLE` writes one."
        )
        return
    entry, new = journal.add_entry(here(), current_actor(), name, title=" ".join([title, *words]), **facts)
    if not new:
        raise Invalid(f"The chronicle has an entry {name} already; choose another id.")
    report(entry) if as_json else say(
        f"Wrote {entry['id']}. `decisis replay --at {entry['event']}` shows the state there."
    )


@click.command()
@json_option
def canon(as_json: bool) -> None:
    """A short guide to asking the history, cheapest question first."""
    report({"canon": guide()}) if as_json else say(guide().rstrip())


def _show(found: list[Found], as_json: bool) -> None:
    progress("")
    if as_json:
        return report([as_row(event, content) | _teammate(owner) for event, content, owner in found])
    lines = [f"{e['id']}  {_when(e['at'])}  {e['agent']} {describe(e, said, 120)}{_at(by)}" for e, said, by in found]
    return say("\n".join(lines) or _EMPTY)


def _show_sessions(ledgers: list[Store], limit: int, as_json: bool) -> None:
    rows = [(row, owner_of(ledger)) for ledger in ledgers for row in recent_sessions(ledger, limit)[1]]
    rows = sorted(rows, key=lambda pair: pair[0]["ended"], reverse=True)[:limit]
    if as_json:
        return report([row | _teammate(owner) for row, owner in rows])
    lines = [
        f"{_when(r['started'])}  {r['session']}  {r['agent']}  {r['changes']} changes in {r['events']} events{_at(by)}"
        for r, by in rows
    ]
    return say("\n".join(lines) or _EMPTY)


def _teammate(owner: Owner | None) -> dict[str, Any]:
    return {"teammate": vars(owner)} if owner else {}


def _at(owner: Owner | None) -> str:
    return f"  [{owner.who or owner.chain} on {owner.machine}]" if owner else ""


def _show_file(events: Events, path: str, point: str, as_json: bool) -> None:
    from decisis.insight.questions.versions import file_at, project_path

    name = project_path(events.store, path)
    version = file_at(events, name, events.get(point))
    if as_json:
        report({"path": name, "text": version.text, "redacted": version.redacted, "unknown": version.unknown or None})
    elif version.text is None:
        raise Invalid(f"{name} cannot be shown at that point: {version.unknown or 'it did not exist'}.")
    elif sys.stdout.isatty():
        say(version.text.removesuffix("\n"))
    else:
        click.echo(version.text.encode("utf-8", "surrogateescape"), nl=False)


def _when(moment: str) -> str:
    return clock.local(moment, "%Y-%m-%d %H:%M:%S")
