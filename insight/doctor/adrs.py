"""The ADRs among themselves, and against the pending change."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, INFO, WARNING, Finding, Fix, word
from decisis.store import clock
from decisis.store.adrs.names import Name
from decisis.store.adrs.record import Adr
from decisis.store.ledger import Actor
from decisis.store.project import Store
from decisis.store.words import shorten, some


def duplicate_titles(exam: Exam) -> Iterator[Finding]:
    first: dict[tuple[str, str], Adr] = {}
    live = [adr for adr in exam.papers.adrs if adr.in_force or adr.status == "proposed"]
    for adr in sorted(live, key=lambda adr: not adr.in_force):
        # Each part of a monorepo may well have a record of the same title.
        key = (Name(adr.path).folder.removesuffix("/proposed"), "".join(adr.title.casefold().split()))
        if (other := first.setdefault(key, adr)) is not adr:
            grave = adr.in_force and exam.papers.is_native(adr) and not _met_in_a_merge(exam, adr.path, other.path)
            severity = ERROR if grave else WARNING
            message = f"It has the same title as {other.path}; supersede one of them, or tell them apart."
            yield Finding(severity, message, adr.path, adr.title_line or 1, record=("decision", adr.id))


def adr_numbers(exam: Exam) -> Iterator[Finding]:
    adrs = {adr.path: adr for adr in exam.papers.adrs if adr.number is not None}
    repeats = len({(Name(path).folder, adr.number) for path, adr in adrs.items()}) < len(adrs)
    listing = ("for-each-ref", "--no-merged=HEAD", "refs/heads", "refs/remotes")
    unmerged = exam.git(*listing, allowed=(0, 128, 129)) if adrs and exam.store.git_common else ""
    if not (repeats or unmerged):
        return

    def found() -> list[Any]:
        from decisis.insight.adrs.numbers import clashes

        return list(clashes(exam.store))

    key = [exam.stamps(adrs), unmerged, clock.now()[:10]]
    for path, number, other, branch in exam.remembered("clashes", key, found):
        # The other branch may never be merged, or may be the one to give way.
        effect = f"Give {path} the next free number, and mend the links to it."
        fix = Fix(f"decisis adr renumber {word(path)}", effect, partial(_renumber, exam.store, path), safe=not branch)
        grave = exam.papers.is_native(adrs[path]) and not branch and not _met_in_a_merge(exam, path, other)
        severity = ERROR if grave else WARNING
        message = f"It has the number {number}, as does {other}{f' on the branch {branch}' if branch else ''}."
        yield Finding(severity, message, path, adrs[path].title_line or 1, fix, record=("decision", adrs[path].id))


def _met_in_a_merge(exam: Exam, *paths: str) -> bool:
    """Twins that were each committed before are no fault of the commit under way, and must not hold it up."""
    search = ("log", "-1", "--format=%H", "--ignore-missing", "--all", "MERGE_HEAD", "FETCH_HEAD", "--")
    return exam.committing and all(exam.git(*search, f":(literal){exam.prefix}{path}") for path in paths)


def _renumber(store: Store, path: str, actor: Actor) -> None:
    from decisis.insight.adrs.numbers import renumber

    renumber(store, path, actor)


def governing_adrs(exam: Exam) -> Iterator[Finding]:
    binding = [adr for adr in exam.papers.adrs if adr.in_force]
    change = exam.history.change()
    for adr in binding:
        if touched := [name for pattern in adr.applies_to for name in exam.covered(pattern, change)]:
            message = f"{adr.id} governs {some(list(dict.fromkeys(touched)))}: {shorten(adr.text, 300)}"
            yield Finding(INFO, message, adr.path, adr.title_line, record=("decision", adr.id))
    if loose := [adr.id for adr in binding if not adr.applies_to]:
        yield Finding(INFO, f"No change will bring these up, since they have no Applies To: {some(loose, 5)}.")
