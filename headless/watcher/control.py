"""Starting, stopping and asking after a project's watcher. It runs for as long as it holds its lock."""

import contextlib
import os
import time
from typing import Any

from decisis.headless.background import start_detached
from decisis.store.blobs import digest
from decisis.store.errors import Busy, Invalid
from decisis.store.files import Appender, read_cached, replace_text
from decisis.store.formats import read_known
from decisis.store.project import Store
from decisis.store.settings import Settings

_PATIENCE = 120


def own_file(store: Store, ending: str) -> str:
    """Outside the cache, which may be deleted at any time. Each worktree has a watcher of its own."""
    return os.path.join(store.private, "watch", f"{digest(store.root)[:12]}.{ending}")


def status(store: Store) -> dict[str, Any]:
    """`problem` says why the last watcher ended, unless it was asked to."""
    running = _is_running(store)
    noted = read_known("watcher", own_file(store, "json"))
    killed = "It was killed, or the machine stopped." if noted and "stopped" not in noted else None
    return {
        "running": running,
        "pid": noted.get("pid") if running else None,
        "started": noted.get("started"),
        "changes": noted.get("changes", 0),
        "gaps": noted.get("gaps", 0),
        "problem": noted.get("problem") or (None if running else killed),
    }


def start(store: Store) -> bool:
    """Returns once every later change will be seen. False if a watcher was running already."""
    require_capture(store)
    with Appender(own_file(store, "start"), patience=_PATIENCE):
        if _is_running(store):
            return False
        earlier = read_known("watcher", own_file(store, "json")).get("started")
        process = start_detached(store, "watch", "start", "--foreground")
        deadline = time.monotonic() + _PATIENCE
        while read_cached(own_file(store, "json")).get("started") == earlier:
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                raise Invalid("The watcher did not start; run `decisis watch start --foreground` to see why.")
            time.sleep(0.05)
    return True


def stop(store: Store) -> bool:
    """Returns once it has recorded the last changes and ended. False if none was running."""
    if not _is_running(store):
        return False
    replace_text(own_file(store, "stop"), "", durable=False)
    try:
        with Appender(own_file(store, "lock"), patience=30):
            return True
    except Busy:
        raise Busy(f"The watcher has not ended; end process {status(store)['pid']} yourself.") from None


def require_capture(store: Store) -> None:
    if not Settings(store).capture:
        raise Invalid("This project records nothing; remove `capture = false` from .codevira/decisis.toml first.")


def _is_running(store: Store) -> bool:
    if not os.path.exists(own_file(store, "lock")):
        return False
    with contextlib.suppress(Busy), Appender(own_file(store, "lock"), patience=0.05):
        return False
    return True
