"""Finding, moving and filling in the entries of a roadmap that is being changed."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

from ruamel.yaml.comments import CommentedMap

from decisis.store import clock
from decisis.store.errors import Invalid, NotFound
from decisis.store.index import storable
from decisis.store.redact import redact_all
from decisis.store.roadmap import OPENING, Phase, handle, meant, number_of, same_number
from decisis.store.roadmap_file import FIELDS, Board

STATUSES = ("pending", "in_progress", "blocked")
PRIORITIES = ("high", "medium", "low")


def holds(board: Board, number: object) -> bool:
    return any(same_number(number_of(entry), number) for _, entry in board.entries)


def find(board: Board, number: object) -> tuple[str, CommentedMap]:
    found = meant(number, [entry for _, entry in board.entries])
    if not found:
        raise NotFound(f"The roadmap has no phase {number}; `decisis roadmap` lists them.")
    if len(names := dict.fromkeys(f'"{handle(entry)}"' for entry in found)) > 1:
        raise Invalid(f"Several phases have the number {number}; name one as {' or '.join(names)}.")
    return next(pair for pair in board.entries if pair[1] is found[0])


def take(board: Board, number: object) -> CommentedMap:
    return _lifted(board, *find(board, number))


def _lifted(board: Board, place: str, entry: CommentedMap) -> CommentedMap:
    board.places[place] = [other for other in board.places[place] if other is not entry]
    if "phase" not in entry or "number" not in entry:  # Codevira reads one in some places and the other elsewhere
        entry["phase"] = entry["number"] = entry.get("number", entry.get("phase"))
    return entry


def new_entry(board: Board, number: object, name: str) -> CommentedMap:
    text = " ".join(storable(str(number)).split())
    if not (text and name.strip()) or len(text) > 40:
        raise Invalid("A phase needs a name, and a number of at most 40 characters.")
    if holds(board, text):
        raise Invalid(f"The roadmap has a phase {text} already; choose another number.")
    value = int(text) if re.fullmatch(r"0|[1-9][0-9]*", text) else text
    return CommentedMap(phase=value, name=clean(name), number=value)


def renumber(board: Board, entry: CommentedMap, number: object) -> None:
    """What depended on it still does."""
    value, entries = new_entry(board, number, "?")["number"], [other for _, other in board.entries]
    for other in entries:
        needs, now = Phase("", other).texts("depends_on"), []
        for need in needs:
            found = meant(need, entries)
            now += [need] * (found != [entry]) + [str(value)] * (entry in found)
        if now != needs:
            other["depends_on"] = now
    entry["phase"] = entry["number"] = value


def next_number(board: Board) -> int:
    starts = (re.match(r"[0-9]+", number_of(entry)) for _, entry in board.entries)
    return max((int(start[0]) for start in starts if start), default=0) + 1


def open_first(board: Board) -> None:
    """See `Roadmap.opening`."""
    if not (board.places["current"] or board.places["completed"] or holds(board, 1)):
        board.places["current"] = [CommentedMap(OPENING)]


def current_entry(board: Board) -> CommentedMap:
    open_first(board)
    advance(board)
    if not board.places["current"]:
        board.places["current"] = [new_entry(board, next_number(board), "Current work")]
        update(board.places["current"][0], {"status": "in_progress"})
    return board.places["current"][0]


def advance(board: Board) -> None:
    """A dependency that the roadmap does not list holds nothing up."""
    entries = [entry for _, entry in board.entries]
    unfinished = {id(entry) for place in ("upcoming", "deferred") for entry in board.places[place]}
    for entry in [] if board.places["current"] else board.places["upcoming"]:
        needs = Phase("upcoming", entry).texts("depends_on")
        if not any(id(other) in unfinished for need in needs for other in meant(need, entries)):
            board.places["current"] = [_lifted(board, "upcoming", entry)]
            entry["status"] = "blocked" if entry.get("blocker") else "pending"
            return


def update(entry: CommentedMap, changes: dict[str, Any], *, keep_blocker: bool = False) -> None:
    changes = {key: value for key, value in changes.items() if value is not None}
    for key, allowed in (("status", STATUSES), ("priority", PRIORITIES)):
        if key in changes:
            changes[key] = as_word(changes[key])
            if changes[key] not in allowed:
                raise Invalid(f"{changes[key]!r} is no {key}; use {', '.join(allowed)}.")
    if not str(changes.get("name", "?")).strip():
        raise Invalid("The name is empty; give the phase one.")
    if changes.get("status") == "blocked" and not str(changes.get("blocker", entry.get("blocker") or "")).strip():
        raise Invalid("A blocked phase needs a blocker; say what it waits for.")
    if changes.get("status") in ("pending", "in_progress") and not keep_blocker:
        changes.setdefault("blocker", "")
    if changes.get("started") or (changes.get("status") == "in_progress" and not entry.get("started")):
        changes["started"] = as_date(str(changes.get("started", ""))) or today()
    if "description" in changes:
        changes.setdefault("goal", changes["description"])
    put(entry, **{str(key): value for key, value in changes.items()})


def put(entry: CommentedMap, /, **values: Any) -> None:
    """None changes nothing. An empty value removes its key, unless that would take a comment with it."""
    for key, value in values.items():
        if value in ("", []) and key not in entry.ca.items:
            entry.pop(key, None)
        elif value is not None:
            set_field(entry, key, value)


def set_field(entry: CommentedMap, key: str, value: Any) -> None:
    """Each new key has a place of its own, since git stops where two branches add lines at one place."""
    later = FIELDS[FIELDS.index(key) + 1 :] if key in FIELDS else FIELDS[-1:]
    if key in entry or list(entry)[-1] != "number":
        entry[key] = clean(value)
    else:
        entry.insert(next((n for n, other in enumerate(entry) if n and other in later), len(entry)), key, clean(value))


def clean(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(clean, value))
    return redact_all(storable(value) if isinstance(value, str) else value)


def as_word(value: object) -> str:
    return re.sub(r"[\s-]+", "_", str(value).strip().lower())


def as_date(text: str) -> str:
    if text.strip() and clock.parse(text.strip()) is None:
        raise Invalid(f"{text!r} is not a date; write it like 2026-01-31.")
    return text.strip()


def today() -> str:
    return date.today().isoformat()
