"""The Fences pane: odd code beside the reason for it."""

from __future__ import annotations

import os
from functools import lru_cache

from textual.app import ComposeResult
from textual.content import Content

from decisis.insight.fences import changes
from decisis.insight.fences.listing import Standing, list_fences
from decisis.screens import fence_editing, fence_rows
from decisis.screens.dialog import Ask, Done
from decisis.screens.fence_editing import done
from decisis.screens.keys import bind
from decisis.screens.links import FILE
from decisis.screens.list_pane import ListPane
from decisis.screens.note_form import NoteForm
from decisis.screens.note_rows import problem_rows
from decisis.screens.sheet import Row, Sheet, question
from decisis.screens.text import BAD, MUTED, WARNING, fit, nothing_yet, one_line, path_end, plain
from decisis.screens.work import Latest
from decisis.store.files import stamp
from decisis.store.ledger import PERSON
from decisis.store.notes.fences import Fence, read_fences
from decisis.store.notes.reading import Problem
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.words import counted

_MOST_WATCHED = 200
_EMPTY = nothing_yet(
    "No fences yet.",
    "Press n to say why a piece of odd code is as it is. Agents are told the reason when they touch that code.",
)


class FencesPane(ListPane[Standing | Problem]):
    TITLE = "Fences"
    BINDINGS = bind("new", "open", "lock", "move", "remove", "editor", "events", "code")
    SCOPED_CSS = False  # the size classes are on the screen
    DEFAULT_CSS = """
    FencesPane {
        #list { height: auto; }
        Picker { height: auto; min-height: 2; max-height: 30vh; }
        &.empty Picker { height: 1fr; max-height: 100%; }
        #details { layout: horizontal; }
        #code { width: 3fr; }
        #why { width: 2fr; }
    }
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._code = Sheet(id="code", classes="panel")
        self._why = Sheet(id="why", classes="panel")
        self._reader = Latest(self, lambda error: self._code.show([Row(plain(error, BAD))]))
        self._presented = ""

    @staticmethod
    def count(store: Store) -> int:
        """Mistakes, and fences whose file is not there."""
        fences, problems = _read(store)
        return len(problems) + sum(not os.path.exists(store.absolute(fence.path)) for fence in fences)

    @staticmethod
    def watched(store: Store) -> list[str]:
        paths = list(dict.fromkeys(fence.path for fence in _read(store)[0]))[:_MOST_WATCHED]
        return list(map(store.absolute, [Settings(store).layout.fences, *paths]))

    def details(self) -> ComposeResult:
        yield from (self._code, self._why)

    def fetch(self) -> list[Standing | Problem]:
        fences, problems = list_fences(self.store)
        return [*problems, *sorted(fences, key=lambda s: (not s.warning, not s.fence.why, s.fence.target))]

    def id_of(self, record: Standing | Problem) -> str:
        return str(record) if isinstance(record, Problem) else record.fence.target

    def words(self, record: Standing | Problem) -> tuple[str, str]:
        if isinstance(record, Problem):
            return str(record), ""
        fence = record.fence
        return f"{fence.target} {fence.why}", " ".join([*fence.decisions, *fence.history, record.warning])

    def captions(self) -> tuple[str, Content]:
        fences = [record for record in self.sieve.records if isinstance(record, Standing)]
        astray = sum(bool(standing.warning) for standing in fences)
        title = f"{counted(len(fences), 'fence')} · ● {sum(bool(standing.lock) for standing in fences):,} locked"
        return title + f" · ! {astray:,} astray" * bool(astray) if fences else "Fences", _EMPTY

    def draw(self, record: Standing | Problem, width: int) -> Content:
        if isinstance(record, Problem):
            return fit(one_line(f"! {record}", WARNING), width)
        room, why = min(width * 2 // 5, 48), record.fence.why
        text = one_line(record.warning, WARNING) if record.warning else one_line(why or "no constraint", MUTED)
        target = fit(one_line(path_end(record.fence.target, room)), room)
        return Content.assemble(fence_rows.mark(record), target, "  ", fit(text, width - room - 4))

    def present(self, record: Standing | Problem | None) -> None:
        same = record is not None and self.id_of(record) == self._presented
        self._presented = "" if record is None else self.id_of(record)
        if not same:
            self._reader.forget()
            self._code.show([])
        if record is None:
            self._code.border_title = self._why.border_title = ""
            self._why.show([])
            return
        path, symbol = _place(record)
        self._code.border_title = one_line(f"{path}:{symbol}" if symbol else path)
        self._why.border_title = "Mistake" if isinstance(record, Problem) else "Why"
        self._why.show(
            problem_rows(record) if isinstance(record, Problem) else fence_rows.reason_rows(record), keep_place=same
        )
        self._reader.ask(
            lambda: fence_rows.code_of(self.store, path, symbol),
            lambda code: self._code.show(code.rows, keep_place=same),
        )

    def actions(self, record: Standing | Problem | None) -> dict[str, str]:
        if not isinstance(record, Standing):
            return {"new": "New", **({"open": "Mend it", "editor": "Editor"} if record else {})}
        own = {"move": "Move there"} if record.moved_to else {}
        own |= {"new": "New", "open": "Edit"}
        own |= {"lock": "Unlock" if record.lock else "Lock"} if record.fence.why else {}
        own |= {"events": "Events", "code": "Code"}
        return {**own, "remove": "Remove", "editor": "Editor", "move": own.get("move", "Move")}

    def _standing(self, action: str) -> Standing | None:
        record = self.subject(action)
        return record if isinstance(record, Standing) else None

    async def action_new(self) -> None:
        await self.open_dialog(NoteForm(self.store, fence_editing.adding(self.store)))

    async def action_open(self) -> None:
        if isinstance(self.selected, Problem):
            await self.action_editor()
        elif old := self._standing("open"):
            await self.open_dialog(NoteForm(self.store, fence_editing.rewording(self.store, old)))

    async def action_lock(self) -> None:
        if isinstance(old := self.selected, Standing) and not old.lock:
            await self.perform(lambda: done(changes.lock_fence(self.store, PERSON, old.fence.target)))
        elif locked := self._standing("lock"):

            def unlock(reason: str) -> Done:
                return done(changes.unlock_fence(self.store, PERSON, locked.fence.target, reason))

            rows = question(locked.fence.why, "Agents will still be told the reason, but no edit will be stopped.")
            await self.open_dialog(Ask(f"Unlock {locked.fence.target}?", rows, "Unlock", unlock, reason=True))

    async def action_move(self) -> None:
        if not (old := self._standing("move")):
            return
        if old.moved_to:
            await self.perform(lambda: done(changes.move_fence(self.store, PERSON, old.fence.target, old.moved_to)))
        else:
            await self.open_dialog(NoteForm(self.store, fence_editing.moving(self.store, old.fence)))

    async def action_remove(self) -> None:
        if not (old := self._standing("remove")):
            return

        def remove(reason: str) -> Done:
            return Done(changes.remove_fence(self.store, PERSON, old.fence.target, reason).said)

        effect = "Agents will no longer be told the reason" + ", and its lock is retired" * bool(old.lock)
        rows = question(old.fence.why or "No constraint.", f"{effect}.")
        await self.open_dialog(
            Ask(f"Remove the fence on {old.fence.target}?", rows, "Remove", remove, reason=bool(old.lock))
        )

    async def action_editor(self) -> None:
        """At the fenced code or, where that is gone, at the entry."""
        if (record := self.subject("editor")) is None:
            return
        path, symbol = _place(record)
        if isinstance(record, Standing) and record.state == "gone":
            path, symbol = record.fence.source, str(record.fence.line)
        await self.edit_file(lambda: (path, fence_rows.code_of(self.store, path, symbol).line))

    def action_events(self) -> None:
        if standing := self._standing("events"):
            self.post_message(self.Jumped("Timeline", FILE + standing.fence.path))

    async def action_code(self) -> None:
        from decisis.screens.governed import Governed, spots_in

        if standing := self._standing("code"):
            path, symbol = _place(standing)
            await self.open_dialog(Governed(self.store, "this fence", lambda: spots_in(self.store, [path], symbol)))


def _place(record: Standing | Problem) -> tuple[str, str]:
    if isinstance(record, Problem):
        return record.path, str(record.line)
    return record.moved_to or record.fence.path, record.fence.symbol


def _read(store: Store) -> tuple[list[Fence], list[Problem]]:
    """The shell asks four times a second, so the file is parsed only when it has changed."""
    return _parsed(store, stamp(store.absolute(Settings(store).layout.fences)))


@lru_cache(1)
def _parsed(store: Store, version: str) -> tuple[list[Fence], list[Problem]]:
    return read_fences(store)
