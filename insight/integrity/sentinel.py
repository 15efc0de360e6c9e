"""Rules that a sound ledger obeys, beyond its hashes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from decisis.insight.integrity.validate import validate
from decisis.store.events import Events
from decisis.store.inbox import Inbox
from decisis.store.ledger import FORMAT
from decisis.store.progress import Progress
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_ABOUT_CONTENT = ("altered", "missing")
_SOUND = {
    "hash_chain_integrity": "Every event matches its hash, its neighbours and the anchors in git.",
    "content_integrity": "All content and snapshots are unaltered, or were erased on record.",
    "replay_consistency": "Every event can be replayed.",
    "causal_integrity": "Every cause is an event in the ledger.",
    "authority": "Only a person has settled, accepted or purged anything.",
}
_ORPHAN = "WHERE cause IS NOT NULL AND NOT EXISTS (SELECT 1 FROM events other WHERE other.id = events.cause) LIMIT 1"


def sentinel(store: Store, progress: Progress = lambda _: None) -> dict[str, Any]:
    """Each rule's result names its first fault."""
    faults: dict[str, str] = {}

    def examine(event: Event) -> None:
        for rule, fault in (("replay_consistency", _unplayable(event)), ("authority", _unauthorised(event))):
            if fault:
                faults.setdefault(rule, f"Event {event['seq']:,} ({event['id']}) {fault}.")

    found = validate(store, progress, examine)
    for fault in found.breaks:
        faults.setdefault(
            "content_integrity" if fault.kind in _ABOUT_CONTENT else "hash_chain_integrity", fault.description
        )
    try:
        Inbox(store)
    except (KeyError, TypeError) as error:
        faults.setdefault("replay_consistency", f"The Inbox cannot be rebuilt: an event lacks {error}.")
    with Events(store, progress) as events:
        for orphan in events.select(_ORPHAN):
            faults["causal_integrity"] = f"The cause of {orphan['id']}, {orphan['cause']}, is not in the ledger."
    results = [_result(rule, faults) for rule in _SOUND]
    summary = "DRIFT_DETECTED" if faults else "OK"
    return {"all_rules_pass": not faults, "summary": summary, "results": results, "notes": found.notes}


def _result(rule: str, faults: dict[str, str]) -> dict[str, Any]:
    if rule not in faults and rule != "causal_integrity" and "hash_chain_integrity" in faults:
        return {"rule_name": rule, "passed": None, "reason": "Not evaluated past the break in the chain."}
    return {"rule_name": rule, "passed": rule not in faults, "reason": faults.get(rule, _SOUND[rule])}


def _unplayable(event: Event) -> str:
    data = event["data"]
    if event.get("v") != FORMAT:
        return f"has format {event.get('v')!r}, which this version of decisis does not know"
    if event["kind"] != "change":
        return ""
    path, action = data.get("path"), data.get("action")
    if not isinstance(path, str) or not path or path.startswith("/") or ".." in path.split("/"):
        return "changes no file of the project"
    if action not in ("created", "modified", "deleted", "renamed"):
        return f"has the unknown action {action!r}"
    impossible = data.get("before") if action == "created" else data.get("after") if action == "deleted" else None
    return f"has a snapshot from a time when {path} did not exist" if impossible else ""


def _unauthorised(event: Event) -> str:
    if event.get("person"):
        return "was imported, yet claims to be a person's" if event["data"].get("imported") else ""
    by_retention = event["kind"] == "purge" and "retention_days" in event["data"]
    return "is not a person's" if event["kind"] in ("settled", "accepted", "purge") and not by_retention else ""
