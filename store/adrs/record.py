"""One ADR as its file has it, and as the `Decision` that everything above the store sees."""

from __future__ import annotations

from decisis.store.decision import Decision

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Adr:
    """Lines count from 1, and are 0 where the file has no such line."""

    path: str
    id: str
    number: int | None
    title: str
    status: str  # proposed, accepted, rejected, deprecated, superseded or unknown
    states_status: bool
    date: str
    decision: str  # the first paragraph of its Decision section
    context: str
    alternatives: list[str]
    applies_to: list[str]
    tags: list[str]
    locked: bool
    rules: list[str] | None
    rules_derived: bool
    symbol: str
    revisit_if: str
    reaffirmed: str
    superseded_by: int | None  # the successor's number
    successor: str  # as the file names it, and once `choose` has run its id, if the project has it
    predecessors: list[str]  # likewise
    title_line: int
    status_line: int
    applies_to_lines: list[int]  # one for each pattern
    problems: list[tuple[int, str]]  # a line, and what is wrong with it; `warnings` makes sentences of them
    shape: int  # how much it looks like an ADR, from 0 to 3
    words: str  # more of its text, for search
    version: str

    def __init__(self, values: dict[str, Any]) -> None:
        self.__dict__.update(values)

    @property
    def in_force(self) -> bool:
        """Some projects state no status, and keep only the records that hold."""
        return self.status == "accepted" or (self.status == "unknown" and not self.states_status)

    @property
    def warnings(self) -> list[str]:
        return [f"{self.path} line {line} {cause}." for line, cause in self.problems]

    @property
    def text(self) -> str:
        """A Decision section often opens with words that mean little without the title."""
        if self.title.lower().rstrip(".…") in self.decision[: len(self.title) + 30].lower():
            return self.decision
        return f"{self.title}: {self.decision}" if self.decision else self.title

    def as_decision(self) -> Decision:
        fields = {
            "id": self.id,
            "_source": self.path,
            "title": self.title,
            "adr_status": "accepted" if self.in_force else self.status,
            "ts": self.date,
            "decision": self.text,
            "context": self.context or None,
            "file_path": self.applies_to[0] if self.applies_to else None,
            "file_paths": self.applies_to if self.applies_to[1:] else None,
            "symbol": self.symbol or None,
            "tags": self.tags,
            "do_not_revert": self.locked,
            "rules": self.rules,
            "rules_from": "derived" if self.rules_derived else "stated",
            "alternatives_considered": self.alternatives,
            "would_re_examine_if": self.revisit_if or None,
            "reaffirmed_at": self.reaffirmed or None,
            "supersedes": self.predecessors[0] if self.predecessors else None,
            "superseded_by": self.successor or None,
            "is_superseded": self.status == "superseded",
            "is_outdated": self.status == "deprecated",
            "_words": self.words,
            "_heads": [self.version],
        }
        return Decision(fields)
