"""The conflict markers that git leaves in a file, and the versions that they hold. Light enough for the hook."""

from __future__ import annotations

import re

from decisis.store.files import as_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Merge = Callable[[str | None, str, str], str]  # the common ancestor, if it is known, and the two sides

MARKER = r"(?:<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}"
UNSETTLED = "starts a merge conflict; run `decisis sync` to settle it"
UNPAIRED = "has a merge conflict marker with no partner; choose what stays there, and delete the markers"
REMARK = "Merge clash:"  # opens what is left in a file where both sides changed one thing
_DEEPEST = 4


def plain_text(text: str) -> str:
    """With `\\n` line ends. Git may have put a marker ahead of the byte order mark."""
    return as_read(text).replace("\n\ufeff", "\n")


def saved_like(old: str, new: str) -> str:
    """Plain text, given the byte order mark and the line ends of the file that it replaces."""
    mark = "\ufeff" if old.startswith("\ufeff") or "\n\ufeff" in old else ""
    return mark + (new.replace("\n", "\r\n") if "\r\n" in old else new)


def marker_line(lines: list[str]) -> int:
    """From 1, the first line that opens or closes a conflict; 0 if none does."""
    marked = (n for n, line in enumerate(lines, 1) if line.startswith(("<" * 7, ">" * 7)))
    return next((n for n in marked if re.fullmatch(MARKER, lines[n - 1])), 0)


def remarks_in(lines: list[str]) -> list[tuple[int, str]]:
    """The line, from 1, and the cause of each clash that nobody has looked at yet."""
    comments = ((n, line.partition(REMARK)) for n, line in enumerate(lines, 1) if REMARK in line)
    return [
        (n, f"notes a merge clash ({said.removesuffix('-->').strip(' .')}); put it right, and delete that line")
        for n, (opening, _, said) in comments
        if opening.strip() in ("<!--", "..", "//", "#")
    ]


def from_markers(text: str, merge: Merge, base: str | None = None, depth: int = 0) -> str | None:
    """None where the markers do not pair up. A side may hold an earlier conflict that was committed as it was."""
    if not marker_line(text.split("\n")):
        return text
    if depth > _DEEPEST or not (versions := _versions(text)):
        return None
    ancestor, one, other = (v if v is None else from_markers(v, merge, None, depth + 1) for v in versions)
    return None if one is None or other is None else either_way(merge, ancestor if base is None else base, one, other)


def either_way(merge: Merge, base: str | None, one: str, other: str) -> str:
    """Which side is "ours" depends on who merged, so it has no say in the result."""
    return merge(base, *sorted((one, other)))


def _versions(text: str) -> tuple[str | None, str, str] | None:
    """The ancestor is known only where git was set to show it in every conflict."""
    base: list[str] = []
    one: list[str] = []
    other: list[str] = []
    hunk: list[tuple[str, int]] = []
    depth, has_base = 0, True
    for line in text.split("\n"):
        sign = line[0] if re.fullmatch(MARKER, line) else ""
        depth += (sign == "<") - (sign == ">")
        if depth < 0:
            return None
        if depth:
            hunk.append((line, depth))
            continue
        parts = _parts(hunk) if hunk else ([line], [line], [line])
        if not parts:
            return None
        has_base, hunk = has_base and parts[0] is not None, []
        for version, part in zip((base, one, other), parts, strict=True):
            version.extend(part or [])
    return None if depth else ("\n".join(base) if has_base else None, "\n".join(one), "\n".join(other))


def _parts(hunk: list[tuple[str, int]]) -> tuple[list[str] | None, list[str], list[str]] | None:
    lines, size = [line for line, _ in hunk], len(hunk[0][0].split()[0])
    own = [n for n, (_, depth) in enumerate(hunk) if depth == 1]
    bars = next((n for n in own if lines[n].startswith("|" * size)), 0)
    dividers = [n for n in own if n > bars and lines[n] == "=" * size]
    if not dividers:
        return None
    # A title of seven letters is underlined with the very same line.
    divider = min(dividers, key=lambda n: len(lines[n - 1]) == size)
    return lines[bars + 1 : divider] if bars else None, lines[1 : bars or divider], lines[divider + 1 :]
