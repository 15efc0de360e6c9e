"""The rules that hold fenced code as it is."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from decisis.guard.code.flow import is_guard
from decisis.guard.code.lexer import is_name, is_string
from decisis.guard.code.source import Source
from decisis.guard.code.statement import CONTROL, Statement
from decisis.guard.derive.spelling import spelled
from decisis.guard.locks import MAX_PARSED, kind_module
from decisis.guard.rules.rule import Rule, parse_rule
from decisis.insight.decisions import MAX_RULES
from decisis.insight.fences.spans import line_range, spans_of
from decisis.store.errors import Invalid
from decisis.store.project import Store
from decisis.store.redact import is_secret_file, redact
from decisis.store.tree import WorkTree
from decisis.store.words import counted, stems

_LONGEST = 300  # characters of one pin


class Pins(NamedTuple):
    rules: list[str]
    symbol: str  # for the decision: the fence's own, or the function around a fenced line
    extent: str  # how much they hold, to follow "which"


def pins_for(store: Store, path: str, symbol: str, why: str) -> Pins:
    """A pin for each statement, then the order of neighbouring calls. Where they are too many, `why` chooses."""
    text = WorkTree(store).read(path)
    if is_secret_file(path):
        raise Invalid(f"{path} holds secrets, which a pin would copy into memory; leave this fence unlocked.")
    if text is None:
        raise Invalid(f"{path} is not a text file, so it cannot be pinned; fence a file, or leave this one unlocked.")
    source, spans = Source(path, text, limit=MAX_PARSED), spans_of(text, symbol)
    fenced = [s for s in source.statements if any(s.lines[-1] >= a and s.line <= b for a, b in spans)]
    owners = {statement.owner for statement in fenced}
    name = (owners.pop() if len(owners) == 1 else "") if line_range(symbol) else symbol
    name = name if " " not in name and set(fenced) <= set(source.within(name)) else ""
    about = set(stems(why))
    pieces = [(s, piece) for s in fenced if _says_something(s) for piece in _pieces(s)]
    pieces.sort(key=lambda pair: (-len(about.intersection(stems(pair[1]))), not is_guard(pair[0]), pair[0].logs))
    wanted = list(dict.fromkeys(str(Rule("pin", piece)) for _, piece in pieces))
    pins = [rule for rule in wanted[: 2 * MAX_RULES] if _holds(rule, source, name)][:MAX_RULES]
    if not pins:
        raise Invalid(f"No statement there can be pinned; leave the fence on {path} unlocked, or name other code.")
    steps = _orders(fenced, script=source.language.name in ("shell", "docker"))
    orders = [rule for rule in steps[:MAX_RULES] if _holds(rule, source, name)]
    extent = f"pins {counted(len(pins), 'statement')}"
    if len(wanted) > MAX_RULES:
        extent = (
            f"pins the {len(pins)} of {len(wanted)} statements nearest to the reason; fence less code to pin all of it"
        )
    return Pins([*pins, *orders][:MAX_RULES], name, extent)


def _says_something(statement: Statement) -> bool:
    """Not a bare `else`, a docstring, or a signature without defaults."""
    tokens = statement.tokens
    if statement.children and (statement.name or statement.is_function):
        return any(token[0].isdigit() or is_string(token) for token in tokens)
    return len(tokens) > 1 or not (is_string(tokens[0]) or tokens[0] in CONTROL or not is_name(tokens[0]))


def _pieces(statement: Statement) -> list[str]:
    """A long statement is pinned line by line. A rule can hold neither a backtick nor a secret."""
    whole = spelled(statement.tokens)
    numbered = list(zip(statement.tokens, statement.lines, strict=True))
    lines = ([token for token, at in numbered if at == line] for line in dict.fromkeys(statement.lines))
    texts = [whole] if len(whole) <= _LONGEST else [spelled(line).removesuffix(",") for line in lines]
    return [text for text in texts if 1 < len(text) <= _LONGEST and "`" not in text and redact(text) == text]


def _orders(fenced: list[Statement], script: bool) -> list[str]:
    """Only steps taken for their effect: the order of the others is held by the values that they pass on."""
    calls = [(statement, callee) for statement in fenced if (callee := _callee(statement, script))]
    callees = [callee for _, callee in calls]
    steps = [(s, callee if callees.count(callee) == 1 else "".join(_pieces(s)[:1])) for s, callee in calls]
    names = [name for _, name in steps]
    return [
        str(Rule("order", one, "before", other))
        for (first, one), (second, other) in pairwise(steps)
        if first.function is second.function and one and other and names.count(one) == names.count(other) == 1
    ]


def _callee(statement: Statement, script: bool) -> str:
    """In a script, each line is a step."""
    tokens = statement.tokens[statement.tokens[0] == "await" :]
    if statement.children or statement.logs or not CONTROL.isdisjoint(tokens[:1]):
        return ""
    if script:
        return "" if "=" in tokens[:3] else "".join(_pieces(statement)[:1])
    head = tokens[: tokens.index("(")] if "(" in tokens else []
    return "".join(head) if all(map(is_name, head[::2])) and set(head[1::2]) <= {"."} else ""


def _holds(text: str, source: Source, symbol: str) -> bool:
    try:
        rule = parse_rule(text)
    except Invalid:
        return False
    rule.symbol = symbol
    holds, breaks = kind_module(rule).survey(rule, source)
    return bool(holds) and not breaks
