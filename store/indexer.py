"""Building the index file, and keeping it in step with the log and the ADRs."""

from __future__ import annotations

import json
import os
import sqlite3

from decisis.store.adrs.watch import adrs_version
from decisis.store.files import is_sealed, replace_file, seal
from decisis.store.formats import Newer, refuse_newer
from decisis.store.index import FILE, Index, connect, log_stamp, open_current, open_fresh, storable
from decisis.store.index_rows import create, put, remove
from decisis.store.index_words import build_words, set_words
from decisis.store.places import require_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from decisis.store.decision import Decision
    from decisis.store.log import Line
    from decisis.store.progress import Progress
    from decisis.store.project import Store
    from decisis.store.scan import Scan

FEW_CHANGES = 500  # decisions that a hook takes in, in about a fifth of a second
_BUILD_CACHE_KB = 64_000
_BETWEEN_REPORTS = 2500  # decisions: about a second


def open_index(store: Store, progress: Progress = lambda _: None) -> Index:
    """An index that matches the log and the ADRs as they are now."""
    db = open_current(store, far=True)
    if not db:
        from decisis.store.scan import scan_log

        seen, scan = log_stamp(store), scan_log(store)
        caught_up = catch_up(store, seen, scan, max(FEW_CHANGES, len(scan.places) // 3))
        db = (caught_up and open_current(store, far=True)) or _build(store, seen, scan, progress)
    index = Index(store, db, rebuild)
    try:
        refuse_newer(index.problems)
    except Newer:
        index.db.close()
        raise
    return index


def rebuild(store: Store) -> sqlite3.Connection:
    from decisis.store.scan import scan_log

    return _build(store, log_stamp(store), scan_log(store))


def _build(store: Store, seen: str, scan: Scan, progress: Progress = lambda _: None) -> sqlite3.Connection:
    """`seen` is the log's stamp from before it was read, so that a write during the build leaves the index stale."""
    version = adrs_version(store, far=True)
    db = sqlite3.connect("file:", uri=True)  # in memory up to a size, then in a file that no crash leaves behind
    db.executescript(f"PRAGMA cache_size = -{_BUILD_CACHE_KB}; PRAGMA journal_mode = OFF")
    index = Index(store, db, rebuild)
    build_words(db, _filling(index, scan, progress))
    if len(scan.places) >= _BETWEEN_REPORTS:
        progress("")
    values = {"stamp": seen, "adrs": version, "problems": json.dumps(scan.problems())}
    db.executemany("REPLACE INTO meta VALUES (?, ?)", values.items())
    db.commit()
    if not (_save(store, db) and (saved := open_fresh(store))):
        return db  # a read-only checkout is still searchable
    db.close()
    return saved


def _filling(index: Index, scan: Scan, progress: Progress) -> Iterator[tuple[int, Decision]]:
    """Each decision with its row number, once it is in the index."""
    yield from (adrs := create(index))
    taken = {adr.id for _, adr in adrs}
    for count, name in enumerate(scan.places, 1):
        if count % _BETWEEN_REPORTS == 0:
            progress(f"Indexing decisions: {count:,} of {len(scan.places):,}")
        yield from _take(index, scan, name) if name not in taken else ()


def _save(store: Store, db: sqlite3.Connection) -> bool:
    from contextlib import closing, suppress

    temporary = os.path.join(store.cache, f"{FILE}.{os.urandom(4).hex()}.tmp")
    try:
        require_inside(temporary)
        os.makedirs(store.cached(), exist_ok=True)
        with closing(sqlite3.connect(temporary)) as file:
            file.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            db.backup(file)
        seal(temporary)
        replace_file(temporary, store.cached(FILE))
    except (OSError, sqlite3.DatabaseError):
        with suppress(OSError):
            os.unlink(temporary)
        return False
    return True


def catch_up(store: Store, seen: str, scan: Scan, most: int) -> bool:
    """Fold again just the ids whose rows have changed, as after a pull, unless there are more than `most`."""
    if not (db := connect(store)):
        return False
    try:
        old = db.execute("SELECT value FROM meta WHERE key = 'stamp'").fetchall()[0][0]
        if old.partition(" ")[2] != seen.partition(" ")[2]:
            return False  # made for another folder
        known = dict(db.execute("SELECT id, checksum FROM checksums"))
        changed = [name for name in scan.places if known.pop(name, None) != (scan.checksum(name) or -1)]
        if len(changed) + len(known) > most:
            return False
        index = Index(store, db, rebuild)
        _change(index, (old, seen), lambda: _replace(index, scan, changed, list(known)))
    except (sqlite3.DatabaseError, ValueError, LookupError, AttributeError):
        return False  # whatever is wrong with the file, a new one mends it
    finally:
        db.close()
    return True


def _replace(index: Index, scan: Scan, changed: list[str], gone: list[str]) -> None:
    db, emptied = index.db, set()
    for name in [*map(storable, changed), *gone]:
        db.execute("DELETE FROM checksums WHERE id = ?", (name,))
        query = "SELECT id FROM decisions WHERE (id = ?1 AND source = '') OR logged_as = ?1"
        emptied |= {remove(index, own) for (own,) in db.execute(query, (name,)).fetchall()}
    adrs = {adr.id for adr in index.adrs()}
    now = dict(pair for name in changed if name not in adrs for pair in _take(index, scan, name))
    for number in emptied | now.keys():
        set_words(db, number or 0, now.get(number or 0))
    db.execute("UPDATE meta SET value = ? WHERE key = 'problems'", (json.dumps(scan.problems()),))


def _take(index: Index, scan: Scan, name: str) -> list[tuple[int, Decision]]:
    from decisis.store.redact_record import redact_record

    records = [redact_record(*record) for record in scan.records(name)]
    index.db.execute("REPLACE INTO checksums VALUES (?, ?)", (storable(name), scan.checksum(name)))
    return [(put(index, decision, lines), decision) for decision, lines in records]


def refresh(index: Index, records: list[tuple[Decision, list[Line]]]) -> None:
    """Take in records that the caller, holding the log's lock, has just appended."""
    store = index.store
    try:
        is_current = _append(index, records)
    except sqlite3.DatabaseError:
        is_current = False
    if not is_current:
        index.db.close()
        index.db = open_index(store).db
    # Codevira takes its own index for fresh within a second of a write.
    peer_index = os.path.join(store.cache, "fts5.sqlite")
    if os.path.exists(peer_index):
        os.unlink(peer_index)


def _append(index: Index, records: list[tuple[Decision, list[Line]]]) -> bool:
    """False if the log has not grown by just these lines (git does not wait for the lock), or one is tangled."""
    from decisis.store.log import dump
    from decisis.store.scan import checksum

    db, old, seen = index.db, str(index.meta("stamp")), log_stamp(index.store)
    query = "SELECT json_array_length(lines) FROM decisions WHERE id = ?"
    known = [(db.execute(query, (storable(decision.id),)).fetchone() or (0,))[0] for decision, _ in records]
    rows = [[f"{dump(line)}\n" for line in lines[count:]] for (_, lines), count in zip(records, known, strict=True)]
    grown = sum(len(row.encode("utf-8", "replace")) for own in rows for row in own)
    before, after = old.partition(":")[0], seen.partition(":")[0]
    if not (before.isdecimal() and after == str(int(before) + grown)):
        return False

    names = [storable(str(lines[0]["id"])) for _, lines in records]
    sums = [(db.execute("SELECT checksum FROM checksums WHERE id = ?", (n,)).fetchone() or (0,))[0] for n in names]
    if None in sums:
        return False

    def put_all() -> None:
        for (decision, lines), own, name, earlier in zip(records, rows, names, sums, strict=True):
            set_words(db, put(index, decision, lines), decision)
            db.execute("REPLACE INTO checksums VALUES (?, ?)", (name, checksum(own, earlier)))

    _change(index, (old, seen), put_all)
    return True


def take_in_adrs(index: Index, version: str) -> None:
    """Replace the rows of the ADRs that have changed. Raises `sqlite3.DatabaseError` if the file cannot be written."""
    from decisis.store.adrs.find import known_adrs

    now = {adr.id: adr.as_decision() for adr in known_adrs(index.store)}
    db = index.db

    def put_all() -> None:
        for name, fields in db.execute("SELECT id, fields FROM decisions WHERE source > ''").fetchall():
            if name in now and json.dumps(now[name].fields) == fields:
                del now[name]
            else:
                set_words(db, remove(index, name) or 0, None)
        for decision in now.values():
            set_words(db, put(index, decision, []), decision)
        db.execute("UPDATE meta SET value = ? WHERE key = 'adrs'", (version,))

    _change(index, None, put_all)


def _change(index: Index, stamps: tuple[str, str] | None, change: Callable[[], None]) -> None:
    """Take the index from one stamp to another, unless another process has got in first.

    A journal file would outlive a replaced index and spoil it. With none, a crash may tear the file, but it also
    leaves it unsealed.
    """
    db, path = index.db, os.path.join(index.store.cache, FILE)
    db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if not is_sealed(path):
                raise sqlite3.DatabaseError("the index is torn")
            move = "UPDATE meta SET value = ?2 WHERE key = 'stamp' AND value = ?1"
            if not stamps or db.execute(move, stamps).rowcount:
                change()
        seal(path)
    finally:
        db.executescript("PRAGMA locking_mode = NORMAL; SELECT 1 FROM meta")  # a read lets the lock go
