"""Bans on the statements with which a script undoes a protected one."""

from __future__ import annotations

from decisis.guard.code.lexer import is_name
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement
from decisis.guard.derive.spelling import spelled
from decisis.guard.rules.rule import Rule

_REVERSED = {"enable": "disable", "force": "no force"}


def reversals(statement: Statement, source: Source) -> list[Rule]:
    """Scripts undo a statement with a later one and leave it standing."""
    tokens = statement.tokens
    if source.language.name == "sql":
        return _in_sql(statement)
    if source.language.name == "shell" and tokens[0] == "set" and "".join(tokens[1:2]).startswith("-"):
        flags = [f"set +{letter}" for letter in tokens[1][1:] if letter != "o"]
        flags += [f"+o {token}" for token in tokens[2:] if is_name(token)]
        return [Rule("forbid", " | ".join(flags))] if flags else []
    return []


def _in_sql(statement: Statement) -> list[Rule]:
    tokens = statement.tokens
    if tokens[0] == "grant" and "on" in tokens:
        table = "".join(tokens[tokens.index("on") + 1 :][:1])
        more = [f"{right} on {table}" for right in ("update", "delete", "truncate", "all") if right not in tokens]
        return [Rule("forbid", " | ".join(more), near=("grant",))] if more else []
    if not _REVERSED.keys().isdisjoint(tokens):
        return [Rule("forbid", spelled([_REVERSED.get(token, token) for token in tokens]))]
    for at, kind in enumerate(tokens[:-1][:6]):
        if kind in ("index", "constraint", "policy", "trigger"):
            name = next((t for t in tokens[at + 1 :] if t not in ("concurrently", "if", "not", "exists")), "")
            return [Rule("forbid", f"drop {kind} {name} | drop {kind} if exists {name}")]
    is_required_column = statement.chain()[1:] and "not null" in " ".join(tokens)
    return [Rule("forbid", f"{tokens[0]} drop not null")] if is_required_column else []
