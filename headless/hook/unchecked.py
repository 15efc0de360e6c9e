"""The hook's time, and what it says and records of the things that it could not check."""

from __future__ import annotations

from decisis.store.deadline import Clock, left
from decisis.store.failures import record_failure
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.formats import is_refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store
    from decisis.store.session import Session

MAX_HOOK_SECONDS = 1.75  # with Python's start, an answer within two seconds
_AFTER_JUDGING = 0.45  # kept back to record the verdict
_OF_THIS_CALL = ("An edit of", "A command")  # how the problems start that concern one call
_MOST = 10
_MOST_TOLD = 3


def judging_clock(share: float = 1.0) -> Clock:
    seconds = left(MAX_HOOK_SECONDS)
    return Clock(max(seconds - _AFTER_JUDGING, seconds / 2) * share)


def too_large(name: str) -> str:
    return f"An edit of {name} was not evaluated: the file is, or would be, larger than {MAX_FILE_BYTES:,} bytes."


def report(store: Store, session: Session, problems: list[str]) -> str:
    """What to tell the agent. A lasting fault is recorded once in a session, and a skipped change every time."""
    skipped = [problem for problem in dict.fromkeys(problems) if problem.startswith(_OF_THIS_CALL)]
    lasting = list(filter(session.first_time, [p for p in problems if not p.startswith(_OF_THIS_CALL)][:_MOST]))
    more = [f"{len(skipped) - _MOST:,} more changes of that call were not evaluated."] * (len(skipped) > _MOST)
    for problem in [*skipped[:_MOST], *more, *lasting]:
        record_failure(store, problem)
    lines = refusal_lines(lasting)
    return "\n".join([*lines, _told(skipped)] if skipped else lines)


def refusal_lines(problems: list[str]) -> list[str]:
    """Of the lasting faults, the agent hears only of what a later release wrote."""
    return [f"decisis: some of the memory was not evaluated. {p}" for p in dict.fromkeys(problems) if is_refusal(p)]


def _told(skipped: list[str]) -> str:
    rest = [f"The same goes for {len(skipped) - _MOST_TOLD:,} more."] * (len(skipped) > _MOST_TOLD)
    closing = "That is no pass: keep to the project's decisions there yourself, and tell the developer."
    return " ".join(["decisis:", *skipped[:_MOST_TOLD], *rest, closing])
