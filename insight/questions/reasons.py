"""The decisions and fences behind a line."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING

from decisis.insight.fences.spans import spans_of
from decisis.insight.questions.lines import Lines
from decisis.insight.questions.mentions import words_of
from decisis.store.decision import Decision
from decisis.store.events import Events
from decisis.store.indexer import open_index
from decisis.store.notes.fences import Fence, read_fences
from decisis.store.project import Store
from decisis.store.scope import covers
from decisis.store.words import stems

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_MOST = 3
# How a decision bears on a line, strongest first.
_NAMED, _SAME_TURN = "the prompt names it", "recorded in answer to the same prompt"
_RULED, _GOVERNS = "its rules name this code", "it governs this file"
_LINKS = (_NAMED, _SAME_TURN, _RULED, _GOVERNS)


@dataclass(frozen=True)
class Reason:
    id: str
    decision: str
    context: str
    status: str
    locked: bool
    link: str


def decisions_behind(
    store: Store, events: Events, path: str, lines: Lines, line: int, prompt: Event | None
) -> list[Reason]:
    """The likeliest first. `line` counts from 1."""
    asked = words_of(events, prompt)
    with open_index(store) as index:
        governing = [d for d in index.governing(path) if _covers(lines, line, d.symbol)]
        links = {
            d.id: (d, _RULED if _shared(" ".join(d.rules or ()), lines[line - 1]) else _GOVERNS) for d in governing
        }
        for decision in (d for name in _recorded(events, prompt) for d in index.select("WHERE id = ?", (name,))):
            if decision.governs(path, index.store.root) and _covers(lines, line, decision.symbol):
                links[decision.id] = decision, _SAME_TURN
        for name in {word.strip(".,:;()[]`'\"") for word in asked.split() if word.lstrip("([`'\"")[:1] == "D"}:
            links.update({d.id: (d, _NAMED) for d in index.select("WHERE id = ?", (name,))})

    def rank(pair: tuple[Decision, str]) -> tuple[int, bool, int]:
        decision, link = pair
        shared = _shared(f"{decision.text} {decision.context}", f"{lines[line - 1]} {asked[:2000]}")
        return _LINKS.index(link), not decision.paths, -shared

    newest = sorted(links.values(), key=lambda pair: pair[0].created, reverse=True)
    ranked = sorted(newest, key=rank)
    # A lock on the whole project governs every line, and so explains only those that it speaks of.
    ranked = [pair for pair in ranked if pair[0].paths or pair[1] != _GOVERNS or rank(pair)[2]]
    return [Reason(d.id, d.text, d.context, d.status, d.locked, link) for d, link in ranked[:_MOST]]


def fence_around(store: Store, path: str, lines: Lines, line: int) -> Fence | None:
    """The narrowest one with a reason."""
    fences = [f for f in read_fences(store)[0] if f.why and covers(f.path, path, store.root)]
    return max((f for f in fences if _covers(lines, line, f.symbol)), key=lambda f: bool(f.symbol), default=None)


def _recorded(events: Events, prompt: Event | None) -> list[str]:
    found = events.find(kinds=["decision"], cause=prompt["id"]) if prompt else ()
    own = events.find(kinds=["decision", "prompt"], session=prompt["session"], after=prompt, limit=20) if prompt else ()
    turn = [*found, *takewhile(lambda event: event["kind"] == "decision", own)]
    return [name for event in turn for name in event["data"].get("decisions", ())]


def _covers(lines: Lines, line: int, symbol: str) -> bool:
    """A symbol that the file does not have leaves the whole file covered."""
    spans = spans_of("\n".join(lines), symbol)
    return not spans or any(first <= line <= last for first, last in spans)


def _shared(one: str, other: str) -> int:
    return len(set(stems(one)) & set(stems(other)))
