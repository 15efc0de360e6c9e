"""find, with tests on names, paths, types and depth, and the actions -print, -prune, -delete and -exec."""

from __future__ import annotations

from fnmatch import fnmatchcase

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import MAX_FOLDER_FILES, Unknown
from decisis.guard.shell.simple import execute, mention
from decisis.guard.shell.state import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # An operator or a primary, with its words and its operands.
    Term = tuple[str, list[str], list["Term"]]

_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename", "-type", "-maxdepth", "-mindepth")
_ACTIONS = ("-print", "-print0", "-delete", "-exec")


def walk(call: Call, name: str, pruned: set[str], depth: int = 0) -> Iterator[tuple[str, str, int]]:
    """Each entry's name as find prints it, its type and its depth. A folder put in `pruned` is not entered."""
    disk, path = call.disk, call.path(name)
    if depth == 0 and not disk.is_entry(path):
        raise Unknown(name)
    kind = "l" if disk.is_link(path) and not name.endswith("/") else "d" if disk.is_folder(path) else "f"
    yield name, kind, depth
    if kind == "d" and name not in pruned and disk.is_walkable(path):
        for child in disk.names(path):
            yield from walk(call, f"{name.removesuffix('/')}/{child}", pruned, depth + 1)


def run(call: Call) -> bool | None:
    words = call.arguments
    count = next((at for at, word in enumerate(words) if word.startswith("-") or word in ("(", "!")), len(words))
    roots = words[:count] or ["."]
    try:
        search = _Search(call, words[count:])
        for root in roots:
            search.visit(root)
    except Unknown:
        _unfollowed(call, roots, words[count:])
        raise
    return search.act()


def _unfollowed(call: Call, roots: list[str], words: list[str]) -> None:
    """The matches are not known, but the commands are still seen."""
    if "-delete" in words:
        call.disk.changes.unwalked += call.paths(roots)
    for at, word in enumerate(words):
        if word in ("-exec", "-execdir", "-ok") and (command := _command(words[at + 1 :])[0]):
            cwd = VAGUE + call.cwd if word == "-execdir" else call.cwd
            before = call.disk.changes.copy()
            execute(call.shell, [each.replace("{}", VAGUE + "{}") for each in command], cwd, call.streams, call.env)
            call.disk.doubt(before)


def _command(words: list[str]) -> tuple[list[str], str]:
    """The words of an -exec, and the `;` or `+` that ends them."""
    for at, word in enumerate(words):
        if word == ";" or (word == "+" and words[at - 1] == "{}"):
            return words[:at], word
    return [], ""


class _Search:
    def __init__(self, call: Call, words: list[str]) -> None:
        self._call = call
        self._words = list(words)
        self._depths = {"-mindepth": 0, "-maxdepth": 100}
        self._pruned: set[str] = set()
        self._due: list[tuple[Term, str]] = []
        self._has_exec = False
        self._commands: list[list[str]] = []
        self._expression = self._either()
        if self._words:
            raise Unknown("find")
        if not any(action in words for action in _ACTIONS):
            self._expression = ("-a", [], [self._expression, ("-print", [], [])])

    def _either(self) -> Term:
        choices = [self._both()]
        while self._words[:1] in (["-o"], ["-or"]):
            self._words.pop(0)
            choices.append(self._both())
        return "-o", [], choices

    def _both(self) -> Term:
        terms = []
        while self._words and self._words[0] not in ("-o", "-or", ")"):
            terms.append(self._primary())
        return "-a", [], terms

    def _primary(self) -> Term:
        word = self._words.pop(0)
        # What follows `-exec ... ;` hangs on that command's status.
        if self._has_exec and word != "-exec":
            raise Unknown(word)
        if word in ("!", "-not") and self._words:
            return "!", [], [self._primary()]
        if word == "(":
            term = self._either()
            del self._words[:1]
            return term
        if word == "-exec":
            command, ending = _command(self._words)
            if not command or self._has_exec:
                raise Unknown(word)
            del self._words[: len(command) + 1]
            self._has_exec = ending == ";"
            self._commands.append(command)
            return ending, command, []
        if word in _TESTS and self._words and VAGUE not in self._words[0]:
            value = self._words.pop(0)
            if word in self._depths:
                self._depths[word] = int(value) if value.isdecimal() and len(value) < 4 else -1
            return word, [value], []
        if word in (*_ACTIONS, "-prune", "-a", "-and"):
            return word, [], []
        raise Unknown(word)

    def visit(self, root: str) -> None:
        for name, kind, depth in walk(self._call, root, self._pruned):
            if depth >= self._depths["-maxdepth"]:
                self._pruned.add(name)
            if depth >= self._depths["-mindepth"]:
                self._holds(self._expression, name, kind)
            if len(self._due) > MAX_FOLDER_FILES:
                raise Unknown("too many matches")

    def _holds(self, term: Term, name: str, kind: str) -> bool:
        operator, words, operands = term
        if operator in ("-a", "-o", "!"):
            results = (self._holds(operand, name, kind) for operand in operands)
            return any(results) if operator == "-o" else all(results) != (operator == "!")
        if operator == "-type":
            return kind in words[0]
        if operator.endswith(("name", "path")):
            subject = name.rstrip("/").rpartition("/")[2] if operator in ("-name", "-iname") else name
            fold = str.lower if operator[1] == "i" else str
            return fnmatchcase(fold(subject), fold(words[0]))
        if operator == "-prune":
            self._pruned.add(name)
        elif operator in (*_ACTIONS, ";", "+"):
            self._due.append((term, name))
        return True

    def act(self) -> bool | None:
        call, disk = self._call, self._call.disk
        batches: dict[tuple[str, ...], list[str]] = {}
        for (action, words, _), name in self._due:
            if action == "+":
                batches.setdefault(tuple(words[:-1]), []).append(name)
            elif action == ";":
                execute(call.shell, [word.replace("{}", name) for word in words], call.cwd, call.streams, call.env)
            elif action != "-delete":
                call.stdout.write(name + ("\n" if action == "-print" else "\0"))
        for command in self._commands if not self._due else []:
            mention(call.shell, command, call.cwd, call.env)
        for start, names in batches.items():
            execute(call.shell, [*start, *names], call.cwd, call.streams, call.env)
        for (action, _, _), name in reversed(self._due):
            path = call.path(name)
            if action == "-delete" and (disk.is_link(path) or not disk.is_folder(path) or not disk.names(path)):
                disk.remove(path)
        return None
