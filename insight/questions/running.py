"""Whether a session's client is still running, which no hook reports. Light enough for the hook."""

from __future__ import annotations

import os
import sys

from decisis.store.files import read_cached, write_cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

_FILE = "clients-1.json"
_KEPT = 50
_LAUNCHERS = ("sh", "bash", "dash", "zsh", "fish", "env", "timeout", "uv", "uvx", "decisis")


def note_client(store: Store, session: str) -> None:
    """From a hook, whose nearest ancestor that is no shell is the client."""
    earlier = [item for item in read_cached(os.path.join(store.cache, _FILE)).items() if item[0] != session]
    write_cached(store.cached(_FILE), dict([*earlier[-_KEPT:], (session, _client())]))


def own_session(store: Store) -> str:
    """The last that the asking client started. An MCP server is not told it."""
    own = _client()
    return ["", *(name for name, noted in read_cached(os.path.join(store.cache, _FILE)).items() if noted == own)][-1]


def is_running(store: Store, session: str) -> bool:
    """The client that is asking does not count: it has gone on to another session."""
    noted = read_cached(os.path.join(store.cache, _FILE)).get(session)
    if sys.platform == "win32" or not isinstance(noted, list) or noted == _client() or noted[0] <= 1:
        return False
    try:
        os.kill(noted[0], 0)  # signal 0 only asks whether the process exists
    except OSError:
        return False
    return bool(_status(noted[0])[2] == noted[1])


def has_left(store: Store, session: str) -> bool:
    """Whether its client is known to be gone."""
    noted = read_cached(os.path.join(store.cache, _FILE)).get(session)
    return isinstance(noted, list) and all(noted) and noted != _client() and not is_running(store, session)


def _client() -> list[object]:
    """Its process id, and its time of birth, since ids are used again."""
    process = os.getppid()
    while (status := _status(process))[0] in _LAUNCHERS and status[1] > 1:
        process = status[1]
    return [process, status[2]]


def _status(process: int) -> tuple[str, int, str]:
    """A process's name, parent and time of birth, on Linux. A dead one that awaits its parent has no time."""
    try:
        with open(f"/proc/{process}/stat", encoding="utf-8", errors="replace") as file:
            name, _, rest = file.read().partition("(")[2].rpartition(")")
    except OSError:
        return "", 0, ""
    fields = rest.split()
    return name, int(fields[1]), "" if fields[0] == "Z" else fields[19]
