"""`order A before B`: wherever both are done, A is done first."""

from __future__ import annotations

from decisis.guard.code.lexer import is_string
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement
from decisis.guard.code.terms import Term, Use, anchor, by_owner, fitted
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import Rule


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    terms = fitted(rule.subject, before, after), fitted(rule.target, before, after)
    old, new = _steps(rule, terms, before, before), _steps(rule, terms, after, before)
    for owner, (firsts, seconds) in new.items():
        old_firsts, old_seconds = old.get(owner, ([], []))
        # A function that was renamed answers for the one that went missing.
        paired = old_firsts or (owner not in old and any(a and b for name, (a, b) in old.items() if name not in new))
        early = _early(firsts, seconds)
        was_early = len(_early(old_firsts, old_seconds)) if old_firsts else 0
        if len(early) > was_early and (firsts or paired):
            why = f"does {rule.target} {'before' if firsts else 'without'} {rule.subject}"
            return [Breach(early[0].line, after.line(early[0].line), why)]
    for owner, (firsts, seconds) in old.items():
        if firsts and owner not in new and (not owner or owner in after.owners or not new):
            return [Breach(seconds[0].line, before.line(seconds[0].line), f"removes {rule.target}", removed=True)]
    olds, news = ([a[0].statement for a, b in side.values() if a and b] for side in (old, new))
    if not (olds and news):
        return []
    from decisis.guard.rules.bypass import bypassed

    return bypassed(olds, news, after, rule.subject, check=True)


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    holds: list[int] = []
    breaks: list[int] = []
    for firsts, seconds in _steps(rule, (rule.subject, rule.target), source, source).values():
        if firsts and seconds:
            early = _early(firsts, seconds)
            breaks += [use.line for use in early]
            holds += [] if early else [firsts[0].line, seconds[0].line]
    return holds, breaks


def _early(firsts: list[Use], seconds: list[Use]) -> list[Use]:
    """The later steps that no earlier one precedes."""
    parents = {use.statement.parent for use in firsts + seconds}
    places = {child: at for parent in parents if parent for at, child in enumerate(parent.children)}

    def rank(use: Use) -> tuple[int, int, int]:
        return use.line, len(use.statement.chain()), places.get(use.statement, 0)

    inside: dict[Statement, list[Use]] = {}
    leaders: dict[str, list[tuple[tuple[int, int, int], Statement]]] = {}
    for use in sorted(firsts, key=rank):
        if use.statement not in inside:
            leaders.setdefault(_delay(use), []).append((rank(use), use.statement))
        inside.setdefault(use.statement, []).append(use)

    def is_preceded(use: Use) -> bool:
        # Of the two first statements, at least one is not its own.
        others = (at for delay in {"", _delay(use)} for at, s in leaders.get(delay, [])[:2] if s is not use.statement)
        return any(at < rank(use) for at in others) or any(_precedes(f, use) for f in inside.get(use.statement, ()))

    return [use for use in seconds if not is_preceded(use)]


def _delay(use: Use) -> str:
    """The word that makes a statement run later than it stands."""
    return use.statement.tokens[0] if use.statement.tokens[0] in ("defer", "go") else ""


def _precedes(first: Use, second: Use) -> bool:
    """Within one statement."""
    # In `save(validate(x))` the inner call runs first.
    low, high = sorted((first.place, second.place))
    between = first.statement.tokens[low:high]
    nested = first.called and second.called and between.count("(") > between.count(")")
    return (first.place < second.place) != nested


def _steps(rule: Rule, terms: tuple[str, str], source: Source, model: Source) -> dict[str, tuple[list[Use], list[Use]]]:
    """For each function that does the later step, the uses of both. `model` is the file before the edit."""
    if anchor(terms[1]) not in source.plain:
        return {}
    statements = [s for s in source.scope(rule.symbol) if not (s.dead or s.logs)]
    firsts, seconds = (_uses(text, _is_import(text, model), source, statements) for text in terms)
    # A step that moved into a helper is done where the helper is called.
    for uses, others in ((firsts, seconds), (seconds, firsts)):
        helpers = {use.statement.function.name for use in uses if use.statement.function}
        helpers -= {use.statement.function.name for use in others if use.statement.function}
        uses += [Use(s, i) for s in statements for i, t in enumerate(s.tokens) if t in helpers and t != s.name]
    earlier = by_owner(firsts)
    return {owner: (earlier.get(owner, []), uses) for owner, uses in by_owner(seconds).items()}


def _is_import(text: str, source: Source) -> bool:
    """Whether a step is the import itself, as where a module must be loaded first."""
    return not Term(text, source, loose=True).uses(source.statements)


def _uses(text: str, imported: bool, source: Source, statements: list[Statement]) -> list[Use]:
    term = Term(text, source, loose=True)
    uses = term.uses(statements)
    # Where the step is done by name, a string that merely holds the word is not the step.
    uses = [use for use in uses if not is_string(use.statement.tokens[use.place])] or uses
    declared = source.variables.get(text)
    return term.imports() if imported else [use for use in uses if use.statement is not declared]
