"""Which decisions lock a fence. Light enough for the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from decisis.store.decision import Decision
    from decisis.store.index import Index

LOCK_TAG = "fence"  # tells a fence's own lock from a decision that it merely cites


def locks_of(index: Index, cited: Sequence[str]) -> list[Decision]:
    """Of the names on a fence's `Decision:` line, the locks that are in force."""
    found = [decision for name in cited[:20] for decision in index.select("WHERE id IN (?, ?)", (name, name.upper()))]
    return [decision for decision in found if decision.binding and LOCK_TAG in decision.tags]


def lock_id(index: Index, cited: Sequence[str]) -> str:
    """Empty for a fence that is not locked."""
    return next((lock.id for lock in locks_of(index, cited)), "")
