"""Changing a record's text, so that only the bytes of what was changed differ."""

from __future__ import annotations

import posixpath
import re
from typing import Any
from urllib.parse import quote

from decisis.store.adrs import guarding
from decisis.store.adrs.fields import read_fields
from decisis.store.adrs.names import Name
from decisis.store.adrs.page import Block, Heading, Page
from decisis.store.adrs.read import opening, part_of, title_heading
from decisis.store.adrs.status import read_status
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.markdown import Draft, inert
from decisis.store.merge.markers import UNSETTLED

EMOJI = {"proposed": "🤔", "accepted": "✅", "rejected": "❌", "superseded": "⌛", "deprecated": "⌛"}
ANY_EMOJI = r"[\u2300-\u2bff\U0001f300-\U0001faff]\ufe0f?"
TITLES = {"decision": "Decision", "context": "Context", "alternatives": "Alternatives Considered"}
_NOTES = {"symbol": "Symbol", "tags": "Tags", "would_re_examine_if": "Revisit if", "reaffirmed_at": "Reaffirmed"}


class AdrText:
    """A record while it is being changed. `page` and `fields` follow each change."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self._draft = Draft(text)
        self._read()
        if self.page.conflict:
            raise Invalid(f"{path} line {self.page.conflict} {UNSETTLED}, then try again.")

    @property
    def text(self) -> str:
        return self._draft.text

    def set_status(self, status: str, word: str = "", successor: str = "") -> None:
        """`word` is the folder's own for it. `successor` is the path of a record."""
        persist = Name(self.path).persist
        old = read_status(self.page, self.fields, persist=persist)
        said = (word or status).capitalize()
        if successor:
            plain = self.page.syntax != "md" or bool(old.field.form == "front" if old.field else self.page.front)
            said = f"{'Accepted — superseded' if persist else said} by {cite(self.path, successor, plain=plain)}"
        if old.field is None:
            self._add_status(said)
        elif old.field.column < 0:
            self._fill(old.field.line + 1, said)
        else:
            for span in [old.span, *old.repeats]:
                self._replace_word(span, said, EMOJI[status])

    def set_part(self, part: str, text: str) -> None:
        """Put a paragraph in place of the one that a part opens with."""
        if blocks := opening(self.page, part):
            self._splice(blocks[0].start, blocks[-1].end, inert(text))
        elif text:
            self._fill((part_of(self.page, part) or self._add_section(TITLES[part])).start, inert(text))

    def set_alternatives(self, items: list[str]) -> None:
        section = part_of(self.page, "alternatives")
        old = [b for b in self.page.blocks(section.start, section.end) if b.bullet] if section else []
        self._set_list(section, TITLES["alternatives"], [(b, b.text) for b in old], {i: i for i in map(inert, items)})

    def set_paths(self, paths: list[str]) -> None:
        # Persist OS anchors a bare `*.sql` at the root, and drops a bullet that holds more than its pattern.
        spelled = {path: self._code(f"**/{path}" if path.startswith("*.") else path) for path in paths}
        old = [(block, "\n".join(patterns)) for block, patterns in guarding.path_blocks(self.page, [])]
        self._set_list(self.page.section(guarding.APPLIES_TO.lower()), guarding.APPLIES_TO, old, spelled)

    def set_rules(self, rules: list[str], *, derived: bool) -> None:
        origin = " ".join(["none"] * (not rules) + ["derived"] * derived)
        self.set_note("Rules", origin)
        section, old = guarding.guard_section(self.page, self.fields), guarding.rule_blocks(self.page, self.fields)
        self._set_list(section, guarding.GUARD, old, {rule: self._code(rule) for rule in rules})

    def set_note(self, label: str, value: str, *other_labels: str) -> None:
        """A `Label: value` line, changed where it stands, or else added under Guard. An empty value removes it."""
        field = guarding.guard_field(self.page, self.fields, label.lower(), *other_labels)
        if field and (value or field.form not in ("line", "front")):
            line = self.page.lines[field.line]
            value = {"yes": "true", "no": "false"}.get(value, value) if field.value in ("true", "false") else value
            value = f"[{value}]" if field.value.startswith("[") else value
            gap = " " * line[: field.column].endswith(":")
            self._replace_line(field.line, line[: field.column] + gap + value + line[field.column + len(field.value) :])
        elif field:
            spaced = not "".join(self.page.lines[field.line - 1 : field.line + 2 : 2]).strip()
            self._splice(field.line - spaced, field.line + 1, "")
        elif value:
            section = guarding.guard_section(self.page, self.fields) or self._add_section(guarding.GUARD)
            notes = [f.line + 1 for f in self.fields if section.start <= f.line < section.end and f.key == "locked"]
            self._fill(notes[0] if notes else section.start, f"{label}: {value}")

    def add_predecessor(self, old: Decision) -> None:
        reference = cite(self.path, old.source, plain=self.page.syntax != "md") if old.source else old.id
        section = self.page.section("supersedes") or self._add_section("Supersedes", after=("status",))
        self._fill(section.start, f"- {reference}")

    def amend(self, old: Decision, changes: dict[str, Any]) -> None:
        """Take changes under the log's names. The status is set apart."""
        new = Decision({**old.fields, **changes})
        if "decision" in changes:
            self.set_part("decision", new.text.removeprefix(f"{old.fields.get('title')}: "))
        if "context" in changes:
            self.set_part("context", new.context)
        if "alternatives_considered" in changes:
            self.set_alternatives(new.alternatives)
        if new.paths != old.paths:
            self.set_paths(new.paths)
        if new.locked != old.locked:
            self.set_note("Locked", "yes" if new.locked else "no", *guarding.LOCK_LABELS)
        for key in (key for key in _NOTES if key in changes):
            value = ", ".join(new.tags) if key == "tags" else str(changes[key] or "")
            self.set_note(_NOTES[key], inert(value[:10] if key == "reaffirmed_at" else value))
        if changes.get("rules") is not None and (new.rules_stated or new.locked or old.rules is not None):
            self.set_rules(new.rules or [], derived=not new.rules_stated)

    def retitle(self, heading: Heading, title: str) -> None:
        self._replace_line(heading.line, self.page.lines[heading.line].replace(heading.title, title))

    def _replace_line(self, number: int, text: str) -> None:
        old = self._draft.lines[number]
        self._draft.lines[number] = text + old[len(old.rstrip("\r\n")) :]
        self._read()

    def _replace_word(self, span: tuple[int, int, int], said: str, emoji: str) -> None:
        line, start, end = span
        before, was, after = (self.page.lines[line][a:b] for a, b in ((0, start), (start, end), (end, None)))
        before = re.sub(rf"{ANY_EMOJI}(?=[ *_]*$)", emoji, before)
        self._replace_line(line, before + " " * (not was and before.endswith(":")) + in_case_of(was, said) + after)

    def _add_status(self, said: str) -> None:
        page, title = self.page, title_heading(self.page)
        if page.front:
            is_toml = page.lines[page.front - 1].startswith("+")
            line = f'status = "{said}"' if is_toml else f"status: {in_case_of('a', said)}"
            self._splice(page.front - 1, page.front - 1, line)
            return
        first = next((heading for heading in page.headings if heading is not title), None)
        self._insert(
            page.top(first) if first else len(self._draft.lines), f"{heading_like(page, first, 'Status')}\n\n{said}"
        )

    def _set_list(
        self, section: Heading | None, title: str, old: list[tuple[Block, str]], wanted: dict[str, str]
    ) -> None:
        """Items that stay keep their lines. `wanted` maps each item to its spelling."""
        new = "\n".join(f"- {text}" for item, text in wanted.items() if item not in {key for _, key in old})
        if new and old:
            self._splice(old[-1][0].end, old[-1][0].end, new)
        elif new:
            section = section or self._add_section(title)
            written = (n + 1 for n in range(section.start, section.end) if self.page.lines[n].strip())
            self._fill(max(written, default=section.start), new)
        for block, key in reversed(old):
            if key not in wanted:
                self._splice(block.start, block.end, "")

    def _add_section(self, title: str, after: tuple[str, ...] = (guarding.APPLIES_TO.lower(),)) -> Heading:
        page = self.page
        model = page.section(*after) or part_of(page, "decision")
        end = min(model.end if model and model.level < 7 else len(page.lines), len(self._draft.lines))
        self._insert(end, heading_like(page, model or next(iter(page.headings[1:]), None), title))
        return next(heading for heading in self.page.headings if heading.line >= end)

    def _insert(self, number: int, text: str) -> None:
        """A block before a line, with a blank line on each side."""
        above = "\n" if number and self.page.lines[number - 1].strip() else ""
        below = "\n\n" if "".join(self.page.lines[number : number + 1]).strip() else ""
        self._splice(number, number, above + text + below)

    def _fill(self, number: int, text: str) -> None:
        """A block directly below the line before `number`."""
        below = "\n\n" if "".join(self.page.lines[number : number + 1]).strip() else ""
        self._splice(number, number, f"\n{text}{below}")

    def _splice(self, start: int, end: int, text: str) -> None:
        self._draft.splice(start + 1, end, text)
        self._read()

    def _code(self, text: str) -> str:
        if "`" in text:
            return f"`` {text} ``" if self.page.syntax == "md" else text
        return f"``{text}``" if self.page.syntax == "rst" else f"`{text}`"

    def _read(self) -> None:
        self.page = Page(self.path, self._draft.text)
        self.fields = read_fields(self.page)


def heading_like(page: Page, model: Heading | None, title: str) -> str:
    """A heading of the same rank and style."""
    if model and model.start - model.line == 2:
        rule = page.lines[model.line + 1][0] * max(3, len(title.encode()))
        return "\n".join([rule] * (page.top(model) < model.line) + [title, rule])
    if page.syntax == "rst":
        return f"{title}\n{'-' * len(title)}"
    return f"{('=' if page.syntax == 'adoc' else '#') * (model.level if model and model.level < 7 else 2)} {title}"


def in_case_of(model: str, text: str) -> str:
    word, space, rest = text.partition(" ")
    return (
        (word.upper() if model.isupper() and model != "TBD" else word.lower() if model.islower() else word)
        + space
        + rest
    )


def cite(origin: str, target: str, *, plain: bool = False) -> str:
    """How the record at one path refers to that at another."""
    name = Name(target)
    if plain or Name(origin).persist:
        return name.stem
    link = quote(posixpath.relpath(target, posixpath.dirname(origin) or "."))
    return f"[{f'ADR-{name.digits}' if name.digits else name.stem}]({link})"
