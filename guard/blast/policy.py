"""The third edit policy. An ordinary edit costs one small read of the graph."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` would load datetime
import os

from decisis.store.errors import Invalid
from decisis.store.files import stamp
from decisis.store.graph.place import FILE, language
from decisis.store.patience import sqlite_timeout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.blast.newcomers import Newcomers
    from decisis.guard.edit import Edit
    from decisis.guard.policies import Judged
    from decisis.store.index import Index
    from decisis.store.project import Store
    from decisis.store.session import Session
    from decisis.store.settings import Settings

_NO_GRAPH = """
CREATE TABLE files (path, stamp);
CREATE TABLE declared (path, name, kind, head);
CREATE TABLE needs (path, target, name)
"""


def blast_findings(
    index: Index,
    settings: Settings,
    session: Session,
    edits: list[Edit],
    problems: list[str],
    call: tuple[str, str] = ("", ""),
) -> Judged:
    """The edits that break other files. `call` is the hook entry's route and the client's id for the tool call."""
    path = os.path.join(index.store.cache, FILE)
    changed = [edit for edit in edits if edit.before and edit.before != edit.after and language(edit.path)]
    if not changed or settings.mode("blast") == "off":
        return []
    stop = _threshold("CODEVIRA_BLAST_RADIUS_THRESHOLD", 5, problems)
    warn = min(stop, _threshold("CODEVIRA_BLAST_RADIUS_WARN_THRESHOLD", 3, problems))
    try:
        db = sqlite3.connect(path if os.path.isfile(path) else ":memory:", timeout=sqlite_timeout(0.3))
        try:
            db.executescript("" if os.path.isfile(path) else _NO_GRAPH)
            touched = {edit: names for edit in changed if (names := _touched(index.store, db, edit))}
            if not touched:
                return []
            from decisis.guard.blast.newcomers import Newcomers

            newcomers = Newcomers(index.store, dict(db.execute("SELECT path, stamp FROM files")))
            users = {edit: _users(db, newcomers, edit, names, problems) for edit, names in touched.items()}
            suspects = {edit: (touched[edit], files) for edit, files in users.items() if len(files) >= warn}
            if not suspects:
                return []
            from decisis.guard.blast.breakage import breakages
            from decisis.guard.blast.stops import findings

            broken = breakages(index.store, db, newcomers.listed, edits, suspects, problems)
        finally:
            db.close()
    except (sqlite3.DatabaseError, ValueError):
        problems.append("The code graph could not be read, so blast radius was not evaluated; run `decisis index`.")
        return []
    return findings(broken, session, call, warn, stop if settings.mode("blast") != "warn" else None)


def _touched(store: Store, db: sqlite3.Connection, edit: Edit) -> set[str]:
    """The public declarations that the edit may have changed; "" is the module."""
    from decisis.guard.blast.declarations import altered

    declared = db.execute("SELECT name, kind, head FROM declared WHERE path = ?", (edit.path,)).fetchall()
    if edit.after is None:
        return {"", *(row[0] for row in declared)}
    query = "SELECT 1 FROM files WHERE path = ? AND stamp = ?"
    is_known = db.execute(query, (edit.path, stamp(store.absolute(edit.path)))).fetchone()
    return altered(declared, edit.before or "", edit.after, guess=not is_known)


def _users(db: sqlite3.Connection, newcomers: Newcomers, edit: Edit, names: set[str], problems: list[str]) -> set[str]:
    query = "SELECT path FROM needs WHERE target = ? AND name = ?"
    known = {user for name in names for (user,) in db.execute(query, (edit.path, name))}
    try:
        return known | newcomers.mentioning(edit.path, names)
    except Invalid as error:
        problems.append(str(error))
        return known


def _threshold(variable: str, default: int, problems: list[str]) -> int:
    text = os.environ.get(variable, "").strip()
    if text.isdecimal() and len(text) < 10:
        return max(1, int(text))
    if text:
        problems.append(f"{variable} is not a number of files, so {default} is used; correct it.")
    return default
