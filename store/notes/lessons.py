"""LESSONS.md: what was learnt the hard way, for every session or for one area of the code."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

from decisis.store import scope
from decisis.store.errors import Invalid, Stale
from decisis.store.markdown import Draft, Section, editing, inert, literal
from decisis.store.notes.reading import Item, Problem, items, misspelt, outlined, patterns_in, read_note, unnested
from decisis.store.notes.template import is_template
from decisis.store.notes.writing import add_to, begin, bullets, clean, cleaned, heading, stated
from decisis.store.project import Store
from decisis.store.redact import redact
from decisis.store.settings import Settings
from decisis.store.spelling import composed, folded

ALWAYS, GENERAL = "Always", "Lessons"
_PATHS, _ALIASES = "applies to", "also known as"
_LONGEST_ALIAS = 4  # words
_SHORT_LIST = 3  # lessons, up to which a new one goes last


@dataclass(frozen=True)
class Lesson:
    text: str
    area: str  # "" in a flat list
    applies_to: tuple[str, ...]
    aliases: tuple[str, ...]
    path: str
    line: int
    last: int
    area_line: int

    @property
    def always(self) -> bool:
        return self.area.casefold() == ALWAYS.casefold()


@dataclass
class _Area:
    applies_to: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    lessons: list[Item] = field(default_factory=list)
    headers: list[Item] = field(default_factory=list)  # the lines that the first two come from


def read_lessons(store: Store) -> tuple[list[Lesson], list[Problem]]:
    path = Settings(store).layout.document("lessons")
    problems: list[Problem] = []
    return parse_lessons(read_note(store, path, problems), path, problems), problems


def parse_lessons(text: str, path: str, problems: list[Problem]) -> list[Lesson]:
    lessons = []
    sections = outlined(text, path, problems).sections
    # Where there are areas, what stands before the first is an introduction.
    for section in [s for s in sections if s.level == 2] or sections:
        area = _area(section)
        title = literal(section.title).strip("*_: ") if section.level == 2 else ""
        if title and is_template(title):
            continue
        title = "" if title.casefold() == GENERAL.casefold() else title
        where = (tuple(area.applies_to), tuple(area.aliases), path)
        lessons += [Lesson(item.text, title, *where, item.line, item.last, section.line) for item in area.lessons]
        problems += misspelt(title, [ALWAYS], path, section.line)
        for label in (item for item in items(section) if not item.depth and ":" in item.text):
            problems += misspelt(label.text.partition(":")[0], ["Applies To", "Also Known As"], path, label.line)
        if not area.applies_to and (bare := [i for i in area.headers if i.label == _PATHS and i.text.count(" ")]):
            problems.append(Problem(path, bare[0].line, "holds no pattern; put each one in backticks"))
    return lessons


def add_lesson(
    store: Store, text: str, area: str = "", applies_to: list[str] | None = None, aliases: list[str] | None = None
) -> tuple[Lesson, bool]:
    """Returns the lesson and whether it is new. Patterns and aliases join those that its area has."""
    text, area = stated(text, "The lesson"), clean(area, "An area's name").strip("*_:# ")
    patterns = scope.normalise(store, cleaned([name.strip("`") for name in applies_to or ()], "Applies To"))
    names = cleaned([name for alias in aliases or () for name in redact(alias).split(",")], "Also Known As")
    area = area or next(filter(None, map(scope.fixed_part, patterns)), "".join([*names, *patterns][:1]))
    if area.casefold() == ALWAYS.casefold() and (patterns or names):
        raise Invalid("An Always lesson holds everywhere; drop the paths and aliases, or name an area.")
    area = stated(area, "The area's name") if area else GENERAL
    path = Settings(store).layout.document("lessons")
    with editing(store, path) as draft:
        begin(draft, path, GENERAL)
        _describe(draft, _section(draft, path, area), patterns, names)
        known = _find(draft, path, area, text)
        if not known:
            section = _section(draft, path, area)
            labelled = text.lower().startswith((_PATHS, _ALIASES))
            text = f"“{text}”" if labelled else text
            _insert(draft, section, text)
        if not (lesson := _find(draft, path, area, text)):
            raise Invalid("This would not read back as a lesson; write it as a sentence.")
    return lesson, not known


def change_lesson(store: Store, old: Lesson, text: str | None) -> None:
    """Reword it, or with None remove it."""
    with editing(store, old.path) as draft:
        if not (now := _find(draft, old.path, old.area or GENERAL, old.text)):
            raise Stale("That lesson was changed by someone else meanwhile; look at it again.")
        draft.splice(now.line, now.last, "" if text is None else bullets([stated(text, "The lesson")]))


def _insert(draft: Draft, section: Section, text: str) -> None:
    """In a longer list the text picks the place, since git stops where two branches add at one, such as the end."""
    lessons = _area(section).lessons
    # Never first, where it might be taken for one of the area's paths.
    place = 1 + zlib.crc32(text.encode("utf-8", "replace")) % len(lessons) if lessons[_SHORT_LIST:] else len(lessons)
    marker = draft.lines[lessons[place].line - 1][:2] if lessons[place:] else ""
    if marker in ("- ", "* ", "+ "):
        draft.splice(lessons[place].line, lessons[place].line - 1, marker + inert(text))
    else:
        add_to(draft, section, bullets([text]), joined=bool(lessons))


def _find(draft: Draft, path: str, area: str, text: str) -> Lesson | None:
    lessons = parse_lessons(draft.text, path, [])
    return next(
        (x for x in lessons if composed(x.text) == composed(text) and _same(x.area or GENERAL, area)),
        None,
    )


def _same(one: str, other: str) -> bool:
    return folded(one).replace("-", " ") == folded(other).replace("-", " ")


def _section(draft: Draft, path: str, area: str) -> Section:
    """The area's section, which is added if need be."""
    sections = outlined(draft.text, path, []).sections
    areas = [section for section in sections if section.level == 2]
    if found := next((s for s in areas if _same(literal(s.title).strip("*_: "), area)), None):
        return found
    flat = [] if areas else [section for section in sections if _area(section).lessons]
    if flat and area == GENERAL:
        return flat[-1]
    if flat:  # without a heading of its own, the flat list would become the introduction
        first = flat[0].bullets[0].line
        draft.splice(first, first - 1, f"{heading(GENERAL)}\n\n")
    draft.append(heading(ALWAYS if _same(area, ALWAYS) else area))
    return outlined(draft.text, path, []).sections[-1]


