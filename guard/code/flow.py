"""Whether a statement runs: dead code, early exits and the conditions around it."""

from __future__ import annotations

from decisis.guard.code.lexer import is_name, is_string
from decisis.guard.code.statement import Statement

BRANCHES = frozenset("if elif elsif else unless".split())
_RAISES = frozenset("raise throw panic abort fail die bail unreachable fatal fatalf".split())
_LEAVES = frozenset("return exit continue break next".split())
_FALSE = frozenset("false 0".split())
_EMPTY = frozenset('none null nil nullptr undefined "" 0 [ ] { } ( ) , . ok new vec !'.split())
_PRESENCE = frozenset(
    "if else elif unless not ! is == != <= < 0 1 ( ) . or || and && len length size [ ] -z -n $".split()
)
_ERROR_WORDS = ("err", "exception", "invalid", "denied", "forbidden", "unauthori", "fail", "reject", "bad", "notfound")


def mark_dead(root: Statement) -> None:
    for block in [root, *root.walk()]:
        dead = (block.dead and not block.is_function) or _never(block.tokens)
        left = disabled = False
        for statement in block.children:
            tokens = statement.tokens
            if tokens[0] in ("case", "default", "when", "rescue", "else", "fi", "end") or tokens[1:2] in ([":"], [")"]):
                left = False
            if tokens[0] == "#":
                disabled = tokens[1:3] == ["if", "0"] or (disabled and tokens[1:2] not in (["endif"], ["else"]))
            statement.dead = dead or disabled or (left and not statement.is_function and tokens[0] not in ").,]")
            left = left or (exits(statement) and "if" not in tokens and "unless" not in tokens)


def mark_disabled(statements: list[Statement]) -> None:
    """A CI step or job with `if: false` never runs."""
    for statement in statements:
        words = [token.strip('"') for token in statement.tokens if token not in "${}:"]
        if words in (["if", "false"], ["when", "never"]) and statement.parent and statement.parent.tokens:
            for inner in statement.parent.walk():
                inner.dead = inner is not statement


def exits(statement: Statement) -> bool:
    tokens = statement.tokens
    if tokens[:2] == ["next", "("]:
        return False  # a call, outside Ruby
    if tokens[1:2] in (["="], [":="], [":"], ["."], [","]) and tokens[0] in _RAISES | _LEAVES:
        return False
    return (
        tokens[0] in _RAISES or tokens[0] in _LEAVES or tokens[:3] in (["sys", ".", "exit"], ["process", ".", "exit"])
    )


def is_guard(statement: Statement) -> bool:
    """An `if` that ends the work, or an assertion."""
    tokens = statement.tokens
    if tokens[0] in ("if", "unless", "guard"):
        return any(
            exits(inner) or not _RAISES.isdisjoint(map(str.lower, inner.tokens[:3])) for inner in statement.children
        )
    chained = ("||" in tokens or "&&" in tokens) and not (_RAISES | {"exit"}).isdisjoint(tokens)
    return (
        chained
        or tokens[0] in ("assert", "require", "ensure")
        or (exits(statement) and ("unless" in tokens or "if" in tokens) and "else" not in tokens)
    )


def shortcuts(statement: Statement) -> list[Statement]:
    """The exits before a statement that report success, and so skip it."""
    found = []
    for step in statement.chain():
        if step.is_function or step.parent is None:
            break
        for earlier in step.parent.children:
            if earlier is step:
                break
            if not earlier.is_function and not _alternative(earlier, step):
                found += [s for s in (earlier, *earlier.walk()) if s.function is statement.function and _succeeds(s)]
    return found


def conditions(statement: Statement) -> list[Statement]:
    """The branches that a statement stands in, less those that only test that its own operands are there."""
    found = []
    for outer in statement.chain()[1:]:
        if outer.is_function:
            break
        if outer.tokens[0] in BRANCHES and outer.parent:
            tested = {token for token in outer.tokens if token not in _PRESENCE and token.lower() not in _EMPTY}
            if outer.tokens == ["else"]:
                before = outer.parent.children[outer.parent.children.index(outer) - 1]
                if any(exits(inner) and not _succeeds(inner) for inner in before.children):
                    continue
            elif tested <= set(statement.tokens):
                continue
            found.append(outer)
    return found


def _alternative(earlier: Statement, step: Statement) -> bool:
    """Whether `earlier` is another arm of the same choice."""
    arms = ("else", "elif", "elsif", "case", "except", "catch")
    return step.tokens[0] in arms and earlier.tokens[0] in (*arms, "if", "try")


def _succeeds(statement: Statement) -> bool:
    tokens = statement.tokens
    at = next((i for i, token in enumerate(tokens) if token in ("return", "exit")), None)
    if at is None or (at and tokens[at - 1] not in ("&&", "||", ".")):
        return False
    end = next((i for i, token in enumerate(tokens) if i > at and token in ("if", "unless")), len(tokens))
    value = [token.lower() for token in tokens[at + 1 : end]]
    if (tokens[at] == "exit" or statement.status) and value not in ([], ["0"], ["(", "0", ")"]):
        return False
    branch = statement.parent if statement.parent and statement.parent.tokens[:1] else statement
    said = [
        token.lower() for inner in (branch.children if branch.tokens[0] in BRANCHES else ()) for token in inner.tokens
    ]
    if branch.tokens[0] in ("except", "catch") or value[:1] in (["false"], ["-"]) or any(map(_is_error, value + said)):
        return False
    test = branch.tokens if branch.tokens[0] in BRANCHES else tokens[:at] + tokens[end:]
    echoes = len(value) == 1 and value[0] in map(str.lower, test)
    return not (_tests_absence(test) and (echoes or all(token in _EMPTY for token in value)))


def _is_error(token: str) -> bool:
    if token.isdigit():
        return len(token) == 3 and token.isascii() and 400 <= int(token) < 600
    return not is_string(token) and any(word in token.replace("_", "") for word in _ERROR_WORDS)


def _tests_absence(tokens: list[str]) -> bool:
    """`if not items`, `if x == nil`, `if (a.isEmpty())`: nothing to work on, which is no way round a check."""
    lowered = [token.lower() for token in tokens]
    if any(word in token for token in lowered for word in ("env", "debug", "setting", "config", "enable", "flag")):
        return False
    if "!=" in lowered or ">" in lowered or "is not" in " ".join(lowered):
        return False
    names = [token for token in lowered if is_name(token)]
    return not {"not", "!", "none", "null", "nil", "nullptr", "undefined", '""', "0", "-z"}.isdisjoint(lowered) or any(
        "empty" in name or "blank" in name or name == "is_none" for name in names
    )


def _never(tokens: list[str]) -> bool:
    if tokens[:1] not in (["if"], ["while"], ["elif"]):
        return False
    test = [token.lower() for token in tokens[1:] if token not in ("(", ")")]
    if not test or "or" in test or "||" in test:
        return False
    joined = ("and", "&&")
    return (test[0] in _FALSE and test[1:2] in ([], ["and"], ["&&"])) or (
        len(test) > 2 and test[-1] == "false" and test[-2] in joined
    )
