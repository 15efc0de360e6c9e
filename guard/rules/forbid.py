"""`forbid TERM`: no new use appears."""

from __future__ import annotations

from collections import Counter
from functools import cache

from decisis.guard.code.lexer import is_string
from decisis.guard.code.source import Source
from decisis.guard.code.statement import CLOSERS, OPENERS, Statement
from decisis.guard.code.terms import Term, Use, anchor, plain
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import LOGS, PATTERNS, TOP_LEVEL, Rule

_DIRECTIVES = tuple("tsignore tsnocheck tsexpect type:ignore noqa nosec nolint eslintdisable pylint:".split())
_MANIFESTS_IN_CODE = ("setup.py", "Package.swift", ".gradle", ".kts", "file")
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
    old, new = _uses(rule, before) if _present(rule, before) else [], _uses(rule, after)
    shapes: dict[tuple[str, ...], int] = {}
    statements = dict.fromkeys(use.statement for use in old + new)
    shape = {statement: shapes.setdefault(tuple(statement.tokens), len(shapes)) for statement in statements}
    known = Counter(shape[use.statement] for use in old)
    fresh = []
    for use in new:
        known[shape[use.statement]] -= 1
        if known[shape[use.statement]] < 0:
            fresh.append(use)
    # Rewording a line that already had a use is not a new one, unless the use has reached another function.
    if fresh and len(new) <= len(old):
        reached = before.owners - {use.statement.owner for use in old}
        fresh = [use for use in fresh if use.statement.owner in reached]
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
    statements = source.scope(rule.symbol)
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
    # A minified file is a few statements with many uses each, so each statement is looked at once.
    bans, is_near = cache(_bans), cache(_is_near)
    uses = [use for use in uses if not (is_string(use.statement.tokens[use.place]) and bans(use.statement))]
    return [u for u in uses if not rule.near or is_near(u.statement, u.place * u.statement.is_function, rule.near)]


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
        for place, token in _unwrapped(statement.tokens)
        if place > 1
        and not is_string(token)
        and split(token)[-len(wanted) :] == wanted
        and statement.tokens[place + 1 : place + 2] not in (["."], ["["], ["("], ["="], [":"])
    ]


def _unwrapped(tokens: list[str]) -> list[tuple[int, str]]:
    """The tokens that pass through no function, which may well mask them, before they reach the log."""
    found = []
    around = [(False, False)]  # for each open bracket: whether it is inside a call, and inside one that may mask
    for place, token in enumerate(tokens):
        in_call, wrapped = around[-1]
        if token == "(" and place:
            name = tokens[place - 1]
            around.append((True, wrapped or (in_call and name.isidentifier() and name.lower() not in _TRANSPARENT)))
        elif token in OPENERS:
            around.append(around[-1])
        elif token in CLOSERS and len(around) > 1:
            around.pop()
        elif not wrapped:
            found.append((place, token))
    return found


def _is_near(statement: Statement, place: int, near: tuple[str, ...]) -> bool:
    from decisis.store.words import stems

    # A parameter's type speaks only of that parameter, and a return type only of the function.
    names = (
        statement.tokens[max(0, place - 3) : place + 2] + [statement.name]
        if statement.is_function
        else statement.tokens
    )
    if statement.function and statement.tokens[0] == "return":
        names = [*names, statement.function.name]
    return not set(stems(" ".join(near))).isdisjoint(stems(" ".join(names)))


def _bans(statement: Statement) -> bool:
    """A linter's list of what is banned names the thing without using it."""
    context = plain(" ".join(token for outer in statement.chain() for token in outer.tokens))
    return any(word in context for word in ("restricted", "banned", "forbid", "disallow", "deny"))


def _required(rule: Rule, source: Source) -> list[int]:
    may_list = source.language.dashed or source.installs or source.path.endswith(_MANIFESTS_IN_CODE)
    if rule.near or rule.symbol or not may_list:
        return []
    from decisis.guard.code.manifests import requirements

    return [requirement.line for requirement in requirements(source) if requirement.is_called(rule.subject)]
