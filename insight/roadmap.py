"""What people and agents do to the roadmap."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from ruamel.yaml.comments import CommentedMap

from decisis.insight.roadmap_entries import PRIORITIES as PRIORITIES
from decisis.insight.roadmap_entries import (
    advance,
    as_date,
    as_word,
    clean,
    current_entry,
    find,
    holds,
    new_entry,
    next_number,
    open_first,
    put,
    renumber,
    set_field,
    take,
    today,
    update,
)
from decisis.store.errors import Busy, Invalid
from decisis.store.events import Events
from decisis.store.ledger import Actor, Ledger
from decisis.store.project import Store
from decisis.store.roadmap import Phase, number_of, same_number
from decisis.store.roadmap_file import Board, changing
from decisis.store.writer import MAX_RECORD_CHARACTERS

_A_STATUS = 40  # characters, enough for a status or a date
_PLACES = {"done": "completed", "complete": "completed", "completed": "completed", "deferred": "deferred"}
_PLACES |= dict.fromkeys(("in_progress", "blocked", "current", "active"), "current")
_PLACES |= dict.fromkeys(("pending", "upcoming", "planned", "todo"), "upcoming")


def add_phase(store: Store, actor: Actor, number: object, name: str, **facts: Any) -> Phase:
    """With no number it takes the next. One of high priority goes ahead of the others in the queue."""
    with _change(store, actor, "add") as board:
        entry = new_entry(board, next_number(board) if number is None else number, name)
        update(entry, {**facts, "priority": facts.get("priority") or "medium", "status": "pending"})
        queue = board.places["upcoming"]
        lesser = (i for i, other in enumerate(queue) if entry["priority"] == "high" != other.get("priority"))
        queue.insert(next(lesser, len(queue)), entry)
        return Phase("upcoming", dict(entry))


def edit_phase(store: Store, actor: Actor, number: object | None, **changes: Any) -> Phase:
    """With no number, the current phase, which is begun if there is none. None leaves a field as it is."""
    with _change(store, actor, "edit") as board:
        place, entry = ("current", current_entry(board)) if number is None else find(board, number)
        if changes.get("status") is not None and place != "current":
            raise Invalid(f"Only the current phase has a status; start phase {number} first.")
        if (new_number := changes.pop("new_number", None)) is not None:
            renumber(board, entry, new_number)
        update(entry, changes)
        if not entry.get("open_changesets"):
            put(entry, open_changesets=[])  # no longer Codevira's untouched stub
        return Phase(place, dict(entry))


def start_phase(store: Store, actor: Actor, number: object) -> Phase:
    """Make it the current phase. The one that was goes back to the head of the queue."""
    with _change(store, actor, "start") as board:
        entry = take(board, number)
        for former in board.places["current"]:
            update(former, {"status": "pending"}, keep_blocker=True)
            board.places["upcoming"].insert(0, former)
        board.places["current"] = [entry]
        update(entry, {"status": "blocked" if entry.get("blocker") else "in_progress", "completed": "", "tests": ""})
        return Phase("current", dict(entry))


def queue_phase(store: Store, actor: Actor, number: object, position: int | None = None) -> Phase:
    """Put it among the upcoming phases, at a position from 1, or last."""
    with _change(store, actor, "queue") as board:
        entry, queue = take(board, number), board.places["upcoming"]
        queue.insert(len(queue) if position is None else max(position - 1, 0), entry)
        update(entry, {"status": "pending", "completed": "", "tests": ""}, keep_blocker=True)
        return Phase("upcoming", dict(entry))


def defer_phase(store: Store, actor: Actor, number: object, reason: str) -> Phase:
    if not reason.strip():
        raise Invalid("The reason is empty; say why the phase is put off.")
    with _change(store, actor, "defer") as board:
        if (place := find(board, number)[0]) == "completed":
            raise Invalid(f"Phase {number} is completed, so it cannot be deferred.")
        entry = take(board, number)
        put(entry, status="deferred", reason=reason, deferred_date=today(), original_priority=entry.get("priority"))
        board.places["deferred"].append(entry)
        if place == "current":
            advance(board)
        return Phase("deferred", dict(entry))


def complete_phase(
    store: Store,
    actor: Actor,
    number: object,
    key_decisions: Sequence[str] = (),
    *,
    backfill: bool = False,
    completed_at: str = "",
    git_ref: str = "",
    tests: str = "",
) -> Phase:
    """The next phase whose dependencies are done becomes current. `backfill` records one finished in the past."""
    evidence = [stated(actor, tests)] if tests.strip() else []
    evidence += [] if backfill else passed_tests(store)
    with _change(store, actor, "complete") as board:
        if same_number(number, 1) and not backfill:
            open_first(board)
        if (backfill or not any(board.places.values())) and not holds(board, number):
            board.places["upcoming"].append(new_entry(board, number, f"Phase {number}"))
        place = find(board, number)[0]
        if place == "completed":
            raise Invalid(f"Phase {number} is completed already.")
        if place != "current" and board.places["current"] and not (backfill or actor.person):
            current = number_of(board.places["current"][0])
            raise Invalid(f"The current phase is {current}, not {number}; pass backfill to complete another.")
        entry = take(board, number)
        put(entry, status="completed", completed=as_date(completed_at) or today(), blocker="", next_action="")
        set_field(entry, "key_decisions", [*Phase(place, entry).texts("key_decisions"), *key_decisions])
        put(entry, git_ref=git_ref or None, tests=" ".join(evidence) or None, backfilled=backfill or None)
        board.places["completed"].append(entry)
        if place == "current" or not backfill:
            advance(board)
        return Phase("completed", dict(entry))


def stated(actor: Actor, tests: str) -> str:
    """Evidence that is only someone's word says so."""
    return tests.strip() and f"Stated by {actor.name}: {tests.strip()}"


