"""Reading shell words: quotes, escapes, variables and substitutions."""

from __future__ import annotations

MAX_DEPTH = 40
WORD_ENDS = " \t\n|&;<>()"
_OPERATORS = (":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/")


class Unparsable(Exception):
    """The text is not shell that this reader understands, or is past its limits."""


class PastLimit(Unparsable):
    """A command that bash would run, but that is too much to follow."""


class Part:
    """A piece of a word: "text", "variable", "command", "<(", ">(", "array" or "other".

    `text` is the literal text, or else the source. A variable has a `name`, and may have an `operator` on `words[0]`.
    """

    name = operator = ""
    node: Node | None = None

    def __init__(self, kind: str, text: str, quoted: bool, words: list[list[Part]] | None = None) -> None:
        self.kind = kind
        self.text = text
        self.quoted = quoted
        self.words = words or []


class Redirect:
    """For a heredoc, `word` becomes the body once its lines have been read."""

    def __init__(self, descriptor: str, operator: str, word: list[Part]) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.word = word


class Node:
    """A command of any kind. `name` is a loop's variable, a function's name, or the operator before a chain's link."""

    def __init__(self, kind: str, children: list[Node] | None = None, name: str = "") -> None:
        self.kind = kind
        self.children = children or []
        self.name = name
        self.words: list[list[Part]] = []
        self.redirects: list[Redirect] = []


class Lexer:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.at = 0
        self.depth = depth

    def script(self, *closers: str) -> Node:
        """Commands up to one of `closers`. Words hold commands and commands hold words, so the parser supplies this."""
        raise NotImplementedError

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def take(self, *starts: str) -> str:
        for start in starts:
            if self.text.startswith(start, self.at):
                self.at += len(start)
                return start
        return ""

    def need(self, text: str) -> None:
        if not self.take(text):
            raise Unparsable(text)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise PastLimit(f"it is nested over {MAX_DEPTH} deep")

    def word(self, ends: str = WORD_ENDS, *, quoted: bool = False) -> list[Part]:
        parts: list[Part] = []
        while self.at < len(self.text):
            char = self.text[self.at]
            if ends == WORD_ENDS and self.sees("<(", ">("):
                parts.append(self._substitution(char + "(", False))
            elif char in ends:
                break
            elif char == "\\":
                parts += self._escape(quoted, ends)
            elif char == "`":
                parts.append(self._backticks(quoted))
            elif char == "'" and not quoted:
                self.at += 1
                parts.append(Part("text", self._through("'", escapes=False), True))
            elif char == '"' and ends:
                self.at += 1
                parts += self.word('"', quoted=True) or [Part("text", "", True)]
                self.need('"')
            elif char == "$":
                parts.append(self._dollar(quoted))
            else:
                parts.append(Part("text", self._run(ends + "\\`'\"$"), quoted))
        return parts

    def _run(self, stops: str) -> str:
        start = self.at
        self.at += 1
        while self.at < len(self.text) and self.text[self.at] not in stops:
            self.at += 1
        return self.text[start : self.at]

    def _through(self, closer: str, *, escapes: bool) -> str:
        start = self.at
        while self.at < len(self.text) and self.text[self.at] != closer:
            self.at += 2 if escapes and self.text[self.at] == "\\" else 1
        self.need(closer)
        return self.text[start : self.at - 1]

    def _escape(self, quoted: bool, ends: str) -> list[Part]:
        char = self.text[self.at + 1 : self.at + 2]
        self.at += 1 + len(char)
        if char == "\n":
            return []
        keeps_backslash = not char or (quoted and char not in "$`\\" + ends)
        return [Part("text", "\\" + char if keeps_backslash else char, True)]

    def _backticks(self, quoted: bool) -> Part:
        self.at += 1
        source = self._through("`", escapes=True)
        pieces = [piece.replace("\\`", "`").replace("\\$", "$") for piece in source.split("\\\\")]
        part = Part("command", f"`{source}`", quoted)
        part.node = type(self)("\\".join(pieces), self.depth + 1).script()
        return part

    def _substitution(self, kind: str, quoted: bool) -> Part:
        start = self.at
        self.at += 2
        node = self.script(")")
        self.need(")")
        part = Part(kind, self.text[start : self.at], quoted)
        part.node = node
        return part

    def arithmetic(self, quoted: bool) -> Part:
        """From `((` to its `))`. The value is not worked out, but commands inside are seen."""
        start, level = self.at, 0
        while level or self.at == start:
            if self.at >= len(self.text):
                raise Unparsable("))")
            level += {"(": 1, ")": -1}.get(self.text[self.at], 0)
            self.at += 1
        source = self.text[start : self.at]
        if not source.endswith("))"):
            raise Unparsable("))")
        inner = type(self)(source, self.depth)
        inner.descend()
        return Part("other", "$" + source, quoted, [inner.word("", quoted=True)])

    def _dollar(self, quoted: bool) -> Part:
        if self.sees("$(") and not self.sees("$(("):
            return self._substitution("command", quoted)
        start = self.at
        self.at += 1
        if self.sees("(("):
            return self.arithmetic(quoted)
        if not quoted and self.take("'"):
            from decisis.guard.shell.printing import unescape

            return Part("text", unescape(self._through("'", escapes=True), "quote"), True)
        if not quoted and self.sees('"'):
            return Part("text", "", True)
        part = Part("variable", "", quoted)
        if self.take("{"):
            self._braced(part)
        elif name := self._name():
            part.name = name
        else:
            return Part("text", "$", quoted)
        part.text = self.text[start : self.at]
        return part

    def _braced(self, part: Part) -> None:
        self.descend()
        part.name = self._name()
        part.operator = self.take("[@]", *_OPERATORS)
        # A pattern keeps its wildcards even inside double quotes.
        rest = self.word("}", quoted=part.quoted and part.operator[:1] not in "#%/")
        self.need("}")
        self.depth -= 1
        part.words = [rest]
        if not part.name or (rest and part.operator in ("", "[@]")):
            part.kind = "other"

    def _name(self) -> str:
        start = self.at
        if self.take(*"0123456789@*#?$!-"):
            return self.text[start]
        while self.at < len(self.text) and self.text[self.at].isascii() and f"_{self.text[self.at]}".isidentifier():
            self.at += 1
        return self.text[start : self.at]
