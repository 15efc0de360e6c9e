"""The parts of a record that the guard acts on: the paths under Applies To, and the lock and rules under Guard."""

from __future__ import annotations

import re

from decisis.store import scope

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.adrs.fields import Field
    from decisis.store.adrs.page import Block, Heading, Page

    Problems = list[tuple[int, str]]

APPLIES_TO = "Applies To"
GUARD = "Guard"
LOCK_LABELS = ("locked", "lock", "do not revert")
_KINDS = ("forbid ", "keep ", "value ", "order ", "no-import ", "dependency ", "pin ")
_YES, _NO = ("yes", "true", "on", "locked"), ("no", "false", "off", "unlocked")


def path_blocks(page: Page, problems: Problems) -> list[tuple[Block, list[str]]]:
    """Each entry under Applies To with its patterns. A remark may follow one that is in backticks."""
    found = []
    for block in _blocks(page, page.section(APPLIES_TO.lower())):
        lead = re.match(r"(?:`+[^`]+`+(?:,| and)? *)+", block.text)
        first = block.text.split()[0] if block.text.split() else ""
        bare = block.bullet and (first == block.text or "/" in first) and re.search(r"[\w*]", first)
        written = re.findall(r"`+([^`]+)`+", lead[0]) if lead else [first.rstrip(",:")] if bare else []
        written = [text for text in written if not re.fullmatch(r"(?i)tbd|todo|none\.?|n/a|<.*>", text)]
        patterns = [scope.tidy(text.strip().lstrip("/"), "") or "**" for text in written]
        inside = [pattern for pattern in patterns if pattern.split("/")[0] != ".."]
        if inside != patterns:
            problems.append((block.start + 1, "names a path outside the project; start it at the project's root"))
        elif block.bullet and not patterns and " " in block.text:
            problems.append((block.start + 1, "is under Applies To but names no path; start it with one, in backticks"))
        if inside:
            found.append((block, inside))
    return found


def guard_section(page: Page, fields: list[Field]) -> Heading | None:
    """Other records have rules in prose, so a heading such as Rules counts only where there is a lock to go with it."""
    others = ("rules", "enforcement", "lock") if any(field.key in LOCK_LABELS for field in fields) else ()
    return page.section(GUARD.lower(), *others)


def guard_field(page: Page, fields: list[Field], *keys: str) -> Field | None:
    """In the Guard section, or among the metadata at the top. Of several that speak of the lock, one that sets it."""
    from decisis.store.adrs.status import head_end

    spans, top = _spans(page, guard_section(page, fields)), head_end(page)
    named = [f for f in fields if f.key in keys and (f.line < top or any(f.line in span for span in spans))]
    return min(named, key=lambda field: not (field.key in LOCK_LABELS and says_locked(field.value)), default=None)


def rule_blocks(page: Page, fields: list[Field]) -> list[tuple[Block, str]]:
    """Under Guard every bullet is a rule, so that a mistyped one is reported by whoever parses it."""
    if not (section := guard_section(page, fields)):
        return []
    found = []
    for block in _blocks(page, section):
        quoted = re.match(r"(`+)(?!`)(.+?)(?<!`)\1(?!`)", block.text)
        rule = (quoted[2] if quoted else block.text).strip()
        labelled = not quoted and re.match(r"[*_]*\w+(?: \w+){0,2}[*_]*:[*_]*(?: |$)", rule)
        if block.bullet and (rule.lower().startswith(_KINDS) or (section.key == GUARD.lower() and not labelled)):
            found.append((block, rule))
    return found


def unlisted_rules(page: Page, fields: list[Field]) -> Problems:
    """A rule that lacks its bullet would pass for prose."""
    blocks = (block for block in _blocks(page, guard_section(page, fields)) if not block.bullet)
    cause = "reads as a rule and is not in the list, so it is not enforced; start the line with `- `"
    return [
        (b.start + 1, cause) for b in blocks if b.text[0] in "-*`" and b.text.lstrip("-*`").lower().startswith(_KINDS)
    ]


def unread_locks(page: Page, fields: list[Field]) -> Problems:
    """A lock under a mistyped heading or label would be passed over in silence."""
    if guard_field(page, fields, *LOCK_LABELS):
        return []
    spans = _spans(page, guard_section(page, fields))
    cause = f"reads as a lock and is not enforced; write `Locked: yes` under the heading {GUARD}"
    meant = (f for f in fields if f.key == "locked" or any(f.line in span for span in spans))
    return [(field.line + 1, cause) for field in meant if says_locked(field.value)]


def is_locked(field: Field | None, problems: Problems) -> bool:
    if field and _first_word(field.value) not in (*_YES, *_NO) and field.key == "locked":
        problems.append((field.line + 1, "says neither yes nor no, so the record is not locked; write `Locked: yes`"))
    return bool(field and says_locked(field.value))


def says_locked(value: str) -> bool:
    return _first_word(value) in _YES


def _first_word(value: str) -> str:
    return "".join(re.findall(r"[a-z]+", value.lower())[:1])


def _spans(page: Page, section: Heading | None) -> list[range]:
    """The lines of a section, which a merge may leave twice. A `# remark` typed into it does not end it."""
    spans = []
    for heading in (heading for heading in page.headings if section and heading.key == section.key):
        ends = (page.top(h) for h in page.headings if h.line >= heading.end and 1 < h.level <= heading.level)
        spans.append(range(heading.start, next(ends, len(page.lines)) if heading.level == 2 else heading.end))
    return spans


def _blocks(page: Page, section: Heading | None) -> list[Block]:
    """A line that is not indented is no part of the bullet above it, so that it cannot spoil that one."""
    blocks: dict[int, Block] = {}
    for block in (block for span in _spans(page, section) for block in page.blocks(span.start, span.stop)):
        cuts = [n for n in range(block.start + 1, block.end) if block.bullet and not page.prose[n][0].isspace()]
        cuts = [n for n in cuts if "".join(page.prose[block.start : n]).count("`") % 2 == 0]
        for start, end in zip([block.start, *cuts], [*cuts, block.end], strict=True):
            blocks |= {part.start: part for part in page.blocks(start, end)}
    return list(blocks.values())
