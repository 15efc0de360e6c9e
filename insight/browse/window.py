"""A few hundred events around one of them, so that a ledger of any length can be browsed."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any

from decisis.insight.browse.query import Query, Scan
from decisis.insight.browse.wording import describe
from decisis.store.events import Events

if TYPE_CHECKING:
    from decisis.store.ledger import Event

REACH = 150  # events on each side
MOST_READ = 20_000  # in search of those, on each side


@dataclass(frozen=True)
class Entry:
    """An event, or with `session` set, the heading of a session; `event` is then its latest in view."""

    event: Event
    summary: str
    session: dict[str, Any] | None = None

    @property
    def id(self) -> str:
        return f"{self.event['id']}{' session' if self.session else ''}"


@dataclass
class Window:
    entries: list[Entry] = field(default_factory=list)  # newest first
    newer: bool = False  # whether there are more beyond its ends
    older: bool = False
    cut_short: bool = False  # the search gave up before the ledger's end


def window(events: Events, query: Query, around: Event | None = None, *, oldest: bool = False) -> Window:
    """Around an event, or else at the newest end, or the oldest."""
    scan = Scan(events, query, MOST_READ)
    above = list(islice(scan.run(newest=False, after=around), REACH + 1)) if around or oldest else []
    below_from = around and {"at": around["at"], "n": around["n"] + 1}
    below = [] if oldest else list(islice(scan.run(newest=True, before=below_from), REACH + 1))
    found = Window(newer=len(above) > REACH, older=len(below) > REACH, cut_short=scan.cut_short)
    session = None
    for event, content in [*reversed(above[:REACH]), *below[:REACH]]:
        if event.get("session") not in ("", None, session):
            found.entries += _headings(events, events.sessions(name=(session := event["session"])), event)
        found.entries.append(Entry(event, describe(event, content, 300)))
    return found


def sessions(events: Events, limit: int = 1000) -> Window:
    return Window(_headings(events, events.sessions(limit)))


def _headings(events: Events, rows: list[dict[str, Any]], latest: Event | None = None) -> list[Entry]:
    headings = []
    for row in rows:
        prompt = next(events.find(kinds=["prompt"], session=row["session"], limit=1), None)
        if event := latest or next(events.select("WHERE n = ?", (row["last"],)), None):
            headings.append(Entry(event, str(events.content(prompt).get("text", ""))[:300] if prompt else "", row))
    return headings