def remove_phase(store: Store, actor: Actor, number: object) -> None:
    with _change(store, actor, "remove") as board:
        take(board, number)


def import_phases(store: Store, actor: Actor, phases: Sequence[object]) -> tuple[int, int, list[str]]:
    """How many were added, how many were there already, and what is wrong with the rest. No status means done."""
    added, known, errors = 0, 0, []
    with _change(store, actor, "import") as board:
        for position, facts in enumerate(phases, 1):
            try:
                if not (isinstance(facts, dict) and number_of(facts)):
                    raise Invalid("it has no `number`; give it one.")
                if holds(board, number_of(facts)):
                    known += 1
                else:
                    _import(board, facts)
                    added += 1
            except Invalid as error:
                errors.append(f"Entry {position}: {error}")
    return added, known, errors


def adopt_phases(store: Store, actor: Actor, phases: Sequence[Phase]) -> int:
    """Take in another copy's phases as they are, and return how many. One that is here already stays as it is here."""
    with _change(store, actor, "import") as board:
        own = [entry for _, entry in board.entries]
        # Codevira leaves this stub in the repository, and goes on with a copy of its own.
        if phases and len(own) == 1 and "open_changesets" in own[0]:
            board.places["current"] = []
        new = [phase for phase in phases if not holds(board, phase.number)]
        for phase in new:
            entry = CommentedMap({key: clean(value) for key, value in phase.fields.items() if key != "open_changesets"})
            board.places[_free(board, phase.place)].append(entry)
    return len(new)


def _import(board: Board, facts: dict[str, Any]) -> None:
    status = as_word(facts.get("status") or "done")
    if (place := _PLACES.get(status)) is None:
        raise Invalid(f"{status!r} is no status; use done, upcoming, in_progress, blocked or deferred.")
    entry = new_entry(board, number_of(facts), str(facts.get("name") or f"Phase {number_of(facts)}"))
    update(entry, {k: v for k, v in facts.items() if k not in ("number", "phase", "name", "status", "completed_at")})
    place = _free(board, place)
    if place == "completed":
        put(entry, completed=as_date(str(facts.get("completed_at") or "")) or None, bulk_imported=True)
    words = {"upcoming": "pending", "current": status if status == "blocked" else "in_progress"}
    put(entry, status=words.get(place, place))
    board.places[place].append(entry)


def _free(board: Board, place: str) -> str:
    """Only one phase is current, so a second joins the queue."""
    return "upcoming" if place == "current" and board.places["current"] else place


@contextlib.contextmanager
def _change(store: Store, actor: Actor, action: str) -> Iterator[Board]:
    def phases(entries: list[tuple[str, CommentedMap]]) -> dict[int, Phase]:
        return {id(entry): Phase(place, dict(entry)) for place, entry in entries}

    with changing(store) as board:
        held = board.entries  # so that no new entry takes the `id` of a removed one
        old = phases(held)
        yield board
        new = phases(board.entries)
        for name, phase in new.items():
            _require_small(phase, old.get(name))
    lines = []
    for name, phase in (new | old).items():
        if name not in new:
            lines.append(f"removed {phase.title} {json.dumps(phase.fields, default=str, ensure_ascii=False)}")
        elif name not in old or new[name].place != phase.place:
            lines.append(f"{new[name].title} is {new[name].place}")
        elif keys := [key for key in phase.fields | new[name].fields if phase.text(key) != new[name].text(key)]:
            lines += [f"{phase.title}: {key} was {phase.text(key)!r}, is {new[name].text(key)!r}" for key in keys]
    if lines:
        with contextlib.suppress(OSError, Busy), Ledger(store) as ledger:
            ledger.append("roadmap", actor, {"action": action}, {"text": "\n".join(lines)})


def _require_small(phase: Phase, was: Phase | None) -> None:
    """One that was made longer by hand may still be moved, completed and shortened."""
    grown = not was or any(len(phase.text(key)) > max(len(was.text(key)), _A_STATUS) for key in phase.fields)
    if grown and len(str(phase.fields)) > MAX_RECORD_CHARACTERS:
        raise Invalid(f"A phase may hold {MAX_RECORD_CHARACTERS:,} characters; shorten it or link a document.")


def passed_tests(store: Store) -> list[str]:
    """The last test run, if it passed, was seen by a hook, and no file changed after it."""
    with Events(store) as events:
        run = next(events.find(kinds=["test"], newest=True, limit=1), None)
        if not run or run["data"].get("passed") is not True or run["data"].get("imported"):
            return []
        if events.count(kinds=["change"], after=run):
            return []
        return [f"`{events.content(run).get('command', 'The tests')}` passed on {run['at'][:10]} (event {run['id']})."]
