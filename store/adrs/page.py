"""The headings and prose of a Markdown, reStructuredText or AsciiDoc file.

It works by lines and keeps columns, so that one word can be replaced in place, and it is cheap enough for a hook that
meets a changed record.
"""

from __future__ import annotations

import re

from decisis.store.merge.markers import MARKER, marker_line, plain_text
from decisis.store.spelling import composed

_SYNTAXES = {"rst": "rst", "adoc": "adoc", "asciidoc": "adoc"}
BULLET = r"\s*(?:[-*+]|\d+[.)])\s+"
_NO_TITLE = r"(?i)\s*(?:[-*+] |\||\W*locked\W*:)"  # even with a rule right below it
COMMENTS = {"md": "<!-- {} -->", "rst": ".. {}", "adoc": "// {}"}
_BOLD_LEVEL = 7
_MOST_SLIPS = 20
UNCLOSED = {
    "open": "opens a code block that is never closed; close it with {}",
    "unended": "opens a comment that is never closed; close it with -->",
}


class Heading:
    """`line` holds the title, and the section's text is the lines from `start` up to `end`. All count from 0."""

    def __init__(self, level: int, title: str, line: int, start: int) -> None:
        self.level = level
        self.title = title
        self.line = line
        self.start = start
        self.end = start
        self.key = " ".join(re.findall(r"[^\W\d_]+", composed(title).lower()))  # without numbering, emphasis or emoji


class Block:
    """A paragraph or a list item, on one line. It stands in the lines from `start` up to `end`."""

    def __init__(self, text: str, start: int, *, bullet: bool) -> None:
        self.text = text
        self.start = start
        self.end = start + 1
        self.bullet = bullet


