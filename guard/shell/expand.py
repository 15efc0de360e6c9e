"""Turning a parsed word into arguments: braces, `~`, variables, substitutions, splitting and globs."""

from __future__ import annotations

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import UNKNOWN
from decisis.guard.shell.lexer import Part, PastLimit
from decisis.guard.shell.state import MAX_VALUE_CHARS, Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.interpreter import Shell

    # Pieces of one argument, each with whether it was quoted.
    Field = list[tuple[str, bool]]


def arguments(shell: Shell, word: list[Part]) -> list[str]:
    words = [word]
    if any(part.kind == "text" and not part.quoted and "{" in part.text and part.text != "{}" for part in word):
        from decisis.guard.shell.globs import braces

        words = braces(word)
    return [name for each in words for field in _fields(shell, _with_home(each)) for name in _matched(shell, field)]


def joined(shell: Shell, word: list[Part], *, as_pattern: bool = False) -> str:
    """The word as one string, as in an assignment or a heredoc."""
    field = [(" ".join(_values(shell, part)), part.quoted) for part in _with_home(word)]
    return _pattern(field) if as_pattern else _text(field)


def assignment(shell: Shell, word: list[Part]) -> tuple[str, list[str]] | None:
    name, equals, value = word[0].text.partition("=") if word else ("", "", "")
    if not equals or word[0].kind != "text" or word[0].quoted or not name.removesuffix("+").isidentifier():
        return None
    if word[-1].kind == "array":
        return name, [item for each in word[-1].words for item in arguments(shell, each)]
    return name, [joined(shell, [Part("text", value, False), *word[1:]])]


def _with_home(word: list[Part]) -> list[Part]:
    if not word or word[0].quoted or word[0].kind != "text" or word[0].text.partition("/")[0] != "~":
        return word
    home = Part("variable", "~", True)
    home.name = "HOME"
    return [home, Part("text", word[0].text[1:], False), *word[1:]]


def _fields(shell: Shell, word: list[Part]) -> list[Field]:
    fields: list[Field] = [[]]
    for part in word:
        values = _values(shell, part)
        if part.kind != "text" and not part.quoted:
            values = [piece for value in values for piece in _split(shell, value)]
        for number, value in enumerate(values):
            if number:
                fields.append([])
            if value or part.quoted:
                fields[-1].append((value, part.quoted))
    return [field for field in fields if field]


def _split(shell: Shell, value: str) -> list[str]:
    separators = "".join(shell.scope.variables["IFS"])
    if VAGUE in value or VAGUE in separators:
        return [VAGUE + value.replace(VAGUE, "")]
    return value.translate(dict.fromkeys(map(ord, separators), VAGUE)).split(VAGUE)


def _values(shell: Shell, part: Part) -> list[str]:
    if part.kind == "text":
        return [part.text]
    if part.node:
        output = Stream()
        shell.substitute(part.node, output)
        if part.kind != "command":
            return [shell.disk.new_temporary(UNKNOWN if output.text is None else output.text)]
        return [VAGUE + part.text if output.text is None else output.text.replace("\0", "").rstrip("\n")]
    operands = [joined(shell, word, as_pattern=part.operator[:1] in ("#", "%")) for word in part.words]
    values = _variable(shell, part.name) if part.kind == "variable" else None
    if values is None:
        return [VAGUE + part.text]
    if part.name == "@" or part.operator == "[@]":
        return values if part.operator in ("", "[@]") else [VAGUE + part.text]
    value = values[0] if values else ""
    if not part.operator:
        return [value]
    from decisis.guard.shell.globs import operate

    result = operate(value, part.operator, operands[0])
    return [VAGUE + part.text if result is None else result]


def _variable(shell: Shell, name: str) -> list[str] | None:
    """The agent's shell may hold variables that this process lacks, so only those set in the command are known."""
    variables = shell.scope.variables
    if name.isdigit() and name != "0" and "@" in variables:
        return None if VAGUE in "".join(variables["@"]) else variables["@"][int(name) - 1 :][:1]
    return [shell.scope.cwd] if name == "PWD" else variables.get(name)


def _matched(shell: Shell, field: Field) -> list[str]:
    text = _text(field)
    if (
        text == "["
        or VAGUE in text
        or not any(sign in piece for piece, quoted in field if not quoted for sign in "*?[")
    ):
        return [text]
    from decisis.guard.shell.globs import glob

    return glob(shell, _pattern(field), text)


def _text(field: Field) -> str:
    if sum(len(text) for text, _ in field) > 20 * MAX_VALUE_CHARS:
        raise PastLimit("a word in it grows too long")
    return "".join(text for text, _ in field)


def _pattern(field: Field) -> str:
    escapes = {ord(sign): f"[{sign}]" for sign in "*?["}
    return "".join(text.translate(escapes) if quoted else text.replace("[^", "[!") for text, quoted in field)
