"""A field of a decision that two branches changed differently. It is read from the log, so every clone sees it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any

from decisis.store.decision import Decision, texts
from decisis.store.index import Index, storable
from decisis.store.log import canonical
from decisis.store.stricter import part, value_of

_LABELS = {
    "do_not_revert": "lock",
    "is_outdated": "state",
    "superseded_by": "successor",
    "file_path": "files",
    "decision": "text",
    "context": "reason",
    "alternatives_considered": "rejected alternatives",
    "would_re_examine_if": "condition for revisiting",
}
_NOTHING = {"superseded_by": "not replaced", "file_path": "whole project", "rules": "no rules"}


@dataclass(frozen=True)
class Side:
    values: dict[str, Any]  # under the log's keys
    by: str
    ts: str
    successor: str = ""  # the text of the decision that it names as such


@dataclass(frozen=True)
class Dispute:
    decision: Decision
    field: str
    sides: list[Side]  # oldest first

    @property
    def id(self) -> str:
        return dispute_id([self.decision.id, self.field, [side.values for side in self.sides]])

    @property
    def label(self) -> str:
        return _LABELS.get(self.field, self.field)

    @property
    def title(self) -> str:
        return f"Two branches disagree on the {self.label} of {self.decision.id}"

    @property
    def created(self) -> str:
        return self.sides[-1].ts

    @property
    def held(self) -> dict[str, Any]:
        """What is in force until a person settles it."""
        return part(self.field, self.decision.fields)

    @property
    def both_replaced(self) -> bool:
        """Whether each side has a successor of its own, all of which are in force."""
        return self.field == "superseded_by" and all(value_of(self.field, side.values) for side in self.sides)

    @property
    def holds(self) -> str:
        return " and ".join(self.worded(s.values) for s in self.sides) if self.both_replaced else self.worded(self.held)

    @property
    def others(self) -> dict[int, Side]:
        """The sides that differ from what holds, by their number."""
        held = None if self.both_replaced else self.worded(self.held)
        return {number: side for number, side in enumerate(self.sides, 1) if self.worded(side.values) != held}

    def described(self, side: Side) -> str:
        """Nobody can choose between two successors by their ids."""
        return ": ".join(filter(None, [self.worded(side.values), side.successor]))

    def worded(self, values: dict[str, Any]) -> str:
        value = value_of(self.field, values)
        if self.field == "do_not_revert":
            return "locked" if value else "unlocked"
        if self.field == "is_outdated":
            return "outdated" if value else "active"
        if self.field == "superseded_by" and value:
            return "replaced" if value is True else f"replaced by {value}"
        return "; ".join(texts(value or None)) or _NOTHING.get(self.field, "(none)")


def dispute_id(about: object) -> str:
    """The same in every clone, for as long as the same values are in question."""
    return "M" + hashlib.sha256(canonical(about)).hexdigest()[:9].upper()


def open_disputes(index: Index) -> list[Dispute]:
    """Newest first. Of a decision that is retired, only what retired it is still a question."""
    found = [
        Dispute(decision, field, [Side(**side, successor=_successor(index, side["values"])) for side in sides])
        for decision in index.disputed()
        for field, sides in decision.fields["_disputes"].items()
        if decision.active or field == "superseded_by"
    ]
    return sorted(found, key=lambda dispute: (dispute.created, dispute.id), reverse=True)


def _successor(index: Index, values: dict[str, Any]) -> str:
    name = values.get("superseded_by")
    return "".join(found.text for found in index.select("WHERE id = ?", (storable(str(name)),))) if name else ""
