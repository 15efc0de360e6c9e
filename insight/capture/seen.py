"""The files as capture last saw them. Git stands in for the clean ones, and the cache has a copy of the others."""

from __future__ import annotations

import os
import time
import zlib

from decisis.insight.capture import worktree
from decisis.insight.capture.files import (
    Version,
    checksum,
    ignore_rules,
    is_ignored,
    is_tracked,
    read_version,
    version_of,
)
from decisis.store.files import read_exact, stamp
from decisis.store.places import plain_file
from decisis.store.snapshots import Snapshot
from decisis.store.turns import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.project import Store

UNSEEN = Version("", skipped="not seen before")


class Seen:
    """An entry holds a file's stamp, the reflog's size then and, if it existed, its checksum and marks."""

    def __init__(self, store: Store, state: dict[str, Any]) -> None:
        self.store = store
        self.entries: dict[str, dict[str, Any]] = state["files"]
        self._listing: dict[str, str] = state.get("listing") or {}
        self._spent: list[str] = []

    def is_current(self, path: str) -> bool:
        return path in self.entries and self.entries[path]["stamp"] == stamp(self.store.absolute(path))

    def earlier(self, path: str) -> Version | None:
        entry = self.entries[path]
        if "sum" not in entry or "skipped" in entry:
            return Version(entry["sum"], skipped=entry["skipped"]) if "sum" in entry else None
        text = read_exact(self._copy(path, entry))
        if text is None:
            return Version(entry["sum"], skipped=UNSEEN.skipped)
        version = Version(entry["sum"], Snapshot(text, redacted="redacted" in entry))
        version.executable = "executable" in entry
        return version

    def take(self, path: str, reflog: int, *, listed_by_git: bool = False) -> Version | None:
        """Read the file, and remember it."""
        entry: dict[str, Any] = {"stamp": stamp(self.store.absolute(path)), "reflog": reflog}
        ignored = not listed_by_git and self._is_ignored(path, entry)
        version = read_version(self.store, path, ignored=ignored)
        if version:
            entry["sum"] = version.sum
            if version.snapshot:
                self._write(self._copy(path, entry), version.snapshot.text)
                marks = {"redacted": version.snapshot.redacted, "executable": version.executable}
                entry.update({name: True for name, marked in marks.items() if marked})
            else:
                entry["skipped"] = version.skipped
        if version and _may_change_unseen(self.store.absolute(path)):
            entry["stamp"] = ""
        self.forget(path)
        self.entries[path] = entry
        if self._listing:
            self._listing[path] = entry["stamp"]
        return version

    def forget(self, path: str) -> None:
        if "sum" in (entry := self.entries.pop(path, {})):
            self._spent.append(self._copy(path, entry))

    def tidy(self) -> None:
        """Only once the state is saved, since until then it names the old copies."""
        kept = {self._copy(path, entry) for path, entry in self.entries.items() if self._spent and "sum" in entry}
        for copy in set(self._spent) - kept:
            if os.path.exists(copy):
                os.unlink(copy)

    def drop_strays(self) -> None:
        """Copies that a process wrote before it was killed."""
        folder = os.path.join(self.store.cache, FOLDER)
        self._spent += [os.path.join(folder, name) for name in os.listdir(folder) if not name.endswith(".json")]

    def _is_ignored(self, path: str, entry: dict[str, Any]) -> bool:
        """The answer is kept with the rules that gave it, since starting git costs half a hook's time."""
        old = self.entries.get(path, {})
        if (entry["stamp"] == "missing" and "sum" not in old) or is_tracked(self.store, path):
            return False
        entry["rules"] = ignore_rules(self.store, path)
        entry["ignored"] = old["ignored"] if old.get("rules") == entry["rules"] else is_ignored(self.store, path)
        return bool(entry["ignored"])

    def _copy(self, path: str, entry: dict[str, Any]) -> str:
        name = f"{zlib.crc32(os.fsencode(path)):08x}-{entry['sum'].replace(':', '-')}"
        return os.path.join(self.store.cache, FOLDER, name)

    def _write(self, copy: str, text: str) -> None:
        with open(copy, "wb", opener=plain_file) as file:
            file.write(text.encode("utf-8", "surrogateescape"))


class Committed:
    """Files as commits had them, fetched from git in one go: `paths` at `head`, and `others` by commit and path."""

    def __init__(self, store: Store, head: str, paths: list[str], others: list[tuple[str, str]]) -> None:
        self.store = store
        self._blobs = worktree.files_at(store, [*((head, path) for path in paths), *others])
        # An undo must know whether a deleted file could be run, or was a link.
        gone = [p for p in paths if (head, p) in (self._blobs or ()) and not os.path.isfile(store.absolute(p))]
        self._modes = worktree.modes_at(store, head, gone)

    def version(self, commit: str, path: str, now: Version | None) -> Version | None:
        if self._blobs is None or (data := self._blobs.get((commit, path))) is None:
            return UNSEEN if self._blobs is None else None
        if self._modes.get(path) == "120000":
            return Version(checksum(data), skipped="link")
        converted = "\r\n" in now.snapshot.text if now and now.snapshot else os.name == "nt"
        if converted and b"\r" not in data:
            data = worktree.as_checked_out(self.store, commit, path) or data
        version = version_of(path, data)
        version.executable = self._modes.get(path) == "100755"
        return version


def _may_change_unseen(path: str) -> bool:
    """Where a file system counts whole seconds, a second write may leave the stamp as it is."""
    moment = worktree.changed_at(path)
    return moment % 10**9 == 0 and time.time_ns() - moment < 2 * 10**9
