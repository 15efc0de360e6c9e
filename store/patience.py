"""How long to wait for another process. A hook has one allowance for all its waits, since an agent waits with it."""

from __future__ import annotations

import time

_HOOK_SECONDS = 0.8
_HOOK_SQLITE_SECONDS = 0.1  # SQLite does its own waiting, which cannot be counted
_HOOK_GIT_SECONDS = 1.5
_STEP = 0.003
_allowance = float("inf")
_began = 0.0


def hurry() -> None:
    """This process is a hook."""
    global _allowance, _began
    _allowance, _began = _HOOK_SECONDS, time.monotonic()


def pause() -> bool:
    """Wait a moment before another try. False once the allowance is spent."""
    global _allowance
    if _allowance <= 0:
        return False
    began = time.monotonic()
    time.sleep(_STEP)
    _allowance -= time.monotonic() - began
    return True


def sqlite_timeout(seconds: float) -> float:
    return min(seconds, _HOOK_SQLITE_SECONDS) if _began else seconds


def git_timeout(seconds: float) -> float:
    """In a hook, git gets what is left of the call's time."""
    return min(seconds, max(_began + _HOOK_GIT_SECONDS - time.monotonic(), 0.1)) if _began else seconds
