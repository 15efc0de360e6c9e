"""Bringing the stored graph level with the files. Only what a change can reach is parsed or linked again."""

import os
import sqlite3
from contextlib import closing, suppress
from typing import NamedTuple

from decisis.store.graph.changes import Changes
from decisis.store.graph.facts import Facts, Import, Use, stored_facts
from decisis.store.graph.link import UNKNOWN, Linker
from decisis.store.graph.place import FILE, family, language
from decisis.store.graph.sources import stamps
from decisis.store.graph.view import View, file_facts
from decisis.store.patience import sqlite_timeout
from decisis.store.progress import Progress
from decisis.store.project import Store

DAMAGE = (sqlite3.DatabaseError, ValueError, TypeError)  # the last two from a stored text that is no longer JSON
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, stamp, language, problem, symbols) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS facts (path PRIMARY KEY, scope, body);
CREATE TABLE IF NOT EXISTS declared (path, name, kind, head, PRIMARY KEY (path, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS asked (path PRIMARY KEY, topics);
CREATE TABLE IF NOT EXISTS imports (path, target, PRIMARY KEY (path, target)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS needs (path, target, name, PRIMARY KEY (path, target, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS uses (
    path, caller, target, name, called, line, PRIMARY KEY (path, caller, target, name, called)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS importers ON imports (target);
CREATE INDEX IF NOT EXISTS needers ON needs (target, name);
CREATE INDEX IF NOT EXISTS users ON uses (target, name);
"""
_OF_TEXT = ("files", "facts", "declared")
_OF_LINKS = ("asked", "imports", "needs", "uses")
_PATIENCE = 10  # for another process that is building the same graph; then this one builds its own
_FEW_FILES = 50
Rows = dict[str, list[tuple[object, ...]]]


class Refreshed(NamedTuple):
    parsed: int = 0
    removed: int = 0
    linked: int = 0


def open_level(store: Store, progress: Progress, *, anew: bool = False) -> tuple[sqlite3.Connection, Refreshed]:
    path = store.cached(FILE)
    try:
        return _level(store, path, progress, anew)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:  # a read-only folder, a full disk or a stuck writer
            return _level(store, ":memory:", progress, False)
    except DAMAGE:
        pass
    discard(store)
    return _level(store, path, progress, False)


def keep_up(store: Store) -> None:
    """For a git hook: refresh a graph that exists and is little behind, and never wait for another writer."""
    if not os.path.isfile(path := os.path.join(store.cache, FILE)):
        return
    with suppress(*DAMAGE), closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; BEGIN IMMEDIATE")
        now = stamps(store)
        if 0 < len(now.items() ^ set(db.execute("SELECT path, stamp FROM files"))) <= 2 * _FEW_FILES:
            _refresh(store, db, now, lambda _: None)


def discard(store: Store) -> None:
    if os.path.exists(path := store.cached(FILE)):
        os.unlink(path)


def _level(store: Store, path: str, progress: Progress, anew: bool) -> tuple[sqlite3.Connection, Refreshed]:
    db = sqlite3.connect(path, timeout=sqlite_timeout(_PATIENCE), isolation_level=None)
    try:
        db.executescript(f"PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; {_SCHEMA}")
        now = stamps(store)
        if not anew and now == dict(db.execute("SELECT path, stamp FROM files")):
            return db, Refreshed()
        with db:
            db.execute("BEGIN IMMEDIATE")  # the hook goes on reading the old graph until the commit
            for table in (*_OF_TEXT, *_OF_LINKS) if anew else ():
                db.execute(f"DELETE FROM {table}")
            return db, _refresh(store, db, now, progress)
    except BaseException:
        db.close()
        raise


def _refresh(store: Store, db: sqlite3.Connection, now: dict[str, str], progress: Progress) -> Refreshed:
    was = dict(db.execute("SELECT path, stamp FROM files"))
    changed, gone = sorted(path for path in now if now[path] != was.get(path)), sorted(was.keys() - now.keys())
    fresh: dict[str, Facts] = {}
    for number, path in enumerate(changed):
        if number % 50 == 49:
            progress(f"Reading code: {number + 1} of {len(changed)} files")
        if language(path):
            fresh[path] = file_facts(store, path)
    changes = Changes(was, now)
    for path in was.keys() & changed:
        changes.edited(path, stored_facts(db, path), fresh.get(path))
    askers = db.execute("SELECT path, topics FROM asked") if changes else ()
    stale = sorted({*fresh, *(path for path, asked in askers if changes.reach(asked.split("\n")))} - set(gone))
    rows: Rows = {table: [] for table in (*_OF_TEXT, *_OF_LINKS)}
    for path in changed:
        _text_rows(rows, path, now[path], fresh.get(path))
    view = View(store, now, lambda path: fresh.get(path) or stored_facts(db, path))
    linkers = {name: Linker(view, path) for name, path in {family(path): path for path in stale}.items()}
    for number, path in enumerate(stale):
        if number % 200 == 199:
            progress(f"Linking code: {number + 1} of {len(stale)} files")
        _link_rows(rows, linkers[family(path)], path)
    for table, new in rows.items():
        old = [(path,) for path in (*gone, *(changed if table in _OF_TEXT else stale)) if path in was]
        db.executemany(f"DELETE FROM {table} WHERE path = ?", old)
        if new:
            db.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(new[0]))})", new)
    return Refreshed(len(fresh), sum(bool(language(path)) for path in gone), len(stale))


def _text_rows(rows: Rows, path: str, stamp: str, facts: Facts | None) -> None:
    rows["files"].append((path, stamp, language(path), facts and facts.problem, facts and len(facts.symbols)))
    if facts:
        rows["facts"].append((path, *facts.dumps()))
        rows["declared"] += [(path, key, own.kind, own.head) for key, own in facts.declared.items() if own.public]


def _link_rows(rows: Rows, linker: Linker, path: str) -> None:
    linker.view.asked = set()
    facts = linker.view.facts(path)
    imported: set[str] = set()
    needs: set[tuple[str, str]] = set()
    sites: list[Import | Use] = [*facts.imports, *facts.uses]
    for site in sites:
        place, hops, runs = linker.link(path, site)
        needs.update(hops)
        if isinstance(site, Import) and site.spec and (module := linker.module(path, site.spec)):
            imported.update(linker.resolver.files(module, site))
        if place is None or place is UNKNOWN:
            continue
        if linker.resolver.imports_by_use:
            imported.add(place.path)
        if isinstance(site, Use) and place.name:
            targets = filter(None, (place, runs))
            rows["uses"] += [(path, site.caller, *target[:2], bool(site.call), site.line) for target in targets]
    rows["imports"] += [(path, target) for target in imported if target != path and not target.endswith("/")]
    rows["needs"] += [(path, target, name) for target, name in needs if target != path]
    rows["asked"].append((path, "\n".join(sorted(linker.view.asked))))
