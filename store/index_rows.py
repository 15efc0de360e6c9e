"""The index's tables, and putting a decision into them or taking it out."""

from __future__ import annotations

import json
import zlib

from decisis.store import scope
from decisis.store.adrs.find import known_adrs
from decisis.store.decision import Decision
from decisis.store.index import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from decisis.store.index import Index
    from decisis.store.log import Line
    from decisis.store.scan import Scan

# `logged_as` is the id in the log of a decision that lost it in a collision. A checksum is of an id's rows in the log.
_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE decisions (
    n INTEGER PRIMARY KEY, id UNIQUE, ts, active, locked, disputed, source, logged_as, fields, lines
);
CREATE INDEX newest ON decisions (active, locked, ts, id);
CREATE INDEX adrs ON decisions (source) WHERE source > '';
CREATE INDEX disputed ON decisions (ts) WHERE disputed;
CREATE INDEX renamed ON decisions (logged_as) WHERE logged_as IS NOT NULL;
CREATE TABLE scopes (locked INT, prefix TEXT, n INT, PRIMARY KEY (locked, prefix, n)) WITHOUT ROWID;
CREATE TABLE checksums (id TEXT PRIMARY KEY, checksum INT) WITHOUT ROWID;
INSERT INTO meta VALUES ('problems', '[]'), ('active', 0), ('locked', 0);
"""


def create(index: Index) -> list[tuple[int, Decision]]:
    """Give an empty database its tables and the ADRs, and return those with their row numbers."""
    index.db.executescript(_SCHEMA)
    adrs = [adr.as_decision() for adr in known_adrs(index.store)]
    return list({put(index, adr, []): adr for adr in adrs}.items())


def fill(index: Index, scan: Scan) -> sqlite3.Connection:
    """Give an empty database every decision."""
    create(index)
    for name in scan.places:
        for decision, lines in scan.records(name):
            put(index, decision, lines)
    index.db.execute("UPDATE meta SET value = ? WHERE key = 'problems'", (json.dumps(scan.problems()),))
    return index.db


def put(index: Index, decision: Decision, lines: list[Line]) -> int:
    """Add or replace one decision, and return its row number."""
    name, created = storable(decision.id), storable(decision.created)
    logged_as = storable(str(lines[0]["id"])) if lines else name
    state = (decision.active, decision.binding, bool(decision.fields.get("_disputes")), storable(decision.source))
    row = (
        name,
        created,
        *state,
        None if logged_as == name else logged_as,
        json.dumps(decision.fields),
        json.dumps(lines),
    )
    number = remove(index, name) or _row_number(name, created)
    while not index.db.execute(f"INSERT OR IGNORE INTO decisions VALUES (?{', ?' * 9})", (number, *row)).rowcount:
        number += 1
    index.db.executemany("REPLACE INTO scopes VALUES (?, ?, ?)", _scopes(index, decision, number))
    _count(index, decision, 1)
    return number


def remove(index: Index, name: str) -> int | None:
    """Take a decision out, and return the row number that it had."""
    if not (row := index.db.execute("SELECT n, fields FROM decisions WHERE id = ?", (name,)).fetchone()):
        return None
    number, old = int(row[0]), Decision(json.loads(row[1]))
    index.db.execute("DELETE FROM decisions WHERE n = ?", (number,))
    index.db.executemany("DELETE FROM scopes WHERE locked = ? AND prefix = ? AND n = ?", _scopes(index, old, number))
    _count(index, old, -1)
    return number


def _count(index: Index, decision: Decision, step: int) -> None:
    for key in ("active", "locked")[: decision.active + decision.binding]:
        index.db.execute("UPDATE meta SET value = value + ? WHERE key = ?", (step, key))


def _scopes(index: Index, decision: Decision, number: int) -> set[tuple[bool, str, int]]:
    if not (decision.paths or decision.binding):
        return set()
    root = index.store.root
    # A locked ADR's own file is among them, so that it is watched across a shell command as its code is.
    own = [decision.source] if decision.source and decision.binding else []
    patterns = [*decision.typed_patterns(root), *(decision.patterns(root) if decision.binding else ()), *own]
    return {(decision.binding, storable(scope.fixed_part(pattern)), number) for pattern in patterns}


def _row_number(name: str, created: str) -> int:
    """Later for a newer decision, and the same in whatever order the index took the decisions in."""
    second = int("".join(filter("0123456789".__contains__, created[2:19]))[:12].ljust(12, "0"))
    return (second + 1) << 23 | zlib.crc32(name.encode()) >> 9
