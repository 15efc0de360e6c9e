"""Private memory is untracked, so a linked worktree borrows it from another checkout of its repository."""

from __future__ import annotations

import os

from decisis.store.files import read_exact
from decisis.store.project import MEMORY, Store, has_memory


def borrowed(folders: list[str], top: str, common: str) -> Store | None:
    """For the first of `folders`, in the worktree `top`, that is a project in another checkout."""
    main = _main_checkout(common)
    others = [other for other in _linked(common) if other != top]
    for folder in folders:
        for checkout in [main, *others] if main else others:
            twin = checkout + folder[len(top) :]
            # A linked worktree's shared memory is that of its branch alone.
            if has_memory(twin) and (checkout == main or _is_private(twin)):
                return Store(folder, os.path.join(twin, MEMORY))
    return None


def checkouts(common: str) -> list[str]:
    """Every work tree of a repository."""
    return [*filter(None, [_main_checkout(common)]), *_linked(common)]


def _main_checkout(common: str) -> str | None:
    """A bare repository has none, and a submodule's is named in its configuration."""
    lines = (line.partition("=") for line in (read_exact(os.path.join(common, "config")) or "").split("\n"))
    config = {key.strip().lower(): value.strip().strip('"') for key, _, value in lines}
    if config.get("worktree"):
        return os.path.realpath(os.path.join(common, config["worktree"]))
    return os.path.dirname(common) if os.path.basename(common) == ".git" and config.get("bare") != "true" else None


def _linked(common: str) -> list[str]:
    folder = os.path.join(common, "worktrees")
    entries = [os.path.join(folder, name) for name in sorted(os.listdir(folder))] if os.path.isdir(folder) else []
    markers = ((entry, read_exact(os.path.join(entry, "gitdir"))) for entry in entries if os.path.isdir(entry))
    return [os.path.dirname(os.path.realpath(os.path.join(entry, text.strip()))) for entry, text in markers if text]


def _is_private(root: str) -> bool:
    return "*" in (read_exact(os.path.join(root, MEMORY, ".gitignore")) or "").split()
