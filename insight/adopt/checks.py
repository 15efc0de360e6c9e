"""A proposal's rules against today's code."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from functools import cached_property

from decisis.guard.code.languages import language_of
from decisis.guard.code.manifests import is_manifest
from decisis.guard.code.terms import anchor
from decisis.guard.locks import applies, kind_module, narrowed
from decisis.guard.rules.rule import PATTERNS, Rule, parse_rule
from decisis.insight.adopt.project import MAX_FILE_CHARACTERS, Project
from decisis.insight.adopt.wording import MOST_COUNTED, as_decision
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.proposals import Check, Proposal
from decisis.store.words import shorten

MAX_SECONDS = 15  # for all the rules of a run
_SHOWN = 3


class Checker:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._deadline = time.monotonic() + MAX_SECONDS

    def check(self, proposal: Proposal) -> None:
        """Fill in `checks`, and drop each rule that would stop nothing: it cannot be read, or holds on no line."""
        decision = as_decision(proposal)
        checks = (self._check(decision, text) for text in proposal.rules)
        proposal.checks = [check for check in checks if check]
        proposal.rules = [check.rule for check in proposal.checks]

    def _check(self, decision: Decision, text: str) -> Check | None:
        try:
            rule = parse_rule(text)
        except Invalid:
            return None
        check, held = Check(str(rule), True), False
        rule = narrowed(rule, decision)
        needs_a_line = rule.kind not in ("forbid", "no-import") and rule.op != "banned"
        for name in self._governed(decision, rule):
            if check.count >= MOST_COUNTED:
                break
            if time.monotonic() > self._deadline and not needs_a_line:
                check.passes = check.passes and None
                break
            if self._may_hold(name, rule):
                source = self.project.source(name)
                holds, breaks = kind_module(rule).survey(rule, source)
                held = held or bool(holds)
                lines = sorted(set(breaks))
                check.breaks += [f"{name}:{line}  {shorten(source.line(line), 120)}" for line in lines]
                check.count += len(lines)
                check.passes = not check.count
        del check.breaks[_SHOWN:]
        return check if held or not needs_a_line else None

    def _governed(self, decision: Decision, rule: Rule) -> Iterator[str]:
        """The files that the guard would judge, examples and vendored code too."""
        root = self.project.store.root
        named = decision.paths and all(os.path.isfile(self.project.store.absolute(path)) for path in decision.paths)
        for name in decision.paths if named else self._listing if rule.kind == "dependency" else self._judged:
            if decision.governs(name, root) and applies(rule, decision, name, root):
                yield name

    @cached_property
    def _judged(self) -> list[str]:
        return [name for name in self.project.everything if language_of(name).name != "plain" or is_manifest(name)]

    @cached_property
    def _listing(self) -> list[str]:
        """Those that can ask for a package."""
        scripts = ("shell", "docker", "yaml")
        return [name for name in self._judged if is_manifest(name) or language_of(name).name in scripts]

    def _may_hold(self, name: str, rule: Rule) -> bool:
        """Parsing is the cost, so a file must first have the rule's word, and not only inside a longer one."""
        text = self.project.source(name).plain if len(self.project.read(name)) <= MAX_FILE_CHARACTERS else ""
        if rule.kind not in ("forbid", "dependency", "no-import") or rule.subject in PATTERNS:
            return bool(text)
        words = map(anchor, [rule.target] if rule.kind == "no-import" else rule.terms)
        return any(word in text and (len(word) > 4 or re.search(rf"\b{word}\b", text)) for word in words)
