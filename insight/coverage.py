"""What protects each file, against how often agents edit it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from decisis.store import scope
from decisis.store.events import Events
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.notes.cards import read_cards
from decisis.store.notes.fences import read_fences
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.tree import WorkTree

KINDS = ("lock", "decision", "fence", "card")  # "decision" is one that stops no edit
MOST_CHANGES = 50_000  # the newest, so that a long ledger costs no more


class Cover(NamedTuple):
    kind: str
    id: str
    text: str


@dataclass
class Place:
    """A file, or a folder with the sums of its files."""

    path: str
    edits: int = 0
    bare_edits: int = 0  # of files that nothing covers
    files: int = 0
    covered: Counter[str] = field(default_factory=Counter)  # files, by kind of cover
    covers: dict[Cover, None] = field(default_factory=dict)
    children: dict[str, Place] = field(default_factory=dict)

    def ordered(self) -> list[Place]:
        """Where attention is due first."""
        return sorted(self.children.values(), key=lambda p: (-p.bare_edits, -p.edits, not p.children, p.path))

    def leaves(self) -> Iterator[Place]:
        for child in self.children.values():
            yield from child.leaves() if child.children else (child,)


def coverage(store: Store, names: list[str] | None = None, progress: Progress = lambda _: None) -> Place:
    """The project's folder. A decision that names no file is left out, since it would mark them all."""
    patterns: dict[str, dict[str, list[Cover]]] = defaultdict(lambda: defaultdict(list))
    for pattern, cover in _covers(store):
        if pattern := scope.tidy(pattern, store.root):
            patterns[scope.fixed_part(pattern)][pattern].append(cover)
    edits, root = _edits(store, progress), Place("")
    for name in WorkTree(store).names() if names is None else names:
        parts, chain = name.split("/"), [root]
        for depth, part in enumerate(parts, 1):
            if part not in chain[-1].children:
                chain[-1].children[part] = Place("/".join(parts[:depth]))
            chain.append(chain[-1].children[part])
        near = (each for place in chain for each in patterns.get(place.path, {}).items())
        covers = {c: None for pattern, found in near if scope.covers(pattern, name, store.root) for c in found}
        kinds = {cover.kind for cover in covers}
        for place in chain:
            place.files += 1
            place.edits += edits.get(name, 0)
            place.bare_edits += 0 if covers else edits.get(name, 0)
            place.covered.update(kinds)
            place.covers |= covers
    return root


def _covers(store: Store) -> Iterator[tuple[str, Cover]]:
    with open_index(store) as index:
        for decision in index.newest():
            cover = Cover(
                "lock" if decision.binding and decision.rules != [] else "decision", decision.id, decision.text
            )
            yield from ((pattern, cover) for pattern in decision.paths)
    yield from ((f.path, Cover("fence", f.target, f.why)) for f in read_fences(store)[0] if f.why)
    for card in read_cards(store)[0]:
        for pattern in [*card.applies_to, *(pointer.path for pointer in card.start)]:
            yield pattern, Cover("card", card.path, card.title)


def _edits(store: Store, progress: Progress) -> dict[str, int]:
    newest = "SELECT path FROM events WHERE kind = 'change' AND +agent != ? ORDER BY at DESC LIMIT ?"
    with Events(store, progress) as events:
        return dict(events.rows(f"SELECT path, count(*) FROM ({newest}) GROUP BY 1", (PERSON.name, MOST_CHANGES)))
