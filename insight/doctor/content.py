"""Whether the documents say anything yet, and the lessons are still of a size that agents read."""

from __future__ import annotations

import os
from collections.abc import Iterator

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import INFO, WARNING, Finding, NotEvaluated
from decisis.store.words import some

_MOST_ALWAYS, _ALWAYS_BYTES, _LESSONS_BYTES, _MOST_UNSORTED = 12, 1536, 12 * 1024, 20
_NO_WORK = "Empty sections pass until the project has an ADR, a feature or a module."


def content(exam: Exam) -> Iterator[Finding]:
    papers, documents = exam.papers, exam.layout.documents
    if papers.has_work:
        yield from _unfilled(exam, documents["product"], "Purpose", "Users")
        yield from _unfilled(exam, documents["security"], "Authentication And Authorization")
        if (model := papers.pages.get(papers.threat_model)) and not any(
            p["opening"] for p in model.sections if p["title"] != "status"
        ):
            yield Finding(WARNING, "The threat model is not filled in.", model.path, 1)
    elif papers.documents:
        yield Finding(INFO, _NO_WORK)
    for folder in papers.modules:
        yield from _unfilled(exam, f"{folder}/MODULE.md", "Purpose", "Owns")
    for prd in filter(None, (papers.pages.get(f"{folder}/PRD.md") for folder in papers.features)):
        yield from _unfilled(exam, prd.path, *filter(prd.section, ("Purpose", "In Scope")))
    yield from _lessons(exam, documents["lessons"])


def conventions(exam: Exam) -> Iterator[Finding]:
    path = exam.layout.documents["conventions"]
    if path not in exam.papers.documents:
        raise NotEvaluated(f"There is no {path}.")
    if exam.papers.has_work:
        yield from _unfilled(exam, path, "Canonical Primitives")
    else:
        yield Finding(INFO, _NO_WORK)


def _unfilled(exam: Exam, path: str, *titles: str) -> Iterator[Finding]:
    page = exam.papers.pages.get(path)
    for title in titles:
        if page and not (found := page.value(title))[0]:
            yield Finding(WARNING, f"{title} is not filled in, so agents learn nothing from it.", path, found[1])


def _lessons(exam: Exam, path: str) -> Iterator[Finding]:
    lessons = exam.papers.notes["lessons"]
    always = [lesson for lesson in lessons if lesson["always"]]
    size = sum(len(f"- {lesson['text']}\n".encode()) for lesson in always)
    if len(always) > _MOST_ALWAYS or size > _ALWAYS_BYTES:
        limit = f"every session loads them, so keep to {_MOST_ALWAYS} and {_ALWAYS_BYTES:,} bytes"
        message = f"Always holds {len(always)} lessons in {size:,} bytes; {limit}, and move the rest to areas."
        yield Finding(WARNING, message, path, always[0]["area_line"])
    if path in exam.papers.documents and (size := os.path.getsize(exam.store.absolute(path))) > _LESSONS_BYTES:
        yield Finding(
            WARNING,
            f"The lessons take {size:,} bytes, over {_LESSONS_BYTES:,}; drop those that no longer hold.",
            path,
            1,
        )
    for area in {lesson["area"]: lesson for lesson in lessons if lesson["applies_to"]}.values():
        if not any(map(exam.matches, area["applies_to"])):
            message = f"The area {area['area']} matches no file ({some(area['applies_to'])}), so no edit brings it up."
            yield Finding(WARNING, message, path, area["area_line"])
    if (count := sum(not lesson["area"] for lesson in lessons)) > _MOST_UNSORTED:
        yield Finding(INFO, f"{count} lessons belong to no area; under headings, each comes with its task.", path, 1)
