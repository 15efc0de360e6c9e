"""Reading bash's grammar into a tree: lists, chains, pipelines, compound commands and redirections."""

from __future__ import annotations

from decisis.guard.shell.lexer import WORD_ENDS, Lexer, Node, Part, Redirect, Unparsable

_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">")
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")


class Parser(Lexer):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
        self._heredocs: list[Redirect] = []

    def script(self, *closers: str) -> Node:
        self.descend()
        node = Node("list")
        while self._skip(lines=True) and not self._closes(closers):
            chain = self._chain()
            self._skip()
            if self.take("&"):
                chain = Node("background", [chain])
            elif not self.sees(";;", ";&"):
                self.take(";")
            node.children.append(chain)
        self.depth -= 1
        return node

    def _closes(self, closers: tuple[str, ...]) -> bool:
        return any(self._at(word) if word in _CLOSERS else self.sees(word) for word in closers)

    def _skip(self, *, lines: bool = False) -> bool:
        """Pass blanks and comments; false at the end of the text."""
        while self.at < len(self.text):
            if self.sees("#"):
                self.at = self._line_end()
            elif lines and self.take("\n"):
                self._read_heredocs()
            elif not self.take(" ", "\t", "\\\n"):
                return True
        return False

    def _line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def _at(self, keyword: str) -> bool:
        after = self.at + len(keyword)
        return self.sees(keyword) and self.text[after : after + 1] in WORD_ENDS

    def _keyword(self, *keywords: str) -> str:
        return next((self.take(word) for word in keywords if self._at(word)), "")

    def _until(self, closer: str) -> Node:
        node = self.script(closer)
        self.need(closer)
        return node

    def _chain(self) -> Node:
        node = Node("chain", [Node("link", [self._pipeline()])])
        while self._skip() and (operator := self.take("&&", "||")):
            self._skip(lines=True)
            node.children.append(Node("link", [self._pipeline()], operator))
        return node

    def _pipeline(self) -> Node:
        self.take("time " if self.sees("time (", "time {", "time for ") else "")
        node = Node("pipeline", name=self._keyword("!"))
        node.children.append(self._command())
        while self._skip() and not self.sees("||") and self.take("|&", "|"):
            self._skip(lines=True)
            node.children.append(self._command())
        return node

    def _command(self) -> Node:
        self._skip()
        node = self._compound()
        if node is None:
            return self._simple()
        while self._skip() and self._redirect(node):
            pass
        return node

    def _compound(self) -> Node | None:
        if self.sees("(("):
            node = Node("arithmetic")
            node.words = [[self.arithmetic(True)]]
            return node
        if self.take("("):
            return Node("subshell", [self._until(")")])
        match self._keyword("{", "if", "for", "while", "until", "case", "function", "[[", *_CLOSERS):
            case "":
                return None
            case "{":
                return Node("list", [self._until("}")])
            case "if":
                return self._if()
            case "for":
                return self._for()
            case "while" | "until" as keyword:
                return Node("while", [self._until("do"), self._until("done")], keyword)
            case "case":
                return self._case()
            case "function":
                return self._function(self._required_word())
            case "[[":
                return self._test()
            case stray:
                raise Unparsable(stray)

    def _if(self) -> Node:
        node = Node("if", [self._until("then"), self.script("elif", "else", "fi")])
        if self._keyword("elif"):
            self.descend()
            node.children.append(self._if())
            self.depth -= 1
        else:
            self._keyword("else")
            node.children.append(self._until("fi"))
        return node

    def _for(self) -> Node:
        self._skip()
        node = Node("for")
        if self.sees("(("):
            node.words = [[self.arithmetic(True)]]
        else:
            node.name = self._required_word()[0].text
            self._skip(lines=True)
            node.words = self._words() if self._keyword("in") else [Parser('"$@"').word()]
        self._skip()
        self.take(";")
        self._skip(lines=True)
        self.need("do")
        node.children = [self._until("done")]
        return node

    def _case(self) -> Node:
        node = Node("case")
        node.words = [self._required_word()]
        self._skip(lines=True)
        self.need("in")
        while self._skip(lines=True) and not self._at("esac"):
            self.take("(")
            patterns = [self._required_word()]
            while self._skip() and self.take("|"):
                patterns.append(self._required_word())
            self.need(")")
            node.children.append(self.script(";;", ";&", "esac"))
            node.children[-1].words = patterns
            self.take(";;&", ";;", ";&")
        self.need("esac")
        return node

    def _function(self, name: list[Part]) -> Node:
        self._skip()
        self.take("()")
        self._skip(lines=True)
        self.descend()
        node = Node("function", [self._command()], name[0].text)
        self.depth -= 1
        return node

    def _test(self) -> Node:
        node = Node("simple")
        node.words = [[Part("text", "[[", True)]]
        while self._skip(lines=True) and not self._at("]]"):
            sign = self.take("&&", "||", *"()<>|")
            node.words.append([Part("text", sign, True)] if sign else self._required_word())
        self.need("]]")
        # Nothing between the brackets is split or matched against file names.
        for part in (part for word in node.words for part in word):
            part.quoted = True
        return node

    def _simple(self) -> Node:
        node = Node("simple")
        while self._skip():
            if self._redirect(node):
                continue
            start, word = self.at, self.word()
            if self.at == start:
                break
            if word and word[-1].text.endswith("=") and self.take("("):
                word.append(Part("array", "(...)", False, self._words(lines=True)))
                self.need(")")
            node.words.append(word)
        if len(node.words) == 1 and node.words[0] and self.sees("()"):
            return self._function(node.words[0])
        if self.sees("(") or not (node.words or node.redirects):
            raise Unparsable("command")
        return node

    def _words(self, *, lines: bool = False) -> list[list[Part]]:
        words = []
        while self._skip(lines=lines) and (word := self.word()):
            words.append(word)
        return words

    def _required_word(self) -> list[Part]:
        self._skip()
        if word := self.word():
            return word
        raise Unparsable("word")

    def _redirect(self, node: Node) -> bool:
        start = self.at
        descriptor = self.take(*"0123456789")
        operator = "" if self.sees("<(", ">(") or (descriptor and self.sees("&")) else self.take(*_REDIRECTS)
        if not operator:
            self.at = start
            return False
        node.redirects.append(Redirect(descriptor, operator, self._required_word()))
        if operator in ("<<", "<<-"):
            self._heredocs.append(node.redirects[-1])
        return True

    def _read_heredocs(self) -> None:
        for redirect in self._heredocs:
            delimiter, lines = "".join(part.text for part in redirect.word), []
            while self.at < len(self.text):
                end = self._line_end()
                line = self.text[self.at : end].lstrip("\t" if redirect.operator == "<<-" else "")
                self.at = min(end + 1, len(self.text))
                if line == delimiter:
                    break
                lines.append(line + "\n")
            if any(part.quoted for part in redirect.word):
                redirect.word = [Part("text", "".join(lines), True)]
            else:
                redirect.word = Parser("".join(lines), self.depth).word("", quoted=True)
        self._heredocs = []
