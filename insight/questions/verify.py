"""What a session really changed, and whether tests passed afterwards."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Literal

from decisis.insight.questions.evidence import Evidence, is_code_change
from decisis.insight.questions.mentions import Mention, mention, words_of
from decisis.insight.questions.sessions import latest_sessions, session_named
from decisis.insight.questions.versions import Version, old_path, on_disk, version_of
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import counted, shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

Verdict = Literal["verified", "failing", "untested", "unknown", "stale", "no-code", "no-changes"]
MOST_CHANGES = 10_000
_VERDICTS: dict[Verdict, str] = {
    "verified": "Verified: tests ran and passed after the last change.",
    "failing": "Not verified: a test run failed after the last change.",
    "untested": "Not verified: the session ran no test after its last change.",
    "unknown": "Not verified: tests ran after the last change, but their result was not recorded.",
    "stale": "Not verified: tests passed, but the files are no longer as the session left them.",
    "no-code": "Nothing to test: no code changed.",
    "no-changes": "Nothing changed: no file differs from how the session found it.",
}


@dataclass(frozen=True)
class FileChange:
    """`action` is net of the whole session: "created", "modified", "deleted", "renamed", or "unchanged"."""

    path: str
    action: str
    added: int | None  # lines; None without snapshots
    removed: int | None
    on_disk: Literal["as left", "changed since", "reverted", "not compared"]
    event: str  # its last change

    def __str__(self) -> str:
        size = f" +{self.added} -{self.removed}" if self.added or self.removed else ""
        since = f", {self.on_disk}" if self.on_disk in ("changed since", "reverted") else ""
        return f"{self.action} {self.path}{size}{since} ({self.event})"


@dataclass
class Verification:
    session: str | None = None
    agent: str | None = None
    verdict: Verdict = "no-changes"
    verified: bool = False
    tests_passed: bool | None = None  # None where none ran after the last change, or the result is not known
    files: list[FileChange] = field(default_factory=list)  # that really differ
    unchanged: list[FileChange] = field(default_factory=list)  # that were edited and are as they were
    tests: list[Mention] = field(default_factory=list)  # after the last change, the latest run of each command
    claim: str = ""  # the agent's last message
    named_but_unchanged: list[str] = field(default_factory=list)  # files in that message, or that a tool failed on

    @property
    def settled(self) -> bool:
        """Verified, or with nothing to verify."""
        return self.verdict in ("verified", "no-code", "no-changes")


def verify(store: Store, session: str | None = None, progress: Progress = lambda _: None) -> Verification:
    """By default, the last session in which an agent worked."""
    with Events(store, progress) as events:
        name = session_named(events, session) if session else next(iter(latest_sessions(events)), None)
        return verify_session(events, name) if name else Verification()


def verify_session(events: Events, session: str, most: int = MOST_CHANGES, *, sized: bool = True) -> Verification:
    """Unless `sized`, no lines are counted, which saves loading pygit2."""
    newest = list(events.find(kinds=["change", "test"], session=session, newest=True, limit=most))
    changes = [event for event in newest if event["kind"] == "change" and event["data"].get("via") != "git"]
    answer = Verification(session, next(events.find(session=session, limit=1))["agent"])
    for first, last in _spans(changes[::-1]):
        own = _net(events.store, first, last, sized)
        (answer.unchanged if own.action == "unchanged" or own.on_disk == "reverted" else answer.files).append(own)
    tests = Evidence(chain(_tests_by_others(events, newest), newest), session).tests
    commands = {events.content(test).get("command"): test for test in reversed(tests)}
    answer.tests = [mention(events, test) for test in commands.values()]
    # A failure stands until the same command passes, or a run that its command narrows, such as the whole suite.
    results = [test["data"].get("passed") for command, test in commands.items() if not _outrun(command, test, commands)]
    answer.tests_passed = False if False in results else True if True in results else None
    code = {change["id"] for change in changes if is_code_change(change)}
    drifted = (own for own in (*answer.files, *answer.unchanged) if own.on_disk in ("changed since", "reverted"))
    stale = any(own.event in code and not _is_taken_over(events, own.path, session) for own in drifted)
    answer.verdict = _verdict(answer, any(own.event in code for own in answer.files), stale)
    answer.verified = answer.verdict == "verified"
    _hear_claim(events, answer, session)
    return answer


def verify_text(answer: Verification) -> str:
    if answer.session is None:
        return "No agent's session has been recorded yet; `decisis setup` adds the hooks that record them."
    rows = [f"Session {answer.session} ({answer.agent})", verdict_text(answer)]
    rows += [f'It said: "{shorten(answer.claim, 300)}"'] if answer.claim else []
    for title, found in (
        (f"{counted(len(answer.files), 'file')} changed:", answer.files),
        ("Edited, and now as before:", answer.unchanged),
        ("Named, but not changed:", answer.named_but_unchanged),
        ("Tests after the last change:", answer.tests),
    ):
        rows += [title, *(f"  {row}" for row in found)] if found else []
    return "\n".join(rows)


def verdict_text(answer: Verification) -> str:
    return _VERDICTS[answer.verdict]


def _spans(changes: list[Event]) -> list[tuple[Event, Event]]:
    """The first and last change of each file."""
    spans: dict[str, tuple[Event, Event]] = {}
    for change in changes:
        spans[change["data"]["path"]] = spans.pop(old_path(change), (change,))[0], change
    return list(spans.values())


def _net(store: Store, first: Event, last: Event, sized: bool) -> FileChange:
    path = last["data"]["path"]
    before, after, now = version_of(store, first, "before"), version_of(store, last, "after"), on_disk(store, path)
    action = "renamed" if old_path(first) != path else "modified"
    if before == Version() or after == Version():
        action = "unchanged" if before == after else "created" if before == Version() else "deleted"
    elif before == after and action == "modified" and not before.flaw:
        action = "unchanged"
    state: Literal["as left", "changed since", "reverted", "not compared"] = "changed since"
    if now == after and not now.unknown:
        state = "as left"
    elif now == before and not now.unknown and action != "renamed":
        state = "reverted"
    elif after.unknown and now != Version():
        state = "not compared"
    if before.unknown or after.unknown or not sized:
        return FileChange(path, action, None, None, state, last["id"])
    from decisis.insight.questions.lines import hunks, lines_of

    changed = hunks(lines_of(before.text), lines_of(after.text))
    return FileChange(
        path, action, sum(len(h.new) for h in changed), sum(len(h.old) for h in changed), state, last["id"]
    )


def _tests_by_others(events: Events, newest: list[Event]) -> list[Event]:
    """Runs on the files as the session left them, such as a git hook's. Newest first."""
    later = events.find(kinds=["change", "test"], after=newest[0], limit=100) if newest else ()
    unchanged = takewhile(lambda event: event["kind"] == "test" or not is_code_change(event), later)
    return [event for event in unchanged if event["kind"] == "test"][::-1]


