"""Leaving a record of what the guard could not do."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store


def record_failure(store: Store, message: str, detail: str = "") -> None:
    from decisis.store.ledger import Actor, Drafts
    from decisis.store.waiting import hand_in, note_gap

    try:
        drafts = Drafts(store)
        drafts.append("failure", Actor("hook"), {"outcome": "not evaluated"}, {"message": message, "detail": detail})
        hand_in(drafts)
    except OSError:
        note_gap(store)
