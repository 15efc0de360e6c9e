"""One statement in the tree of a file."""

from __future__ import annotations

from decisis.guard.code.lexer import is_name, is_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
CONTROL = frozenset(
    "if elif else elsif unless for foreach while until switch match case when try catch except finally with do loop "
    "using lock synchronized select defer go return await unsafe".split()
)
_FUNCTIONS = frozenset("def defp fn func fun function sub".split())
_TYPES = frozenset(
    "class struct impl interface trait enum record object module namespace type message service mod".split()
)
_LOGGERS = frozenset("log logger logging console slog tracing klog logrus zap syslog timber".split())
_PRINTERS = frozenset("print println printf eprintln eprint fprintf puts echo dbg info warn debug trace error".split())


class Statement:
    """`children` are the statements of the block that it opens."""

    __slots__ = ("_owner", "children", "dead", "function", "is_function", "lines", "name", "parent", "status", "tokens")

    def __init__(self, tokens: list[str], lines: list[int], parent: Statement | None) -> None:
        self.tokens = tokens
        self.lines = lines
        self.parent = parent
        self.children: list[Statement] = []
        self.name = ""  # of the function or type that it defines
        self.is_function = False
        self.function: Statement | None = None  # the nearest function around it, or itself
        self.status = False  # it can only return an exit status, as in the shell
        self.dead = False  # can never run
        self._owner: str | None = None
        if parent:
            parent.children.append(self)

    @property
    def line(self) -> int:
        return self.lines[0]

    @property
    def owner(self) -> str:
        """The name of its function, with the class; "" at the top level."""
        function = self.function
        if function and function._owner is None:
            function._owner = ".".join(s.name for s in reversed(function.chain()) if s.name)
        return (function._owner or "") if function else ""

    def chain(self) -> list[Statement]:
        """Itself and the statements around it, innermost first."""
        chain = [self]
        while (outer := chain[-1].parent) and outer.tokens:
            chain.append(outer)
        return chain

    def walk(self) -> list[Statement]:
        """Everything in its block, in order."""
        found = []
        stack = self.children[::-1]
        while stack:
            found.append(stack.pop())
            stack += found[-1].children[::-1]
        return found

    @property
    def logs(self) -> bool:
        """Whether it only writes to a log or the terminal."""
        callee = []
        for token in self.tokens:
            if token in ("(", "!", "<<") or is_string(token):
                break
            if token in ("=", ":=") or token in CONTROL:
                return False
            callee.append(token.lower().strip("_"))
        if not callee or self.is_function:
            return False
        named = any(word in _LOGGERS or word.endswith(("logger", "_log")) for word in callee)
        return named or (callee[-1] in _PRINTERS and (len(callee) == 1 or callee[0] in ("fmt", "system")))

    def name_definition(self) -> None:
        """Work out what a statement that opens a block defines."""
        tokens = self.tokens
        head = tokens[: tokens.index("(")] if "(" in tokens else tokens
        keyword = next((i for i, token in enumerate(tokens) if token in _FUNCTIONS and tokens[i - 1] != "."), None)
        if keyword is not None and keyword <= len(head) and tokens[0] not in CONTROL:
            rest = tokens[keyword + 1 :]
            if tokens[0] == "func" and rest[:1] == ["("]:
                rest = rest[closing(rest, 0) + 1 :]  # Go's receiver
            if rest[:2] == ["self", "."]:
                rest = rest[2:]
            self.is_function = True
            self.name = next((token for token in rest[:2] if is_name(token)), "") if rest[:1] != ["("] else ""
            self.name = self.name or _assigned(tokens)
        elif (
            keyword is not None
            or not self.children
            or (tokens[-1] in ("=>", "->", "|") and ("(" in tokens or "=" in tokens))
        ):
            self.is_function = True
            self.name = _assigned(tokens) or next(filter(is_string, tokens), "")
        elif kind := next((i + 1 for i, token in enumerate(head[:-1]) if token in _TYPES), 0):
            self.name = head[-1] if head[kind - 1] == "impl" and "for" in head else head[kind]
        elif head and head is not tokens and is_name(head[-1]) and CONTROL.isdisjoint(head) and "=" not in head:
            self.is_function, self.name = True, head[-1]


def closing(tokens: list[str], start: int) -> int:
    """The place of the bracket that closes the one at `start`, or the end."""
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place] in OPENERS) - (tokens[place] in CLOSERS)
        if depth <= 0:
            return place
    return len(tokens)


def neighboured(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each token between the one before it and the one after, with "" at the ends."""
    return zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)


def has_run(tokens: list[str], run: list[str]) -> bool:
    return any(tokens[i : i + len(run)] == run for i in range(len(tokens) + 1))


def _assigned(tokens: list[str]) -> str:
    at = next((i for i, token in enumerate(tokens) if token in ("=", ":=", ":", "(")), 0)
    return tokens[at - 1] if at and tokens[at] != "(" and is_name(tokens[at - 1]) else ""
