"""What the readers of notes share: opening a file, cutting it into items, and saying where it is mistyped."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import NamedTuple

from decisis.store import scope
from decisis.store.adrs.page import Page
from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES, read_source, undecoded
from decisis.store.markdown import Outline, Section, literal, outline, uncommented
from decisis.store.merge.markers import MARKER, UNPAIRED, UNSETTLED, marker_line, plain_text, remarks_in
from decisis.store.project import Store

_LABEL = re.compile(r"[*_]{0,2}([A-Za-z][A-Za-z -]{1,20}?)[*_]{0,2} ?[:：](?:[*_]{1,2}(?=\s|$))?(.*)")
_CRAMPED = re.compile(r"^#{2,3}(?=[^#\s])", re.MULTILINE)


class Problem(NamedTuple):
    path: str
    line: int
    cause: str  # continues "PATH line N", and ends with the fix

    def __str__(self) -> str:
        return f"{self.path} line {self.line} {self.cause}."


class Item(NamedTuple):
    """A bullet, a paragraph, or the part of one that starts with a label such as `Why:`."""

    label: str  # in lower case; "" for none
    text: str  # on one line, without the label
    line: int
    last: int
    depth: int  # of a bullet; 0 for a paragraph


def read_note(store: Store, path: str, problems: list[Problem]) -> str:
    """Empty for a file that is missing, and for one that cannot be read, which is added to `problems`."""
    try:
        if store.relative(store.absolute(path)) is None:
            cause = "is behind a link that leads out of the project; replace the link with the file itself"
        elif "\0" in (text := read_source(store.absolute(path)) or ""):
            cause = "is not UTF-8 text; save the file as UTF-8"
        else:
            return _both_sides(store, path, text, problems)
    except Invalid:
        cause = f"starts a file of over {MAX_FILE_BYTES:,} bytes, which is not read; shorten it"
    except OSError as error:
        cause = f"cannot be read ({error.strerror}); put that right"
    problems.append(Problem(path, 1, cause))
    return ""


def _both_sides(store: Store, path: str, text: str, problems: list[Problem]) -> str:
    """A file with a merge conflict is read as `sync` would settle it."""
    lines = text.split("\n")
    if not (conflict := marker_line(lines) and Page(path, text).conflict):
        problems += [Problem(path, line, cause) for line, cause in (*remarks_in(lines), *undecoded(text))]
        return text
    from decisis.store.merge.pages import merge_pages
    from decisis.store.merge.versions import settled_text

    settled = settled_text(store, path, plain_text(text), partial(merge_pages, path))
    problems.append(Problem(path, conflict, UNPAIRED if settled is None else UNSETTLED))
    return re.sub(rf"(?m)^(?:{MARKER})$", "", text) if settled is None else settled


def outlined(text: str, path: str, problems: list[Problem], *, depth: int = 2, underlined: bool = True) -> Outline:
    """The outline is shared between callers, so it is not to be changed."""
    document = _outline(text, depth, underlined)
    problems += [Problem(path, line, cause) for line, cause in document.slips]
    return document


@lru_cache(2)  # one change looks at the same draft several times
def _outline(text: str, depth: int, underlined: bool) -> Outline:
    text = plain_text(text).replace("\u00a0", " ")
    # `##Title` is no heading to Markdown, but it can hardly be meant as anything else.
    return outline(_CRAMPED.sub(r"\g<0> ", uncommented(text)), depth=depth, underlined=underlined)


def misspelt(name: str, known: Iterable[str], path: str, line: int) -> list[Problem]:
    """A heading or label that is nearly a known one would be passed over in silence."""
    meant = {word.casefold(): word for word in known}
    typed = " ".join(name[:40].casefold().strip("*_: ").replace("-", " ").split())
    close = [] if typed in meant else get_close_matches(typed, meant, 1, 0.85)
    return [Problem(path, line, f"has “{name}”, which is not read; write “{meant[word]}”") for word in close]


def items(section: Section, *labels: str) -> list[Item]:
    found: list[Item] = []
    for block in section.blocks:
        for number, text in enumerate(block.text.split("\n") if block.kind not in ("code", "heading") else ()):
            at = block.line + number
            named = _LABEL.match(text.strip())
            if named and (label := named[1].lower().replace("-", " ")) in labels:
                found.append(Item(label, named[2], at, at, 0 if number else block.depth))
            elif number:
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {text}", last=at)
            else:
                found.append(Item("", text, at, at, block.depth))
    return [item._replace(text=literal(item.text)) for item in found]


def unnested(found: list[Item]) -> list[Item]:
    """A nested bullet belongs to the one above it."""
    kept: list[Item] = []
    for item in found:
        if item.depth > 1 and kept and kept[-1].depth and not kept[-1].label:
            kept[-1] = kept[-1]._replace(text=f"{kept[-1].text} {item.text}", last=item.last)
        else:
            kept.append(item)
    return kept


def patterns_in(text: str) -> list[str]:
    """The paths in a bullet or a comma list. A remark after a path in backticks is passed over."""
    words = re.findall(r"`([^`]+)`", text) or [word.strip() for word in re.split(r",(?![^{}]*\})", text)]
    return [tidy(word) for word in words if word.strip() and ("`" in text or " " not in word)]


def tidy(path: str) -> str:
    """A path in a note is relative to the project, even with a leading `/`."""
    return scope.tidy(path.strip().replace("\\", "/").lstrip("/"), "") or "."


def split_target(target: str) -> tuple[str, str]:
    """`PATH[:SYMBOL]` as its two parts."""
    path, _, symbol = target.partition(":")
    return tidy(path), symbol.strip().lstrip(":").removesuffix("()")


def leaves_project(path: str) -> bool:
    return path.split("/")[0] == ".."
