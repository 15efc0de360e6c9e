"""Checking that the content and snapshots which events name are there, unaltered, or were erased on record."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from typing import TYPE_CHECKING

from decisis.insight.integrity.chain import Break
from decisis.store.blobs import Blobs, name_of
from decisis.store.ledger import blob_names

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_MOST_NAMED = 100
_REMEMBERED = 20_000


def tally(names: Iterable[str]) -> str:
    """One value for a set of blobs, by which a purge event vouches for the list of what it erased."""
    return f"{sum(int(name, 16) for name in names) % 2**256:064x}"


class Contents:
    """Give it each event in order, then call `finish`. A chain that is `partial` came without some content."""

    def __init__(self, blobs: Blobs, *, partial: bool = False) -> None:
        self.blobs, self.partial = blobs, partial
        self.breaks: list[Break] = []
        self.broken = 0
        self.erased = 0
        self._seen: set[str] = set()
        self._purges: dict[str, object] = {}
        self._excused: dict[str, Break] = {}  # by purge id, the first loss that it is said to explain

    def take(self, event: Event) -> None:
        if event["kind"] == "purge":
            self._purges[event["id"]] = event["data"].get("tally")
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        for name in blob_names(event):
            if name not in self._seen:
                self._seen.add(name)
                self._check(event, name)

    def finish(self) -> None:
        sums = dict.fromkeys(self._excused, 0)
        if self._excused and self.blobs.pack:
            try:
                for name, purge in self.blobs.pack.db.execute("SELECT name, event FROM erased"):
                    sums[purge] = sums.get(purge, 0) + int.from_bytes(name)
            except (sqlite3.DatabaseError, TypeError):
                pass  # then no tally matches
        for purge, loss in self._excused.items():
            if self._purges.get(purge) != tally([f"{sums[purge]:x}"]):
                self._note(loss)

    def _check(self, event: Event, name: str) -> None:
        blob = self.blobs.raw(name)
        if (blob and name_of(blob) == name) or (blob is None and self.partial):
            return
        purge = self.blobs.pack.erased_by(name) if self.blobs.pack and blob is None else None
        if purge:
            self.erased += 1
        if purge in self._excused:
            return
        side = "before" if name == event["data"].get("before") else "after"
        what = (
            "The content of" if name == event.get("content") else f"The snapshot of {event['data'].get('path')} {side}"
        )
        kind, fault = ("missing", "is missing, and no purge erased it") if blob is None else ("altered", "was altered")
        words = f"{what} event {event['seq']:,} ({event['id']}), blob {name}, {fault}."
        if purge:
            self._excused[purge] = Break(kind, event["seq"], words, event["id"])
        else:
            self._note(Break(kind, event["seq"], words, event["id"]))

    def _note(self, found: Break) -> None:
        self.broken += 1
        if len(self.breaks) < _MOST_NAMED:
            self.breaks.append(found)
