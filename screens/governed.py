"""The code that a decision or a fence governs: its places in a list, and the selected one in its file."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from textual.app import ComposeResult
from textual.content import Content

from decisis.insight.fences.spans import spans_of
from decisis.insight.rules import rule_status
from decisis.screens.dialog import SheetDialog
from decisis.screens.diff import highlighted
from decisis.screens.editor import open_in_editor
from decisis.screens.keys import bind
from decisis.screens.picker import Picker
from decisis.screens.sheet import Row, more_lines
from decisis.screens.text import ACCENT, BAD, GOOD, MUTED, WARNING, fit, one_line, path_end, plain
from decisis.screens.work import Latest
from decisis.store.decision import Decision
from decisis.store.errors import DecisisError
from decisis.store.project import Store
from decisis.store.tree import WorkTree

_AROUND = 200  # lines shown on each side
_MARKS = {"breaks": ("✗ ", WARNING), "holds": ("✓ ", GOOD), "": ("· ", MUTED)}


class Spot(NamedTuple):
    """Lines `first` to `last` of a file, or with 0 the whole of it."""

    path: str
    first: int = 0
    last: int = 0
    state: str = ""  # "holds" or "breaks"
    rule: str = ""


def spots_in(store: Store, patterns: list[str], symbol: str) -> list[Spot]:
    tree = WorkTree(store)
    names = list(dict.fromkeys(name for pattern in patterns for name in tree.names(pattern)))
    found = [Spot(name, *span) for name in names if symbol for span in spans_of(tree.read(name) or "", symbol)]
    return found or list(map(Spot, names))


def spots_of(store: Store, decision: Decision) -> list[Spot]:
    """The lines that break a rule, those that one holds on, then the other files."""
    statuses = rule_status(store, decision) if decision.rules or decision.locked else []
    lines = [
        Spot(place.path, place.line, place.line, state, status.rule)
        for state in ("breaks", "holds")
        for status in statuses
        for place in getattr(status, state)
    ]
    seen = {spot.path for spot in lines}
    files = spots_in(store, decision.patterns(store.root), decision.symbol)
    return lines + [spot for spot in files if spot.path not in seen]


class Governed(SheetDialog):
    BINDINGS = bind("down", "up", "page_down", "page_up", "detail_down", "detail_up", "editor", "go_back")
    DEFAULT_CSS = """
    Governed #box { width: 130; height: 100%; max-height: 50; padding: 0; border-subtitle-color: $text-muted; }
    Governed #box Picker { height: auto; max-height: 25vh; min-height: 1; }
    Governed #box Sheet {
        height: 1fr; max-height: 100%; padding-left: 1;
        border-top: solid $border-blurred; border-title-color: $text-muted;
    }
    Governed #box KeyBar, Governed #box #notice { margin: 0 0 0 2; }
    """

    def __init__(self, store: Store, name: str, find: Callable[[], list[Spot]]) -> None:
        offers = {"down": "Next place", "detail_down": "Scroll", "editor": "Editor", "go_back": "Back"}
        super().__init__(f"The code that {name} governs", offers)
        self._store, self._find = store, find
        self._spots: list[Spot] = []
        self._picker = Picker(self._draw)
        self._reader = Latest(self, lambda error: self.sheet.show([Row(plain(f"✗ {error}", BAD))]))

    def body(self) -> ComposeResult:
        yield from (self._picker, self.sheet)

    def on_mount(self) -> None:
        self.sheet.show([Row(plain("Reading the code…", MUTED))])
        self._reader.ask(self._find, self._list)

    def on_picker_clicked(self, event: Picker.Clicked) -> None:
        self._select(event.row)

    def action_down(self, step: int = 1) -> None:
        self._select((self._picker.cursor or 0) + step)

    def action_up(self) -> None:
        self.action_down(-1)

    def action_detail_down(self) -> None:
        self.sheet.step(3)

    def action_detail_up(self) -> None:
        self.sheet.step(-3)

    async def action_go_back(self) -> None:
        await self.action_back()

    def action_editor(self) -> None:
        if self._spots:
            spot = self._spots[self._picker.cursor or 0]
            try:
                open_in_editor(self.app, self._store, spot.path, spot.first)
            except DecisisError as error:
                self.tell(f"✗ {error}")
            self._reader.ask(self._find, self._list)

    def _list(self, spots: list[Spot]) -> None:
        self._spots = spots
        self._picker.show(len(spots), plain("No file matches its paths today."))
        self.sheet.show([])
        self.action_down(0)

    def _select(self, row: int) -> None:
        if self._spots:
            row = max(0, min(row, len(self._spots) - 1))
            spot = self._spots[row]
            self._picker.point_at(row)
            self.query_one("#box").border_subtitle = f"{row + 1:,} of {len(self._spots):,}"
            self.sheet.border_title = one_line(spot.path).pad(1, 1)
            self._reader.ask(lambda: _code_rows(self._store, spot), self.sheet.show)

    def _draw(self, row: int, width: int) -> Content:
        spot, room = self._spots[row], width // 2
        mark, style = _MARKS[spot.state]
        place = one_line(path_end(f"{spot.path}:{spot.first}" if spot.first else spot.path, room))
        said = one_line(f"{spot.state} {spot.rule}".replace("holds", "keeps to", 1), style)
        return fit(Content.assemble((mark, style), fit(place, room), "  ", said), width)


def _code_rows(store: Store, spot: Spot) -> list[Row]:
    if (text := WorkTree(store).read(spot.path)) is None:
        return [Row(plain("There is no text to show.", MUTED))]
    lines, start = text.removesuffix("\n").split("\n"), max(spot.first - _AROUND, 1)
    shown, rows = lines[start - 1 : start - 1 + 2 * _AROUND], []
    for number, code in enumerate(highlighted(shown, spot.path), start):
        meant = spot.first <= number <= spot.last
        gutter = plain("▶ " if meant else "  ", ACCENT) + plain(f"{number:>{len(str(len(lines)))}} ", MUTED)
        rows.append(Row(code, gutter, "on $primary 15%" * meant, code=True, anchor=meant))
    return rows + more_lines(len(lines) - len(shown) - start + 1)
