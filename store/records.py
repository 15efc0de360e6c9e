"""The lesser logs: sessions, skills, reflections and the like. Each is appended to and folded as decisions are."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from decisis.store import clock, log
from decisis.store.errors import Invalid, NotFound
from decisis.store.fold import fold
from decisis.store.formats import refuse_newer
from decisis.store.index import storable
from decisis.store.ledger import Actor
from decisis.store.origin import new_id, origin
from decisis.store.project import Store
from decisis.store.redact import redact_all
from decisis.store.tracked import TrackedLog, ensure_union
from decisis.store.writer import MAX_RECORD_CHARACTERS

Record = dict[str, Any]
# Each log's id prefix and what a record is called. The names and prefixes are Codevira's.
SHARED = {
    "sessions": ("S", "session log"),
    "skills": ("K", "skill"),
    "reflections": ("R", "reflection"),
    "pending_conflicts": ("PC", "conflict"),
    "learned_rules": ("L", "learned rule"),
}
PRIVATE = {"working": ("W", "working note"), "preferences": ("P", "preference")}


class Records:
    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.path = os.path.join(store.memory if name in SHARED else store.private, f"{name}.jsonl")
        self._shared = name in SHARED
        self._prefix, self._noun = (SHARED | PRIVATE)[name]
        self._staged: list[Record] = []
        self._actor = Actor("")

    @property
    def problems(self) -> list[str]:
        return log.read_log(self.path)[1]

    def all(self) -> list[Record]:
        """Oldest first."""
        lines, problems = log.read_log(self.path)
        refuse_newer(problems)
        return [record.public() for record, _ in fold(lines)]

    def get(self, name: str) -> Record:
        """By id, or by a prefix that only one id has."""
        wanted = name.strip().upper()
        found = [record for record in self.all() if wanted and record["id"].upper().startswith(wanted)]
        found = [record for record in found if record["id"].upper() == wanted] or found
        if not found:
            raise NotFound(f"No {self._noun} has the id {name!r}; list them to see the ids.")
        if len(found) > 1:
            raise Invalid(f"{name!r} starts several ids; type more of it.")
        return found[0]

    @contextlib.contextmanager
    def writing(self, actor: Actor) -> Iterator[Records]:
        """Holds the log's lock. What `add` and `amend` staged is on disk when the block ends, or none of it is."""
        with TrackedLog(self.store, self.path) as file:
            refuse_newer(self.problems)
            self._staged, self._actor = [], actor
            yield self
            if self._staged:
                if self._shared:
                    ensure_union(self.store)
                file.append([storable(log.dump(line)) for line in self._staged])

    def add(self, fields: Record) -> Record:
        made = {"id": new_id(self._prefix), "ts": clock.now(), "origin": origin(self.store, self._actor)}
        return self._stage({**made, **fields, "_schema_v": 1})

    def amend(self, record: Record, changes: Record) -> Record:
        line = self._stage({"id": record["id"], "ts": clock.now(), "_amendment_to_id": record["id"], **changes})
        return {**record, **{key: line[key] for key in changes}}

    def _stage(self, line: Record) -> Record:
        if len(log.dump(line)) > MAX_RECORD_CHARACTERS:
            raise Invalid(f"A {self._noun} may hold {MAX_RECORD_CHARACTERS:,} characters; shorten it.")
        self._staged.append({**redact_all(line), "_decisis": log.FORMAT})
        return {key: value for key, value in self._staged[-1].items() if not key.startswith("_")}


def number(value: object, otherwise: int = 0) -> int:
    return value if isinstance(value, int) else otherwise


def required(label: str, text: str) -> str:
    if not text.strip():
        raise Invalid(f"{label} is empty; give it some text.")
    return text
