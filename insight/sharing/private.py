"""Whose content may leave the machine. The events themselves always do, or the chain could not be verified."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from decisis.insight.capture.files import is_ignored
from decisis.store.blobs import Blobs
from decisis.store.project import Store
from decisis.store.redact import is_secret_file

if TYPE_CHECKING:
    from decisis.store.ledger import Event

# A kind that is in neither list stays here: notes, documents, claims, calls to a model, and whatever is added later.
_WORK = ("prompt", "reply", "reasoning", "stop", "tool", "command", "test", "change", "commit", "chronicle")
_MEMORY = ("decision", "verdict", "request", "settled", "withdrawn", "undone", "adr", "roadmap", "session-log")
# Our own tools and commands read and write working notes, preferences and private decisions.
_OURS = r"""(?i)codevira|(?<![\w-])decisis(\.exe)?["']?\s|\.git[/\\]decisis"""
_MOST_WORDS = 200


class Privacy:
    def __init__(self, store: Store) -> None:
        self.store = store
        log = store.relative(store.log)
        self.shares_memory = bool(log) and not is_ignored(store, log or "")
        self._is_private_file = lru_cache(10_000)(lambda path: is_secret_file(path) or is_ignored(store, path))

    def travels(self, event: Event, blobs: Blobs) -> bool:
        kind, data = event["kind"], event["data"]
        if kind not in _WORK and not (kind in _MEMORY and self.shares_memory):
            return False
        # Asked now, since a file may have come to be ignored after it was recorded.
        if any(isinstance(path, str) and path and self._is_private_file(path) for path in _paths(event)):
            return False
        if kind == "tool":  # any but a file's tool may hold what another system answered
            return bool(data.get("path")) and not re.search("(?i)mcp|decisis|codevira", str(data.get("tool")))
        if kind in ("command", "test", "verdict"):
            return not self._reaches_private(str(blobs.get(event["content"]).get("command") or ""))
        return True

    def _reaches_private(self, command: str) -> bool:
        """A program, such as one in an ignored `.venv`, is run and not shown."""
        if re.search(_OURS, command):
            return True
        words = list(dict.fromkeys(re.findall(r"[^\s\"'<>|;&()=\0]+", command)))[:_MOST_WORDS]
        files = (path for word in words if os.path.isfile(path := os.path.join(self.store.root, word)))
        names = (self.store.relative(path) for path in files if os.name == "nt" or not os.stat(path).st_mode & 0o100)
        return any(name and self._is_private_file(name) for name in names)


def _paths(event: Event) -> tuple[object, object]:
    return event["data"].get("path"), event["data"].get("from")
