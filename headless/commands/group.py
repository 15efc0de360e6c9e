"""The root command, which loads only the one that is asked for."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import click
from click.exceptions import Exit, NoArgsIsHelpError

from decisis.headless.commands.examples import examples
from decisis.headless.exits import ERROR, USAGE, complain
from decisis.store.errors import Invalid
from decisis.store.project import Store, find_checkout, require_store

# The help's sections, the app's panes among them, and in each the modules with their commands.
SECTIONS = {
    "Start": {"project": "demo", "start": "init", "setup": "setup", "adopt": "adopt", "genesis": "genesis"},
    "The app": {"inbox": "triage", "dashboard": "dashboard"},
    "Inbox": {"inbox": "inbox"},
    "Decisions": {
        "read": "list show search",
        "change": "decide amend lock unlock reaffirm outdate supersede",
        "rules": "rules",
        "adr": "adr",
    },
    "Fences": {"fence": "fence"},
    "Timeline": {
        "browse": "replay query chronicle canon",
        "why": "why trace impact",
        "revive": "revive verify",
        "audit": "audit score",
        "undo": "bisect undo",
        "recover": "recover",
    },
    "Roadmap": {"roadmap": "roadmap", "plans": "feature module"},
    "Doctor": {"doctor": "doctor", "check": "check", "hooks": "hooks"},
    "Notes": {"notes": "notes", "context": "context lesson", "skills": "skills", "memory": "memory"},
    "Code": {"graph": "index graph playbook"},
    "Ledger": {"sharing": "ledger", "integrity": "validate sentinel purge gc", "watch": "watch", "proxy": "proxy"},
    "For agents": {"agents": "mcp hook", "coordinate": "document"},
    "Upkeep": {
        "project": "sync",
        "importing": "import",
        "exporting": "export",
        "setup": "clean untrack uninstall reset",
    },
    "Help": {"help": "help", "completion": "completion"},
}
# The panes whose listing has another name. Each only reads: the guard knows a command for people by its own name.
ALIASES = {"decisions": "list", "fences": "fence list", "timeline": "replay"}
FIRST_STEPS = {
    "demo": "See it stop an agent, in a scratch project",
    "init": "Give this project a memory; connect agents",
    "adopt": "Get proposals from the code and its history",
    'decide "Use bcrypt" -l': "Record a decision and lock it",
    "triage": "Settle what was stopped or proposed",
    "why src/pay.py:42": "Ask who wrote a line, and for which prompt",
    "doctor": "Check the guard and the memory",
}
_PLACES = {
    name: (title, module)
    for title, modules in SECTIONS.items()
    for module, names in modules.items()
    for name in names.split()
}


class Faces(NamedTuple):
    """The ways to start the app, which only the entry point may import."""

    app: Callable[[str, bool], None]  # a folder; triage
    dashboard: Callable[[Store, int, bool, Callable[[str], None]], None]  # a port; write; who is told the address


def names_in(title: str) -> list[str]:
    return " ".join(SECTIONS[title].values()).split()


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name, _, inner = ALIASES.get(cmd_name, cmd_name).partition(" ")
        if name not in _PLACES:
            return None
        module = importlib.import_module(f"decisis.headless.commands.{_PLACES[name][1]}")
        command = next(c for c in vars(module).values() if isinstance(c, click.Command) and c.name == name)
        _finish(name, command, completing=bool(ctx and ctx.resilient_parsing))
        return cast(click.Group, command).commands[inner] if inner else command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in ALIASES and args[1:2] == ["list"]:
            args = [args[0], *args[2:]]
        elif args[0] == "fences" and args[1:2] in (["add"], ["lock"], ["unlock"], ["move"], ["remove"]):
            raise click.UsageError(f"`decisis fences` only lists. Did you mean `decisis fence {args[1]}`?")
        return super().resolve_command(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """One page, which loads no command."""
        with formatter.section("Examples"):
            formatter.write_dl([(f"decisis {words}", text) for words, text in FIRST_STEPS.items()], col_max=32)
        with formatter.section("Commands"):
            formatter.write_dl([(title, " ".join(names_in(title))) for title in SECTIONS])
        click.Command.format_options(self, ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["click.shell_completion.CompletionItem"]:
        """A command's own summary would cost its import, so it is described by its section."""
        from click.shell_completion import CompletionItem

        titles = {name: _PLACES[ALIASES.get(name, name).split()[0]][0] for name in (*_PLACES, *ALIASES)}
        names = [CompletionItem(name, help=title) for name, title in titles.items() if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)


def _finish(path: str, command: click.Command, *, completing: bool) -> None:
    """Give a command and those under it what all share: examples, plain labels and completions."""
    command.format_epilog = partial(_write_examples, path, command)  # type: ignore[method-assign]
    command.short_help = command.get_short_help_str(200)  # wrapped in a listing, where Click would cut it off
    for parameter in command.params:
        if isinstance(parameter.type, click.IntRange) and not parameter.metavar:
            parameter.metavar = "N"
    if completing:
        from decisis.headless.commands.completion import complete_parameters

        complete_parameters(path, command)
    for name, inner in getattr(command, "commands", {}).items():
        _finish(f"{path} {name}", inner, completing=completing)


def _write_examples(path: str, command: click.Command, ctx: click.Context, formatter: click.HelpFormatter) -> None:
    click.Command.format_epilog(command, ctx, formatter)
    if lines := examples(path):
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in lines))


@click.group(
    cls=_Group,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="A pane's name lists it, as in `decisis timeline`. `decisis help` says what each command does, and "
    "`decisis COMMAND -h` explains one. Exit status: 0 done, 1 an error or a finding, 2 wrong usage, 70 a bug.",
)
@click.version_option(None, "-V", "--version", package_name="decisis", prog_name="decisis")
@click.pass_context
def root(context: click.Context) -> None:
    """Project memory that coding agents cannot quietly undo. With no command, open the app."""
    if context.invoked_subcommand is None:
        open_app(os.getcwd(), triage=False)


def faces() -> Faces:
    return cast(Faces, click.get_current_context().obj)


def open_app(folder: str, *, triage: bool) -> None:
    """In a repository without memory, the app walks a person through making one."""
    if triage or not (has_terminal() and find_checkout(folder)):
        require_store(folder)
    if not has_terminal():
        raise Invalid("The app needs a terminal; in a script use `decisis inbox` or `decisis list`.")
    faces().app(folder, triage)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def run_command(given: Faces) -> int:
    """The exit status. Click's own `main` is passed by: it hides a closed pipe, and on Windows expands our globs."""
    if asked := os.environ.get("_DECISIS_COMPLETE"):
        from click.shell_completion import shell_complete

        return shell_complete(root, {}, "decisis", "_DECISIS_COMPLETE", asked)
    try:
        with root.make_context("decisis", sys.argv[1:], obj=given) as context:
            status = root.invoke(context)
    except Exit as ended:
        return ended.exit_code
    except NoArgsIsHelpError as error:
        error.show()
        return USAGE
    except click.UsageError as error:
        from decisis.headless.commands.suggest import wrong_usage

        return complain(wrong_usage(error), USAGE)
    except click.Abort:
        return complain("Cancelled; nothing was changed.", ERROR)
    except click.ClickException as error:
        return complain(error.format_message(), ERROR)
    return status if isinstance(status, int) else 0
