"""What capture remembers between hook calls: each session's turn, the calls that are open and the files last seen."""

from __future__ import annotations

import os
import time

from decisis.store.files import Appender, read_cached, summed, unsummed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from decisis.store.ledger import Actor
    from decisis.store.project import Store

FOLDER = "capture-1"
_LONGEST_TURN = 6 * 3600


class Turns:
    """`state` is locked for a `with` block and saved after it. Every session and the watcher share it."""

    def __init__(self, store: Store, *, patience: float) -> None:
        self._file = Appender(store.cached(FOLDER, "state.json"), patience=patience)
        self.state: dict[str, Any] = {"sessions": {}, "calls": [], "done": {}, "files": {}, "commits": []}

    def __enter__(self) -> Self:
        self._file.__enter__().file.seek(0)
        self._saved = self._file.file.read()
        self.state.update(unsummed(self._saved))  # if it is damaged, the next look at the files starts afresh
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if error is None and (data := summed(self.state)) != self._saved.rstrip():
                # In place and padded, so that a reader without the lock never meets an empty file.
                with open(self._file.path, "r+b") as file:
                    file.write(data.ljust(len(self._saved)))
                    if len(self._saved) > 2 * len(data):
                        file.truncate(len(data))
        finally:
            self._file.__exit__()


def peek(store: Store) -> dict[str, Any]:
    """The state, without waiting for its lock."""
    return read_cached(os.path.join(store.cache, FOLDER, "state.json"))


def running_prompt(store: Store, actor: Actor) -> str:
    """The id of the prompt that an actor is working on; "" unless only one can be meant."""
    sessions = peek(store).get("sessions", {})
    if actor.session in sessions:
        return str(sessions[actor.session].get("prompt", ""))
    # An MCP server or a command knows its client's name at most.
    running = [s for s in sessions.values() if s.get("running") and time.time() - s["seen"] < _LONGEST_TURN]
    own = [s for s in running if actor.name == "mcp" or s["agent"].partition("-")[0] in actor.name.lower()]
    return str(own[0].get("prompt", "")) if len(own) == 1 else ""
