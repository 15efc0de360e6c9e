"""Working memory: short-lived notes, private to this machine, and the files that were just edited."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import Any

from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.memory import skills
from decisis.store import clock
from decisis.store.decision import texts
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.ledger import Actor
from decisis.store.project import Store
from decisis.store.records import Record, Records, number, required
from decisis.store.words import shorten

_HALF_LIFE_HOURS = {"goal": 72, "observation": 12}
_EDIT_IMPORTANCE = 3
_EDITS = 200  # the latest changes, of the last day, that are summed up by file


def add_note(store: Store, actor: Actor, content: str, **facts: Any) -> Record:
    with Records(store, "working").writing(actor) as log:
        return log.add({"session_id": actor.session, "content": required("content", content), **facts})


def notes(store: Store, limit: int, kind: str = "", session: str = "", *, edits: bool = True) -> list[Record]:
    """By importance, which halves as a note ages."""
    kept = [record for record in Records(store, "working").all() if not record.get("promoted_to")]
    rows = [
        {
            "entry_id": record["id"],
            "kind": record.get("kind") or "observation",
            "content": str(record.get("content", "")),
            "importance": number(record.get("importance"), 5),
            "confidence": record.get("confidence"),
            "links": texts(record.get("links")),
            "ts": str(record.get("ts", "")),
            "session_id": record.get("session_id"),
        }
        for record in kept + (_edits(store) if edits else [])
    ]
    wanted = [row for row in rows if kind in ("", row["kind"]) and session in ("", row["session_id"])]
    return sorted(wanted, key=_weight, reverse=True)[:limit]


def promote(store: Store, actor: Actor, name: str, to: str, draft: Draft, *, task_type: str = "") -> str:
    """Turn a note into a decision, a skill or a playbook, and return that one's id or path."""
    if name[:1].upper() == "E":
        raise Invalid(f"{name} only notes an edit; record what you learned with record_decision or record_skill.")
    with Records(store, "working").writing(actor) as log:
        note = log.get(name)
        if note.get("promoted_to"):
            raise Invalid(f"{note['id']} was promoted already, to {note['promoted_to']}.")
        draft.text = str(note.get("content", ""))
        if to == "decision":
            target = decisions.record(store, actor, draft).decision.id
        else:
            triggers = {"tags": draft.tags or [], "file_patterns": draft.paths or []}
            facts = {"summary": draft.context, "triggers": triggers, "do_not_revert": bool(draft.locked)}
            target = skills.record_skill(store, actor, shorten(draft.text, 60), draft.text, force=True, **facts)["id"]
        if to == "playbook":
            target = skills.promote_skill(store, actor, target, task_type or "general")
        log.amend(note, {"promoted_to": target})
    return target


def _edits(store: Store) -> list[Record]:
    by_file: dict[tuple[str, str], list[Record]] = {}
    with Events(store) as events:
        for event in events.find(kinds=["change"], since=clock.moment("1d"), newest=True, limit=_EDITS):
            if event["data"].get("via") != "git":
                by_file.setdefault((event["session"], event["data"]["path"]), []).append(event)
    return [
        {
            "id": last["id"],
            "content": f"{last['agent']} {last['data']['action']} {path}"
            + (f" ({len(earlier) + 1} edits)" if earlier else ""),
            "importance": _EDIT_IMPORTANCE,
            "links": [path],
            "ts": last["at"],
            "session_id": session,
        }
        for (session, path), (last, *earlier) in by_file.items()
    ]


def _weight(row: Record) -> tuple[float, str]:
    now = datetime.now(UTC)
    hours = max((now - (clock.parse(row["ts"]) or now)) / timedelta(hours=1), 0)
    return row["importance"] * 0.5 ** (hours / _HALF_LIFE_HOURS.get(str(row["kind"]), 12)), row["ts"]
