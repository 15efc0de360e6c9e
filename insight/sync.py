"""Bringing everything that is derived in step with the log and with git."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache, partial

from decisis.guard.fixes.learn import learn_fixes
from decisis.insight import merges
from decisis.insight.graph.graph import refresh_graph
from decisis.insight.memory.from_codevira import has_live_roadmap, import_working_notes
from decisis.insight.memory.learned import learn_rules
from decisis.insight.memory.outcomes import judge_outcomes
from decisis.insight.rules import rules_of
from decisis.insight.settling import settle_papers
from decisis.store.agents_md import has_codevira_block, update_agents_md
from decisis.store.create import create_store, lost_decisions, restore_log
from decisis.store.disputes import open_disputes
from decisis.store.errors import Invalid
from decisis.store.files import Appender
from decisis.store.index import Index
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor
from decisis.store.owners import shadowed
from decisis.store.peer_files import write_peer_files
from decisis.store.progress import Progress
from decisis.store.project import MEMORY, Store
from decisis.store.settings import Settings
from decisis.store.tracked import ensure_union
from decisis.store.tree import matches_a_file
from decisis.store.words import some
from decisis.store.writer import writing

_BATCH = 1000  # decisions written under one hold of the log's lock, for which other writers wait


@dataclass(frozen=True)
class Synced:
    active: int
    locked: int
    grounded: int  # locks whose rules were worked out and stored
    fixes: int  # fixes newly learned from git
    problems: list[str]
    outcomes: int = 0  # decisions newly marked kept, modified or reverted
    learned_rules: int = 0
    settled: list[str] = field(default_factory=list)  # the files whose merge conflict was settled
    next: str = ""  # what that leaves for a person to do

    @property
    def summary(self) -> str:
        counts = {"locked": self.locked, "given rules now": self.grounded, "new fixes learned from git": self.fixes}
        counts |= {"outcomes marked": self.outcomes, "new learned rules": self.learned_rules}
        parts = [f"Active decisions: {self.active}", *(f"{label}: {n}" for label, n in counts.items() if n)]
        return "\n".join(filter(None, [", ".join(parts) + ".", self.next]))


def initialise(
    store: Store, *, shared: bool, progress: Progress = lambda _: None, more: Callable[[], list[str]] = list
) -> tuple[list[str], int, Synced]:
    """Return the files written, `more`'s among them, the decisions restored from the ledger, and the first sync."""
    had_rules = os.path.exists(store.absolute("AGENTS.md"))
    written = create_store(store, shared=shared) + more()
    # A log that was there may be empty for a reason: the ledger also holds the decisions of other branches.
    restored = restore_log(store) if f"{MEMORY}/decisions.jsonl" in written else 0
    synced = sync(store, progress, judging=False)
    written += ["AGENTS.md"] if os.path.exists(store.absolute("AGENTS.md")) and not had_rules else []
    return written, restored, synced


def sync(store: Store, progress: Progress = lambda _: None, *, judging: bool = True) -> Synced:
    """`judging` appends outcomes and learned rules, which would leave a fresh clone with changes to commit."""
    progress("Reading the log")
    ensure_union(store)
    problems: list[str] = []
    conflicted = merges.derived_in_conflict(store)
    settled = merges.settle_logs(store) + merges.settle_settings(store, problems)
    papers = settle_papers(store)
    settled += papers.files
    # Halfway through a merge HEAD is one side's, and what is judged by it would depend on who merges.
    merging = bool(merges.unfinished(store))
    grounded = 0 if merging else _ground(store, progress)
    problems += [*Settings(store).problems, *papers.problems]
    fixes = outcomes = learned = 0
    try:
        fixes = learn_fixes(store, lambda count: progress(f"Learning fixes: {count} commits read"))
        if judging and not merging:
            outcomes, learned = judge_outcomes(store, progress), learn_rules(store)
        import_working_notes(store)
        refresh_graph(store, progress)
    except Invalid as error:
        problems.append(str(error))
    # Under the log's lock, or this block might replace a newer one.
    with Appender(store.log) if os.access(store.log, os.W_OK) else nullcontext(), open_index(store) as index:
        write_peer_files(index)
        problems = [*index.problems, *problems, *update_agents_md(index)]
    with open_index(store) as index:
        problems += _out_of_step(index)
        counts = index.counts
    problems = list(dict.fromkeys(problems if merging else _lost(store) + problems))
    settled += sorted(set(conflicted) - set(merges.derived_in_conflict(store)))
    return Synced(*counts, grounded, fixes, problems, outcomes, learned, settled, merges.next_step(store, settled))


def _ground(store: Store, progress: Progress) -> int:
    """Store the rules of the locks that have none yet, and return how many those were."""
    with open_index(store) as index:
        bare = [decision for decision in index.locks() if decision.rules is None]
    derived = {}
    for number, decision in enumerate(bare, 1):
        progress(f"Working out rules: {number} of {len(bare)}")
        derived[decision.id] = rules_of(store, decision)
    names = list(derived)
    for start in range(0, len(names), _BATCH):
        with writing(store, Actor("sync")) as writer:
            for name in names[start : start + _BATCH]:
                if (current := writer.index.get(name)).rules is None:
                    writer.amend(current, {"rules": derived[name], "rules_from": "derived"})
    return len(derived)


def _lost(store: Store) -> list[str]:
    lost = lost_decisions(store)
    advice = "unless they belong to another branch, `decisis sync --restore` brings them back"
    return [f"The ledger holds decisions that the log lacks ({some(lost, 5)}); {advice}."] if lost else []


def _out_of_step(index: Index) -> list[str]:
    store, problems = index.store, []
    if disputes := len(open_disputes(index)):
        problems.append(f"Disagreements between branches: {disputes}. The stricter value holds; see `decisis inbox`.")
    if has_codevira_block(store):
        problems.append(
            "decisis does not keep Codevira's block in AGENTS.md current; delete it once you have switched."
        )
    if has_live_roadmap(store):
        problems.append("Codevira keeps this project's roadmap under your home folder; `decisis import` brings it in.")
    problems += [said for _, said in shadowed(store, index.locks())]
    present = cache(partial(matches_a_file, store))
    return problems + [
        f"The lock {lock.id} guards nothing, since no file matches {', '.join(lock.paths)}; "
        f"move it with `decisis amend {lock.id} --file PATH`, or retire it."
        for lock in index.locks()
        if not any(map(present, lock.patterns(store.root)))
    ]
