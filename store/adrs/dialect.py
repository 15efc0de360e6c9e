"""How a folder names and lays out its records, learned from the ones that it has."""

from __future__ import annotations

import json
import posixpath
import re
from collections import Counter
from datetime import date

from decisis.store.adrs.edit import ANY_EMOJI, EMOJI, heading_like, in_case_of
from decisis.store.adrs.fields import Field, read_fields
from decisis.store.adrs.find import named_homes
from decisis.store.adrs.names import Name
from decisis.store.adrs.page import COMMENTS, Page
from decisis.store.adrs.read import bare_title, part_of, title_heading
from decisis.store.adrs.record import Adr
from decisis.store.adrs.status import WORDS, head_end, read_status
from decisis.store.files import read_source
from decisis.store.markdown import inert, slug
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.tree import WorkTree

# Persist OS's form, for a folder that has no record yet.
_FIRST = ("ADR-0000-x.md", "# ADR-0000: X\n\nDate: today\n\n## Status\n\nAccepted\n\n## Context\n")
_SECTIONS = {
    "context": ("Context", "What makes a decision necessary now?"),
    "decision": ("Decision", "Open with one paragraph that says what holds: agents are shown that paragraph."),
    "alternatives": ("Alternatives Considered", "A bullet for each option that lost, with the reason."),
    "consequences": ("Consequences", "What gets easier, and what gets harder?"),
}
_RELATED = "## Related Documents\n\n- PRD:\n- Architecture:\n- Security:\n- Feature:"
_SAMPLED = 12  # records read for the folder's words


def main_folder(store: Store, adrs: list[Adr]) -> str:
    """Where a new record goes: the folder that settings name, else the project's own fullest one."""
    names = [name for name in map(Name, (adr.path for adr in adrs)) if not name.draft]
    counts = Counter(name.folder for name in names)
    outermost = [f for f in counts if not any(f.startswith(f"{other}/") for other in counts)]
    owned = {name.folder for name in names if name.owner}
    ranked = sorted(outermost, key=lambda folder: (folder in owned, -counts[folder], folder))
    return [*named_homes(store), *ranked, Settings(store).layout.adrs][0]


