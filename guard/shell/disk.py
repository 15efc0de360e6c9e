"""The files as a command would leave them: changes held in memory over the real disk, which is only read."""

from __future__ import annotations

import os

from decisis.guard.edit import Edit
from decisis.store.errors import DecisisError
from decisis.store.files import as_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_FOLDER_FILES = 300
MAX_LISTED = 20_000
MAX_READ_CHARS = 16_000_000
MAX_TEXT_CHARS = 4_000_000
_NEVER_WALKED = (
    ".git .hg .svn node_modules .venv venv site-packages __pycache__ .tox .nox .cache .mypy_cache .pytest_cache "
    ".ruff_cache .hypothesis .codevira-cache .gradle .next .turbo"
)


class Unknown(Exception):
    """The result cannot be worked out without running the command."""


class Mark:
    """What a path holds when that is not text."""


UNKNOWN, FOLDER = Mark(), Mark()


class Changes:
    """`held` maps a path to its text, a mark, or None once removed; an entry hides what the disk has below it."""

    def __init__(self) -> None:
        self.held: dict[str, str | Mark | None] = {}
        self.moves: dict[str, str] = {}
        self.installs: dict[str, tuple[tuple[str, str | None], ...]] = {}
        self.removed: list[str] = []
        self.unwalked: list[str] = []

    def copy(self) -> Changes:
        twin = Changes()
        vars(twin).update({name: value.copy() for name, value in vars(self).items()})
        return twin


