"""Git's conflict markers, in the files whose conflicts need no person: the logs, and a generated block."""

from __future__ import annotations

import os
import re

from decisis.store.files import Appender, read_exact

_MARKER = r"(?m)^(\ufeff?)(?:<{7,}|\|{7,}|={7,}|>{7,})(?: [^\r\n]*)?(?:\r?\n|\Z)"
_LINES = r"(?:(?!<{7}|\|{7}|={7}\r?\n|>{7}).*\n)*"
_CONFLICT = rf"(?m)^(<{{7}}.*\n)({_LINES})(?:\|{{7}}.*\n{_LINES})?(={{7}}\r?\n)({_LINES})(>{{7}}.*\n?)"


def settle_log(path: str) -> bool:
    """Keep both sides, which fold to one state in any order. Return whether there was a conflict."""
    if not re.search(_MARKER, read_exact(path) or ""):
        return False
    with Appender(path) as file:
        file.replace(re.sub(_MARKER, r"\1", read_exact(path) or ""))
    return True


def around_block(text: str, block: re.Pattern[str], edges: tuple[str, ...]) -> str:
    """The text with one whole block, where a conflict holds an edge of it. People's own lines still conflict."""
    astride = [found for found in re.finditer(_CONFLICT, text) if any(edge in found[0] for edge in edges)]
    if not astride:
        return text
    sides = []
    for group in (2, 4):
        side = text
        for found in reversed(astride):
            side = side[: found.start()] + found[group] + side[found.end() :]
        own = block.search(side)
        sides.append((side[: own.start()], own[0], side[own.end() :]) if own else (side, "", ""))
    ours, theirs = sides
    return _either(ours[0], theirs[0], astride[0]) + (ours[1] or theirs[1]) + _either(ours[2], theirs[2], astride[-1])


def _either(ours: str, theirs: str, conflict: re.Match[str]) -> str:
    """What both texts share, around the lines that only one has, or else around a conflict."""
    one, other = ours.splitlines(keepends=True), theirs.splitlines(keepends=True)
    start = len(os.path.commonprefix([one, other]))
    end = len(os.path.commonprefix([one[start:][::-1], other[start:][::-1]]))
    mine, yours = ("".join(lines[start : len(lines) - end]) for lines in (one, other))
    if mine.strip() and yours.strip():
        middle = conflict[1] + mine + conflict[3] + yours + conflict[5]
    else:
        middle = max(mine, yours, key=lambda part: (bool(part.strip()), part))
    return "".join([*one[:start], middle, *one[len(one) - end :]])
