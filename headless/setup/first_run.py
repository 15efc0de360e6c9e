"""The steps that the app walks through in a repository without memory."""

from __future__ import annotations

from functools import partial

from decisis.headless.githooks import gates
from decisis.headless.setup.start import start_project, warned
from decisis.insight.documents.guess import guess_test_command
from decisis.insight.documents.start import Answers
from decisis.insight.onboarding import Step
from decisis.store.files import read_source
from decisis.store.layout import Layout
from decisis.store.options import read_options
from decisis.store.progress import Progress
from decisis.store.project import MEMORY, Store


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
    return [said, *warned(found.problems)]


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
    return [f"{said} Left for you to do:", *left, *install.cautions(store, changes), *warned(problems)]
