"""Settling a conflict that runs into a generated block, which needs no person since the block is written anew."""

from __future__ import annotations

import os
import re

_LINES = r"(?:(?!<{7}|\|{7}|={7}\r?\n|>{7}).*\n)*"
_CONFLICT = rf"(?m)^(<{{7}}.*\n)({_LINES})(?:\|{{7}}.*\n{_LINES})?(={{7}}\r?\n)({_LINES})(>{{7}}.*\n?)"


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
