"""Merging two versions of the roadmap, phase by phase and field by field."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from ruamel.yaml.comments import CommentedMap

from decisis.store.decision import texts
from decisis.store.merge.lists import in_order, joined, merged_list
from decisis.store.merge.markers import REMARK
from decisis.store.roadmap import DISPUTED, PLACES, Phase, handle, meant, number_of
from decisis.store.roadmap_file import Board
from decisis.store.spelling import folded

Key = tuple[str, str]  # a phase's number and name, as the ancestor had them
Side = dict[Key, tuple[str, CommentedMap]]
# From the most cautious. Work that one side thinks open stays open.
_STATES = ("blocked", "in_progress", "pending", "deferred", "completed")
_PRIORITIES = ("high", "medium", "low")
_PROSE = ("description", "goal", "next_action", "blocker", "reason", "tests")
_LISTS = ("depends_on", "files", "key_decisions", "open_changesets", DISPUTED)
_UNSPOKEN = ("started", "completed", "deferred_date", "goal", "phase", "project", "version")  # nobody's own words


def merge_roadmaps(base: str | None, one: str, other: str) -> str:
    """Without `base`, nothing counts as removed. Each true clash is noted in its phase, under `DISPUTED`."""
    old, board, theirs = (Board(_without_empty_repeats(text or "")) for text in (base, one, other))
    was = _keyed(old, {})
    sides = was, _keyed(board, was), _keyed(theirs, was)
    orders = {p: in_order(*([k for k, (at, _) in side.items() if at == p] for side in sides)) for p in PLACES}
    _tell_twins_apart(sides)
    merged = {key: phase for key in sides[1] | sides[2] if (phase := _phase(*(side.get(key) for side in sides)))}
    for place, keys in orders.items():
        board.places[place] = [merged[key][1] for key in keys if key in merged and merged[key][0] == place]
    _keep_one_current(board)
    notes = _merge_fields(old.document, board.document, theirs.document, skipped=(*PLACES.values(),))
    for owner in board.comments | theirs.comments:
        lines = [side.comments.get(owner, []) for side in (old, board, theirs)]
        if lines[2] != lines[0]:
            board.comments[owner] = lines[2] if lines[1] in (lines[0], lines[2]) else merged_list(*lines)
    board.comments["end"] = [*board.comments.get("end", []), *(f"# {REMARK} {note}." for note in notes)]
    return board.text()


def _without_empty_repeats(text: str) -> str:
    """One side of the markers may hold `deferred: []` beside the list that git took from the other."""
    for key in PLACES.values():
        if len(re.findall(rf"(?m)^{key}:", text)) > 1:
            text = re.sub(rf"(?m)^{key}: *(?:\[\]|\{{\}})\n", "", text, count=1)
    return text


def _keyed(board: Board, was: Side) -> Side:
    """A phase is the ancestor's if it keeps its number, or else its name. Two new ones need both to be the same."""
    keys = {id(entry): (folded(number_of(entry)), folded(Phase(place, entry).name)) for place, entry in board.entries}
    for part in (0, 1):
        free = was.keys() - set(keys.values())
        for identity, own in keys.items():
            if own not in was and len(found := [key for key in free if key[part] == own[part]]) == 1:
                keys[identity] = found[0]
                free.remove(found[0])
    side: Side = {}
    for place, entry in board.entries:
        key = keys[id(entry)]
        # Git leaves a phase twice, and does not stop, where the sides moved it to different places.
        side[key] = _phase(None, side.get(key), (place, entry)) or (place, entry)
    return side


def _tell_twins_apart(sides: tuple[Side, ...]) -> None:
    """Both phases keep their number, so a dependency on one of them comes to name it too."""
    numbers = Counter(folded(number_of(entry)) for _, entry in (sides[1] | sides[2]).values())
    for entries in ([entry for _, entry in side.values()] for side in sides):
        for entry in entries:
            needs = texts(entry.get("depends_on"))
            found = [meant(need, entries) for need in needs]
            exact = [
                handle(one[0]) if len(one) == 1 and numbers[folded(need)] > 1 else need
                for need, one in zip(needs, found, strict=True)
            ]
            if exact != needs:
                entry["depends_on"] = exact


