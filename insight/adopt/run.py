"""`adopt`: read a project, and put the best of what it seems to have decided before a person."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from typing import TypeVar

from decisis.insight.adopt.caps import caps
from decisis.insight.adopt.checks import Checker
from decisis.insight.adopt.choices import choices
from decisis.insight.adopt.comments import fences
from decisis.insight.adopt.documents import Documents
from decisis.insight.adopt.history import history
from decisis.insight.adopt.instructions import instructions
from decisis.insight.adopt.known import Memory
from decisis.insight.adopt.linters import linter_bans
from decisis.insight.adopt.locks import package_managers
from decisis.insight.adopt.manifests import manifests, needs_of
from decisis.insight.adopt.project import Project
from decisis.insight.adopt.ranking import best, fresh
from decisis.insight.adopt.runtimes import runtimes
from decisis.insight.adopt.strictness import strictness
from decisis.insight.adopt.wording import DEFAULT_LIMIT
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.proposals import Proposal, answered, proposal_of, save_proposals
from decisis.store.redact import redact_all

T = TypeVar("T")


@dataclass
class Adoption:
    proposals: list[Proposal]  # best first
    more: int  # candidates that the limit left out
    problems: list[str]


def adopt(
    store: Store, progress: Progress = lambda _: None, *, limit: int = DEFAULT_LIMIT, dry_run: bool = False
) -> Adoption:
    """The proposals take the place of those that waited in the Inbox. Nothing else is written."""
    project = Project(store, progress)
    candidates = fresh(_found(project), answered(store), Memory(store))
    chosen = [proposal_of(redact_all(asdict(each))) for each in best(candidates, Checker(project), limit)]
    if not dry_run:
        save_proposals(store, chosen)
    progress("")
    return Adoption(chosen, len(candidates) - limit if len(chosen) == limit else 0, project.problems)


def _found(project: Project) -> list[Proposal]:
    project.progress("Reading the manifests")
    documents = Documents(project)
    names = manifests(project, documents)
    needs = [need for name in names for need in _guarded(project, name, partial(needs_of, project, documents, name))]
    sources: dict[str, Callable[[], Iterable[Proposal]]] = {
        "Version limits": lambda: caps(project, documents, needs),
        "Libraries": lambda: choices(project, needs),
        "Lock files": lambda: package_managers(project, documents, names),
        "Language versions": lambda: runtimes(project, documents, names),
        "Compiler settings": lambda: strictness(project, documents),
        "Linter settings": lambda: linter_bans(project, documents),
        "The agents' rules": lambda: instructions(project),
        "The history": lambda: history(project),
        "Comments": lambda: fences(project),
    }
    return [proposal for what, read in sources.items() for proposal in _guarded(project, what, read)]


def _guarded(project: Project, what: str, read: Callable[[], Iterable[T]]) -> Iterator[T]:
    try:
        yield from read()
    except Exception as error:  # noqa: BLE001 - a project may hold anything, and one source must not cost the others
        project.problems.append(f"{what} could not be read in full ({error!r}); please report this.")
