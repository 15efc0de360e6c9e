"""The Roadmap pane: a board of upcoming, current, deferred and done phases."""

from __future__ import annotations

from textual.app import ComposeResult
from textual.content import Content

from decisis.insight import roadmap
from decisis.screens.choice import Choice
from decisis.screens.dialog import Done
from decisis.screens.keys import bind
from decisis.screens.list_pane import ListPane
from decisis.screens.note_form import NoteForm
from decisis.screens.roadmap_board import Board
from decisis.screens.roadmap_forms import completing, deferring, phase_editing
from decisis.screens.roadmap_rows import TITLES, card, phase_rows
from decisis.screens.sheet import Row, Sheet
from decisis.screens.text import BAD, nothing_yet, one_line, plain
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from decisis.store.roadmap import Phase, read_roadmap, roadmap_path
from decisis.store.words import counted

_EMPTY = nothing_yet(
    "No phases yet.", "Press n to add one. Agents are told the current phase and its next action as they start."
)
_MOVES = {
    "current": "Work on it now; agents are told of it",
    "completed": "Finish it, with what was decided",
    "deferred": "Put it off, with a reason",
    "upcoming": "Put it at the end of the queue",
}


class RoadmapPane(ListPane[Phase]):
    TITLE = "Roadmap"
    BINDINGS = bind("left", "right", "new", "open", "move", "earlier", "later", "remove", "editor")
    DEFAULT_CSS = """
    RoadmapPane {
        #list { height: auto; }
        Board { height: auto; min-height: 7; max-height: 50vh; }
        &.empty Board { height: 1fr; max-height: 100%; }
    }
    """
    picker: Board

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.picker = Board(lambda row, width: self.draw(self.shown[row], width), self._columns)
        self._sheet = Sheet(classes="panel")
        self._problems: list[str] = []

    @staticmethod
    def count(store: Store) -> int:
        """Mistakes in the file, and a current phase that is blocked."""
        found = read_roadmap(store)
        return len(found.problems) + sum(phase.status == "blocked" for phase in found.within("current"))

    @staticmethod
    def watched(store: Store) -> list[str]:
        return [roadmap_path(store)]

    def details(self) -> ComposeResult:
        yield self._sheet

    def fetch(self) -> list[Phase]:
        found = read_roadmap(self.store)
        self._problems = found.problems
        return sorted(found.phases, key=lambda phase: phase.place != "current")

    def id_of(self, record: Phase) -> str:
        return record.number

    def words(self, record: Phase) -> tuple[str, str]:
        return "", " ".join(map(str, record.fields.values()))

    def captions(self) -> tuple[str, Content]:
        done = sum(phase.place == "completed" for phase in self.sieve.records)
        title = f"{counted(len(self.sieve.records), 'phase')} · {done} done" if self.sieve.records else "Roadmap"
        return title, plain(f"✗ {self._problems[0]}\n\nPress e to mend it.", BAD) if self._problems else _EMPTY

    def draw(self, record: Phase, width: int) -> Content:
        return card(record, width)

    def present(self, record: Phase | None) -> None:
        problems = [Row(plain(problem, BAD), plain("✗ ", BAD)) for problem in self._problems]
        self._sheet.border_title = one_line(record.title if record else "")
        self._sheet.show(problems + (phase_rows(record) if record else []))

    def actions(self, record: Phase | None) -> dict[str, str]:
        if record is None:
            return {"new": "New", **({"editor": "Editor"} if self._problems else {})}
        queue = {"earlier": "Earlier", "later": "Later"} if record.place == "upcoming" else {}
        own = {"open": "Edit", "move": "Move", **queue, "right": "Column", "remove": "Remove", "editor": "Editor"}
        return {"new": "New", **own}

    def step(self, rows: int) -> None:
        self.select_row(self.picker.beside(self._place, down=rows))

    def action_right(self, step: int = 1) -> None:
        self.select_row(self.picker.beside(self._place, right=step))

    def action_left(self) -> None:
        self.action_right(-1)

    async def action_new(self) -> None:
        await self.open_dialog(NoteForm(self.store, phase_editing(self.store, None)))

    async def action_open(self) -> None:
        if phase := self.subject("open"):
            await self.open_dialog(NoteForm(self.store, phase_editing(self.store, phase)))

    async def action_move(self) -> None:
        if not (phase := self.subject("move")):
            return

        async def chosen(done: Done) -> None:
            if done.record in ("deferred", "completed"):
                editing = (deferring if done.record == "deferred" else completing)(self.store, phase)
                return await self.open_dialog(NoteForm(self.store, editing))
            move = roadmap.start_phase if done.record == "current" else roadmap.queue_phase
            await self.perform(
                lambda: Done(f"{move(self.store, PERSON, phase.number).title} is {done.record}.", phase.number)
            )

        places = [
            place for place in _MOVES if phase.place != place and (phase.place, place) != ("completed", "deferred")
        ]
        options = {place: (TITLES[place], _MOVES[place]) for place in places}
        await self.open_dialog(Choice(f"Move {phase.title} to", options), chosen)

    async def action_later(self, step: int = 1) -> None:
        if not (phase := self.subject("later")):
            return
        queue = [other.number for other in self.sieve.records if other.place == "upcoming"]
        position = queue.index(phase.number) + 1 + step

        def move() -> Done:
            if not 1 <= position <= len(queue):
                raise Invalid(f"{phase.title} is {'last' if step > 0 else 'first'} in the queue already.")
            roadmap.queue_phase(self.store, PERSON, phase.number, position)
            return Done(f"Moved {phase.title} to place {position} in the queue.", phase.number)

        await self.perform(move)

    async def action_earlier(self) -> None:
        await self.action_later(-1)

    async def action_remove(self) -> None:
        if not (phase := self.subject("remove")):
            return

        def remove() -> Done:
            roadmap.remove_phase(self.store, PERSON, phase.number)
            return Done(f"Removed {phase.title}.")

        await self.perform(remove)

    async def action_editor(self) -> None:
        line = self.selected.line if self.selected else 1
        await self.edit_file(lambda: (roadmap_path(self.store), line))

    def _columns(self) -> dict[str, list[int]]:
        rows = list(enumerate(self.shown))
        return {title: [row for row, phase in rows if phase.place == place] for place, title in TITLES.items()}
