"""The ledger's file changes as lines, with what was worked out about each kept for the length of one question."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import pygit2

from decisis.insight.questions.lines import BETWEEN_FILES, Lines, Match, likeness, lines_of, match, moved, weight
from decisis.insight.questions.versions import is_written, old_path
from decisis.store.chains import Chain
from decisis.store.events import Events
from decisis.store.snapshots import get_snapshot
from decisis.store.tree import open_repository

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_ALIKE = 0.5  # from here on two files are one, renamed; git's figure too
_MOST_VANISHED = 500
_NEAR, _AROUND = 20, 3000  # changes of a session, each way, in which moved lines and a renamed file are looked for
_BESIDES = 2  # new lines, such as imports, with which code that comes from another file is still only moved
_PATHS = """
WITH RECURSIVE known(path) AS (
    SELECT min(path) FROM events WHERE path IS NOT NULL
    UNION ALL SELECT (SELECT min(path) FROM events WHERE path > known.path) FROM known WHERE path IS NOT NULL)
SELECT path FROM known WHERE path IS NOT NULL ORDER BY (SELECT max(at) FROM events WHERE path = known.path) DESC
"""


class Donor(NamedTuple):
    """`source` and `inherited` are as in `Match`, with the lines that the other file had before `change`."""

    change: Event
    source: list[int | None]
    inherited: list[int | None]


class Past:
    """With `since`, no line is followed to a change before that time."""

    def __init__(self, events: Events, since: str | None = None) -> None:
        self.since = since
        self.events = events
        self.store = events.store
        self.is_pulled = isinstance(events.store, Chain)
        self.snapshot = lru_cache(512)(self._snapshot)
        self._deleted: dict[tuple[str, int], list[Event]] = {}
        self.compare = lru_cache(1024)(match)

    def history(self, path: str, before: Event | None) -> Iterator[Event]:
        """A file's changes, newest first, under its earlier names too."""
        while True:
            for change in self.events.find(kinds=["change"], path=path, since=self.since, before=before, newest=True):
                yield change
                if old_path(change) != path:
                    path, before = old_path(change), change
                    break
            else:
                return

    def lines(self, change: Event, side: Literal["before", "after"]) -> Lines | None:
        """None where they are not known."""
        if change["data"].get("action") == ("created" if side == "before" else "deleted"):
            return ()
        return self.snapshot(change["data"].get(side))

    def match(self, change: Event) -> Match | None:
        before, after = self.lines(change, "before"), self.lines(change, "after")
        return None if before is None or after is None else self.compare(before, after)

    def donors(self, change: Event) -> list[Donor]:
        """Changes of other files that lost what this one gained."""
        found, after = self.match(change), self.lines(change, "after")
        if not (found and after):
            return []
        if change["data"].get("action") == "created" and (twin := self._deleted_twin(change, after)):
            renamed = match(twin[1], after)
            return [Donor(twin[0], renamed.source, renamed.inherited)]
        left, blocks = found.written, []
        enough = weight(after[line] for line in left) >= BETWEEN_FILES
        for other in self._beside(change, _NEAR) if enough else ():
            gone = theirs.removed if (theirs := self.match(other)) else ()
            if pairs := moved(self.lines(other, "before") or (), gone, after, left, BETWEEN_FILES):
                blocks.append((other, [pairs.get(line) for line in range(len(after))]))
                left = [line for line in left if line not in pairs]
        bare = sum(bool(after[line].strip()) for line in left) <= _BESIDES
        return [Donor(other, source, source if bare else [None] * len(after)) for other, source in blocks]

    def vanished_twin(self, tried: set[str], lines: Lines) -> str | None:
        """The earlier name of a file whose rename no one recorded."""
        twin = self._likest([pair for pair in self._vanished if pair[0]["data"]["path"] not in tried], lines)
        return twin[0]["data"]["path"] if twin else None

    def is_in_git(self, name: str) -> bool:
        """Whether git could have put this snapshot's content in the file."""
        snapshot, repository = get_snapshot(self.store, name), self.repository
        if snapshot is None or repository is None:
            return False
        data = snapshot.text.encode("utf-8", "surrogateescape")
        return snapshot.redacted or any(pygit2.hash(d) in repository for d in (data, data.replace(b"\r\n", b"\n")))

    @cached_property
    def repository(self) -> pygit2.Repository | None:
        return open_repository(self.store)

    @cached_property
    def _vanished(self) -> list[tuple[Event, Lines | None]]:
        paths = [row[0] for row in self.events.rows(_PATHS)]
        found = []
        for path in [path for path in paths if not os.path.lexists(self.store.absolute(str(path)))][:_MOST_VANISHED]:
            if last := next(self.events.find(kinds=["change"], path=path, newest=True, limit=1), None):
                unowned = not is_written(last) or last["agent"] == "unknown"
                found.append((last, self.lines(last, "after") or (self.lines(last, "before") if unowned else None)))
        return found

    def _deleted_twin(self, change: Event, lines: Lines) -> tuple[Event, Lines] | None:
        """The earlier name of a file that was renamed by writing one file and deleting another."""
        key = change["session"], change["n"] // 1000  # the files of one large move share the search
        if key not in self._deleted:
            self._deleted[key] = [e for e in self._beside(change, _AROUND) if e["data"].get("action") == "deleted"]
        deleted = [other for other in self._deleted[key] if other["data"]["path"] != change["data"]["path"]]
        same = [other for other in deleted if other["data"].get("before") == change["data"].get("after")]
        name = change["data"]["path"].rpartition("/")[2]
        likeliest = sorted(same or deleted, key=lambda other: other["data"]["path"].rpartition("/")[2] != name)
        return self._likest([(other, self.lines(other, "before")) for other in likeliest[:_MOST_VANISHED]], lines)

    def _beside(self, change: Event, reach: int) -> list[Event]:
        own = {"kinds": ["change"], "session": change["session"], "limit": reach}
        near = [*self.events.find(before=change, newest=True, **own), *self.events.find(after=change, **own)]
        # Changes without a session belong together only when they fall in the same hour.
        near = [other for other in near if change["session"] or other["at"][:13] == change["at"][:13]]
        return [other for other in near if is_written(other) and other["data"]["path"] != change["data"]["path"]]

    def _likest(self, candidates: list[tuple[Event, Lines | None]], lines: Lines) -> tuple[Event, Lines] | None:
        sized = [(change, other) for change, other in candidates if other and 0.2 < len(other) / len(lines) < 5]
        best = max(sized, key=lambda pair: 2 if pair[1] == lines else likeness(pair[1], lines), default=None)
        return best if best and likeness(best[1], lines) >= _ALIKE else None

    def _snapshot(self, name: str | None) -> Lines | None:
        text = self.events.content({"content": name}).get("file")  # `get_snapshot` would open the pack each time
        return None if text is None else lines_of(text)
