"""What became of the lines that recorded changes wrote."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import pygit2

from decisis.insight.questions.lines import Lines, lines_of
from decisis.insight.questions.origins import origins
from decisis.insight.questions.past import Past
from decisis.insight.questions.versions import is_written, later_changes, old_path, on_disk
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.redact import redact
from decisis.store.tree import CommitTree

if TYPE_CHECKING:
    from decisis.store.ledger import Event


@dataclass
class Fate:
    """Counts of one change's lines."""

    change: Event
    written: int
    kept: int = 0  # to the end of the changes that were asked about
    in_git: int = 0  # at HEAD
    pending: bool = False  # no commit has had the chance to take or leave them


def fates(events: Events, changes: list[Event], progress: Progress) -> list[Fate]:
    """Of the changes, oldest first, that wrote lines and have their snapshots."""
    past, found = Past(events, changes[0]["at"] if changes else None), {}
    for number, change in enumerate(changes):
        if number % 200 == 0:
            progress(f"Reading change {number + 1:,} of {len(changes):,}")
        if is_written(change) and (written := _written(past, change)):
            found[change["id"]] = Fate(change, written)
    head, files = _head(past), by_file(changes)
    kept: Counter[str] = Counter()
    in_git: Counter[str] = Counter()
    names = {path: _name_now(past, own[-1]) for path, own in files.items()}
    for number, (path, own) in enumerate(files.items()):
        progress(f"Following the lines of file {number + 1:,} of {len(files):,}")
        just_after = {**own[-1], "n": own[-1]["n"] + 1}
        kept.update(_count(past, path, past.lines(own[-1], "after") or (), just_after))
    committed = {name: _committed(head, name) for name in {*names, *names.values()}} if head else {}
    for name, lines in committed.items():
        in_git.update(_count(past, name, lines, None))
    for path, own in files.items():
        dirty = not head or committed[names[path]] != lines_of(on_disk(past.store, names[path]).text)
        taken = max((n for n, change in enumerate(own) if in_git[change["id"]]), default=-1)
        for number, fate in ((n, found[c["id"]]) for n, c in enumerate(own) if c["id"] in found):
            fate.kept, fate.in_git = (min(fate.written, count[fate.change["id"]]) for count in (kept, in_git))
            fate.pending = dirty and number > taken and (not head or fate.change["at"] >= _moment(head))
    return list(found.values())


def by_file(changes: list[Event]) -> dict[str, list[Event]]:
    """Each file's changes under its last name."""
    files: dict[str, list[Event]] = {}
    for change in changes:
        path = change["data"]["path"]
        earlier = files.pop(old_path(change), []) if old_path(change) != path else []
        files.setdefault(path, []).extend([*earlier, change])
    return files


def _written(past: Past, change: Event) -> int:
    """Leaving out what it only moved or reformatted."""
    found = past.match(change)
    sources = [found.inherited, *(donor.inherited for donor in past.donors(change))] if found else []
    return sum(set(lines) == {None} for lines in zip(*sources, strict=True))


def _count(past: Past, path: str, lines: Lines, before: Event | None) -> Counter[str]:
    found = origins(past, path, lines, before=before).values() if lines else ()
    return Counter(name for name, _ in {(origin.change["id"], origin.line) for origin in found if origin.change})


def _name_now(past: Past, change: Event) -> str:
    path = str(change["data"]["path"])
    gone = on_disk(past.store, path).text is None and change["data"].get("action") != "deleted"
    return [path, *(later["data"]["path"] for later in (later_changes(past.events, change) if gone else ()))][-1]


def _head(past: Past) -> CommitTree | None:
    if past.repository is None or past.repository.head_is_unborn:
        return None
    return CommitTree(past.store, past.repository.head.peel(pygit2.Commit))


def _committed(head: CommitTree, path: str) -> Lines:
    return lines_of(redact(head.read(path) or ""))


def _moment(head: CommitTree) -> str:
    return datetime.fromtimestamp(head.commit.commit_time, UTC).isoformat(timespec="microseconds")
