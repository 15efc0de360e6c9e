"""Recording without waiting: events that met a held lock, and notes of those that could not be written at all."""

from __future__ import annotations

import json
import os
import time

from decisis.store.errors import Busy
from decisis.store.files import read_cached, replace_text
from decisis.store.formats import too_new
from decisis.store.ledger import Actor, Ledger, waiting_folder
from decisis.store.places import link_out, require_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.ledger import Drafts
    from decisis.store.project import Store

_PATIENCE = 0.2


def hand_in(drafts: Drafts, patience: float = _PATIENCE) -> None:
    """Append them now, or leave them for whoever takes the lock next."""
    if not drafts.events:
        return
    try:
        with Ledger(drafts.store, patience=patience) as ledger:
            ledger.extend(drafts.events)
    except Busy:
        replace_text(_new_path(drafts.store, "json"), json.dumps({"events": drafts.events}), durable=False)


def note_gap(store: Store) -> None:
    """An empty file, which a full disk usually still takes."""
    try:
        require_inside(waiting_folder(store))
        os.makedirs(waiting_folder(store), exist_ok=True)
        with open(_new_path(store, "gap"), "wb"):
            pass
    except OSError:
        return  # there is nowhere left to write it


def waiting(store: Store, ending: str) -> list[str]:
    """The files of events ("json") or of gaps ("gap"), oldest first."""
    folder = waiting_folder(store)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) and not link_out(folder) else []
    return [os.path.join(folder, name) for name in names if name.endswith(f".{ending}")]


def take_in(ledger: Ledger, last_id: str) -> None:
    for path in waiting(ledger.store, "json"):
        events = read_cached(path).get("events")
        if not (isinstance(events, list) and all(isinstance(event, dict) and "id" in event for event in events)):
            os.replace(path, _new_path(ledger.store, "gap"))
            continue
        if any(too_new("event", event, "") for event in events):
            continue  # for the release that wrote them
        ids = [event["id"] for event in events]
        # A process that was killed here may have appended some of them already.
        rest = events[ids.index(last_id) + 1 :] if last_id in ids else events
        ledger.extend([{**event, "person": False} for event in rest])
        os.unlink(path)
    if gaps := waiting(ledger.store, "gap"):
        ledger.append("gap", Actor("unknown"), {"reason": "could not write", "calls": len(gaps)})
        for path in gaps:
            os.unlink(path)


def _new_path(store: Store, ending: str) -> str:
    return os.path.join(waiting_folder(store), f"{time.time_ns()}-{os.urandom(4).hex()}.{ending}")
