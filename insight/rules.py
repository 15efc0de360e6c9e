"""A decision's rules against the code as it is now."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from decisis.guard.code.source import Source
from decisis.guard.code.terms import anchor, plain
from decisis.guard.derive.derive import derive_rules
from decisis.guard.locks import MAX_SURVEY_SECONDS, applies, narrowed, survey
from decisis.guard.rules.rule import Rule, parse_rule
from decisis.store.deadline import Clock, TooSlow
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.tree import WorkTree, matches_a_file, trees_at_birth

_NEED_A_LINE = ("keep", "value", "order", "pin")
_QUICKLY_PARSED = 500  # characters


@dataclass(frozen=True)
class Place:
    path: str
    line: int
    code: str


@dataclass
class RuleStatus:
    rule: str
    meaning: str = ""
    error: str = ""  # why the rule cannot be read
    files: int = 0  # how many files it covers
    holds: list[Place] = field(default_factory=list)  # the lines that it protects
    breaks: list[Place] = field(default_factory=list)  # lines that go against it already; only new ones are stopped
    skipped: list[str] = field(default_factory=list)  # files on which it ran out of time


def rules_of(store: Store, decision: Decision) -> list[str]:
    """The stored rules, or those of a hand-written or Codevira decision, grounded in the code of its own time."""
    if decision.rules is not None:
        return decision.rules
    trees = trees_at_birth(store, decision)
    patterns = decision.patterns(store.root)
    tree = next((tree for tree in trees if any(tree.names(pattern) for pattern in patterns)), trees[-1])
    return derive_rules(decision, tree)


def unreadable_rules(locks: list[Decision]) -> list[tuple[str, str]]:
    """For each stored rule that fails to load, its decision's id and the cause."""
    return [(lock.id, status.error) for lock in locks for status in map(_read, lock.rules or ()) if status.error]


def in_force(decision: Decision) -> str:
    """One sentence on what the guard does for a decision."""
    if decision.status in ("proposed", "rejected", "unknown"):
        return f"Not in force: its status is {decision.status}. A person accepts it with `decisis adr accept`."
    if decision.source and decision.rules is None and not decision.binding:
        if not decision.active:
            return f"Not in force: it is {decision.status}."
        shown = "when they edit its files" if decision.paths else "in the brief and in search"
        return f"Guidance only: agents are shown it {shown}. `decisis lock` gives it rules."
    if decision.rules is None:
        return "Its rules are not stored yet; `decisis sync` works them out."
    if not decision.rules:
        return "Guidance only: agents are shown it, and it stops no edit."
    meanings = "; ".join(status.meaning or status.error for status in map(_read, decision.rules))
    if decision.binding:
        return f"Rules in force: {meanings}."
    return f"Guidance only while it is {'unlocked' if decision.active else decision.status}. Its rules: {meanings}."


def cautions(store: Store, decision: Decision, *, quick: bool = False) -> list[str]:
    """Why a decision that was just written may guard less than its author expects.

    Parsing costs about 2 ms a kilobyte, so `quick` only looks whether a longer file has a rule's words at all.
    """
    if not decision.active:
        return []
    patterns = decision.patterns(store.root)
    found = [f"{pattern} matches no file yet." for pattern in patterns if not matches_a_file(store, pattern)]
    if all(os.path.isfile(store.absolute(pattern)) for pattern in patterns):
        found += [
            f"'{rule}' holds on no line of {decision.where} today; check its spelling and the code."
            for rule in _idle_rules(store, decision, quick)
        ]
    if decision.locked and (mode := Settings(store).mode("lock", decision.id)) in ("off", "warn"):
        found.append(
            f"The lock mode is {mode}, so no edit is stopped; see .codevira/enforcement.yaml and CODEVIRA_* variables."
        )
    return found


def _idle_rules(store: Store, decision: Decision, quick: bool) -> list[str]:
    # A derived keep, order or pin was read off the code, so the files need not be parsed again for it.
    kinds = _NEED_A_LINE if decision.rules_stated else ("value",)
    rules = [rule for rule in decision.rules or () if rule.partition(" ")[0] in kinds]
    if rules and quick:
        text = "\n".join(WorkTree(store).read(name) or "" for name in decision.patterns(store.root))
        if len(text) > _QUICKLY_PARSED:
            return [rule for rule in rules if not _read(rule).error and _lacks_words(parse_rule(rule), plain(text))]
    statuses = rule_status(store, decision, rules)
    return [
        s.rule
        for s in statuses
        if not (s.holds or s.error or s.skipped) and (s.breaks or parse_rule(s.rule).op != "!=")
    ]


def _lacks_words(rule: Rule, text: str) -> bool:
    name = rule.subject.rpartition(".")[2] if rule.kind == "value" else rule.subject
    terms = [name, rule.target] if rule.kind == "order" else [name]
    return rule.op != "!=" and any(anchor(term) not in text for term in terms)


def rule_status(store: Store, decision: Decision, rules: list[str] | None = None) -> list[RuleStatus]:
    """Where each rule holds today. Pass `rules` to try ones that are not stored. It reads every governed file."""
    tree = WorkTree(store)
    names = list(dict.fromkeys(name for pattern in decision.patterns(store.root) for name in tree.names(pattern)))
    statuses = [_read(text) for text in (rules_of(store, decision) if rules is None else rules)]
    parsed = [(status, narrowed(parse_rule(status.rule), decision)) for status in statuses if not status.error]
    for name in names:
        reaching = [(status, rule) for status, rule in parsed if applies(rule, decision, name, store.root)]
        if reaching and (text := tree.read(name)) is not None:
            _survey(Source(name, text), reaching)
    return statuses


def _survey(source: Source, rules: list[tuple[RuleStatus, Rule]]) -> None:
    clock = Clock(MAX_SURVEY_SECONDS)
    for place, (status, rule) in enumerate(rules, 1):
        status.files += 1
        try:
            holds, breaks = survey(rule, source, clock.left / (1 if place == len(rules) else 2))
        except TooSlow:
            status.skipped.append(source.path)
            continue
        status.holds += [Place(source.path, line, source.line(line)) for line in sorted(set(holds))]
        status.breaks += [Place(source.path, line, source.line(line)) for line in sorted(set(breaks))]


def _read(text: str) -> RuleStatus:
    try:
        return RuleStatus(text, parse_rule(text).describe())
    except Invalid as error:
        return RuleStatus(text, error=str(error))
