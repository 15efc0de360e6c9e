"""Which amendments of one record were written after which, from their content alone."""

from __future__ import annotations

from heapq import heappop, heappush

from decisis.store.log import canonical, uid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.log import Line

_LAST = "\U0010ffff"


def in_order(amendments: list[Line]) -> tuple[list[Line], list[set[int]]]:
    """The lines, each after those that it follows, and for each the places of those that it follows directly.

    Ours name them in `_follows`, whatever the clocks said. Any other line follows all that have an earlier time.
    """
    lines = sorted(amendments, key=uid)
    places: dict[str, list[int]] = {}
    for i, line in enumerate(lines):
        places.setdefault(uid(line), []).append(i)
    for twins in (twins for twins in places.values() if len(twins) > 1):
        lines[twins[0] : twins[-1] + 1] = sorted((lines[i] for i in twins), key=canonical)
    named = [{j for name in _follows(line) or () for j in places.get(str(name), ())} for line in lines]
    times = _times(lines, named)
    order = _sorted(times, named)
    rank = {i: place for place, i in enumerate(order)}
    pasts: list[set[int]] = []
    heads: set[int] = set()
    earlier: set[int] = set()
    for place, i in enumerate(order):
        if place and times[i] != times[order[place - 1]]:
            earlier = heads
        pasts.append(earlier if _follows(lines[i]) is None else {rank[j] for j in named[i] if rank[j] < place})
        heads = heads - pasts[-1] | {place}
    return [lines[i] for i in order], pasts


def _follows(line: Line) -> list[object] | None:
    names = line.get("_follows")
    return names if isinstance(names, list) else None


def _times(lines: list[Line], named: list[set[int]]) -> list[str]:
    """A line with no time is the latest, until one with a time names it."""
    times = [str(line.get("ts") or _LAST) for line in lines]
    for i, past in enumerate(named):
        for j in past:
            if lines[i].get("ts") and not lines[j].get("ts"):
                times[j] = min(times[j], times[i])
    return times


def _sorted(times: list[str], named: list[set[int]]) -> list[int]:
    """By time, except that a line waits for those that it names. Lines that name each other come last."""
    waits = [len(past) for past in named]
    followers: list[list[int]] = [[] for _ in named]
    for i, past in enumerate(named):
        for j in past:
            followers[j].append(i)
    ready = sorted((time, False, i) for i, time in enumerate(times) if not waits[i])
    order = []
    while ready:
        order.append(heappop(ready)[2])
        for i in followers[order[-1]]:
            waits[i] -= 1
            if not waits[i]:
                heappush(ready, (times[i], True, i))
    return order + sorted((i for i, left in enumerate(waits) if left), key=times.__getitem__)
