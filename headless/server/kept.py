"""An index that stays open between searches. Opening one and loading its schema takes longer than the search."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from decisis.store.adrs.watch import adrs_version
from decisis.store.files import is_sealed, stamp
from decisis.store.index import FILE, Index, log_stamp
from decisis.store.indexer import open_index
from decisis.store.project import Store


class KeptIndex(threading.local):
    """One for each thread, as SQLite asks."""

    def __init__(self) -> None:
        self._index: Index | None = None
        self._file = ""

    @contextmanager
    def of(self, store: Store) -> Iterator[Index]:
        if not (self._index and self._holds(self._index, store)):
            self._close()
            self._index = open_index(store)
            self._file = _identity(store)
        try:
            yield self._index
        finally:
            if os.name == "nt":  # an open file cannot be replaced there
                self._close()

    def _holds(self, index: Index, store: Store) -> bool:
        if index.store.log != store.log or self._file != _identity(store):
            return False
        if not is_sealed(os.path.join(store.cache, FILE)):
            return False
        try:
            known = dict(index.db.execute("SELECT key, value FROM meta WHERE key IN ('stamp', 'adrs')"))
        except sqlite3.DatabaseError:
            return False
        return known == {"stamp": log_stamp(store), "adrs": adrs_version(store, far=True)}

    def _close(self) -> None:
        if self._index:
            self._index.db.close()
        self._index = None


def _identity(store: Store) -> str:
    """Its inode: a write in place is SQLite's to notice, and a replaced file is ours."""
    return stamp(os.path.join(store.cache, FILE)).rpartition(":")[2]
