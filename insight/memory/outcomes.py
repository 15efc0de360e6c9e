"""What became of each decision in the commits that followed it."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from decisis.guard.code.source import Source
from decisis.guard.edit import Edit
from decisis.guard.locks import applies, broken_locks, narrowed, survey
from decisis.guard.rules.rule import parse_rule
from decisis.insight.memory.past_files import Change, PastFiles
from decisis.store import clock, log
from decisis.store.deadline import TooSlow
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import Appender, read_cached, write_cached
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.tree import open_repository
from decisis.store.writer import writing

_MOST_FILES, _MOST_VERSIONS = 100, 5  # for one decision, and for one of its files
_BATCH = 1000  # marks written under one hold of the lock, for which other writers wait
_CACHE = "outcomes-2.json"


def judge_outcomes(store: Store, progress: Progress = lambda _: None) -> int:
    """Mark each decision that a commit has followed, and return how many marks changed.

    "reverted": HEAD breaks a rule that an earlier version kept. "modified": the rules hold, but the lines that they
    protect have changed, or, for guidance, its files have. "kept": neither.
    """
    repository = open_repository(store)
    if repository is None or repository.head_is_unborn:
        return 0
    with open_index(store) as index:
        active = [d for d in index.newest() if not d.source and clock.parse(d.created)]
    head = str(repository.head.target)
    judged = read_cached(os.path.join(store.cache, _CACHE))
    if all(judged.get("head") == head and str(judged.get(d.id)).startswith(f"{d.version} ") for d in active):
        return 0
    past = PastFiles(store, repository, list(map(_born, active)))
    judge, found, seen = _Judge(store, past), {}, {}
    # Decisions on the same files follow each other, so that a version is read as code once.
    for count, decision in enumerate(sorted(active, key=lambda d: d.paths), 1):
        if count % 20 == 1:
            progress(f"Judging outcomes: {count} of {len(active)}")
        born = _born(decision)
        names = dict.fromkeys(name for pattern in decision.patterns(store.root) for name in past.matching(pattern))
        files = dict(islice(((n, changes) for n in names if (changes := past.changes(n, born))), _MOST_FILES))
        later = past.newest > born or any(len(changes) > 1 for changes in files.values())
        seen[decision.id] = zlib.crc32(repr((later, files)).encode())
        if judged.get(decision.id) != f"{decision.version} {seen[decision.id]}":
            outcome, why = judge.outcome(decision, files)
            if (later or outcome != "kept") and outcome != decision.fields.get("outcome"):
                found[decision.id] = (outcome, why)
    versions, marks = {decision.id: decision.version for decision in active}, list(found.items())
    for start in range(0, len(marks), _BATCH):
        progress(f"Marking outcomes: {start + 1} of {len(marks)}")
        versions |= _mark(store, head, dict(marks[start : start + _BATCH]))
    write_cached(store.cached(_CACHE), {"head": head, **{name: f"{versions[name]} {seen[name]}" for name in seen}})
    return len(found)


def _born(decision: Decision) -> float:
    moment = clock.parse(decision.created)
    return moment.timestamp() if moment else 0


class _Judge:
    def __init__(self, store: Store, past: PastFiles) -> None:
        self._store, self._text = store, past.text
        self._source = lru_cache(50)(lambda name, blob: Source(name, past.text(blob) or ""))

    def outcome(self, decision: Decision, files: dict[str, list[Change]]) -> tuple[str, str]:
        store, outcome = self._store, ("kept", "nothing that it protects has changed")
        for name, changes in files.items():
            now, sampled = changes[0].after, [*changes[-2:], *changes[: _MOST_VERSIONS - 2]]
            earlier = [blob for blob in dict.fromkeys(change.before for change in sampled) if blob != now]
            for before in earlier if decision.rules else ():
                if broken := broken_locks(store, Edit(name, self._text(before), self._text(now)), [decision], []):
                    return "reverted", f"{name} breaks `{broken[0].rule}`"
            is_named = name in decision.patterns(store.root)
            if is_named and not now.strip("0") and not os.path.exists(store.absolute(name)):
                return "modified", f"{name} is gone"
            if outcome[0] == "kept":
                kept = (self._protected(decision, name, blob) for blob in earlier if self._text(blob) is not None)
                if any(lines and lines != self._protected(decision, name, now) for lines in kept):
                    outcome = "modified", f"what it protects in {name} has changed"
        return outcome

    def _protected(self, decision: Decision, name: str, blob: str) -> list[str]:
        """The lines that its rules hold on, without layout; the whole file for guidance on named files."""
        if not decision.rules:
            return (self._text(blob) or "").split() if decision.paths else []
        source, lines = self._source(name, blob), []
        for written in decision.rules:
            # Doctor names a rule that cannot be read, or checked in time.
            with suppress(Invalid, TooSlow):
                if applies(rule := narrowed(parse_rule(written), decision), decision, name, self._store.root):
                    lines += ["".join(source.line(line).split()) for line in survey(rule, source)[0]]
        return sorted(lines)


def _mark(store: Store, head: str, found: dict[str, tuple[str, str]]) -> dict[str, str]:
    """Return the new version of each decision."""
    with writing(store, Actor("sync")) as writer:
        marked = [writer.amend(writer.index.get(name), {"outcome": mark}, why) for name, (mark, why) in found.items()]
    rows = [
        {"ts": clock.now(), "decision_id": name, "outcome_type": mark, "git_ref": head[:12], "delta_summary": why}
        for name, (mark, why) in found.items()
    ]
    with Appender(os.path.join(store.memory, "outcomes.jsonl")) as file:
        file.append(list(map(log.dump, rows)))
    return {decision.id: decision.version for decision in marked}
