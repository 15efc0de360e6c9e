"""The way in: a shell command's text, and what it would do to files."""

from __future__ import annotations

from decisis.guard.shell.command import RESERVED, Command, handler_name, is_read_only
from decisis.store.files import read_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.guard.edit import Edit

MAX_COMMAND_CHARS = 300_000
_SYNTAX = frozenset("|&;<>()$`\\\"'*?[]{}~#!")


class Effects:
    """What one command line would do. Every path is absolute.

    `edits` is the net change of each file. `unknown` names files and folders that would be written or removed with a
    result that cannot be worked out; no edit names them too. `removed` names what rm, mv and their like would take
    away, unexpanded. `commands` holds every simple command, in branches that would not run too. `read_only` is true
    only where surely nothing is written, and `background` where something is left running. `past_limit` says why
    the command was not followed to its end, if a limit was the cause.
    """

    __slots__ = ("background", "commands", "edits", "past_limit", "read_only", "removed", "unknown")

    def __init__(self) -> None:
        self.edits: list[Edit] = []
        self.unknown: list[str] = []
        self.removed: list[str] = []
        self.commands: list[Command] = []
        self.read_only = False
        self.background = False
        self.past_limit = ""


def effects(command: str, cwd: str, read: Callable[[str], str | None] = read_target) -> Effects:
    """Predict `command` as bash would run it in `cwd`. Runs nothing; what does not parse has no effects."""
    result = Effects()
    if len(command) > MAX_COMMAND_CHARS:
        result.past_limit = f"it is longer than {MAX_COMMAND_CHARS:,} characters"
        return result
    if words := _plain_words(command):
        result.commands.append(Command(words, {}, cwd, None))
        result.read_only = is_read_only(words)
        return result
    from decisis.guard.shell.interpreter import predict

    predict(command, cwd, read, result)
    return result


def _plain_words(command: str) -> list[str]:
    """The words of a command such as `git status`, which is judged without loading the parser."""
    words = command.split()
    if not words or not command.isprintable() or not _SYNTAX.isdisjoint(command):
        return []
    if "=" in words[0] or words[0] in RESERVED or handler_name(words):
        return []
    return words
