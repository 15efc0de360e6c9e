"""What a hook reads while there is no index: the newest decisions, and the others as it asks for them."""

from __future__ import annotations

import json
import re
import sqlite3
from itertools import islice

from decisis.store import scope
from decisis.store.decision import Decision, texts
from decisis.store.index import Index, folded, prefixes_of, storable
from decisis.store.index_rows import create, put
from decisis.store.related import COMMON
from decisis.store.spelling import existing_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from decisis.store.project import Store
    from decisis.store.scan import Scan

NEWEST = 500  # decisions that are always folded, in under a tenth of a second
_MOST = 100  # of the older ones: locks for the brief, guidance on one file, or matches for one word
_MOST_WORDS = 5
_UNLOCKED = '"do_not_revert": false'


class PartialIndex(Index):
    """Exact for every lock on a path and for any id. Lists and counts are exact up to `NEWEST` decisions."""

    def __init__(self, store: Store, scan: Scan) -> None:
        super().__init__(store, sqlite3.connect(":memory:"), folded)
        create(self)
        self._scan = scan
        self._waiting = dict(scan.places)
        self._locks: dict[str, list[str]] = {}  # the waiting ids that some line locks, by the prefixes of their scopes
        self.take([*list(scan.places)[-NEWEST:], *scan.tangled])  # only a fold tells the ids of those that collide
        self._maybe_locked = self._sort_locks() if self._waiting else []
        self.take(self._maybe_locked[-_MOST:])

    @property
    def problems(self) -> list[str]:
        return self._scan.problems()

    @property
    def counts(self) -> tuple[int, int]:
        active, locked = super().counts
        return active + len(self._waiting), locked + sum(name in self._waiting for name in self._maybe_locked)

    def take(self, names: Iterable[str]) -> None:
        for name in names:
            if self._waiting.pop(name, None):
                for decision, lines in self._scan.records(name):
                    put(self, decision, lines)

    def select(self, clause: str, values: Sequence[object] = ()) -> list[Decision]:
        self.take(value for value in values if isinstance(value, str))
        return super().select(clause, values)

    def get(self, name: str) -> Decision:
        start = name.strip().upper()
        self.take(list(islice((own for own in self._waiting if own.upper().startswith(start)), _MOST)))
        return super().get(name)

    def locks(self) -> list[Decision]:
        self.take(self._maybe_locked)
        return super().locks()

    def locked_prefixes(self, limit: int = -1) -> list[str]:
        prefixes = list(dict.fromkeys([*super().locked_prefixes(), *self._locks]))
        return prefixes if limit < 0 else prefixes[:limit]

    def locks_under(self, prefix: str) -> list[Decision]:
        self.take(self._locks.get(prefix, ()))
        return super().locks_under(prefix)

    def governing(self, path: str, *, retired: bool = False, guidance: int = -1) -> list[Decision]:
        self.take(name for prefix in prefixes_of(path) for name in self._locks.get(prefix, ()))
        if guidance:
            self.take(self._having(json.dumps(path, ensure_ascii=False), _MOST))
        return super().governing(path, retired=retired, guidance=guidance)

    def expect(self, roots: list[str]) -> None:
        """The decisions that have a word which few have. A word's first letter may be a capital."""
        for root in sorted(roots, key=len, reverse=True)[:_MOST_WORDS]:
            if len(root) > 3 and len(names := self._having(root[1:], COMMON + 1)) <= COMMON:
                self.take(names[:_MOST])

    def _having(self, text: str, limit: int) -> list[str]:
        """Newest first, by their first rows alone."""
        rows = self._scan.rows
        return list(
            islice((name for name, places in reversed(self._waiting.items()) if text in rows[places[0]]), limit)
        )

    def _sort_locks(self) -> list[str]:
        """File the ids that may be locks under their scopes, which is far quicker than folding them."""
        rows = self._scan.rows
        # Most rows say plainly that they are no lock. In the others, keys may be in any letter case.
        unsaid = [n for n, row in enumerate(rows) if _UNLOCKED not in row and '"do_not_revert":false' not in row]
        marked = {n for n in unsaid if "evert" in rows[n] or "EVERT" in rows[n]}
        names = [name for name, places in self._waiting.items() if not marked.isdisjoint(places)]
        prefixes: dict[str, set[str]] = {}
        scopes_in = re.compile(r'path(s?)"\s*:\s*(null|"[^"\\]*"|)').findall
        for name in names:
            for path in self._paths(name, scopes_in):
                if path not in prefixes:
                    fixed = storable(scope.fixed_part(scope.tidy(path, self.store.root)))
                    prefixes[path] = {fixed, fixed and existing_name(self.store.root, fixed)}
                for prefix in prefixes[path]:
                    self._locks.setdefault(prefix, []).append(name)
        return names

    def _paths(self, name: str, scopes_in: Callable[[str], list[tuple[str, str]]]) -> set[str]:
        """Every scope that any of an id's lines gives, the whole project as an empty one. Most have one plain path."""
        rows = self._scan.rows_of(name)
        text = "".join(rows)
        given = [pair for pair in scopes_in(text) if pair != ("s", "null")]
        plain = len(given) == 1 and given[0][1][:1] == '"' and '"file_path"' in rows[0]
        if plain and "Path" not in text and "PATH" not in text:
            return {given[0][1][1:-1]}
        lines = self._scan.lines(name)
        scoped = [line for line in lines if not line.get("_amendment_to_id")] or lines[:]
        scoped += [line for line in lines if "file_path" in line or "file_paths" in line]
        return {p for line in scoped for p in (*(texts(line.get("file_path")) or [""]), *texts(line.get("file_paths")))}
