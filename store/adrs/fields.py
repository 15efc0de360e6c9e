"""Labelled values such as `Status: accepted`, in front matter, in a line or bullet of their own, or in a table."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.adrs.page import Page

_LABELLED = (
    r"(?:[^\w|`]|_){0,12}?([^\W\d_][\w -]{0,24}?)[*_]{0,2}\s?(?:[:：]{1,2}|(?<=[*_]) [-–—])(?:[*_]{1,2}(?=\s|$))?\s*"
)
_HTML_ROW = r"(?i)>status:?(?:</\w+>\s*){1,3}<td[^<>]*>([^<>]+)"


class Field:
    """`form` is "front", "line", "row", "column" or "section". The value starts at `column` of `line`, from 0."""

    def __init__(self, form: str, label: str, line: int, column: int, value: str) -> None:
        self.form = form
        self.key = " ".join(re.findall(r"[^\W_]+", label.lower()))
        self.line = line
        self.column = column
        self.value = value.rstrip()


def read_fields(page: Page) -> list[Field]:
    found = []
    for number in range(1, page.front - 1):
        if match := re.match(r"\s*[\"']?([\w -]{1,24}?)[\"']?\s*[:=]\s*[\"']?", page.lines[number]):
            value = page.lines[number][match.end() :].split(" #")[0].rstrip().rstrip("\"'")
            item = None if value else re.match(r"\s*- +[\"']?([^\"'#]+)", page.lines[number + 1])
            listed = (
                item and match[1].lower() == "status" and Field("front", "status", number + 1, item.start(1), item[1])
            )
            found.append(listed or Field("front", match[1], number, match.end(), value))
    for number, line in enumerate(page.prose):
        if shown := re.search(_HTML_ROW, line) if "<td" in line else None:
            found.append(Field("line", "status", number, shown.start(1), shown[1]))
        elif match := re.match(_LABELLED, line) if ":" in line or "：" in line or "* " in line else None:
            found += _on_one_line(number, line, match)
        elif "|" in line:
            found += _in_a_table(page, number)
    return found


def _on_one_line(number: int, line: str, match: re.Match[str] | None) -> list[Field]:
    """Several may share a line: `**Date:** 2026-01-31 | **Status:** Accepted`."""
    found, start = [], 0
    while match:
        start += match.end()
        following = re.search(r"\s(?:[|·•]\s+(?=[*_]*\w+[*_]*:)|(?=\*\*\w+(?::\*\*|\*\*:)))", line[start:])
        end = start + following.start() if following else len(line)
        found.append(Field("line", match[1], number, start, line[start:end]))
        start += following.end() if following else 0
        match = re.match(_LABELLED, line[start:]) if following else None
    return found


def _in_a_table(page: Page, number: int) -> list[Field]:
    cells = _cells(page.prose[number])
    below = page.prose[number + 1 : number + 3]
    if len(cells) == 1 and page.syntax == "adoc":  # a cell to a line
        return [Field("row", cells[0][1], number + 1, *cell) for line in below[:1] for cell in _cells(line)[:1]]
    found = [Field("row", cells[0][1], number, *cells[1])] if len(cells) == 2 else []
    if len(below) == 2 and "-" in below[0] and not below[0].strip("|-: \t"):
        values = zip(cells, _cells(below[1]), strict=False)
        found += [Field("column", label, number + 2, *value) for (_, label), value in values]
    return found


def _cells(line: str) -> list[tuple[int, str]]:
    """Each cell's text, with the column at which it starts."""
    cells = [(found.start(1), found[1]) for found in re.finditer(r"(?:^|(?<=\|))[ \t]*([^|]*)", line)]
    return [cell for place, cell in enumerate(cells) if cell[1].strip() or 0 < place < len(cells) - 1]
