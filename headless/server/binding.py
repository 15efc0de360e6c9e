"""The project that a server answers for, and the argument types that its tools share."""

import json
import secrets
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from decisis.store.ledger import Actor
from decisis.store.project import Store, find_store, require_store
from decisis.store.readable import readable

# A plain `str`, since the SDK reads the value of any other type as JSON if it can. Clients also send null for "none".
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
Limit = Annotated[int, Field(ge=1, le=10_000)]
Reply = dict[str, Any]


class Binding:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.client = "mcp"
        self.session = f"ad-hoc-{secrets.token_hex(3)}"

    def store(self) -> Store:
        """Looked for at each call, since `decisis init` may run while the server does."""
        from decisis.headless.hook.handle import adopt

        return readable(find_store(self.folder) or adopt(self.folder) or require_store(self.folder))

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
