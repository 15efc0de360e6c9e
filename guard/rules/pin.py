"""`pin STATEMENT`: the statement keeps its calls and literals, and stays reachable."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from decisis.guard.code.lexer import is_name, is_string, unquoted, words_of
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement, closing, neighboured
from decisis.guard.finding import Breach
from decisis.guard.rules.bypass import bypassed
from decisis.guard.rules.rule import Rule

_MEANINGFUL = frozenset("! == != < > <= >= * % ?".split())
_INCIDENTAL = frozenset("const let var final private public static mut return self this new then do".split())
_SQL_VERBS = ("select", "insert", "update", "delete")
_ORDERINGS = ("<", ">", "<=", ">=")
_SWITCHES_OFF = ("ignore", "skip", "insecure", "unsafe", "disable", "bypass")
_SAME = {"not": "!", "is": "=="}


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    pinned = words_of(before.language, rule.subject)
    if pinned[1:2] in (["="], [":="]) and "(" in pinned and pinned[0] in before.variables and pinned[0].islower():
        pinned = pinned[2:]  # the call is the point, wherever its result goes
    old_scope = before.scope(rule.symbol)
    exact = _essence(pinned, set())
    # Names that may differ: a variable that is being, or once was, renamed.
    homes = {statement.owner for statement in _matches(exact, before, old_scope)}
    surviving = {token for s in after.statements if s.owner in homes for token in _bare_names(s)}
    variable = {name for name in before.variables if name not in surviving and not name.isupper()}
    fields = {name for own, dot, name in neighboured(pinned) if own in ("self", "this") and dot == "." and name}
    variable = (variable - fields) | (fields - after.names)
    stale = {token for token in pinned if token not in before.names and token[0].islower()}
    loose = _essence(pinned, set() if before.language.dashed else variable | stale)
    old = _matches(exact, before, old_scope)
    if not old:
        old = _matches(loose, before, old_scope)
        if len(old) != 1 or loose.total() < 2:
            return []
    others = before.owners - {statement.owner for statement in old}
    old_peers, peers = ([s for s in side.statements if s.owner not in others] for side in (before, after))
    new = _matches(exact, after, peers)
    if len(new) < len(old):
        old_loose = _matches(loose, before, old_peers)
        new_loose = _matches(loose, after, peers, inlined=after.variables.keys() - before.variables.keys())
        if len(new_loose) < len(old_loose) or not loose:
            kept = {tuple(statement.tokens) for statement in new}
            gone = next((s for s in old if tuple(s.tokens) not in kept), old[0])
            line = next((n for t, n in zip(gone.tokens, gone.lines, strict=True) if t == pinned[0]), gone.line)
            return [Breach(line, before.line(line), "changes, removes or cuts off the pinned statement", removed=True)]
        old, new = old_loose, new_loose
    for was, now in zip(old, new, strict=False) if len(old) == len(new) else ():
        if was.tokens != now.tokens and _widened(was.tokens, now.tokens):
            return [Breach(now.line, after.line(now.line), "changes what the pinned statement accepts")]
    return bypassed(old, new, after, "the pinned statement", check=True)


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    pinned = words_of(source.language, rule.subject)
    scope = source.scope(rule.symbol)
    renamed = {token for token in pinned if token not in source.names} | source.variables.keys()
    found = _matches(_essence(pinned, set()), source, scope) or _matches(_essence(pinned, renamed), source, scope)[:1]
    return [statement.line for statement in found], []


def _widened(old: list[str], new: list[str]) -> bool:
    """Every part is still there, but sides are swapped, slack is added, a list has grown or a check is switched off."""
    old_sides, new_sides = (
        {(t[i - 1], t[i], t[i + 1]) for i in range(1, len(t) - 1) if t[i] in _ORDERINGS} for t in (old, new)
    )
    if {(right, op, left) for left, op, right in old_sides} & (new_sides - old_sides):
        return True
    if old_sides and old[0] == "if" and sum(map(new.count, "+-*/")) > sum(map(old.count, "+-*/")):
        return True
    if _listed(new) > _listed(old) > 0:
        return True
    return any(word in token.lower() for token in filter(is_name, set(new) - set(old)) for word in _SWITCHES_OFF)


def _listed(tokens: list[str]) -> int:
    """How many strings stand in lists."""
    starts = [i for i, token in enumerate(tokens) if token == "[" and tokens[i - 1] in ("=", ":", "(", ",", "in")]
    return sum(is_string(token) for start in starts for token in tokens[start : closing(tokens, start)])


def _bare_names(statement: Statement) -> list[str]:
    places = neighboured(statement.tokens)
    return [t for previous, t, following in places if previous != "." and not _is_keyword(previous, following)]


def _is_keyword(previous: str, following: str) -> bool:
    """Whether the name between two tokens is that of a keyword argument or a key."""
    return following in ("=", ":") and previous in ("(", ",", "{")


def _essence(tokens: list[str], variables: set[str]) -> Counter[str]:
    """What must survive: calls, members, keywords, literals and comparisons, but not layout or messages."""
    kept = []
    joined = "".join(tokens).replace("this.", "self.")
    for previous, token, following in neighboured(tokens):
        if is_name(token):
            is_bare = previous != "." or f"self.{token}" in joined
            free = token in variables and is_bare and following != "(" and not _is_keyword(previous, following)
            if not free and token not in _INCIDENTAL:
                kept.append(_normal(token))
        elif is_string(token) or token in _MEANINGFUL or token[-1].isalnum():
            kept.append(_normal(token))
    return Counter(kept)


def _is_message(token: str) -> bool:
    """Words for a person to read, unlike SQL, a header or a format."""
    words = unquoted(token).split()
    worded = len(words) > 1 and sum(word.strip(".,:!").isalpha() for word in words) > max(1, len(words) / 2)
    return worded and not any(word.isupper() and len(word) > 2 for word in words[:1]) and words[0] not in _SQL_VERBS


def _normal(token: str) -> str:
    if " " in token and _is_message(token):
        return '"…"'  # it may be reworded, but must stay a fixed text
    return _SAME.get(token) or " ".join(unquoted(token).replace("_", "").split())


def _matches(
    essence: Counter[str], source: Source, statements: list[Statement], inlined: Collection[str] = ()
) -> list[Statement]:
    """A part that was given one of the new names in `inlined` still belongs to the statement."""
    found = []
    imports = () if essence.keys() & {"import", "from", "require", "importmodule", "use"} else source.import_statements
    # In a long statement the pinned part must hold together, not be pieced from all over it.
    reach = 3 * essence.total() + 1
    for statement in statements if essence else ():
        words = [_normal(token) for token in statement.tokens]
        if statement.dead or statement in imports or essence.keys().isdisjoint(words):
            continue
        named = {source.variables[token] for token in statement.tokens if token in inlined} - {statement}
        parts = Counter(_normal(token) for s in named if not s.is_function for token in s.tokens)
        starts = [i for i, word in enumerate(words) if word in essence]
        if any(
            not essence - parts - Counter(words[start : start + (reach if len(words) > 4 * reach else len(words))])
            for start in starts[:200]
        ):
            found.append(statement)
    return found
