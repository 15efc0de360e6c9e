"""Parsing YAML that a person typed, within limits."""

from __future__ import annotations

import re

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from decisis.store.errors import Invalid
from decisis.store.merge.markers import marker_line

MAX_ALIASES = 20  # nested ones multiply
MAX_OPEN_BRACKETS = 100  # the parser's time grows with their square


def load_yaml(yaml: YAML, text: str, name: str) -> object:
    """Raises `Invalid` with the file, the line and the cause."""
    if len(re.findall(r"[\s\[,]\*\w", text)) > MAX_ALIASES and re.search(r"[\s\[,]&\w", text):
        raise Invalid(f"{name} has more than {MAX_ALIASES} YAML aliases; write their values out.")
    if line := _too_deep(text):
        raise Invalid(f"{name} line {line} nests more than {MAX_OPEN_BRACKETS} levels deep; mend it.")
    try:
        return yaml.load(text)
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        if conflict := marker_line(text.split("\n")):
            raise Invalid(f"{name} line {conflict} has merge conflict markers; mend it.") from error
        raise Invalid(f"{name} line {_line_of(error, text)} is not valid YAML{_cause_of(error)}; mend it.") from error


def _too_deep(text: str) -> int:
    """The first line that leaves too many brackets open, or 0."""
    depth = 0
    for found in re.finditer(r"[\[\]{}]|\n(?=\w)", text):
        depth = depth + 1 if found[0] in "[{" else max(depth - 1, 0) if found[0] in "]}" else 0
        if depth >= MAX_OPEN_BRACKETS:
            return text.count("\n", 0, found.start()) + 1
    return 0


def _line_of(error: Exception, text: str) -> int:
    mark = getattr(error, "problem_mark", None)
    return int(mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))) + 1


def _cause_of(error: Exception) -> str:
    problem = str(getattr(error, "problem", "") or "").partition(" with value")[0]
    return f" ({problem[:80]})" if problem else ""
