"""Where a project's memory lives. The root is found once and passed on as a `Store`."""

from __future__ import annotations

import os
import sys

from decisis.store.errors import NoStore
from decisis.store.files import read_cached, read_exact, replace_text
from decisis.store.places import CACHE as CACHE
from decisis.store.places import MEMORY as MEMORY
from decisis.store.places import cache_of

PLACES = "places.json"


class Store:
    """The folders of one project. Making one creates nothing."""

    def __init__(self, root: str | os.PathLike[str], memory: str | None = None) -> None:
        self.root = os.path.realpath(root)
        self.memory = memory or os.path.join(self.root, MEMORY)
        self.log = os.path.join(self.memory, "decisions.jsonl")
        self.checkout = find_checkout(self.root)
        self.place = self.root[len(self.checkout or self.root) + 1 :].replace(os.sep, "/")  # within the checkout
        self.git_dir, self.git_common = git_folders(self.checkout) if self.checkout else (None, None)
        self.cache = cache_of(self.root, self.git_dir, self.place)
        self._private = ""

    @property
    def name(self) -> str:
        return os.path.basename(self.root)

    @property
    def private(self) -> str:
        """The folder for what never enters git and cannot be rebuilt. Worktrees share it, and it follows a move."""
        if self._private or not (self.checkout and self.git_common):
            return self._private or os.path.join(self.memory, "local")
        base, identity = os.path.join(self.git_common, "decisis"), identity_of(self.memory)
        known, name = places_in(read_cached(os.path.join(base, PLACES))).get(self.place, (None, ""))
        if known == identity:
            folder, lasting = os.path.normpath(os.path.join(base, name)), True
        else:
            from decisis.store.private_folder import find_private

            folder, lasting = find_private(self, base, self.place, identity)
        self._private = folder if lasting else ""
        return folder

    def cached(self, *names: str) -> str:
        """A path for writing in the cache, which keeps itself out of git."""
        ignore = os.path.join(self.cache, ".gitignore")
        if not os.path.exists(ignore) and os.access(self.root, os.W_OK):
            try:  # noqa: SIM105 - contextlib is not loaded on the hook's path
                replace_text(ignore, "*\n", durable=False)
            except OSError:
                pass  # the caller's own write fails next, and it knows what that costs
        return os.path.join(self.cache, *names)

    def relative(self, path: str) -> str | None:
        """The project-relative name, with `/`, of an absolute path; None for one outside the project."""
        real = os.path.realpath(path)
        if real == self.root:
            return ""
        prefix = os.path.join(self.root, "")
        name = real[len(prefix) :].replace(os.sep, "/")
        if sys.platform == "darwin" and not name.isascii():
            import unicodedata

            name = unicodedata.normalize("NFC", name)  # as git reports it; either form opens the file
        return name if real.startswith(prefix) else None

    def shown(self, path: str) -> str:
        """An absolute path as a message names it: from the root where it lies below that, and with links kept."""
        return path.removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    def absolute(self, name: str) -> str:
        return os.path.join(self.root, *name.split("/"))


def find_store(start: str | os.PathLike[str]) -> Store | None:
    """The store that governs a file or folder, which need not exist yet."""
    home = os.path.realpath(os.path.expanduser("~"))
    folders = _upwards(os.path.realpath(start))
    for depth, folder in enumerate(folders):
        # Codevira keeps machine state in ~/.codevira, which is no project.
        if folder != home and has_memory(folder):
            store = Store(folder)
            nearer = folders[: depth + os.path.islink(store.memory)]
            return _borrowed(nearer, store.checkout, store.git_dir, store.git_common) or store
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker):
            return None
        if os.path.isfile(marker):
            own, common = git_folders(folder)
            # A submodule with no memory of its own is part of the project around it.
            if own != common:
                return _borrowed(folders[: depth + 1], folder, own, common)
    return None


def _borrowed(folders: list[str], top: str | None, own: str | None, common: str | None) -> Store | None:
    if not (folders and top and common) or own == common:
        return None
    from decisis.store.worktrees import borrowed

    return borrowed(folders, top, common)


def require_store(start: str | os.PathLike[str]) -> Store:
    store = find_store(start)
    if store is None:
        raise NoStore(f"{os.fspath(start)} has no decisis memory; run `decisis init` in the project's root.")
    return store


def find_checkout(start: str) -> str | None:
    """The top folder of the git work tree around `start`."""
    return next((folder for folder in _upwards(start) if os.path.exists(os.path.join(folder, ".git"))), None)


def git_folders(checkout: str) -> tuple[str | None, str | None]:
    """A work tree's own git folder, and the one that all its worktrees share."""
    own = os.path.join(checkout, ".git")
    if os.path.isfile(own):
        target = (read_exact(own) or "").partition("gitdir:")[2].strip()
        own = os.path.realpath(os.path.join(checkout, target))
        if target and not os.path.isdir(own):
            own = _moved_along(checkout, own)
        if not (target and os.path.isdir(own)):
            return None, None
    common = (read_exact(os.path.join(own, "commondir")) or "").strip()
    return own, os.path.realpath(os.path.join(own, common)) if common else own


def _moved_along(checkout: str, gone: str) -> str:
    """A worktree inside a repository that has moved names its old place, until `git worktree repair`."""
    folder, name = os.path.split(gone)
    around = find_checkout(os.path.dirname(checkout)) if os.path.basename(folder) == "worktrees" else None
    return os.path.join(around, ".git", "worktrees", name) if around else gone


def has_memory(folder: str) -> bool:
    """Also one that cannot be read, so that the damage is reported."""
    memory = os.path.join(folder, MEMORY)
    if not os.path.lexists(memory):
        return False
    names = ("config.yaml", "decisions.jsonl")
    return any(os.path.lexists(os.path.join(memory, name)) for name in names) or not os.path.exists(memory)


def identity_of(memory: str) -> str:
    """When the memory was made, which stays the same wherever it is moved; "" if that is not known."""
    try:
        return created_at(read_exact(os.path.join(memory, "config.yaml")) or "")
    except OSError:
        return ""


def created_at(config: str) -> str:
    return config.partition("created_at:")[2].partition("\n")[0].strip("'\" \r")[:40]


def places_in(record: dict[str, object]) -> dict[str, list[str]]:
    """The sound rows of `places.json`, which `private_folder` keeps."""
    rows = record.get("places")
    pairs = rows.items() if isinstance(rows, dict) else ()
    return {place: row for place, row in pairs if isinstance(row, list) and list(map(type, row)) == [str, str]}


def _upwards(path: str) -> list[str]:
    folders = [path]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders
