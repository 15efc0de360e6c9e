"""Many blobs in one SQLite file, a file's versions as deltas, and the names of the blobs that were erased."""

from __future__ import annotations

import functools
import os
import sqlite3
import zlib

from decisis.store.blobs import unpacked
from decisis.store.delta import Base, patched
from decisis.store.errors import Busy
from decisis.store.patience import sqlite_timeout
from decisis.store.places import require_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS blobs (name BLOB NOT NULL UNIQUE, base BLOB, data BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_base ON blobs (base) WHERE base IS NOT NULL;
CREATE TABLE IF NOT EXISTS erased (name BLOB PRIMARY KEY, event TEXT NOT NULL) WITHOUT ROWID;
"""
# A blob's own row, then that of each base in turn. The limit is for a damaged pack whose bases form a ring.
_READ = """
WITH RECURSIVE chain AS (
    SELECT data, base FROM blobs WHERE name = ?
    UNION ALL SELECT blobs.data, blobs.base FROM chain JOIN blobs ON blobs.name = chain.base LIMIT 5000)
SELECT data FROM chain
"""
_PATIENCE = 10
_LARGE = 4000  # compressed bytes
_LONGEST_CHAIN = 64


class Pack:
    """Each write is one short transaction, so that a reader never waits for long."""

    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, timeout=sqlite_timeout(_PATIENCE), check_same_thread=False)
        self._path = path

    def close(self) -> None:
        self.db.close()

    def get(self, name: str) -> bytes | None:
        """None if it is not there, and empty if it cannot be unpacked."""
        try:
            rows = self.db.execute(_READ, (bytes.fromhex(name),)).fetchall()
            return functools.reduce(patched, (unpacked(row[0]) for row in reversed(rows))) if rows else None
        except (sqlite3.DatabaseError, zlib.error, ValueError, TypeError, IndexError) as error:
            self._unless_locked(error)
            return b""

    def add(self, blobs: Iterable[tuple[str, str, bytes]]) -> None:
        """Each is a series, a name and a blob. Neighbours in one series, such as a file's versions, share a base."""
        rows = list(_rows(blobs))
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)", rows)

    def mark_erased(self, names: Iterable[str], event: str) -> None:
        """All in one step, since the event vouches for the whole list. `sweep` then takes the content out."""
        with self.db:
            self.db.executemany("INSERT INTO erased VALUES (?, ?)", ((bytes.fromhex(name), event) for name in names))

    def sweep(self) -> None:
        """Whatever was stored as a delta of an erased blob is stored anew first."""
        built_on = "base IN (SELECT name FROM erased) AND name NOT IN (SELECT name FROM erased)"
        while found := self.db.execute(f"SELECT base, name FROM blobs WHERE {built_on} LIMIT 200").fetchall():
            rows = list(_rows((base.hex(), name.hex(), self.get(name.hex()) or b"") for base, name in found))
            with self.db:
                self.db.executemany("REPLACE INTO blobs VALUES (?, ?, ?)", rows)
        going = self.db.execute("SELECT blobs.rowid FROM blobs JOIN erased USING (name) ORDER BY 1").fetchall()
        for start in range(0, len(going), 5000):
            with self.db:
                self.db.executemany("DELETE FROM blobs WHERE rowid = ?", going[start : start + 5000])

    def erased_by(self, name: str) -> str | None:
        """The id of the event that erased it."""
        try:
            row = self.db.execute("SELECT event FROM erased WHERE name = ?", (bytes.fromhex(name),)).fetchone()
        except sqlite3.DatabaseError as error:
            self._unless_locked(error)
            return None
        return str(row[0]) if row else None

    def _unless_locked(self, error: Exception) -> None:
        """Content behind a lock must not pass for damaged. Only a hook goes on without it, and waits no second time."""
        if _is_locked(error):
            if sqlite_timeout(_PATIENCE) == _PATIENCE:
                raise Busy.over(self._path) from error
            self.db.execute("PRAGMA busy_timeout = 0")


class Writing:
    """The pack, open for a `with` block. A full disk or a damaged file is an OSError, as it is for any other file."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __enter__(self) -> Pack:
        require_inside(self.path)
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        self._pack = Pack(self.path)
        try:
            self._pack.db.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            self.__exit__(None, error)
        return self._pack

    def __exit__(self, _kind: object, error: object, *_: object) -> None:
        self._pack.close()
        if _is_locked(error):
            raise Busy.over(self.path)
        if isinstance(error, sqlite3.DatabaseError):
            raise OSError(0, str(error).capitalize(), self.path) from error


def _is_locked(error: object) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def add_to_pack(path: str, blobs: list[tuple[str, str, bytes]]) -> None:
    with Writing(path) as pack:
        pack.add(blobs)


def _rows(blobs: Iterable[tuple[str, str, bytes]]) -> Iterator[tuple[bytes, bytes | None, bytes]]:
    """A version is stored whole once the deltas since the last such one have cost as much.

    A small file's deltas are all of that version, which is quick to read. A large one's are each of the one before.
    """
    series, base_name, base_blob, room, depth, large = "", b"", b"", 0, 0, False
    base: Base | None = None
    for own_series, name, blob in blobs:
        if own_series and own_series == series and depth < _LONGEST_CHAIN:
            base = base or Base(base_blob)
            delta = zlib.compress(base.delta(blob))
            if (room := room - len(delta)) > 0:
                yield bytes.fromhex(name), base_name, delta
                if large:
                    base_name, base_blob, base, depth = bytes.fromhex(name), blob, None, depth + 1
                continue
        data = zlib.compress(blob)
        series, base_name, base_blob, base = own_series, bytes.fromhex(name), blob, None
        room, depth, large = len(data), 0, len(data) > _LARGE
        yield base_name, None, data
