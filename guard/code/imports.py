"""What a file imports, and under which names."""

from __future__ import annotations

from decisis.guard.code.lexer import is_name, is_string, unquoted
from decisis.guard.code.statement import Statement

_LOADERS = ("require", "import", "import_module", "__import__", "require_relative", "require_once")
_NOISE = frozenset("import export type static const let var pub use using from await global crate self super".split())


class Import:
    """`parts` is the dotted path; `local` the name that it gets in the file, or "" for none."""

    def __init__(self, parts: list[str], local: str, statement: Statement) -> None:
        self.parts = parts
        self.local = local
        self.statement = statement


def imports_in(statement: Statement, path: str, language: str) -> list[Import]:
    tokens = statement.tokens
    first = tokens[1] if tokens[0] in ("pub", "#", "global") and len(tokens) > 1 else tokens[0]
    found: list[tuple[list[str], str]] = []
    if language == "python" and first in ("import", "from") and "import" in tokens:
        found = _python(tokens, path)
    elif first == "include" and tokens[0] == "#":
        header = "".join(unquoted(t) for t in tokens[2:] if t not in "<>")
        found = [(split_module(header.rpartition(".")[0] or tokens[-2]), "")]
    elif language == "go" and first == "import":
        for i in (i for i, token in enumerate(tokens) if is_string(token)):
            parts = split_module(unquoted(tokens[i]))
            found.append((parts, tokens[i - 1] if i > 1 and is_name(tokens[i - 1]) else "".join(parts[-1:])))
    elif first in ("import", "use", "using") and not any(map(is_string, tokens)) and "(" not in tokens:
        found = _paths([token for token in tokens if token not in _NOISE])
    else:
        found = _by_string(tokens, path)
    return [Import(parts, local, statement) for parts, local in found if parts]


def split_module(name: str) -> list[str]:
    for separator in ("::", "/", "\\"):
        name = name.replace(separator, ".")
    return [part for part in name.split(".") if part not in ("", "*", "**", "@", "~")]


def _python(tokens: list[str], path: str) -> list[tuple[list[str], str]]:
    at = tokens.index("import")
    base = tokens[1:at]
    dots = next((i for i, token in enumerate(base) if token != "."), len(base))
    package = (path.split("/")[:-dots] if dots else []) + [token for token in base if token != "."]
    found = []
    for parts, local in _paths([token for token in tokens[at + 1 :] if token not in "()"]) or [([], "")]:
        plain = at == 0 and "as" not in tokens
        found.append((package + parts, "" if plain and len(parts) > 1 else local))
    return found


def _paths(tokens: list[str]) -> list[tuple[list[str], str]]:
    """`a.b as c, d` and Rust's `a::{b, c::d}`."""
    found = []
    prefixes: list[list[str]] = [[]]
    parts: list[str] = []
    alias = ""
    for previous, token in zip(["", *tokens], [*tokens, ","], strict=True):
        if token == "{":
            prefixes.append(prefixes[-1] + parts)
            parts = []
        elif token in (",", "}"):
            if parts or previous == "*":
                found.append((prefixes[-1] + parts, "" if previous == "*" else alias or parts[-1]))
            parts, alias = [], ""
            if token == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif previous == "as":
            alias = token
        elif is_name(token) and token != "as":
            parts.append(token)
    return found


def _by_string(tokens: list[str], path: str) -> list[tuple[list[str], str]]:
    """`import a from "m"`, `const {a} = require("m")`, `import_module("m")`."""
    for at, token in enumerate(tokens):
        if not is_string(token) or at == 0:
            continue
        lead = tokens[at - 2] if tokens[at - 1] == "(" and at > 1 else tokens[at - 1]
        if lead in _LOADERS or (lead == "from" and tokens[0] in ("import", "export")):
            module = _resolved(unquoted(token), path)
            end = tokens.index("=") if "=" in tokens[:at] else at if lead == "from" else 0
            found = [(module, "")]
            for i in range(1, end):
                if is_name(tokens[i]) and tokens[i] not in (*_NOISE, "as") and tokens[i + 1] not in ("as", ":"):
                    original = tokens[i - 2] if tokens[i - 1] in ("as", ":") else tokens[i]
                    found.append(([*module, original] if "{" in tokens[:i] else module, tokens[i]))
            return found[1:] or found
    return []


def _resolved(module: str, path: str) -> list[str]:
    if not module.startswith("."):
        return split_module(module.removeprefix("node:"))
    import posixpath

    return split_module(posixpath.normpath(posixpath.join(posixpath.dirname(path), module)))
