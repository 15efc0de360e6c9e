"""What the tree-sitter readers share. A node of type `x` goes to the method `on_x`, if there is one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tree_sitter import Language, Node, Parser

from decisis.store.graph.facts import CALL, Collector, Steps, Symbol, then
from decisis.store.redact import redact


def text(node: Node | None) -> str:
    """A string is redacted: it is read only as a module's address or a key, and those are stored."""
    found = (node.text or b"").decode(errors="replace") if node else ""
    return redact(found) if node and node.type.endswith(("string", "string_literal")) else found


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None, *types: str) -> list[Node]:
    """The named children without comments; with `types`, only those."""
    children = node.named_children if node else []
    return [child for child in children if (child.type in types if types else not child.type.endswith("comment"))]


def first(node: Node | None, *types: str) -> Node | None:
    return next(iter(parts(node, *types)), None)


def has(node: Node, word: str) -> bool:
    return any(child.type == word for child in node.children)


def comment_text(comments: Iterable[Node]) -> str:
    lines = "\n".join(text(comment).rstrip().removesuffix("*/") for comment in comments).split("\n")
    return "\n".join(re.sub(r"^\s*(//[/!]?|/\*[*!]?|\*) ?", "", line).rstrip() for line in lines).strip()


class Walker(Collector):
    def __init__(self, source: str, grammar: object) -> None:
        super().__init__(source)
        self.source = source.encode(errors="replace")
        self.parser = Parser(Language(grammar))
        self.root = self.parser.parse(self.source).root_node
        self.skipped_lines = 0  # before the text of a tree that was parsed apart, such as a macro's arguments
        self.in_function = False
        if self.root.has_error:
            node = self.root
            while not node.is_error and (inner := next((c for c in node.children if c.has_error), None)):
                node = inner
            self.facts.problem = f"line {self.line(node)} does not parse"

    def visit(self, *nodes: Node | None) -> None:
        """Loops through nodes of no interest, so that a long `a + b + ...` costs no depth."""
        waiting = list(reversed(nodes))
        while waiting:
            if node := waiting.pop():
                if handler := getattr(self, f"on_{node.type}", None):
                    handler(node)
                else:
                    waiting += reversed(node.named_children)

    def steps(self, node: Node | None) -> Steps:
        """The steps to an expression's value or a type's declaration; empty where they are not known."""
        raise NotImplementedError

    def instance(self, node: Node | None) -> Steps:
        return then(self.steps(node), CALL)

    def on_identifier(self, node: Node) -> None:
        if text(node) not in self.locals:
            self.use(self.steps(node), self.line(node))

    on_type_identifier = on_identifier

    def line(self, node: Node) -> int:
        return node.start_point[0] + 1 + self.skipped_lines

    def whole_lines(self, node: Node) -> str:
        return "\n".join(self.lines[self.line(node) - 1 : node.end_point[0] + 1 + self.skipped_lines])

    @contextmanager
    def scope(self, caller: str = "") -> Iterator[None]:
        saved = self.locals, self.caller, self.in_function
        self.locals, self.caller, self.in_function = dict(self.locals), caller or self.caller, True
        yield
        self.locals, self.caller, self.in_function = saved

    def define(self, name: str, kind: str, whole: Node, label: Node, body: Node | None, **details: Any) -> None:
        """`whole` is the declaration, `label` its name, and the signature ends where `body` starts."""
        source = whole.text or b""
        signature = source[: body.start_byte - whole.start_byte] if body else source.partition(b"\n")[0]
        one_line = " ".join(signature.decode(errors="replace").split()).replace("( ", "(").replace(", )", ")")
        span = self.line(whole), whole.end_point[0] + 1 + self.skipped_lines
        symbol = Symbol(name, kind, *span, signature=one_line, doc=self._doc(whole), **details)
        line = self.lines[self.line(label) - 1][: label.end_point[1]]
        self.declare(symbol, line.encode(errors="replace")[: label.end_point[1]].decode(errors="ignore"))

    def opening_comment(self) -> str:
        comments = []
        for node in self.root.children:
            if not node.type.endswith("comment"):
                break
            comments.append(node)
        return comment_text(comments)

    def _doc(self, node: Node) -> str:
        comments: list[Node] = []
        while (above := node.prev_named_sibling) and above.end_point[0] >= node.start_point[0] - 1:
            if above.type.endswith("comment"):
                comments.insert(0, above)
            elif above.type not in ("attribute_item", "decorator"):
                break
            node = above
        return comment_text(comments)