class Dialect:
    def __init__(self, store: Store, adrs: list[Adr], folder: str) -> None:
        self.store = store
        self.folder = folder
        names = [(name, adr) for adr in adrs if not (name := Name(adr.path)).draft]
        own = [(name, adr) for name, adr in names if name.folder == folder]
        usual = Counter(_kind(name) for name, _ in reversed(own)).most_common(1)
        self._alike = [adr for name, adr in own if _kind(name) == usual[0][0]]
        model = max(reversed(self._alike), key=lambda adr: (adr.status != "unknown", adr.shape), default=None)
        path, text = (model.path, read_source(store.absolute(model.path)) or "") if model else _FIRST
        self.name, self.page = Name(path), Page(path, text)
        below = (name for name, _ in names if f"{name.folder}/".startswith(f"{folder}/") or not folder)
        self.highest = max((n.number or 0 for n in below if n.prefix == self.name.prefix), default=0)

    def path_for(self, title: str, number: int) -> str:
        name = self.name
        words = slug(title).replace("-", max("-_", key="".join(Name(adr.path).slug for adr in self._alike).count))
        serial = self._serial(number)
        stem = (
            name.prefix + serial + (name.separator + words if name.slug and name.separator else "") if serial else words
        )
        inner = f"{stem}{name.suffix}" if name.inner == name.stem + name.suffix else name.inner
        return posixpath.join(self.folder, f"{stem}/{inner}" if inner else stem + name.suffix)

    def title_for(self, title: str, number: int) -> str:
        """With the number where the folder's titles have it."""
        heading = title_heading(self.page)
        written = " ".join(heading.title.split()) if heading else ""
        lead = written.removesuffix(bare_title(written, self.name)) if not written.startswith("**") else ""
        if self.name.persist and not lead:
            return f"ADR-{number:04}: {title}"
        if self.name.date:
            return lead.replace(self.name.date, self._serial(number)) + title
        lead = renumbered(lead, number)
        return f"{lead}: {title}" if lead[-1:].isalnum() else lead + title

    def word_for(self, status: str) -> str:
        """The usual word, unless the folder only ever has another, such as Approved."""
        tree, words = WorkTree(self.store), []
        for adr in [adr for adr in self._alike if adr.status == status][-_SAMPLED:]:
            page = Page(adr.path, tree.read(adr.path) or "")
            line, start, end = read_status(page, read_fields(page), persist=False).span
            words.append(page.lines[line][start:end].lower())
        # "Implemented" and "Reverted" claim more than a status change knows.
        fitting = [w for w in words if WORDS.get(w) == status and w not in ("implemented", "done", "reverted")]
        return status if status in words or self.name.persist or not fitting else Counter(fitting).most_common(1)[0][0]

    def render(self, title: str, number: int, status: str, parts: dict[str, str]) -> str:
        """`parts` holds Markdown for the keys of `_SECTIONS`. One that is left out gets a prompt, in a comment."""
        page, heading = self.page, title_heading(self.page)
        fields = [field for field in read_fields(page) if field.line < head_end(page)]
        stated = read_status(page, fields, persist=False)
        line, start, end = stated.span
        word = in_case_of(page.lines[line][start:end], self.word_for(status).capitalize())
        if stated.field and re.match(ANY_EMOJI, stated.field.value):
            word = f"{EMOJI[status]} {word}"
        word = f"**{word}**" if stated.field and stated.field.value.startswith("**") else word
        values = {"date": date.today().isoformat(), "title": json.dumps(title, ensure_ascii=False)}
        shown = {f.key: (f, values[f.key]) for f in fields if f.key == "date" or (f.key, f.form) == ("title", "front")}
        if stated.field and stated.field.form != "section" and not self._is_heading(stated.field):
            shown["status"] = (stated.field, word)
        elif page.front and not stated.field:
            shown["status"] = (Field("front", "status", 0, 0, ""), word.lower())
        front, head = self._metadata(sorted(shown.values(), key=lambda pair: pair[0].line))
        model = part_of(page, "context") or part_of(page, "decision") or next(iter(page.headings[1:]), None)
        titled = heading or "title" not in shown
        top = heading_like(page, heading, self.title_for(inert(title), number)) if heading else f"# {inert(title)}"
        blocks = [front, top if titled else "", head]
        blocks += [] if "status" in shown else [heading_like(page, model, "Status"), word]
        for part, (usual, prompt) in _SECTIONS.items():
            own = part_of(page, part) if not self.name.persist and part != "alternatives" else None
            blocks += [heading_like(page, model, own.title if own else usual)]
            blocks += [parts.get(part) or COMMENTS[page.syntax].format(prompt)]
        return "\n\n".join(filter(None, [*blocks, _RELATED if self.name.persist else ""])) + "\n"

    def _serial(self, number: int) -> str:
        name = self.name
        if not name.date:
            padded = any(Name(adr.path).digits.startswith("0") for adr in self._alike) or name.persist
            return f"{number:0{len(name.digits) if padded else 1}}" if name.digits else ""
        today = iter(date.today().strftime("%Y%m%d000000"))
        return re.sub(r"\d", lambda _: next(today), name.date)

    def _is_heading(self, field: Field) -> bool:
        return any(heading.line == field.line for heading in self.page.headings)

    def _metadata(self, shown: list[tuple[Field, str]]) -> tuple[str, str]:
        """The front matter and the lines under the title, each spelled as the model's."""
        page, marker = self.page, self.page.lines[0].rstrip()
        front, lines, rows = [], [], []
        for field, value in shown:
            lead = page.lines[field.line][: field.column]
            if field.form == "front":
                quoted = json.dumps(value) if marker == "+++" and field.key != "title" else value
                front.append(f"{field.key}{' =' if marker == '+++' else ':'} {quoted}")
            elif field.form != "line" and page.syntax == "md":
                rows.append(f"| {field.key.capitalize()} | {value} |")
            else:
                alone = field.form == "line" and len(re.findall(r"\w+", lead)) == len(field.key.split())
                lines.append(lead + value if alone else f"{field.key.capitalize()}: {value}")
        listed = all(line.startswith(("- ", "* ", ":")) for line in lines)
        table = "\n".join(["| Metadata | Value |", "| --- | --- |", *rows]) if rows else ""
        head = "\n\n".join(filter(None, [("\n" if listed else "\n\n").join(lines), table]))
        return "\n".join([marker, *front, marker]) if front else "", head


def renumbered(text: str, number: int) -> str:
    """A text with another number in place of its first, padded if that was."""
    return re.sub(r"\d+", lambda old: f"{number:0{len(old[0]) if old[0][0] == '0' else 1}}", text, count=1)


def _kind(name: Name) -> tuple[str, str, bool, bool]:
    return name.prefix, name.suffix, bool(name.digits), bool(name.inner)
