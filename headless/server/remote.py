"""A read-only, redacted part of the server, over HTTP."""

import os
import socket
from collections.abc import Callable, Sequence
from typing import Any

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings

from decisis.headless.loopback import is_loopback
from decisis.headless.server.app import Server
from decisis.headless.server.binding import Binding, Limit, Reads, Reply
from decisis.headless.server.catalog import all_tools
from decisis.headless.server.gate import KEY_VARIABLE, Gate
from decisis.headless.server.resources import add_resources
from decisis.headless.server.tools.find_decisions import FindDecisions
from decisis.headless.server.tools.history import FindEvents
from decisis.store.errors import Invalid
from decisis.store.indexer import open_index
from decisis.store.project import Store, require_store
from decisis.store.readable import readable
from decisis.store.redact import redact, redact_all
from decisis.store.roadmap import read_roadmap

SHOWN = ["revive", "query", "search", "status", "validate", "sentinel", "shared_document_read"]
MAX_BODY_BYTES = 100_000
_INSTRUCTIONS = "A read-only view of one project's decisions and history. Start with revive."


class _RemoteBinding(Binding):
    def store(self) -> Store:
        return readable(require_store(self.folder))

    def outgoing(self, text: str) -> str:
        """No secret, even one that was written into memory by hand, and nothing of this machine's folders."""
        for folder, name in ((self.folder, "."), (os.path.expanduser("~"), "~")):
            text = text.replace(folder, name) if len(folder) > 1 else text
        return redact(text)

    def encode(self, reply: object) -> str:
        return super().encode(self._cleaned(redact_all(reply)))

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.outgoing(str(key)): self._cleaned(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._cleaned, value))
        return self.outgoing(value) if isinstance(value, str) else value


class _Remote(Reads):
    def search(self, query: str, limit: Limit = 5, full: bool = False, summary_only: bool = False) -> Reply:
        """Find the project's active decisions. A typo is forgiven."""
        found = FindDecisions(self._binding).search_decisions(query, min(limit, 100), full, summary_only=summary_only)
        return {key: value for key, value in found.items() if key != "hint"}

    def search_decisions(self, query: str, limit: Limit = 5, full: bool = False, summary_only: bool = False) -> Reply:
        return self.search(query, limit, full, summary_only)

    def status(self) -> Reply:
        """The current phase, how many decisions there are, and how the latest sessions ended."""
        store = self._binding.store()
        with open_index(store) as index:
            active, locked = index.counts
        phase = read_roadmap(store).current
        facts = {"project": store.name, "active_decisions": active, "locked_decisions": locked}
        return {**facts, "current_phase": phase and phase.fields, **FindEvents(self._binding).ocb_status()}


def serve_remote(folder: str, host: str, port: int, names: Sequence[str], announce: Callable[[str], None]) -> None:
    """`names` are further host names by which clients reach it."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key or all(map(is_loopback, [host, *names]))):
        raise Invalid(f"Other machines could read this project's history; set {KEY_VARIABLE}, or serve on 127.0.0.1.")
    binding, local = _RemoteBinding(require_store(folder).root), all_tools()
    tools = {name: local.get(name, _Remote) for name in [*SHOWN, "ocb_status"]} | {"search_decisions": _Remote}
    server = Server(binding, tools, SHOWN, _INSTRUCTIONS)
    add_resources(server, binding, only=("config", "canon"))
    app = server.streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_BODY_BYTES,
        # The gate checks Host and Origin on every path, and knows the address that was called.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Invalid(f"Cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port.") from error
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp")
    limits = {"limit_concurrency": 100, "timeout_graceful_shutdown": 3}
    config = uvicorn.Config(Gate(app, key, [host, *names]), log_level="error", proxy_headers=False, ws="none", **limits)  # type: ignore[arg-type]
    uvicorn.Server(config).run([listener])
