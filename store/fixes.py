"""The cache of fixes learned from git history. It is replaced whole, so a reader never waits or sees half of it."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` would load datetime
import json
import os

from decisis.store.errors import Invalid
from decisis.store.files import replace_file
from decisis.store.patience import sqlite_timeout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.project import Store

    # Section, then key. `commits` and `inputs` spare the learner work; `files` is all that an edit is judged by.
    Cache = dict[str, dict[str, Any]]

NAME = "fixes.sqlite"
# Raise this whenever the same history would be learned differently.
VERSION = 1
SECTIONS = ("commits", "inputs", "files")


def fixes_of(store: Store, path: str) -> list[Any]:
    """What was learned about one project-relative path, newest fix first."""
    file = os.path.join(store.cache, NAME)
    if not os.path.exists(file):
        return []
    try:
        rows = _select(file, "SELECT value FROM entries WHERE section = 'files' AND key = ?", _encode(path))
        return json.loads(rows[0][0]) if rows else []
    except (sqlite3.DatabaseError, ValueError) as error:
        raise Invalid(f"The cache of past fixes cannot be read ({error}); run `decisis sync` to rebuild it.") from error


def read_cache(store: Store) -> Cache | None:
    """Everything cached, or None where the file is missing, damaged or from another release."""
    file = os.path.join(store.cache, NAME)
    if not os.path.exists(file):
        return None
    cache: Cache = {section: {} for section in SECTIONS}
    try:
        if _select(file, "PRAGMA quick_check") != [("ok",)]:
            return None
        for section, key, value in _select(file, "SELECT section, key, value FROM entries"):
            cache[section][key.decode("utf-8", "surrogatepass")] = json.loads(value)
    except (sqlite3.DatabaseError, ValueError, KeyError):
        return None
    return cache


def write_cache(store: Store, cache: Cache) -> None:
    file = store.cached(NAME)
    temporary = f"{file}.{os.urandom(4).hex()}.tmp"
    rows = [(name, _encode(key), json.dumps(value)) for name in SECTIONS for key, value in cache[name].items()]
    try:
        database = sqlite3.connect(temporary)
        try:
            database.executescript(
                f"PRAGMA journal_mode = OFF; PRAGMA user_version = {VERSION};"
                "CREATE TABLE entries (section, key, value, PRIMARY KEY (section, key)) WITHOUT ROWID"
            )
            database.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
            database.commit()
        finally:
            database.close()
        replace_file(temporary, file)
    except (OSError, sqlite3.OperationalError) as error:
        raise Invalid(f"{file} cannot be written ({error}); check its folder's permissions and free space.") from error
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def _select(file: str, query: str, *values: bytes) -> list[Any]:
    """No rows where another release wrote the file."""
    database = sqlite3.connect(file, timeout=sqlite_timeout(1))
    try:
        if database.execute("PRAGMA user_version").fetchone()[0] not in (0, VERSION):
            return []
        return database.execute(query, values).fetchall()
    finally:
        database.close()


def _encode(key: str) -> bytes:
    # A path need not be valid UTF-8, which SQLite's text must be.
    return key.encode("utf-8", "surrogatepass")
