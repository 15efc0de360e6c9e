"""What the checks of one run share: the settings, the decisions, the files, and what earlier runs worked out."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from decisis.insight.check.git import git
from decisis.insight.doctor.findings import NotEvaluated
from decisis.insight.doctor.history import History
from decisis.insight.doctor.papers import Papers
from decisis.store import scope
from decisis.store.blobs import digest
from decisis.store.files import read_cached, stamp, write_cached
from decisis.store.git import git_prefix
from decisis.store.index import Index, whole_index
from decisis.store.layout import Layout
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.redact import redact_all
from decisis.store.settings import Settings
from decisis.store.tree import WorkTree

T = TypeVar("T")


class Exam:
    """With `committing`, the change is what is staged, even if that is nothing."""

    def __init__(self, store: Store, progress: Progress = lambda _: None, *, committing: bool = False) -> None:
        self.store = store
        self.progress = progress
        self.committing = committing
        self.prefix = git_prefix(store)
        self.closing = contextlib.ExitStack()

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.store)

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    @cached_property
    def index(self) -> Index:
        """Never rebuilt here, or a stale one could not be reported."""
        return self.closing.enter_context(whole_index(self.store))

    @cached_property
    def papers(self) -> Papers:
        return Papers(self)

    @cached_property
    def history(self) -> History:
        return History(self)

    @cached_property
    def files(self) -> list[str]:
        """The project's files that git tracks or would add. A tracked one may be gone from the disk."""
        if not self.store.git_common:
            return WorkTree(self.store).names()
        return list(dict.fromkeys(self.git_names("ls-files", "--cached", "--others", "--exclude-standard")))

    def covered(self, pattern: str, among: list[str] | None = None) -> Iterable[str]:
        pattern = scope.tidy(pattern, self.store.root)
        start, end = scope.fixed_part(pattern), pattern.rpartition("*")[2]
        # Matching a glob is slow, so the plain text at either end of it goes first.
        end = "" if end == pattern or scope.is_glob(end) or "}" in end else end
        near = (name for name in (self.files if among is None else among) if name.startswith(start) and end in name)
        return (name for name in near if scope.covers(pattern, name, self.store.root))

    def matches(self, pattern: str) -> bool:
        """Whether a path or a glob names anything that is there."""
        if self.exists(scope.tidy(pattern, self.store.root)):
            return True
        return scope.is_glob(pattern) and any(map(self.exists, self.covered(pattern)))

    def exists(self, name: str) -> bool:
        return os.path.exists(self.store.absolute(name))

    def in_memory(self, name: str) -> str:
        """A file of the memory folder, as a finding names it. A worktree may borrow that folder from outside."""
        return self.store.shown(os.path.join(self.store.memory, name))

    def git(self, *words: str, stdin: str = "", allowed: tuple[int, ...] = (0,)) -> str:
        if not (self.store.checkout and self.store.git_common):
            raise NotEvaluated("The project is in no git repository.")
        return os.fsdecode(git(self.store.checkout, *words, stdin=stdin, allowed=allowed))

    def git_names(self, *words: str) -> list[str]:
        """The project's files that a git command lists."""
        listed = self.git(*words, "-z", "--", f":(literal){self.prefix}.").split("\0")
        return [name.removeprefix(self.prefix) for name in listed if name]

    def stamps(self, names: Iterable[str]) -> list[list[str]]:
        return [[name, stamp(self.store.absolute(name))] for name in names]

    def kept_at(self, name: str) -> str:
        return os.path.join(self.store.cache, "doctor", f"{name}.json")

    def recall(self, name: str) -> dict[str, Any]:
        """What `keep` was given, by this installation: a cache that came with a clone is never believed."""
        kept = read_cached(self.kept_at(name))
        values: dict[str, Any] = kept["values"] if kept.get("by") == self._installation else {}
        return values

    def keep(self, name: str, values: dict[str, Any]) -> None:
        with contextlib.suppress(OSError):
            self.store.cached()
            write_cached(self.kept_at(name), {"by": self._installation, "values": values})

    def remembered(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """The result, as JSON gives it back, is used again for as long as the key stays the same."""
        kept, mark = self.recall(name), digest(json.dumps(key))
        if kept.get("key") != mark:
            kept = {"key": mark, "value": _as_kept(compute())}
            self.keep(name, kept)
        value: T = kept["value"]
        return value

    def by_file(self, name: str, names: Iterable[str], read: Callable[[str], T], key: object = None) -> dict[str, T]:
        """As `remembered`, with one result for each file, which lasts until that file or the key changes."""
        kept, mark = self.recall(name), digest(json.dumps(key))
        old = kept["files"] if kept.get("key") == mark else {}
        new: dict[str, Any] = {}
        for file, seen in self.stamps(names):
            new[file] = old[file] if file in old and old[file][0] == seen else [seen, _as_kept(read(file))]
        if new != old:
            self.keep(name, {"key": mark, "files": new})
        return {file: value for file, (_, value) in new.items()}

    @cached_property
    def _installation(self) -> str:
        return f"{stamp(__file__)} {self.store.root}"


def _as_kept(value: object) -> Any:
    """It may quote a document, into which a secret was typed."""
    return redact_all(json.loads(json.dumps(value)))


def in_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in ("", "0", "false")
