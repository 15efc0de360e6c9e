"""The locks against today's code, and against the calendar."""

from __future__ import annotations

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import WARNING, Finding, Fix, NotEvaluated, word
from decisis.insight.doctor.memory import sync_fix
from decisis.store import clock
from decisis.store.deadline import TooSlow
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import stamp
from decisis.store.ledger import Actor
from decisis.store.owners import shadowed
from decisis.store.project import MEMORY, Store
from decisis.store.settings import engine_on
from decisis.store.tree import WorkTree
from decisis.store.words import shorten, some

REVIEW_DAYS = 180


def locks(exam: Exam) -> Iterator[Finding]:
    """Never a failure: the guard stops only new violations, and old ones must not hold up every commit."""
    present = []
    for lock in exam.index.locks():
        scopes = zip(lock.paths, lock.patterns(exam.store.root), strict=False)
        gone = [typed for typed, found in scopes if not exam.matches(found)]
        if gone:
            effect = "guards nothing" if gone == lock.paths else "guards less than it says"
            message = f"The lock {lock.id} {effect}, since no file matches {some(gone)}; move it, or retire it."
            yield _about(lock, message, Fix(f"decisis amend {word(lock.id)} --file PATH"))
        if lock.rules is None and not lock.source:
            yield _about(lock, f"The rules of the lock {lock.id} are not stored yet.", sync_fix(exam.store))
        if (mode := exam.settings.mode("lock", lock.id)) != exam.settings.mode("lock") and mode in ("off", "warn"):
            message = f"`overrides` sets the lock {lock.id} to {mode}, so it stops no edit."
            yield Finding(WARNING, message, exam.in_memory("enforcement.yaml"), record=("decision", lock.id))
        if lock.rules != [] and not (gone and gone == lock.paths):
            present.append(lock)
    for lock, said in shadowed(exam.store, exam.index.locks()):
        yield _about(lock, said, Fix(f"decisis outdate {word(lock.id)}"))
    if not engine_on():
        raise NotEvaluated("CODEVIRA_ENGINE turns every rule off.")
    if present:
        yield from _broken(exam, present)


def lock_review(exam: Exam) -> Iterator[Finding]:
    now = datetime.now(UTC)
    for lock in exam.index.locks():
        reviewed = clock.parse(str(lock.fields.get("reaffirmed_at") or lock.created))
        if reviewed and (days := (now - reviewed).days) > REVIEW_DAYS:
            effect = f"Record that {lock.id} still holds: {shorten(lock.text, 200)}"
            fix = Fix(f"decisis reaffirm {word(lock.id)}", effect, partial(_reaffirm, exam.store, lock.id))
            message = f"The lock {lock.id} was last reviewed {days} days ago: {shorten(lock.text, 80)}"
            yield _about(lock, message, fix)


def _about(lock: Decision, message: str, fix: Fix) -> Finding:
    return Finding(WARNING, message, lock.source, fix=fix, record=("decision", lock.id))


def _broken(exam: Exam, present: list[Decision]) -> Iterator[Finding]:
    """The full survey reads every governed file, so it runs only when a file that may break a rule has changed."""
    rules = [[lock.id, lock.text, lock.paths, lock.symbol, lock.rules] for lock in present]
    governing: dict[str, list[Decision]] = {}
    for lock in present:
        for name in {name for pattern in lock.patterns(exam.store.root) for name in exam.covered(pattern)}:
            governing.setdefault(name, []).append(lock)
    names = sorted(name for name in governing if not name.startswith(f"{MEMORY}/"))
    doubts = exam.by_file("governed", names, lambda name: _doubtful(exam, governing[name], name), rules)
    doubtful = [name for name, doubt in doubts.items() if doubt]
    for name, problem in exam.remembered("rules", rules, lambda: _unreadable_rules(present)):
        lock = exam.index.get(name)
        message = f"A rule of the lock {name} is not enforced: {problem}"
        yield Finding(
            WARNING, message, *_written_at(exam, lock), Fix(f"decisis rules {word(name)}"), record=("decision", name)
        )
    if not doubtful:
        return
    key = [rules, exam.stamps(doubtful), stamp(os.path.join(exam.store.memory, "enforcement.yaml")), _waivers(exam)]
    key.append([exam.settings.mode("lock", lock.id) for lock in present])
    for name, message, path, line in exam.remembered("broken", key, lambda: _surveyed(exam)):
        yield Finding(WARNING, message, path, line, record=("decision", name) if name else None)


def _doubtful(exam: Exam, governing: list[Decision], name: str) -> bool:
    """Whether a file breaks a rule, lacks what a lock on it alone asks for, or cannot be judged here."""
    from decisis.guard.code.source import Source
    from decisis.guard.locks import MAX_PARSED, applies, narrowed, survey
    from decisis.guard.rules.rule import parse_rule

    root = exam.store.root
    exam.progress(f"Checking the locks on {name}")
    text = WorkTree(exam.store).read(name)
    if text is None:
        return any(name in lock.patterns(root) for lock in governing)
    if len(text) > MAX_PARSED:
        return True
    source = Source(name, text)
    for lock in governing:
        if lock.rules is None:
            return True
        for written in lock.rules:
            try:
                rule = narrowed(parse_rule(written), lock)
            except Invalid:
                continue
            if applies(rule, lock, name, root):
                try:
                    holds, breaks = survey(rule, source)
                except TooSlow:
                    return True
                if breaks or (not holds and rule.kind in ("keep", "pin", "value") and name in lock.patterns(root)):
                    return True
    return False


def _unreadable_rules(present: list[Decision]) -> list[tuple[str, str]]:
    from decisis.insight.rules import unreadable_rules

    return unreadable_rules(present)


def _written_at(exam: Exam, lock: Decision) -> tuple[str, int]:
    """The ADR, or the last line of the log that names the decision's rules."""
    if lock.source:
        return lock.source, 0
    with open(exam.store.log, encoding="utf-8", errors="replace") as file:
        lines = [n for n, line in enumerate(file, 1) if f'"{lock.id}"' in line and '"rules"' in line]
    return exam.in_memory("decisions.jsonl"), max(lines, default=0)


def _waivers(exam: Exam) -> int:
    from decisis.store.events import Events

    with Events(exam.store, exam.progress) as events:
        return events.count(kinds=("settled", "waiver-used"))


def _surveyed(exam: Exam) -> list[tuple[str, str, str, int]]:
    """One finding for each rule and file."""
    from decisis.insight.check.survey import check_all

    exam.progress("Checking today's code against every lock")
    report = check_all(exam.store)
    found: dict[tuple[str, str, str], tuple[str, str, str, int]] = {}
    for own in (own for own in report.results if own.why != "is gone"):
        what = f"`{shorten(own.code, 80)}`" if own.code else f"The file {own.why}, which"
        message = f"{what} breaks `{own.rule}` of the lock {own.source}: {shorten(own.decision, 80)}"
        found.setdefault((own.source, own.rule, own.path), (own.source, message, own.path, own.line))
    return [*found.values(), *(("", error, "", 0) for error in report.errors if "was not evaluated" in error)]


def _reaffirm(store: Store, name: str, actor: Actor) -> None:
    from decisis.insight.decisions import reaffirm

    reaffirm(store, actor, name)
