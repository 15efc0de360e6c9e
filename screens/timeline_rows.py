"""An event or a session as a line of the Timeline, and in full."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from textual.content import Content

from decisis.insight.browse.window import Entry
from decisis.insight.browse.wording import describe, text_of, went_wrong
from decisis.insight.cases import Reason, diff_lines
from decisis.insight.questions.lines import hunks, lines_of
from decisis.insight.questions.versions import Version, file_at, old_path, version_of
from decisis.screens.choice import text_rows
from decisis.screens.diff import diff_rows, highlighted
from decisis.screens.sheet import GAP, Row, fact, heading, more_lines
from decisis.screens.text import ACCENT, BAD, GOOD, MUTED, WARNING, fit, one_line, plain, when
from decisis.screens.tree import tree_rows
from decisis.store import clock
from decisis.store.decision import texts
from decisis.store.errors import NotFound
from decisis.store.events import Events
from decisis.store.project import Store
from decisis.store.words import counted

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_GLYPHS = {"prompt": ("›", ACCENT), "change": ("±", WARNING), "command": ("$", MUTED), "test": ("✓", GOOD)}
_GLYPHS |= {"commit": ("●", ACCENT), "decision": ("◆", ACCENT), "verdict": ("!", WARNING)}
_BARS = " ▁▂▃▄▅▆▇█"
_MOST_LINES = 3000
_TOLD = {"context": "Reason", "file_path": "Governs", "rules": "Rules", "locked": "Locked", "_note": "Why"}


def entry_line(entry: Entry, width: int) -> Content:
    event, session = entry.event, entry.session
    if session:
        facts = plain(f" {when(session['started'])} · {counted(session['changes'], 'change')} ", MUTED)
        return fit(
            Content.assemble(one_line(f"▸ {session['agent']}", f"bold {ACCENT}"), facts, one_line(entry.summary)), width
        )
    glyph = ("✗", BAD) if went_wrong(event) else _GLYPHS.get(event["kind"], ("·", MUTED))
    if event["kind"] == "test" and event["data"].get("passed") is None:
        glyph = ("?", MUTED)
    # A session's heading gives the day of its events.
    dated = event.get("session") or when(event["at"], "%F") == when(clock.now(), "%F")
    moment = when(event["at"], "%H:%M" if dated else "%b %d")
    who = (
        ""
        if event.get("session") or event.get("agent") == "unknown"
        else one_line(f"{event.get('agent')}", MUTED) + " "
    )
    summary = one_line(entry.summary, "bold" if event["kind"] == "prompt" else "")
    return fit(Content.assemble((f"{moment:>6} ", MUTED), glyph, " ", who, summary), width)


def sparkline(counts: list[int], start: str, end: str) -> Content:
    if not any(counts):
        return Content()
    bars = "".join(_BARS[-(-count * (len(_BARS) - 1) // max(counts))] for count in counts)
    return Content.assemble(
        (f"{when(start)} ", MUTED), (bars, ACCENT), (f" {when(end)} · {counted(sum(counts), 'event')}", MUTED)
    )


def event_rows(store: Store, entry: Entry) -> list[Row]:
    event, source = entry.event, entry.event["data"].get("imported")
    with Events(store) as events:
        causes = [plain(describe(cause, events.content(cause))) for cause in events.causes(event)[:5]]
        rows = tree_rows(list(enumerate([plain(entry.summary, "bold"), *causes])))
        rows += [Row(one_line(f"Imported from {source}.", MUTED))] if source else []
        return [*rows, *(_change_rows(store, event) if event["kind"] == "change" else _content_rows(events, entry))]


def file_rows(store: Store, event: Event, path: str, *, before: bool) -> list[Row]:
    """The file before the event's session first changed it, or else as the event left it."""
    with Events(store) as events:
        return _file_rows(events, event, path, before)


def last_change(store: Store, session: str) -> str:
    with Events(store) as events:
        for change in events.find(kinds=["change"], session=session, newest=True, limit=1):
            return str(change["id"])
    raise NotFound("This session changed no file.")


def place_of(store: Store, event: Event) -> tuple[str, int]:
    """The file that it names, and the line that it changed or that broke a rule."""
    data = event["data"]
    if event["kind"] == "change":
        return data["path"], first_changed_line(store, event)
    return data["path"], next((finding["line"] for finding in data.get("findings", ()) if finding.get("line")), 1)


def first_changed_line(store: Store, change: Event) -> int:
    before, after = (lines_of(version_of(store, change, side).text) for side in ("before", "after"))
    return next((hunk.new.start + 1 for hunk in hunks(before, after) if hunk.new), 1)


def _change_rows(store: Store, change: Event) -> list[Row]:
    before, after = (version_of(store, change, side) for side in ("before", "after"))
    if unknown := before.unknown or after.unknown:
        return [GAP, Row(plain(f"The change cannot be shown: {unknown}.", MUTED))]
    lines = diff_lines("\n".join(lines_of(before.text)), "\n".join(lines_of(after.text)), 1)
    return [GAP, *diff_rows(lines[:_MOST_LINES], change["data"]["path"]), *more_lines(len(lines) - _MOST_LINES)]


def _content_rows(events: Events, entry: Entry) -> list[Row]:
    content = events.content(entry.event)
    if "after" in content and "path" in entry.event["data"]:  # an edit that the guard judged
        lines = diff_lines(
            str(content.get("before") or ""), str(content["after"] or ""), int(content.get("start") or 1)
        )
        data = entry.event["data"]
        broken = [
            Reason(found["policy"], found["source"], found["rule"], "", found["line"], found["removed"], "", "")
            for found in data.get("findings", ())
        ]
        return [GAP, *diff_rows(lines[:_MOST_LINES], data["path"], broken)]
    if entry.event["kind"] == "decision":
        line = dict((content.get("lines") or [{}])[0])
        line["locked"] = ("yes" if line["do_not_revert"] else "no") if "do_not_revert" in line else ""
        return [GAP, *(row for key, label in _TOLD.items() for row in fact(label, "\n".join(texts(line.get(key)))))]
    rows = []
    for key, value in content.items():
        text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
        if value and not (text == text_of(content) and text in entry.summary):
            rows += [*heading(key.replace("_", " ").capitalize()), *text_rows(text[:20_000])]
    return rows


def _file_rows(events: Events, event: Event, path: str, before: bool) -> list[Row]:
    own = event.get("session") and next(
        events.find(kinds=["change"], session=event["session"], path=path, limit=1), None
    )
    first = own or (event if event["kind"] == "change" else None)
    version: Version = version_of(events.store, first, "before") if before and first else file_at(events, path, event)
    if version.text is None:
        return [Row(plain(f"{path} cannot be shown: {version.unknown or 'it did not exist then'}.", MUTED))]
    lines, near = (
        lines_of(version.text),
        first_changed_line(events.store, event)
        if event["data"].get("path") == path and event["kind"] == "change"
        else 0,
    )
    note = [Row(plain("A secret was taken out of this snapshot.", WARNING))] if version.redacted else []
    if first and before and old_path(first) != path:
        note.append(Row(plain(f"It was then {old_path(first)}.", MUTED)))
    digits = len(str(len(lines)))
    code = enumerate(highlighted(list(lines[:_MOST_LINES]), path), 1)
    return [
        *note,
        *(Row(text, plain(f"{n:>{digits}} ", MUTED), code=True, anchor=n == near) for n, text in code),
        *more_lines(len(lines) - _MOST_LINES),
    ]
