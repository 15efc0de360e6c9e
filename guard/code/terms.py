"""Finding the uses of a rule's term: a name, a dotted name, a package or a short piece of code."""

from __future__ import annotations

import re
from functools import cached_property

from decisis.guard.code.imports import split_module
from decisis.guard.code.lexer import is_name, is_string, unquoted, words_of
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement, has_run, neighboured

NO_ARGUMENTS = "(no arguments)"
_FEW_STATEMENTS = 50  # more are first sifted by their distinct tokens
ANY_NAME = "_"
# As methods these are something else: `model.eval()`, `pattern.exec()`.
_GLOBALS = frozenset("eval exec print open input compile alert fetch any float double var unsafe goto panic".split())
_GLOBAL_OBJECTS = frozenset("window globalThis global builtins self".split())
_KEYWORDS = frozenset("any var unsafe goto float double global new delete debugger volatile assert null".split())
_COMMAND_KEYS = ("run", "script", "scripts", "command", "cmd", "entrypoint", "entry", "args")
_COMPLAINTS = frozenset("raise throw panic assert bail echo Errorf".split())


class Use:
    def __init__(self, statement: Statement, place: int) -> None:
        self.statement = statement
        self.place = place
        self.line = statement.lines[min(place, len(statement.lines) - 1)]

    @property
    def called(self) -> bool:
        tokens, place = self.statement.tokens, self.place + 1
        while tokens[place : place + 1] == ["."]:
            place += 2
        return tokens[place : place + 1] in (["("], ["!"])


def by_owner(uses: list[Use]) -> dict[str, list[Use]]:
    grouped: dict[str, list[Use]] = {}
    for use in uses:
        grouped.setdefault(use.statement.owner, []).append(use)
    return grouped


def plain(token: str) -> str:
    """A name without what only its spelling convention adds."""
    return unquoted(token).lower().replace("_", "").replace("-", "")


def anchor(term: str) -> str:
    """A word that any text with a use of the term must hold, in `plain` form. A receiver may have been renamed."""
    text = plain(term.replace(NO_ARGUMENTS, ""))
    names = "".join(c if c.isalnum() else ". " if c == "." else " " for c in text).split()
    return max(names, key=lambda name: (not name.endswith("."), len(name)), default="").rstrip(".")


