"""An Inbox item with everything that a person needs to settle it."""

from __future__ import annotations

import contextlib
import difflib
import re
from dataclasses import dataclass
from typing import Literal

from decisis.guard.rules.rule import parse_rule
from decisis.insight.decisions import Draft
from decisis.store.deadline import TooSlow, within
from decisis.store.decision import Decision
from decisis.store.errors import Invalid, NotFound
from decisis.store.inbox import Inbox, Item
from decisis.store.index import Index
from decisis.store.indexer import open_index
from decisis.store.project import Store

_DIFF_SECONDS = 0.5
Action = Literal["uphold", "allow", "replace", "false-alarm", "restore", "approve"]
_WISHES = {"unlock": "unlock", "outdate": "retire", "supersede": "replace", "amend": "change"}


@dataclass(frozen=True)
class Reason:
    """One broken rule. `source` is a decision's id, for the policy "fix" a commit, and for "blast" a symbol."""

    policy: str
    source: str
    rule: str
    meaning: str
    line: int
    removed: bool  # `line` counts in the text before the edit
    code: str
    why: str


@dataclass(frozen=True)
class DiffLine:
    """`sign` is " ", "-", "+", or "@" for a gap. `old` and `new` are line numbers in the file."""

    sign: str
    old: int | None
    new: int | None
    text: str


@dataclass(frozen=True)
class Case:
    item: Item
    title: str
    decisions: list[Decision]
    reasons: list[Reason]
    diff: list[DiffLine]
    command: str  # the shell command behind the edit, if any
    request_reason: str
    proposal: Draft | None  # what a request would change
    actions: list[Action]  # "uphold" also declines a request and dismisses anything else


def waiting(store: Store) -> list[Case]:
    """Newest first."""
    with open_index(store) as index:
        return [case_of(index, item) for item in Inbox(store).items()]


def find_case(store: Store, name: str) -> Case:
    with open_index(store) as index:
        return case_of(index, Inbox(store).get(name))


def case_of(index: Index, item: Item) -> Case:
    content = item.content()
    decisions = []
    for name in item.decision_ids:
        with contextlib.suppress(NotFound):  # it may be on another branch
            decisions.append(index.get(name))
    findings = item.data.get("findings", [])
    details = content.get("findings") or [{"code": "", "why": ""}] * len(findings)
    reasons = [
        Reason(f["policy"], f["source"], f["rule"], _meaning(f["rule"]), f["line"], f["removed"], d["code"], d["why"])
        for f, d in zip(findings, details, strict=True)
    ]
    return Case(
        item,
        _title(item, reasons, decisions),
        decisions,
        reasons,
        diff_lines(content.get("before") or "", content.get("after") or "", content.get("start", 1)),
        content.get("command") or "",
        content.get("reason") or "",
        Draft(**content["draft"]) if content.get("draft") else None,
        _actions(item, decisions),
    )


def _title(item: Item, reasons: list[Reason], decisions: list[Decision]) -> str:
    if item.kind == "request":
        wish = f"{item.agent} asks to {_WISHES[item.data['action']]} {item.data['decision']}"
        state = _overtaken(item, decisions)
        return f"{wish}, which is already {state}" if state else wish
    if item.kind == "tamper":
        return f"{item.agent} was stopped: {reasons[0].why or 'it touched the guard'}"
    verb = "broke a rule in" if item.kind == "slip" else "was stopped in"
    return f"{item.agent} {verb} {item.path}"


def _overtaken(item: Item, decisions: list[Decision]) -> str | None:
    """What has become of a request's decision, where that leaves nothing to approve."""
    for decision in decisions:
        if not decision.active:
            return "replaced" if decision.status == "superseded" else "retired"
        if not decision.locked and item.data["action"] != "amend":
            return "unlocked"
    return None


def _actions(item: Item, decisions: list[Decision]) -> list[Action]:
    active = any(decision.active for decision in decisions)
    if item.kind == "request":
        return ["uphold", "approve"] if active and not _overtaken(item, decisions) else ["uphold"]
    restore: list[Action] = ["restore"] if item.data.get("landed") and not item.data.get("guessed") else []
    if item.kind == "tamper":
        return [*restore, "uphold"]
    replace: list[Action] = ["replace"] if active else []
    return [*restore, "uphold", "allow", *replace, "false-alarm"]


def _meaning(rule: str) -> str:
    try:
        return parse_rule(rule).describe()
    except Invalid:
        return rule


def diff_lines(before: str, after: str, start: int) -> list[DiffLine]:
    lines = []
    old = new = 0
    for line in _hunks(before.splitlines(), after.splitlines()):
        if line.startswith("@@"):
            old, new = (max(1, int(number)) + start - 1 for number in re.findall(r"[-+](\d+)", line)[:2])
            lines.append(DiffLine("@", None, None, ""))
            continue
        lines.append(DiffLine(line[0], None if line[0] == "+" else old, None if line[0] == "-" else new, line[1:]))
        old += line[0] != "+"
        new += line[0] != "-"
    return lines[1:]


def _hunks(old: list[str], new: list[str]) -> list[str]:
    """Matching the lines of a long rewrite takes quadratic time, so it is then shown as replaced whole."""
    try:
        return within(_DIFF_SECONDS, lambda: list(difflib.unified_diff(old, new, n=4, lineterm=""))[2:])
    except TooSlow:
        return ["@@ -1 +1 @@", *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
