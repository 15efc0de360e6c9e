"""The guard's policies, set up as the base of a change had them."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from decisis.guard.code.languages import PLAIN, language_of
from decisis.guard.edit import Edit
from decisis.guard.finding import Finding
from decisis.guard.fixes.learn import learn_fixes
from decisis.guard.locks import applies
from decisis.guard.policies import judge
from decisis.guard.rules.rule import parse_rule
from decisis.insight.check.changes import BINARY, Changed, as_edits
from decisis.insight.check.memory import Memory
from decisis.insight.rules import rules_of
from decisis.store import fixes
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import replace_text
from decisis.store.project import MEMORY, Store, find_store
from decisis.store.settings import Settings

ENGINE_OFF = "CODEVIRA_ENGINE turns every policy off, so no rule was evaluated."


class Bench:
    """`scratch` is a folder for the base's settings and fixes. What cannot be evaluated is added to `errors`."""

    def __init__(self, store: Store, memory: Memory, scratch: str, errors: list[str]) -> None:
        self.store = store
        self.memory = memory
        self.errors = errors
        self._past = Store(store.root, scratch)
        self._past.cache = scratch
        replace_text(os.path.join(scratch, "enforcement.yaml"), memory.enforcement, durable=False)
        self.settings = Settings(self._past)
        self._grounded: dict[Decision, Decision] = {}

    def learn(self, base: str, *, is_head: bool) -> None:
        """Know the fixes up to `base` and no later ones. The project's own cache only ever follows HEAD."""
        if self.settings.mode("fix") == "off" or not base:
            return
        if is_head and os.access(self.store.root, os.W_OK):
            self._past.cache = self.store.cache
        elif os.path.exists(known := os.path.join(self.store.cache, fixes.NAME)):
            shutil.copyfile(known, os.path.join(self._past.cache, fixes.NAME))
        try:
            learn_fixes(self._past, revision=base)
        except Invalid as error:
            self.errors.append(str(error))

    def edits(self, files: list[Changed]) -> list[Edit]:
        """The changed files that some policy has a say in."""
        added = [f.new.path for f in files if f.new and not f.old]
        watched = [f for f in files if any(self._watched(path) and self.owns(path, added) for path in f.paths)]
        return as_edits(self.store, watched, lambda file, why: self.unread(file.paths, why))

    def judge(self, edits: list[Edit], locks: list[Decision] | None = None) -> list[tuple[Edit, list[Finding]]]:
        """By the base's locks, unless others are given."""
        problems: list[str] = []
        judged = judge(self._past, self.settings, lambda path: self.governing(path, locks), edits, problems)
        self.errors += [problem for problem in problems if problem not in self.memory.problems and locks is None]
        return judged

    def governing(self, path: str, locks: list[Decision] | None = None) -> list[Decision]:
        among = self.locks if locks is None else locks
        return [self.with_rules(lock) for lock in among if lock.governs(path, self.store.root)]

    @cached_property
    def locks(self) -> list[Decision]:
        return [lock for lock in self.memory.locks if self.settings.mode("lock", lock.id) != "off"]

    def with_rules(self, lock: Decision) -> Decision:
        if lock.rules is None and lock not in self._grounded:
            self._grounded[lock] = Decision({**lock.fields, "rules": rules_of(self.store, lock)})
        return self._grounded.get(lock, lock)

    def outcome(self, finding: Finding) -> str:
        """Nobody can be asked here, so "ask" blocks."""
        return "warn" if self.settings.mode(finding.policy, finding.source) == "warn" else "block"

    def unread(self, paths: list[str], why: str) -> None:
        """Report a file that could not be judged, unless it is an image or the like, which no rule is about."""
        for path in paths:
            locks = self._ruling(path)
            is_code = language_of(path) is not PLAIN
            named = any(path in lock.patterns(self.store.root) for lock in locks)
            if (locks or self._has_fixes(path)) and (why != BINARY or is_code or named):
                advice = "except it from the rules of " + ", ".join(lock.id for lock in locks) if locks else "review it"
                self.errors.append(f"{path} {why}, so it was not evaluated; put that right, or {advice}.")
                return

    def _ruling(self, path: str) -> list[Decision]:
        return [lock for lock in self.governing(path) if any(self._reaches(r, lock, path) for r in lock.rules or ())]

    def _reaches(self, rule: str, lock: Decision, path: str) -> bool:
        try:
            return applies(parse_rule(rule), lock, path, self.store.root)
        except Invalid:
            return False  # among the memory's problems

    def _watched(self, path: str) -> bool:
        return not in_memory(path) and (any(lock.rules for lock in self.governing(path)) or self._has_fixes(path))

    def _has_fixes(self, path: str) -> bool:
        try:
            return self.settings.mode("fix") != "off" and bool(fixes.fixes_of(self._past, path))
        except Invalid:
            return True  # `judge` reports the damaged cache

    def owns(self, path: str, added: Sequence[str] = ()) -> bool:
        """A project within this one answers for its own files, unless this very change made it."""
        owner = find_store(os.path.dirname(self.store.absolute(path)))
        inner = self.store.relative(owner.root) if owner else None
        return not inner or any(name.startswith(f"{inner}/{MEMORY}/") for name in added)


@contextmanager
def open_bench(store: Store, memory: Memory, errors: list[str]) -> Iterator[Bench]:
    with tempfile.TemporaryDirectory(prefix="decisis-check-") as scratch:
        yield Bench(store, memory, scratch, errors)


def in_memory(path: str) -> bool:
    """The log names what it bans, so no rule reaches it."""
    return MEMORY in path.split("/")
