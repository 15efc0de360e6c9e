"""A new record's id, and who wrote it."""

from __future__ import annotations

import contextlib
import os
import secrets
from functools import lru_cache
from typing import Any

from decisis.store import clock
from decisis.store.files import read_exact, replace_text
from decisis.store.ledger import Actor
from decisis.store.project import Store

_ID_CHARACTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_id(prefix: str) -> str:
    """Longer than Codevira's counter ids, which it therefore never continues."""
    return prefix + "".join(secrets.choice(_ID_CHARACTERS) for _ in range(9))


def agent_name(actor: Actor) -> str:
    return os.environ.get("CODEVIRA_IDE") or actor.name


def written_by(fields: dict[str, Any]) -> str:
    """The agent that a record's origin names, whatever was written by hand in its place."""
    found = fields.get("origin")
    return str(found.get("ide") or "unknown") if isinstance(found, dict) else "unknown"


def origin(store: Store, actor: Actor) -> dict[str, str | None]:
    model = os.environ.get("CODEVIRA_AGENT_MODEL")
    return {"ide": agent_name(actor), "agent_model": model, "device_id": _device_id(store), "ts": clock.now()}


@lru_cache(1)
def _device_id(store: Store) -> str:
    """A random name for this clone, by which Codevira's merge driver tells writers apart."""
    path = os.path.join(store.private, "device_id")
    name = (read_exact(path) or "").strip()
    if not name:
        name = secrets.token_hex(8)
        with contextlib.suppress(OSError):
            replace_text(path, name, durable=False)
    return name
