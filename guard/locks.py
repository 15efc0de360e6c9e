"""The decision lock: one edit against the rules of every lock on its file."""

from __future__ import annotations

import sys
from functools import partial
from itertools import zip_longest

from decisis.guard.code.languages import is_doc, is_test, language_of
from decisis.guard.finding import Breach, Finding
from decisis.guard.policies import MAX_FILE_SECONDS
from decisis.guard.rules.rule import EXAMPLES, Rule, parse_rule
from decisis.store import scope
from decisis.store.deadline import Clock, TooSlow, within
from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol, TypeVar

    from decisis.guard.code.source import Source
    from decisis.guard.edit import Edit
    from decisis.store.decision import Decision
    from decisis.store.project import Store

    T = TypeVar("T")

    class Kind(Protocol):
        def check(self, rule: Rule, before: Source, after: Source) -> list[Breach]: ...

        def survey(self, rule: Rule, source: Source) -> tuple[list[int], list[int]]: ...


MAX_PARSED = 300_000  # characters of changed and related code
MAX_SURVEY_SECONDS = 20.0  # for reading a whole file against one decision
_SHORTEST_TURN = 0.03  # seconds; an ordinary rule needs a fraction of it
_LONG_FILE_CHARACTERS = 8000
_ABOUT_TESTS = (
    *(" in tests", " in the tests", "tests must", "tests use", "tests never", "tests do"),
    *("pytest", "jest", "e2e", " suite", " specs"),
)
_SPARES_TESTS = ("except", "outside", " fine", " allowed in", "only in", " ok ", "but ")


def kind_module(rule: Rule) -> Kind:
    """The module for a kind of rule. `check` gives what an edit breaks; `survey` the lines that hold and that fail."""
    name = f"decisis.guard.rules.{rule.kind.replace('-', '_')}"
    __import__(name)
    return sys.modules[name]


def survey(rule: Rule, source: Source, seconds: float = MAX_SURVEY_SECONDS) -> tuple[list[int], list[int]]:
    """The lines on which a rule holds and those on which it fails, or TooSlow."""
    return within(seconds, partial(kind_module(rule).survey, rule, source))


def broken_locks(
    store: Store, edit: Edit, locks: list[Decision], problems: list[str], seconds: float = MAX_FILE_SECONDS
) -> list[Finding]:
    """A rule that cannot be read or checked, or not in time, is named in `problems`, and costs only itself."""
    clock = Clock(seconds)
    pairs = _reaching(store, edit, locks, problems, clock)
    if not pairs:
        return []
    rules = [rule for _, _, rule in pairs]
    try:
        before, after = within(clock.left, lambda: _sources(edit, rules))
        outcomes = _in_turns(rules, before, after, clock)
    except (Invalid, TooSlow) as error:
        outcomes = dict.fromkeys(rules, error)
    findings = []
    skipped: dict[str, list[str]] = {}
    for decision, text, rule in pairs:
        breaches = outcomes[rule]
        if isinstance(breaches, Exception):
            skipped.setdefault(_cause(breaches), []).append(f"'{text}' of {decision.id}")
            continue
        if rule.kind == "forbid" and edit.installer in rule.terms:
            breaches = [Breach(0, edit.installer, f"installs with {edit.installer}")]
        if edit.after is None and (breaches or edit.path in decision.patterns(store.root)):
            why = (
                f"moves the file to {edit.moved_to}, out of the decision's scope"
                if edit.moved_to
                else "deletes the file"
            )
            line = breaches[0].line if breaches else 1
            breaches = [Breach(line, before.line(line), why, removed=True)]
        findings += [Finding("lock", decision.id, text, edit.path, breach, decision) for breach in breaches]
    for cause, names in skipped.items():
        named = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
        problems.append(f"An edit of {edit.path} was not evaluated against {named}: {cause}.")
    return findings


def _cause(error: Exception) -> str:
    if isinstance(error, TooSlow):
        return "it took too long"
    return str(error) if isinstance(error, Invalid) else f"{type(error).__name__}: {error}"


def _reaching(
    store: Store, edit: Edit, locks: list[Decision], problems: list[str], clock: Clock
) -> list[tuple[Decision, str, Rule]]:
    pairs = []
    underived = Clock(clock.left / 2)
    for decision in locks:
        try:
            if problem := _unmatchable(decision, edit.path, store.root):
                raise Invalid(problem[0].lower() + problem[1:-1])
            texts = decision.rules
            if texts is None:
                texts = within(underived.left, partial(_derived_now, store, decision, edit))
        except Exception as error:  # noqa: BLE001 - one lock's failure must not turn off the others
            advice = ", and `decisis sync` has not stored its rules" * isinstance(error, TooSlow)
            problems.append(f"An edit of {edit.path} was not evaluated against {decision.id}: {_cause(error)}{advice}.")
            continue
        for text in texts:
            try:
                rule = narrowed(parse_rule(text), decision)
            except Invalid as error:
                problems.append(f"{decision.id}: {error}")
                continue
            if applies(rule, decision, edit.path, store.root):
                pairs.append((decision, text, rule))
    return pairs


