"""Finding events in the ledger without reading it: an index of where each one lies, caught up when it is opened."""

from __future__ import annotations

import contextlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from decisis.store.blobs import Blobs
from decisis.store.chains import Chain
from decisis.store.errors import Invalid, NotFound
from decisis.store.index import storable
from decisis.store.ledger import parse_event, segments
from decisis.store.patience import sqlite_timeout
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

FILE = "events-2.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS places (segment INTEGER PRIMARY KEY, name, size, tail);
CREATE TABLE IF NOT EXISTS events (
    n INTEGER PRIMARY KEY, id, at, kind, agent, session, cause, path, old_path, key, segment, start);
CREATE TABLE IF NOT EXISTS sessions (
    session PRIMARY KEY, agent, first, last, started, ended, events, changes, last_kind);
CREATE INDEX IF NOT EXISTS by_id ON events (id);
CREATE INDEX IF NOT EXISTS by_time ON events (at);
CREATE INDEX IF NOT EXISTS by_kind ON events (kind, at);
CREATE INDEX IF NOT EXISTS by_agent ON events (agent, at);
CREATE INDEX IF NOT EXISTS by_session ON events (session, at);
CREATE INDEX IF NOT EXISTS by_cause ON events (cause, at) WHERE cause IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_path ON events (path, at) WHERE path IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_old_path ON events (old_path, at) WHERE old_path IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_key ON events (key) WHERE key IS NOT NULL;
CREATE INDEX IF NOT EXISTS by_end ON sessions (ended);
"""
_SESSION = """
INSERT INTO sessions VALUES (?1, ?2, ?3, ?3, ?4, ?4, 1, ?5 = 'change', ?5) ON CONFLICT DO UPDATE SET
    last = ?3, started = min(started, ?4), ended = max(ended, ?4), events = events + 1,
    changes = changes + (?5 = 'change'), last_kind = iif(?4 >= ended, ?5, last_kind)
