"""A document cut into the pieces that are merged one by one. Light enough for the hook."""

from __future__ import annotations

import re

from decisis.store.adrs.fields import read_fields
from decisis.store.adrs.guarding import LOCK_LABELS
from decisis.store.adrs.page import BULLET, Page
from decisis.store.adrs.status import LABELS, LABELS_ABROAD

HEADING = "heading"
# A line with one of these labels holds one value, under the name given here.
_FIELDS = {
    **{name: name for name in ("why", "decision", "tags", "also known as", "applies to", "symbol", "rules")},
    **{name: name for name in ("revisit if", "reaffirmed", "date", "title")},
    **dict.fromkeys(LOCK_LABELS, "locked"),
    **dict.fromkeys((*LABELS, *LABELS_ABROAD), "status"),
    "no constraint": "why",
}
_WRAPPED = ("why", "applies to", "also known as", "revisit if")


class Piece:
    """A heading, a labelled value, a bullet, a block of code or one line of prose."""

    def __init__(self, kind: str, text: str, gap: str, previous: str) -> None:
        self.kind = kind  # `HEADING`, a field's name, "bullet", "hidden" or "prose"
        self.text = text
        self.gap = gap  # the blank lines above it
        self.previous = previous  # the kind of the piece above it
        self.column = 0  # where a field's value starts

    @property
    def is_field(self) -> bool:
        return self.kind not in ("bullet", "hidden", "prose")

    @property
    def value(self) -> str:
        return self.text[self.column :].strip()


Section = dict[str, Piece]


def sections_of(path: str, text: str) -> dict[str, Section]:
    """By a name that stays the same while a section's text changes."""
    page = Page(path, text.rstrip("\n"))
    fields = {field.line: field for field in reversed(read_fields(page)) if field.form != "column"}
    labels = {line: (_FIELDS[f.key], f.column) for line, f in fields.items() if f.key in _FIELDS}
    starts = [page.top(heading) for heading in page.headings]
    sections = {"": _pieces(page, range(min(starts, default=len(page.lines))), labels, None)}
    parent, counts = "", {"": 1}
    for heading, start, end in zip(page.headings, starts, [*starts[1:], len(page.lines)], strict=False):
        name = "#" if heading.level == 1 and not start - starts[0] else " ".join(heading.title.split())
        name = name if re.search("[`./]", name) else name.casefold()  # paths differ by letter case
        parent = name if heading.level <= 2 else parent
        blank = next((n for n in range(start, 0, -1) if page.lines[n - 1].strip()), 0)
        gap = "".join(f"{line}\n" for line in page.lines[blank:start])
        title = Piece(HEADING, "\n".join(page.lines[start : heading.start]), gap, "")
        first = next((n for n in range(heading.start, end) if page.prose[n].strip()), None)
        if first is not None and _FIELDS.get(heading.key) == "status":
            labels.setdefault(first, ("status", 0))
        name = name if heading.level <= 2 else f"{parent}\n{name}"
        sections[_unused(name, counts)] = _pieces(page, range(heading.start, end), labels, title)
    return sections


def _pieces(page: Page, span: range, labels: dict[int, tuple[str, int]], title: Piece | None) -> Section:
    pieces, gap = [title] if title else [], ""
    for number in span:
        line, last = page.lines[number], pieces[-1] if pieces else None
        if not line.strip():
            gap += f"{line}\n"
            continue
        hidden = number >= page.front and not page.prose[number].strip()
        unlabelled = "hidden" if hidden else "bullet" if re.match(BULLET, line) else "prose"
        kind, column = labels.get(number, (unlabelled, 0))
        if last and _continues(last, kind, line, gap):
            last.text += f"\n{gap}{line}"
        else:
            pieces.append(Piece(kind, line, gap, last.kind if last else ""))
            pieces[-1].column = column
        gap = ""
    counts: dict[str, int] = {}
    return {_unused(piece.kind if piece.is_field else f" {piece.text.strip()}", counts): piece for piece in pieces}


def _continues(last: Piece, kind: str, line: str, gap: str) -> bool:
    if kind == "hidden" == last.kind:
        closed = last.text.endswith("-->") or ("\n" in last.text and last.text.endswith(("```", "~~~")))
        return not closed
    if gap or kind not in ("prose", "bullet"):
        return False
    if kind == "prose":
        return last.kind in ("bullet", *_WRAPPED) and line.strip() not in ("---", "+++")
    listing = last.kind in ("applies to", "also known as", "tags") and not last.text.split("\n")[0][last.column :]
    return listing or (last.kind == "bullet" and line[0].isspace() and not last.text[0].isspace())


def _unused(name: str, counts: dict[str, int]) -> str:
    counts[name] = counts.get(name, 0) + 1
    return name if counts[name] == 1 else f"{name}\0{counts[name]}"
