"""Whose a path is, where a subproject, a submodule or a worktree lies inside the project.

The guard asks only the nearest memory above a file, so what is recorded further out would guard nothing.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cache, partial

from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.project import Store, find_store
from decisis.store.readable import readable


def owner_of(store: Store, paths: list[str]) -> tuple[Store, list[str]]:
    """The project that answers for these paths, and the paths as that one takes them."""
    names = scope.normalise(store, paths)
    inner = [_inner(store, scope.fixed_part(name)) for name in names]
    if not (owner := next(filter(None, inner), None)):
        return store, paths
    if any(other is None or other.root != owner.root for other in inner):
        folder = store.relative(owner.root)
        raise Invalid(f"{folder}/ is a project of its own; record one decision for its files, and one for the others.")
    return readable(owner), [store.absolute(name) for name in names]


def handed_over(store: Store, owner: Store) -> list[str]:
    """What to tell whoever recorded a decision, since they will not find it where they are."""
    folder = store.relative(owner.root)
    return [f"It went to the memory of {folder}/, which is a project of its own; look for it there."] if folder else []


def require_own(store: Store, names: list[str]) -> None:
    for name in names:
        if owner := _inner(store, scope.fixed_part(name)):
            raise Invalid(f"{name} belongs to the project in {store.relative(owner.root)}/; run the command there.")


def shadowed(store: Store, locks: Iterable[Decision]) -> list[tuple[Decision, str]]:
    """Each lock on a path that an inner project has since taken over, with a sentence that says so."""
    inner, found = cache(partial(_inner, store)), []
    for lock in locks:
        for name in lock.patterns(store.root):
            fixed = scope.fixed_part(name)
            if owner := inner(fixed if os.path.isdir(store.absolute(fixed)) else fixed.rpartition("/")[0]):
                place = f"{store.relative(owner.root)}/ is a project of its own"
                found.append((lock, f"The lock {lock.id} does not guard {name}, since {place}; record it there."))
    return found


def _inner(store: Store, name: str) -> Store | None:
    owner = find_store(store.absolute(name)) if name else None
    return owner if owner and store.relative(owner.root) else None
