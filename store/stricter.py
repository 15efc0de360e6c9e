"""One record from amendments that did not know of each other: the stricter value holds, and the rest is a dispute.

Each field keeps the values that no later line has overwritten. A line that locks a decision, or adds to a lock, also
stands for the lock as its writer saw it, so that nothing done on another branch meanwhile can take that lock away.
"""

from __future__ import annotations

from decisis.store.decision import Decision, texts, truthy
from decisis.store.log import canonical

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.log import Line

    State = dict[str, list["_Claim"]]

# Keys that make one field.
_TOGETHER = {"superseded_by": ("is_superseded", "superseded_by"), "file_path": ("file_path", "file_paths")}
_FIELD_OF = {key: field for field, keys in _TOGETHER.items() for key in keys}
_OF_A_LOCK = ("do_not_revert", "is_outdated", "superseded_by", "file_path", "symbol", "rules")
_LISTS = ("rules", "tags", "alternatives_considered", "terms")
DISPUTABLE = (*_OF_A_LOCK, "decision", "context", "tags", "alternatives_considered", "would_re_examine_if")


class _Claim:
    """A field's value as line `by` gave it, and as line `at` last stood for it. `meant`: somebody chose it."""

    def __init__(self, at: int, by: int, values: Line, *, meant: bool) -> None:
        self.at, self.by, self.values, self.meant = at, by, values, meant


def reconcile(base: Line, lines: list[Line], changes: list[Line], pasts: list[set[int]]) -> Line:
    """The base's fields after `changes`, one for each line, with `_disputes` if people disagree."""
    states: list[State] = []
    behind: list[int] = []  # for each line, a bit for every line that it follows
    locked: list[bool] = []
    for at, past in enumerate(pasts):
        behind.append(_bits(past, behind))
        state = _joined([states[i] for i in sorted(past)], behind)
        before = _fields(base, state, locked)
        _write(state, at, before, changes[at], unsure=bool(lines[at].get("_unsure")))
        locked.append(Decision({**before, **changes[at]}).binding)
        if locked[at] and _tightens(before, changes[at]):
            _stand_for(state, at, before, changes[at])
        states.append(state)
    followed = {i for past in pasts for i in past}
    state = _joined([own for i, own in enumerate(states) if i not in followed], behind)
    fields = _fields(base, state, locked)
    disputes = {field: sides for field in DISPUTABLE if (sides := _sides(field, state.get(field, []), fields, lines))}
    return {**fields, "_disputes": disputes} if disputes else fields


def value_of(field: str, values: Line) -> Any:
    """A field's meaning, however it was spelt."""
    if field in ("do_not_revert", "is_outdated"):
        return truthy(values.get(field))
    if field == "superseded_by":
        return str(values.get(field) or "") or truthy(values.get("is_superseded"))
    if field == "file_path":
        return sorted(texts(values.get("file_paths")) or texts(values.get("file_path")))
    return sorted(set(texts(values.get(field)))) if field in _LISTS else values.get(field) or None


def keys_of(field: str) -> tuple[str, ...]:
    return _TOGETHER.get(field, (field,))


def part(field: str, values: Line) -> Line:
    return {key: values[key] for key in keys_of(field) if key in values}


def _bits(past: set[int], behind: list[int]) -> int:
    bits = 0
    for i in past:
        bits |= behind[i] | 1 << i
    return bits


def _joined(states: list[State], behind: list[int]) -> State:
    if len(states) == 1:
        return dict(states[0])
    joined: State = {}
    for field in {field for state in states for field in state}:
        claims = {(claim.by, claim.at): claim for state in states for claim in state.get(field, ())}
        overwritten = 0
        for claim in claims.values():
            overwritten |= behind[claim.at]
        joined[field] = [claims[key] for key in sorted(claims) if not overwritten >> key[1] & 1]
    return joined


def _write(state: State, at: int, before: Line, change: Line, *, unsure: bool) -> None:
    """`unsure`: the line may be meant for another record, so what it would overwrite stands beside it."""
    for field in {_FIELD_OF.get(key, key) for key in change}:
        doubt = [_Claim(at, -1, part(field, before), meant=True)] if unsure else []
        state[field] = [*doubt, _Claim(at, at, part(field, {**before, **change}), meant=not _is_derived(change))]


def _stand_for(state: State, at: int, before: Line, change: Line) -> None:
    for field in (field for field in _OF_A_LOCK if not part(field, change)):
        # A dispute that is still open stays open.
        claims = state.get(field, [])
        open_ones = [_Claim(at, claim.by, claim.values, meant=claim.meant) for claim in claims]
        state[field] = open_ones if len(claims) > 1 else [_Claim(at, at, part(field, before), meant=False)]


def _is_derived(change: Line) -> bool:
    """Whether `sync` wrote it, which takes no side."""
    return change.keys() == {"rules", "rules_from"} and change["rules_from"] == "derived"


def _tightens(before: Line, change: Line) -> bool:
    old, new = Decision(before), Decision({**before, **change})
    more_rules = set(new.rules or ()) - set(old.rules or ()) and not _is_derived(change)
    more_files = old.paths and (not new.paths or set(new.paths) > set(old.paths))
    asserted = "do_not_revert" in change or "reaffirmed_at" in change
    return bool(asserted or not old.binding or more_rules or more_files or (old.symbol and not new.symbol))


def _fields(base: Line, state: State, locked: list[bool]) -> Line:
    fields = dict(base)
    for field, claims in state.items():
        if len(claims) > 1 and field not in _LISTS:
            # Where no value is stricter, the last holds: a lock's wording before any other, and then by time.
            claims = sorted(claims, key=lambda claim: (claim.by < 0 or locked[claim.by], claim.by))
        fields |= _strictest(field, [claim.values for claim in claims])
    return fields


def _strictest(field: str, options: list[Line]) -> Line:
    values = [value_of(field, option) for option in options] if len(options) > 1 else []
    if all(value == values[0] for value in values) and field != "rules":
        return options[-1]
    if field == "do_not_revert":
        return {field: True}
    if field == "is_outdated":
        return {field: False}
    if field == "superseded_by" and not all(values):
        return {"is_superseded": False, "superseded_by": None}
    if field == "file_path":
        paths = sorted({path for value in values for path in value}) if all(values) else []
        return {"file_path": paths[0] if paths else None, "file_paths": paths if len(paths) > 1 else None}
    if field == "symbol":
        return {field: None}
    if field == "rules_from":
        return {field: "stated"}
    if field in _LISTS and values:
        items = list(dict.fromkeys(item for option in options for item in texts(option.get(field))))
        underived = field == "rules" and any(option.get(field) is None for option in options)
        return {field: items or (None if underived else [])}
    return options[-1]


def _sides(field: str, claims: list[_Claim], fields: Line, lines: list[Line]) -> list[Line]:
    """Each different value with its author, if one that somebody chose does not hold."""
    held = value_of(field, fields)
    if not any(claim.meant and value_of(field, claim.values) != held for claim in claims):
        return []
    sides = {}
    for claim in sorted(claims, key=lambda claim: (claim.meant, claim.by)):
        line = lines[claim.by] if claim.by >= 0 else {}
        origin = line.get("origin")
        who = origin.get("ide") if isinstance(origin, dict) else None
        side = {"values": claim.values, "by": str(who or ""), "ts": str(line.get("ts") or "")}
        sides[canonical(value_of(field, claim.values))] = side
    return sorted(sides.values(), key=lambda side: side["ts"])
