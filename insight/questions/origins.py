"""Following lines back through the ledger to the changes that wrote them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from decisis.insight.questions.fragments import added_lines
from decisis.insight.questions.lines import WITHIN_FILE, Lines, Match, match, untouched, weight
from decisis.insight.questions.past import Donor, Past
from decisis.insight.questions.versions import is_written, old_path

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_REACH = 200  # changes of a file through which a line that came in a hole is looked for
_BLOCK = 6  # lines each way; at a file's end, or beside blank lines, fewer say too little
_MOST_MOVES = 20  # from file to file


@dataclass
class Origin:
    """`change` is None where the ledger does not show who wrote the line."""

    change: Event | None = None
    line: int = 0  # in the file as that change left it, from 0
    reshaped: list[Event] = field(default_factory=list)  # later changes that moved or reformatted it, newest first
    earliest: tuple[str, Lines, int, Event] | None = None  # its file, version and line before it left another file


Wanted = dict[int, list[Origin]]  # by line; several where one line was later wrapped into more


@dataclass
class _Strand:
    """Lines that are still being followed, in the oldest version that is known to have them."""

    lines: Lines
    wanted: Wanted
    name: str | None = None  # of that version's snapshot
    lost: int = 0  # changes passed since the lines were last seen
    resume: Event | None = None  # an older change that had this very version
    undone: bool = False  # an undo brought the version about


def origins(
    past: Past, path: str, lines: Lines, wanted: Iterable[int] | None = None, before: Event | None = None
) -> dict[int, Origin]:
    """For the `wanted` lines, or all, of a version that `path` had just `before` an event, or has now."""
    found = {line: Origin() for line in (range(len(lines)) if wanted is None else wanted)}
    _Walk(past, path, before, 0).follow([_Strand(lines, {line: [origin] for line, origin in found.items()})])
    return found


def before_reuse(past: Past, origin: Origin) -> Origin | None:
    """Where a line was before its change worked it into new code; None for a line that was new."""
    found = origin.change and past.match(origin.change)
    if not (origin.change and found):
        return None
    for change, source, _ in (Donor(origin.change, found.source, []), *past.donors(origin.change)):
        if (old := source[origin.line]) is not None:
            return origins(past, old_path(change), past.lines(change, "before") or (), [old], change)[old]
    return None


class _Walk:
    def __init__(self, past: Past, path: str, before: Event | None, moves: int, tried: Iterable[str] = ()) -> None:
        self.past, self.moves, self._names = past, moves, {path, *tried}
        self._changes = past.history(path, before)
        self._ahead: deque[Event] = deque()

    def follow(self, strands: list[_Strand]) -> None:
        for change in self._each():
            strands = [new for strand in strands for new in self._step(strand, change) if new.wanted]
            if not strands:
                return
        for strand in strands:
            self._under_earlier_name(strand.lines, strand.wanted)

    def _under_earlier_name(self, lines: Lines, wanted: Wanted) -> None:
        """Follow lines into a file that no one saw renamed, and take those that it explains out of `wanted`."""
        name = self.past.vanished_twin(self._names, lines) if self.moves < _MOST_MOVES else None
        if name:
            _Walk(self.past, name, None, self.moves + 1, self._names).follow([_Strand(lines, dict(wanted))])
            for line in [line for line, found in wanted.items() if found[0].change]:
                del wanted[line]

    def _each(self) -> Iterator[Event]:
        while change := self._ahead.popleft() if self._ahead else next(self._changes, None):
            self._names.add(change["data"]["path"])
            yield change

    def _step(self, strand: _Strand, change: Event) -> list[_Strand]:
        if strand.resume:
            return self._resumed(strand, change)
        if not is_written(change):
            strand.undone |= change["data"]["via"] == "undo"
            return [strand]
        after = self.past.lines(change, "after")
        if after is None:
            self._credit_fragment(strand, change)
            return [strand]
        level = after == strand.lines
        if not strand.lost and (not level or change["agent"] == "unknown") and (twin := self._twin(strand, change)):
            strand.resume = twin
            return self._resumed(strand, change)
        return self._through(strand.wanted, change) if level else self._over_hole(strand, change, after)

    def _twin(self, strand: _Strand, change: Event) -> Event | None:
        """After a branch switch or an undo, the file's history goes on from where it last had this content."""
        self._ahead.extend(islice(self._changes, _REACH - len(self._ahead)))
        for older in filter(is_written, (change, *self._ahead)):
            for side in ("before",) if older is change else ("after", "before"):
                name = older["data"].get(side)
                if name and (name == strand.name if strand.name else self.past.snapshot(name) == strand.lines):
                    return older if strand.undone or self.past.is_in_git(name) else None
        return None

    def _resumed(self, strand: _Strand, change: Event) -> list[_Strand]:
        if change is not strand.resume:
            return [strand]
        if self.past.lines(change, "after") == strand.lines:
            return self._through(strand.wanted, change)
        return [_Strand(strand.lines, strand.wanted, strand.name)]

    def _over_hole(self, strand: _Strand, change: Event, after: Lines) -> list[_Strand]:
        """Lines that `change` did not leave may be from another branch, unless it took them out.

        A teammate's change that took them out may well be on a branch that has not been merged.
        """
        seen = _find(strand, after)
        removed = _find(strand, self.past.lines(change, "before") or ())
        strands = self._through(seen, change) if seen else []
        if removed and (strand.undone or self.past.is_pulled):
            strands.append(_Strand(self.past.lines(change, "before") or (), removed, change["data"].get("before")))
        strand.lost += 1
        return [*strands, strand] if strand.lost < _REACH else strands

    def _through(self, wanted: Wanted, change: Event) -> list[_Strand]:
        before, after = self.past.lines(change, "before"), self.past.lines(change, "after") or ()
        if before is None:
            return [_Strand(after, wanted, change["data"]["after"])]
        renamed = old_path(change) != change["data"]["path"]
        if len(wanted) == 1 and not renamed and (old := untouched(before, after, *wanted)) is not None:
            return [_Strand(before, {old: wanted.popitem()[1]}, change["data"].get("before"))]
        found = self.past.compare(before, after)
        kept = _carry(wanted, found.inherited, change, wanted.keys() if renamed else found.reshaped)
        _note_place(kept if renamed else {}, before, change)
        if wanted and self.moves < _MOST_MOVES:
            for donor, _, source in self.past.donors(change):
                if taken := _carry(wanted, source, change, wanted.keys()):
                    strand = _Strand(self.past.lines(donor, "before") or (), taken, donor["data"]["before"])
                    _note_place(taken, strand.lines, donor)
                    _Walk(self.past, old_path(donor), donor, self.moves + 1, self._names).follow([strand])
        if wanted and not before and change["agent"] == "unknown" and not self.past.donors(change):
            self._under_earlier_name(after, wanted)
        _credit(wanted, change)
        return [_Strand(before, kept, change["data"].get("before"))]

    def _credit_fragment(self, strand: _Strand, change: Event) -> None:
        added = added_lines(self.past.events, change)
        proven = [line for line in strand.wanted if strand.lines[line].strip() in added]
        proven = [line for line in proven if strand.lines.count(strand.lines[line]) == 1]
        _credit({line: strand.wanted.pop(line) for line in proven}, change)


