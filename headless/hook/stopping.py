"""What an agent hears when it means to stop."""

from __future__ import annotations

from itertools import takewhile

from decisis.headless.hook.call import Answer
from decisis.store.words import some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from decisis.headless.hook.call import Call
    from decisis.store.ledger import Event
    from decisis.store.project import Store
    from decisis.store.session import Session


def at_stop(call: Call, store: Store, session: Session) -> Answer:
    """Each reminder is given once in a session, and none to an agent that a reminder has already sent back."""
    given = session.notes.get("reminded", [])
    due = {} if call.continuing else {name: tell for name, tell in _REMINDERS.items() if name not in given}
    events = list(_since_start(call, store)) if due else []
    told = {name: text for name, tell in due.items() if (text := tell(call, store, events))}
    if not told:
        return Answer()
    session.notes["reminded"] = [*given, *told]
    return Answer("deny", "\n\n".join(told.values()))


def _untested(call: Call, store: Store, events: list[Event]) -> str:
    from decisis.insight.questions.evidence import Evidence, has_tests
    from decisis.store.settings import Settings

    evidence = Evidence((event for event in events if event["kind"] != "session-log"), call.session)
    # A run whose result the client did not report may well have passed.
    if not evidence.untested or (evidence.tests and evidence.passed is None):
        return ""
    command = Settings(store).layout.test_command
    if not (command or evidence.tests or has_tests(store)):
        return ""
    files = some(list(evidence.untested))
    state = "the last test run failed" if evidence.tests else "no test has passed since"
    tests = f"`{command[:200]}`" if command else "the tests"
    return f"decisis: you changed {files}, and {state}. Get {tests} to pass, or tell the developer what is unverified."


def _unlogged(call: Call, _: Store, events: list[Event]) -> str:
    """An agent seldom knows its client's id for the session, so any log since its first change counts as its own."""
    logged, due = False, False
    for event in events:
        logged = logged or event["kind"] == "session-log"
        if event["kind"] == "change" and event["session"] == call.session and event["data"].get("via") != "git":
            if logged:
                return ""
            due = True
    told = "decisis: you changed files and logged nothing. Call write_session_log with what you did and what is next."
    return told if due else ""


def _since_start(call: Call, store: Store) -> Iterator[Event]:
    """Newest first."""
    from decisis.insight.questions.tail import newest_events

    newest = newest_events(store, ("change", "test", "session-log", "session-start"))
    return takewhile(lambda event: (event["session"], event["data"].get("source")) != (call.session, "startup"), newest)


_REMINDERS = {"untested": _untested, "unlogged": _unlogged}
