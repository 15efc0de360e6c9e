"""The text of an ADR in, its record out."""

from __future__ import annotations

import re
import zlib

from decisis.store.adrs import guarding
from decisis.store.adrs.fields import read_fields
from decisis.store.adrs.names import Name
from decisis.store.adrs.page import Page, literal, unlinked
from decisis.store.adrs.record import Adr
from decisis.store.adrs.status import LABELS, head_end, read_status, reference
from decisis.store.files import undecoded
from decisis.store.merge.markers import UNPAIRED, UNSETTLED, from_markers, plain_text, remarks_in
from decisis.store.words import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.adrs.fields import Field
    from decisis.store.adrs.page import Block, Heading

# The headings that each part goes by, likeliest first.
PARTS = {
    "decision": "decision|decision outcome|decisions|the decision|decision made|proposed decision"
    "|decision and rationale|decision rationale|decision summary|decision s|entscheidung|décision|decisión|decisão"
    "|decisione|besluit|решение|決定|決定事項|決定内容|决策|决定|결정",
    "context": "context|context and problem statement|problem statement|background|problem|motivation|why|kontext"
    "|contexte|contexto|contesto|контекст|コンテキスト|背景|배경|맥락",
    "alternatives": "alternatives considered|alternatives|rejected alternatives|considered alternatives"
    "|considered options|options considered",
    "consequences": "consequences|konsequenzen|conséquences|consecuencias|consequências|последствия"
    "|結果|影響|后果|결과",
}
_LOOSER = {"decision": ("outcome", "resolution", "solution", "proposed solution", "proposal", "what")}
_MARKED_TITLE = r"(?i)(?:proposed )?\[?(?:(?:[a-z]+-)?M?ADR|architect\w+ decision(?: record)?|decision record)"
_DIVIDER = r"\s*[-:：.|–—]+\s*"
# What is left of a template: a placeholder, or the wording that the common ones prompt with.
_PROMPTS = (
    r"(?i)[\W_]*(?:tbd|todo|pending|none|n/?a)?[\W_]*$|[>*_ ]*(?:\{.*\}|\[[^\]]*\]|<[^>]*>)[.*_ ]*$|[>*_ ]*(?:todo\b"
    r"|this section (?:describes|explains|contains|records|should)|what (?:is|was) the (?:issue|change|decision)"
    r"|what (?:was decided|becomes easier)|(?:describe|explain) (?:here|the (?:decision|context|problem|issue|forces))"
    r"|(?:describe|explain) (?:what|why)|state the decision|the issue motivating this"
    r"|the change that we.{1,4} proposing|(?:context|decision|consequences) here"
    r"|(?:what|why)\b[^.?]*\b(?:decision|decided|forces)\b[^.?]*\?|chosen option: \W*[\[{](?:title of )?option 1)"
)
_LONGEST_QUOTE = 1000
_SEARCHED = 2400  # characters


def read_adr(path: str, text: str) -> Adr:
    """A record with a merge conflict is read as `sync` would settle it from its markers."""
    page = Page(path, text)
    if not page.conflict:
        return _read(path, page, version_of(text))
    from decisis.store.merge.pages import merge_pages

    settled = from_markers(plain_text(text), lambda *versions: merge_pages(path, *versions))
    adr = _read(path, page if settled is None else Page(path, settled), version_of(text))
    adr.problems = [(page.conflict, UNPAIRED if settled is None else UNSETTLED)]
    return adr


