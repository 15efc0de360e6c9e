"""Whether what people typed loads, and fences and context cards still match the code."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import INFO, WARNING, Finding, Fix, NotEvaluated, word
from decisis.store.ledger import Actor
from decisis.store.project import Store
from decisis.store.words import shorten, some


def syntax(exam: Exam) -> Iterator[Finding]:
    papers = exam.papers
    records = {adr.path: adr for adr in papers.adrs}
    found = [(adr.path, line, cause) for adr in papers.adrs for line, cause in adr.problems]
    found += [(path, line, cause) for path, line, cause in papers.notes["problems"]]
    found += [
        (p.path, line, cause) for p in papers.pages.values() if p.path not in records for line, cause in p.problems
    ]
    for path, line, cause in dict.fromkeys(found):
        yield Finding(WARNING, f"Line {line} {cause}.", path, line)


def context_cards(exam: Exam) -> Iterator[Finding]:
    cards = exam.papers.notes["cards"]
    for card in cards:
        record = ("card", card["path"])
        for place in card["start"]:
            if not exam.matches(place["path"]):
                message = f"Start Here names {place['path']}, which does not exist."
                yield Finding(WARNING, message, card["path"], place["line"], record=record)
        if not card["answers"]:
            yield Finding(INFO, "It has no Answers, so few tasks will find it.", card["path"], 1, record=record)
    for card in cards if exam.store.git_common else ():
        patterns = [*card["applies_to"], *(place["path"] for place in card["start"])]
        days = exam.history.newer_than(card["path"])
        covered = {name for pattern in patterns for name in exam.covered(pattern, list(days)) if exam.exists(name)}
        if newer := [name for name in days if name in covered]:
            message = f"{some(newer)} changed up to {days[newer[0]]} days after this card; check that it still holds."
            yield Finding(WARNING, message, card["path"], 1, record=("card", card["path"]))


def fence(exam: Exam) -> Iterator[Finding]:
    fences = exam.papers.notes["fences"]
    if not all(exam.exists(own["path"]) for own in fences):
        yield from _moved(exam)
    if not exam.layout.asks_why:
        raise NotEvaluated("fence_enabled is false, so no change is asked about.")
    change = exam.history.change()
    for own in fences:
        if own["why"] and any(exam.covered(own["path"], change)):
            message = f"The change touches {own['target']}, which is fenced: {shorten(own['why'], 300)}"
            yield Finding(INFO, message, own["source"], own["line"], record=("fence", own["target"]))
    if exam.history.modified:
        yield from _questions(exam)


def _questions(exam: Exam) -> Iterator[Finding]:
    from decisis.insight.fences.oddities import mark_asked, questions

    asked = questions(exam.store)
    for question in asked:
        message = question.text.removeprefix(f"{question.path}:{question.line} ")
        message = message if message == question.text else f"The change {message}"
        place = (question.path, question.line)
        yield Finding(WARNING, message, *place, Fix(question.fix), ranges=[(question.line, question.line)])
    if exam.committing:
        mark_asked(exam.store, asked)


def _moved(exam: Exam) -> Iterator[Finding]:
    from decisis.insight.fences.renames import moved_fences

    for own, to in moved_fences(exam.store):
        if to:
            message = f"The fenced file {own.path} seems to have moved to {to}."
            effect = f"Move the fence on {own.target} to {to}, with its reason and any lock."
            fix = Fix(
                f"decisis fence move {word(own.target)} {word(to)}", effect, partial(_move, exam.store, own.target, to)
            )
        else:
            message, fix = f"The fenced file {own.path} is gone.", Fix(f"decisis fence remove {word(own.target)}")
        yield Finding(WARNING, message, own.source, own.line, fix, record=("fence", own.target))


def _move(store: Store, target: str, to: str, actor: Actor) -> None:
    from decisis.insight.fences.changes import move_fence

    move_fence(store, actor, target, to)