class Term:
    """With `loose`, any token or string that spells the term counts, wherever it stands."""

    def __init__(self, text: str, source: Source, *, loose: bool = False) -> None:
        self.text = text.removesuffix("()").replace(NO_ARGUMENTS, "()")
        self.source = source
        self.loose = loose
        self.tokens = words_of(source.language, self.text) or [self.text]
        self.keys = [_key(token) for token in self.tokens]
        self.module = [plain(part) for part in split_module(self.text)]
        self.is_word = self.text.isalpha() and self.text[1:].islower()

    def uses(self, statements: list[Statement]) -> list[Use]:
        """Uses in code. Import statements are left to `imports`."""
        skipped = () if " " in self.text else self.source.import_statements
        aliases = {name for name, parts in self.source.aliases.items() if self._names_module(parts)}
        if len(statements) > _FEW_STATEMENTS and len(self.keys) == 1 and self.text[0] != "%":
            word = anchor(self.text)
            possible = aliases | {
                name for name in self.source.names if self.keys[0] in _key(name) or word in plain(name)
            }
            statements = [statement for statement in statements if not possible.isdisjoint(statement.tokens)]
        return [
            Use(statement, place)
            for statement in statements
            if statement not in skipped and not self._is_label(statement)
            for place in self._places(statement, aliases)
        ]

    def imports(self) -> list[Use]:
        statements = dict.fromkeys(found.statement for found in self.source.imports if self._names_module(found.parts))
        word = anchor(self.text)
        return [Use(s, next((i for i, t in enumerate(s.tokens) if word in plain(t)), 0)) for s in statements]

    @cached_property
    def is_library(self) -> bool:
        """Whether it names a whole imported package, rather than one thing in it."""
        return any(
            [plain(part) for part in found.parts[: len(self.module)]] == self.module for found in self.source.imports
        )

    @property
    def _is_constant(self) -> bool:
        return self.text.isupper() and not self.source.language.dashed and self.text in self.source.variables

    def _is_label(self, statement: Statement) -> bool:
        """`name: Build without sudo` is for people to read, as is the name of the whole file."""
        tokens = statement.tokens
        if (
            self.source.language.name != "yaml"
            or tokens[0] not in ("name", "description", "title")
            or statement.children
        ):
            return False
        return len(statement.chain()) == 1 or " " in self.source.line(statement.line).partition(":")[2].strip()

    def _names_module(self, parts: list[str]) -> bool:
        if any(map(str.isdigit, self.text)) and any(self.text in part.split("-") for part in parts):
            return True  # blueimp-md5
        keys = [plain(part) for part in parts]
        if self.is_word and self.source.language.name == "python" and self.text.islower():
            # `app.requests` is not the package `requests`, but `hashlib.scrypt` is the thing called scrypt.
            return keys[0] == self.module[0] or (keys[-1] == self.module[0] and parts[-1] in self.source.aliases)
        return bool(self.module) and has_run(keys, self.module)

    def _places(self, statement: Statement, aliases: set[str]) -> list[int]:
        tokens = statement.tokens
        places = {i for i, token in enumerate(tokens) if token in aliases and (i == 0 or tokens[i - 1] != ".")}
        if self.text[0] == "%":  # a formatting verb
            return [
                i for i, token in enumerate(tokens) if is_string(token) and self.text in token and not statement.logs
            ]
        if len(self.keys) == 1:
            key = self.keys[0]
            places.update(
                i for i, t in enumerate(tokens) if key in _key(t) and not is_string(t) and self._is_use(statement, i)
            )
        else:
            places.update(self._sequences(tokens))
        if (
            any(map(is_string, tokens))
            and not statement.logs
            and not self._is_constant
            and _COMPLAINTS.isdisjoint(tokens[:4])
        ):
            command = self._holds_command(statement)
            places.update(i for i, token in enumerate(tokens) if is_string(token) and self._in_string(token, command))
        elif self.source.language.name == "shell":  # even `echo` runs what it substitutes
            places.update(
                i for i, t in enumerate(tokens) if "$(" in t and self._in_string(t[t.index("$(") : t.rfind(")")], True)
            )
        # `bcrypt.bcrypt` or `md5.MD5` is one use.
        return [place for place in sorted(places) if not (place - 2 in places and tokens[place - 1] == ".")]

    def _is_use(self, statement: Statement, place: int) -> bool:
        tokens, source = statement.tokens, self.source
        token = tokens[place]
        previous, following = tokens[place - 1] if place else "", "".join(tokens[place + 1 : place + 2])
        if token == statement.name:
            return False
        if source.language.name == "js" and _is_jsx_text(tokens, place):
            return False
        if self.text[0] == "-" and source.language.dashed:
            return token == self.text or token.startswith(f"{self.text}-")
        own = previous != "." and (token in source.variables or token in source.functions)
        if _key(token) != self.keys[0]:
            return self._is_part(token) and not own and token not in source.functions and following not in ("=", ":")
        if self.loose or source.language.dashed or source.language.name == "sql":
            return True
        if not self.is_word:
            return token == self.text or not own
        if own and token not in source.functions and not (token == self.text and following == "("):
            return False
        if previous == ".":
            builtin = self.text in _GLOBALS and tokens[place - 2] not in _GLOBAL_OBJECTS
            return not builtin and (following in ("(", "!", "<") or (token[0].isupper() and token == self.text))
        member = following == "." and is_name("".join(tokens[place + 2 : place + 3]) or ".")
        if following in ("(", "!") or member:
            return token == self.text or token not in source.aliases
        among_words = previous == ">" or is_name(previous) or is_name(following)  # the text of a JSX element
        in_prose = source.language.name == "js" and among_words and self.text.islower() and self.text not in _KEYWORDS
        return token == self.text and not in_prose and (following not in ("=", ":") or previous in (":", "->"))

    def _is_part(self, token: str) -> bool:
        """`pbkdf2_hmac` uses pbkdf2 and `MODE_ECB` uses ECB, but `unsafe_code` is not `unsafe`."""
        if not (any(character.isdigit() for character in self.text) or self.text.isupper() and "_" not in self.text):
            return False
        if self.text[-1].isdigit() and token.removeprefix(self.text).isalpha():
            return True  # md5sum
        from decisis.store.words import split

        return self.keys[0] in split(token) and (not self.text.isalpha() or self.text in token)

    def _sequences(self, tokens: list[str]) -> list[int]:
        spelled: list[tuple[str, int]] = []
        for place, token in enumerate(tokens):
            parts = self.source.aliases.get(token) if place == 0 or tokens[place - 1] != "." else None
            spelled += [(key, place) for key in " . ".join(map(plain, parts or ())).split()] or [(_key(token), place)]
        direct = [(_key(token), place) for place, token in enumerate(tokens)]
        return [place for keyed in (spelled, direct) for i, (_, place) in enumerate(keyed) if self._starts_at(keyed, i)]

    def _starts_at(self, keyed: list[tuple[str, int]], start: int) -> bool:
        last = len(self.keys) - 1
        for offset, wanted in enumerate(self.keys):
            key = keyed[start + offset][0] if start + offset < len(keyed) else ""
            # A call with arguments may have more after them.
            more_arguments = offset == last and (wanted, key) == (")", ",") and self.keys[-2] != "("
            if key != wanted and not more_arguments and not (wanted == ANY_NAME and is_name(key)):
                return False
        return True

    def _holds_command(self, statement: Statement) -> bool:
        keys = (unquoted(outer.tokens[0]).lower() for outer in statement.chain())
        language = self.source.language
        return language.name in ("shell", "docker") or (language.data and any(key in _COMMAND_KEYS for key in keys))

    def _in_string(self, token: str, command: bool) -> bool:
        """`createHash("md5")` and SQL in a string are uses. A sentence that mentions the term is not."""
        content = unquoted(token)
        if anchor(self.text) not in plain(content) or not has_run(_pieces(content), _pieces(self.text)):
            return False
        if self.loose or " " in self.text or command:
            return True
        if self.is_word and not self.source.language.data:
            return False
        return " " not in content or content.split()[0].lower() in ("select", "insert", "update", "delete", "create")


