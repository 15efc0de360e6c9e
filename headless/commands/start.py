"""Starting a project's memory."""

import os
import sys
from dataclasses import asdict

import click

from decisis.headless.commands.output import here_or_new, json_option, progress, report, say
from decisis.headless.githooks import gates
from decisis.headless.setup.start import start_project, unseen_gates
from decisis.insight.documents.guess import guess_test_command
from decisis.insight.documents.start import Answers
from decisis.store.errors import Invalid
from decisis.store.layout import AI_TOOLS
from decisis.store.project import Store
from decisis.store.settings import Settings

_NEXT = (
    ("decisis setup", "connects your agents"),
    ("decisis adopt", "proposes decisions from what the project already has"),
    ('decisis decide "TEXT" --lock', "records one"),
    ("decisis", "opens the app"),
)


@click.command()
@click.option("-y", "--yes", is_flag=True, help="Ask nothing: take the defaults, and do not offer `setup`.")
@click.option("--shared", is_flag=True, help="Keep the memory in git, for the whole team.")
@click.option("--here", "this_folder", is_flag=True, help="Make this folder a project of its own, as in a monorepo.")
@click.option("--no-hooks", is_flag=True, help="Do not install the git hooks that check each commit and push.")
@click.option("--no-docs", is_flag=True, help="Do not write the six documents, the rules files or the skills.")
@click.option("--workflow", is_flag=True, help="Write a GitHub Actions workflow that runs doctor and check.")
@click.option("--test-command", metavar="COMMAND", help="What runs the tests, before each push.")
@click.option("--docs-dir", metavar="FOLDER", help="Where the documents go. The default is docs.")
@click.option("--adr-dir", metavar="FOLDER", help="Where new ADRs go. The default is beside those that exist.")
@click.option("--features-dir", metavar="FOLDER", help="Where feature plans go.")
@click.option("--modules-dir", metavar="FOLDER", help="Where module notes go.")
@json_option
def init(
    yes: bool,
    shared: bool,
    this_folder: bool,
    no_hooks: bool,
    no_docs: bool,
    workflow: bool,
    as_json: bool,
    **options: str | None,
) -> None:
    """Give this project a memory. No file that exists is overwritten.

    It is made at the top of the repository, and stays private to this machine unless you pass --shared.
    """
    store = Store(os.getcwd()) if this_folder else here_or_new()
    answers = Answers()
    for key, value in options.items():
        if value is not None:
            answers.set(store, key, value, f"--{key.replace('_', '-')}")
    if not (yes or no_docs or as_json) and sys.stdin.isatty() and not Settings(store).layout.has_documents:
        _ask(store, answers)
        if store.checkout and not workflow:
            workflow = click.confirm("Add a GitHub Actions workflow that runs doctor?", default=False)
    asks = store.checkout and sys.stdin.isatty() and not (yes or no_hooks or as_json)
    unseen = unseen_gates(store, answers) if asks else []
    seen = unseen if unseen and click.confirm(gates.question(unseen), err=True) else []
    started = start_project(
        store, answers, progress, shared=shared, docs=not no_docs, hooks=not no_hooks, workflow=workflow, seen=seen
    )
    if as_json:
        report({key: value for key, value in asdict(started).items() if key != "summary"})
        return
    say(started.headline, bold=True)
    say("\n".join(started.lines))
    offers = not yes
    if offers:
        from decisis.headless.commands.setup import offer_setup

        offer_setup(store)
    say("\nNext:", bold=True)
    if product := next((name for name in started.written if name.endswith("/PRODUCT.md")), None):
        say(f"  Fill in {product} and the other documents. Agents are shown only what you write.")
    say("\n".join(f"  `{command}` {does}." for command, does in _NEXT[offers:]))


def _ask(store: Store, answers: Answers) -> None:
    layout = Settings(store).layout
    answers.purpose = click.prompt("What is this project for, in a sentence?", default="", show_default=False)
    questions = {
        "test_command": (
            "Which command runs its tests? (- for none)",
            layout.test_command or guess_test_command(store),
        ),
        "ai_tools": (f"Which agents work on it? ({', '.join(AI_TOOLS)})", " ".join(layout.ai_tools)),
        "docs_dir": ("Where should the documents go?", layout.docs),
    }
    for key, (question, default) in questions.items():
        while key not in answers.options:
            typed = click.prompt(question, default=default, show_default=bool(default)).strip()
            value = typed.replace(",", " ").split() if key == "ai_tools" else "" if typed == "-" else typed
            try:
                answers.set(store, key, value, "That")
            except Invalid as error:
                say(str(error))
