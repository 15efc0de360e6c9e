"""Code that is still there but no longer has its effect: shared by `keep`, `order` and `pin`."""

from __future__ import annotations

from decisis.guard.code.flow import BRANCHES, conditions, is_guard, shortcuts
from decisis.guard.code.lexer import is_name
from decisis.guard.code.source import Source, bound_by
from decisis.guard.code.statement import Statement, neighboured
from decisis.guard.finding import Breach

TYPE_CHECKING = False
if TYPE_CHECKING:
    Weakening = tuple[Statement, str] | None

_NO_OPERANDS = frozenset("self this await const let var return ctx true false True False None null nil err".split())


def bypassed(old: list[Statement], new: list[Statement], after: Source, what: str, *, check: bool) -> list[Breach]:
    """Compare the protected statements function by function.

    With `check` they must run every time. Otherwise they are a choice of tool, which a cached answer may skip.
    """
    protected = set(new)
    old = [statement for statement in old if statement.tokens[0] != "@"]  # a decorator has no place in the flow
    sides: dict[str, tuple[list[Statement], list[Statement]]] = {statement.owner: ([], []) for statement in old}
    for side, statements in enumerate((old, new)):
        for statement in statements:
            sides.get(statement.owner, ([], []))[side].append(statement)
    for olds, news in sides.values():
        if len(olds) != len(news):
            olds, news = olds[:1], [s for s in news if _callee(s) == _callee(olds[0])][:1]
        for was, now in zip(olds[:20], news, strict=False):
            found = _skipped(was, now, protected, check) or _unused(was, now)
            for test in (_softened, _overtaken, _overridden) if check else ():
                found = found or test(was, now)
            if found:
                return [Breach(found[0].line, after.line(found[0].line), f"{found[1]} {what}")]
    return []


def _skipped(was: Statement, now: Statement, protected: set[Statement], check: bool) -> Weakening:
    exits = [s for s in shortcuts(now) if protected.isdisjoint([s, *_branch(s)])]
    if not check:
        exits = [s for s in exits if "(" in s.tokens or s.tokens[1:] in (["True"], ["true"])]
    old_exits = shortcuts(was)
    if exits and (added := _added(old_exits, exits)):
        return added, "returns before"
    # `if not x: return` turned into `if x:` around the rest is the same condition.
    if check and (added := _added(conditions(was) + old_exits[len(exits) :], conditions(now))):
        return added, "puts a condition on"
    return None


def _softened(was: Statement, now: Statement) -> Weakening:
    if is_guard(was) and not is_guard(now) and was.tokens[0] == now.tokens[0] and _negated(was) == _negated(now):
        return now, "no longer acts on"
    if (
        (lost := {"defer", "await"} & set(was.tokens) - set(now.tokens))
        and now.tokens[0] != "return"
        and not now.children
    ):
        return now, f"takes `{min(lost)}` off"
    # `and` makes a refusal rarer; `or` makes a permission, an answer or a command succeed more often.
    refuses = is_guard(was) and (bool(was.children) or "if" in was.tokens)
    permits = was.tokens[0] in ("return", "if", "assert") or "where" in was.tokens or now.tokens[-1] in ("true", ":")
    ways = ["and", "&&"] if refuses else ["or", "||"] if permits else []
    ways += ["else", "?"] if now.tokens[-1] != "?" and now.function else []
    ways += [","] if was.tokens[0] == "grant" or "unique" in was.tokens[:3] else []  # one more right or column
    return (now, "adds a way round") if sum(map(now.tokens.count, ways)) > sum(map(was.tokens.count, ways)) else None


def _overtaken(was: Statement, now: Statement) -> Weakening:
    """A call that waited for a check, or for work on its own operand, and now comes ahead of it."""
    (ahead, later), (new_ahead, _) = _around(was), _around(now)
    if [s.tokens for s in ahead] == [s.tokens for s in new_ahead]:
        return None
    checks = is_guard(was) or was.tokens[0] in BRANCHES
    later = [s for s in (later if is_guard(was) or not checks else was.children) if not (s.logs or is_guard(s))]
    operands = _operands(was)
    behind = {_callee(s) for s in later if (checks and (s.function or "(" in s.tokens)) or operands & _operands(s)}
    behind -= {"", _callee(was), *map(_callee, ahead)}
    # Without a check, only the very statement counts: the same function may well be called on something else.
    moved = (s for s in new_ahead if _callee(s) in behind and (checks or any(s.tokens == o.tokens for o in later)))
    return next(((s, "runs before") for s in moved if not s.logs and not s.is_function), None)


