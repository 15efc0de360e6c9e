"""The files that a patch or a search-and-replace would leave, worked out in memory.

Clients apply a change whose old text differs from the file in white space, so matching here is as loose as theirs.
"""

from __future__ import annotations

import os

from decisis.guard.edit import Edit, refuse_growth, replace_exactly
from decisis.store.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Reader = Callable[[str], str | None]
    # Each line of a hunk with its mark: " " kept, "-" removed, "+" added.
    Hunk = list[tuple[str, str]]

_PLAIN = str.maketrans(
    "\u2018\u2019\u201a\u201c\u201d\u201e\u2010\u2011\u2012\u2013\u2014\u2212\xa0", "'''\"\"\"------ "
)


def replace(text: str, old: str, new: str, *, every: bool = False) -> str | None:
    """`text` with the first `old`, or every one, replaced; None where it is not found even loosely."""
    if old and old in text and "\r" not in old:
        return replace_exactly(text, old, _unix(new), every)
    text, old, new = _unix(text), _unix(old), _unix(new)
    if not old:
        return None if text.strip() else new
    if old in text:
        return replace_exactly(text, old, new, every)
    if not old.strip():
        return None
    found = _replace_lines(text, old, new, every)
    return _replace_words(text, old, new, every) if found is None else found


def apply_patch(text: str, cwd: str, read: Reader) -> list[Edit]:
    """The edits of a `*** Begin Patch` text, with absolute paths."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in _unix(text).split("\n"):
        head, _, name = line.partition(":")
        if head in ("*** Add File", "*** Update File", "*** Delete File"):
            sections.append((head.split()[1], _absolute(cwd, name.strip()), []))
        elif line.rstrip() == "*** End Patch":
            break
        elif sections:
            sections[-1][2].append(line)
    if not sections:
        raise Invalid("The patch names no file; start each change with '*** Add File:' or '*** Update File:'.")
    files = _Files(read)
    for action, path, body in sections:
        if action == "Add":
            files.write(path, "".join(f"{line[1:]}\n" for line in body if line.startswith("+")))
        elif action == "Delete":
            files.write(path, None)
        elif body and body[0].startswith("*** Move to:"):
            target = _absolute(cwd, body[0].partition(":")[2].strip())
            files.move(path, target, _update(files.existing(path), body[1:], path))
        else:
            files.write(path, _update(files.existing(path), body, path))
    return files.edits()


def apply_unified(text: str, cwd: str, read: Reader, *, strip: int | None = None, reverse: bool = False) -> list[Edit]:
    """The edits of a unified or git diff, with absolute paths. `strip` is patch's -p; None drops `a/` and `b/`."""
    from decisis.guard.shell.diffs import parse_diff

    changes = parse_diff(_unix(text), strip, reverse)
    if not changes:
        raise Invalid("The text is not a unified diff; give each file '---' and '+++' lines, then its hunks.")
    files = _Files(read)
    for change in changes:
        old, new = (name and _absolute(cwd, name) for name in (change.old, change.new))
        if old and new and not change.kind:
            # `diff -u x.orig x` names two files and changes the one that exists.
            old = new = new if files.read(new) is not None else old
        creates = not old or (files.read(old) is None and [start for start, _ in change.hunks] == [0])
        before = "" if creates or not old else files.existing(old)
        after = _patched(before, change.hunks, old or new or cwd)
        if old and new and change.kind == "rename":
            files.move(old, new, after)
        elif path := new or old:
            files.write(path, after if new else None)
    return files.edits()


class _Files:
    """Files as the earlier parts of one patch left them."""

    def __init__(self, read: Reader) -> None:
        self._read = read
        self._edits: dict[str, Edit] = {}

    def read(self, path: str) -> str | None:
        return self._edits[path].after if path in self._edits else self._read(path)

    def existing(self, path: str) -> str:
        text = self.read(path)
        if text is None:
            raise Invalid(f"The patch changes {path}, which does not exist; check the path.")
        return text

    def write(self, path: str, text: str | None) -> None:
        if path not in self._edits:
            self._edits[path] = Edit(path, self._read(path), None)
        self._edits[path].after = text
        self._edits[path].moved_to = None

    def move(self, path: str, target: str, text: str) -> None:
        self.write(path, None)
        self._edits[path].moved_to = target
        self.write(target, text)

    def edits(self) -> list[Edit]:
        return [edit for edit in self._edits.values() if edit.before != edit.after]


def _update(text: str, body: list[str], path: str) -> str:
    hunks: list[tuple[list[str], Hunk]] = [([], [])]
    at_end = set()
    for line in body:
        if line.startswith("@@"):
            if hunks[-1][1]:
                hunks.append(([], []))
            if anchor := line[2:].strip():
                hunks[-1][0].append(anchor)
        elif line.rstrip() == "*** End of File":
            at_end.add(len(hunks) - 1)
        else:
            hunks[-1][1].append((line[0], line[1:]) if line.startswith((" ", "+", "-")) else (" ", line))
    lines, position = _lines(text), 0
    for number, (anchors, hunk) in enumerate(hunks):
        for anchor in anchors:
            # An anchor only narrows the search: the old lines decide whether the hunk fits.
            position = _find(lines, [anchor], position, position) or position
        if all(mark == "+" for mark, _ in hunk):
            lines += [line for _, line in hunk]
            continue
        start = position + 1 if anchors else position
        near = len(lines) if number in at_end else start
        tries = [hunk, hunk[:-1]] if hunk[-1] == (" ", "") else [hunk]
        position = _place(lines, tries, position, near, path, after=start)
    return "".join(f"{line}\n" for line in lines) if any(hunk for _, hunk in hunks) else text


