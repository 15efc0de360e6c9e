"""The roadmap as everything above the store reads it. Parsed once and cached, as the hook cannot afford YAML."""

from __future__ import annotations

import os

from decisis.store.decision import texts
from decisis.store.errors import Invalid
from decisis.store.files import read_cached, stamp, write_cached
from decisis.store.spelling import existing_name, folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from decisis.store.project import Store

    Entry = TypeVar("Entry", bound=dict[str, Any])

FILE = "roadmap.yaml"
# Each place that a phase can be in, and its key in the file.
PLACES = {
    "upcoming": "upcoming_phases",
    "current": "current_phase",
    "deferred": "deferred",
    "completed": "completed_phases",
}
OPENING = {"phase": 1, "name": "Current work", "status": "pending", "number": 1}
DISPUTED = "disputed"  # the key under which a merge notes what the two sides disagreed on


class Phase:
    """A view of one entry. `fields` is as stored; the attributes forgive a hand-written value's type."""

    def __init__(self, place: str, fields: dict[str, Any], line: int = 0) -> None:
        self.place = place
        self.fields = fields
        self.line = line
        self.number = number_of(fields)  # what to call it by; see `handle`
        self.name = self.text("name")
        self.description = self.text("description") or self.text("goal")
        stated = "_".join(self.text("status").lower().replace("-", " ").split())
        self.status = stated or ("pending" if place in ("current", "upcoming") else place)
        self.next_action = self.text("next_action")
        self.blocker = self.text("blocker")
        self.tests = self.text("tests")  # the evidence that its tests passed
        self.imported = bool(fields.get("bulk_imported") or fields.get("backfilled"))  # finished before it was listed

    def text(self, key: str) -> str:
        return "" if self.fields.get(key) is None else str(self.fields[key]).strip()

    def texts(self, key: str) -> list[str]:
        return texts(self.fields.get(key))

    @property
    def title(self) -> str:
        number = number_of(self.fields)
        named = self.name.lower().startswith(f"phase {number.lower()}")
        return self.name if named else f"Phase {number}: {self.name}".removesuffix(": ")


class Roadmap:
    """`problems` has a sentence, with the line, for each part of the file that could not be read."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.project: str = values["project"]
        self.version: str = values["version"]
        self.problems: list[str] = values["problems"]
        self.unsettled: bool = values.get("unsettled", False)  # a merge has left something for `sync`
        self.clashes: list[tuple[int, str]] = values.get("clashes", [])  # the problems that a merge left for a person
        self.phases = [Phase(*entry) for entry in values["phases"]]
        for phase in (phase for group in twins(self.phases) for phase in group):
            phase.number = handle(phase.fields)

    def within(self, place: str) -> list[Phase]:
        return [phase for phase in self.phases if phase.place == place]

    @property
    def current(self) -> Phase | None:
        return next(iter(self.within("current")), None)

    @property
    def completed(self) -> list[Phase]:
        return self.within("completed")

    @property
    def opening(self) -> Phase | None:
        """Codevira begins every project in phase 1, and prompts written for it count on that."""
        is_unbegun = not (self.current or self.completed or self.find(1))
        return Phase("current", dict(OPENING)) if is_unbegun else None

    def find(self, number: object) -> Phase | None:
        found = meant(number, [phase.fields for phase in self.phases])
        return next((phase for phase in self.phases if found and phase.fields is found[0]), None)


def roadmap_path(store: Store) -> str:
    return os.path.join(store.memory, existing_name(store.memory, FILE))


def read_roadmap(store: Store) -> Roadmap:
    """A missing file is an empty roadmap."""
    seen = stamp(roadmap_path(store))
    empty = {"project": store.name, "version": "1.0", "phases": [], "problems": []}
    values = {"stamp": seen} if seen == "missing" else read_cached(os.path.join(store.cache, "roadmap-2.json"))
    if values.get("stamp") != seen:
        from decisis.store.redact import redact_all
        from decisis.store.roadmap_reading import own_values

        try:
            values = {**redact_all(own_values(store)), "stamp": seen}
        except Invalid as error:
            values = {"problems": [str(error)], "stamp": seen}
        write_cached(store.cached("roadmap-2.json"), values)
    return Roadmap(empty | values)


def number_of(fields: dict[str, Any]) -> str:
    return next((str(fields[key]).strip() for key in ("number", "phase") if fields.get(key) is not None), "")


def same_number(one: object, other: object) -> bool:
    return folded(str(one)) == folded(str(other))


def twins(phases: list[Phase]) -> list[list[Phase]]:
    """Those that share a number, as when two branches each took the next."""
    groups: dict[str, list[Phase]] = {}
    for phase in phases:
        groups.setdefault(folded(number_of(phase.fields)), []).append(phase)
    return [group for group in groups.values() if group[1:]]


def handle(fields: dict[str, Any]) -> str:
    """`3 (Search)` names one of two phases that have the number 3."""
    return f"{number_of(fields)} ({str(fields.get('name') or '').strip()})"


def meant(typed: object, entries: list[Entry]) -> list[Entry]:
    """By number or by `handle`, which goes on naming its phase after a change of number or of name."""
    number, _, name = str(typed).strip().removesuffix(")").partition(" (")
    if (exact := [entry for entry in entries if same_number(number_of(entry), typed)]) or not name:
        return exact
    numbered = [entry for entry in entries if same_number(number_of(entry), number)]
    named = [entry for entry in entries if same_number(entry.get("name"), name)]
    return [entry for entry in numbered if entry in named] or named or numbered