def _in_turns(rules: list[Rule], before: Source, after: Source, clock: Clock) -> dict[Rule, list[Breach] | Exception]:
    """Each rule gets an even share of the time, and those that overrun it share what the others left."""
    unread = [side for side in (after, before) if len(side.text) > _LONG_FILE_CHARACTERS]
    # The kinds take turns too, since what slows one rule tends to slow all of its kind.
    kinds = [[rule for rule in rules if rule.kind == kind] for kind in EXAMPLES]
    waiting = [rule for turn in zip_longest(*kinds) for rule in turn if rule]
    if before in unread:
        waiting.sort(key=lambda rule: _mentions(before, rule))  # first those that need only one side read
    outcomes: dict[Rule, list[Breach] | Exception] = {}
    for _ in range(2):
        for place, rule in enumerate(waiting):
            for side in [side for side in unread if _mentions(side, rule)]:
                unread.remove(side)
                _attempt(clock.left * 0.9, side.read)  # for all the rules, so not out of this one's share
            share = min(clock.left, max(clock.left / (len(waiting) - place), _SHORTEST_TURN))
            outcomes[rule] = _attempt(share, partial(kind_module(rule).check, rule, before, after))
        waiting = [rule for rule in waiting if isinstance(outcomes[rule], TooSlow)]
    return outcomes


def _attempt(seconds: float, work: Callable[[], T]) -> T | Exception:
    try:
        return within(seconds, work)
    except Exception as error:  # noqa: BLE001 - one rule's failure must not turn off the others
        return error


def _mentions(source: Source, rule: Rule) -> bool:
    from decisis.guard.code.terms import anchor

    return any(anchor(term) in source.plain for term in _terms(rule) if term)


def narrowed(rule: Rule, decision: Decision) -> Rule:
    """A rule with what its decision's scope adds."""
    if rule.kind != "value":  # a function's settings often stand outside it
        rule.symbol = rule.symbol or decision.symbol
    rule.project_wide = not decision.paths
    return rule


def applies(rule: Rule, decision: Decision, path: str, root: str) -> bool:
    """Docs and tests may name what is banned, so rules reach them only where the decision is about them."""
    if any(scope.covers(pattern, path, root) for pattern in rule.excepted):
        return False
    if rule.under and not any(scope.covers(pattern, path, root) for pattern in rule.under):
        return False
    if _unmatchable(decision, path, root):
        return False
    if is_doc(path):
        return any(is_doc(pattern) for pattern in decision.patterns(root))
    if is_test(path):
        text = decision.text.lower()
        about_tests = any(words in text for words in _ABOUT_TESTS) and not any(words in text for words in _SPARES_TESTS)
        return any(is_test(pattern) for pattern in decision.patterns(root)) or (about_tests and rule.kind == "forbid")
    return not path.endswith(("-lock.json", "-lock.yaml", ".lock", ".sum", ".min.js", ".map"))


def _unmatchable(decision: Decision, path: str, root: str) -> str:
    """Why it cannot be told whether a decision governs a file, or ""."""
    problem = next(filter(None, map(scope.past_limit, decision.paths)), "")
    usable = (pattern for pattern in decision.patterns(root) if not scope.past_limit(pattern)) if problem else ()
    return "" if any(scope.covers(pattern, path, root) for pattern in usable) else problem


def _sources(edit: Edit, rules: list[Rule]) -> tuple[Source, Source]:
    from decisis.guard.code.source import Source, code_of
    from decisis.guard.code.terms import anchor

    if len(edit.after or "") > MAX_FILE_BYTES:
        raise Invalid(f"the file would be larger than {MAX_FILE_BYTES:,} bytes")
    before, after = code_of(edit.path, edit.before or ""), code_of(edit.path, edit.after or "")
    language = language_of(edit.path, before or after)
    if len(before) > _LONG_FILE_CHARACTERS and not edit.installs and not edit.path.endswith("pom.xml"):
        from decisis.guard.code.focus import focus

        terms = [text for rule in rules for text in _terms(rule)]
        before, after = focus(language, before, after, [word for word in dict.fromkeys(map(anchor, terms)) if word])
    return Source(edit.path, before, limit=MAX_PARSED), Source(edit.path, after, edit.installs, limit=MAX_PARSED)


def _terms(rule: Rule) -> list[str]:
    """What unchanged code must mention to matter to a rule."""
    if rule.kind == "value":
        return [rule.subject.rpartition(".")[2], rule.symbol]
    return [*rule.terms, rule.symbol, rule.target if rule.kind == "order" else ""]


def _derived_now(store: Store, decision: Decision, edit: Edit) -> list[str]:
    """For a lock whose rules `sync` has not stored yet, from the file as it is before the edit."""
    from decisis.guard.derive.derive import derive_from

    rules = derive_from(decision, {edit.path: edit.before or ""})
    # A pin is a guess at the best of all the files in scope, which one file cannot stand for.
    return rules if decision.patterns(store.root) == [edit.path] else [r for r in rules if not r.startswith("pin")]
