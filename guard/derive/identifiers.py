"""The names in the code that a decision governs, by which a task worded differently can still find it."""

from __future__ import annotations

import os
import re

from decisis.store import scope
from decisis.store.redact import is_secret_file, redact
from decisis.store.words import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from decisis.store.decision import Decision
    from decisis.store.tree import WorkTree

MOST = 60
_MOST_FILES = 4
_MOST_ENTRIES = 200  # looked at in search of those files
_MOST_CHARACTERS = 200_000
_WHOLE_FILE = 60  # lines. Of a longer file, only the surroundings of what the decision mentions are its subject
_BEFORE, _AFTER, _PLACES = 6, 14, 3
_KEYWORDS = frozenset(
    """and any args async await bool boolean break case catch char class const continue def default defer del dict
    elif else end enum err error except export exports extends false final finally float fmt for from func function
    impl implements import include int interface len let list long map match mod module mut new nil none not null
    number object option override package pass print private protected pub public raise range require result return
    self some static str string struct super switch the this throw throws true try type undefined use using val var
    vec void while with yield""".split()
)


def governed_identifiers(decision: Decision, tree: WorkTree) -> list[str]:
    """At most `MOST`, the nearest to its subject first. A decision on the whole project has none."""
    about = set(stems(" ".join([decision.text, *(decision.rules or ())])))
    found: list[str] = []
    for name in _files(decision, tree):
        found += identifiers_in(tree.read(name) or "", about, decision.symbol)
    return list(dict.fromkeys(found))[:MOST]


def identifiers_in(text: str, about: set[str], symbol: str = "") -> list[str]:
    """The names in a short file, or around the lines of a long one that have `symbol` or the roots in `about`."""
    lines = redact(text[:_MOST_CHARACTERS]).split("\n")
    if len(lines) > _WHOLE_FILE:
        places = _places(lines, about, symbol.replace("::", ".").rpartition(".")[2])
        lines = [line for at in places for line in lines[max(0, at - _BEFORE) : at + _AFTER]]
    # What stands in quotes or after a setting's name may be a secret, and these names are stored.
    code = re.sub(r"\"[^\"\n]{24,}\"|'[^'\n]{24,}'", "", "\n".join(line[:200] for line in lines))
    names = re.findall(r"(?<![\w\[])[A-Za-z][A-Za-z_]{2,38}\d{0,3}\b", code)
    return [name for name in dict.fromkeys(names) if name.lower() not in _KEYWORDS][:MOST]


def _places(lines: list[str], about: set[str], symbol: str) -> list[int]:
    roots = sorted((root for root in about if len(root) > 2), key=lambda root: (-len(root), root))[:12]
    lowered = [line.lower() for line in lines]
    scores: dict[int, float] = {}
    for word, worth in [*((root, 1) for root in roots), *([(symbol.lower(), 10)] if symbol else [])]:
        hits = [at for at, line in enumerate(lowered) if word in line]
        for at in hits:
            scores[at] = scores.get(at, 0) + worth / len(hits) ** 0.5
    return sorted(scores, key=lambda at: (-scores[at], at))[:_PLACES]


def _files(decision: Decision, tree: WorkTree) -> list[str]:
    """The files that it names. A folder or a pattern counts only if it is small: a large one has no single subject."""
    root = tree.store.root
    found: list[str] = []
    for pattern in filter(None, decision.patterns(root)[:_MOST_FILES]):
        if os.path.isfile(tree.store.absolute(pattern)):
            found.append(pattern)
        elif _is_small(tree.store.absolute(scope.fixed_part(pattern))):
            names = tree.names(pattern)
            found += names if len(names) <= _MOST_FILES else []
    return [name for name in found if not is_secret_file(name)][:_MOST_FILES]


def _is_small(folder: str) -> bool:
    return not any(count > _MOST_ENTRIES for count, _ in enumerate(_entries(folder)))


def _entries(folder: str) -> Iterator[str]:
    for _, folders, files in os.walk(folder):
        yield from folders + files
