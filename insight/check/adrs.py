"""The ADRs as a revision has them, and those that a change touches."""

import os

from decisis.insight.check.changes import DISK, INDEX, Changed
from decisis.insight.check.git import blobs, git
from decisis.insight.check.report import Governing
from decisis.store.adrs.find import adrs_among, all_adrs
from decisis.store.decision import Decision
from decisis.store.git import git_prefix, text_of
from decisis.store.project import Store


def adrs_at(store: Store, revision: str) -> list[Decision]:
    """`revision` is as for `Memory`."""
    if revision == DISK:
        return [adr.as_decision() for adr in all_adrs(store)]
    if not (revision and store.checkout):
        return []
    checkout, prefix = store.checkout, git_prefix(store)
    listing = ("ls-files", "--stage") if revision == INDEX else ("ls-tree", "-r", revision)
    objects = {}
    for entry in os.fsdecode(git(checkout, *listing, "-z", "--", f":(literal){prefix}" if prefix else ".")).split("\0"):
        header, _, path = entry.partition("\t")
        if header.startswith("100"):
            objects[path.removeprefix(prefix)] = header.split()[1 if revision == INDEX else 2]

    def read(paths: list[str]) -> dict[str, str]:
        stored = blobs(checkout, [objects[path] for path in paths])
        return {path: text_of(stored.get(objects[path], b"")) for path in paths}

    return [adr.as_decision() for adr in adrs_among(store, list(objects), read)]


def governing(store: Store, adrs: list[Decision], files: list[Changed]) -> list[Governing]:
    """Each ADR in force whose Applies To covers a changed file, locked or not."""
    paths = list(dict.fromkeys(path for file in files for path in file.paths))
    scoped = (adr for adr in adrs if adr.active and adr.paths)
    touched = (
        (adr, [path for path in paths if path != adr.source and adr.governs(path, store.root)]) for adr in scoped
    )
    return [Governing(adr.id, adr.source, adr.text, covered) for adr, covered in touched if covered]
