"""One version of one file, read on demand."""

from __future__ import annotations

from functools import cached_property

from decisis.guard.code.flow import mark_dead, mark_disabled
from decisis.guard.code.imports import Import, imports_in
from decisis.guard.code.languages import language_of
from decisis.guard.code.lexer import is_name, lex, unquoted
from decisis.guard.code.statement import CLOSERS, OPENERS, Statement, closing, neighboured
from decisis.store.errors import Invalid
from decisis.store.spelling import composed

_LONGEST_SHOWN = 300
_C_TYPES = frozenset("char int long short float double bool size_t uint8_t uint32_t".split())
_DECLARES = frozenset("let const var for mut val".split())


class Source:
    def __init__(
        self, path: str, text: str, installs: tuple[tuple[str, str | None], ...] = (), *, limit: int = 0
    ) -> None:
        self.path = path
        self.text = code_of(path, text)
        self.installs = installs
        self._limit = limit
        self.language = language_of(path, self.text)

    @cached_property
    def statements(self) -> list[Statement]:
        """Every statement, in order."""
        root = self._parse()
        statements = root.walk()
        if self.language.name == "yaml":
            mark_disabled(statements)
        if self.language.data or self.language.name in ("sql", "docker"):
            return statements
        for statement in statements:
            if statement.children or (self.language.name == "js" and _is_arrow(statement.tokens)):
                statement.name_definition()
            outer = statement.parent.function if statement.parent else None
            statement.function = statement if statement.is_function else outer
        for statement, following in zip(statements[-2::-1], statements[::-1], strict=False):
            if statement.tokens[0] in ("@", "[") or statement.tokens[:2] == ["#", "["]:
                statement.function = following.function  # a decorator belongs to what it decorates
        mark_dead(root)
        return statements

    @cached_property
    def imports(self) -> list[Import]:
        if self.language.dashed or self.language.name == "sql":
            return []
        return [found for s in self.statements for found in imports_in(s, self.path, self.language.name)]

    @cached_property
    def import_statements(self) -> set[Statement]:
        """Those that do nothing but import."""
        statements = {found.statement for found in self.imports}
        return {s for s in statements if s.tokens.count("(") <= 1 and not s.children}

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        return {found.local: found.parts for found in self.imports if found.local}

    @cached_property
    def names(self) -> set[str]:
        return {token for statement in self.statements for token in statement.tokens}

    @cached_property
    def functions(self) -> dict[str, Statement]:
        return {s.name: s for s in self.statements if s.is_function and s.name}

    @cached_property
    def owners(self) -> set[str]:
        """Its functions, as `Statement.owner` names them."""
        return {s.owner for s in self.statements if s.is_function}

    @cached_property
    def variables(self) -> dict[str, Statement]:
        """The variables, fields and parameters that the file binds, each with where it first does."""
        found: dict[str, Statement] = {}
        for statement in self.statements:
            if statement not in self.import_statements:
                for name in bound_by(statement):
                    found.setdefault(name, statement)
        return {name: statement for name, statement in found.items() if name not in self.aliases}

    @cached_property
    def plain(self) -> str:
        """The text in the form in which a term's anchor is looked for."""
        return self.text.lower().replace("_", "").replace("-", "")

    def read(self) -> None:
        """Do now the parsing that every rule shares."""
        self.variables  # noqa: B018

    def line(self, number: int) -> str:
        text = self._lines[number - 1].strip() if 0 < number <= len(self._lines) else ""
        if len(text) <= _LONGEST_SHOWN:
            return text
        from decisis.store.redact import redact

        return redact(text[: _LONGEST_SHOWN + 1000])[:_LONGEST_SHOWN]  # half a secret would no longer be recognised

    def within(self, symbol: str) -> list[Statement]:
        """The statements of a function, class, constant or section; all of them for "", none if it is absent."""
        if not symbol:
            return self.statements
        wanted = symbol.replace("::", ".").replace("#", ".").split(".")
        heads = [s for s in self.statements if s.name == wanted[-1]]
        heads = [s for s in heads if len(wanted) > 1 and any(wanted[-2] in o.tokens for o in s.chain())] or heads
        heads = heads or [
            s
            for s in self.statements
            if not s.function and wanted[-1] in [*map(unquoted, s.tokens[:4]), *_before_equals(s)]
        ]
        inside = {inner for head in heads for inner in (head, *head.walk())}
        return [s for s in self.statements if s in inside or s.function in inside]

    def scope(self, symbol: str) -> list[Statement]:
        """What a rule looks at: its symbol, or the whole file once that has been renamed or removed."""
        return self.within(symbol) or self.statements

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def _parse(self) -> Statement:
        if 0 < self._limit < len(self.text) - self.text.count("\n"):
            raise Invalid(f"the change involves more than {self._limit:,} characters of code")
        tokens, lines = lex(self.language, "\n" + self.text, 0)
        if self.language.layout in ("indent", "lines"):
            from decisis.guard.code.by_indent import parse_indented

            return parse_indented(self.language, tokens, lines)
        from decisis.guard.code import by_braces

        if self.language.layout == "braces":
            return by_braces.parse_braced(self.language, tokens, lines)
        return (by_braces.parse_json if self.language.layout == "json" else by_braces.parse_sql)(tokens, lines)


def _is_arrow(tokens: list[str]) -> bool:
    """`const clean = (text) => sanitize(text)`."""
    at = tokens.index("=") + 1 if "=" in tokens[:4] else len(tokens)
    at += tokens[at : at + 1] == ["async"]
    return tokens[closing(tokens, at) + 1 :][:1] == ["=>"]


def _before_equals(statement: Statement) -> list[str]:
    tokens = statement.tokens
    return tokens[: tokens.index("=")][-1:] if "=" in tokens else []


def bound_by(statement: Statement) -> list[str]:
    tokens = statement.tokens
    names = []
    depth = 0
    signature = 0 if not statement.is_function else len(tokens) if statement.children else [*tokens, "=>"].index("=>")
    assigned = next((i for i, token in enumerate(tokens) if token in ("=", ":=", "in")), 0)
    for place, (previous, token, following) in enumerate(neighboured(tokens)):
        depth += (token in OPENERS) - (token in CLOSERS)
        if previous in _C_TYPES and following in ("[", "") and is_name(token):
            names.append(token)
        if not is_name(token) or previous == "." or token in _DECLARES or following in (".", "("):
            continue
        parameter = place < signature and depth > 0 and previous not in (":", "=", "->", "[", "<", "as")
        parameter = parameter and (previous in "(,*&" or following in ",)=") and not token[0].isupper()
        target = place < assigned and depth == 0 and following in ("=", ":=", ",", ":", "in") and previous != ":"
        if (
            parameter
            or target
            or previous in _DECLARES
            or (previous == "as" and tokens[0] in ("with", "async", "except"))
            or following == "=>"
            or previous == following == "|"
            or (place == 0 and following == ":")
        ):
            names.append(token)
    return names


def code_of(path: str, text: str) -> str:
    """A notebook's code is its code cells, one after another."""
    text = composed(text)
    if not path.endswith(".ipynb") or not text.lstrip().startswith("{"):
        return text
    import json

    try:
        cells = json.loads(text)["cells"]
        return "\n".join("".join(cell["source"]).rstrip("\n") for cell in cells if cell["cell_type"] == "code")
    except (ValueError, KeyError, TypeError, RecursionError):
        return text
