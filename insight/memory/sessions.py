"""The log that an agent leaves at the end of its work."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import chain, count
from typing import Any

from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.store.decision import texts
from decisis.store.errors import Busy, Invalid, NotFound
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Ledger
from decisis.store.project import Store
from decisis.store.records import Record, Records, required
from decisis.store.words import split

MOST_DECISIONS = 100


def write_log(store: Store, actor: Actor, task: str, taken: Sequence[dict[str, Any]] = (), **facts: Any) -> Record:
    """A decision in `taken` that memory lacks is recorded, unlocked. A repeated session id gets a suffix."""
    required("task", task)
    if len(taken) > MOST_DECISIONS:
        raise Invalid(f"A session log may name {MOST_DECISIONS} decisions; record the rest with record_decision.")
    ids = [name for entry in taken if (name := _decision_id(store, actor, entry))]
    with Records(store, "sessions").writing(actor) as log:
        used = {str(record.get("session_id")) for record in log.all()}
        names = chain([actor.session], (f"{actor.session}-{number}" for number in count(2)))
        name = next(name for name in names if name not in used)
        fields = {"session_id": name, "task": task, "summary": task, "outcome": None, **facts}
        record = log.add({**fields, "decisions": list(taken), "decision_ids": list(dict.fromkeys(ids))})
    with contextlib.suppress(OSError, Busy), Ledger(store) as ledger:
        ledger.append("session-log", Actor(actor.name), {"log": record["id"]}, {"text": task})
    return record


def recent_logs(store: Store, limit: int) -> list[Record]:
    """Newest first, in the one shape whoever wrote them."""
    return [
        {
            "id": record["id"],
            "ts": str(record.get("ts", "")),
            "session_id": record.get("session_id"),
            "summary": str(record.get("summary") or record.get("task") or ""),
            "phase": record.get("phase"),
            **{key: texts(record.get(key)) for key in ("files_changed", "decision_ids", "next_steps")},
        }
        for record in Records(store, "sessions").all()[: -limit - 1 : -1]
    ]


def _decision_id(store: Store, actor: Actor, entry: dict[str, Any]) -> str | None:
    text = str(entry.get("decision") or "").strip()
    with open_index(store) as index:
        for name in filter(
            None, (str(entry.get("id") or entry.get("decision_id") or ""), text if len(text) > 6 else "")
        ):
            with contextlib.suppress(NotFound, Invalid):
                return index.get(name).id
    if not text:
        return None
    draft = Draft(text, str(entry.get("context") or "") or None, texts(entry.get("file_path")))
    try:
        matches = decisions.preview(store, draft).matches
    except Invalid:  # a path outside the project; the log keeps it as it was given
        draft.paths = None
        matches = decisions.preview(store, draft).matches
    same = next(
        (match.decision for match in matches if split(match.decision.text.lower()) == split(text.lower())), None
    )
    return (same or decisions.record(store, actor, draft).decision).id
