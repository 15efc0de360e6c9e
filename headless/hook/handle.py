"""What each event does, whichever client sent it."""

from __future__ import annotations

import os

from decisis.headless.hook.call import Answer
from decisis.headless.hook.record.safely import safely
from decisis.store.index import quick_index
from decisis.store.project import CACHE, Store, find_checkout, find_store
from decisis.store.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.headless.hook.call import Call


def handle(call: Call) -> Answer:
    if call.event == "before":
        from decisis.headless.hook.before import before_tool

        return before_tool(call)
    store = find_store(call.cwd) or (adopt(call.cwd) if call.event == "start" else None)
    if store is None and (call.command is not None or call.event == "stop"):
        store = _emptied(call.cwd)
    if call.event == "after":
        from decisis.headless.hook.record.closing import close_call

        close_call(call, store)
        return _answer(call, store) if store else Answer()
    if store is None or call.event == "other" or (call.prompt.startswith("decisis") and _echoes_us(call)):
        return Answer()
    from decisis.headless.hook.record import turns

    if call.event in ("start", "stop"):
        safely(store, lambda: turns.settle(call, store))  # what the agent is told next may rest on these events
    answer = Answer() if call.event == "end" else _answer(call, store)
    safely(store, lambda: turns.mark(call, store, sent_back=answer.verdict != "pass"))
    return answer


def _echoes_us(call: Call) -> bool:
    from decisis.guard.wording import is_own_voice

    return call.event == "prompt" and is_own_voice(call.prompt)


def _answer(call: Call, store: Store) -> Answer:
    with Session(store, call.session) as session:
        if call.event == "prompt" and not call.listens:
            session.notes.pop("shell", None)  # between turns the person edits
            return Answer()
        if call.event in ("start", "prompt"):
            from decisis.headless.hook.telling import at_start, with_prompt

            with quick_index(store) as index:
                return Answer(text=(at_start if call.event == "start" else with_prompt)(call, index, session))
        held = session.notes.pop("held", "") if call.event == "after" else ""
        if session.notes.get("shell") and (call.command is not None or call.event == "stop"):
            from decisis.headless.hook.aftermath import slipped
            from decisis.headless.hook.telling import after_command

            held = f"{held}\n{after_command(call, store, session)}".strip() if call.event == "after" else held
            told, unchecked = slipped(call, store, session)
            held = f"{unchecked}\n{held}".strip()
            if told:
                return Answer("pass" if call.continuing else "deny", f"{told}\n{held}".strip())
        if call.event == "stop":
            from decisis.headless.hook.stopping import at_stop

            return at_stop(call, store, session)
        return Answer(text=held)


def adopt(folder: str) -> Store | None:
    """A project without memory is left alone, unless the user has asked that every repository get one."""
    root = find_checkout(os.path.realpath(folder)) if os.environ.get("CODEVIRA_AUTO_ADOPT") == "1" else None
    if root is None:
        return None
    from decisis.store.create import create_store

    create_store(Store(root), shared=False)
    return Store(root)


def _emptied(folder: str) -> Store | None:
    """The project whose memory a command may just have removed. Its cache still holds what the command started from."""
    folder = os.path.realpath(folder)
    while not os.path.isdir(os.path.join(folder, CACHE, "copies")):
        if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return Store(folder)
