"""Three-way merging of ordered, named things. Light enough for the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeVar

    Key = TypeVar("Key")


def in_order(base: Iterable[Key], one: Iterable[Key], other: Iterable[Key]) -> list[Key]:
    """All that either side has, each after what it followed there. A side that reordered them sets the order."""
    was, first, second = (dict.fromkeys(keys) for keys in (base, one, other))
    kept = [[key for key in keys if key in was and key in first and key in second] for keys in (was, first, second)]
    if kept[0] == kept[1] != kept[2]:
        first, second = second, first
    waiting: list[Key] = []
    following: dict[Key, list[Key]] = {}
    run = waiting
    for key in second:
        if key in first:
            run = following[key] = []
        else:
            run.append(key)
    merged: list[Key] = []
    for key in first:
        if key in second:
            merged += waiting
            waiting = following[key]
        merged.append(key)
    return merged + waiting


def merged_list(base: list[Key], one: list[Key], other: list[Key]) -> list[Key]:
    """With what either side added, and without what either removed."""
    removed = set(base) - (set(one) & set(other))
    return [item for item in in_order(base, one, other) if item not in removed]


def joined(one: str, other: str) -> str:
    """Two wordings of one thing, as a text that says both."""
    if one in other or other in one:
        return max(one, other, key=len)
    return f"{one}{'' if one.endswith(('.', '!', '?', '。')) else '.'} Also: {other}"