def _read(path: str, page: Page, version: str) -> Adr:
    name = Name(path)
    fields = read_fields(page)
    top = head_end(page)
    head = {field.key: field.value for field in reversed(fields) if field.line < top}
    status = read_status(page, fields, persist=name.persist)
    heading = title_heading(page)
    written = heading.title if heading else head.get("title", "")
    title = bare_title(written, name) or head.get("title") or _from_slug(name)
    decision, context = (_quote(opening(page, part)) for part in ("decision", "context"))
    template = bool(part_of(page, "decision")) and not (decision or context)
    problems = [*page.slips, *remarks_in(page.lines), *undecoded("\n".join(page.lines))]
    if name.persist and status.name == "unknown":
        problems.append((status.span[0] + 1, "states no known status, so the record does not bind; write Accepted"))
    successor = Name(f"{status.successor}.md")
    values = {
        "path": path,
        "id": name.id,
        "number": name.number,
        "title": title,
        "status": "proposed" if name.draft and status.name in ("unknown", "accepted") else status.name,
        "states_status": bool(status.field) or name.persist or template or "proposed" in name.folder.split("/"),
        "date": _date(head, name, status.field),
        "decision": decision,
        "context": context,
        "alternatives": _alternatives(page, decision),
        "superseded_by": successor.number,
        "successor": status.successor,
        "predecessors": _predecessors(page, [*status.following, *(f for f in fields if f.line < top)]),
        "title_line": heading.line + 1 if heading else 0,
        "status_line": status.span[0] + 1 if status.field else 0,
        "problems": problems,
        "shape": _shape(page, written, status.name != "unknown"),
        "words": _words(page),
        "version": version,
    }
    return Adr(values | _guarding(page, fields, problems))


def version_of(text: str) -> str:
    """The same however the file's lines end, and whichever way its bytes were decoded."""
    data = plain_text(text).encode("utf-8", "surrogateescape")
    return f"{zlib.crc32(data.decode('utf-8', 'replace').encode()):08x}"


def title_heading(page: Page) -> Heading | None:
    """The first heading, unless the title is in the front matter and the page opens with a section."""
    sections = "|".join([*PARTS.values(), *LABELS, "summary|date|abstract|introduction|table of contents"]).split("|")
    titled = any(re.match(r"title\s*[:=]", line) for line in page.lines[: page.front])
    first = page.headings[0] if page.headings else None
    return None if not first or first.key in sections or (titled and first.level > 1) else first


def bare_title(written: str, name: Name) -> str:
    """Without a leading `1.`, `0018:`, `ADR 103:` or `Architecture Decision Record:`."""
    title = " ".join(written.split())
    title = title[2:-2] if title.startswith("**") and title.endswith("**") else title
    numbered = rf"[-_ #:]*(?:[a-z]+-)?\d+(?:-\d+)*\]?(?:{_DIVIDER}|\s+|$)"
    while marked := re.match(rf"{_MARKED_TITLE}(?:{numbered}|\]|\s*[:–—]| - )\s*", title):
        title = title[marked.end() :]
    own = rf"(?:{re.escape(name.prefix)})?0*{name.number}\b" if name.digits else re.escape(name.date or "\0")
    return re.sub(rf"^(?:\[?(?:{own})\]?(?:{_DIVIDER}|\s+)(?!\d+\b[^ ])|\d+(?:[.:](?!\d)| [-–—] )\s*)", "", title)


def part_of(page: Page, part: str) -> Heading | None:
    """A heading may say more, as in `Decision: use Kafka` or `Recommendation - Decision Outcome`."""
    keys = PARTS[part].split("|")
    halves = ((h, re.split(r"[:：（]|\s[-–—/(]|(?<=\w)\(", h.title.lower())) for h in page.headings[1:])
    return page.section(*keys) or next((h for h, said in halves if any(s.strip("*)） ") in keys for s in said)), None)


def opening(page: Page, part: str) -> list[Block]:
    """A part's first paragraph or bullet that is not a template's, with the list that it introduces."""
    section = part_of(page, part) or page.section(*_LOOSER.get(part, ()))
    blocks = [b for b in page.blocks(section.start, section.end) if not _is_prompt(b.text)] if section else []
    if part == "decision":  # a question decides nothing
        blocks = [block for block in blocks if not re.fullmatch(r"[^.]*\?[*_]*", block.text)]
    count = 1
    introduces = blocks and blocks[0].text.rstrip("*_").endswith((":", "because"))
    while introduces and blocks[count:] and (blocks[count].bullet or count == 1):
        count += 1
    return blocks[:count]


def _is_prompt(text: str) -> bool:
    return bool(re.match(_PROMPTS, text[:_LONGEST_QUOTE]))


