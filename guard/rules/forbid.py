"""`forbid TERM`: no new use appears."""

from __future__ import annotations

from decisis.guard.code.lexer import is_string
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement, closing
from decisis.guard.code.terms import Term, Use, anchor, plain
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import LOGS, PATTERNS, TOP_LEVEL, Rule

_DIRECTIVES = (
    "tsignore",
    "tsnocheck",
    "tsexpect",
    "type:ignore",
    "noqa",
    "nosec",
    "nolint",
    "eslintdisable",
    "pylint:",
)
_TRANSPARENT = frozenset("str repr format sprintf string stringify dumps any valueof".split())


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    return [breach for single in _present(rule, after) for breach in _check(single, before, after)][:1]


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    singles = _present(rule, source)
    return [], [line for one in singles for line in [use.line for use in _uses(one, source)] + _required(one, source)]


def _present(rule: Rule, source: Source) -> list[Rule]:
    """`forbid a | b` as one rule for each term that the text could hold."""
    text = source.plain + plain(str(source.installs)) if source.installs else source.plain
    singles = [
        Rule("forbid", term, near=rule.near, symbol=rule.symbol)
        for term in rule.terms
        if anchor(term) in text or term in PATTERNS
    ]
    for single in singles:
        single.project_wide = rule.project_wide
    return singles


def _check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    old, new = _uses(rule, before), _uses(rule, after)
    known = [_shape(use) for use in old]
    fresh = []
    for use in new:
        if _shape(use) in known:
            known.remove(_shape(use))
        else:
            fresh.append(use)
    # Rewording a line that already had a use is not a new one, unless the use has reached another function.
    had, remain = {use.statement.owner for use in old}, {s.owner for s in before.statements if s.is_function}
    if len(new) <= len(old):
        fresh = [use for use in fresh if use.statement.owner in remain - had]
    if fresh:
        use = next((use for use in fresh if use.statement not in after.import_statements), fresh[0])
        return [Breach(use.line, after.line(use.line), f"uses {rule.subject}")]
    if len(_required(rule, after)) > len(_required(rule, before)):
        line = _required(rule, after)[-1]
        return [Breach(line, after.line(line) or rule.subject, f"adds the package {rule.subject}")]
    return []


def _uses(rule: Rule, source: Source) -> list[Use]:
    term = Term(rule.subject, source, loose=rule.symbol == LOGS)
    if rule.symbol == LOGS:
        return _logged(term, source)
    if rule.symbol == TOP_LEVEL:
        return [
            use
            for use in term.uses(source.statements) + term.imports()
            if not use.statement.function and not _for_typing(use)
        ]
    if plain(rule.subject).replace(" ", "").lstrip("@#/").startswith(_DIRECTIVES):
        return _directives(rule.subject, source)
    if rule.project_wide and source.language.data and term.is_word:
        return []  # `requests:` in a deployment is not the package
    statements = source.within(rule.symbol) or source.statements
    whole = len(statements) == len(source.statements)
    if not whole:
        called = {token for statement in statements for token in statement.tokens if token in source.functions}
        statements = list(
            dict.fromkeys(statements + [s for name in sorted(called) for s in source.functions[name].walk()])
        )
    if source.language.name == "rust":
        statements = [s for s in statements if not any(outer.tokens[-2:] == ["mod", "tests"] for outer in s.chain())]
    if rule.subject in PATTERNS:
        from decisis.guard.code.patterns import matching

        return [Use(statement, 0) for statement in matching(rule.subject, source, statements)]
    uses = term.uses(statements) + (term.imports() if whole and not rule.near else [])
    uses = [use for use in uses if not (is_string(use.statement.tokens[use.place]) and _bans(use))]
    return [use for use in uses if _is_near(use, rule.near)] if rule.near else uses


def _for_typing(use: Use) -> bool:
    return any("TYPE_CHECKING" in statement.tokens for statement in use.statement.chain())


def _directives(term: str, source: Source) -> list[Use]:
    """Comments that switch a checker off are code, unlike those that only talk of doing so."""
    name = term.replace(" ", "").lstrip("@#/")
    openings = [mark + at + name for mark in ("#", "//", "/*") for at in ("", "@")]
    lines = enumerate((line.replace(" ", "") for line in source.text.split("\n")), 1)
    return [Use(Statement([line], [number], None), 0) for number, line in lines if any(o in line for o in openings)]


def _logged(term: Term, source: Source) -> list[Use]:
    """Values with the term in their name that a logging call is given whole."""
    from decisis.store.words import split

    wanted = split(term.text)
    return [
        Use(statement, place)
        for statement in source.statements
        if statement.logs
        for place, token in enumerate(statement.tokens)
        if place > 1
        and not is_string(token)
        and split(token)[-len(wanted) :] == wanted
        and statement.tokens[place + 1 : place + 2] not in (["."], ["["], ["("], ["="], [":"])
        and not _is_wrapped(statement.tokens, place)
    ]


def _is_wrapped(tokens: list[str], place: int) -> bool:
    """Whether a value passes through a function, which may well mask it, before it reaches the log."""
    callees = [tokens[i - 1] for i in range(1, place) if tokens[i] == "(" and closing(tokens, i) > place]
    return any(name.lower() not in _TRANSPARENT and name.isidentifier() for name in callees[1:])


def _is_near(use: Use, near: tuple[str, ...]) -> bool:
    from decisis.store.words import stems

    statement = use.statement
    # A parameter's type speaks only of that parameter, and a return type only of the function.
    names = (
        statement.tokens[max(0, use.place - 3) : use.place + 2] + [statement.name]
        if statement.is_function
        else statement.tokens
    )
    if statement.function and statement.tokens[0] == "return":
        names = [*names, statement.function.name]
    return not set(stems(" ".join(near))).isdisjoint(stems(" ".join(names)))


def _bans(use: Use) -> bool:
    """A linter's list of what is banned names the thing without using it."""
    context = plain(" ".join(token for statement in use.statement.chain() for token in statement.tokens))
    return any(word in context for word in ("restricted", "banned", "forbid", "disallow", "deny"))


def _required(rule: Rule, source: Source) -> list[int]:
    may_list = (
        source.language.dashed or source.installs or source.path.endswith(("setup.py", ".gradle", ".kts", "file"))
    )
    if rule.near or rule.symbol or not may_list:
        return []
    from decisis.guard.code.manifests import requirements

    return [requirement.line for requirement in requirements(source) if requirement.is_called(rule.subject)]


def _shape(use: Use) -> tuple[str, ...]:
    return tuple(use.statement.tokens)
