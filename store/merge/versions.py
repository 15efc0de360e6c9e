"""Asking git for the three versions behind a conflict, which say more than its markers do."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from decisis.store.adrs.page import Page
from decisis.store.git import git, git_bytes
from decisis.store.merge.markers import MARKER, either_way, from_markers, plain_text

if TYPE_CHECKING:
    from decisis.store.merge.markers import Merge
    from decisis.store.project import Store


def unmerged(store: Store) -> dict[str, dict[str, str]]:
    """Each file that git has stopped on, with the object of each of its stages: "1", "2" and "3"."""
    files: dict[str, dict[str, str]] = {}
    for entry in filter(None, ((store.checkout and git(store, "ls-files", "--unmerged", "-z")) or "").split("\0")):
        facts, _, name = entry.partition("\t")
        files.setdefault(name, {})[facts.split()[2]] = facts.split()[1]
    return files


def settled_text(store: Store, name: str, text: str, merge: Merge) -> str | None:
    """`text` is the file's, with markers and `\\n` line ends. None where those do not pair up."""
    base, *sides = (_text(store, source) for source in _sources(store, name))
    if None in sides or not _untouched(text, base or "", *(side or "" for side in sides)):
        return from_markers(text, merge, base and from_markers(base, merge))
    ancestor, one, other = (_whole(name, version or "", merge) for version in (base, *sides))
    return None if one is None or other is None else either_way(merge, ancestor, one, other)


def _whole(name: str, version: str, merge: Merge) -> str | None:
    """A version may hold an earlier conflict. One that it shows in a block of code is only an example."""
    return from_markers(version, merge) if "<" * 7 in version and Page(name, version).conflict else version


def _sources(store: Store, name: str) -> list[str]:
    """The stages while git waits. Afterwards, the parents of the merge that committed the markers."""
    if stages := unmerged(store).get(name):
        return [stages.get(stage, "") for stage in "123"]
    search = ("log", "-1", "--format=%P", "-m", "--no-patch", "-G^<<<<<<<", "--", f":(literal){name}")
    parents = ((store.checkout and git(store, *search)) or "").split("\n")[0].split()
    base = git(store, "merge-base", *parents) if len(parents) == 2 else None
    return [f"{commit}:./{name}" for commit in (base.strip(), *parents)] if base else ["", "", ""]


def _text(store: Store, source: str) -> str | None:
    data = git_bytes(store, "cat-file", "blob", source) if source else None
    return None if data is None else plain_text(data.decode("utf-8", "surrogateescape"))


def _untouched(text: str, base: str, one: str, other: str) -> bool:
    """Whether the file is as git left it. What somebody has done to it since is in no stage, and must be kept."""
    now, was, first, second = (
        {line for line in version.split("\n") if line.strip() and not re.fullmatch(MARKER, line)}
        for version in (text, base, one, other)
    )
    return (first | second) - was <= now <= was | first | second and first & second <= now
