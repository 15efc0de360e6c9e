"""The outline of a Markdown file that people also edit, and changing it so that only our bytes differ."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from decisis.store.adrs.page import UNCLOSED, Page
from decisis.store.adrs.page import literal as literal
from decisis.store.errors import Invalid
from decisis.store.files import Appender, read_exact, replace_text
from decisis.store.merge.markers import MARKER, UNSETTLED, marker_line, plain_text
from decisis.store.project import Store
from decisis.store.spelling import folded, is_device, unaccented

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*(?=\n|\Z)", re.DOTALL)
_UNFILLED = re.compile(
    r"[\W_]*+(?:tbd|todo|pending|none|n/?a|none yet|to be (?:filled|written|decided)(?: in)?)?[\W_]*+", re.IGNORECASE
)
_MOST_MENDED = 20  # each costs another parse


@dataclass(frozen=True)
class Block:
    """`kind` is "paragraph", "bullet", "quote", "code" or "heading" (one below the level that makes sections)."""

    kind: str
    text: str  # as written, without list markers and HTML comments; wrapped lines keep their `\n`
    line: int  # from 1
    last: int
    depth: int = 0  # of a bullet: 1 at the top of a list


@dataclass
class Section:
    title: str
    level: int  # 0 for what comes before any heading
    line: int
    last: int  # up to the next section, blank lines included
    blocks: list[Block] = field(default_factory=list)

    @property
    def bullets(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "bullet"]

    @property
    def text(self) -> str:
        """What has been written here, a block to a line. Comments and placeholders are left out."""
        return "\n".join(" ".join(block.text.split()) for block in self.blocks if not unfilled(block.text))


@dataclass
class Outline:
    sections: list[Section]
    front_matter: str = ""  # YAML, without its markers
    slips: list[tuple[int, str]] = field(default_factory=list)  # line and cause of each mistake that was read past

    @property
    def title(self) -> str:
        return next((section.title for section in self.sections if section.level == 1), "")

    def section(self, *titles: str) -> Section | None:
        """The first with one of these titles, whatever its letter case, spacing, emphasis or final colon."""
        wanted = set(map(_plain, titles))
        return next((s for s in self.sections if s.level and _plain(s.title) in wanted), None)


def outline(text: str, *, depth: int = 2, underlined: bool = True) -> Outline:
    """Headings down to `depth` make sections. Line numbers are those of `text`, whatever its line ends.

    Without `underlined`, `---` below a line is a rule and does not make that line a heading.
    """
    text = plain_text(text)
    front = _FRONT_MATTER.match(text)
    body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
    sections = [Section("", 0, 1, 0)]
    within: list[str] = []
    tokens, slips = _parse(body, underlined)
    for token in tokens:
        if token.nesting:
            within = [*within, token.tag] if token.nesting > 0 else within[:-1]
        elif token.map and (content := _COMMENT.sub("", token.content).strip()):
            first, last = token.map[0] + 1, token.map[1]
            level = int(within[-1][1]) if within and re.fullmatch(r"h\d", within[-1]) else 0
            if 0 < level <= depth and len(within) == 1:
                sections[-1].last = first - 1
                sections.append(Section(content, level, first, 0))
            elif not content.startswith("<!--"):
                kind = _kind(token.type, within, level)
                sections[-1].blocks.append(Block(kind, content, first, last, within.count("li")))
    sections[-1].last = len(text.removesuffix("\n").split("\n"))
    return Outline(sections, front[0].lstrip().partition("\n")[2].rpartition("\n")[0] if front else "", slips)


def uncommented(text: str) -> str:
    """Without HTML comments, and with every line still at its number."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def unfilled(text: str) -> bool:
    """Whether it is empty or only a placeholder."""
    return bool(_UNFILLED.fullmatch(_COMMENT.sub("", text)))