def _outrun(command: object, test: Event, commands: dict[object, Event]) -> bool:
    later = (str(other) for other, run in commands.items() if run["n"] > test["n"] and run["data"].get("passed"))
    return any(_words(other) <= _words(str(command)) for other in later)


def _words(command: str) -> set[str]:
    return {word for word in re.split(r"[|;>]", command)[0].split() if word[0] != "-" and not word.isdigit()}


def _is_taken_over(events: Events, path: str, session: str) -> bool:
    """What a later session does to a file is that one's to verify."""
    last = next(events.find(kinds=["change"], path=path, newest=True, limit=1))
    return last["session"] not in ("", session)


def _verdict(answer: Verification, code: bool, stale: bool) -> Verdict:
    if not answer.files:
        return "no-changes"
    if answer.tests_passed is False:
        return "failing"
    if answer.tests_passed:
        return "stale" if stale else "verified"
    return "no-code" if not code else "unknown" if answer.tests else "untested"


def _hear_claim(events: Events, answer: Verification, session: str) -> None:
    said = events.find(kinds=["stop", "reply"], session=session, newest=True, limit=3)
    answer.claim = next(filter(None, (words_of(events, event) for event in said)), "")[:2000]
    named = [word for word in re.findall(r"[\w./-]{1,200}\.\w+", answer.claim) if ".." not in word and word[0] != "/"]
    named = [word for word in named if on_disk(events.store, word) != Version()]
    calls = events.find(kinds=["tool"], session=session, newest=True, limit=200)
    named += [call["data"]["path"] for call in calls if call["data"].get("failed") and call["data"].get("path")]
    edited = {own.path for own in (*answer.files, *answer.unchanged)}
    answer.named_but_unchanged = [path for path in dict.fromkeys(named) if path not in edited]