class Disk:
    def __init__(self, cwd: str, read: Callable[[str], str | None]) -> None:
        self.changes = Changes()
        self.installer = ""
        self.temporary = os.path.abspath(f"{os.sep}(temporary)")
        # Set once a program that is not predicted has run: a file that seems to be missing may then exist.
        self.disturbed = False
        self._cwd = cwd
        self._read = read
        self._originals: dict[str, str | Mark | None] = {}
        self._chars = self._listed = self._temporaries = 0

    def get(self, path: str) -> str | Mark | None:
        held = self.changes.held
        if path in held:
            return held[path]
        parent = self._held_parent(path)
        if parent:
            return UNKNOWN if held[parent] is UNKNOWN else None
        return self._original(path)

    def text(self, path: str) -> str:
        value = self.get(path)
        if not isinstance(value, str):
            raise Unknown(path)
        return value

    def is_folder(self, path: str) -> bool:
        return self.get(path) is FOLDER if self._is_held(path) else os.path.isdir(path)

    def is_link(self, path: str) -> bool:
        return not self._is_held(path) and os.path.islink(path)

    def exists(self, path: str) -> bool:
        return self.is_link(path) or self.get(path) is not None

    def is_entry(self, path: str) -> bool:
        """Whether a listing would show the path; unlike `exists`, this reads no file."""
        return self.get(path) is not None if self._is_held(path) else os.path.lexists(path)

    def names(self, folder: str) -> list[str]:
        held = self.changes.held
        try:
            names = set() if self._is_held(folder) else set(os.listdir(folder))
        except (OSError, ValueError):
            names = set()
        self._listed += len(names) + 1
        if self._listed > MAX_LISTED:
            raise Unknown(folder)
        prefix = os.path.join(folder, "")
        for path in held:
            if path.startswith(prefix) and os.sep not in path[len(prefix) :]:
                (names.discard if held[path] is None else names.add)(path[len(prefix) :])
        return sorted(names)

    def is_walkable(self, folder: str) -> bool:
        # The project may itself lie in a folder with such a name.
        names = set(folder.split(os.sep)) - set(self._cwd.split(os.sep))
        return names.isdisjoint(_NEVER_WALKED.split()) and not os.path.exists(os.path.join(folder, "pyvenv.cfg"))

    def tree(self, folder: str) -> dict[str, str | Mark | None]:
        """The folder and all that it holds, parents first. A folder that is not walked, or too large, is UNKNOWN."""
        paths, folders, files = [folder], set(), 0
        try:
            for path in paths:
                if self.is_folder(path) and not self.is_link(path) and self.is_walkable(path):
                    folders.add(path)
                    paths += [os.path.join(path, name) for name in self.names(path)]
                elif (files := files + 1) > MAX_FOLDER_FILES:
                    raise Unknown(folder)
        except Unknown:
            return {folder: UNKNOWN}
        opaque = {path for path in paths if path not in folders and (self.is_link(path) or self.is_folder(path))}
        return {path: UNKNOWN if path in opaque else self.get(path) for path in paths}

    def put(self, path: str, value: str | Mark | None) -> None:
        """Replace the entry itself, as a rename does."""
        parent = os.path.dirname(path)
        while value is not None and parent != os.path.dirname(parent) and self.get(parent) is None:
            self.changes.held[parent] = FOLDER
            parent = os.path.dirname(parent)
        self.changes.held[path] = UNKNOWN if isinstance(value, str) and len(value) > MAX_TEXT_CHARS else value

    def write(self, path: str, text: str | None, *, append: bool = False) -> None:
        """Write through any link; None stands for text that is not known."""
        path = os.path.realpath(path) if self.is_link(path) else path
        if self.is_folder(path) or (append and text == "" and self.exists(path)):
            return
        start = (self.get(path) or "") if append else ""
        self.put(path, start + text if isinstance(start, str) and text is not None else UNKNOWN)

    def remove(self, path: str) -> dict[str, str | Mark | None]:
        """Take away a file or a whole folder, and return what it held."""
        tree, changes = self.tree(path), self.changes
        changes.unwalked += [name for name in tree if tree[name] is UNKNOWN and os.path.isdir(name)]
        below = [name for name in changes.held if name.startswith(path + os.sep)]
        changes.held.update(dict.fromkeys([*tree, *below]))
        changes.removed.append(path)
        return tree

    def note_move(self, source: str, target: str) -> None:
        moves = self.changes.moves
        moves.update({first: target for first, last in moves.items() if last == source})
        moves.setdefault(source, target)

    def new_temporary(self, value: str | Mark) -> str:
        self._temporaries += 1
        path = os.path.join(self.temporary, str(self._temporaries))
        self.put(path, value)
        return path

    def doubt(self, before: Changes) -> None:
        """What changed since `before` may or may not have happened."""
        now = self.changes
        for path, value in now.held.items():
            if value is not FOLDER and value != before.held.get(path, FOLDER):
                now.held[path] = UNKNOWN
        for path, packages in now.installs.items():
            if packages != before.installs.get(path):
                now.held[path] = UNKNOWN

    def outcome(self) -> tuple[list[Edit], list[str], list[str]]:
        """The net edits, the unknown paths and the removed ones."""
        changes = self.changes
        edits, unknown = [], list(changes.unwalked)
        for path in dict.fromkeys([*changes.held, *changes.installs]):
            before, after = self._original(path), self.get(path)
            # A link that is removed or replaced leaves the file that it points to as it was.
            if after is UNKNOWN or before is UNKNOWN or (path in changes.held and os.path.islink(path)):
                unknown.append(path)
                if path not in changes.installs or before is UNKNOWN:
                    continue
                after = before  # `pip install x && pip freeze > requirements.txt` still asks for x
            edit = Edit(path, _as_read(before), _as_read(after), installs=changes.installs.get(path, ()))
            edit.installer = self.installer if edit.installs else ""
            if edit.after is None and path in changes.moves and self.get(changes.moves[path]) is not None:
                edit.moved_to = changes.moves[path]
            if (edit.before != edit.after or edit.installs) and not path.startswith(self.temporary):
                edits.append(edit)
        return edits, self._real(unknown), self._real(changes.removed)

    def _real(self, paths: list[str]) -> list[str]:
        return [path for path in dict.fromkeys(paths) if not path.startswith(self.temporary)]

    def _is_held(self, path: str) -> bool:
        return path in self.changes.held or bool(self._held_parent(path))

    def _held_parent(self, path: str) -> str:
        while self.changes.held and (parent := os.path.dirname(path)) != path:
            if parent in self.changes.held:
                return parent
            path = parent
        return ""

    def _original(self, path: str) -> str | Mark | None:
        if path not in self._originals:
            self._originals[path] = self._load(path)
        return self._originals[path]

    def _load(self, path: str) -> str | Mark | None:
        if os.path.isdir(path):
            return FOLDER
        try:
            text = self._read(path) if self._chars < MAX_READ_CHARS else None
        except (DecisisError, OSError, ValueError):
            return UNKNOWN
        self._chars += len(text or "")
        return UNKNOWN if text is None and os.path.exists(path) else text


def _as_read(value: str | Mark | None) -> str | None:
    return as_read(value) if isinstance(value, str) else None
