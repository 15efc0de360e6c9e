"""What keeps memory from being read or written: links, pipes, permissions, a full disk, held locks, damaged caches."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, WARNING, Finding, Fix, word
from decisis.store.blobs import pack_path
from decisis.store.files import is_held
from decisis.store.patience import sqlite_timeout
from decisis.store.places import CACHE, link_out, misfit, not_a_file
from decisis.store.turns import FOLDER
from decisis.store.words import some

_LEAST_ROOM = 1_000_000  # bytes
_MOST_CHECKED = 4_000_000  # bytes of a database; a larger one is only opened
_FAULTS = {sqlite3.SQLITE_BUSY: "locked", sqlite3.SQLITE_CORRUPT: "damaged", sqlite3.SQLITE_NOTADB: "damaged"}
_FILES = (".jsonl", ".yaml", ".toml", ".json", ".sqlite", "lock", "head", "key")


def misplaced(exam: Exam) -> Iterator[Finding]:
    store, layout = exam.store, exam.layout
    documents = [store.absolute(folder) for folder in (layout.docs, layout.adrs)]
    own = [store.memory, store.private, *(os.path.join(store.private, name) for name in ("ledger", "blobs"))]
    paths = [*own, *map(store.absolute, ("AGENTS.md", layout.fences, *layout.documents.values()))]
    paths += [
        path
        for folder in (*own, *documents)
        for path in _inside(folder)
        if path.endswith(_FILES if folder in own else ".md")
    ]
    found = {}
    for path in paths:
        if link := link_out(path):
            found[link] = "is a link that leads out of the project, so it is neither read nor written; replace it."
        elif os.path.lexists(path) and not (os.path.isdir if path in own else os.path.isfile)(path):
            found[path] = "is no folder; move it away." if path in own else str(not_a_file(path))[len(path) + 1 :]
    for path in sorted(found.keys() - documents):  # `config` names those
        severity = ERROR if path in (store.memory, store.log) else WARNING
        name = store.shown(path)
        yield Finding(severity, f"{name} {found[path]}", fix=Fix(f"ls -ld {word(name)}"))
    if odd := misfit(store.absolute(CACHE)):
        aside = f"{store.shown(odd)} is a link, or not the kind of file that belongs there, so the cache is not used."
        yield Finding(WARNING, aside, fix=Fix("decisis clean"))
    elif store.cache != store.absolute(CACHE):
        tracked = f"Git tracks files in {CACHE}, so that folder is not believed and not used."
        yield Finding(WARNING, tracked, fix=Fix(f"git rm -r --cached {CACHE} && decisis clean"))


def unwritable(exam: Exam) -> Iterator[Finding]:
    store = exam.store
    costs = {
        store.log: "no decision can be recorded",
        store.memory: "the roadmap and the settings cannot be changed",
        store.private: "nothing that agents do is recorded",
        store.cache: "each call builds its index anew",
    }
    for path, cost in costs.items():
        if os.path.exists(path) and not os.access(path, os.W_OK):
            name = store.shown(path)
            yield Finding(WARNING, f"{name} is read-only, so {cost}.", fix=Fix(f"chmod -R u+w {word(name)}"))
    if hasattr(os, "statvfs"):
        disk = os.statvfs(store.root)
        if disk.f_blocks and (disk.f_bavail * disk.f_frsize < _LEAST_ROOM or (disk.f_files and not disk.f_favail)):
            full = "The disk is full, so nothing can be recorded. Locks are still enforced."
            yield Finding(WARNING, full, fix=Fix("df -h ."))


def held(exam: Exam) -> Iterator[Finding]:
    """A watcher, an import and gc hold locks of their own for as long as they run, so those are not looked at."""
    store = exam.store
    paths = [path for path in _inside(store.memory) if path.endswith((".jsonl", ".lock"))]
    names = ("ledger/lock", "documents.lock", "proposals.lock", "working.jsonl", "preferences.jsonl")
    paths += [*(os.path.join(store.private, name) for name in names), os.path.join(store.cache, FOLDER, "state.json")]
    yield from (_locked(exam, path) for path in paths if not exam.committing and is_held(path))


def databases(exam: Exam) -> Iterator[Finding]:
    faults = {path: _fault(path) for path in _inside(exam.store.cache) if path.endswith(".sqlite")}
    yield from (_locked(exam, path) for path, fault in faults.items() if fault == "locked")
    damaged = [path for path, fault in faults.items() if fault == "damaged"]
    if damaged:
        fix = Fix("decisis clean", "Delete the damaged cache files.", lambda _: [*map(os.unlink, damaged)], safe=True)
        names = some([os.path.basename(path) for path in damaged])
        yield Finding(WARNING, f"The cache is damaged ({names}). It holds nothing that cannot be rebuilt.", fix=fix)


def pack(exam: Exam) -> Iterator[Finding]:
    path = pack_path(exam.store)
    fault = _fault(path) if os.path.isfile(path) and not link_out(path) else ""
    if fault == "locked":
        yield _locked(exam, path)
    elif fault:
        lost = "is damaged, so older prompts and snapshots cannot be read; restore it from a backup, or move it away."
        yield Finding(WARNING, f"{exam.store.shown(path)} {lost}", fix=Fix("decisis validate"))


def _fault(path: str) -> str:
    """Of a database: "locked", "damaged" or none."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=sqlite_timeout(0.5))) as db:
            db.execute("SELECT count(*) FROM sqlite_master")
            checked = os.path.getsize(path) < _MOST_CHECKED
            return "damaged" if checked and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",) else ""
    except sqlite3.DatabaseError as error:
        return _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
    except UnicodeDecodeError:  # SQLite's message quotes the damage
        return "damaged"


def _locked(exam: Exam, path: str) -> Finding:
    stuck = f"Another process has locked {exam.store.shown(path)}; if that lasts, resume it or end it."
    return Finding(WARNING, stuck, fix=Fix(f"lsof {word(exam.store.shown(path))}"))


def _inside(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) and not link_out(folder) else []
    return [os.path.join(folder, name) for name in sorted(names)]
