"""Installing, inspecting and running the git hooks."""

import os
import sys

import click

from decisis.headless.commands.output import here, here_or_new, json_option, report, say, warn, yes_option
from decisis.headless.commands.person import agent_shell, confirm_person, current_actor
from decisis.headless.githooks import gates
from decisis.headless.githooks.install import Outcome, install_hooks, remove_hooks, settle_gates
from decisis.headless.githooks.launcher import HOOKS, STOP
from decisis.headless.githooks.status import hook_status
from decisis.store.errors import Invalid
from decisis.store.project import Store
from decisis.store.words import printable


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def hooks(context: click.Context, as_json: bool) -> None:
    """Install, remove or inspect the git hooks."""
    if context.invoked_subcommand is None:
        context.invoke(status, as_json=as_json)


@hooks.command()
@yes_option
@json_option
def install(yes: bool, as_json: bool) -> None:
    """Check every commit and push, beside the hooks that are already there."""
    _tell(_installed(here(), yes, unasked=yes), "Commits are checked.", as_json)


@hooks.command()
@yes_option
@json_option
def sync(yes: bool, as_json: bool) -> None:
    """Refresh the hooks, and agree to the project's test command and gates as they are now."""
    _tell(_installed(here(), yes, unasked=True), "The hooks are up to date.", as_json)


@hooks.command()
@json_option
def workflow(as_json: bool) -> None:
    """Write a GitHub Actions workflow that runs doctor and check."""
    from decisis.headless.githooks.workflow import workflow_name, workflow_notes, write_workflow

    store = here()
    if not store.checkout:
        raise Invalid(f"{store.root} is in no git repository; run `git init` first.")
    written, name = write_workflow(store), workflow_name(store)
    notes = workflow_notes(store) if written else []
    if as_json:
        report({"path": name, "written": bool(written), "notes": notes})
    else:
        say("\n".join([f"Wrote {name}." if written else f"Kept {name}; delete it to have it written anew.", *notes]))


@hooks.command()
@yes_option
@json_option
def uninstall(yes: bool, as_json: bool) -> None:
    """Take decisis out of the git hooks."""
    store = here_or_new()
    confirm_person(f"Stop checking the commits of {store.root}?", yes)
    _tell(remove_hooks(store), "Commits are not checked.", as_json)


@hooks.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether each hook reaches decisis, and through which file."""
    statuses = hook_status(here())
    complete = all(own.installed for own in statuses)
    if as_json:
        report({"installed": complete, "hooks": [own._asdict() for own in statuses]})
        return
    for own in statuses:
        say(f"{own.hook:12} {'on' if own.installed else 'off':4} {own.manager:11} {_shown(own.path)}")
    if not complete:
        say("`decisis hooks install` turns them on.")


@hooks.command(hidden=True, context_settings={"ignore_unknown_options": True})
@click.argument("hook", type=click.Choice(HOOKS))
@click.argument("arguments", nargs=-1)
def run(hook: str, arguments: tuple[str, ...]) -> int:
    """Do one git hook's work."""
    from decisis.headless.githooks.run import run_hook

    if hook == "commit-msg" and not arguments:
        raise Invalid("The commit-msg hook was given no file; pass on the argument that git gives it.")
    message_file = "".join(arguments[:1])
    return 0 if run_hook(hook, message_file, current_actor(), _to_stderr) else STOP


def _to_stderr(text: str) -> None:
    """A reader that has left, as in `git commit 2>&1 | head`, must not change the verdict."""
    try:
        click.echo(printable(text), err=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


def _installed(store: Store, yes: bool, *, unasked: bool) -> Outcome:
    """`unasked`: whether running the command is itself consent, where there is no terminal to ask at."""
    outcome = install_hooks(store)
    wanted, by_person = gates.configured(store), unasked and not agent_shell()
    if (new := gates.awaiting(store)) and sys.stdin.isatty() and not (yes and by_person):
        by_person = click.confirm(gates.question(new), err=True)
    outcome.notes += settle_gates(store, wanted, by_person=by_person)
    return outcome


def _tell(outcome: Outcome, result: str, as_json: bool) -> None:
    if as_json:
        files = [{"path": path, "action": action} for path, action in outcome.files.items()]
        report({"files": files, "notes": outcome.notes, "problems": outcome.problems})
    else:
        lines = [f"{action:8}{_shown(path)}" for path, action in outcome.files.items()]
        say("\n".join([*lines, *outcome.notes, *([] if outcome.problems else [result])]))
    if outcome.problems:
        warn(outcome.problems[1:])
        raise Invalid(outcome.problems[0])


def _shown(path: str) -> str:
    return path.removeprefix(os.path.join(os.path.realpath(os.getcwd()), ""))
