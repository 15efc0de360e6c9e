"""The project that a server answers for, and the argument types that its tools share."""

import json
import secrets
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from decisis.store.files import stamp
from decisis.store.ledger import Actor
from decisis.store.project import Store, find_store, require_store
from decisis.store.readable import grounds, readable

# A plain `str`, since the SDK reads the value of any other type as JSON if it can. Clients also send null for "none".
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Limit = Annotated[int, Field(ge=1, le=10_000)]
Reply = dict[str, Any]


class Binding:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.client = "mcp"
        self.session = f"ad-hoc-{secrets.token_hex(3)}"
        self._readable: tuple[str, dict[str, str]] = "", {}  # the memory that was last found so, and by which stamps

    def store(self) -> Store:
        """Looked for at each call, since `decisis init` may run while the server does."""
        from decisis.headless.hook.handle import adopt

        store = find_store(self.folder) or adopt(self.folder) or require_store(self.folder)
        memory, stamps = self._readable
        if memory != store.memory or any(stamp(path) != seen for path, seen in stamps.items()):
            stamps = {path: stamp(path) for path in grounds(store)}
            self._readable = readable(store).memory, stamps
        return store

    def actor(self, session: str = "") -> Actor:
        return Actor("mcp" if self.client == "person" else self.client, session or self.session)

    def outgoing(self, text: str) -> str:
        """What a client may be told."""
        return text

    def encode(self, reply: object) -> str:
        return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace").decode()


class Tools:
    def __init__(self, binding: Binding) -> None:
        self._binding = binding


class Reads(Tools):
    """Tools that change no memory."""


class Writes(Tools):
    """Tools that add to memory. None may destroy anything."""
