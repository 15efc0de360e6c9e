"""POSIX patterns as Python's, replacement texts, and a time limit for running either."""

from __future__ import annotations

import re

from decisis.guard.shell.disk import MAX_TEXT_CHARS, Unknown
from decisis.store.deadline import TooSlow, stops_patterns, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")
    # Literal text, a group's number, or a change of case as a one-letter tuple.
    Template = list[str | int | tuple[str]]

MAX_SECONDS = 0.25
MAX_SUBJECT_CHARS = 100_000
CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
    "blank": r" \t",
    "xdigit": "0-9a-fA-F",
    "punct": r"!-/:-@\[-`{-~",
    "print": r" -~\xa0-\U0010ffff",
    "cntrl": r"\x00-\x1f\x7f",
}
CONTROLS = dict(zip("ntrfva", "\n\t\r\f\v\a", strict=True))
_ANCHORS = {"<": r"\b(?=\w)", ">": r"\b(?<=\w)", "`": r"\A", "'": r"\Z"}


def limited(work: Callable[[], T]) -> T:
    """Raises Unknown out of a match that backtracks for too long."""
    try:
        return within(MAX_SECONDS, work)
    except TooSlow as error:
        raise Unknown("time") from error


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    # With no timer to stop them, patterns that could backtrack for long are not run.
    if not stops_patterns() and (
        re.search(r"(?<!\\)\)[*+{]", pattern) or len(re.findall(r"(?<!\\)[*+?{]", pattern)) > 4
    ):
        raise Unknown(pattern)
    try:
        return re.compile(pattern, flags)
    except (re.error, OverflowError, ValueError, RecursionError) as error:
        raise Unknown(pattern) from error


def bearable(pattern: re.Pattern[str], text: str) -> str:
    """The text, unless a repeat could run over so much of it in one step that no time limit could stop it."""
    if len(text) > MAX_SUBJECT_CHARS and any(sign in pattern.pattern for sign in "*+{"):
        raise Unknown("size")
    return text


def posix(source: str, extended: bool, *, multiline: bool = False, controls: bool = True) -> str:
    """`controls` says whether `\\t` is a tab, as it is for sed and is not for grep."""
    # One entry for each open group, holding its alternatives, each a list of atoms.
    groups: list[list[list[str]]] = [[[]]]
    at = 0
    while at < len(source):
        char, escaped = (source[at + 1 : at + 2], True) if source[at] == "\\" else (source[at], False)
        at += 1 + escaped
        atoms = groups[-1][-1]
        is_operator = char in "(){|+?" and escaped != extended
        if not char or (is_operator and char == ")" and len(groups) == 1):
            raise Unknown(source)
        if is_operator and char == "(":
            groups.append([[]])
        elif is_operator and char == ")":
            group = _alternatives(groups.pop())
            groups[-1][-1].append(f"({group})")
        elif is_operator and char == "|":
            groups[-1].append([])
        elif is_operator or (char == "*" and not escaped and atoms not in ([], ["^"])):
            at = _repeat(atoms, source, at, char, extended)
        elif escaped:
            atoms.append(_escaped(char, controls))
        elif char == "[":
            members, at = bracket(source, at, controls)
            atoms.append(members)
        elif char == "$" and (extended or at == len(source) or source.startswith(("\\)", "\\|"), at)):
            atoms.append("$" if multiline else r"\Z")
        else:
            atoms.append(char if char == "." or (char == "^" and (extended or not atoms)) else re.escape(char))
    if len(groups) > 1:
        raise Unknown(source)
    return _alternatives(groups[0])


def _alternatives(branches: list[list[str]]) -> str:
    # POSIX takes the longest alternative and Python the first. Those with groups stay put, to keep their numbers.
    if not any(atom.startswith("(") for atoms in branches for atom in atoms):
        branches = sorted(branches, key=len, reverse=True)
    return "|".join(map("".join, branches))


def _repeat(atoms: list[str], source: str, at: int, operator: str, extended: bool) -> int:
    if operator == "{":
        bounds = re.compile(r"(\d{1,4}|\d{0,4},\d{0,4})" + (r"\}" if extended else r"\\\}")).match(source, at)
        if not bounds:
            raise Unknown(source)
        operator, at = f"{{{bounds[1]}}}", bounds.end()
    if not atoms:
        raise Unknown(source)
    # A second repeat would mean something else to Python: `a*?` is not lazy here.
    is_repeated = atoms[-1][-1] in "*+?}" and len(atoms[-1]) > 1 and atoms[-1] != "\\" + atoms[-1][-1]
    atoms[-1] = (f"(?:{atoms[-1]})" if is_repeated else atoms[-1]) + operator
    return at


def _escaped(char: str, controls: bool) -> str:
    if char in "wWsSbB":
        return "\\" + char
    if char in "123456789":
        return f"(?:\\{char})"
    if controls and char in CONTROLS:
        return re.escape(CONTROLS[char])
    if char.isalnum():
        raise Unknown(char)
    return _ANCHORS.get(char) or re.escape(char)


def bracket(source: str, at: int, controls: bool) -> tuple[str, int]:
    """The set that opens just before `at`, and where it ends."""
    result = "[^" if source.startswith("^", at) else "["
    first = at = at + len(result) - 1
    while at < len(source) and (source[at] != "]" or at == first):
        if source.startswith(("[:", "[.", "[="), at):
            name = source[at + 2 : source.find(":]", at)]
            if name not in CLASSES:
                raise Unknown(name)
            result, at = result + CLASSES[name], at + len(name) + 4
        elif controls and source.startswith(("\\n", "\\t", "\\r"), at):
            result, at = result + source[at : at + 2], at + 2
        else:
            is_range = source[at] == "-" and at > first and source[at - 1] != "-" and source[at + 1 : at + 2] != "-"
            result, at = result + ("-" if is_range else re.escape(source[at])), at + 1
    if at >= len(source):
        raise Unknown(source)
    return result + "]", at + 1


def substitute(
    pattern: re.Pattern[str], template: Template, text: str, first: int, every: bool, *, perl: bool = False
) -> str | None:
    """Replace the `first` match, counted from 1, and with `every` those after it. None where nothing was replaced."""
    pieces: list[str] = []
    done = seen = size = 0
    previous_end = -1
    for match in pattern.finditer(bearable(pattern, text)):
        if not perl and match.start() == match.end() == previous_end:
            continue
        seen, previous_end = seen + 1, match.end()
        if seen >= first:
            pieces += [text[done : match.start()], _filled(template, match)]
            done, size = match.end(), size + len(pieces[-1])
            if size > MAX_TEXT_CHARS:
                raise Unknown("size")
            if not every:
                break
    return "".join(pieces) + text[done:] if pieces else None


def _filled(template: Template, match: re.Match[str]) -> str:
    result = lasting = once = ""
    for item in template:
        if isinstance(item, tuple):
            lasting, once = (lasting, item[0]) if item[0] in "ul" else (item[0], once)
            continue
        if isinstance(item, int) and item > match.re.groups:
            raise Unknown("group")
        text = item if isinstance(item, str) else match[item] or ""
        text = text.upper() if lasting == "U" else text.lower() if lasting == "L" else text
        if once and text:
            text, once = (text[0].upper() if once == "u" else text[0].lower()) + text[1:], ""
        result += text
        if len(result) > MAX_TEXT_CHARS:
            raise Unknown("size")
    return result
