"""The files that differ between two states of a project, as edits."""

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

from decisis.guard.edit import Edit
from decisis.insight.check.git import answer, blobs, git
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.git import git_prefix, text_of
from decisis.store.places import plain_file
from decisis.store.project import Store

# The two states that are no commit.
INDEX, DISK = ":index", ":disk"
BINARY = "is not UTF-8 text"
_SNIFFED_BYTES = 8000


@dataclass(frozen=True)
class Side:
    """A regular file in one state. `blob` is empty where its content is on disk alone."""

    path: str
    blob: str


@dataclass(frozen=True)
class Changed:
    old: Side | None
    new: Side | None
    conflict: str = ""  # the path, while the index holds an unresolved merge of it

    @property
    def paths(self) -> list[str]:
        return [side.path for side in (self.old, self.new) if side] or [self.conflict]


def changed_files(store: Store, base: str, tip: str) -> list[Changed]:
    """From a commit, or from nothing where `base` is empty, to a commit, `INDEX` or `DISK`."""
    checkout, prefix = store.checkout or store.root, git_prefix(store)
    base = base or answer(checkout, "hash-object", "-t", "tree", "--stdin")
    diff = ("diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules")
    within = ("--", f":(literal){prefix}" if prefix else ".")
    if tip != DISK:
        return _parse(git(checkout, *diff, *(("--cached", base) if tip == INDEX else (base, tip)), *within), prefix)
    with tempfile.TemporaryDirectory() as scratch:
        # Named in a copy of the index, untracked files are compared too, and a plain `mv` is seen as a move.
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        index = os.path.join(checkout, answer(checkout, "rev-parse", "--git-path", "index"))
        if os.path.exists(index):
            shutil.copy2(index, env["GIT_INDEX_FILE"])
        git(checkout, "add", "--intent-to-add", "--ignore-errors", *within, env=env, allowed=(0, 1))
        return _parse(git(checkout, *diff, base, *within, env=env), prefix, on_disk=True)


def as_edits(store: Store, files: list[Changed], unread: Callable[[Changed, str], None]) -> list[Edit]:
    """`unread` is told of each file that cannot be judged, and why."""
    stored = blobs(store.checkout or store.root, [s.blob for f in files for s in (f.old, f.new) if s and s.blob])
    edits = []
    for file in files:
        if file.conflict:
            unread(file, "has an unresolved merge conflict")
            continue
        old, new = (_content(store, side, stored) if side else None for side in (file.old, file.new))
        if obstacles := [why for side, data in ((file.old, old), (file.new, new)) if side and (why := obstacle(data))]:
            unread(file, obstacles[-1])
            continue
        before, after = (None if data is None else text_of(data) for data in (old, new))
        source, target = file.paths[0], file.paths[-1]
        if source == target:
            edits.append(Edit(source, before, after))
        else:
            edits += [Edit(source, before, None, moved_to=target), Edit(target, None, after)]
    return edits


def from_disk(store: Store, path: str) -> bytes | None:
    """Enough of a file for `obstacle`, and all of one that can be judged."""
    try:
        with open(store.absolute(path), "rb", opener=plain_file) as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None


def obstacle(data: bytes | None) -> str:
    if data is None:
        return "cannot be read"
    if b"\0" in data[:_SNIFFED_BYTES]:
        return BINARY
    return f"is larger than {MAX_FILE_BYTES:,} bytes" if len(data) > MAX_FILE_BYTES else ""


def _content(store: Store, side: Side, stored: dict[str, bytes]) -> bytes | None:
    return stored.get(side.blob) if side.blob else from_disk(store, side.path)


def _parse(raw: bytes, prefix: str, *, on_disk: bool = False) -> list[Changed]:
    fields = iter(os.fsdecode(raw).split("\0")[:-1])
    files = []
    for header in fields:
        old_mode, new_mode, old_blob, new_blob, status = header.lstrip(":").split()
        source = next(fields).removeprefix(prefix)
        target = next(fields).removeprefix(prefix) if status[0] in "RC" else source
        # A link holds no code, so a file that becomes one is deleted.
        old = Side(source, old_blob) if old_mode.startswith("100") else None
        new = Side(target, "" if on_disk else new_blob) if new_mode.startswith("100") else None
        if status == "U":
            files.append(Changed(None, None, source))
        elif old or new:
            files.append(Changed(old, new))
    return files
