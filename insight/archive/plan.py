"""What importing an archive would change, worked out before anything is written."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from decisis.guard.loosening import enforcement_loosening, loosened_locks
from decisis.insight.archive import merging
from decisis.insight.archive.inventory import BESIDE, OWN, PRIVATE, PROJECT, Inventory, path_of, without_secrets
from decisis.store.adrs.find import adrs_among, all_adrs
from decisis.store.blobs import digest
from decisis.store.errors import Invalid
from decisis.store.files import read_exact, read_source
from decisis.store.fold import fold
from decisis.store.log import parse_log
from decisis.store.merge.pages import merge_pages
from decisis.store.merge.phases import merge_roadmaps
from decisis.store.options import PERSIST_CONFIG
from decisis.store.project import Store
from decisis.store.settings import Settings

LOG, ENFORCEMENT = f"{OWN}decisions.jsonl", f"{OWN}enforcement.yaml"
_SETTINGS = (ENFORCEMENT, f"{OWN}decisis.toml", PROJECT + PERSIST_CONFIG)
_FOR_GIT = (f"{OWN}.gitignore", f"{OWN}.gitattributes")  # whether a memory is shared is each clone's own choice
_MERGES: dict[str, Callable[[str, str], merging.Merged]] = {
    f"{OWN}roadmap.yaml": partial(merging.merge_records, merge=merge_roadmaps),
    f"{OWN}config.yaml": merging.merge_config,
    f"{PRIVATE}proposals.json": merging.merge_proposals,
}


@dataclass
class Step:
    """One file: its new `text`, or the `rows` to append. `beside` is the archive's text, where not all of it fits."""

    name: str
    before: str | None
    text: str | None = None
    rows: list[str] = field(default_factory=list)
    beside: str | None = None

    @property
    def after(self) -> str:
        return "\n".join([self.before or "", *self.rows]) if self.text is None else self.text

    @property
    def beside_name(self) -> str:
        return f"{self.name}.{digest(self.beside or '')[:8]}{BESIDE}"


class Plan:
    """`source` is the unpacked archive. An agent's import changes no setting of a memory that exists."""

    def __init__(self, store: Store, folder: Path, names: list[str], source: Inventory, *, by_person: bool) -> None:
        self.store, self._source = store, source
        self.is_new = not any(os.path.lexists(path_of(store, name)) for name in (LOG, f"{OWN}config.yaml"))
        self._has_decisions = not self.is_new and bool((read_exact(store.log) or "").strip())
        # Settings that name another folder for the documents would hide those that are here.
        moves = self._has_decisions and Settings(store).layout.docs != source.layout.docs
        self._keeps_settings = not self.is_new and (moves or not by_person)
        self.steps = []
        for name in names:
            _require_room(store, name)
            text = without_secrets(name, (folder / name).read_bytes().decode("utf-8", "surrogateescape"))
            if text is not None and (self.is_new or name not in _FOR_GIT):
                self.steps.append(self._step(name, read_exact(path_of(store, name)), text))

    def loosenings(self) -> list[str]:
        """What it takes away from the locks and modes here, each as "unlocks the lock D..."."""
        if self.is_new:
            return []
        changed = {step.name: step for step in self.steps if step.text is not None or step.rows}
        log = changed.get(LOG) or Step(LOG, read_exact(self.store.log))
        papers = {name.removeprefix(PROJECT): step.after for name, step in changed.items() if name.startswith(PROJECT)}

        def read(paths: list[str]) -> dict[str, str]:
            return {path: papers.get(path) or read_source(self.store.absolute(path)) or "" for path in paths}

        adrs = all_adrs(self.store)
        later = adrs_among(self.store, sorted({*papers, *(adr.path for adr in adrs)}), read)
        before, after = (
            [decision for decision, _ in fold(parse_log(text)[0])] + [adr.as_decision() for adr in records]
            for text, records in ((log.before or "", adrs), (log.after, later))
        )
        found = [f"{how} the lock {lock.id}" for lock, how in loosened_locks(before, after)]
        if before and (modes := changed.get(ENFORCEMENT)):
            found += filter(None, [enforcement_loosening(modes.before or "", modes.after)])
        return found

    def _step(self, name: str, ours: str | None, theirs: str) -> Step:
        step = Step(name, ours)
        safe = ours and without_secrets(name, ours)
        if theirs in (ours, safe):
            return step
        if name in _SETTINGS and self._keeps_settings:
            whole = merging.merge_text(ours or "", theirs) == (ours, True)
        elif name.endswith((".jsonl", ".txt")) and name.startswith((OWN, PRIVATE)) and _are_text(ours, theirs):
            step.rows, whole = merging.new_rows(safe or "", theirs)
            if ours is None:
                step.text, step.rows, whole = theirs, [], True
        elif ours is None:
            step.text, whole = theirs, True
        else:
            text, whole = self._merged(name, ours, theirs) if _are_text(ours, theirs) else (ours, False)
            step.text = None if text == ours else text
        step.beside = None if whole else theirs
        return step

    def _merged(self, name: str, ours: str, theirs: str) -> merging.Merged:
        if name in _MERGES:
            return _MERGES[name](ours, theirs)
        if (paper := name.removeprefix(PROJECT)) in self._source.notes:
            return merging.merge_records(ours, theirs, partial(merge_pages, paper))
        return merging.Merged(ours, False) if name.endswith(".json") else merging.merge_text(ours, theirs)


def _are_text(ours: str | None, theirs: str) -> bool:
    return "\0" not in (ours or "") and "\0" not in theirs


def _require_room(store: Store, name: str) -> None:
    path = path_of(store, name)
    home = os.path.dirname(store.memory) if name.startswith(OWN) else store.root
    base = os.path.realpath(store.private if name.startswith(PRIVATE) else home)
    inner = os.path.relpath(os.path.realpath(path), base).lower().split(os.sep)
    nearest = next(str(own) for own in (Path(path), *Path(path).parents) if os.path.lexists(own))
    if {"..", ".git"} & set(inner) or not (os.path.isfile(path) if nearest == path else os.path.isdir(nearest)):
        raise Invalid(
            f"{nearest} is in the way, or behind a link that leads out of the project, so nothing was imported; "
            "move it and try again."
        )
