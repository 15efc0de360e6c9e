"""How long to wait for another process. A hook has one allowance for all its waits, since an agent waits with it."""

from __future__ import annotations

import time

_HOOK_SECONDS = 0.8
_HOOK_SQLITE_SECONDS = 0.1  # SQLite does its own waiting, which cannot be counted
_HOOK_GIT_SECONDS = 1.5
_STEP = 0.003
_NEVER = float("inf")
_allowance = _git_deadline = _NEVER


def hurry(*, long_work: bool = False) -> None:
    """This process is a hook. With `long_work` it is one of git's, which may have a large change to read."""
    global _allowance, _git_deadline
    _allowance, _git_deadline = _HOOK_SECONDS, _NEVER if long_work else time.monotonic() + _HOOK_GIT_SECONDS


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
    return seconds if _allowance == _NEVER else min(seconds, _HOOK_SQLITE_SECONDS)


def git_timeout(seconds: float) -> float:
    """In a hook, git gets what is left of the call's time."""
    return min(seconds, max(_git_deadline - time.monotonic(), 0.1))
