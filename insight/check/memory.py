"""A project's locks and modes as one revision has them."""

import copy
import os
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import Any

from decisis.guard.loosening import enforcement_loosening, loosened_locks
from decisis.insight.check.adrs import adrs_at
from decisis.insight.check.changes import DISK, INDEX
from decisis.insight.check.git import blobs
from decisis.insight.check.report import Loosening
from decisis.insight.rules import unreadable_rules
from decisis.store.decision import Decision
from decisis.store.files import read_exact
from decisis.store.fold import fold
from decisis.store.git import git_prefix, text_of
from decisis.store.log import parse_log, read_store_log
from decisis.store.project import MEMORY, Store
from decisis.store.settings_files import parse_enforcement

FILES = ("decisions.jsonl", "enforcement.yaml")


class Memory:
    """`revision` is a commit, `INDEX`, `DISK`, or empty before the first commit."""

    def __init__(self, store: Store, revision: str) -> None:
        log, enforcement = (None if data is None else text_of(data) for data in _read(store, revision))
        self.present = log is not None
        self.enforcement = enforcement or ""
        self.lines, self._unread, self._logged = _parsed(log or "")
        if log is None and revision == DISK:
            self._unread = read_store_log(store)[1]  # a log that is lost or out of reach is not an empty one
        self.adrs = adrs_at(store, revision)

    def with_log_of(self, disk: "Memory") -> "Memory":
        """Private memory is in no commit, and holds as it is on disk. So do the ADRs that git has not seen."""
        mixed, known = copy.copy(disk), {adr.source for adr in self.adrs if adr.binding}
        mixed.adrs = [adr for adr in self.adrs if adr.binding] + [adr for adr in disk.adrs if adr.source not in known]
        return mixed

    @property
    def decisions(self) -> list[Decision]:
        return [*self._logged(), *self.adrs]

    @property
    def locks(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.binding]

    @cached_property
    def problems(self) -> list[str]:
        """A sentence for each log line, mode and rule that fails to load."""
        problems = list(self._unread)
        parse_enforcement(self.enforcement, problems)
        return problems + [f"{name}: {error}" for name, error in unreadable_rules(self.locks)]

    def loosened_in(self, later: "Memory") -> list[Loosening]:
        found = [
            Loosening(lock.source or "decisions.jsonl", lock.id, f"{how} the lock {lock.id}", lock.text)
            for lock, how in loosened_locks(self.decisions, later.decisions)
        ]
        if lowered := enforcement_loosening(self.enforcement, later.enforcement):
            found.append(Loosening("enforcement.yaml", "", lowered, ""))
        return found


@lru_cache(2)
def _parsed(log: str) -> tuple[list[dict[str, Any]], list[str], Callable[[], list[Decision]]]:
    """Most changes leave the log alone, so their revisions share one reading of it."""
    lines, unread = parse_log(log)
    return lines, unread, cache(lambda: [decision for decision, _ in fold(lines)])


def _read(store: Store, revision: str) -> list[bytes | None]:
    if revision == DISK:
        texts = [read_exact(os.path.join(store.memory, name)) for name in FILES]
        return [None if text is None else text.encode("utf-8", "surrogateescape") for text in texts]
    names = [f"{'' if revision == INDEX else revision}:{git_prefix(store)}{MEMORY}/{name}" for name in FILES]
    found = blobs(store.checkout or store.root, names) if revision else {}
    return [found.get(name) for name in names]