def _describe(draft: Draft, section: Section, patterns: list[str], names: list[str]) -> None:
    """Rewrite an area's header lines, if they lack any of these."""
    area = _area(section)
    if set(patterns) <= set(area.applies_to) and set(names) <= set(area.aliases):
        return
    patterns, names = (list(dict.fromkeys(part)) for part in (area.applies_to + patterns, area.aliases + names))
    parts = [f"Applies To:\n{bullets([f'`{pattern}`' for pattern in patterns])}"] if patterns else []
    parts += [f"Also Known As: {inert(', '.join(names))}"] if names else []
    for item in reversed(area.headers):
        before_gap = item.last < len(draft.lines) and not draft.lines[item.last].strip()
        draft.splice(item.line, item.last + before_gap, "")
    at = section.line + 1
    spaced = at <= len(draft.lines) and not draft.lines[at - 1].strip()
    draft.splice(at, at - 1, "\n" + "\n\n".join(parts) + ("" if spaced or at > len(draft.lines) else "\n\n"))


def _area(section: Section) -> _Area:
    area, listing = _Area(), ""
    for item in unnested(items(section, _PATHS, _ALIASES)):
        if item.label or (item.depth and _continues(listing, item)):
            listing = item.label or listing
            area.headers.append(item)
            if is_template(item.text):
                continue
            if listing == _PATHS:
                area.applies_to += patterns_in(item.text)
            else:
                area.aliases += [name.strip() for name in item.text.split(",") if name.strip()]
            listing = "" if item.label else listing
        else:
            listing = ""
            area.lessons += [item] if item.depth and not is_template(item.text) else []
    return area


def _continues(listing: str, bullet: Item) -> bool:
    """Whether a bullet below a bare `Applies To:` or `Also Known As:` is still part of that list."""
    text = bullet.text
    if listing == _PATHS:
        quoted = text.startswith("`") and text.find("`", 1) == len(text) - 1
        return quoted or (" " not in text and (text.isascii() or "/" in text) and not text.endswith("."))
    return listing == _ALIASES and len(text.split()) <= _LONGEST_ALIAS and not text.endswith((".", "。"))
