"""The fields of each kind of note, and what saving them does."""

from __future__ import annotations

from dataclasses import replace

from decisis.insight.context.adding import add_context_card, learn, unmatched
from decisis.screens.dialog import Done
from decisis.screens.form import listed
from decisis.screens.note_form import Editing, Slot, Values, advice, cautions
from decisis.screens.sheet import Row
from decisis.store.errors import Invalid
from decisis.store.markdown import outline
from decisis.store.notes.cards import Card, change_card, pointer, read_cards
from decisis.store.notes.conventions import SECTIONS, Convention, add_convention, change_convention
from decisis.store.notes.documents import read_document, rewrite_document
from decisis.store.notes.lessons import Lesson, add_lesson, change_lesson
from decisis.store.notes.writing import stated
from decisis.store.project import Store

_CARD = {
    "title": Slot("Title", "the area, such as: Billing"),
    "purpose": Slot("Purpose", "What it is for", "lines"),
    "answers": Slot("Answers", "Tasks that lead here, as people phrase them, one to a line", "lines"),
    "aliases": Slot("Also", "its other names, with commas"),
    "start": Slot("Start at", "PATH[:SYMBOL] - note, one to a line", "lines"),
    "rules": Slot("Rules", "ADRs, decisions, fences or conventions, one to a line", "lines"),
    "pitfalls": Slot("Pitfalls", "What goes wrong here, one to a line", "lines"),
    "applies_to": Slot("Covers", "files, folders or globs, with commas"),
}
_LISTED = ("aliases", "applies_to")


def lesson_id(area: str, text: str) -> str:
    return f"lesson {area}: {text}"


def convention_id(text: str) -> str:
    return f"convention: {text}"


def card_editing(store: Store, old: Card | None = None) -> Editing[Card]:
    def shown(card: Card) -> Values:
        return {slot.label: (", " if name in _LISTED else "\n").join(card.part(name)) for name, slot in _CARD.items()}

    def save(card: Card | None, values: Values) -> Done:
        parts = _card_parts(values)
        if card:
            changed = {name: part for name, part in parts.items() if part != _card_parts(shown(card))[name]}
            return Done(f"Saved {change_card(store, card, changed).path}.", card.path)
        if not (title := "".join(parts.pop("title"))):
            raise Invalid("A card needs a title; name the area in a few words.")
        added = add_context_card(store, title, parts)
        said = f"{'Wrote' if added['created'] else 'Added to'} {added['path']}."
        return Done(" ".join([said, *added["warnings"]]), added["path"])

    def check(values: Values) -> list[Row]:
        parts = _card_parts(values)
        paths = [*(pointer(text).path for text in parts["start"]), *parts["applies_to"]]
        return cautions(unmatched(store, paths)) or advice("A task finds the card by its title, answers and names.")

    def reread(card: Card) -> Card | None:
        return next((now for now in read_cards(store)[0] if now.path == card.path), None)

    return Editing(f"Edit {old.path}" if old else "New card", list(_CARD.values()), save, check, old, shown, reread)


def lesson_editing(store: Store, old: Lesson | None = None) -> Editing[Lesson]:
    slots = [
        Slot("Lesson", "What went wrong, and what to do instead", "lines"),
        Slot("Area", "such as Database; Always tells it at the start of every session"),
        Slot("Covers", "that area's files, folders or globs, with commas"),
        Slot("Also", "that area's other names, with commas"),
    ]

    def shown(lesson: Lesson) -> Values:
        return {"Lesson": lesson.text, "Area": lesson.area}

    def save(lesson: Lesson | None, values: Values) -> Done:
        text, area = stated(values["Lesson"], "The lesson"), values["Area"].strip()
        paths, names = listed(values.get("Covers", "")), listed(values.get("Also", ""))
        if lesson is None:
            added = learn(store, text, False, area, paths, names)
            return Done(" ".join(["Added the lesson.", *added["warnings"]]), lesson_id(added["area"], added["text"]))
        change_lesson(store, lesson, text)
        if (
            area.casefold() != lesson.area.casefold()
            and (moved := add_lesson(store, text, area)[0]).area != lesson.area
        ):
            change_lesson(store, replace(lesson, text=text), None)
            return Done(f"Moved the lesson to {moved.area or 'Lessons'}.", lesson_id(moved.area, moved.text))
        return Done("Saved the lesson.", lesson_id(lesson.area, text))

    def check(values: Values) -> list[Row]:
        always = values["Area"].strip().casefold() == "always"
        when = "at the start of every session" if always else "with the tasks that share its words, area or files"
        return cautions(unmatched(store, listed(values.get("Covers", "")))) or advice(f"Agents are told it {when}.")

    return Editing("Edit the lesson" if old else "New lesson", slots[:2] if old else slots, save, check, old, shown)


def convention_editing(store: Store, old: Convention | None = None) -> Editing[Convention]:
    slots = [Slot("Text", "What to reuse, or how things are done here", "lines"), Slot("Section", "Rules")]

    def save(convention: Convention | None, values: Values) -> Done:
        text = stated(values["Text"], "The convention")
        if convention:
            change_convention(store, convention, text)
        else:
            add_convention(store, text, values.get("Section", old.section if old else "").strip())
        return Done("Saved the convention.", convention_id(text))

    def check(_: Values) -> list[Row]:
        sections = "" if old else f" The usual sections are {', '.join(SECTIONS)}."
        return advice(f"Agents are told it with the tasks that share its words.{sections}")

    title = "Edit the convention" if old else "New convention"
    return Editing(title, slots[:1] if old else slots, save, check, old, lambda found: {"Text": found.text})


def document_editing(store: Store, path: str) -> Editing[str]:
    def save(text: str | None, values: Values) -> Done:
        rewrite_document(store, path, text or "", values["Text"])
        return Done(f"Saved {path}.", path)

    def check(values: Values) -> list[Row]:
        slips = [f"Line {line} {cause}." for line, cause in outline(values["Text"]).slips]
        return cautions(slips) or advice("Markdown. What stands in <!-- comments --> reaches no agent.")

    def read(_: str = "") -> str:
        return read_document(store, path)

    return Editing(f"Edit {path}", [Slot("Text", "", "page")], save, check, read(), lambda text: {"Text": text}, read)


def _card_parts(values: Values) -> dict[str, list[str]]:
    texts = {name: values[slot.label] for name, slot in _CARD.items()}
    return {name: listed(text, "," if name in _LISTED else "\n") for name, text in texts.items()}
