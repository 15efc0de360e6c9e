"""The state that the events up to a point add up to."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from decisis.insight.browse.query import as_row
from decisis.insight.questions.sessions import ending
from decisis.store import clock
from decisis.store.events import Events, where
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MOST_FILES = 200  # the most recently changed
_SESSION_FACTS = ("session", "agent", "started", "ended", "events", "changes")


def state_at(events: Events, point: Event | None = None, most_files: int = MOST_FILES) -> dict[str, Any]:
    """Just after `point`, or now."""
    point = point or next(events.find(newest=True, limit=1), None)
    bound: dict[str, Any] = {"before": {"at": point["at"], "n": point["n"] + 1}} if point else {}
    clause, values = where(**bound)
    kinds = dict(events.rows(f"SELECT kind, count(*) FROM events {clause} GROUP BY kind", values))

    def last(kind: str, **filters: Any) -> Event | None:
        return next(events.find(kinds=[kind], newest=True, limit=1, **bound, **filters), None)

    def row(event: Event | None) -> dict[str, Any] | None:
        return event and as_row(event, events.content(event)) | {"content": None}

    changes, values = where(kinds=["change"], **bound)
    paths = list(
        events.rows(f"SELECT path, count(*) FROM events {changes} GROUP BY path ORDER BY max(at) DESC", values)
    )
    files = {}
    for path, count in paths[:most_files]:
        if change := last("change", path=path):
            facts = {key: change[key] for key in ("at", "agent", "session")}
            files[path] = {"action": change["data"].get("action"), "event": change["id"], "changes": count, **facts}
    for facts in files.values():
        if facts["action"] == "renamed" and (old := files.get(events.get(facts["event"])["data"].get("from"))):
            old["action"] = "renamed away" if old["at"] <= facts["at"] else old["action"]
    decided = (
        name
        for event in events.find(kinds=["decision"], newest=True, limit=20, **bound)
        for name in event["data"].get("decisions", ())
    )
    return {
        "at": row(point),
        "events": sum(kinds.values()),
        "kinds": kinds,
        "sessions": next(events.rows("SELECT count(*) FROM sessions WHERE started <= ?", [point and point["at"]]))[0],
        "files_changed": len(paths),
        "files": files,
        "recent_decisions": list(dict.fromkeys(decided))[:20],
        **{f"last_{kind}": row(last(kind)) for kind in ("prompt", "test", "commit")},
    }


def state_text(state: dict[str, Any]) -> str:
    if not state["at"]:
        return "The ledger is empty. It fills as agents work, once `decisis setup` has connected them."
    point = state["at"]
    lines = [
        f"After {point['id']} ({point['agent']} {point['summary']})",
        f"{state['events']:,} events in {state['sessions']:,} sessions had changed {state['files_changed']:,} files.",
        *(
            f"Last {kind}: {state[f'last_{kind}']['summary']}"
            for kind in ("prompt", "test", "commit")
            if state[f"last_{kind}"]
        ),
        *([f"Decisions: {', '.join(state['recent_decisions'])}"] if state["recent_decisions"] else []),
        *(f"  {f['event']}  {path}  {f['action']} by {f['agent']}" for path, f in state["files"].items()),
    ]
    return "\n".join(lines)


def recent_sessions(store: Store, limit: int) -> tuple[str, list[dict[str, Any]]]:
    """How the last one ended, in CausaDB's words, and the latest with their `ending`."""
    with Events(store) as events:
        rows = [
            {**{key: row[key] for key in _SESSION_FACTS}, "ending": ending(events, row["session"])}
            for row in events.sessions(limit)
        ]
    over = [row["ending"] for row in rows if row["ending"] != "running"]
    return "first_run" if not over else "normal_close" if over[0] == "ended" else "abrupt_close", rows


def activity(events: Events, filters: dict[str, Any], buckets: int) -> tuple[list[int], str, str]:
    """Events in each of so many equal spans, and the times of the first and the last."""
    ends = [next(events.find(newest=newest, limit=1, **filters), None) for newest in (False, True)]
    start, end = (clock.parse(event["at"]) if event else None for event in ends)
    if not (start and end):
        return [], "", ""
    marks = [(start + (end - start) * i / buckets).isoformat(timespec="microseconds") for i in range(1, buckets)]
    counts = []
    for since, until in zip([filters.get("since"), *marks], [*marks, None], strict=True):
        counts.append(events.count(**{**filters, "since": since, "before": until and {"at": until, "n": 0}}))
    return counts, start.isoformat(), end.isoformat()
