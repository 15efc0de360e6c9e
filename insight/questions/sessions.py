"""Finding the session that a question is about."""

from __future__ import annotations

from itertools import takewhile
from typing import Literal

from decisis.insight.questions.gist import ENDS, WORK
from decisis.insight.questions.running import has_left, is_running
from decisis.store.errors import Invalid, NotFound
from decisis.store.events import Events
from decisis.store.index import storable

# "interrupted" is a client that was closed in the middle of a turn, and "abrupt" one that gave no sign at all.
Ending = Literal["ended", "interrupted", "abrupt", "running"]
_LOOKED_AT = 30


def session_named(events: Events, name: str) -> str:
    """By the client's id for it, or by a prefix that only one has."""
    query = (
        "SELECT session FROM sessions WHERE session >= ?1 AND substr(session, 1, length(?1)) = ?1 ORDER BY 1 LIMIT 2"
    )
    found = [str(row[0]) for row in events.rows(query, (storable(name),))]
    if not found or not name.strip():
        raise NotFound(f"No session has the id {name!r}; `decisis replay --sessions` lists them.")
    if len(found) > 1 and found[0] != name:
        raise Invalid(f"{name!r} starts several session ids; type more of it.")
    return found[0]


def latest_sessions(events: Events) -> list[str]:
    """Those in which an agent worked, newest first. One that has only just been prompted is the asker's own."""
    rows = events.sessions(_LOOKED_AT)
    worked = [row["session"] for row in rows if row["changes"] or _has(events, row["session"], "stop", "test")]
    return worked or [row["session"] for row in rows if _has(events, row["session"], *WORK)]


def session_to_revive(events: Events) -> str | None:
    """The last that worked, or a later one that broke off before it changed anything."""
    worked = next(iter(latest_sessions(events)), None)
    rows = takewhile(lambda row: row["session"] != worked, events.sessions(_LOOKED_AT))
    begun = {row["session"]: row["started"] for row in rows if _has(events, row["session"], "session-start", "prompt")}
    for name, started in begun.items():
        is_past = started < max(begun.values()) or has_left(events.store, name)  # or else it may be the one that asks
        if is_past and _has(events, name, "prompt") and ending(events, name) != "running":
            return str(name)
    return worked


def ending(events: Events, session: str) -> Ending:
    marks = list(events.find(kinds=("prompt", *ENDS), session=session, newest=True, limit=2))
    marks = marks or list(events.find(kinds=WORK, session=session, newest=True, limit=1))
    kinds = [mark["kind"] for mark in marks if not mark["data"].get("imported")]
    if not kinds or kinds[0] in ENDS or marks[0]["data"].get("imported"):
        return "interrupted" if kinds == ["session-end", "prompt"] else "ended"
    return "running" if is_running(events.store, session) else "abrupt"


def _has(events: Events, session: str, *kinds: str) -> bool:
    return any(events.find(kinds=kinds, session=session, newest=True, limit=1))