def _overridden(was: Statement, now: Statement) -> Weakening:
    """A second setter or assignment after it, or a constant put into what it tests."""
    (ahead, later), (new_ahead, new_later) = _around(was), _around(now)
    if now.tokens[0] in BRANCHES:
        tested = " ".join(now.tokens) + " "
        for statement in new_ahead:
            target, _, value = " ".join(statement.tokens).partition(" = ")
            if (
                value.lower() in ("true", "false")
                and f" {target} " in tested
                and statement.tokens not in [s.tokens for s in ahead]
            ):
                return statement, "forces the outcome of"
        return None
    target = _written(now)
    again = [s for s in new_later if target and _written(s) == target and s.tokens != now.tokens]
    return (again[-1], "overrides") if len(again) > sum(_written(s) == _written(was) for s in later) else None


def _unused(was: Statement, now: Statement) -> Weakening:
    """Its result went into a variable that a later call no longer takes."""
    if "(" not in was.tokens or was.children or len(bound_by(was)) != 1 or len(bound_by(now)) != 1:
        return None
    if not was.function and any(s.is_function for s in _around(was)[1]):
        return None  # a module's object, whose uses are counted by themselves
    old, new = _afterwards(was), _afterwards(now)
    takers, still = (
        {_callee(s) for s in later if _reads(s, bound_by(side)[0])} for later, side in ((old, was), (new, now))
    )
    # Or one call still stands, and has been handed something else.
    fed = {token for s in new if _reads(s, bound_by(now)[0]) for token in bound_by(s)}
    starved = [s for s in new if _callee(s) in takers - still - {""} and fed.isdisjoint(s.tokens)]
    return (now, "drops the result of") if takers and (starved or not still) else None


def _afterwards(statement: Statement) -> list[Statement]:
    """What follows in its function, in the blocks around it too."""
    steps = [step for step in statement.chain() if step.function is statement.function and not step.is_function]
    return [s for step in steps for outer in _around(step)[1] for s in (outer, *outer.walk()) if not s.logs]


def _reads(statement: Statement, name: str) -> bool:
    places = neighboured(statement.tokens)
    return any(
        t == name and previous != "." and following != "=" or f"${name}" in t for previous, t, following in places
    )


def _around(statement: Statement) -> tuple[list[Statement], list[Statement]]:
    siblings = statement.parent.children if statement.parent else [statement]
    at = siblings.index(statement)
    return siblings[:at], siblings[at + 1 :]


def _branch(statement: Statement) -> list[Statement]:
    parent = statement.parent
    return parent.children if parent and not parent.is_function and parent.tokens else []


def _callee(statement: Statement) -> str:
    """What a statement chiefly calls, with its receiver; a command's name."""
    tokens = statement.tokens
    if "(" not in tokens and "!" in tokens[1:]:
        return tokens[tokens.index("!", 1) - 1]  # a macro
    if "(" not in tokens:
        return "" if statement.function or "=" in tokens[:2] else tokens[0]
    at = tokens.index("(")
    return "".join(tokens[at - 3 if tokens[at - 2 : at - 1] == ["."] else at - 1 : at]) if at else ""


def _written(statement: Statement) -> str:
    """The attribute that a statement assigns, or the setter that it calls, with the key if it names one."""
    tokens = statement.tokens
    if tokens[0] in ("USER", "ENTRYPOINT", "CMD"):
        return tokens[0]  # in a Dockerfile the last one holds
    constant = tokens[0].isupper() and tokens[0] not in tokens[1:]
    if "=" in tokens[:6] and "(" not in tokens[: tokens.index("=")]:
        return "".join(tokens[: tokens.index("=")]) if {".", "["} & set(tokens[:2]) or constant else ""
    if not _callee(statement).rpartition(".")[2].lower().startswith("set") or "(" not in tokens:
        return ""
    return "".join(tokens[: tokens.index(",")]) if "," in tokens else _callee(statement)


def _operands(statement: Statement) -> set[str]:
    """What a call is handed, or a statement assigns; for a command, its arguments."""
    tokens = statement.tokens
    if "(" in tokens and not statement.function:
        return set()
    start = tokens.index("(") if "(" in tokens else 1
    places = neighboured(tokens[start:])
    handed = {t for _, t, following in places if (is_name(t) or t[:2] == '"$') and following not in ("(", "=", ":")}
    return (handed | set(bound_by(statement)) | set(tokens[:1] if statement.function else ())) - _NO_OPERANDS


def _negated(statement: Statement) -> bool:
    return not {"not", "!", "!="}.isdisjoint(statement.tokens)


def _added(old: list[Statement], new: list[Statement]) -> Statement | None:
    if len(new) <= len(old):
        return None
    known = [statement.tokens for statement in old]
    return next((statement for statement in new if statement.tokens not in known), new[-1])
