"""Habits that `forbid` can name though no one word spells them, written in angle brackets."""

from __future__ import annotations

from functools import lru_cache

from decisis.guard.code.assigned_in_code import Assignment
from decisis.guard.code.assignments import assignments
from decisis.guard.code.lexer import is_string
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement
from decisis.guard.rules.rule import BARE_EXCEPT, BLOCKING_INDEX, BUILT_SQL, SWALLOWED_ERROR, WRITTEN_SECRET

_SQL_WORDS = ("select ", "insert into ", "update ", "delete from ", " where ", "order by ", " values ")
_SECRET_NAMES = ("password", "secret", "token", "apikey", "secretkey")
_FORMATTERS = ("format", "Sprintf", "Format", "sprintf", "snprintf", "formatted")


def matching(name: str, source: Source, statements: list[Statement]) -> list[Statement]:
    if name == WRITTEN_SECRET:
        inside = set(statements)
        return [item.statement for item in assignments(source) if item.statement in inside and _is_secret(item)]
    test = {
        BUILT_SQL: _builds_sql,
        BLOCKING_INDEX: _blocks_writes,
        BARE_EXCEPT: _catches_all,
        SWALLOWED_ERROR: _swallows,
    }[name]
    return [statement for statement in statements if not statement.logs and test(statement, source)]


def _builds_sql(statement: Statement, source: Source) -> bool:
    """SQL text with a value put in by interpolation, `+`, `%` or a formatting call. Constants do not count."""
    tokens = statement.tokens
    for place, token in enumerate(tokens):
        if not (is_string(token) and _is_sql(token)) or tokens[place - 1] in ("sql", "queryRaw"):
            continue
        after = place + 1
        while tokens[after : after + 1] == ["+"] and is_string("".join(tokens[after + 1 : after + 2])):
            after += 2
        rest = tokens[after : after + 3]
        spliced = rest[1:2] if rest[:1] in (["+"], ["%"]) else rest[:1] if "{}" in token else []
        formatted = any(word in _FORMATTERS for word in [*tokens[max(0, place - 3) : place], *rest[1:2]])
        if formatted or any(not name.isupper() and "placeholder" not in name.lower() for name in spliced):
            return True
    return False


def _is_sql(token: str) -> bool:
    text = f" {token[1:-1].lower()} "
    found = sum(word in text for word in (*_SQL_WORDS, " from ", " set "))
    return found >= 2 or any(word.upper() in f" {token[1:]}" for word in _SQL_WORDS)


def _is_secret(item: Assignment) -> bool:
    """A name such as `api_key` set to a fixed text, or to one as the default of a variable."""
    if item.call or not item.name.lower().replace("_", "").endswith(_SECRET_NAMES):
        return False
    match item.value:
        case [text] | [*_, "||" | "??" | "or", text] | [*_, ",", text, _]:
            return is_string(text) and len(text) > 4 and "{" not in text and not text.isupper()
    return False


def _blocks_writes(statement: Statement, source: Source) -> bool:
    """An index built without CONCURRENTLY, on a table that this file does not create."""
    tokens = statement.tokens
    if tokens[0] != "create" or "index" not in tokens[:3] or "concurrently" in tokens or "on" not in tokens[:-1]:
        return False
    return tokens[tokens.index("on") + 1] not in _created_tables(source)


@lru_cache(maxsize=1)
def _created_tables(source: Source) -> set[str]:
    return {s.tokens[-1] for s in source.statements if "table" in s.tokens[:3] and s.children}


def _catches_all(statement: Statement, source: Source) -> bool:
    reraises = any(child.tokens[0] == "raise" for child in statement.children)
    return statement.tokens in (["except"], ["except", "BaseException"]) and not reraises


def _swallows(statement: Statement, source: Source) -> bool:
    tokens = statement.tokens
    if source.language.name == "go":
        return tokens[:2] == ["_", "="] and "(" in tokens
    return tokens[0] in ("except", "catch", "rescue") and all(
        child.tokens[0] in ("pass", "continue", ".") for child in statement.children
    )
