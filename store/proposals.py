"""What `decisis adopt` proposed, and how people answered.

Proposals wait in the private folder, where no hook or agent reads them. Answers are part of the memory, so that a
teammate's clone has them too. An answer names its proposal by a hash, and holds none of its text.
"""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from decisis.store import clock
from decisis.store.errors import Invalid
from decisis.store.files import Appender, read_exact, replace_text
from decisis.store.formats import marked, read_known, require_known
from decisis.store.project import Store
from decisis.store.redact import redact_all
from decisis.store.tracked import TrackedLog, ensure_union

Answer = Literal["accepted", "rejected"]


@dataclass
class Evidence:
    """Lines `line` to `last` of a file, or a commit with its message and the lines that it changed in `path`."""

    path: str = ""
    line: int = 0
    last: int = 0
    commit: str = ""
    message: str = ""
    start: int = 1  # the number of the excerpt's first line
    excerpt: str = ""  # of a commit, each line starts with its sign

    @property
    def place(self) -> str:
        return f"commit {self.commit[:10]}" if self.commit else f"{self.path}:{self.line}"


@dataclass
class Check:
    """One rule against the code as `adopt` found it. `passes` is None where there was no time to find out."""

    rule: str
    passes: bool | None
    count: int = 0  # of the lines that go against it
    breaks: list[str] = field(default_factory=list)  # the first few, as "path:line  code"


@dataclass
class Proposal:
    """A decision, or with the source "comment" a fence on `paths[0]` whose reason is `text`."""

    id: str  # from what it is about, never from where that stands
    source: str
    text: str
    why: str
    evidence: list[Evidence]
    score: float
    paths: list[str] = field(default_factory=list)
    symbol: str = ""
    rules: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    about: list[str] = field(default_factory=list)  # a decision that has all these words has settled the matter

    @property
    def is_fence(self) -> bool:
        return self.source == "comment"

    @property
    def target(self) -> str:
        """What it governs, in words that `fence add` also takes."""
        return ", ".join(self.paths) + (f":{self.symbol}" if self.symbol else "") or "whole project"

    @property
    def passes(self) -> bool | None:
        """Whether today's code passes its rules. None where it has none, or one was not evaluated."""
        results = {check.passes for check in self.checks}
        return False if False in results else True if results == {True} else None


def proposals_file(store: Store) -> str:
    return os.path.join(store.private, "proposals.json")


def answers_file(store: Store) -> str:
    return os.path.join(store.memory, "adopt", "answers.jsonl")


def reviewing(store: Store) -> Appender:
    """The lock under which proposals are answered, so that two windows cannot accept one twice."""
    return Appender(os.path.join(store.private, "proposals.lock"))


def save_proposals(store: Store, proposals: list[Proposal]) -> None:
    read_known("proposals", proposals_file(store))
    record = marked("proposals", {"created": clock.now(), "proposals": [asdict(each) for each in proposals]})
    replace_text(proposals_file(store), json.dumps(redact_all(record)))


def waiting_proposals(store: Store) -> list[Proposal]:
    """Best first. A file that cannot be read holds none: `adopt` makes it again."""
    record = read_known("proposals", proposals_file(store))
    try:
        found = [proposal_of(item) for item in record["proposals"]]
    except (KeyError, TypeError):
        return []
    done = answered(store) if found else set()
    return [proposal for proposal in found if proposal.id not in done]


def proposal_of(item: dict[str, Any]) -> Proposal:
    evidence, checks = [Evidence(**each) for each in item["evidence"]], [Check(**each) for each in item["checks"]]
    return Proposal(**{**item, "evidence": evidence, "checks": checks})


def answered(store: Store) -> set[str]:
    """The ids that a person has accepted or rejected. A bad line, such as a conflict marker, costs only itself."""
    return set(map(_id_on, (read_exact(answers_file(store)) or "").split("\n"))) - {""}


def add_answer(store: Store, proposal: Proposal, answer: Answer) -> None:
    path = _writable(store)
    ensure_union(store)
    line = marked("answer", {"id": proposal.id, "answer": answer, "source": proposal.source, "ts": clock.now()})
    with TrackedLog(store, path) as file:
        file.append([json.dumps(line)])


def _writable(store: Store) -> str:
    path = answers_file(store)
    if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(store.memory), "")):
        raise Invalid(f"{path} is behind a link that leads out of the memory; replace the link with the file itself.")
    return path


def _id_on(line: str) -> str:
    try:
        record = json.loads(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return ""
    require_known("answer", record, "adopt/answers.jsonl")
    return str(record.get("id", "")).upper() if isinstance(record, dict) else ""
