"""`pin` rules: the few statements that prose describes without naming them."""

from __future__ import annotations

import re

from decisis.guard.code.assigned_in_code import Assignment
from decisis.guard.code.assignments import assignments
from decisis.guard.code.flow import exits, is_guard
from decisis.guard.code.lexer import is_string
from decisis.guard.code.quantities import number
from decisis.guard.code.source import Source, bound_by
from decisis.guard.code.statement import Statement
from decisis.guard.derive import practices, prose
from decisis.guard.derive.ground import Ground, weight_of
from decisis.guard.derive.pin_text import pin_text
from decisis.guard.derive.reversals import reversals
from decisis.guard.derive.spelling import spelled
from decisis.guard.rules.rule import Rule
from decisis.store.words import stems

_MOST = 3
_SMALL = 30  # statements. In a file this short, a safeguard or a lone function is what a lock must be about


def pins(ground: Ground, least: float = 0.3, *, only_guards: bool = False) -> list[Rule]:
    weights = ground.weights(ground.text, f"{ground.context} {' '.join(ground.decision.tags)}")
    weights |= {f"{amount:g}": 1.5 for amount, _ in prose.numbers(ground.text) if amount > 1}
    ranked = sorted((entry for s in ground.sources for entry in _ranked(ground, s, weights)), key=lambda e: -e[0])
    least = max(least, 1.6 * ground.project_wide, ranked[0][0] * 0.72 if ranked else 0)
    # A runner-up that protects nothing by itself is more often the work next to the point than the point.
    chosen = [
        (statement, source)
        for score, statement, source in ranked[:_MOST]
        if score >= least
        and (is_guard(statement) if only_guards else _protects(statement) or score >= 0.92 * ranked[0][0])
    ]
    chosen = _gate(ground, ranked) or chosen
    chosen = [(s, source) for s, source in chosen if not any(s.parent is o and is_guard(o) for o, _ in chosen)]
    chosen += [(support, source) for statement, source in chosen for support in _supports(statement, source)]
    # A number with a name is a setting, whose `value` rule lets it move in the safe direction.
    settings = {s: _own_numbers(ground, s, source) for s, source in chosen}
    rules = [rule for own in settings.values() for rule in own]
    rules += [Rule("pin", text) for s, own in settings.items() if not own and (text := pin_text(s, weights))]
    for statement, source in chosen:
        rules += _read_numbers(ground, statement, source) + reversals(statement, source)
    return rules


def arguments(ground: Ground, kept: list[Rule]) -> list[Rule]:
    """A kept argument that the text says is made from something must stay so made."""
    if not re.search(r"(?i)\b(?:derived|based|built|made|taken|comes?) (?:on|from)\b", ground.text):
        return []
    names = {rule.subject for rule in kept}
    given = [item for source in ground.sources for item in assignments(source) if item.name in names and not item.call]
    return [Rule("pin", spelled([item.name, "=", *item.value])) for item in given[:2] if len(item.value) > 1]


def _ranked(ground: Ground, source: Source, weights: dict[str, float]) -> list[tuple[float, Statement, Source]]:
    """Shared words count most. Being a safeguard, and standing in the function that the text is about, count too."""
    shared = {statement: score for score, statement in ground.rank(source, weights)}
    scope = ground.scope(source)
    candidates = [s for s in scope if not s.logs and _is_substantial(s, source)]
    small = len(scope) <= _SMALL and not ground.project_wide and len(ground.sources) == 1
    lone = len({s.function for s in candidates if s.function}) == 1
    counted = bool(prose.numbers(ground.text)) or prose.comparison(ground.text) != "=="
    ranked = []
    for statement in candidates:
        tokens = statement.tokens
        named = max((weight_of(root, weights) for root in stems(statement.owner.rpartition(".")[2])), default=0)
        score = shared.get(statement, 0.0) + 0.32 * named
        if score or small:
            score += 0.35 * _protects(statement)
            score += 0.3 * (counted and any(token[0].isdigit() for token in tokens))
        if small and lone and statement.function and statement.function.children[-1] is statement:
            score += 0.3
        ranked.append((score * _prior(statement, source), statement, source))
    evidence = any(s in shared or s.function in shared for s in candidates)
    # With no word in common, a guess is made only where the file leaves no choice.
    likely = [entry for entry in ranked if entry[0] >= 0.3]
    return ranked if evidence or (len(likely) == 1 and ground.text.isascii()) else []


