"""Looking for a line's writer in every chain held here: this clone's, and those that were pulled.

Each chain is followed by content alone, so it does not matter how git brought the line here, or whether the commits
that first had it still exist. Where several chains show it being written, the likeliest is taken.
"""

from __future__ import annotations

import re
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

from decisis.insight.questions.lines import Lines, weight
from decisis.insight.questions.mentions import Mention, mention
from decisis.insight.questions.origins import Origin, origins
from decisis.insight.questions.past import Past
from decisis.insight.questions.versions import order
from decisis.store.chains import pulled_chains
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_NEAR = 4  # lines each way
_DISTINCT = 16  # letters and digits, with which a line is recognised without its neighbours
_MOST_PLACES = 5  # files through which a line is followed from one chain into another
_MOST_SHOWN = 5
_BRINGS_WORK = r"\bgit\b[^|;&\n]*\b(merge|pull|rebase|cherry-pick|apply|am|checkout|restore)\b|\bgh pr\b"


@dataclass
class Written:
    """`origin` is in the chain that `past` reads. `reshaped` is from any chain, oldest first."""

    past: Past
    origin: Origin
    reshaped: list[Mention] = field(default_factory=list)


class Team(ExitStack):
    """Every chain, open for a `with` block."""

    def __init__(self, store: Store, progress: Progress = lambda _: None) -> None:
        super().__init__()
        self.store, self.progress = store, progress

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            ledgers = (self.store, *pulled_chains(self.store))
            self.pasts = [Past(stack.enter_context(Events(ledger, self.progress))) for ledger in ledgers]
            self.own = self.pasts[0]
            self.push(stack.pop_all())
        return self

    def writer(self, path: str, lines: Lines, line: int, before: Event | None = None) -> Written:
        """Of a line in the version that `path` has now, or had just `before` an event of any chain."""
        places = [(path, lines, line, before)]
        claims: list[tuple[int, Written]] = []
        moves: list[tuple[Past, Event]] = []
        for name, version, place, until in places:
            for past in self.pasts:
                origin = _before_merge(past, origins(past, name, version, [place], until)[place])
                if not origin.change:
                    moves += [(past, change) for change in origin.reshaped]
                elif (fit := self._fit(past, origin, version, place)) is not None:
                    claims.append((fit, Written(past, origin)))
                # One clone's agent may have moved the line out of the file in which another's wrote it.
                earlier = origin.earliest if len(self.pasts) > 1 and not origin.change else None
                if earlier and len(places) < _MOST_PLACES and all(earlier[0] != known[0] for known in places):
                    places.append(earlier)
        if not claims:
            return Written(self.own, Origin())
        found = claims[0][1] if len(claims) == 1 else max(claims, key=lambda claim: _rank(*claim))[1]
        since = found.origin.change["at"] if found.origin.change else ""
        moves = [(found.past, change) for change in found.origin.reshaped] + [m for m in moves if m[1]["at"] > since]
        once = {change["id"]: (past, change) for past, change in moves}
        latest = sorted(once.values(), key=lambda move: order(move[1]))[-_MOST_SHOWN:]
        found.reshaped = [mention(past.events, change) for past, change in latest]
        return found

    def _fit(self, past: Past, origin: Origin, lines: Lines, line: int) -> int | None:
        """How much of what stands around the line stood around it when it was written. None if that is mere chance."""
        after = past.lines(origin.change, "after") if origin.change and len(self.pasts) > 1 else None
        if after is None:
            return 0
        kept = _neighbours_kept(past, origin, after, lines, line)
        sure = not past.is_pulled or origin.reshaped or after == lines or _is_recognised(past, origin, after, kept)
        return len(kept) if sure else None


def _before_merge(past: Past, origin: Origin) -> Origin:
    """A squash looks like typing, but the same chain may show the line being written on the branch that it took in."""
    merge = origin.change
    found = merge and not _is_author(past, merge) and past.match(merge)
    if not (merge and found) or found.source[origin.line] is not None:
        return origin
    lines = past.lines(merge, "after") or ()
    earlier = origins(past, merge["data"]["path"], lines, [origin.line], merge)[origin.line]
    after = earlier.change and _is_author(past, earlier.change) and past.lines(earlier.change, "after")
    if not after or not _is_recognised(
        past, earlier, after, _neighbours_kept(past, earlier, after, lines, origin.line)
    ):
        return origin
    return replace(earlier, reshaped=origin.reshaped + earlier.reshaped)


def _is_author(past: Past, change: Event) -> bool:
    """False where nobody is known, or an agent only had git bring the work in."""
    call = past.events.causes(change)[:1] if change["data"].get("via") == "shell" else []
    fetched = any(re.search(_BRINGS_WORK, str(past.events.content(one).get("command"))[:2000]) for one in call)
    return change["agent"] != "unknown" and not fetched


def _neighbours_kept(past: Past, origin: Origin, after: Lines, lines: Lines, line: int) -> set[int]:
    source = past.compare(after, lines).source
    stayed = {source[n] for n in _around(lines, line)}
    return {n for n in _around(after, origin.line) if n in stayed}


def _is_recognised(past: Past, origin: Origin, after: Lines, kept: set[int]) -> bool:
    """Much that a teammate's chain holds never reaches this clone, so a common line needs more than its own text:
    the line above it, one that was written with it, or, if it was written alone, any neighbour."""
    around, found = _around(after, origin.line), origin.change and past.match(origin.change)
    fellows = {n for n in around if found and found.source[n] is None}
    above = [n for n in around if n < origin.line][-1:]
    return weight([after[origin.line]]) >= _DISTINCT or bool(kept & {*above, *(fellows or around)})


def _around(lines: Lines, line: int) -> list[int]:
    """The neighbours that have words."""
    near = range(max(0, line - _NEAR), min(len(lines), line + _NEAR + 1))
    return [n for n in near if n != line and weight([lines[n]])]


def _rank(fit: int, found: Written) -> tuple[bool, int, str]:
    """Of two that fit alike, the later wrote the line again after it had gone."""
    change = found.origin.change or {}
    return _is_author(found.past, change), fit, change["at"]
