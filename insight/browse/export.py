"""The ledger in other tools' formats. Each is made piece by piece, so that its length costs no memory."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO

from decisis.insight.browse.query import Query, Scan
from decisis.insight.browse.wording import describe, text_of, went_wrong
from decisis.insight.questions.lines import hunks, lines_of
from decisis.insight.questions.versions import is_written, version_of
from decisis.store import clock
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

FORMATS = ("json", "otel", "agent-trace", "html")
VERSION = 1
_SPAN_FACTS = {
    "tool": "gen_ai.tool.name",
    "call_id": "gen_ai.tool.call.id",
    "model": "gen_ai.request.model",
    "tokens_in": "gen_ai.usage.input_tokens",
    "tokens_out": "gen_ai.usage.output_tokens",
    "exit": "process.exit.code",
    "path": "file.path",
    "commit": "vcs.ref.head.revision",
}


def pieces(store: Store, form: str, query: Query, progress: Progress = lambda _: None) -> Iterator[str]:
    from decisis.insight.browse.report import html_report

    makers = {"json": _json, "otel": _otel, "agent-trace": _agent_trace, "html": html_report}
    if form not in makers:
        raise Invalid(f"{form!r} is no format; use {', '.join(FORMATS)}.")
    with Events(store, progress) as events:
        yield from makers[form](Scan(events, query, progress=progress))


def export_to(path: str, text: Iterable[str], *, overwrite: bool = False) -> None:
    with new_file(path, overwrite=overwrite) as file:
        file.writelines(piece.encode("utf-8", "replace") for piece in text)


@contextlib.contextmanager
def new_file(path: str, *, overwrite: bool, mode: int = 0o666) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    if os.path.lexists(path) and not overwrite:
        raise Invalid(f"{path} exists; choose another name, or pass --force to replace it.")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise Invalid(f"The folder of {path} does not exist; make it, or choose another.")
    partial = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        if os.path.exists(partial):
            os.unlink(partial)


def _listed(opening: str, items: Iterable[object], closing: str) -> Iterator[str]:
    yield opening
    for count, item in enumerate(items):
        yield f"{',' if count else ''}\n{json.dumps(item)}"
    yield f"\n{closing}\n"


def _json(scan: Scan) -> Iterator[str]:
    """`event` is as the chain holds it, so that its hash can be checked."""
    rows = (
        {
            "event": {k: v for k, v in event.items() if k not in ("n", "at")},
            "summary": describe(event, content),
            "content": content,
        }
        for event, content in scan.run(newest=False)
    )
    header = json.dumps({"format": "decisis-events", "version": VERSION, "project": scan.events.store.name})
    return _listed(f'{header[:-1]}, "events": [', rows, "]}")


def _otel(scan: Scan) -> Iterator[str]:
    """One OTLP/JSON request: a trace for each session, and a span for each event, under its cause."""
    resource = json.dumps(
        {"attributes": _attributes({"service.name": "decisis", "decisis.project": scan.events.store.name})}
    )
    opening = (
        f'{{"resourceSpans": [{{"resource": {resource}, "scopeSpans": [{{"scope": {{"name": "decisis"}}, "spans": ['
    )
    return _listed(opening, (_span(*found) for found in scan.run(newest=False)), "]}]}]}")


def _span(event: Event, content: dict[str, Any]) -> dict[str, Any]:
    moment = clock.parse(event["at"])
    time = str(max(round(moment.timestamp() * 1e6), 0) * 1000 if moment else 0)
    facts = {name: event["data"].get(key) for key, name in _SPAN_FACTS.items()}
    facts |= {"gen_ai.agent.name": event.get("agent"), "gen_ai.conversation.id": event.get("session")}
    facts |= {"decisis.event.id": event["id"], "decisis.event.hash": event["hash"]}
    facts |= {"decisis.summary": describe(event, content), "decisis.text": text_of(content)[:4000]}
    return {
        "traceId": _hex(event.get("session") or "no session", 32),
        "spanId": _hex(event["id"], 16),
        **({"parentSpanId": _hex(event["cause"], 16)} if event.get("cause") else {}),
        "name": event["kind"],
        "kind": 1,
        "startTimeUnixNano": time,
        "endTimeUnixNano": time,
        "attributes": _attributes(facts),
        "status": {"code": 2} if went_wrong(event) else {},
    }


def _attributes(facts: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"key": key, "value": {"intValue" if type(value) is int else "stringValue": str(value)}}
        for key, value in facts.items()
        if value not in (None, "")
    ]


def _hex(name: str, digits: int) -> str:
    return hashlib.sha256(str(name).encode("utf-8", "replace")).hexdigest()[:digits]


def _agent_trace(scan: Scan) -> Iterator[str]:
    """A record on a line for each change. Its ranges count in the file as that change left it."""
    for event, _ in scan.run(newest=False):
        if event["kind"] != "change" or not is_written(event) or event["data"].get("action") == "deleted":
            continue
        before, after = (version_of(scan.events.store, event, side) for side in ("before", "after"))
        changed = [] if before.unknown or after.unknown else hunks(lines_of(before.text), lines_of(after.text))
        author = "human" if event.get("person") else "unknown" if event.get("agent") == "unknown" else "ai"
        ranges = [{"start_line": hunk.new.start + 1, "end_line": hunk.new.stop} for hunk in changed if hunk.new]
        record = {
            "version": "0.1",  # the schema's pattern takes two numbers
            "id": str(uuid.UUID(_hex(event["id"], 32), version=4)),
            "timestamp": event["at"],
            "tool": {"name": event.get("agent")},
            "files": [
                {"path": event["data"]["path"], "conversations": [{"contributor": {"type": author}, "ranges": ranges}]}
            ],
            "metadata": {"dev.decisis": {key: event.get(key) for key in ("id", "session", "cause", "hash")}},
        }
        yield json.dumps(record) + "\n"
