"""Giving a project its memory: what `init` does, and the same as the steps that the app walks through."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from decisis.headless.githooks import gates
from decisis.headless.githooks.install import install_with_init
from decisis.headless.githooks.workflow import workflow_notes, write_workflow
from decisis.insight import sync as syncing
from decisis.insight.documents.guess import guess_test_command
from decisis.insight.documents.start import Answers, start_documents
from decisis.insight.documents.write import missing_imports
from decisis.insight.onboarding import Step
from decisis.store.create import set_options
from decisis.store.files import read_source
from decisis.store.git import git_prefix
from decisis.store.layout import Layout
from decisis.store.options import read_options
from decisis.store.project import MEMORY, Store
from decisis.store.settings import Settings
from decisis.store.tree import open_repository

Progress = Callable[[str], None]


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
        created = any(name.startswith(MEMORY) for name in self.written)
        return f"{'Created' if created else 'Kept'} the memory of {self.root} ({reach})."

    @property
    def lines(self) -> list[str]:
        restoring = [f"Restored {self.restored} decisions from the ledger."] if self.restored else []
        return [*_wrote(self.written), *restoring, self.summary, *self.notes, *_warned(self.warnings)]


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


def first_steps(store: Store) -> list[Step]:
    """The first makes the memory, which the others need."""
    return [
        Step("Start a memory", "decisis init", partial(_init_plan, store), partial(_init, store), _INIT_CHOICES),
        Step("Find what is decided already", "decisis adopt", lambda: _ADOPT_PLAN, partial(_adopt, store)),
        Step("Connect your agents", "decisis setup", partial(_setup_plan, store), partial(_setup, store)),
    ]


_INIT_CHOICES = {
    "Write the documents, rules files and skills that agents read": True,
    "Install git hooks that check each commit and push": True,
    "Share the memory with the team, through git": False,
}
_ADOPT_PLAN = [
    "Read the manifests, linter settings, comments and git history, and propose decisions and fences.",
    "They wait in the Inbox, one key each. Nothing binds until you accept it.",
]


def _init_plan(store: Store) -> list[str]:
    """`Settings` would write its cache. A yes is consent to the commands, so each is shown."""
    layout = Layout(read_options({}, read_source(store.absolute(".persist/config.json")), []))
    commands = [command for _, command in gates.configured(store)]
    commands += [] if layout.test_command else [guess_test_command(store)]
    return [
        f"Create {MEMORY}/, where decisions are kept, and list them in a block of AGENTS.md.",
        f"The documents go in {layout.docs}/. No file that exists is overwritten.",
        *(f"The git hooks will run `{command}`." for command in commands if command),
    ]


def _init(store: Store, progress: Progress, choices: list[bool]) -> list[str]:
    docs, hooks, shared = choices
    started = start_project(
        store, Answers(), progress, shared=shared, docs=docs, hooks=hooks, seen=gates.configured(store)
    )
    return [started.headline, *started.lines]


def _adopt(store: Store, progress: Progress, _: list[bool]) -> list[str]:
    from decisis.insight.adopt.run import adopt

    found = adopt(store, progress)
    said = f"Proposals in the Inbox: {len(found.proposals)}." if found.proposals else "There was nothing to propose."
    return [said, *_warned(found.problems)]


def _setup_plan(store: Store) -> list[str]:
    from decisis.headless.setup import catalog, install

    if not (names := catalog.detect()):
        return ["No coding agent was found here. Connect one later with `decisis setup --client NAME`."]
    titles = ", ".join(catalog.CLIENTS[name].title for name in names)
    changes = install.plan_setup(store, names)
    files = [f"  {change.action} {install.shown(store.root, change.path)}" for change in changes]
    return [f"Give {titles} the guard's hooks and the MCP server:", *files]


def _setup(store: Store, _: Progress, __: list[bool]) -> list[str]:
    from decisis.headless.setup import catalog, install

    if not (names := catalog.detect()):
        return ["No agent is connected."]
    changes = install.plan_setup(store, names)
    install.apply_setup(store, changes)
    problems = list(dict.fromkeys(change.problem for change in changes if change.problem))
    left = [f"  {catalog.CLIENTS[name].title}: {catalog.CLIENTS[name].trust}" for name in names]
    said = "Some files could not be changed." if problems else "Connected."
    return [f"{said} Left for you to do:", *left, *install.cautions(store, changes), *_warned(problems)]


def _warned(warnings: list[str]) -> list[str]:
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
