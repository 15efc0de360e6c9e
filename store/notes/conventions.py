"""CONVENTIONS.md: the helpers to reuse, and the names and habits to keep to."""

from __future__ import annotations

from dataclasses import dataclass

from decisis.store.errors import Stale
from decisis.store.markdown import editing, literal
from decisis.store.notes.reading import Problem, items, outlined, read_note, unnested
from decisis.store.notes.template import is_template
from decisis.store.notes.writing import add_to, begin, bullets, heading, stated
from decisis.store.project import Store
from decisis.store.settings import Settings

SECTIONS = ("Canonical Primitives", "Naming Conventions", "Rules", "Anti-Patterns")


@dataclass(frozen=True)
class Convention:
    text: str
    section: str
    path: str
    line: int
    last: int


def read_conventions(store: Store) -> tuple[list[Convention], list[Problem]]:
    path = Settings(store).layout.document("conventions")
    problems: list[Problem] = []
    return parse_conventions(read_note(store, path, problems), path, problems), problems


def parse_conventions(text: str, path: str, problems: list[Problem]) -> list[Convention]:
    """Each bullet is one. So is a paragraph that names code, since other prose there explains the file itself."""
    sections = outlined(text, path, problems).sections
    return [
        Convention(item.text, literal(section.title) if section.level == 2 else "", path, item.line, item.last)
        for section in [s for s in sections if s.level == 2] or sections
        for item in unnested(items(section))
        if (item.depth or "`" in item.text) and not is_template(item.text)
    ]


def add_convention(store: Store, text: str, section: str = "") -> Convention:
    """A section may be named by its beginning."""
    text, title = stated(text, "The convention"), stated(section or "Rules", "The section's name")
    title = next((known for known in SECTIONS if known.casefold().startswith(title.casefold())), title)
    path = Settings(store).layout.document("conventions")
    with editing(store, path) as draft:
        begin(draft, path, "Conventions")
        old = parse_conventions(draft.text, path, [])
        if all(convention.text != text for convention in old):
            sections = outlined(draft.text, path, []).sections
            found = next((s for s in sections if s.level == 2 and s.title.casefold() == title.casefold()), None)
            if found or (old and not old[0].section):
                add_to(draft, found or sections[-1], bullets([text]), joined=True)
            else:
                draft.append(f"{heading(title)}\n\n{bullets([text])}")
    return next(convention for convention in parse_conventions(draft.text, path, []) if convention.text == text)


def change_convention(store: Store, old: Convention, text: str | None) -> None:
    """Reword it, or with None remove it."""
    with editing(store, old.path) as draft:
        found = parse_conventions(draft.text, old.path, [])
        if not (now := next((c for c in found if (c.text, c.section) == (old.text, old.section)), None)):
            raise Stale("That convention was changed by someone else meanwhile; look at it again.")
        draft.splice(now.line, now.last, "" if text is None else bullets([stated(text, "The convention")]))