def _gate(ground: Ground, ranked: list[tuple[float, Statement, Source]]) -> list[tuple[Statement, Source]]:
    """Where the text says that something happens "only if", the point is the condition, not the thing."""
    if not ranked or ground.project_wide or _protects(ranked[0][1]):
        return []
    if not re.search(r"(?i)\b(?:only|unless|until|without)\b", ground.text):
        return []
    best = ranked[0][1]
    gates = [(s, source) for score, s, source in ranked if score >= 0.9 and is_guard(s) and s.function is best.function]
    return [(s, source) for s, source in gates if s.line < best.line][:1]


def _protects(statement: Statement) -> bool:
    words = stems(" ".join(token for token in statement.tokens if not is_string(token) or " " not in token))
    return is_guard(statement) or not practices.SAFEGUARDS.isdisjoint(words)


def _prior(statement: Statement, source: Source) -> float:
    tokens, parent = statement.tokens, statement.parent
    if is_guard(statement):
        return 1.4
    if tokens[0] == "@" and any(is_string(token) and "/" in token for token in tokens):
        return 0.4  # a route
    if parent and parent.tokens and is_guard(parent) and exits(statement):
        return 0.5
    plain_assignment = "=" in tokens[:6] and "(" not in tokens and source.language.name != "sql"
    return 0.5 if plain_assignment and any(is_string(token) or token == "/" for token in tokens) else 1


def _is_substantial(statement: Statement, source: Source) -> bool:
    tokens = statement.tokens
    if statement.is_function or statement.name or source.language.data:
        return False
    if (
        tokens[0] in ("package", "module", "else", "try", "syntax")
        or tokens[:2] == ["#", "include"]
        or "getLogger" in tokens
    ):
        return False
    if source.language.name in ("sql", "shell", "docker", "ruby"):
        return len(tokens) > 1 and not (statement.children and source.language.name == "sql")
    literal = any(is_string(token) or token[0].isdigit() or token.lower() in ("true", "false") for token in tokens)
    return literal or "(" in tokens or is_guard(statement) or tokens[0] in ("@", "if", "with", "volatile")


def _supports(statement: Statement, source: Source) -> list[Statement]:
    """A check is only as good as the helper that it asks, and the answer that it tests."""
    if not is_guard(statement):
        return []
    helpers = [source.functions[name] for name in statement.tokens if name in source.functions]
    found = [s for helper in helpers if helper is not statement.function for s in helper.children[-1:]]
    siblings = statement.parent.children if statement.parent else []
    earlier = siblings[: siblings.index(statement)][-1:]
    if "(" not in statement.tokens[2:]:
        found += [s for s in earlier if set(bound_by(s)) & set(statement.tokens) and not s.children]
    return [s for s in found if "(" in s.tokens]


def _own_numbers(ground: Ground, statement: Statement, source: Source) -> list[Rule]:
    """The constant that a statement defines or, where the text sets a bound, the arguments of its one call."""
    op = prose.comparison(ground.text)
    found = [item for item in _numbers(statement, source) if item.statement is statement]
    setters = [item for item in found if item.call and op != "==" and statement.tokens.count("(") == 1]
    return [Rule("value", item.name, op, spelled(item.value)) for item in [*filter(_is_constant, found), *setters]]


def _read_numbers(ground: Ground, statement: Statement, source: Source) -> list[Rule]:
    """The constants that a statement reads by name."""
    op = prose.comparison(ground.text)
    if op == "==" and not (prose.numbers(ground.text) or is_guard(statement)):
        return []
    found = [item for item in _numbers(statement, source) if item.statement is not statement and _is_constant(item)]
    return [Rule("value", item.name, op, spelled(item.value)) for item in found]


def _numbers(statement: Statement, source: Source) -> list[Assignment]:
    return [item for item in assignments(source) if number(item.value) is not None and item.name in statement.tokens]


def _is_constant(item: Assignment) -> bool:
    return len(item.path) == 1 and not (item.call or item.statement.function)
