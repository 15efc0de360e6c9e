"""What one agent session has been told so far, so that nothing is said twice."""

from __future__ import annotations

import os

from decisis.store.errors import Busy
from decisis.store.files import Appender, drop_leftovers, summed, unsummed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from decisis.store.project import Store

_KEEP_SECONDS = 14 * 24 * 3600


class Session:
    """`notes` is locked for a `with` block and saved after it, since a client may run two hooks at once."""

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self.name = "".join(c if c.isascii() and c.isalnum() else "-" for c in name[-100:]) or "unnamed"
        self.notes: dict[str, Any] = {}
        self._file: Appender | None = None
        self._saved = b"{}"

    def __enter__(self) -> Self:
        try:
            self._file = Appender(self.store.cached("sessions", f"{self.name}.json"), patience=0.5).__enter__()
            self._file.file.seek(0)
            self._saved = self._file.file.read() or b"{}"
            self.notes = unsummed(self._saved)
        except (OSError, Busy):
            pass  # without notes the agent may hear something twice, which is no reason to stop guarding
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is None:
            return
        try:
            if (data := summed(self.notes)) != self._saved.strip():
                self._file.file.truncate(0)
                self._file.append([data.decode()], durable=False)
        except OSError:
            pass
        self._file.__exit__()

    def first_time(self, key: str) -> bool:
        told = self.notes.setdefault("told", [])
        if key in told:
            return False
        told.append(key)
        return True


def forget_old_sessions(store: Store) -> None:
    drop_leftovers(os.path.join(store.cache, "sessions"), _KEEP_SECONDS, ".json")
