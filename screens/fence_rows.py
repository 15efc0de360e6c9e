"""A fence as rows: its reason, and the code that it is about."""

from __future__ import annotations

import os
from typing import NamedTuple

from textual.content import Content

from decisis.insight.fences.listing import Standing
from decisis.insight.fences.spans import spans_of
from decisis.screens.diff import highlighted
from decisis.screens.sheet import GAP, Row, fact, heading, more_lines
from decisis.screens.text import ACCENT, MUTED, WARNING, plain
from decisis.store.project import Store
from decisis.store.tree import WorkTree

_AROUND, _MOST_LINES = 3, 400


class Code(NamedTuple):
    rows: list[Row]
    line: int  # where the fenced part starts


def mark(standing: Standing) -> Content:
    if standing.warning:
        return plain("! ", WARNING)
    return plain("● ", ACCENT) if standing.lock else plain("○ " if standing.fence.why else "· ", MUTED)


def reason_rows(standing: Standing) -> list[Row]:
    fence = standing.fence
    hint = "Press m to move the fence there." if standing.moved_to else "Press m to move the fence, or d to remove it."
    warning = [Row(plain(f"{standing.warning} {hint}", WARNING), mark(standing)), GAP] if standing.warning else []
    lock = f"locked by {standing.lock}: edits that change it are stopped" if standing.lock else "told, not enforced"
    history = [Row(plain(line, MUTED)) for line in reversed(fence.history)]
    return [
        *warning,
        Row(plain(fence.why, "bold") if fence.why else plain("No constraint: nothing here is deliberate.", MUTED)),
        GAP,
        *fact("Guard", lock if fence.why else ""),
        *fact("See", ", ".join(name for name in fence.decisions if name != standing.lock)),
        *(heading("History") + history if history else []),
    ]


def code_of(store: Store, path: str, symbol: str) -> Code:
    """The fenced lines, marked, with a few around them."""
    if os.path.isdir(store.absolute(path)):
        return Code([Row(plain(name)) for name in WorkTree(store).names(path)[:_MOST_LINES]], 1)
    text = WorkTree(store).read(path)
    if text is None:
        return Code([Row(plain("There is no text to show.", MUTED))], 1)
    lines, spans = text.removesuffix("\n").split("\n"), spans_of(text, symbol) if symbol else []
    first = max(1, spans[0][0] - _AROUND) if spans else 1
    last = min(len(lines), spans[-1][1] + _AROUND if spans else len(lines), first + _MOST_LINES - 1)
    rows = []
    for number, code in enumerate(highlighted(lines[first - 1 : last], path), first):
        inside = any(start <= number <= end for start, end in spans)
        gutter = Content.assemble((f"{number:>{len(str(last))}} ", MUTED), ("┃ " if inside else "  ", ACCENT))
        rows.append(Row(code if inside or not spans else plain(code.plain, MUTED), gutter, code=True, anchor=inside))
    more = more_lines(len(lines) - last) if last == first + _MOST_LINES - 1 else []
    return Code(rows + more, spans[0][0] if spans else 1)
