"""Which folders are this project's: its root, the same folder in each worktree, and what lies below them."""

import contextlib
import os
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from decisis.store.git import git_prefix
from decisis.store.project import Store, find_store
from decisis.store.words import printable
from decisis.store.worktrees import checkouts

_REMOVED_WORKTREE = r"^\.claude/worktrees/[^/]+/?"


class Places:
    def __init__(self, store: Store) -> None:
        self.store = store
        tops = checkouts(store.git_common) if store.git_common else []
        twins = (os.path.realpath(os.path.join(top, git_prefix(store))) for top in tops)
        # A worktree may lie inside another, so the longest is tried first.
        self.roots = sorted({store.root, *twins}, key=len, reverse=True)
        self._holds: dict[str, bool] = {}

    def holds(self, folder: str) -> bool:
        """A subfolder with a memory of its own is another project."""
        if folder not in self._holds:
            inside = self.name(folder) is not None
            other = find_store(folder) if inside else None
            self._holds[folder] = inside and (other is None or other.private == self.store.private)
        return self._holds[folder]

    def name(self, path: str) -> str | None:
        """The project-relative name of an absolute path; None for one elsewhere."""
        if printable(path) != path or not os.path.isabs(path):
            return None
        real = os.path.join(os.path.realpath(path), "")
        for root in (os.path.join(root, "") for root in self.roots):
            if os.path.normcase(real).startswith(os.path.normcase(root)):
                return re.sub(_REMOVED_WORKTREE, "", real[len(root) : -1].replace(os.sep, "/"))
        return None

    def unslug(self, name: str) -> str:
        """The folder behind a name made by `slug`; "" unless every folder that it could be is this project's."""
        name = slug(name)
        starts = {os.path.dirname(root) for root in self.roots if f"{name}-".startswith(f"{slug(root)}-")}
        found = [folder for start in starts for folder in _spelt(start, name)]
        return found[0] if found and all(map(self.holds, found)) else ""


def slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def local_path(address: str) -> str:
    """A path that may be written as a `file:` URI."""
    if not address.startswith("file:"):
        return address
    from urllib.request import url2pathname

    return url2pathname(urlsplit(address).path)


def _spelt(folder: str, name: str) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            if f"{name}-".startswith(f"{slug(entry.path)}-") and entry.is_dir(follow_symlinks=False):
                yield from [entry.path] if slug(entry.path) == name else _spelt(entry.path, name)
