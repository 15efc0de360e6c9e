"""Whether what the documents cite still holds: ADRs, and code."""

from __future__ import annotations

from collections.abc import Iterator

from decisis.insight.doctor.documents import unsound_citations
from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, WARNING, Finding
from decisis.insight.doctor.papers import Page
from decisis.store.adrs.watch import SUFFIXES
from decisis.store.words import some

_NOT_CODE = "node_modules vendor third_party venv dist build out target coverage".split()


def drift(exam: Exam) -> Iterator[Finding]:
    for path in exam.papers.plans:
        yield from unsound_citations(exam, exam.papers.pages[path], ERROR)


def superseded(exam: Exam) -> Iterator[Finding]:
    papers = exam.papers
    if not any(adr.status == "superseded" for adr in papers.adrs):
        return

    def cited() -> list[tuple[str, int, str]]:
        from decisis.insight.adrs.citations import stale_citations

        return [
            (own.path, own.line, own.message.removeprefix(f"{own.path} line {own.line} "))
            for own in stale_citations(exam.store)
        ]

    key = exam.stamps(name for name in exam.files if name.lower().endswith(SUFFIXES))
    for path, line, message in exam.remembered("superseded", key, cited):
        yield Finding(WARNING, f"It {message}", path, line)


def code_references(exam: Exam) -> Iterator[Finding]:
    for page, paths in _code_cited(exam):
        for path, line in paths.items():
            if not exam.exists(path):
                yield Finding(WARNING, f"It names {path}, which does not exist.", page.path, line)


def staleness(exam: Exam) -> Iterator[Finding]:
    history = exam.history
    history.require_whole()
    for page, paths in _code_cited(exam):
        days = history.newer_than(page.path)
        if newer := [name for name in days if name in paths and exam.exists(name)]:
            message = f"{some(newer)} changed up to {days[newer[0]]} days after this page; check that it still holds."
            yield Finding(WARNING, message, page.path, paths[newer[0]])


def _code_cited(exam: Exam) -> Iterator[tuple[Page, dict[str, int]]]:
    """The pages that describe today's code, each with the paths that it names and the first line of each."""
    papers, documents = exam.papers, exam.layout.documents
    current = [adr.path for adr in papers.adrs if adr.in_force or adr.status == "proposed"]
    unfinished = [path for folder, paths in papers.features.items() if not papers.is_finished(folder) for path in paths]
    modules = [path for paths in papers.modules.values() for path in paths]
    for path in (*current, documents["conventions"], documents["lessons"], *modules, *unfinished):
        page = papers.pages.get(path)
        if page and (paths := {name: line for name, line in reversed(page.paths) if _is_code(exam, name)}):
            yield page, dict(sorted(paths.items(), key=lambda pair: pair[1]))


def _is_code(exam: Exam, path: str) -> bool:
    top = path.partition("/")[0]
    if top.startswith(".") or top in _NOT_CODE or path.startswith(f"{exam.layout.docs}/") or ".." in path:
        return False
    return top in ("src", "tests") or exam.exists(top)
