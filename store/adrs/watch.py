"""Whether the ADRs are still as they were last read. This is all of them that the hook loads while they are."""

from __future__ import annotations

import os

from decisis.store.files import read_cached, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.project import Store

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rst", ".adoc", ".asciidoc")
NEAR, FAR = "adrs-near-2.json", "adrs-far-2.json"


def adrs_version(store: Store, *, far: bool = False) -> str:
    """A value that differs after any change to an ADR.

    The near watch is the records, their folders, the places where a first one is likely to appear, and git's reflog,
    which moves when a pull brings one anywhere. The far watch adds every other folder of a project of ordinary size.
    """
    near = read_cached(os.path.join(store.cache, NEAR))
    if _holds(store, near) and (not far or _holds(store, read_cached(os.path.join(store.cache, FAR)))):
        return str(near["version"])
    from decisis.store.adrs.find import survey

    return survey(store)[1]


def is_sure(store: Store) -> bool:
    """Whether every folder is watched and none has changed, so that a walk would find nothing new."""
    near, far = (read_cached(os.path.join(store.cache, name)) for name in (NEAR, FAR))
    return bool(far.get("whole")) and _holds(store, near) and _holds(store, far)


def watched_paths(store: Store) -> list[str]:
    """The files and folders of the near watch, for a caller that polls."""
    adrs_version(store)
    near = read_cached(os.path.join(store.cache, NEAR))
    return [*near.get("stamps", ()), *near.get("listings", ())]


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The subfolders and the documents in a folder. Links to folders are not followed."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return [], []
    folders = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    return folders, [entry.name for entry in entries if entry.name.lower().endswith(SUFFIXES)]


def _holds(store: Store, watch: dict[str, Any]) -> bool:
    if watch.get("root") != store.root:
        return False
    # A folder's own stamp moves whenever an editor saves any file in it, so near folders are compared by their names.
    return all(stamp(path) == seen for path, seen in watch["stamps"].items()) and all(
        stamp(folder) == watch.get("listed_at", {}).get(folder) or list(listing(folder)) == seen
        for folder, seen in watch["listings"].items()
    )
