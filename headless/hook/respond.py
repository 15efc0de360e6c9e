"""A payload in, a reply out. Whatever goes wrong, the agent goes on and the failure is recorded."""

from __future__ import annotations

from functools import partial

from decisis.headless.clients.dispatch import read_call, write_answer
from decisis.headless.hook.call import Answer
from decisis.headless.hook.handle import handle
from decisis.headless.hook.stdin import read_payload
from decisis.headless.hook.unchecked import MAX_HOOK_SECONDS
from decisis.store.deadline import Clock, TooSlow, within
from decisis.store.errors import DecisisError, explained
from decisis.store.failures import record_failure
from decisis.store.project import find_store
from decisis.store.settings import engine_on


def respond(arguments: list[str]) -> tuple[str, str, int]:
    """Stdout, stderr and exit code."""
    folder, clock = ".", Clock(MAX_HOOK_SECONDS)
    call = None
    try:
        payload = read_payload()
        if not engine_on():
            return "", "", 0
        if isinstance(payload, dict) and isinstance(payload.get("cwd"), str):
            folder = payload["cwd"]
        call = within(clock.left, lambda: read_call("".join(arguments[:1]), arguments[1:], payload))
        return write_answer(call, within(clock.left, partial(handle, call)))
    except Exception as error:  # noqa: BLE001 - a guard that breaks lets the work go on
        told = _failed(folder, error) if engine_on() else ""
        # Few clients show stderr to the model.
        is_heard = call and call.event == "before" and call.hears_before and isinstance(error, TooSlow)
        return write_answer(call, Answer(text=told))[0] if call and is_heard else "", told, 0


def _failed(folder: str, error: Exception) -> str:
    import traceback

    message = explained(error) if isinstance(error, (DecisisError, OSError)) else f"{type(error).__name__}: {error}"
    if isinstance(error, TooSlow):
        message = f"The hook's {MAX_HOOK_SECONDS} seconds ran out, so the call was not evaluated."
    try:
        store = find_store(folder) or find_store(".")
    except (OSError, ValueError):
        store = None
    if store:
        record_failure(store, message, "".join(traceback.format_exception(error)))
    return f"decisis did not check this call. {message}\n"
