"""The tool calls in an MCP conversation, as ledger events."""

import json
import os
import secrets
from typing import Any

from decisis.headless.proxy.recorder import client_named
from decisis.insight.imports.values import Table, cut, loads, prose, table, tables, text
from decisis.store.events import Events
from decisis.store.ledger import Actor, Ledger
from decisis.store.nested import dig
from decisis.store.project import Store
from decisis.store.words import shorten

MAX_LINE_BYTES = 32_000_000


class _Lines:
    """Whole messages out of chunks. One that is too long is passed over."""

    def __init__(self) -> None:
        self._open = bytearray()

    def take(self, chunk: bytes) -> list[Table]:
        *ends, rest = chunk.split(b"\n")
        messages = []
        for end in ends:
            value = loads(bytes(self._open + end))
            messages += tables(value if isinstance(value, list) else [value])
            self._open.clear()
        if len(self._open) < MAX_LINE_BYTES:
            self._open += rest
        return messages


class Calls:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._asked, self._answered = _Lines(), _Lines()
        self._agent, self._server = "unknown", ""
        self._session = os.environ.get("CLAUDE_CODE_SESSION_ID") or f"mcp-proxy-{secrets.token_hex(3)}"
        self.unanswered: dict[str, tuple[Table, float]] = {}

    def from_client(self, chunk: bytes, moment: float) -> None:
        for message in self._asked.take(chunk):
            # From protocol 2026-07-28 there is no `initialize`, and every request names its client.
            given = text(message, "params", "_meta", "io.modelcontextprotocol/clientInfo", "name")
            if name := given or text(message, "params", "clientInfo", "name"):
                self._agent = client_named(name) or (shorten(name, 40) if name != "person" else "unknown")
            if "method" in message and "id" in message:
                self.unanswered[json.dumps(message["id"])] = message, moment

    def from_server(self, chunk: bytes, moment: float) -> None:
        for message in self._answered.take(chunk):
            # The server numbers its own requests, so only a message without a method is an answer.
            if "method" not in message and (asked := self.unanswered.pop(json.dumps(message.get("id")), None)):
                named = text(message, "result", "_meta", "io.modelcontextprotocol/serverInfo", "name")
                self._server = named or text(message, "result", "serverInfo", "name") or self._server
                self._record(asked[0], message, duration_ms=round((moment - asked[1]) * 1000))

    def close(self) -> None:
        for request, _ in self.unanswered.values():
            self._record(request, {}, interrupted=True)

    def _record(self, request: Table, answer: Table, **facts: Any) -> None:
        if not self._store or request["method"] != "tools/call":
            return
        given, result = table(request, "params"), table(answer, "result")
        session = text(given, "_meta", "x-codex-turn-metadata", "session_id") or self._session
        data = {
            "tool": shorten(text(given, "name"), 200),
            "call_id": shorten(text(given, "_meta", "claudecode/toolUseId") or str(request["id"]), 200),
            "server": shorten(self._server, 200),
            "via": "proxy",
            **facts,
        }
        if "error" in answer or result.get("isError"):
            data["failed"] = True
        said = text(answer, "error", "message") or prose(result.get("content")) or dig(result, "structuredContent")
        with Events(self._store) as events:
            cause = next((e["id"] for e in events.find(session=session, kinds=["prompt"], newest=True, limit=1)), "")
        with Ledger(self._store) as ledger:
            content = {"arguments": cut(given.get("arguments", {})), "result": cut(said or "")}
            ledger.append("tool", Actor(self._agent, shorten(session, 200)), data, content, cause)