"""
_SESSION_COLUMNS = ("session", "agent", "first", "last", "started", "ended", "events", "changes", "last_kind")
_TAIL = 80  # bytes that hold a line's own hash, by which a rewritten segment is noticed


class Events:
    """The ledger as it stood when it was opened. Use it in a `with` block.

    Events come as they are stored, with `n`, their place in this index, and `at`, the time at which they happened.
    They are ordered by `at`, since an imported event is older than its place in the chain.
    """

    def __init__(self, store: Store, progress: Callable[[str], None] = lambda _: None) -> None:
        self.store = store
        self._files: dict[int, BinaryIO] = {}
        self._blobs = Blobs(store)
        self._paths = segments(store)
        # A pulled chain's index lies with it, and so goes when the chain does.
        self._index = os.path.join(store.private, FILE) if isinstance(store, Chain) else store.cached(FILE)
        self._progress = progress
        self._spent: list[sqlite3.Connection] = []
        try:
            self._db = self._caught_up(self._index)
        except sqlite3.OperationalError:  # a read-only folder, a full disk, or a stopped process with the lock
            self._db = self._caught_up(":memory:")
        except sqlite3.DatabaseError:
            self._db = self._rebuilt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files.values():
            file.close()
        self._blobs.__exit__()
        for db in (*self._spent, self._db):
            db.close()

    def get(self, name: str) -> Event:
        """By id, or by a prefix that only one id has."""
        start = "E" + storable(name)[1:].lower() if name[:1] in ("E", "e") else "?"
        found = list(self.select("WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2", (start,)))
        if not found:
            raise NotFound(f"No event has the id {name!r}; `decisis query` shows the ids.")
        if len(found) > 1:
            raise Invalid(f"{name!r} starts several event ids; type more of it.")
        return found[0]

    def find(self, *, newest: bool = False, limit: int = -1, offset: int = 0, **filters: Any) -> Iterator[Event]:
        """Oldest first unless `newest`. The filters are those of `where`."""
        clause, values = where(**filters)
        order = "at DESC, n DESC" if newest else "at, n"
        return self.select(f"{clause} ORDER BY {order} LIMIT ? OFFSET ?", [*values, limit, offset])

    def count(self, **filters: Any) -> int:
        clause, values = where(**filters)
        return int(next(self.rows(f"SELECT count(*) FROM events {clause}", values))[0])

    def sessions(self, limit: int = -1, *, name: str | None = None) -> list[dict[str, Any]]:
        """Most recently active first, or the one named. The keys are `_SESSION_COLUMNS`."""
        clause, values = where(session=name)
        rows = self.rows(f"SELECT * FROM sessions {clause} ORDER BY ended DESC LIMIT ?", [*values, limit])
        return [dict(zip(_SESSION_COLUMNS, row, strict=True)) for row in rows]

    def rows(self, query: str, values: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        """A damaged page may be met by any query. Then the index is built anew, and the answer goes on from there."""
        given = 0
        try:
            for given, row in enumerate(self._db.execute(query, values), 1):  # noqa: B007 - the handler reads it
                yield row
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:  # a subclass is a fault of the query, not of the file
                raise
            self._spent.append(self._db)  # other queries may still be reading from it
            self._db = self._rebuilt()
            yield from islice(self._db.execute(query, values), given, None)

    def select(self, clause: str, values: Sequence[object] = ()) -> Iterator[Event]:
        for n, at, segment, start in self.rows(f"SELECT n, at, segment, start FROM events {clause}", values):
            if segment not in self._files:
                self._files[segment] = open(self._paths[segment], "rb")  # noqa: SIM115 - closed with the block
            self._files[segment].seek(start)
            if event := parse_event(self._files[segment].readline()):
                yield {**event, "n": n, "at": at}

    def content(self, event: Event) -> dict[str, Any]:
        """Empty where there was none, or it has been erased."""
        return self._blobs.get(event.get("content"))

    def causes(self, event: Event) -> list[Event]:
        """What led to it, nearest first: its tool call, then its prompt."""
        chain: list[Event] = []
        while len(chain) < 100 and (cause := next(self.select("WHERE id = ?", (event.get("cause"),)), None)):
            chain.append(event := cause)
        return chain

    def _rebuilt(self) -> sqlite3.Connection:
        try:
            for ending in ("-wal", "-shm", ""):
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(self._index + ending)
            return self._caught_up(self._index)
        except (OSError, sqlite3.DatabaseError):
            return self._caught_up(":memory:")

    def _caught_up(self, path: str) -> sqlite3.Connection:
        db = sqlite3.connect(path, timeout=sqlite_timeout(5), isolation_level=None, check_same_thread=False)
        try:
            self._catch_up(db)
        except BaseException:
            db.close()
            raise
        return db

    def _catch_up(self, db: sqlite3.Connection) -> None:
        db.executescript(f"PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; {_SCHEMA}")
        while self._behind(db) is not None:
            db.execute("BEGIN IMMEDIATE")
            with db:
                if (place := self._behind(db)) == (-1, 0):
                    for table in ("places", "events", "sessions"):
                        db.execute(f"DELETE FROM {table}")
                elif place is not None:
                    if len(self._paths) - place[0] > 1:
                        self._progress(f"Indexing the ledger: part {place[0] + 1} of {len(self._paths)}")
                    if not self._take(db, *place):
                        break

    def _behind(self, db: sqlite3.Connection) -> tuple[int, int] | None:
        """The segment and byte to go on from; (-1, 0) if the index is of another ledger, None if it is level."""
        places = db.execute("SELECT name, size, tail FROM places ORDER BY segment").fetchall()
        self._paths = segments(self.store)
        if [row[0] for row in places] != [os.path.basename(path) for path in self._paths[: len(places)]]:
            return -1, 0
        for number, (_, size, tail) in enumerate(places):
            actual, last = os.path.getsize(self._paths[number]), number == len(places) - 1
            if actual != size if not last else _tail(self._paths[number], size) != tail:
                return -1, 0
            if actual > size:
                return number, size
        return (len(places), 0) if len(places) < len(self._paths) else None

    def _take(self, db: sqlite3.Connection, segment: int, start: int) -> bool:
        """Index the rest of a segment. False if that ends in a line that is still being written."""
        path, whole = self._paths[segment], True
        with open(path, "rb") as file:
            file.seek(start)
            for line in file:
                if not (whole := line.endswith(b"\n") or segment < len(self._paths) - 1):
                    break
                if event := parse_event(line):
                    _insert(db, event, segment, start)
                start += len(line)
        db.execute(
            "REPLACE INTO places VALUES (?, ?, ?, ?)", (segment, os.path.basename(path), start, _tail(path, start))
        )
        return whole


def where(
    *,
    kinds: Sequence[str] = (),
    agent: str | None = None,
    session: str | None = None,
    cause: str | None = None,
    path: str | None = None,
    old_path: str | None = None,
    key: str | None = None,
    since: str | None = None,
    until: str | None = None,
    after: Event | None = None,
    before: Event | None = None,
) -> tuple[str, list[object]]:
    """A WHERE clause. Times are as `clock.now` writes them; `after` and `before` leave out the event itself."""
    exact = {"agent": agent, "session": session, "cause": cause, "path": path, "old_path": old_path, "key": key}
    tests: list[tuple[str, list[Any]]] = [(f"{k} = ?", [storable(v)]) for k, v in exact.items() if v is not None]
    if kinds:
        # A file, session or cause narrows more than a kind, so `+` keeps the planner off the kinds' index.
        column = "+kind" if any(value is not None for value in (session, cause, path, old_path, key)) else "kind"
        tests.append((f"{column} IN (SELECT value FROM json_each(?))", [json.dumps(list(kinds))]))
        if len(kinds) == 1:
            tests[-1] = (f"{column} = ?", list(kinds))
    tests += [(f"at {sign} ?", [moment]) for sign, moment in ((">=", since), ("<=", until)) if moment]
    tests += [(f"(at, n) {sign} (?, ?)", [e["at"], e["n"]]) for sign, e in ((">", after), ("<", before)) if e]
    clause = " AND ".join(test for test, _ in tests)
    return f"WHERE {clause}" if clause else "", [value for _, values in tests for value in values]


def _insert(db: sqlite3.Connection, event: Event, segment: int, start: int) -> None:
    data = event["data"]
    name, kind, agent, session, cause = (_text(event.get(k)) for k in ("id", "kind", "agent", "session", "cause"))
    at, *names = (_text(data.get(k)) for k in ("at", "path", "from", "key"))
    facts = (name, at := at or _text(event["ts"]), kind, agent, session or "", cause, *names, segment, start)
    n = db.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", facts).lastrowid
    if session:
        db.execute(_SESSION, (session, agent, n, at, kind))


def _text(value: object) -> str | None:
    return (value if value.isascii() else storable(value)) if isinstance(value, str) else None


def _tail(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(0, size - _TAIL))
        return file.read(min(size, _TAIL))
