"""A scrolling panel of rows that wrap under a fixed lead: labelled facts, or code beside its gutter."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from rich.segment import Segment
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from decisis.screens.text import ACCENT, MUTED, fit, one_line, plain


class Row(NamedTuple):
    body: Content = Content()
    lead: Content = Content()
    style: str = ""  # for the whole width
    code: bool = False  # break at the edge, where prose breaks between words
    clip: bool = False  # cut at the edge, for code that is only there to be recognised
    anchor: bool = False  # the first such row is scrolled into view
    hang: Content | None = None  # the lead of the lines after the first, where that is not blank


GAP = Row()


def heading(text: str, note: str = "") -> list[Row]:
    return [GAP, Row(Content.assemble((text, f"bold {ACCENT}"), "  ", plain(note, MUTED)))]


def fact(label: str, value: Content | str) -> list[Row]:
    """Nothing for an empty value."""
    return [Row(plain(value) if isinstance(value, str) else value, fit(plain(label, MUTED), 9))] if value else []


def question(subject: str, effect: str) -> list[Row]:
    """What a confirmation is about, and what a yes does."""
    return [Row(one_line(subject, "bold")), GAP, Row(plain(effect))]


def more_lines(count: int) -> list[Row]:
    return [Row(plain(f"⋯ {count:,} more lines", MUTED))] if count > 0 else []


def strip_of(widget: Widget, line: Content, width: int, style: str = "") -> Strip:
    """The line is cut already, so this passes over Textual's wrapping and selection, which cost most of a frame."""
    base = widget.visual_style
    if not (line or style):
        return Strip.blank(width, base.rich_style)
    line = line.truncate(width, pad=True).stylize_before(style)
    parse = widget.app.stylesheet.parse_style
    parts = line.render(base, end="", parse_style=lambda own: parse(own) if isinstance(own, str) else own)
    return Strip([Segment(text, own.rich_style) for text, own in parts], width)


class Sheet(ScrollView, can_focus=True):
    """Only the lines in view are drawn."""

    DEFAULT_CSS = """
    Sheet { overflow-x: hidden; scrollbar-gutter: stable; scrollbar-size: 0 1; }
    """

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self._rows: list[Row] = []
        self._lines: list[Row] = []
        self._wrapped_at = 0
        self._seeking = False

    def show(self, rows: Iterable[Row], *, keep_place: bool = False) -> None:
        rows = list(rows)
        if keep_place and len(rows) == len(self._rows) and all(map(_same, rows, self._rows)):
            return
        self._rows = rows
        self._wrapped_at = 0
        self._seeking = self._seeking or not keep_place
        self._arrange()
        self.refresh(layout=bool(self.styles.height and self.styles.height.is_auto))

    def step(self, lines: int = 0, pages: int = 0) -> None:
        self.scroll_to(y=self.scroll_y + lines + pages * self.size.height, animate=False)

    def on_resize(self) -> None:
        self._arrange()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._wrapped(width))

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        lines = self._wrapped(width)
        y += self.scroll_offset.y
        row = lines[y] if y < len(lines) else GAP
        return strip_of(self, row.lead + row.body, width, row.style)

    def _arrange(self) -> None:
        width = self.scrollable_content_region.width
        if width:
            self.virtual_size = Size(width, len(self._wrapped(width)))
            if self._seeking:
                self.call_after_refresh(self._seek)

    def _seek(self) -> None:
        self._seeking = False
        line = next((i for i, row in enumerate(self._lines) if row.anchor), 0)
        height = self.scrollable_content_region.height
        self.scroll_to(y=0 if line + 3 <= height else line - (height - 1) // 2, animate=False, force=True)

    def _wrapped(self, width: int) -> list[Row]:
        if width != self._wrapped_at:
            self._wrapped_at = width
            self._lines = [line for row in self._rows for line in _wrap(row, width)]
        return self._lines


def _same(one: Row, other: Row) -> bool:
    """Contents are equal by their text alone."""
    return one == other and one.body.is_same(other.body) and one.lead.is_same(other.lead)


def retitle(panel: Widget, title: Content) -> None:
    """Setting a title redraws the whole panel, even to what it was."""
    if panel.border_title != (title.markup or None):
        panel.border_title = title


def _wrap(row: Row, width: int) -> list[Row]:
    room = max(width - row.lead.cell_length, 8)
    if row.body.cell_length <= room and "\n" not in row.body.plain:
        return [row]
    if row.clip:
        return [row._replace(body=fit(row.body, room))]
    first, *rest = row.body.fold(room) if row.code else row.body.wrap(room)
    indent = row.hang or Content.blank(row.lead.cell_length)
    return [row._replace(body=first), *(Row(part, indent, row.style) for part in rest)]
