"""Reading decisions from the prebuilt index. Light enough for the hook; `indexer` builds the file."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` would load datetime
import json
import os

from decisis.store.adrs.watch import adrs_version
from decisis.store.decision import Decision
from decisis.store.errors import Invalid, NotFound
from decisis.store.files import is_sealed, stamp
from decisis.store.patience import sqlite_timeout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import Any, Self

    from decisis.store.log import Line
    from decisis.store.project import Store

FILE = "decisions-5.sqlite"


class Index:
    """The decisions as they stood when it was opened. Use it in a `with` block, and open a new one for each call."""

    def __init__(self, store: Store, db: sqlite3.Connection, rebuild: Callable[[Store], sqlite3.Connection]) -> None:
        self.store = store
        self.db = db
        self._rebuild = rebuild

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            return self.db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            self._mend()
            return self.db.execute(sql, values).fetchall()

    def select(self, clause: str, values: Sequence[object] = ()) -> list[Decision]:
        return list(map(Decision, self._parsed(f"SELECT fields FROM decisions {clause}", values)))

    def _parsed(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        """The JSON in each row."""
        try:
            return [json.loads(row[0]) for row in self.rows(sql, values)]
        except (ValueError, TypeError):
            self._mend()
            return [json.loads(row[0]) for row in self.rows(sql, values)]

    def _mend(self) -> None:
        self.db.close()
        self.db = self._rebuild(self.store)

    def expect(self, roots: list[str]) -> None:
        """A search for these words follows. An index that holds every decision has nothing to prepare."""

    def meta(self, key: str) -> Any:
        return next((row[0] for row in self.rows("SELECT value FROM meta WHERE key = ?", (key,))), None)

    @property
    def problems(self) -> list[str]:
        """A sentence for each log line that could not be read."""
        return list(self._parsed("SELECT value FROM meta WHERE key = 'problems'")[0])

    @property
    def counts(self) -> tuple[int, int]:
        """How many decisions are active, and how many of those are locked."""
        return self.meta("active") or 0, self.meta("locked") or 0

    def get(self, name: str) -> Decision:
        """By id, or by a prefix that only one id has, in any letter case. An ADR also by its number or its file."""
        name = storable(name)
        found = (
            self.select("WHERE id = ?", (name,))
            or self._adrs_named(name)
            or self.select("WHERE substr(upper(id), 1, ?) = upper(?) LIMIT 6", (len(name), name))
        )
        if not found or not name:
            raise NotFound(f"No decision has the id {name!r}; `decisis list` shows the ids.")
        if len(found) > 1:
            raise Invalid(f"{name!r} starts several ids ({', '.join(d.id for d in found[:6])}); type more of it.")
        return found[0]

    def adrs(self) -> list[Decision]:
        """Whatever their status, by path."""
        return self.select("WHERE source > '' ORDER BY source")

    def _adrs_named(self, name: str) -> list[Decision]:
        if not (adrs := self.adrs()):
            return []
        from decisis.store.adrs.lookup import named

        return named(name, adrs)

    def lines(self, decision: Decision) -> list[Line]:
        """The log lines behind a decision: its base, then its amendments. An ADR has none."""
        return list(self._parsed("SELECT lines FROM decisions WHERE id = ?", (storable(decision.id),))[0])

    def newest(self, *, retired: bool = False) -> Iterator[Decision]:
        where = "" if retired else "WHERE active"
        for row in self.rows(f"SELECT fields FROM decisions {where} ORDER BY ts DESC, id"):
            yield Decision(json.loads(row[0]))

    def leading(self, limit: int) -> Iterator[Decision]:
        """Active decisions, locks first, newest first."""
        query = "SELECT fields FROM decisions WHERE active = 1 ORDER BY locked DESC, ts DESC, id DESC LIMIT ?"
        return map(Decision, self._parsed(query, (limit,)))

    def locks(self) -> list[Decision]:
        return self.select("WHERE active = 1 AND locked = 1 ORDER BY ts")

    def disputed(self) -> list[Decision]:
        """Those with a field that two branches set differently, oldest first."""
        return self.select("WHERE disputed ORDER BY ts, id")

    def locked_prefixes(self, limit: int = -1) -> list[str]:
        """The files that locks name, and the folders that their patterns start in."""
        return [row[0] for row in self.rows("SELECT DISTINCT prefix FROM scopes WHERE locked = 1 LIMIT ?", (limit,))]

    def locks_under(self, prefix: str) -> list[Decision]:
        return self.select("WHERE n IN (SELECT n FROM scopes WHERE locked = 1 AND prefix = ?)", (prefix,))

    def locks_on(self, path: str) -> list[Decision]:
        return self.governing(path, guidance=0)

    def governing(self, path: str, *, retired: bool = False, guidance: int = -1) -> list[Decision]:
        """The decisions on a file, oldest first. Of the project-wide ones, only the locks.

        `guidance` limits those that are no locks to the newest so many.
        """
        prefixes = prefixes_of(path)
        marks = ",".join(f"?{place}" for place in range(1, len(prefixes) + 1))
        on_path = f"SELECT n FROM scopes WHERE prefix IN ({marks}) AND locked"
        found = self.select(f"WHERE n IN ({on_path} = 1)", prefixes)
        found = [decision for decision in found if decision.governs(path, self.store.root)]
        wanted = len(found) + guidance
        for (number,) in self.rows(f"{on_path} = 0 ORDER BY n DESC", prefixes) if guidance else ():
            others = self.select("WHERE n = ? AND (active OR ?)", (number, retired))
            found += [decision for decision in others if decision.governs(path, self.store.root)]
            if len(found) == wanted:
                break
        return sorted(found, key=lambda decision: (decision.created, decision.id))


def prefixes_of(path: str) -> list[str]:
    """The project, each folder above a path, and the path."""
    parts = storable(path).split("/")
    return ["/".join(parts[:i]) for i in range(len(parts) + 1)]


def storable(text: str) -> str:
    """SQLite refuses the lone surrogates that JSON escapes and odd file names can produce."""
    return text.strip().encode("utf-8", "replace").decode()


def connect(store: Store) -> sqlite3.Connection | None:
    """The index file, if nothing but a finished write of ours has touched it."""
    path = os.path.join(store.cache, FILE)
    if not os.path.isfile(path):
        return None
    try:
        db = sqlite3.connect(path, timeout=sqlite_timeout(1.0))
    except sqlite3.DatabaseError:
        return None
    if is_sealed(path) or _is_sealed_soon(db, path):
        return db
    db.close()
    return None


def _is_sealed_soon(db: sqlite3.Connection, path: str) -> bool:
    """A writer seals the file before it lets go of its lock."""
    try:
        with db:
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM meta").fetchall()
            return is_sealed(path)
    except sqlite3.DatabaseError:
        return False


def open_fresh(store: Store) -> sqlite3.Connection | None:
    """The index file, if it is sound and the log has not changed since it was written."""
    if not (db := connect(store)):
        return None
    try:
        if db.execute("SELECT value FROM meta WHERE key = 'stamp'").fetchone() == (log_stamp(store),):
            return db
    except sqlite3.DatabaseError:
        pass
    db.close()
    return None


def open_current(store: Store, *, far: bool) -> sqlite3.Connection | None:
    """As `open_fresh`, with the ADRs brought up to date. `far` is as for `adrs_version`."""
    if not (db := open_fresh(store)):
        return None
    try:
        version = adrs_version(store, far=far)
        if db.execute("SELECT value FROM meta WHERE key = 'adrs'").fetchone() != (version,):
            from decisis.store.indexer import take_in_adrs

            take_in_adrs(Index(store, db, folded), version)
    except sqlite3.DatabaseError:
        db.close()
        return None
    return db


def log_stamp(store: Store) -> str:
    return f"{stamp(store.log)} {storable(store.root)}"


def quick_index(store: Store) -> Index:
    """For hooks, which take in a few changes but never wait for a rebuild. Instead they fold what they need."""
    if db := open_current(store, far=False):
        return Index(store, db, folded)
    from decisis.store.indexer import FEW_CHANGES, catch_up
    from decisis.store.partial import PartialIndex
    from decisis.store.scan import scan_log

    seen, scan = log_stamp(store), scan_log(store)
    if catch_up(store, seen, scan, FEW_CHANGES) and (db := open_current(store, far=False)):
        return Index(store, db, folded)
    return PartialIndex(store, scan)


def whole_index(store: Store) -> Index:
    """Every decision, leaving a stale index as it is."""
    return Index(store, open_current(store, far=False) or folded(store), folded)


def folded(store: Store) -> sqlite3.Connection:
    """The whole log in memory, without search."""
    from decisis.store.index_rows import fill
    from decisis.store.scan import scan_log

    return fill(Index(store, sqlite3.connect(":memory:"), folded), scan_log(store))