def _quote(blocks: list[Block]) -> str:
    texts = [literal(unlinked(block.text)) for block in blocks]
    return shorten(" ".join([*texts[:1], "; ".join(text.rstrip(".;") for text in texts[1:])]), _LONGEST_QUOTE)


def _from_slug(name: Name) -> str:
    words = re.sub(r"[-_]+", " ", name.slug).strip() or name.stem
    return words[:1].upper() + words[1:]


def _date(head: dict[str, str], name: Name, status: Field | None) -> str:
    texts = [head.get("date", ""), head.get("created", ""), name.date, status.value if status else ""]
    days = (re.search(r"((?:19|20)\d\d)[-/._]?(0[1-9]|1[0-2])[-/._]?(0[1-9]|[12]\d|3[01])", text) for text in texts)
    return next(("-".join(day.groups()) for day in days if day), "")


def _alternatives(page: Page, decision: str) -> list[str]:
    """MADR lists the chosen option among the others."""
    section = part_of(page, "alternatives")
    blocks = page.blocks(section.start, section.end) if section else []
    bullets = [b.text for b in blocks if b.bullet and not page.prose[b.start][0].isspace()]
    texts = [shorten(literal(unlinked(text)), 200) for text in bullets if not _is_prompt(text)]
    if section and "options" in section.key:
        chosen = re.match(r"(?i)chosen option:? \W*(\w[^\"”,]*)", decision)
        return [text for text in texts if chosen[1].lower() not in text.lower()][:10] if chosen else []
    return texts[:10]


def _predecessors(page: Page, lines: list[Field]) -> list[str]:
    section = page.section("supersedes")
    texts = [block.text for block in page.blocks(section.start, section.end)] if section else []
    for field in lines:
        said = re.match(r"(?i)[\W_]*(?:super[sc]edes|replaces)\b(.*)", field.value)
        texts += [field.value] if field.key in ("supersedes", "replaces") else [said[1]] if said else []
    names = (found[0] if (found := re.match(r"D[0-9A-Za-z]{6,}$", text)) else reference(text) for text in texts)
    return list(dict.fromkeys(filter(None, names)))


def _shape(page: Page, title: str, has_status: bool) -> int:
    if re.match(rf"{_MARKED_TITLE}[-_ #]*(?:\d|:)", title):
        return 3
    decision, context, consequences = (bool(part_of(page, part)) for part in ("decision", "context", "consequences"))
    if decision:
        return min(3, 1 + has_status + (context or consequences))
    return 2 if has_status and context and consequences else int(has_status or context)


def _words(page: Page) -> str:
    sections = [s for part in ("decision", "context") if (s := part_of(page, part))]
    spans = [(section.start, section.end) for section in sections] or [(head_end(page), len(page.lines))]
    texts = (" ".join(b.text for b in page.blocks(*span)[:40] if not _is_prompt(b.text)) for span in spans)
    return " ".join(unlinked(text[: _SEARCHED // len(spans)]) for text in texts)


def _guarding(page: Page, fields: list[Field], problems: list[tuple[int, str]]) -> dict[str, Any]:
    def value(*keys: str) -> str:
        field = guarding.guard_field(page, fields, *keys)
        return field.value.strip("` ") if field else ""

    lines = {path: block.start + 1 for block, paths in guarding.path_blocks(page, problems) for path in paths}
    rules = list(dict.fromkeys(rule for _, rule in guarding.rule_blocks(page, fields)))
    problems += guarding.unlisted_rules(page, fields) + guarding.unread_locks(page, fields)
    origin = value("rules").lower()
    tags = (tag.strip("[]\"'`# ").lower() for tag in value("tags").split(","))
    return {
        "applies_to": list(lines),
        "applies_to_lines": list(lines.values()),
        "locked": guarding.is_locked(guarding.guard_field(page, fields, *guarding.LOCK_LABELS), problems),
        "rules": rules if rules or origin.startswith("none") else None,
        "rules_derived": "derived" in origin,
        "symbol": value("symbol"),
        "tags": sorted({tag for tag in tags if tag and not _is_prompt(tag)}),
        "revisit_if": value("revisit if"),
        "reaffirmed": value("reaffirmed"),
    }
