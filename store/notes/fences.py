"""FENCES.md: one entry for each piece of code that looks odd and is so for a reason."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date

from decisis.store.markdown import Draft, Section, inert
from decisis.store.notes.reading import Item, Problem, items, leaves_project, outlined, read_note, split_target
from decisis.store.notes.template import is_template
from decisis.store.notes.writing import add_to
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.spelling import composed, existing_name, folded

NO_CONSTRAINT = "nothing here is deliberate, so it may be changed freely."


@dataclass(frozen=True)
class Fence:
    path: str  # of the fenced code
    symbol: str  # a name, a line or a range of lines; "" for all of the file
    why: str  # "" where someone has confirmed that there is no constraint
    decisions: tuple[str, ...]  # what its `Decision:` line names: ADRs, and the lock
    history: tuple[str, ...]
    source: str  # the Markdown file
    line: int  # of its heading there

    @property
    def target(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path


def read_fences(store: Store) -> tuple[list[Fence], list[Problem]]:
    source = Settings(store).layout.fences
    problems: list[Problem] = []
    fences = parse_fences(read_note(store, source, problems), source, problems)
    return [replace(fence, path=existing_name(store.root, fence.path)) for fence in fences], problems


def parse_fences(text: str, source: str, problems: list[Problem]) -> list[Fence]:
    """One fence for each target. The first reason counts, and it beats any `No constraint:`."""
    fences: dict[str, Fence] = {}
    for section in _sections(text, source, problems):
        fence = _fence(section, source, problems)
        earlier = fence and fences.get(fence.target)
        if fence and (not earlier or (fence.why and not earlier.why)):
            fences[fence.target] = fence
        elif fence and earlier and fence.why not in ("", earlier.why):
            cause = f"gives {fence.target} a second reason, and that of line {earlier.line} counts; join the two"
            problems.append(Problem(source, fence.line, cause))
        if fence and earlier:  # either entry may name the lock
            cited = tuple(dict.fromkeys([*earlier.decisions, *fence.decisions]))
            fences[fence.target] = replace(fences[fence.target], decisions=cited)
    return list(fences.values())


class Entry:
    """One target's entry in a draft of the file. Each change alters only its own lines."""

    def __init__(self, draft: Draft, source: str, target: str, root: str) -> None:
        self.draft, self.source, self.target, self._root = draft, source, target, root

    @property
    def fence(self) -> Fence | None:
        fences = parse_fences(self.draft.text, self.source, [])
        mine = (fence for fence in fences if self._is_mine((fence.path, fence.symbol)))
        return next((replace(fence, path=existing_name(self._root, fence.path)) for fence in mine), None)

    def explain(self, why: str) -> None:
        """Give it this reason, or with "" no constraint. A target without an entry gets one."""
        text = f"Why: {_inline(why)}" if why else f"No constraint: {NO_CONSTRAINT}"
        if not self._sections():
            self._add(f"## `{self.target}`\n\n{text}")
        elif old := self._item("why") or self._item("no constraint"):
            self.draft.splice(old.line, old.last, text)
        else:
            line = self._section().line
            self.draft.splice(line + 1, line, f"\n{text}")

    def cite(self, decisions: list[str]) -> None:
        text = f"Decision: {_inline(', '.join(dict.fromkeys(decisions)))}" if decisions else ""
        if old := self._item("decision"):
            self.draft.splice(old.line, old.last, text)
        elif reason := self._item("why") or self._item("no constraint"):
            self.draft.splice(reason.last + 1, reason.last, text)

    def log(self, what: str) -> None:
        line = f"- {date.today().isoformat()} — {_inline(what)}."
        if not any(line[2:] in earlier for earlier in self.draft.lines[self._section().line : self._section().last]):
            add_to(self.draft, self._section(), line, joined=True)

    def retarget(self, target: str) -> None:
        for section in self._sections():
            self.draft.splice(section.line, section.line, f"{'#' * section.level} `{target}`")
        self.target = target

    def remove(self) -> None:
        for section in reversed(self._sections()):
            first, at_end = section.line, section.last >= len(self.draft.lines)
            while at_end and first > 1 and not self.draft.lines[first - 2].strip():
                first -= 1
            self.draft.splice(first, section.last, "")

    def _add(self, text: str) -> None:
        """In the order of their targets, since git stops where two branches add at one place, such as the end."""
        entries = [(_target(s), s) for s in _sections(self.draft.text, self.source, [])]
        targets = [(target, section) for target, section in entries if target]
        later = (s for target, s in targets if s.level == 2 and target > split_target(self.target))
        if targets[1:] and (following := next(later, None)):
            self.draft.splice(following.line, following.line - 1, f"{text}\n\n")
        else:
            self.draft.append(text)

    def _sections(self) -> list[Section]:
        """Several, after a merge. One that states nothing yet is among them."""
        return [s for s in _sections(self.draft.text, self.source, []) if self._is_mine(_target(s))]

    def _is_mine(self, target: tuple[str, str] | None) -> bool:
        """Its heading may spell the path in another letter case."""
        path, symbol = split_target(composed(self.target))
        if not target or target[1] != symbol or folded(target[0]) != folded(path):
            return False
        return existing_name(self._root, target[0]) == existing_name(self._root, path)

    def _section(self) -> Section:
        sections = self._sections()
        fences = [(section, _fence(section, self.source, [])) for section in sections]
        return next((section for section, fence in fences if fence and fence.why), sections[0])

    def _item(self, label: str) -> Item | None:
        return next((item for item in _items(self._section()) if item.label == label), None)


def _sections(text: str, source: str, problems: list[Problem]) -> list[Section]:
    return outlined(text, source, problems, depth=3, underlined=False).sections


def _items(section: Section) -> list[Item]:
    return items(section, "why", "no constraint", "decision")


def _target(section: Section) -> tuple[str, str] | None:
    named = re.search(r"`([^`]+)`", section.title)
    bare = section.title.strip("`* ")
    target = named[1] if named else bare if " " not in bare and re.search("[./:]", bare) else ""
    return split_target(composed(target)) if target.strip() and section.level > 1 else None


def _fence(section: Section, source: str, problems: list[Problem]) -> Fence | None:
    found = _items(section)
    reasons = [item.text for item in found if item.label == "why"]
    waived = any(item.label == "no constraint" for item in found)
    target = _target(section)
    why = next((reason for reason in reasons if not is_template(reason)), "")
    if target is None:
        cause = "names no code; head the entry ## `PATH` or ## `PATH:SYMBOL`" if why and section.level else ""
    elif target[0].startswith(("<", "path/to/")):
        cause = ""  # a template's example
    elif leaves_project(target[0]):
        cause = f"names {target[0]}, which is outside the project; give a path from the project's root"
    elif not (why or waived):
        cause = f"gives no reason for {target[0]}; add a line that starts with `Why:` or `No constraint:`"
    else:
        cited = ",".join(item.text for item in found if item.label == "decision" and not is_template(item.text))
        history = tuple(item.text for item in found if item.depth and not item.label)
        decisions = tuple(filter(None, (name.strip(" `") for name in cited.split(","))))
        return Fence(*target, why, decisions, history, source, section.line)
    problems += [Problem(source, section.line, cause)] if cause else []
    return None


def _inline(text: str) -> str:
    """After a label nothing can start a block, so only a comment needs escaping."""
    return inert(text) if text.startswith("\\") else text.replace("<!--", "<\\!--")
