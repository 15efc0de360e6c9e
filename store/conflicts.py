"""Whether a new decision repeats or contradicts one on record."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from decisis.store import scope, words
from decisis.store.decision import Decision
from decisis.store.index import Index
from decisis.store.related import sharing_words

DUPLICATE = 0.85
SAME_SUBJECT = 0.5
_REFUSAL = re.compile(r"\b(?:not?|never|don.?t|avoid|stop|instead of|rather than|over)\b([^.,;]*)", re.IGNORECASE)
_REFUSED = re.compile(r"(?:^|[.,;])([^.,;]*)\b(?:rejected|banned|forbidden|ruled out)\b", re.IGNORECASE)
_PICKS = "uses?|using|with|via|prefer|choose|chose"
_OPPOSITES = ("enable disable", "allow forbid", "allow deny", "allow disallow", "include exclude", "required optional")


class Match(NamedTuple):
    decision: Decision
    kind: str  # "duplicate" or "conflict"
    similarity: float
    why: str


def compare(index: Index, text: str, paths: list[str]) -> list[Match]:
    found = (_relation(text, other) for other in sharing_words(index, text, 12) if _overlap(index, paths, other))
    return sorted((match for match in found if match), key=lambda match: -match.similarity)[:5]


def _overlap(index: Index, paths: list[str], other: Decision) -> bool:
    root = index.store.root
    pairs = [(mine, theirs) for mine in paths or [""] for theirs in other.patterns(root)]
    return other.locked or any(scope.covers(a, b, root) or scope.covers(b, a, root) for a, b in pairs)


def _relation(text: str, other: Decision) -> Match | None:
    mine, theirs = set(_stems(text)), set(_stems(other.text))
    shared = mine & theirs
    if banned := _banned_choice(text, other):
        return Match(other, "conflict", _similarity(mine, theirs), f"its rules forbid {banned}")
    if not shared:
        return None
    similarity = _similarity(mine, theirs)
    overlap = len(shared) / min(len(mine), len(theirs))
    if len(shared) == 1 and overlap < SAME_SUBJECT:
        return None
    i_refuse, they_refuse = _refused(text), _refused(other.text)
    i_want, they_want = mine - i_refuse, theirs - they_refuse
    they_refuse |= (_refused(other.context) | set(_stems(" ".join(other.alternatives)))) - they_want

    def conflict(why: str) -> Match:
        return Match(other, "conflict", similarity, why)

    if i_want & they_refuse and (len(shared) > 1 or overlap >= SAME_SUBJECT):
        return conflict(f"it rejected {_spelled(text, i_want & they_refuse)}")
    if i_refuse & they_want and overlap >= SAME_SUBJECT and not i_refuse & they_refuse:
        return conflict(f"it asks for {_spelled(text, i_refuse & they_want)}")
    added, dropped = i_want - theirs, they_want - mine
    if _swapped(text, other.text, added, dropped, len(shared)):
        return conflict(f"it says {_spelled(other.text, dropped)} where this says {_spelled(text, added)}")
    if similarity >= DUPLICATE or (overlap == 1 and len(shared) >= 3):
        return Match(other, "duplicate", similarity, "it says nearly the same")
    return None


def _similarity(mine: set[str], theirs: set[str]) -> float:
    return round(fuzz.token_sort_ratio(" ".join(mine), " ".join(theirs)) / 100, 2)


def _banned_choice(text: str, other: Decision) -> str | None:
    """A term that the text picks and a lock's rule forbids."""
    if not (other.locked and other.bans):
        return None
    wanted, picked = set(_stems(text)) - _refused(text), _choice(text)
    for term, near in other.bans:
        roots = set(_stems(term))
        if roots <= wanted and roots & picked and (not near or wanted.intersection(_stems(near))):
            return term
    return None


def _swapped(text: str, other: str, added: set[str], dropped: set[str], shared: int) -> bool:
    """Whether two texts on one subject differ in what they choose for it."""
    if not (0 < len(added) <= 2 and 0 < len(dropped) <= 2):
        return False
    if any(added | dropped == set(words.stems(pair)) for pair in _OPPOSITES):
        return True
    new, old = " ".join(sorted(added)), " ".join(sorted(dropped))
    numbers = all(any(word[0].isdigit() for word in side) for side in (added, dropped))
    if fuzz.ratio(new, old) >= 80 or (not numbers and (new.startswith(old) or old.startswith(new))):
        return False  # two spellings of one name
    if shared < 2:  # one word makes a subject only where nothing but the choice differs
        return added <= _choice(text, _PICKS) and dropped <= _choice(other, _PICKS)
    return numbers or bool(_choice(text) & added or _choice(other) & dropped)


def _whole_names(text: str) -> str:
    """`PostgreSQL` and `MySQL` are one word each, and share none."""
    return re.sub(r"\b[A-Z]\w+", lambda name: name[0].lower(), text)


@lru_cache(64)  # the new text is set against a dozen others
def _stems(text: str) -> tuple[str, ...]:
    return tuple(words.stems(_whole_names(text)))


def _refused(text: str) -> set[str]:
    """The roots that a text turns down. In "no md5 for passwords", only the first part is."""
    spans = _REFUSAL.findall(text) + _REFUSED.findall(text)
    return {root for span in spans for root in _stems(re.split(r" (?:for|in|on|to|when|because) ", span)[0])}


def _choice(text: str, leads: str = f"{_PICKS}|to|as|in") -> set[str]:
    """The roots of what a text picks."""
    picked = re.findall(rf"\b(?:{leads}) (\S+)", text, re.IGNORECASE)
    return set(_stems(" ".join(picked)))


def _spelled(text: str, roots: set[str]) -> str:
    return " ".join(dict.fromkeys(word for word in words.split(_whole_names(text)) if words.stem(word) in roots))
