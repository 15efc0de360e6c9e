"""A time limit on any piece of work, in any thread and on any system. Light enough for the hook.

While a limit is set, a tick looks at the clock and interrupts the work that has overrun. The tick is a signal where
there is one, since only that can stop a regular expression, and elsewhere a thread.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would load enum
import _thread
import sys
import time

from decisis.store.errors import DecisisError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

_TICK = 0.02
_GRACE = 0.25  # for interrupted work to clean up before it is interrupted again
_TO_ANSWER = 0.15
_STRETCH = 4  # a process that is starved of the processor gets up to this many times as long
_limits: dict[int, list[Clock]] = {}  # by thread, outermost first


class TooSlow(DecisisError):
    """Work was given up at its time limit."""


class _Interrupt(BaseException):
    """No Exception, so that it passes the handlers inside the work."""


class Clock:
    """Seconds that run out. Unless `strict`, they stretch on a busy machine, which is no reason to stop guarding."""

    def __init__(self, seconds: float, *, strict: bool = False) -> None:
        self.seconds = seconds
        self.strict = strict
        self.quiet_until = 0.0
        self._began, self._used = time.monotonic(), time.process_time()

    @property
    def left(self) -> float:
        passed = time.monotonic() - self._began
        if not self.strict:
            passed = min(passed, max(passed / _STRETCH, (time.process_time() - self._used) * _STRETCH))
        return self.seconds - passed


def within(seconds: float, work: Callable[[], T], *, strict: bool = False) -> T:
    """What `work` returns, or TooSlow. Limits nest, and the one that ran out is the one that raises."""
    if seconds > 0:
        clocks = _limits.setdefault(_thread.get_ident(), [])
        depth, stop = len(clocks), None
        try:
            try:
                stop = None if depth else _start_ticks(clocks)
                clocks.append(Clock(seconds, strict=strict))
                return work()
            finally:
                del clocks[depth:]
        except _Interrupt:
            del clocks[depth:]
            if any(clock.left <= 0 for clock in clocks):
                raise
        finally:
            if stop:
                del _limits[_thread.get_ident()]
                stop()
    raise TooSlow("It took too long; try it on less at a time.")


def within_spare(work: Callable[[], T]) -> T:
    """For work whose caller has something to say even if it is cut short. With no limit around it, it has none."""
    return within(left(0) - _TO_ANSWER, work) if _limits.get(_thread.get_ident()) else work()


def left(otherwise: float) -> float:
    """The seconds that the limits around this call still allow."""
    return min((clock.left for clock in _limits.get(_thread.get_ident(), ())), default=otherwise)


def stops_patterns() -> bool:
    """Whether a limit set here can interrupt a regular expression."""
    threading = sys.modules.get("threading")
    return hasattr(_signal, "setitimer") and (not threading or threading.current_thread() is threading.main_thread())


def _is_due(clocks: list[Clock]) -> bool:
    due = next((clock for clock in clocks[:] if clock.left <= 0), None)
    if due is None or time.monotonic() < due.quiet_until:
        return False
    due.quiet_until = time.monotonic() + _GRACE
    return True


def _start_ticks(clocks: list[Clock]) -> Callable[[], object]:
    """Returns what stops them."""
    if not stops_patterns():
        return _start_thread(clocks, _thread.get_ident())

    def tick(*_: object) -> None:
        if _is_due(clocks):
            raise _Interrupt

    def stop() -> None:
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        _signal.signal(_signal.SIGALRM, _signal.SIG_IGN)  # drops a tick still on its way, which would end the process
        _signal.signal(_signal.SIGALRM, handler)
        _signal.setitimer(_signal.ITIMER_REAL, *timer)

    handler = _signal.signal(_signal.SIGALRM, tick)
    timer = _signal.setitimer(_signal.ITIMER_REAL, _TICK, _TICK)
    return stop


def _start_thread(clocks: list[Clock], worker: int) -> Callable[[], object]:
    running = _thread.allocate_lock()

    def watch() -> None:
        while not running.acquire(timeout=_TICK):
            import ctypes

            interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
            arguments = ctypes.c_ulong(worker), ctypes.py_object(_Interrupt)
            seen = clocks[:]
            # The worker may have moved on meanwhile. Python does not switch threads between this test and the call.
            if _is_due(seen) and seen == clocks:
                interrupt(*arguments)

    running.acquire()
    _thread.start_new_thread(watch, ())
    return running.release
