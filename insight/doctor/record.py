"""What the ledger shows: that the guard worked, and that finished work was tested."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from functools import partial

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import INFO, WARNING, Finding, Fix, NotEvaluated, word
from decisis.insight.doctor.memory import line_in
from decisis.insight.questions.evidence import Evidence
from decisis.insight.questions.sessions import latest_sessions
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.files import replace_text
from decisis.store.formats import marked, read_known
from decisis.store.ledger import Actor, segments
from decisis.store.project import Store
from decisis.store.roadmap import FILE, read_roadmap
from decisis.store.words import shorten, some

_MOST_READ, _MOST_SHOWN = 100, 10


def guard_failures(exam: Exam) -> Iterator[Finding]:
    store, seen = exam.store, read_known("acknowledged", seen_file(exam.store)).get("until")
    if not segments(store):
        return
    with Events(store, exam.progress) as events:
        failures = list(events.find(kinds=["failure"], since=seen, newest=True, limit=_MOST_READ))
        said = [(str(events.content(event).get("message", "Its cause has been erased.")), event) for event in failures]
    said = [(message, event) for message, event in said if event["at"] != seen]
    if not said:
        return
    effect = "Stop reporting the guard's failures so far. They stay in the ledger, and new ones are reported."
    fix = Fix("decisis doctor --acknowledge", effect, partial(acknowledge_failures, store, said[0][1]["at"]))
    latest = dict(reversed(said))
    for message, count in list(Counter(message for message, _ in said).items())[:_MOST_SHOWN]:
        when = f"{f'{count} times, last ' if count > 1 else ''}on {latest[message]['at'][:10]}"
        text = f"The guard could not check something {when}: {shorten(message, 300)}"
        yield Finding(WARNING, text, fix=fix, record=("event", latest[message]["id"]))


def acknowledge_failures(store: Store, until: str, actor: Actor) -> None:
    if not actor.person:
        raise Invalid("Only a person may do this; ask the developer to run `decisis doctor --acknowledge`.")
    read_known("acknowledged", seen_file(store))
    replace_text(seen_file(store), json.dumps(marked("acknowledged", {"until": until})))


def evidence(exam: Exam) -> Iterator[Finding]:
    if not segments(exam.store):
        raise NotEvaluated("No agent's session has been recorded.")
    with Events(exam.store, exam.progress) as events:
        if not (session := next(iter(latest_sessions(events)), None)):
            raise NotEvaluated("No agent's session has been recorded.")
        # `verify` compares snapshots with the files, which is worth its time only where the events leave a doubt.
        seen = Evidence(events.find(kinds=["change", "test"], session=session, newest=True), session)
        if not (seen.untested or any(test["data"].get("passed") is False for test in seen.tests)):
            return
        latest = next(events.find(kinds=["change", "test"], newest=True, limit=1))["id"]
    key = [session, latest, exam.stamps(seen.untested)]
    for message, event in exam.remembered("evidence", key, lambda: _unverified(exam.store, session)):
        # The hook's run is recorded, as a run in a person's own shell is not.
        fix = Fix("decisis hooks run pre-push" if exam.layout.test_command else f"decisis verify {word(session)}")
        yield Finding(WARNING, message, fix=fix, record=("event", event))


def _unverified(store: Store, session: str) -> list[tuple[str, str]]:
    from decisis.insight.questions.verify import verdict_text, verify_session

    with Events(store) as events:
        answer = verify_session(events, session, sized=False)
    if answer.settled or answer.tests_passed:
        return []
    changed = f"The last session ({answer.agent}) changed {some([own.path for own in answer.files])}."
    return [(f"{changed} {verdict_text(answer)}", answer.files[-1].event)]


def roadmap(exam: Exam) -> Iterator[Finding]:
    plan, path = read_roadmap(exam.store), exam.in_memory(FILE)
    for problem in plan.problems:
        yield Finding(WARNING, problem, path, line_in(problem))
    untested = [phase for phase in plan.completed if not phase.tests]
    for phase in (phase for phase in untested if not phase.imported):
        fix = Fix(f'decisis roadmap tested {word(phase.number)} "WHAT PASSED"')
        message = f"{phase.title} is marked done, with no evidence that its tests passed."
        yield Finding(WARNING, message, path, phase.line, fix, record=("phase", phase.number))
    if earlier := [phase.number for phase in untested if phase.imported]:
        yield Finding(INFO, f"These phases were entered after the fact, without test evidence: {some(earlier, 5)}.")


def seen_file(store: Store) -> str:
    return os.path.join(store.private, "acknowledged.json")