def _patched(text: str, hunks: list[tuple[int, Hunk]], path: str) -> str:
    lines, position, shift = _lines(text), 0, 0
    ending = "\n" if text.endswith("\n") or not text else ""
    for start, hunk in hunks:
        for (previous, _), (mark, _) in zip(hunk, hunk[1:], strict=False):
            if mark == "\\":
                ending = "\n" if previous == "-" else ""
        hunk = [line for line in hunk if line[0] != "\\"]
        size = len(lines)
        if all(mark == "+" for mark, _ in hunk):
            lines[start + shift : start + shift] = [line for _, line in hunk]
        else:
            tries = [_with_fuzz(hunk, fuzz) for fuzz in range(3)]
            position = _place(lines, tries, position, start - 1 + shift, path)
        shift += len(lines) - size
    return "\n".join(lines) + ending if lines else ""


def _with_fuzz(hunk: Hunk, fuzz: int) -> Hunk:
    """The hunk less its outermost context lines, as `patch` tries it."""
    for _ in range(fuzz):
        hunk = hunk[1:] if hunk and hunk[0][0] == " " else hunk
        hunk = hunk[:-1] if hunk and hunk[-1][0] == " " else hunk
    return hunk


def _place(lines: list[str], tries: list[Hunk], start: int, near: int, path: str, *, after: int = 0) -> int:
    """Apply the first form of a hunk that fits, and return the line where the next hunk may begin."""
    for first in dict.fromkeys((max(start, after), start)):
        for hunk in tries:
            old = [line for mark, line in hunk if mark != "+"]
            at = _find(lines, old, first, near) if old else None
            if at is None:
                continue
            found = lines[at : at + len(old)]
            indents, rest, new = _indents(old, found), iter(found), []
            for mark, line in hunk:
                if mark == "+":
                    new.append(_reindent(line, indents))
                elif mark == " ":
                    new.append(next(rest))
                else:
                    next(rest)
            lines[at : at + len(old)] = new
            # Neighbouring hunks may share context lines.
            shared = next((count for count, (mark, _) in enumerate(reversed(hunk)) if mark != " "), 0)
            return at + len(new) - shared
    raise Invalid(f"A hunk of the patch does not match {path}; read the file again and redo the patch.")


def _find(lines: list[str], old: list[str], start: int, near: int) -> int | None:
    # Most hunks fit exactly, where they say or soon after. Comparing every line for each would be quadratic.
    if near >= start and lines[near : near + len(old)] == old:
        return near
    if near == start and (at := _first_place(lines, old, start)) is not None:
        return at
    for form in (str, str.rstrip, str.strip, _folded):
        if places := _places(lines, old, start, form):
            return min(places, key=lambda place: (abs(place - near), -place))
    return None


def _first_place(lines: list[str], old: list[str], start: int) -> int | None:
    places = (at for at in range(start, len(lines)) if lines[at] == old[0] and lines[at : at + len(old)] == old)
    return next(places, None)


def _places(lines: list[str], old: list[str], start: int, form: Callable[[str], str]) -> list[int]:
    """Searched as one text, which stays linear where many lines are alike."""
    have, want = ("\n".join(["", *map(form, side), ""]) for side in (lines[start:], old))
    places, line, seen = [], start, 0
    at = have.find(want)
    while at >= 0:
        line, seen = line + have.count("\n", seen, at), at
        places.append(line)
        at = have.find(want, at + 1)
    return places


def _replace_lines(text: str, old: str, new: str, every: bool) -> str | None:
    lines, wanted = text.split("\n"), old.removesuffix("\n").split("\n")
    fresh = _lines(new) if old.endswith("\n") else new.split("\n")
    places = _places(lines, wanted, 0, _folded)
    refuse_growth(len(places) * (len(new) - len(old)) if every else 0)
    result: list[str] = []
    done = 0
    for at in places if every else places[:1]:
        if at >= done:
            indents = _indents(wanted, lines[at : at + len(wanted)])
            result += lines[done:at] + [_reindent(line, indents) for line in fresh]
            done = at + len(wanted)
    return "\n".join(result + lines[done:]) if places else None


def _replace_words(text: str, old: str, new: str, every: bool) -> str | None:
    """Match part of a line, or lines that were wrapped differently."""
    import re

    if _folded(old) not in _folded(text):
        return None
    pattern = r"\s+".join(map(re.escape, old.translate(_PLAIN).split()))
    result: list[str] = []
    done = 0
    for match in re.finditer(pattern, text.translate(_PLAIN)):
        refuse_growth(len(result) // 2 * (len(new) - len(old)))
        found = text[text.rfind("\n", 0, match.start()) + 1 : match.end()].split("\n")
        indents = _indents(old.strip("\n").split("\n"), found)
        fitted = "\n".join(_reindent(line, indents) for line in new.split("\n"))
        result += [text[done : match.start()], fitted.strip()]
        done = match.end()
        if not every:
            break
    return "".join(result) + text[done:] if result else None


def _indents(written: list[str], found: list[str]) -> dict[str, str]:
    """The file's indentation for each one that the agent wrote; the first line's wins."""
    pairs = [(_indent(a), _indent(b)) for a, b in zip(written, found, strict=False) if a.strip()]
    return dict(reversed(pairs))


def _reindent(line: str, indents: dict[str, str]) -> str:
    known = [indent for indent in indents if line.startswith(indent)]
    if not known or not line.strip():
        return line
    longest = max(known, key=len)
    return indents[longest] + line[len(longest) :]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _folded(line: str) -> str:
    return " ".join((line if line.isascii() else line.translate(_PLAIN)).split())


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")


def _absolute(cwd: str, name: str) -> str:
    return os.path.abspath(os.path.join(cwd, name))
