"""Reading and writing off the screen's thread, with every failure turned into a sentence."""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from textual.widget import Widget

from decisis.store.errors import DecisisError, explained

T = TypeVar("T")
_SLOW_SECONDS = 0.3


async def background(job: Callable[[], T]) -> T:
    """Raises only `DecisisError`. The thread is a daemon, so a long survey of the code never delays quitting."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:  # noqa: BLE001 - a crash would take the person's unsaved text with it
            future.set_exception(_explained(error))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def _explained(error: Exception) -> DecisisError:
    if isinstance(error, DecisisError):
        return error
    if isinstance(error, OSError):
        return DecisisError(explained(error))
    logging.getLogger("decisis.app").error("", exc_info=error)
    return DecisisError(f"decisis failed with {type(error).__name__}: {error}; please report this.")


class Latest:
    """Runs one job at a time and shows only the last one asked for, however fast the keys come."""

    def __init__(self, owner: Widget, failed: Callable[[str], None]) -> None:
        self._owner = owner
        self._failed = failed
        self._next: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self._running = False
        self._rests_until = self._begins = 0.0

    @property
    def rested(self) -> bool:
        """Whether a mere refresh is affordable: repeating a slow job must not keep a core busy."""
        return time.monotonic() >= self._rests_until

    def ask(self, job: Callable[[], T], show: Callable[[T], None], *, pause: float = 0.0) -> None:
        """With `pause`, it begins only when nothing else was asked for that many seconds."""
        self._next, self._begins = (job, show), time.monotonic() + pause
        if not self._running:
            self._running = True
            self._owner.run_worker(self._drain())

    def forget(self) -> None:
        self._next = None

    async def _drain(self) -> None:
        while asked := self._next:
            job, show = asked
            if (began := time.monotonic()) < self._begins:
                await asyncio.sleep(self._begins - began)
                continue
            try:
                result = await background(job)
            except DecisisError as error:
                result, show = str(error), self._failed
            took = time.monotonic() - began
            self._rests_until = began + took * 10 if took > _SLOW_SECONDS else 0.0
            if asked is self._next:
                self._next = None
                if self._owner.is_running:
                    show(result)
        self._running = False
