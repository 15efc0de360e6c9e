"""`keep TERM`: no use disappears, dies or is bypassed."""

from __future__ import annotations

from decisis.guard.code.flow import is_guard
from decisis.guard.code.source import Source, bound_by
from decisis.guard.code.statement import Statement
from decisis.guard.code.terms import Term, Use, anchor, by_owner, fitted
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import Rule


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    if anchor(rule.subject) not in before.plain:
        return []
    text = fitted(rule.subject, before, after)
    loose = not _uses(Term(text, before), before.statements)
    old_term, new_term = Term(text, before, loose=loose), Term(text, after, loose=loose)
    everywhere = _uses(old_term, before.statements), _uses(new_term, after.statements)
    if text in before.names and not before.language.dashed:
        everywhere = _spelled_so(text, everywhere[0]), _spelled_so(text, everywhere[1])
    symbol = rule.symbol if _reached(before, everywhere[0], before.within(rule.symbol)) else ""
    old = _reached(before, everywhere[0], before.within(symbol))
    new = _reached(after, everywhere[1], after.within(symbol))
    if not old:
        old, new = old_term.imports(), new_term.imports()
    library = old_term.is_library
    if lost := _lost(old, new, after, anywhere=not (library and rule.project_wide)):
        dead = [use for use in new_term.uses(after.statements) if use.statement.dead]
        if dead:
            return [Breach(dead[0].line, after.line(dead[0].line), f"leaves {rule.subject} unreachable")]
        return [Breach(lost.line, before.line(lost.line), f"removes a use of {rule.subject}", removed=True)]
    stand_in = after.variables.get(text) if text in before.aliases else None
    if stand_in and not stand_in.function:
        return [Breach(stand_in.line, after.line(stand_in.line), f"puts something else in place of {rule.subject}")]
    if gutted := _gutted(before.functions.get(text), after.functions.get(text)):
        return [Breach(gutted.line, after.line(gutted.line), f"leaves the body of {rule.subject} unreachable")]
    olds, news = (_running(side, before.language.dashed) for side in (old, new))
    if not olds:
        return []
    from decisis.guard.rules.bypass import bypassed

    return bypassed(olds, news, after, rule.subject, check=not library and not rule.subject.istitle())


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    if anchor(rule.subject) not in source.plain:
        return [], []
    statements = source.scope(rule.symbol)
    uses = _uses(Term(rule.subject, source), statements) or _uses(Term(rule.subject, source, loose=True), statements)
    return [use.line for use in uses or Term(rule.subject, source).imports()], []


def _uses(term: Term, statements: list[Statement]) -> list[Use]:
    """Live uses, with those of a constant or shared object made from it, such as `hasher = PasswordHasher()`."""
    logger = any(use.place <= 2 for use in term.uses([s for s in statements if s.logs]))
    live = [s for s in statements if not s.dead and (logger or not s.logs)]
    uses = [
        use
        for use in term.uses(live)
        if "false &&" not in " ".join(use.statement.tokens[max(0, use.place - 4) : use.place])
    ]
    shared = [use for use in uses if not use.statement.function and not term.source.language.dashed]
    constant = [use for use in shared if use.statement.tokens[use.place - 1 : use.place + 2][:-1] == ["="]]
    makers = {use.statement for use in constant + [use for use in shared if use.called and term.is_library]}
    made = {name for statement in makers for name in bound_by(statement)}
    return uses + [Use(s, i) for s in live if s not in makers for i, token in enumerate(s.tokens) if token in made]


def _spelled_so(text: str, uses: list[Use]) -> list[Use]:
    """Where the file has `ZipFile` itself, the module `zipfile` does not stand in for it."""
    near = [(use, use.statement.tokens[use.place : use.place + 3]) for use in uses]
    return [use for use, tokens in near if text in tokens or tokens[0].lower() != text.lower()]


def _reached(source: Source, uses: list[Use], statements: list[Statement]) -> list[Use]:
    """The uses in some statements, and one more for each call of a helper that has one."""
    inside = set(statements)
    helpers = {use.statement.function.name for use in uses if use.statement.function} & source.functions.keys()
    return [use for use in uses if use.statement in inside] + [
        _Indirect(statement, place)
        for statement in statements
        if not statement.dead
        for place, token in enumerate(statement.tokens)
        if token in helpers and token != statement.name and statement.tokens[place + 1 : place + 2] == ["("]
    ]


class _Indirect(Use):
    """A call of a helper that has a use."""


def _lost(old: list[Use], new: list[Use], after: Source, *, anywhere: bool) -> Use | None:
    """A function that remains must keep its uses. With `anywhere`, so must the file as a whole."""
    had, has = by_owner(old), by_owner(new)
    shrunk = anywhere and len(new) < len(old)
    suspects = []
    for owner, was in by_owner([use for use in old if not isinstance(use, _Indirect)]).items():
        now = has.get(owner, [])
        calls = len(had[owner]) - len(was)
        moved_to_helper = sum(isinstance(use, _Indirect) for use in now) > calls
        short = len(now) - calls < len(was) and not moved_to_helper
        removed = owner and owner not in after.owners
        if (shrunk and (removed or short)) or (short and owner and not now and not removed):
            suspects += was
    kept = {tuple(statement.tokens) for statement in {use.statement for use in new}}
    gone = {statement for statement in {use.statement for use in suspects} if tuple(statement.tokens) not in kept}
    return next((use for use in suspects if use.statement in gone), suspects[0] if suspects else None)


def _gutted(old: Statement | None, new: Statement | None) -> Statement | None:
    """The first statement that can no longer run, where the kept function is the file's own."""
    if old is None or new is None or any(statement.dead for statement in old.walk()):
        return None
    return next((statement for statement in new.walk() if statement.dead), None)


def _running(uses: list[Use], dashed: bool) -> list[Statement]:
    """Where a use does something at that point, as a call or a command does, and a type or constant does not."""
    direct = [use for use in uses if dashed or not isinstance(use, _Indirect)]
    called = {use.statement for use in direct if use.called}
    return [
        s
        for s in dict.fromkeys(use.statement for use in direct)
        if not s.is_function
        and (dashed or s in called or not s.function or is_guard(s) or not {"min", "max", "clamp"}.isdisjoint(s.tokens))
    ]
