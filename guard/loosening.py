"""What a change to the memory files takes away from the locks."""

from __future__ import annotations

import json

from decisis.store.fold import fold
from decisis.store.scan import differing
from decisis.store.settings import MODES, POLICIES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.decision import Decision
    from decisis.store.log import Line
    from decisis.store.project import Store


def loosened_locks(before: list[Decision], after: list[Decision]) -> list[tuple[Decision, str]]:
    """Each of the earlier locks that the later decisions weaken, and how."""
    now = {decision.id: decision for decision in after}
    found = [(old, how) for old in before if old.binding and (how := _loosened(old, now.get(old.id)))]
    return [(old, how) for old, how in found if not any(_carries(adr, old) for adr in after if adr.source)]


def log_loosening(before: str, after: str, store: Store | None = None) -> str | None:
    """With `store`, new lines that its ledger shows a person to have written count as already there."""
    old, new = differing(before, after)
    found = loosened_locks(_folded(old), _folded(new))
    if found and store:
        given = _written_by_people(store) - set(map(_canonical, old))
        found = loosened_locks(_folded(old + [line for line in new if _canonical(line) in given]), _folded(new))
    return next((f"{how} the lock {decision.id}" for decision, how in found), None)


def enforcement_loosening(before: str, after: str) -> str | None:
    from decisis.store.settings_files import parse_enforcement

    old, new = parse_enforcement(before, []), parse_enforcement(after, [])
    for name in [*POLICIES, *old["overrides"], *new["overrides"]]:
        was, now = (
            side["overrides"].get(name) or side["modes"].get(name if name in POLICIES else "lock", "block")
            for side in (old, new)
        )
        if MODES.index(now) < MODES.index(was):
            return f"lowers enforcement of {POLICIES[name][0] if name in POLICIES else name} from {was} to {now}"
    return None


def _written_by_people(store: Store) -> set[str]:
    from decisis.store.blobs import get_blob
    from decisis.store.ledger import read_events

    events = (event for event in read_events(store, ("decision",)) if event.get("person"))
    return {_canonical(line) for event in events for line in get_blob(store, event["content"]).get("lines", [])}


def _canonical(line: Line) -> str:
    return json.dumps(line, sort_keys=True)


def _folded(lines: list[Line]) -> list[Decision]:
    return [decision for decision, _ in fold(lines)]


def _carries(adr: Decision, old: Decision) -> bool:
    """Whether a lock lives on whole in an ADR: it was promoted, or its file was renamed."""
    same = adr.text == old.text if old.source else adr.supersedes == old.id
    return same and adr.id != old.id and _loosened(old, adr) in (None, "rewords")


def _loosened(old: Decision, new: Decision | None) -> str | None:
    if new is None:
        return "deletes"
    if not new.binding:
        return "unlocks" if new.active else "replaces" if new.status == "superseded" else "retires"
    if old.rules and not set(old.rules) <= set(new.rules or ()):
        return "drops a rule of"
    if (new.paths and not (old.paths and set(old.paths) <= set(new.paths))) or new.symbol not in ("", old.symbol):
        return "narrows"
    emptied = old.rules is None and new.rules is not None and new.rules_stated
    return "rewords" if new.text != old.text or emptied else None
