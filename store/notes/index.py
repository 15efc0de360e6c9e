"""Reading notes from a prebuilt file, since the hook cannot afford to parse Markdown. `indexer` builds it."""

from __future__ import annotations

import _sqlite3 as sqlite3  # `sqlite3` would load datetime
import json
import os

from decisis.store.files import is_sealed, stamp
from decisis.store.index import prefixes_of
from decisis.store.notes.listing import note_files
from decisis.store.patience import sqlite_timeout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any, Self

    from decisis.store.layout import Layout
    from decisis.store.project import Store

FILE = "notes-1.sqlite"
_MOST_ROWS = 200  # of one root. One that more notes have tells them apart too little


class Note:
    """A card, fence, lesson or convention, as it is searched and told."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.id: str = fields["id"]  # differs once what it says has changed
        self.kind: str = fields["kind"]
        self.title: str = fields["title"]  # a card's title, a fence's target, a lesson's area, a convention's section
        self.text: str = fields["text"]
        self.source: str = fields["source"]
        self.line: int = fields["line"]
        self.paths: list[str] = fields.get("paths", [])  # the patterns of the code that it is about
        self.names: list[list[str]] = fields.get("names", [])  # the roots of its title, its other names, its code
        self.symbol: str = fields.get("symbol", "")
        self.cites: list[str] = fields.get("cites", [])  # a fence's decisions, a card's rules
        self.start: list[list[str]] = fields.get("start", [])  # path, symbol, note
        self.pitfalls: list[str] = fields.get("pitfalls", [])
        self.always: bool = fields.get("always", False)


class Notes:
    """The notes as they stood when it was opened. Use it in a `with` block."""

    def __init__(self, store: Store, layout: Layout) -> None:
        self.store, self.layout = store, layout
        stamps = {name: stamp(store.absolute(name)) for name in note_files(store, layout)}
        self._stamp = json.dumps(stamps)
        self._db = None if set(stamps.values()) == {"missing"} else self._fresh() or self._rebuild()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._db:
            self._db.close()

    def of_kind(self, kind: str, limit: int) -> list[Note]:
        """In the file's order. "always" is a kind here, and "lesson" is the rest."""
        return self._select("kind = ? ORDER BY n LIMIT ?", (kind, limit))

    def count(self, kind: str) -> int:
        return sum(row[0] for row in self._rows("SELECT count(*) FROM notes WHERE kind = ?", (kind,)))

    def near(self, path: str) -> list[Note]:
        """Those that may cover a path, or that name a file called so. Their `paths` tell."""
        keys = prefixes_of(path)
        return self._select(f"n IN (SELECT n FROM places WHERE place IN ({_marks(keys)})) ORDER BY n", keys)

    def having(self, roots: Collection[str]) -> dict[int, dict[str, float]]:
        """For each note's number, those of the roots that it has, with their weights there."""
        found: dict[int, dict[str, float]] = {}
        known = f"SELECT root FROM roots WHERE root IN ({_marks(roots)})"
        for (root,) in self._rows(known, list(roots)):
            query = "SELECT n, weight FROM words WHERE root = ? ORDER BY weight DESC LIMIT ?"
            for number, weight in self._rows(query, (root, _MOST_ROWS)):
                found.setdefault(number, {})[root] = weight
        return found

    def numbered(self, numbers: Sequence[int]) -> dict[int, Note]:
        rows = self._rows(f"SELECT n, fields FROM notes WHERE n IN ({_marks(numbers)})", numbers)
        return {number: Note(json.loads(fields)) for number, fields in rows}

    def _select(self, clause: str, values: Sequence[object]) -> list[Note]:
        return [Note(json.loads(row[0])) for row in self._rows(f"SELECT fields FROM notes WHERE {clause}", values)]

    def _rows(self, sql: str, values: Sequence[object]) -> list[Any]:
        if self._db is None:
            return []
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            self._db.close()
            self._db = self._rebuild()
            return self._db.execute(sql, values).fetchall()

    def _fresh(self) -> sqlite3.Connection | None:
        path = os.path.join(self.store.cache, FILE)
        if not is_sealed(path):
            return None
        db = sqlite3.connect(path, timeout=sqlite_timeout(0.3))
        try:
            if db.execute("SELECT stamp FROM meta").fetchone() == (self._stamp,):
                return db
        except sqlite3.DatabaseError:
            pass
        db.close()
        return None

    def _rebuild(self) -> sqlite3.Connection:
        from decisis.store.notes.indexer import rebuild

        return rebuild(self.store, self._stamp)


def _marks(values: Collection[object]) -> str:
    return ",".join("?" * len(values))
