"""What commands pass between them: streams, the shell's variables, and one call's arguments."""

from __future__ import annotations

import os

from decisis.guard.shell.command import VAGUE, program
from decisis.guard.shell.disk import MAX_TEXT_CHARS, Disk, Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.interpreter import Shell
    from decisis.guard.shell.lexer import Node

MAX_VALUE_CHARS = 300_000


class Stream:
    """A pipe or a terminal. `text` is None once any of it is unknown."""

    def __init__(self, text: str | None = "") -> None:
        self.text = text

    def write(self, text: str | None) -> None:
        if self.text is None or text is None or len(self.text) + len(text) > MAX_TEXT_CHARS:
            self.text = None
        else:
            self.text += text

    def drain(self) -> str:
        if self.text is None:
            raise Unknown("input")
        text, self.text = self.text, ""
        return text


class FileStream(Stream):
    def __init__(self, disk: Disk, path: str) -> None:
        super().__init__(None)
        self.disk = disk
        self.path = path

    def write(self, text: str | None) -> None:
        self.disk.write(self.path, text, append=True)


class Scope:
    """What a subshell inherits and cannot change for its parent. A plain variable is an array of one."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.variables: dict[str, list[str]] = {"HOME": [os.path.expanduser("~")], "IFS": [" \t\n"]}
        self.exported: set[str] = set()
        self.options: set[str] = set()
        self.functions: dict[str, Node] = {}
        self.folders: list[str] = []
        # "exit", "return", "break" or "continue" while the commands after it are being passed over.
        self.jump = ""
        self.jump_is_sure = True

    def copy(self) -> Scope:
        twin = Scope(self.cwd)
        for name in ("variables", "exported", "options", "functions", "folders"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def assign(self, name: str, values: list[str]) -> None:
        if name.endswith("+") or sum(map(len, values)) >= MAX_VALUE_CHARS:
            self.forget(name.removesuffix("+"))
        else:
            self.variables[name] = values

    def forget(self, name: str) -> None:
        """The variable now has a value that is not known."""
        self.variables[name] = [f"{VAGUE}${name}"]

    def doubt(self, before: Scope) -> None:
        """What changed since `before` may or may not have happened."""
        for name, values in self.variables.items():
            if values != before.variables.get(name):
                self.forget(name)
        if self.cwd != before.cwd:
            self.cwd = VAGUE + before.cwd
        self.jump_is_sure = False


class Call:
    """One program's run. Its module's `run(call)` returns success, failure, or None where that is not known."""

    def __init__(
        self, shell: Shell, words: list[str], cwd: str, streams: dict[str, Stream], env: dict[str, str]
    ) -> None:
        self.shell = shell
        self.disk = shell.disk
        self.words = words
        self.name = program(words[0])
        self.arguments = words[1:]
        self.cwd = cwd
        self.env = env
        self.streams = streams
        self.stdin = streams["0"]
        self.stdout = streams["1"]

    def path(self, word: str) -> str:
        if path := resolve(self.cwd, word):
            return path
        raise Unknown(word)

    def paths(self, words: list[str]) -> list[str]:
        """The paths of those words that are known."""
        return [path for word in words if (path := resolve(self.cwd, word))]

    def inputs(self, words: list[str]) -> list[str]:
        """The texts of the named files, or of standard input."""
        return [self._input(word) for word in words or ["-"]]

    def _input(self, word: str) -> str:
        if word in ("-", "/dev/stdin"):
            return self.stdin.drain()
        return "" if word == "/dev/null" else self.disk.text(self.path(word))

    def spoil(self, words: list[str]) -> None:
        """These files are written, with text that is not known."""
        for path in self.paths(words):
            self.disk.write(path, None)

    def missing(self) -> bool | None:
        """The status of a program whose file is not there."""
        return None if self.disk.disturbed else False


def unknown_streams() -> dict[str, Stream]:
    """Standard input, output and error that lead nowhere that is followed."""
    return {name: Stream(None) for name in "012"}


def negated(status: bool | None) -> bool | None:
    return None if status is None else not status


def resolve(cwd: str, word: str) -> str:
    """The absolute path, or "" where the word is unknown or names a device."""
    if os.name == "nt" and word[:1] == "/" and word[1:2].isalpha() and word[2:3] in ("/", ""):
        word = f"{word[1]}:/{word[3:]}"  # Git Bash spells C:\x as /c/x.
    path = os.path.join(cwd, word)
    is_device = word.startswith("/dev/") and not word.startswith("/dev/shm/")
    return "" if not word or VAGUE in path or is_device or len(path) > 4096 else os.path.abspath(path)


def split_lines(text: str, separator: str = "\n") -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, a form feed ends no line."""
    *lines, last = text.split(separator)
    return [line + separator for line in lines] + ([last] if last else [])
