"""What reverting an event would disturb."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import TYPE_CHECKING

from decisis.insight.questions.lines import Lines, Match, match
from decisis.insight.questions.mentions import Mention, mention
from decisis.insight.questions.past import Past
from decisis.insight.questions.reversal import plan_changes
from decisis.insight.questions.versions import changes_of, is_written, later_changes, order
from decisis.insight.sharing.finding import ledger_with
from decisis.store.chains import Chain
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import counted

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MOST_LATER = 2000  # changes of one file that are looked at
_MOST_SHOWN = 20
_DEFINED = re.compile(
    r"^\s*(?:(?:export|default|pub|public|static|async)\s+)*"
    r"(?:def|class|func(?: \([^)]*\))?|function|fn|struct|interface|type|enum|trait)\s+(\w{3,})"
    r"|^(?:(?:export|pub|const|let|var|static)\s+)*(\w{3,})\s*(?::[^=]+)?=(?!=)"
)


@dataclass(frozen=True)
class Dependent(Mention):
    tainted_by: str
    reason: str


@dataclass
class Impact:
    event: Mention
    files: list[str]  # that the event changed, under today's names
    affected: list[Dependent]
    dependent_files: list[str]
    reverts_cleanly: bool
    notes: list[str]


def impact(store: Store, event_id: str, progress: Progress = lambda _: None) -> Impact:
    with Events(ledger_with(store, event=event_id), progress) as events:
        past, event = Past(events), events.get(event_id)
        changes = changes_of(events, event)
        notes = [] if changes else ["This event changed no file."]
        found: list[tuple[Event, str, str]] = []
        names: dict[str, Event] = {}
        files = []
        for change in changes:
            later = list(islice(later_changes(events, change), MOST_LATER))
            found += _building_on(past, change, later, notes)
            files.append([change, *later][-1]["data"]["path"])
            names |= dict.fromkeys(_defined(past, change), change)
        files = list(dict.fromkeys(files))
        dependents = _dependents(store, files, progress)
        for path in (*files, *dependents) if names else ():
            found += _using(past, path, names)
        own = {change["id"] for change in changes}
        firsts = {row[0]["id"]: row for row in reversed(found) if row[0]["id"] not in own}
        affected = [
            Dependent(**asdict(mention(events, later)), tainted_by=source, reason=reason)
            for later, source, reason in sorted(firsts.values(), key=lambda row: order(row[0]))
        ]
        if isinstance(events.store, Chain):
            obstacles = [f"It is in the ledger of {events.store.owner}, whose later changes alone were looked at."]
            obstacles.append("`decisis undo` takes back only this clone's changes; use `git revert`.")
        else:
            obstacles = plan_changes(events, changes).obstacles
        return Impact(mention(events, event), files, affected, dependents, not obstacles, notes + obstacles)


def impact_text(answer: Impact) -> str:
    rows = [str(answer.event)]
    if answer.files:
        rows.append(f"Later changes that build on it: {len(answer.affected) or 'none'}")
        rows += _listed([f"{later} ({later.reason})" for later in answer.affected])
        rows.append(f"Files that import what it changed: {len(answer.dependent_files) or 'none'}")
        rows += _listed(answer.dependent_files)
        clean = f"`decisis undo {answer.event.event_id}` meets no conflict."
        rows.append(clean if answer.reverts_cleanly else "It cannot be undone by itself.")
    return "\n".join([*rows, *answer.notes])


def _listed(rows: list[str]) -> list[str]:
    rest = [f"and {len(rows) - _MOST_SHOWN} more; --json has them all"] if len(rows) > _MOST_SHOWN else []
    return [f"  {row}" for row in (*rows[:_MOST_SHOWN], *rest)]


def _building_on(past: Past, change: Event, later: list[Event], notes: list[str]) -> Iterator[tuple[Event, str, str]]:
    """Changes that rewrote its lines or wrote between them, and those that did so to theirs."""
    lines, found = past.lines(change, "after") or (), past.match(change)
    owners: dict[int, str] = dict.fromkeys([*found.written, *found.reshaped] if found else (), str(change["id"]))
    unseen = [] if found else [change["id"]]
    for other in filter(is_written, later):
        before, found = past.lines(other, "before"), past.match(other)
        if before is None or found is None:
            unseen.append(other["id"])
            continue
        theirs = _renumbered(owners, match(lines, before))
        if owners and not theirs:
            continue  # on another branch
        owners, touched = _renumbered(theirs, found), _touched(theirs, found)
        lines = past.lines(other, "after") or ()
        if touched:
            yield other, theirs[min(touched)], "changes its lines"
            owners |= dict.fromkeys(_in_place_of(found, touched), str(other["id"]))
    if unseen:
        notes.append(
            f"{counted(len(unseen), 'change')} without a snapshot could not be looked into, {unseen[0]} first."
        )
    if len(later) == MOST_LATER:
        notes.append(f"Only the next {MOST_LATER:,} changes of {change['data']['path']} were looked at.")


def _renumbered(owners: dict[int, str], found: Match) -> dict[int, str]:
    return {line: owners[old] for line, old in enumerate(found.source) if old in owners}


def _touched(owners: dict[int, str], found: Match) -> set[int]:
    reshaped = {found.source[line] for line in found.reshaped}
    parted = {above for above, below, _ in _gaps(found) if below == above + 1 and below in owners}
    return owners.keys() & (found.removed | reshaped | parted)


def _in_place_of(found: Match, touched: set[int]) -> list[int]:
    hit = (run for above, below, run in _gaps(found) if any(above <= line < below for line in touched))
    return [line for run in hit for line in run]


def _gaps(found: Match) -> Iterator[tuple[int, int, list[int]]]:
    """Each run of written lines, with the old lines on either side of it."""
    above, run = -1, []
    for line, old in enumerate([*found.source, len(found.source) + len(found.removed)]):
        if old is None:
            run.append(line)
            continue
        if run:
            yield above, old, run
        above, run = old, []


def _defined(past: Past, change: Event) -> set[str]:
    def names(lines: Lines | None) -> set[str]:
        return {found[1] or found[2] for line in lines or () if (found := _DEFINED.match(line[:300]))}

    before = past.lines(change, "before")
    return set() if before is None else names(past.lines(change, "after")) - names(before)


def _using(past: Past, path: str, names: dict[str, Event]) -> Iterator[tuple[Event, str, str]]:
    first = min(names.values(), key=order)
    for other in filter(is_written, past.events.find(kinds=["change"], path=path, after=first, limit=MOST_LATER)):
        found, after = past.match(other), past.lines(other, "after") or ()
        words = {word for line in (found.written if found else ()) for word in re.findall(r"\w+", after[line])}
        if used := sorted(words & names.keys()):
            yield other, names[used[0]]["id"], f"uses {used[0]}"


def _dependents(store: Store, files: list[str], progress: Progress) -> list[str]:
    from decisis.insight.graph.graph import open_graph

    if not files:
        return []
    with open_graph(store, progress) as graph:
        return sorted({name for path in files for name in graph.dependents(path)} - set(files))
