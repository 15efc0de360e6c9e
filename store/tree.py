"""The project's files, as they are now or as a commit had them."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from decisis.store import clock, scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES, read_source
from decisis.store.git import git_prefix, text_of
from decisis.store.project import CACHE, MEMORY, Store

if TYPE_CHECKING:
    import pygit2

_SKIPPED = {".git", MEMORY, CACHE, "node_modules", ".venv", "venv", "__pycache__"}


class WorkTree:
    """The files on disk that git does not ignore."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def names(self, pattern: str = "") -> list[str]:
        if os.path.isfile(self.store.absolute(pattern)):
            return [pattern]
        repository = open_repository(self.store)
        prefix = git_prefix(self.store)
        found = []
        for folder, folders, files in os.walk(self.store.absolute(scope.fixed_part(pattern))):
            base = os.path.relpath(folder, self.store.root).replace(os.sep, "/") + "/"
            base = base.removeprefix("./")
            kept = [f"{name}/" for name in sorted(folders) if name not in _SKIPPED] + sorted(files)
            kept = [name for name in kept if not (repository and repository.path_is_ignored(prefix + base + name))]
            folders[:] = [name[:-1] for name in kept if name.endswith("/")]
            found += [base + name for name in kept if not name.endswith("/")]
        return [name for name in found if scope.covers(pattern, name, self.store.root)]

    def read(self, name: str) -> str | None:
        """None for a file that is missing, binary, too large, unreadable or linked from outside the project."""
        path = self.store.absolute(name)
        try:
            text = read_source(path) if self.store.relative(path) is not None else None
        except (OSError, Invalid):
            return None
        return None if text is None or "\0" in text else text


def matches_a_file(store: Store, pattern: str) -> bool:
    """Quicker than `WorkTree.names`: it stops at the first match and does not ask git."""
    if os.path.lexists(store.absolute(pattern)):
        return True
    for folder, folders, files in os.walk(store.absolute(scope.fixed_part(pattern))):
        folders[:] = [name for name in folders if name not in _SKIPPED]
        base = (os.path.relpath(folder, store.root).replace(os.sep, "/") + "/").removeprefix("./")
        if any(scope.covers(pattern, base + name, store.root) for name in files):
            return True
    return False


class CommitTree(WorkTree):
    def __init__(self, store: Store, commit: pygit2.Commit) -> None:
        super().__init__(store)
        self.commit = commit

    def names(self, pattern: str = "") -> list[str]:
        import pygit2

        found = []
        queue = [scope.fixed_part(pattern)]
        while queue:
            name = queue.pop()
            entry = self._entry(name)
            if isinstance(entry, pygit2.Tree):
                queue += [f"{name}/{child.name}".lstrip("/") for child in entry if child.name not in _SKIPPED]
            elif entry is not None and scope.covers(pattern, name, self.store.root):
                found.append(name)
        return sorted(found)

    def read(self, name: str) -> str | None:
        import pygit2

        entry = self._entry(name)
        return blob_text(entry) if isinstance(entry, pygit2.Blob) else None

    def _entry(self, name: str) -> pygit2.Object | None:
        path = (git_prefix(self.store) + name).rstrip("/")
        if not path:
            return self.commit.tree
        return self.commit.tree[path] if path in self.commit.tree else None  # noqa: SIM401 - a Tree has no get


def blob_text(blob: pygit2.Blob) -> str | None:
    if blob.is_binary or blob.size > MAX_FILE_BYTES:
        return None
    return text_of(blob.data)


def open_repository(store: Store) -> pygit2.Repository | None:
    import pygit2

    try:
        return pygit2.Repository(store.checkout) if store.checkout else None
    except pygit2.GitError:
        return None


def trees_at_birth(store: Store, decision: Decision) -> list[WorkTree]:
    """Where the code that a decision was written about may be, likeliest first.

    That is the commit that brought its line into a shared log. For a private or uncommitted line it is the last
    commit before the decision, or the next one if the code came with it, or else the files on disk. An ADR's rules
    date from its lock, which may be years younger than the record.
    """
    repository = open_repository(store)
    trees: list[WorkTree] = []
    if repository and not repository.head_is_unborn:
        commits = _first_parents(repository.path, str(repository.head.target))
        born = None if decision.source else clock.parse(decision.created)
        own = _first_with(store, commits, decision)
        before = (i for i, commit in enumerate(commits) if not born or commit.commit_time <= born.timestamp())
        places = [own] if own is not None else [older := next(before, len(commits)), older - 1]
        trees += [CommitTree(store, commits[i]) for i in places if 0 <= i < len(commits)]
    return [*trees, WorkTree(store)]


@lru_cache(1)
def _first_parents(repository: str, head: str) -> list[pygit2.Commit]:
    import pygit2

    walker = pygit2.Repository(repository).walk(head)
    walker.simplify_first_parent()
    return list(walker)


@lru_cache(24)
def _ids_in(repository: str, log: pygit2.Oid) -> frozenset[bytes]:
    """The bisections for many decisions meet the same few versions of the log."""
    import pygit2

    return frozenset(re.findall(rb'"id"\s*:\s*"([^"]+)"', pygit2.Repository(repository)[log].read_raw()))


def _first_with(store: Store, commits: list[pygit2.Commit], decision: Decision) -> int | None:
    """By bisection: the log only grows, so the commits that hold an id are the newest ones."""
    from bisect import bisect_left

    import pygit2

    from decisis.store.adrs.read import read_adr

    path = f"{git_prefix(store)}{decision.source or MEMORY + '/decisions.jsonl'}"

    def lacks(commit: pygit2.Commit) -> bool:
        if path not in commit.tree:
            return True
        entry = commit.tree[path]
        if decision.source:
            return not read_adr(decision.source, blob_text(entry.peel(pygit2.Blob)) or "").locked
        return decision.id.encode("utf-8", "replace") not in _ids_in(store.checkout or "", entry.id)

    holders = bisect_left(commits, True, key=lacks)
    return holders - 1 if holders else None
