"""A dialog of labelled fields, with a panel below that answers as someone types."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Checkbox, Input, Label, TextArea

from decisis.screens.dialog import Dialog, Done
from decisis.screens.keys import bind
from decisis.screens.sheet import Row, Sheet
from decisis.screens.text import BAD, MUTED, WARNING, plain
from decisis.screens.work import Latest, background
from decisis.store.errors import DecisisError, Stale
from decisis.store.project import Store
from decisis.store.words import printable, shorten

T = TypeVar("T")
Field = Input | TextArea | Checkbox


class Form(Dialog, Generic[T]):
    """`old` is the record that it starts from."""

    BINDINGS = bind("save", priority=False)
    DEFAULT_CSS = """
    Form {
        #box { width: 100; height: 100%; max-height: 30; padding: 0 1 0 2; }
        #fields { height: auto; max-height: 70%; scrollbar-size-vertical: 1; padding-right: 1; }
        .field { height: auto; }
        .field Label { width: 10; color: $text-muted; }
        .field:focus-within Label { color: $text-primary; text-style: bold; }
        Input, TextArea { width: 1fr; }
        TextArea { padding: 0; height: auto; min-height: 2; max-height: 3; scrollbar-size-vertical: 1; }
        Checkbox { background: transparent; }
        #check { height: 1fr; max-height: 100%; border-top: solid $border-blurred; border-title-color: $text-muted; }
        KeyBar { margin-top: 0; }
    }
    Form.tall {
        TextArea { max-height: 5; }
        .field { margin-top: 1; }
        #check { margin-top: 1; }
    }
    """

    def __init__(self, title: str, store: Store, old: T | None) -> None:
        super().__init__(title, {"save": "Save", "next_part": "Next field", "back": "Cancel"})
        self.store = store
        self.old = old
        self.check = Sheet(id="check")
        self.checker = Latest(self, lambda error: self.check.show([Row(plain(error, BAD), plain("✗ ", BAD))]))
        self.fields: dict[str, Field] = {}
        self._first: dict[str, str] = {}

    def values_of(self, record: T) -> dict[str, str]:
        """What the fields start with, by label."""
        raise NotImplementedError

    def reread(self, record: T) -> T | None:
        """The record as it is on disk now, or None if it is gone. It runs in a thread."""
        raise NotImplementedError

    def examine(self) -> None:
        """Fill `check` for what the fields hold now."""
        raise NotImplementedError

    def saver(self) -> Callable[[], Done]:
        """The work of saving what the fields hold now."""
        raise NotImplementedError

    def value(self, label: str) -> str:
        field = self.fields[label]
        if isinstance(field, Checkbox):
            return "yes" if field.value else ""
        return field.text if isinstance(field, TextArea) else field.value

    def changed(self, label: str) -> str | None:
        """None for a field that the form lacks, or that the person left as it was."""
        return self.value(label) if label in self.fields and self.value(label) != self._first[label] else None

    @property
    def dirty(self) -> bool:
        return any(self.changed(label) is not None for label in self.fields)

    def body(self) -> ComposeResult:
        values = self.values_of(self.old) if self.old is not None else {}
        with VerticalScroll(id="fields", can_focus=False):
            for label, field in self.fields.items():
                yield Horizontal(Label(label), field, classes="field")
                self._first[label] = self._shown(label, values[label]) if label in values else self.value(label)
        yield self.check

    def on_mount(self) -> None:
        for label, text in self._first.items():
            self._fill(label, text)
        self.examine()

    def on_input_changed(self) -> None:
        self.examine()

    on_text_area_changed = on_checkbox_changed = on_input_changed

    def on_input_submitted(self) -> None:
        self.focus_next()

    async def action_save(self) -> None:
        await self.commit(self.saver())

    async def failed(self, error: DecisisError) -> None:
        """Where the record changed on disk, take its new values into the untouched fields and name the clashes."""
        old = self.old
        if not isinstance(error, Stale) or old is None:
            return await super().failed(error)
        try:
            self.old = await background(lambda: self.reread(old))
        except DecisisError as second:
            return await super().failed(second)
        if self.old is None:
            return self.tell("! Not saved: it was reworded or removed on disk. Save again to add your text.", WARNING)
        clashes = []
        for label, stored in self.values_of(self.old).items():
            text = self._shown(label, stored)
            if self.changed(label) is None:
                self._fill(label, text)
            elif text != self._first[label]:
                now = f"{label} is now “{shorten(text.strip().replace(chr(10), '; '), 90)}”. "
                clashes.append("The lines that you edited differ there. " if self.has_class("page") else now)
            self._first[label] = text
        again = "Save again to put your text in its place." if clashes else "Look it over and save again."
        self.tell(f"! Not saved: it changed on disk meanwhile. {''.join(clashes)}{again}", WARNING)
        self.examine()

    def _shown(self, label: str, text: str) -> str:
        """A stored value as its field gives it back, so that an untouched field never counts as changed."""
        if isinstance(self.fields[label], TextArea):
            return printable(text).replace("\u2028", "\n").replace("\u2029", "\n")
        return " ".join(printable(text).split())

    def _fill(self, label: str, text: str) -> None:
        field = self.fields[label]
        if isinstance(field, Checkbox):
            field.value = bool(text)
        elif isinstance(field, Input):
            field.value = text
        else:
            field.text = text
            field.move_cursor(field.document.end)


class Switch(Checkbox):
    """Its state is in its words, not only in the colour of a mark."""

    def __init__(self, on: str, off: str = "", *, value: bool = False) -> None:
        super().__init__(value=value, compact=True)
        self._words = {True: f"[x] {on}", False: f"[ ] {off or on}"}

    def render(self) -> Content:
        words = plain(self._words[self.value], "reverse" if self.has_focus else "")
        return words + plain("  space switches" * self.has_focus, MUTED)

    def get_content_width(self, *_: object) -> int:
        return max(map(len, self._words.values())) + 16


def listed(text: str, separator: str = ",") -> list[str]:
    """The items typed into one field. The commas of a glob's `{a,b}` part nothing."""
    pattern = r",(?![^{}]*\})" if separator == "," else separator
    return [item.strip() for item in re.split(pattern, text) if item.strip()]


def paragraph(placeholder: str) -> TextArea:
    return TextArea(placeholder=placeholder, compact=True, highlight_cursor_line=False)


def line(placeholder: str) -> Input:
    return Input(placeholder=placeholder, compact=True, select_on_focus=False)
