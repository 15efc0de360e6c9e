"""Text as tokens. Comments vanish, and every string becomes one token in double quotes."""

from __future__ import annotations

import re

from decisis.guard.code.languages import Language, language_of

_OPERATOR = r"[=!]==?|[<>+*/%|&^:-]=|=>|->|::|\?\.|\?\?|&&|\|\||\*\*|<<|\S"
_SAME_AS = {"::": ".", "?.": ".", "===": "==", "!==": "!="}
_PREFIXES = frozenset("r b f u rb br fr rf t $ @".split())
_FORMATTED = ("f", "fr", "rf", "t")
# Since Python 3.12 a hole may hold the string's own quote. That is rare, so only then is this compiled.
_NESTING = "|".join(
    rf"{quote}(?!{quote})(?:(?<=\b[fFt].)|(?<=\b(?:rf|fr).))"
    rf"(?:[^{quote}\\\n{{]|\\.|\{{\{{|\{{(?:[^{{}}]|\{{[^{{}}]*+\}})*+\}})*+{quote}"
    for quote in "\"'"
)


def lex(language: Language, text: str, first_line: int = 1, *, nested: bool = False) -> tuple[list[str], list[int]]:
    """Tokens and their lines. A line break is a token too: `\\n` and the indentation that follows it."""
    name = r"-{0,2}\w(?:[\w-]*\w)?" if language.dashed else r"\w+"
    strings = f"{_NESTING}|{language.string}" if nested else language.string
    pattern = rf"(\\\n|{language.comment})|({strings})|(\n+[ \t]*|\d+(?:\.\d+)+\w*|{name}|{_OPERATOR})"
    tokens: list[str] = []
    lines: list[int] = []
    line = first_line
    fold_case = language.name == "sql"
    for skipped, string, token in re.findall(pattern, text, re.DOTALL):
        if token:
            if token[0] == "\n":
                line += token.count("\n")
                token = token[token.rfind("\n") :]
            tokens.append(token.lower() if fold_case else _SAME_AS.get(token, token))
            lines.append(line)
            continue
        if string:
            prefix = tokens[-1].lower() if tokens and not language.dashed else ""
            if prefix in _FORMATTED and language.name == "python" and not nested and _ends_in_a_hole(string):
                return lex(language, text, first_line, nested=True)
            if prefix in _PREFIXES:
                del tokens[-1], lines[-1]
            pieces = _string(language, string, prefix)
            tokens += pieces
            lines += [line] * len(pieces)
        line += (skipped or string).count("\n")
    return tokens, lines


def words_of(language: Language, text: str) -> list[str]:
    """The tokens of a fragment, such as a rule's term."""
    return [token for token in lex(language, text)[0] if token[0] != "\n"]


def is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] == "_"


def is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'


def unquoted(token: str) -> str:
    return token[1:-1] if is_string(token) else token


def long_tokens(language: Language, text: str) -> list[tuple[int, int]]:
    """Where the comments and strings that span lines start and end."""
    found = re.finditer(f"{language.comment}|{language.string}", text, re.DOTALL)
    return [match.span() for match in found if "\n" in match[0]]


def blank_comments(path: str, text: str) -> str:
    """The same lines without comments and docstrings."""
    language = language_of(path, text)

    def blank(match: re.Match[str]) -> str:
        if match[0][:3] in ('"""', "'''") and language.name == "python":
            lead = text[text.rfind("\n", 0, match.start()) + 1 : match.start()].strip()
            earlier = text[max(0, match.start() - 200) : match.start()].rstrip()
            if lead not in ("", "r") or earlier.endswith(("(", ",", "=", "[")):
                return match[0]
        elif match[1] is None:
            return match[0]
        return "\n" * match[0].count("\n")

    return re.sub(f"({language.comment})|{language.string}", blank, text, flags=re.DOTALL)


def _string(language: Language, text: str, prefix: str) -> list[str]:
    """A string's token, followed by the code that it interpolates."""
    width = 3 if text[:3] in ('"""', "'''") and len(text) >= 6 else 2 if text[0] == "#" else 1
    content = text[width:-width].replace("\\'", "'").replace('\\"', '"')
    if "${" in content and language.name == "shell":
        content = re.sub(r"\$\{(\w+)\}", r"$\1", content)
    if "\n" in content:
        if any(verb in content for verb in ("SELECT", "UPDATE", "INSERT", "DELETE")):
            content = "\n".join(line.partition("--")[0] for line in content.split("\n"))  # SQL has comments too
        content = " ".join(content.split())
    if text[0] == "`" and language.name == "js":
        opener = "${"
    elif prefix in (*_FORMATTED, "$"):
        opener = "{"
    else:
        return [f'"{content}"']
    head, *holes = content.replace("{{", "").split(opener)
    inner: list[str] = []
    for hole in holes:
        code, _, rest = hole.partition("}")
        head += "{}" + rest
        inner += ["{", *words_of(language, code.replace("`", "")), "}"]
    return [f'"{head}"', *(token for token in inner if token not in "{}")] if _balanced(inner) else [f'"{content}"']


def _ends_in_a_hole(string: str) -> bool:
    return string.count("{") > string.count("}")


def _balanced(tokens: list[str]) -> bool:
    return tokens.count("(") == tokens.count(")") and tokens.count("[") == tokens.count("]")
