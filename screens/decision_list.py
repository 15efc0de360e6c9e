"""The Decisions pane's list: its first page at once, and the rest when it is needed."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from decisis.screens import decision_rows
from decisis.screens.decision_sheet import DecisionSheet
from decisis.screens.dialog import Done
from decisis.screens.list_pane import ListPane
from decisis.screens.text import MUTED, WARNING, fit, nothing_yet, one_line, path_end, plain
from decisis.store.adrs.watch import adrs_version
from decisis.store.decision import Decision
from decisis.store.files import stamp
from decisis.store.indexer import open_index
from decisis.store.project import Store

_FIRST_PAGE = 200
_NEWEST = "ORDER BY ts DESC, id"
_MARGIN = 80  # rows from the first page's end at which the rest is read
_EMPTY = nothing_yet(
    "No decisions yet.",
    "Press n to record one, or run `decisis adopt` to have some proposed. "
    "A locked decision stops the edit that would undo it.",
)


class DecisionList(ListPane[Decision]):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._sheet = DecisionSheet(store)
        self.retired = False
        self._fetched: tuple[str, str, bool, bool] | None = None
        self._whole = False  # only the first page is read, until a filter or a move needs more
        self._total = 0
        self._problems: list[str] = []
        self._locked = self._proposed = 0

    def compose(self) -> ComposeResult:
        yield Static(id="problems")
        yield from super().compose()

    def details(self) -> ComposeResult:
        yield self._sheet

    def fetch(self) -> list[Decision] | None:
        whole = self._whole or self.retired
        seen = (stamp(self.store.log), adrs_version(self.store, far=True), self.retired, whole)
        if seen == self._fetched:
            return None
        with open_index(self.store) as index:
            self._problems, (active, self._locked) = index.problems, index.counts
            proposed = [adr for adr in index.adrs() if adr.status == "proposed"]
            if whole:
                rest = [decision for decision in index.newest(retired=self.retired) if decision.status != "proposed"]
            else:
                rest = index.select(
                    f"WHERE n IN (SELECT n FROM decisions WHERE active {_NEWEST} LIMIT {_FIRST_PAGE}) {_NEWEST}"
                )
        self._proposed, self._total, self._fetched = len(proposed), len(proposed) + active, seen
        return proposed + rest

    @property
    def _partial(self) -> bool:
        return len(self.sieve.records) < self._total

    async def ready_filter(self) -> None:
        await self._read_whole()
        await super().ready_filter()

    async def _read_whole(self) -> None:
        self._whole = True
        if self._partial:
            await self.reload()

    def position(self, row: int) -> str:
        if not self._partial:
            return super().position(row)
        return "reading the rest…" if self.filter.value else f"{row + 1:,} of {self._total:,}"

    async def read(self, done: Done | None = None) -> None:
        await super().read(done)
        if not self.app.is_running:
            return
        banner = self.query_one("#problems", Static)
        banner.display = bool(self._problems)
        more = f" {len(self._problems) - 1:,} more like it follow." if len(self._problems) > 1 else ""
        banner.update(plain(f"! {''.join(self._problems[:1])}{more}", WARNING))

    async def reveal(self, record: str) -> None:
        """From the first page, else from all that are active, else from the retired too."""
        for reach in ((self._whole, self.retired), (True, self.retired), (True, True)):
            self._whole, self.retired = reach
            await super().reveal(record)
            if self.place() == record:
                return
        self.complain(f"{record} is not among this branch's decisions.")

    def id_of(self, record: Decision) -> str:
        return record.id

    def words(self, record: Decision) -> tuple[str, str]:
        rest = [record.id, record.context, record.symbol, record.revisit_if, record.source, *record.paths, *record.tags]
        return record.text, " ".join([*rest, *record.alternatives, *(record.rules or ())])

    def captions(self) -> tuple[str, Content]:
        proposed = f" · ? {self._proposed:,} proposed" if self._proposed else ""
        empty = nothing_yet("No decision could be read.", self._problems[0]) if self._problems else _EMPTY
        return f"{'Active and retired' if self.retired else 'Active'} · ● {self._locked:,} locked{proposed}", empty

    def draw(self, record: Decision, width: int) -> Content:
        name, mark, style = decision_rows.state(record)
        room = min(max(width // 4, 16), 32)
        place = path_end(", ".join(record.paths) or "ADR" * bool(record.source), room) if record.active else name
        text = fit(one_line(record.text, "" if record.active or name == "proposed" else MUTED), width - room - 4)
        return Content.assemble((f"{mark} ", style), text, "  ", fit(one_line(place, MUTED), room))

    def present(self, record: Decision | None) -> None:
        self._sheet.present(record, typing=self.filter.has_focus)
        if self._partial and not self._whole and (self.picker.cursor or 0) >= len(self.shown) - _MARGIN:
            self.run_worker(self._read_whole())

    async def action_last(self) -> None:  # type: ignore[override]
        await self._read_whole()
        super().action_last()

    async def action_retired(self) -> None:
        self.retired = not self.retired
        await self.finish(Done(""))