def _phase(*versions: tuple[str, CommentedMap] | None) -> tuple[str, CommentedMap] | None:
    was, one, other = versions
    if not (one and other):
        only = one or other
        if only and was:
            if only == was:
                return None
            _dispute(only[1], ["one side removed it and the other changed it, so it is kept"])
        return only
    before, first, second = (version and (version[0], _state(*version)) for version in versions)
    kept, lost = (one, other) if second == before else (other, one) if first == before else _cautious(one, other)
    notes = []
    if before not in (first, second) and _state(*kept) != _state(*lost) and not _passed_through(kept, lost):
        notes.append(f"it is {_state(*kept)}, and the other side had it {_state(*lost)}")
    ancestor = was[1] if was else CommentedMap()
    notes += _merge_fields(ancestor, kept[1], lost[1], skipped=("status",))
    _dispute(kept[1], notes)
    return kept


def _state(place: str, entry: CommentedMap) -> str:
    return place if place in ("deferred", "completed") else Phase(place, entry).status


def _cautious(*versions: tuple[str, CommentedMap]) -> list[tuple[str, CommentedMap]]:
    def rank(version: tuple[str, CommentedMap]) -> tuple[int, bool]:
        state = _state(*version)
        return _STATES.index(state) if state in _STATES else 0, version[0] != "current"

    ranked = sorted(versions, key=rank)
    return ranked[::-1] if _passed_through(*ranked[::-1]) else ranked


def _passed_through(later: tuple[str, CommentedMap], earlier: tuple[str, CommentedMap]) -> bool:
    """Starting a phase is on the way to finishing it, and a phase becomes current by itself."""
    steps = ("completed", "in_progress"), ("completed", "pending"), ("in_progress", "pending")
    return earlier[0] == "current" and (_state(*later), _state(*earlier)) in steps


def _merge_fields(was: CommentedMap, into: CommentedMap, other: CommentedMap, skipped: tuple[str, ...]) -> list[str]:
    notes: list[str] = []
    order = in_order(was, into, other)
    for key in (key for key in order if key not in skipped):
        before, first, second = (entry.get(key) for entry in (was, into, other))
        if second != before and second != first:
            value = second if first == before else _clash(key, before, first, second, notes)
            if value is None:
                into.pop(key, None)
            elif key in into:
                into[key] = value
            else:
                into.insert(sum(earlier in into for earlier in order[: order.index(key)]), key, value)
        if key in into and key in other.ca.items and _aside(into, key) == _aside(was, key):
            into.ca.items[key] = other.ca.items[key]
    return notes


def _aside(entry: CommentedMap, key: str) -> list[str]:
    return [getattr(token, "value", "") for token in entry.ca.items.get(key, ()) if token]


def _clash(key: str, before: Any, one: Any, other: Any, notes: list[str]) -> Any:
    if key in _LISTS:
        spelled = {str(item).strip(): item for value in (other, one) if isinstance(value, list) for item in value}
        return [spelled.get(item, item) for item in merged_list(*map(texts, (before, one, other)))] or None
    if one is None or other is None:
        return other if one is None else one
    if key in _PROSE:
        kept, note = joined(*sorted((str(one), str(other)))), f"both sides changed {key}, and both texts are kept"
    else:
        kept, lost = sorted((one, other), key=lambda v: (_PRIORITIES.index(v) if v in _PRIORITIES else 3, str(v)))
        note = f"{key} is {str(kept)!r}, and the other side had {str(lost)!r}"
    notes += [] if key in _UNSPOKEN else [note]
    return kept


def _keep_one_current(board: Board) -> None:
    if board.places["current"][1:]:
        (_, kept), (_, other) = _cautious(*(("current", entry) for entry in board.places["current"]))
        if _state("current", other) != "pending":
            _dispute(other, [f"both it and phase {handle(kept)} were current, so it heads the queue"])
        other["status"] = "pending"
        board.places["current"] = [kept]
        board.places["upcoming"].insert(0, other)


def _dispute(entry: CommentedMap, notes: list[str]) -> None:
    if notes:
        entry[DISPUTED] = list(dict.fromkeys([*texts(entry.get(DISPUTED)), *notes]))