def _is_jsx_text(tokens: list[str], place: int) -> bool:
    """A word after another word, with nothing but text between it and a closing tag."""
    rest = tokens[place + 1 : place + 40]
    end = rest.index("<") if "<" in rest else len(rest)
    closes = rest[end + 1 : end + 2] == ["/"] and {"=", "(", "{", "}", ">"}.isdisjoint(rest[:end])
    return closes and place > 0 and is_name(tokens[place - 1])


def _key(token: str) -> str:
    return "=" if token == ":" else plain(token) or token


def _pieces(text: str) -> list[str]:
    return "".join(c if c.isalnum() or c == "_" else " " if c in "\"'" else f" {c} " for c in text.lower()).split()


def fitted(text: str, before: Source, after: Source) -> str:
    """A term with `_`, which matches any name, in place of a local that has been, or is being, renamed."""
    tokens = words_of(before.language, text.replace(NO_ARGUMENTS, ""))
    if before.language.dashed or len(tokens) < 3 or not before.statements:
        return text
    imported = {part for found in before.imports for part in found.parts}
    for previous, token, following in neighboured(tokens):
        if token.isidentifier() and token[0].islower() and previous != "." and following not in ("(", "=", ":"):
            renamed = token in before.variables and _has_gone(token, before, after)
            if renamed or (following == "." and token not in before.names and token not in imported):
                text = re.sub(rf"(?<![\w.]){token}\b", ANY_NAME, text)
    return text


def _has_gone(name: str, before: Source, after: Source) -> bool:
    """Whether some function that had a variable no longer has it."""
    old, new = (
        {s.owner for s in side.statements for i, t in enumerate(s.tokens) if t == name and s.tokens[i - 1 : i] != ["."]}
        for side in (before, after)
    )
    return bool(old - new)
