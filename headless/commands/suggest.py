"""Wrong usage as one line, with what a mistyped command, option or choice may have meant."""

import re
from collections.abc import Iterable

import click
from click.exceptions import NoSuchCommand
from rapidfuzz.distance import OSA

from decisis.headless.commands.examples import EXAMPLES
from decisis.headless.commands.group import ALIASES
from decisis.store.words import shorten

# What people type who know git, a like tool, or the app's words. Each entry: the words, then the commands.
_MEANT = {
    "status info stats summary": "inbox, doctor, revive",
    "log logs history events": "timeline, query",
    "session sessions": "replay --sessions, revive",
    "add new create record remember": "decide",
    "ls": "list",
    "find grep": "search, query",
    "edit update": "amend",
    "rm delete remove retire": "outdate",
    "replace": "supersede",
    "locks": "list --locked",
    "proposals blocks requests review": "triage, inbox",
    "blame": "why",
    "diff": "check, verify",
    "revert rollback": "undo",
    "card cards conventions": "notes, context",
    "phase phases todo plan": "roadmap",
    "health diagnose lint": "doctor, check",
    "fix repair": "doctor --fix",
    "install connect configure": "setup, hooks install",
    "config settings": "init, doctor",
    "app ui tui open coverage": "",
    "web browser": "dashboard",
    "serve server": "dashboard, mcp",
    "report": "export, audit",
    "version": "--version",
}
_KIN_COMMANDS = ("add create new", "list ls show status", "remove rm delete", "accept approve", "install setup")
_KIN_OPTIONS = ("file path applies-to", "why context reason", "lock locked", "limit max count", "yes force")
_NO_CHOICE = "'(.*)' is not one of"  # only Click's message has what was typed
_MOST = 3


def wrong_usage(error: click.UsageError) -> str:
    context = error.ctx
    message, meant = error.format_message(), []
    if context and isinstance(error, NoSuchCommand) and isinstance(context.command, click.Group):
        typed, message = error.command_name, error.message
        found = (
            _in_a_group(typed.casefold(), context.command)
            if context.parent
            else _at_the_top(typed.casefold(), [*context.command.list_commands(context), *ALIASES])
        )
        meant = [f"{context.command_path} {words}".strip() for words in found]
    elif context and isinstance(error, click.NoSuchOption):
        message, meant = error.message, _option(error.option_name, context)
    elif isinstance(error, click.BadParameter) and error.param and (choice := re.match(_NO_CHOICE, error.message)):
        message, meant = error.message, _nearest(choice[1].casefold(), getattr(error.param.type, "choices", ()))
    message = shorten(message, 400)
    if meant:
        return f"{message} Did you mean {' or '.join(f'`{words}`' for words in meant)}?"
    place = context.command_path if context else "decisis"
    return message if message.endswith("?") else f"{message.rstrip('.')}; see `{place} --help`."


def _option(typed: str, context: click.Context) -> list[str]:
    """By spelling, or by the name that the same thing has in another command."""
    options = (option for option in context.command.get_params(context) if isinstance(option, click.Option))
    names = [name for option in options for name in (*option.opts, *option.secondary_opts) if name.startswith("--")]
    word = typed.lstrip("-").casefold()
    bare = [name[2:] for name in names]
    return [f"--{name}" for name in _akin(word, bare, _KIN_OPTIONS) or _nearest(word, bare)]


def _at_the_top(word: str, commands: list[str]) -> list[str]:
    """The words to put after `decisis`: by meaning, as a subcommand, or by spelling."""
    if word in commands:
        return [word]
    meant = next((found.split(", ") for words, found in _MEANT.items() if word in words.split()), [])
    return meant or _as_subcommand(word) or _nearest(word, commands)


def _in_a_group(word: str, group: click.Group) -> list[str]:
    if word in ("list", "ls") and group.name in ("inbox", "roadmap"):
        return [""]
    names = [name for name, command in group.commands.items() if not command.hidden]
    return _akin(word, names, _KIN_COMMANDS) or _nearest(word, names)


def _akin(word: str, names: list[str], families: tuple[str, ...]) -> list[str]:
    return [name for words in map(str.split, families) if word in words for name in words if name in names][:1]


def _nearest(word: str, names: Iterable[str]) -> list[str]:
    """Those a slip or two away, where swapping two letters is one slip, and those that it starts."""
    allowed = 1 if len(word) < 5 else 2
    slips = {name: OSA.distance(word, name, score_cutoff=allowed) for name in names}
    slips |= {name: min(slips[name], 1) for name in slips if len(word) > 1 and name.startswith(word)}
    fewest = min([allowed, *slips.values()])
    return [name for name, count in slips.items() if count == fewest][:_MOST]


def _as_subcommand(word: str) -> list[str]:
    """The examples name every subcommand, and cost no import."""
    groups = "inbox adr fence roadmap hooks graph watch skills".split()
    paths = (line.split()[:2] for line in EXAMPLES)
    return list(dict.fromkeys(" ".join(path) for path in paths if path[0] in groups and path[1:] == [word]))[:_MOST]
