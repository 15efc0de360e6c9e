"""Reading the ledger's events, under CausaDB's names."""

import json
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from decisis.headless.server.binding import Reads, Reply, Text
from decisis.store.words import shorten

MOST_READ = 50_000  # events that one call may look through
MOST_BYTES = 40_000
Count = Annotated[int, Field(ge=1, le=1000)]


class FindEvents(Reads):
    def query(
        self,
        text: Text = "",
        event_type: Text = "",
        ctx_id: Text = "",
        source: Text = "",
        file_path: Text = "",
        event_id: Text = "",
        parent_event_id: Text = "",
        from_time: Text = "",
        to_time: Text = "",
        limit: Count = 20,
        include_payloads: bool = True,
        intent_only: bool = True,
        include_excerpts: bool = False,
    ) -> Reply:
        """Search what agents did, newest first. event_type is change, command, prompt, test, verdict and so on; ctx_id
        a session; source an agent. event_id gives one event whole. intent_only keeps text out of tool calls."""
        from decisis.insight.browse.query import Query
        from decisis.insight.sharing.finding import ledger_with
        from decisis.store.events import Events

        if event_id:
            with Events(ledger_with(self._binding.store(), event=event_id)) as events:
                event = events.get(event_id)
                return _page([_row(event, events.content(event), longest=MOST_BYTES // 4)], more=False)
        kinds = [kind for kind in event_type.split(",") if kind.strip()]
        without = ("tool", "reasoning") if intent_only and text else ()
        asked = Query(text, kinds, source, ctx_id, file_path, parent_event_id, from_time, to_time, without)
        return self._found(asked, limit, payloads=include_payloads, excerpt=text if include_excerpts else "")

    def replay(self, at: Text = "", file_path: Text = "") -> Reply:
        """What the events add up to, now or just after the event `at`. With file_path, that file as it was then."""
        from decisis.insight.browse.state import state_at
        from decisis.insight.questions.versions import file_at, project_path
        from decisis.insight.sharing.finding import ledger_with
        from decisis.store.events import Events

        with Events(ledger_with(self._binding.store(), event=at)) as events:
            point = events.get(at) if at else next(events.find(newest=True, limit=1), None)
            if not (file_path and point):
                return state_at(events, point, most_files=20)
            version = file_at(events, project_path(events.store, file_path), point)
        text = version.text and version.text[:MOST_BYTES]
        return {
            "text": text,
            "truncated": text != version.text,
            "redacted": version.redacted,
            "unknown": version.unknown or None,
        }

    def canon(self) -> Reply:
        """How to ask the history, cheapest question first."""
        from decisis.insight.browse.canon import canon

        return {"canon": canon()}

    def chronicle(self, text: Text = "", limit: Count = 10) -> Reply:
        """The latest entries of the project's journal, or those with these words."""
        from decisis.insight.browse.chronicle import entries

        found = entries(self._binding.store(), text)
        return {"entries": found[-limit:], "count": len(found)}

    def sandbox(self) -> Reply:
        """Edits that were stopped or broke a rule, beside the number of all changes."""
        from decisis.insight.browse.query import Query
        from decisis.store.events import Events

        with Events(self._binding.store()) as events:
            total = events.count(kinds=["change"])
        found = self._found(Query(kinds=["verdict"]), 50, payloads=False)
        return {"violations": found["events"], "truncated": found["truncated"], "total_mutations": total}

    def feedback(self) -> Reply:
        """What people approved and declined, and feedback that agents claim to have had."""
        from decisis.insight.browse.query import Query

        return self._found(Query(kinds=["HUMAN_FEEDBACK"]), 50)

    def stream(self) -> Reply:
        """Model replies that were cut off."""
        from decisis.insight.browse.query import Query

        return self._found(Query(kinds=["STREAM_INTERRUPTED"]), 50)

    def ocb_status(self, include_metadata: bool = True) -> Reply:
        """Whether the last session ended normally, and the latest sessions. Each session is a partition."""
        from decisis.insight.browse.state import recent_sessions

        ending, sessions = recent_sessions(self._binding.store(), 20)
        rows = [{"partition_id": row.pop("session"), **(row if include_metadata else {})} for row in sessions]
        return {"session_type": ending, "partitions": rows, "count": len(rows)}

    def ocb_load_partition(self, partition_id: str, resolve_blobs: bool = True) -> Reply:
        """One session's events, oldest first. A long one is cut at its start."""
        from decisis.insight.browse.query import Query
        from decisis.store.records import required

        found = self._found(Query(session=required("partition_id", partition_id)), 1000, payloads=resolve_blobs)
        return {**found, "partition_id": partition_id, "events": found["events"][::-1]}

    def shared_document_read(self, name: str) -> Reply:
        """ACTION_PLAN or AUDIT_REPORT, which agents pass between them. Keep its version for your write."""
        from decisis.insight.coordination import read_document

        return read_document(self._binding.store(), name)

    def _found(self, asked: Any, limit: int, *, payloads: bool = True, excerpt: str = "") -> Reply:
        from decisis.insight.browse.query import Scan
        from decisis.insight.sharing.finding import ledger_with
        from decisis.store.events import Events

        with Events(ledger_with(self._binding.store(), event=asked.cause, session=asked.session)) as events:
            scan = Scan(events, asked, MOST_READ)
            found = list(islice(scan.run(newest=True), limit + 1))
        rows = [_row(event, content, longest=300 * payloads, excerpt=excerpt) for event, content in found[:limit]]
        return _page(rows, more=len(found) > limit or scan.cut_short)


def _row(event: dict[str, Any], content: dict[str, Any], *, longest: int, excerpt: str = "") -> Reply:
    from decisis.insight.browse.query import type_of
    from decisis.insight.browse.wording import describe

    row = {
        "event_id": event["id"],
        "event_type": type_of(event),
        "kind": event["kind"],
        "timestamp": event["at"],
        "source": event.get("agent"),
        "ctx_id": event.get("session") or event["data"].get("context"),
        "parent_event_id": event.get("cause"),
        "summary": describe(event, content),
    }
    if longest:
        own = content.get("payload")
        data = {key: value for key, value in event["data"].items() if key not in ("before", "after", "key")}
        row["payload"] = _cut({**(own if isinstance(own, dict) and longest < 1000 else content), **data}, longest)
    if excerpt.strip():
        whole = json.dumps([content, event["data"]], ensure_ascii=False)
        start = max(whole.casefold().find(excerpt.casefold().split()[0]) - 60, 0)
        row["excerpt"] = whole[start : start + 200]
    return row


def _cut(value: Any, longest: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut(item, longest) for key, item in islice(value.items(), 50)}
    if isinstance(value, list):
        return [_cut(item, longest) for item in value[:20]]
    return shorten(value, longest) if isinstance(value, str) and len(value) > longest else value


def _page(rows: list[Reply], *, more: bool) -> Reply:
    size, kept = 0, 0
    for row in rows:
        if kept and size + len(json.dumps(row)) > MOST_BYTES:
            break
        size, kept = size + len(json.dumps(row)), kept + 1
    truncated = more or kept < len(rows)
    message = "There may be older matches; narrow the query, or set to_time." if truncated else None
    return {
        "events": rows[:kept],
        "truncated": truncated,
        "bytes": size,
        "dropped_events": len(rows) - kept,
        "message": message,
    }