def inert(text: str) -> str:
    """A user's text on one line, which cannot start a heading, a list, a fence or a comment."""
    text = " ".join(text.split()).replace("<!--", "<\\!--")
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[#>=<\\]|[-*+](?: |$)|[-*_~`]{3}))", r"\1\\", text)


def slug(title: str) -> str:
    """A file name for a title."""
    name = re.sub(r"[\W_]+", "-", unaccented(title).lower()).strip("-")
    name = name.encode()[:80].decode(errors="ignore").strip("-")
    if not name or is_device(name):
        raise Invalid(f"{title!r} makes no usable file name; use a few plain words.")
    return name


class Draft:
    """A file's lines while it is being changed. Untouched lines keep their bytes; new ones take the file's line end."""

    def __init__(self, text: str | None) -> None:
        self.exists = text is not None
        self.replace(text or "")

    def replace(self, text: str) -> None:
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix("\ufeff"))
        self._end = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"

    @property
    def text(self) -> str:
        return self._mark + "".join(self.lines)

    def splice(self, first: int, last: int, text: str) -> None:
        """Put `text` in place of lines `first` to `last`. With `last` before `first`, insert it before `first`."""
        new = [line + self._end for line in text.removesuffix("\n").split("\n")] if text else []
        if new and first > len(self.lines) > 0 and not self.lines[-1].endswith(("\n", "\r")):
            self.lines[-1] += self._end
        self.lines[first - 1 : last] = new

    def append(self, text: str) -> None:
        """Add a block at the end, after a blank line."""
        gap = "\n" if self.lines and self.lines[-1].strip() else ""
        self.splice(len(self.lines) + 1, len(self.lines), gap + text)


@contextmanager
def editing(store: Store, name: str) -> Iterator[Draft]:
    """Change or create a file of memory under the project's lock."""
    path = store.absolute(name)
    if store.relative(path) is None:
        raise Invalid(f"{name} leads out of the project; replace the link with the file itself.")
    with Appender(f"{store.private}/documents.lock"):
        old = read_exact(path)
        draft = Draft(old)
        yield draft
        if draft.text != (old or ""):
            replace_text(path, draft.text)


def _parse(text: str, underlined: bool) -> tuple[list[Token], list[tuple[int, str]]]:
    """A merge conflict, or a code block or comment that is never closed, must not hide the rest of the file."""
    slips = []
    lines = text.removesuffix("\n").split("\n")
    page = Page("", text) if marker_line(lines) or "```" in text or "~~~" in text else None
    if page and page.conflict:
        slips.append((page.conflict, UNSETTLED))
        lines = ["" if re.fullmatch(MARKER, line) else line for line in lines]
    # To Markdown, such a block is closed by the start of the next one.
    for line, cause in page.slips if page else ():
        if "code block" in cause:
            slips.append((line, cause))
            lines[line - 1] = ""
    while True:
        tokens = _parser(underlined).parse("\n".join(lines) + "\n")
        slip = next(filter(_is_unclosed, tokens), None)
        if not (slip and slip.map) or len(slips) >= _MOST_MENDED:
            return tokens, slips
        start = slip.map[0]
        if slip.type == "fence":
            slips.append((start + 1, UNCLOSED["open"].format(slip.markup)))
            lines[start] = ""
        else:
            slips.append((start + 1, UNCLOSED["unended"]))
            end = next((at for at in range(start, len(lines)) if lines[at].startswith("#")), len(lines))
            lines[start:end] = [""] * (end - start)


def _is_unclosed(token: Token) -> bool:
    if token.level or not token.map:
        return False
    if token.type == "fence":
        return token.content.count("\n") == token.map[1] - token.map[0] - 1
    return token.type == "html_block" and uncommented(token.content).lstrip().startswith("<!--")


def _kind(token_type: str, within: list[str], level: int) -> str:
    if token_type in ("fence", "code_block"):
        return "code"
    return "heading" if level else "bullet" if "li" in within else "quote" if "blockquote" in within else "paragraph"


def _plain(title: str) -> str:
    return " ".join(folded(title).strip("*_: \t").replace("-", " ").split())


@cache
def _parser(underlined: bool) -> MarkdownIt:
    """Blocks only: inline markup is kept as it was written."""
    return MarkdownIt("commonmark").disable(["inline", "text_join", "reference", *([] if underlined else ["lheading"])])
