"""Comparing values as they are written: `2 * time.Second`, `"30s"`, `timedelta(minutes=5)`, `1 << 20`, `True`."""

from __future__ import annotations

import re

from decisis.guard.code.lexer import is_name, is_string, unquoted
from decisis.guard.code.statement import closing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Lookup = Callable[[str], list[str] | None]

# In seconds and bytes.
UNITS = {
    name: size
    for names, size in (
        ("ms milli millis millisecond milliseconds", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hr hour hours", 3600),
        ("d day days", 86400),
        ("w week weeks", 604800),
        ("month months", 30 * 86400),
        ("year years", 365 * 86400),
        ("k kb ki kib", 1024),
        ("mb mi mib", 1024**2),
        ("g gb gi gib", 1024**3),
    )
    for name in names.split()
}
_BINDING = {"<<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "**": 4}
_CONVERSIONS = ("", "int", "float", "number", "some", "duration", "decimal")
_TRUTHS = {"yes": "true", "on": "true", "no": "false", "off": "false", "none": "null", "nil": "null"}


def satisfies(value: list[str], op: str, target: list[str], lookup: Lookup, *, version: bool = False) -> bool:
    """A value that cannot be worked out satisfies nothing but its own spelling."""
    if branches := _branches(value):
        return all(satisfies(branch, op, target, lookup, version=version) for branch in branches)
    if value[-1:] == [")"] and ({"<": "min", ">": "max"}.get(op[0]), "(") in (tuple(value[:2]), tuple(value[2:4])):
        limits = "\0".join(value[value.index("(") + 1 : -1]).split("\0,\0")  # min(3, n) is at most 3
        return any(satisfies(limit.split("\0"), op, target, lookup) for limit in limits)
    for _ in range(3):
        if len(value) == 1 and spelling(value) != spelling(target) and (known := lookup(value[0])):
            value = known
    words = "".join(f" {t}" if is_name(t) else t for t in value).split()
    if op not in ("==", "!=") and len(words) > 1 and len({word.rstrip("0123456789.") for word in words}) == 1:
        return all(satisfies([word], op, target, lookup, version=version) for word in words)  # TLSv1.2 TLSv1.3
    mine, wanted = spelling(value), spelling(target)
    left, right = (None, None) if version else (number(value, lookup), number(target, lookup))
    if left is not None and right is not None:
        order = (left > right) - (left < right)
    elif mine == wanted:
        order = 0
    elif op in ("==", "!="):
        return op == "!="
    elif re.sub(r"[\d.]", "", mine) == re.sub(r"[\d.]", "", wanted):  # TLSv1.2 and TLSv1.3
        order = 1 if digits(mine) > digits(wanted) else -1
    else:
        return False
    return holds(order, op)


def _branches(tokens: list[str]) -> list[list[str]]:
    """The values that `a if x else b` and `x ? a : b` choose between."""
    for first, second in (("if", "else"), ("?", ":")):
        if first in tokens[1:] and second in tokens[tokens.index(first) : -1] and tokens[0] != first:
            at = tokens.index(first)
            other = tokens.index(second, at)
            return [tokens[:at] if first == "if" else tokens[at + 1 : other], tokens[other + 1 :]]
    return []


def holds(order: int, op: str) -> bool:
    return {"==": order == 0, "!=": order != 0, "<=": order <= 0, ">=": order >= 0, "<": order < 0, ">": order > 0}[op]


def digits(text: str) -> list[int]:
    return [int(run) for run in re.findall(r"[0-9]{1,18}", text)]


def spelling(tokens: list[str]) -> str:
    text = "".join("".join(unquoted(token).split()) for token in tokens if token not in ("[", "]", ",")).lower()
    return _TRUTHS.get(text, text)


def number(tokens: list[str], lookup: Lookup = lambda _: None, depth: int = 0) -> float | None:
    if not tokens or len(tokens) > 60 or depth > 8:
        return None
    if tokens[-2:-1] == ["as"]:
        tokens = tokens[:-2]  # a cast
    operators = []
    place = 0
    while place < len(tokens):
        if tokens[place] in ("??", "||", "or"):  # a default, as in `process.env.X ?? 5`
            return number(tokens[place + 1 :], lookup, depth + 1)
        if tokens[place] in _BINDING and place and tokens[place - 1] not in _BINDING:
            operators.append((_BINDING[tokens[place]], -place))
        place = closing(tokens, place) + 1 if tokens[place] == "(" else place + 1
    if not operators:
        return _operand(tokens, lookup, depth + 1)
    at = -min(operators)[1]
    left, right = number(tokens[:at], lookup, depth + 1), number(tokens[at + 1 :], lookup, depth + 1)
    if left is None or right is None or (tokens[at] in ("**", "<<") and not (0 <= right <= 64 and abs(left) < 1e4)):
        return None
    if tokens[at] in ("**", "<<"):
        return float(left ** int(right) if tokens[at] == "**" else left * 2 ** int(right))
    return {"+": left + right, "-": left - right, "*": left * right, "/": left / right if right else None}[tokens[at]]


def _operand(tokens: list[str], lookup: Lookup, depth: int) -> float | None:
    if tokens[0] == "-":
        inner = number(tokens[1:], lookup, depth)
        return None if inner is None else -inner
    if "(" in tokens:
        return _call(tokens, lookup, depth)
    if is_name(tokens[0]) and "-" not in tokens:
        if len(tokens) > 1 and tokens[-1].lower() in UNITS and tokens[0].lower() in ("time", "timeunit", "duration"):
            return UNITS[tokens[-1].lower()]
        return number(lookup(tokens[-1]) or [], lookup, depth)
    text = "".join(map(unquoted, tokens)).lower().replace("_", "").replace(" ", "")
    if text.startswith(("0x", "0o")) and all(
        c in "0123456789abcdef"[: 16 if text[1] == "x" else 8] for c in text[2:] or "?"
    ):
        return int(text, 0)
    found = re.fullmatch(r"(?:\$\{\w+:-)?(-?[0-9]*\.?[0-9]+(?:e[0-9]{1,2})?)\.?([a-z]*[0-9]*)\}?", text)
    if not found or (found[2] and found[2] not in UNITS and not re.fullmatch(r"[lfui]{1,3}[0-9]*|[ui]size", found[2])):
        return None
    return float(found[1]) * UNITS.get(found[2], 1)


def _call(tokens: list[str], lookup: Lookup, depth: int) -> float | None:
    """`Duration.ofSeconds(5)`, `timedelta(days=1)`, `int(os.getenv("X", 5))`, or plain brackets."""
    at = tokens.index("(")
    name, inner = tokens[at - 1].lower().replace("_", "") if at else "", tokens[at + 1 : closing(tokens, at)]
    unit = name.removeprefix("of").removeprefix("from")
    if inner[1:2] in (["="], [":"]) and inner[0].lower() in UNITS:
        unit, inner = inner[0].lower(), inner[2:]
    elif name == "field":  # a dataclass's or a model's default
        start = inner.index("default") + 2 if "default" in inner else 0
        inner = inner[start : [*inner, ","].index(",", min(start, len(inner)))]
    elif inner[1:2] == [","] and is_string(inner[0]):
        inner = inner[2:]
    elif (unit not in UNITS or len(unit) < 4) and name not in _CONVERSIONS:
        return None
    amount = number(inner, lookup, depth)
    return None if amount is None else amount * UNITS.get(unit, 1)
