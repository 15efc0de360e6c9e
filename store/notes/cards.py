"""Context cards: for one area of the project, what it is for and where to start reading."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from decisis.store import scope
from decisis.store.errors import Invalid, Stale
from decisis.store.markdown import Draft, Section, editing, inert, literal, slug
from decisis.store.notes.listing import card_files
from decisis.store.notes.reading import (
    Item,
    Problem,
    items,
    leaves_project,
    misspelt,
    outlined,
    patterns_in,
    read_note,
    split_target,
    unnested,
)
from decisis.store.notes.template import is_template
from decisis.store.notes.writing import add_to, begin, bullets, clean, cleaned, heading
from decisis.store.project import Store
from decisis.store.redact import redact
from decisis.store.settings import Settings
from decisis.store.spelling import folded

# Each part of a card, and its heading.
SECTIONS = {
    "purpose": "Purpose",
    "answers": "Answers",
    "aliases": "Also Known As",
    "start": "Start Here",
    "rules": "Rules",
    "pitfalls": "Pitfalls",
    "applies_to": "Applies To",
}


@dataclass(frozen=True)
class Pointer:
    """One bullet of Start Here."""

    path: str
    symbol: str
    note: str
    line: int = field(default=0, compare=False)

    @property
    def target(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path

    def __str__(self) -> str:
        return f"`{self.target}`" + (f" — {self.note}" if self.note else "")


@dataclass(frozen=True)
class Card:
    path: str
    title: str
    purpose: str
    answers: list[str]
    aliases: list[str]
    start: list[Pointer]
    rules: list[str]
    pitfalls: list[str]
    applies_to: list[str]
    line: int = 1

    def part(self, name: str) -> list[str]:
        """The title or one of `SECTIONS`, as `write_card` takes it."""
        value = getattr(self, name)
        return [str(item) for item in ([value] if isinstance(value, str) else value) if item]


def read_cards(store: Store) -> tuple[list[Card], list[Problem]]:
    problems: list[Problem] = []
    cards = []
    for path in card_files(store, Settings(store).layout):
        if text := read_note(store, path, problems):
            cards.append(parse_card(text, path, problems))
    return cards, problems


def parse_card(text: str, path: str, problems: list[Problem]) -> Card:
    document = outlined(text, path, problems)
    sections = {name: document.section(title) for name, title in SECTIONS.items()}
    found = {name: _written(section) for name, section in sections.items()}
    texts = {name: [item.text for item in part] for name, part in found.items()}
    if not any(sections.values()):
        problems.append(Problem(path, 1, "starts a card with no known section; add ## Purpose or ## Start Here"))
    for section in document.sections:
        problems += misspelt(section.title, SECTIONS.values(), path, section.line) if section.level == 2 else []
    for item in found["applies_to"]:
        if not patterns_in(item.text):
            problems.append(Problem(path, item.line, "holds no pattern; put each one in backticks"))
    start = [pointer(item.text, item.line) for item in found["start"] if item.depth or item.text.startswith("`")]
    outside = [place for place in start if leaves_project(place.path)]
    problems += [Problem(path, place.line, "points outside the project; start from its root") for place in outside]
    named = "" if is_template(document.title) else literal(document.title)
    return Card(
        path,
        named or os.path.basename(path)[:-3].replace("-", " ").capitalize(),
        " ".join(texts["purpose"]),
        texts["answers"],
        [alias.strip() for text in texts["aliases"] for alias in text.split(",") if alias.strip()],
        [place for place in start if place not in outside],
        texts["rules"],
        texts["pitfalls"],
        [pattern for text in texts["applies_to"] for pattern in patterns_in(text)],
    )


def pointer(text: str, line: int = 0) -> Pointer:
    """From `` `PATH[:SYMBOL]` — note ``; without backticks the first word is the path."""
    found = re.search(r"`([^`]+)`(.*)", text) or re.match(r"\s*(\S*)(.*)", text)
    target, note = found.groups() if found else ("", "")
    return Pointer(*split_target(target), note.lstrip(" —–-:").strip(), line)


def add_card(store: Store, title: str, parts: dict[str, list[str]]) -> tuple[Card, bool]:
    """Returns the card and whether it is new. One that exists gains what it lacks, and loses nothing."""
    title, parts = clean(title, "A card's title"), _checked(store, parts)
    cards = read_cards(store)[0]
    path = next((card.path for card in cards if folded(card.title) == folded(title)), "")
    path = path or f"{Settings(store).layout.cards}/{_file_name(title)}.md"
    with editing(store, path) as draft:
        begin(draft, path, title)
        for name, section_title in SECTIONS.items():
            had = parse_card(draft.text, path, []).part(name)
            new = [] if name == "purpose" and had else [text for text in parts.get(name, ()) if text not in had]
            if section := outlined(draft.text, path, []).section(section_title):
                if new:
                    add_to(draft, section, _body(name, new), joined=name != "purpose")
            elif new or not draft.exists:
                draft.append(f"{heading(section_title)}\n\n{_body(name, new)}".strip())
    return parse_card(draft.text, path, []), not draft.exists


def change_card(store: Store, old: Card, parts: dict[str, list[str]]) -> Card:
    """Replace the title or whole sections. It is refused if one of them is no longer as `old` has it."""
    parts = _checked(store, parts)
    if parts.get("title") == []:
        raise Invalid("A card needs a title; name the area in a few words.")
    with editing(store, old.path) as draft:
        now = parse_card(draft.text, old.path, [])
        if not draft.exists or any(now.part(name) != old.part(name) for name in parts):
            raise Stale(f"{old.path} was changed by someone else meanwhile; look at it again before saving.")
        begin(draft, old.path, old.title)
        for name, texts in parts.items():
            _replace(draft, old.path, name, texts)
    return parse_card(draft.text, old.path, [])


def remove_card(store: Store, old: Card) -> None:
    with editing(store, old.path) as draft:
        if not draft.exists or parse_card(read_note(store, old.path, []), old.path, []) != old:
            raise Stale(f"{old.path} was changed by someone else meanwhile; look at it again.")
        os.unlink(store.absolute(old.path))


def _replace(draft: Draft, path: str, name: str, texts: list[str]) -> None:
    document = outlined(draft.text, path, [])
    if name == "title":
        old = next((section.line for section in document.sections if section.level == 1), 0)
        draft.splice(old or 1, old, heading(texts[0], 1) + ("" if old else "\n\n"))
    elif not (section := document.section(SECTIONS[name])):
        draft.append(f"{heading(SECTIONS[name])}\n\n{_body(name, texts)}".strip())
    elif written := _written(section):
        for item in reversed(written):
            draft.splice(item.line, item.last, _body(name, texts) if item is written[0] else "")
    elif texts:
        add_to(draft, section, _body(name, texts), joined=False)


def _written(section: Section | None) -> list[Item]:
    return [item for item in unnested(items(section)) if not is_template(item.text)] if section else []


def _body(name: str, texts: list[str]) -> str:
    if name == "purpose":
        return inert(" ".join(texts))
    return bullets([f"`{text}`" for text in texts] if name == "applies_to" else texts)


def _checked(store: Store, parts: dict[str, list[str]]) -> dict[str, list[str]]:
    parts = {name: cleaned(texts, f"A card's {SECTIONS.get(name, name)}") for name, texts in parts.items()}
    if "aliases" in parts:
        parts["aliases"] = cleaned(
            [word for text in parts["aliases"] for word in redact(text).split(",")], "Also Known As"
        )
    if "applies_to" in parts:
        parts["applies_to"] = scope.normalise(store, [text.strip("`") for text in parts["applies_to"]])
    if "start" in parts:
        parts["start"] = [_inside(store, text.replace(store.root + os.sep, "")) for text in parts["start"]]
    return parts


def _inside(store: Store, text: str) -> str:
    place = pointer(text)
    if text.lstrip("`").startswith("/") or store.relative(store.absolute(place.path)) is None:
        raise Invalid(f"{text} is outside the project; give a path below {store.root}.")
    return str(place)


def _file_name(title: str) -> str:
    if re.search(r"(?:^|[/\\])\.\.(?:$|[/\\])", title) or slug(title) == "readme":
        raise Invalid(f"{title!r} cannot name a card; use a few plain words.")
    return slug(title)
