"""What an agent may not do to an ADR: loosen its lock, or put it in force."""

from __future__ import annotations

from decisis.store.adrs.choose import choose, is_candidate, within_foreign
from decisis.store.adrs.find import named_homes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.edit import Edit
    from decisis.store.adrs.record import Adr
    from decisis.store.project import Store


def adr_weakened(store: Store, name: str, edit: Edit, *, landed: bool) -> str | None:
    """How an edit of the document `name` oversteps. If it has `landed`, a person's own command may have made it."""
    homes = named_homes(store)
    if not (old := _record(name, edit.before, homes)):
        return None
    moved = edit.moved_to and (store.relative(edit.moved_to) or "")
    new = _record(moved, edit.before, homes) if moved else _record(name, edit.after, homes)
    if new and not old.in_force and new.in_force:
        why = f"puts {old.id} in force, which a person does with `decisis adr accept`"
    elif old.locked and old.in_force:
        from decisis.guard.loosening import loosened_locks

        found = loosened_locks([old.as_decision()], [new.as_decision()] if new else [])
        why = "".join(f"{how} the lock {old.id}" for _, how in found)
    else:
        return None
    return None if not why or (landed and _by_a_person(store, old, new)) else why


def _record(name: str, text: str | None, homes: list[str]) -> Adr | None:
    if text is None or not is_candidate(name, homes) or within_foreign(name, homes):
        return None
    from decisis.store.adrs.read import read_adr

    return next(iter(choose([read_adr(name, text)], homes)), None)


def _by_a_person(store: Store, old: Adr, new: Adr | None) -> bool:
    from decisis.store.ledger import read_events

    events = [event for event in read_events(store, ("adr",)) if event["data"]["path"] == old.path]
    return bool(new and events and events[-1].get("person") and events[-1]["data"]["version"] == new.version)