class Page:
    """`prose` is `lines` with front matter, comments, code blocks and conflict markers blanked."""

    def __init__(self, path: str, text: str) -> None:
        self.syntax = syntax_of(path)
        self.slips: list[tuple[int, str]] = []  # the line, from 1, and cause of each mistake that was read past
        self.lines = plain_text(text).split("\n")
        self.front = self._front_matter()  # how many lines it takes, with its markers
        self.prose = [""] * self.front + self._without_code(self.lines[self.front :])
        self.conflict = marker_line(self.prose) or marker_line(self.lines[: self.front + 1])
        if self.conflict and self.syntax == "md":
            self.prose = ["" if re.fullmatch(MARKER, line) else line for line in self.prose]
        self.headings = self._headings()
        following: list[Heading] = []
        for heading in reversed(self.headings):
            while following and following[-1].level > heading.level:
                following.pop()
            heading.end = self.top(following[-1]) if following else len(self.lines)
            following.append(heading)

    def top(self, heading: Heading) -> int:
        """A heading's first line, which in reStructuredText may be a rule above its title."""
        ruled = heading.line > 0 and heading.start - heading.line == 2
        return heading.line - (ruled and self.lines[heading.line - 1] == self.lines[heading.line + 1])

    def section(self, *keys: str) -> Heading | None:
        """The first of these that the page has, in the order given."""
        return next((heading for key in keys for heading in self.headings if heading.key == key), None)

    def blocks(self, start: int, end: int) -> list[Block]:
        """Paragraphs and list items. Headings, tables and images are passed over."""
        blocks: list[Block] = []
        for number in range(start, end):
            line = self.prose[number]
            if not line.strip() or re.match(r"\s*(?:\||!\[|image::|[-=*_+]{3}[-=*_+ ]*$|\[\S*\]$)", line):
                continue
            marker = re.match(BULLET, line)
            if marker or not blocks or blocks[-1].end != number:
                blocks.append(Block(line[marker.end() if marker else 0 :].strip(), number, bullet=bool(marker)))
            else:
                blocks[-1].text += f" {line.strip()}"
                blocks[-1].end += 1
        return blocks

    def _front_matter(self) -> int:
        first, marker = next(((i, line.rstrip()) for i, line in enumerate(self.lines) if line.strip()), (0, ""))
        if marker not in ("---", "+++") or self.syntax == "rst":
            return 0
        end = next((i + 1 for i, line in enumerate(self.lines) if i > first and line.rstrip() in (marker, "...")), 0)
        # Where it is never closed, a rule far below is no end of it.
        sections = [line[3:].strip().lower() for line in self.lines[:end] if line.startswith("## ")]
        return 0 if {"decision", "guard", "applies to"}.intersection(sections) else end

    def _without_code(self, lines: list[str]) -> list[str]:
        if self.syntax == "rst":
            hidden = r"^\.\.(?: .*)?(?:\n(?:[ \t].*)?$)*|(?<=::)\n(?:\n(?:[ \t].*)?$)+"
        elif self.syntax == "adoc":
            hidden = r"^(-{4}|\.{4,}|/{4,}|```).*\n(?s:.*?)^\1[ \t]*$|^//.*"
        else:
            return self._without_markdown_code("\n".join(lines)).split("\n") if lines else []
        return re.sub(hidden, _blanked, "\n".join(lines), flags=re.MULTILINE).split("\n") if lines else []

    def _without_markdown_code(self, text: str) -> str:
        """A block that is never closed would hide the lock below it, so then none may run past a section's heading."""
        fence = r"^[ \t]*(`{3,}+(?!.*`)|~{3,}+).*"
        # A block ends where it is closed, or else where the next one opens.
        ending = r"(?:^[ \t]*\1[`~]*[ \t]*$|(?P<open>(?=^[ \t]*\1\w)|%s))"
        comment = r"<!--(?s:.*?)(?:-->|(?P<unended>(?=<!--)|%s))"
        hidden = rf"{fence}(?s:.*?){ending}|(?P<code>``.+?``|`[^`\n]+`)|{comment}"
        found = list(re.finditer(hidden % (r"\Z", r"\Z"), text, re.MULTILINE))
        if any(match.lastgroup in ("open", "unended") for match in found):
            found = list(re.finditer(hidden % ((r"(?=^## )|\Z",) * 2), text, re.MULTILINE))
        parts, done = [], 0
        for match in found:
            shown = _blanked(match)
            if match.lastgroup in UNCLOSED:
                if len(self.slips) < _MOST_SLIPS:
                    self.slips.append(
                        (
                            self.front + text.count("\n", 0, match.start()) + 1,
                            UNCLOSED[match.lastgroup].format(match[1]),
                        )
                    )
                opening = match[0].partition("\n")[0]
                shown = " " * len(opening) + match[0][len(opening) :]
            parts += [text[done : match.start()], shown]
            done = match.end()
        return "".join([*parts, text[done:]])

    def _headings(self) -> list[Heading]:
        """Takes their lines out of `prose`."""
        found, styles = [], [] if self.syntax == "rst" else ["=", "-"]
        marked = r"(={1,6}|#{1,6}) +(\S.*)" if self.syntax == "adoc" else r" {0,3}(#{1,6})(?!#)\s*(\S.*)"
        for number, line in enumerate(self.prose):
            if not line.strip() or self._is_rule(line):
                continue
            above, below = (
                self.prose[i].rstrip() if 0 <= i < len(self.prose) else "" for i in (number - 1, number + 1)
            )
            if self.syntax != "rst" and (match := re.fullmatch(marked, line)):
                found.append(Heading(len(match[1]), re.sub(r" [#=]+$", "", match[2].strip()), number, number + 1))
            elif self._is_rule(below) and above in ("", below) and not re.match(_NO_TITLE, line):
                style = below[0] * (1 + (bool(above) and self.syntax == "rst"))
                styles += [] if style in styles else [style]
                found.append(Heading(styles.index(style) + 1, line.strip(), number, number + 2))
                self.prose[number + 1] = self.prose[number - bool(above)] = ""
            elif match := re.fullmatch(r"(\*\*|__)([^*_:.`]{2,40}):?\1:?\s*", line):
                if found and found[-1].key == "status" and not "".join(self.prose[found[-1].start : number]).strip():
                    continue  # the status itself, in bold
                found.append(Heading(_BOLD_LEVEL, match[2], number, number + 1))
            else:
                continue
            self.prose[number] = ""
        return found

    def _is_rule(self, line: str) -> bool:
        line = line.rstrip()
        marks = "=-#*~^\"+'`" if self.syntax == "rst" else "=-"
        return len(line) >= 3 and line[0] in marks and not line.strip(line[0])


def syntax_of(path: str) -> str:
    return _SYNTAXES.get(path.rpartition(".")[2].lower(), "md")


def _blanked(found: re.Match[str]) -> str:
    return found[0] if found.lastgroup else "\n".join(" " * len(line) for line in found[0].split("\n"))


def literal(text: str) -> str:
    """What `markdown.inert` was given, and wrapped lines joined."""
    text = re.sub(r"^(?:(\d+)\\(?=[.)](?: |$))|\\(?=[-#>=<*+_~`\\]))", r"\1", " ".join(text.split()))
    return text.replace("<\\!--", "<!--")


def unlinked(text: str) -> str:
    """Text without link targets and bold marks."""
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    return " ".join(re.sub(r"(?<![\w/`*])\*\*(?=\w)([^*]+)\*\*", r"\1", text).split())
