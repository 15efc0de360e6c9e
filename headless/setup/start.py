"""Giving a project its memory, as `init` does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from decisis.headless.githooks import gates
from decisis.headless.githooks.install import install_with_init
from decisis.headless.githooks.workflow import workflow_notes, write_workflow
from decisis.insight import sync as syncing
from decisis.insight.documents.start import Answers, start_documents
from decisis.insight.documents.write import missing_imports
from decisis.store.create import set_options
from decisis.store.git import git_prefix
from decisis.store.progress import Progress
from decisis.store.project import MEMORY, Store
from decisis.store.settings import Settings
from decisis.store.tree import open_repository
from decisis.store.words import counted


@dataclass
class Started:
    root: str
    shared: bool
    written: list[str]
    restored: int
    summary: str
    notes: list[str]
    warnings: list[str]

    @property
    def headline(self) -> str:
        reach = f"shared: commit {MEMORY}/ and AGENTS.md" if self.shared else "private to this machine"
        created = f"{MEMORY}/decisis.toml" in self.written
        return f"{'Created' if created else 'Kept'} the memory of {self.root} ({reach})."

    @property
    def lines(self) -> list[str]:
        restoring = [f"Restored {counted(self.restored, 'decision')} from the ledger."] if self.restored else []
        return [*_wrote(self.written), *restoring, self.summary, *self.notes, *warned(self.warnings)]


def start_project(
    store: Store,
    answers: Answers,
    progress: Progress,
    *,
    shared: bool,
    docs: bool,
    hooks: bool,
    workflow: bool = False,
    seen: Collection[gates.Gate] = (),
) -> Started:
    """Of the commands that the project's files name already, only those that the person has `seen` get consent."""
    unseen = [gate for gate in unseen_gates(store, answers) if gate not in seen]

    def documents() -> list[str]:
        if not docs:
            set_options(store, answers.options)
        return start_documents(store, answers) if docs else []

    written, restored, synced = syncing.initialise(store, shared=shared, progress=progress, more=documents)
    progress("")
    notes, warnings = install_with_init(store, unseen) if hooks else ([], [])
    if workflow and (name := write_workflow(store)):
        written.append(name)
        notes += workflow_notes(store)
    notes += missing_imports(store) if docs else []
    private, cautions = _reach(store, shared)
    warnings = synced.problems + warnings + cautions
    return Started(store.root, not private, written, restored, synced.summary, notes, warnings)


def unseen_gates(store: Store, answers: Answers) -> list[gates.Gate]:
    """The commands that may have come with a clone. One that the person has just typed is their own."""
    return [gate for gate in gates.awaiting(store) if gate != ("pre-push", answers.options.get("test_command"))]


def warned(warnings: list[str]) -> list[str]:
    return [f"Warning: {text}" for text in warnings]


def _reach(store: Store, shared: bool) -> tuple[bool, list[str]]:
    """Whether git ignores the memory, and warnings where that may surprise."""
    repository = open_repository(store)
    private = repository is None or repository.path_is_ignored(f"{git_prefix(store)}{MEMORY}/decisions.jsonl")
    warnings = []
    if private and shared and repository:
        warnings.append(f"A git ignore rule still hides {MEMORY}/; take it out to share the memory.")
    if private and Settings(store).agents_md == "full":
        warnings.append(
            "AGENTS.md lists your decisions and is committed, even though the memory is private. "
            f'To keep them out of it, set agents_md = "pointer" in {MEMORY}/decisis.toml.'
        )
    return private, warnings


def _wrote(written: list[str]) -> list[str]:
    skills = Counter(name.rsplit("/", 2)[0] for name in written if name.endswith("/SKILL.md"))
    files = [name for name in written if not (name.startswith(MEMORY) or name.endswith("/SKILL.md"))]
    return [f"  wrote {name}" for name in [*files, *(f"{folder}/ ({n} skills)" for folder, n in skills.items())]]
