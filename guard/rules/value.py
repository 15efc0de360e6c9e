"""`value NAME OP VALUE`: the setting is present, and every assignment satisfies it."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from decisis.guard.code.assigned_in_code import Assignment
from decisis.guard.code.assignments import assignments
from decisis.guard.code.lexer import unquoted, words_of
from decisis.guard.code.quantities import satisfies, spelling
from decisis.guard.code.source import Source
from decisis.guard.code.terms import anchor, plain
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import Rule


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    (old_good, old_bad), (good, bad) = _sorted(rule, before), _sorted(rule, after)
    known = Counter(spelling(item.value) for item in old_bad)
    allowed = {_constant(before, item.value) for item in old_good}
    for item in bad:
        if item.value[0] not in before.names and _constant(after, item.value) in allowed:
            continue  # the same value under a new name
        if not known[spelling(item.value)]:
            return [Breach(item.line, after.line(item.line), f"sets {rule.subject} against the rule")]
        known[spelling(item.value)] -= 1
    for item in good if rule.op == "==" else ():
        now = _constant(after, item.value)
        if now in ("false", "null") and now != _constant(before, item.value):
            return [Breach(item.line, after.line(item.line), f"switches off the constant behind {rule.subject}")]
    old, new = old_good + old_bad, good + bad
    if len(new) >= len(old) or rule.op == "!=":
        return []
    places = {_place(item) for item in new}
    for item in old_good:
        if not new or (_place(item) not in places and (item.statement.owner in after.owners or after.language.data)):
            return [Breach(item.line, before.line(item.line), f"removes the setting {rule.subject}", removed=True)]
    return []


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    good, bad = _sorted(rule, source)
    return [item.line for item in good], [item.line for item in bad]


def named(name: str, item: Assignment) -> bool:
    """`mypy.strict` names `tool.mypy.strict`, and `timeout` names `setTimeout(5)`."""
    *outer, last = name.split(".")
    own = plain(item.name)
    if plain(last) not in (own, own.removeprefix("set").removeprefix("with") if item.call else own):
        return False
    path = iter(map(plain, item.path[:-1]))
    return all(plain(part) in path for part in outer)


def _sorted(rule: Rule, source: Source) -> tuple[list[Assignment], list[Assignment]]:
    """The setting's assignments that satisfy the rule, and those that do not."""
    if anchor(rule.subject.rpartition(".")[2]) not in source.plain:
        return [], []
    everything = assignments(source)
    inside = set(source.scope(rule.symbol))
    found = [item for item in everything if named(rule.subject, item) and item.statement in inside]
    if rule.subject.isupper() and not source.language.dashed and source.language.name != "sql":
        found = [item for item in found if item.name.isupper()]  # not a parameter that shares the constant's name
    if any(len(item.path) == 1 for item in found) and not source.language.dashed:
        found = [item for item in found if not item.in_table]  # `LEVELS = {"DEBUG": 10}` is not DEBUG
    constants = {item.name: item.value for item in everything if not item.call and len(item.path) == 1}
    target = words_of(source.language, rule.target) or [rule.target]
    version = "version" in rule.subject.lower()
    good, bad = [], []
    for item in found:
        if satisfies(item.value, rule.op, target, constants.get, version=version):
            good.append(item)
        elif not _passes_on(item):
            bad.append(item)
    return good, bad


def _constant(source: Source, value: list[str]) -> str:
    """A value's spelling, or that of the constant that it names."""
    return spelling(_constants(source).get(tuple(value), value))


@lru_cache(maxsize=2)
def _constants(source: Source) -> dict[tuple[str, ...], list[str]]:
    return {tuple(item.path): item.value for item in reversed(assignments(source)) if not item.statement.function}


def _passes_on(item: Assignment) -> bool:
    """`timeout=self.timeout` hands the setting on, and sets nothing."""
    if plain("".join(map(unquoted, item.value))) in (f"${plain(item.name)}", f"${{{plain(item.name)}}}"):
        return True
    return plain(item.value[-1]) == plain(item.name) and all(token == "." for token in item.value[1::2])


def _place(item: Assignment) -> tuple[str, ...]:
    return (item.statement.owner,) if item.statement.function else tuple(item.path)
