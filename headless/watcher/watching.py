"""The watcher's loop. A notice from the system is only a reason to look: what changed is found as the hooks find it."""

import contextlib
import math
import os
import signal
import time
from collections.abc import Iterator
from typing import Any

import watchfiles

from decisis.headless.background import gc_if_due
from decisis.headless.watcher.control import own_file, require_capture
from decisis.insight.capture.commits import record_commit
from decisis.insight.capture.files import is_unrecorded
from decisis.insight.capture.recorder import Recorder
from decisis.insight.capture.worktree import head_moves, reflog_size
from decisis.store import clock
from decisis.store.errors import Busy
from decisis.store.files import Appender, write_cached
from decisis.store.formats import marked, read_known
from decisis.store.project import CACHE, Store
from decisis.store.settings import Settings
from decisis.store.turns import peek

_TICK, _QUIET, _LONGEST_WAIT = 300, 100, 1000  # milliseconds
_FULL_LOOK_SECONDS = 60  # in case the system dropped a notice
_GIT_SECONDS = 10


def watch(store: Store) -> None:
    """Until it is asked to stop, or the project is gone."""
    require_capture(store)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(Appender(own_file(store, "lock"), patience=1))
        except Busy:
            raise Busy("This project has a watcher already; `decisis watch stop` ends it.") from None
        with contextlib.suppress(FileNotFoundError):
            os.unlink(own_file(store, "stop"))
        _Watcher(store).run()


class _Watcher:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.noted: dict[str, Any] = marked("watcher", {"pid": os.getpid(), "changes": 0, "gaps": 0})
        earlier = read_known("watcher", own_file(store, "json"))
        self._gaps = ["the watcher had been killed"] if earlier and "stopped" not in earlier else []
        self._waiting: set[str] = set()
        self._looked = -math.inf
        self._reflog = reflog_size(store)
        self._ending = False

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._end)
        try:
            for paths in self._notices():
                if not self._has_project():
                    break
                ending = self._ending or os.path.exists(own_file(self.store, "stop"))
                self._waiting |= paths
                due = time.monotonic() - self._looked > _FULL_LOOK_SECONDS or reflog_size(self.store) != self._reflog
                if ending or "started" not in self.noted or ((due or self._waiting) and not self._git_is_writing()):
                    self._look()
                if ending:
                    break
        except Exception as error:
            self.noted["problem"] = repr(error)
            raise
        finally:
            if os.path.exists(own_file(self.store, "lock")) and "started" in self.noted:
                write_cached(own_file(self.store, "json"), {**self.noted, "stopped": clock.now()})

    def _end(self, *_: object) -> None:
        self._ending = True

    def _has_project(self) -> bool:
        return all(map(os.path.exists, (self.store.root, self.store.memory, own_file(self.store, "lock"))))

    def _git_is_writing(self) -> bool:
        """In the middle of a checkout, git's changes would look like anyone's."""
        with contextlib.suppress(OSError):
            return time.time() - os.path.getmtime(os.path.join(self.store.git_dir or "", "index.lock")) < _GIT_SECONDS
        return False

    def _notices(self) -> Iterator[set[str]]:
        """The paths that changed, or none at each tick. Where the system allows no more watches, it polls."""
        for polling in (None, True):
            try:
                for batch in watchfiles.watch(
                    self.store.root,
                    watch_filter=None,
                    debounce=_LONGEST_WAIT,
                    step=_QUIET,
                    rust_timeout=_TICK,
                    yield_on_timeout=True,
                    force_polling=polling,
                    poll_delay_ms=2000,
                    ignore_permission_denied=True,
                ):
                    names = [path[len(self.store.root) + 1 :].replace(os.sep, "/") for _, path in batch]
                    # After a purge, or with the cache deleted, the files must be seen again before they change.
                    if any(name.startswith(CACHE) for name in names) and "looked" not in peek(self.store):
                        self._looked = -math.inf
                    yield {name for name in names if name and not is_unrecorded(name)}
            except (OSError, RuntimeError):
                if polling and self._has_project():
                    raise

    def _look(self) -> None:
        store = Store(self.store.root, self.store.memory)  # git's status is asked once for each
        self._looked, reflog = time.monotonic(), reflog_size(store)
        try:
            if Settings(store).capture:
                self._record(store)
                if any(action.startswith("commit") for _, _, action in head_moves(store, self._reflog)[-1:]):
                    record_commit(store)
                gc_if_due(store)
            self._reflog = reflog
            self.noted.pop("problem", None)
        except (OSError, Busy) as error:  # the changes are found again at the next look
            self.noted["problem"] = f"Changes wait to be recorded: {error}"
            self._gaps = self._gaps or ["the watcher could not write"]
            time.sleep(1)
        self.noted.setdefault("started", clock.now())
        if self._has_project():
            write_cached(own_file(store, "json"), self.noted)

    def _record(self, store: Store) -> None:
        with Recorder(store) as recorder:
            recorder.looker.gaps += self._gaps
            recorder.abandon_old()
            recorder.sort_out(recorder.looker.watched(sorted(self._waiting)))
        self._waiting, self._gaps = set(), []
        for kind in ("change", "gap"):
            self.noted[f"{kind}s"] += sum(event["kind"] == kind for event in recorder.events)
