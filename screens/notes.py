"""The Notes pane: context cards, lessons, conventions, the six documents, and what agents keep for themselves."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import lru_cache, partial

from textual.app import ComposeResult
from textual.content import Content

from decisis.screens.choice import Choice
from decisis.screens.dialog import Ask, Done
from decisis.screens.keys import bind
from decisis.screens.list_pane import ListPane
from decisis.screens.note_form import NoteForm
from decisis.screens.note_kinds import KINDS, MISTAKE, Note, mistakes
from decisis.screens.sheet import Sheet, question
from decisis.screens.text import MUTED, WARNING, fit, nothing_yet, one_line, plain
from decisis.store.files import stamp
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.words import counted

_EMPTY = nothing_yet(
    "No notes yet.",
    "Press n to add a context card, a lesson or a convention. Agents are told them with the tasks that they bear on.",
)


class NotesPane(ListPane[Note]):
    TITLE = "Notes"
    BINDINGS = bind("new", "open", "editor", "remove")
    SCOPED_CSS = False  # the size classes are on the screen
    DEFAULT_CSS = """
    NotesPane #list { height: 42%; }
    .wide NotesPane {
        layout: horizontal;
        #list { width: 1fr; height: 1fr; }
    }
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._sheet = Sheet(classes="panel")
        self._presented = ""
        self._fetched = ""

    @staticmethod
    def count(store: Store) -> int:
        return _mistakes(store, _version(store))

    @staticmethod
    def watched(store: Store) -> list[str]:
        layout = Settings(store).layout
        return [os.path.join(store.root, path) for kind in KINDS for path in kind.files(store, layout)]

    def details(self) -> ComposeResult:
        yield self._sheet

    def fetch(self) -> list[Note] | None:
        seen = _version(self.store)
        if seen == self._fetched:
            return None
        notes = [replace(note, kind=kind.name) for kind in KINDS for note in kind.read(self.store)]
        self._fetched = seen
        return notes

    def id_of(self, record: Note) -> str:
        return record.id

    def words(self, record: Note) -> tuple[str, str]:
        return f"{record.kind} {record.title}", f"{record.aside} {record.path} {record.words}"

    def captions(self) -> tuple[str, Content]:
        kinds = [note.kind for note in self.sieve.records]
        return " · ".join(counted(kinds.count(kind), kind) for kind in dict.fromkeys(kinds)) or "Notes", _EMPTY

    def draw(self, record: Note, width: int) -> Content:
        if record.kind == MISTAKE:
            return fit(one_line(f"! {record.title}", WARNING), width)
        room = min(width // 4, 24)
        title = fit(one_line(record.title), width - room - 13)
        return Content.assemble(
            fit(plain(record.kind, MUTED), 11), title, "  ", fit(one_line(record.aside, MUTED), room)
        )

    def present(self, record: Note | None) -> None:
        name = record.id if record else ""
        self._sheet.border_title = one_line(f"{record.path}:{record.line}" if record and record.path else name)
        self._sheet.show(record.rows() if record else [], keep_place=name == self._presented)
        self._presented = name

    def actions(self, record: Note | None) -> dict[str, str]:
        own = {"open": "Edit", "editor": "Editor"} if record and record.path else {}
        return {"new": "New", **own, **({"remove": "Remove"} if record and record.remove else {})}

    async def action_new(self) -> None:
        makers = {kind.name: kind.new for kind in KINDS if kind.new}
        options = {kind.name: (kind.name.capitalize(), kind.about) for kind in KINDS if kind.new}
        await self.open_dialog(
            Choice("Add a note", options, self.selected.kind if self.selected else ""),
            lambda done: self.open_dialog(NoteForm(self.store, makers[done.record](self.store))),
        )

    async def action_open(self) -> None:
        if self.selected and not self.selected.path:
            self.complain(f"Agents keep each {self.selected.kind} themselves; ask yours to change it.")
        elif (note := self.subject("open")) and (edit := note.edit):
            await self.prepare_dialog(lambda: partial(NoteForm, self.store, edit()))
        elif note:
            await self.action_editor()

    async def action_editor(self) -> None:
        if note := self.subject("editor"):
            await self.edit_file(lambda: (note.path, note.line))

    async def action_remove(self) -> None:
        if not ((note := self.subject("remove")) and (remove := note.remove)):
            return

        def work(_: str) -> Done:
            remove()
            return Done(f"Removed the {note.kind}.")

        rows = question(note.title, "Agents will no longer be told it.")
        await self.open_dialog(Ask(f"Remove this {note.kind}?", rows, "Remove", work))


def _version(store: Store) -> str:
    return " ".join(f"{path} {stamp(path)}" for path in NotesPane.watched(store))


@lru_cache(1)
def _mistakes(store: Store, version: str) -> int:
    return len(mistakes(store))
