"""Settling what two branches disagree on. The answer goes into tracked files, and so holds for every clone."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import TypeVar

from decisis.insight import settling
from decisis.store.disputes import Dispute, dispute_id, open_disputes
from decisis.store.errors import Invalid, NotFound
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.notes.reading import Problem
from decisis.store.project import Store
from decisis.store.stricter import keys_of
from decisis.store.writer import Writer, writing


@dataclass(frozen=True)
class Clash:
    """A disagreement in the roadmap, an ADR or a note, which `sync` has noted in that file."""

    remark: Problem

    @property
    def id(self) -> str:
        return dispute_id([self.remark.path, self.remark.cause])

    @property
    def title(self) -> str:
        return f"Two branches disagree in {self.remark.path}"


Disagreement = Dispute | Clash
D = TypeVar("D", bound=Disagreement)


def waiting_disputes(store: Store) -> list[Disagreement]:
    clashes = {clash.id: clash for clash in map(Clash, settling.open_clashes(store))}
    with open_index(store) as index:
        return [*open_disputes(index), *clashes.values()]


def is_dispute(name: str) -> bool:
    """Whether an Inbox id is of this kind."""
    return name[:1].upper() == "M"


def find_dispute(store: Store, name: str) -> Disagreement:
    return _find(waiting_disputes(store), name)


def settle_dispute(store: Store, name: str, number: int | None = None, reason: str = "") -> str:
    """Take the side with that number, or keep what holds. Return a sentence that says what now holds."""
    if isinstance(clash := find_dispute(store, name), Clash):
        if number is not None:
            raise Invalid(f"{clash.id} has no numbered sides; edit {clash.remark.path}, or uphold what it says now.")
        return settling.dismiss_clash(store, clash.remark)
    with writing(store, PERSON) as writer:
        dispute = _find(open_disputes(writer.index), name)
        if number is not None and not 1 <= number <= len(dispute.sides):
            raise Invalid(f"{dispute.id} has no side {number}; choose one from 1 to {len(dispute.sides)}.")
        values = dispute.held if number is None else dispute.sides[number - 1].values
        note = reason or "Settled a disagreement between branches."
        unset = {key: False if key.startswith("is_") else None for key in keys_of(dispute.field)}
        writer.amend(dispute.decision, unset | values, note)
        retired = [] if number is None else _retire_rivals(writer, dispute, values.get("superseded_by"), note)
    now = dispute.holds if number is None else dispute.worded(values)
    return " ".join([f"The {dispute.label} of {dispute.decision.id}: {now}.", *retired])


def _retire_rivals(writer: Writer, dispute: Dispute, chosen: object, note: str) -> list[str]:
    """The successors that the other sides recorded give way to the one that was chosen, or to the decision itself."""
    said, heir = [], str(chosen or dispute.decision.id)
    for side in dispute.sides if dispute.field == "superseded_by" else ():
        with contextlib.suppress(NotFound):
            rival = writer.index.get(str(side.values.get("superseded_by") or ""))
            if rival.active and rival.id != heir and not rival.source:
                # Naming its own predecessor as its successor would close a circle.
                outdated = {"is_outdated": True, "outdated_reason": f"{heir} was kept instead."}
                writer.amend(rival, {"is_superseded": True, "superseded_by": heir} if chosen else outdated, note)
                said.append(f"{rival.id} is retired.")
    return said


def _find(among: list[D], name: str) -> D:
    found = [dispute for dispute in among if name and dispute.id.startswith(name.upper())]
    if not found:
        raise NotFound(f"No disagreement in the Inbox has the id {name!r}; `decisis inbox` lists what waits.")
    if len(found) > 1:
        raise Invalid(f"{name!r} starts several Inbox ids; type more of it.")
    return found[0]