def _credit(wanted: Wanted, change: Event) -> None:
    for line, found in wanted.items():
        for origin in found:
            origin.change, origin.line = change, line


def _note_place(wanted: Wanted, before: Lines, change: Event) -> None:
    for line, found in wanted.items():
        for origin in found:
            origin.earliest = old_path(change), before, line, change


def _carry(wanted: Wanted, source: list[int | None], change: Event | None, reshaped: Iterable[int]) -> Wanted:
    """Take the lines that have a source out of `wanted`, and return them under their older numbers."""
    carried: Wanted = {}
    noted = wanted.keys() & reshaped
    for line in list(wanted):
        if (old := source[line]) is not None:
            for origin in wanted[line]:
                origin.reshaped += [change] if change and line in noted else []
            carried.setdefault(old, []).extend(wanted.pop(line))
    return carried


def _find(strand: _Strand, older: Lines) -> Wanted:
    """A line that was lost from sight counts as found again only within a block that is more than chance."""
    if not strand.wanted or (strand.lost and set(older).isdisjoint(strand.lines[line] for line in strand.wanted)):
        return {}
    found = match(older, strand.lines)
    source = found.source
    if strand.lost:
        source = [
            old if n in strand.wanted and _is_anchored(strand, found, n) else None for n, old in enumerate(source)
        ]
    return _carry(strand.wanted, source, None, ())


def _is_anchored(strand: _Strand, found: Match, line: int) -> bool:
    old = found.source[line]
    near = range(max(0, line - _BLOCK), min(len(strand.lines), line + _BLOCK + 1))
    block = [n for n in near if old is not None and found.source[n] == old + n - line]
    own = [strand.lines[n] for n in block if n in strand.wanted and abs(n - line) <= 3]
    return weight(own) > 2 and weight(strand.lines[n] for n in block) >= min(WITHIN_FILE, weight(strand.lines[:50]))
