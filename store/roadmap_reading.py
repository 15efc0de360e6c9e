"""What the project's `roadmap.yaml` says, and what a merge has left in it for a person."""

from __future__ import annotations

from itertools import combinations
from typing import Any

from decisis.store.files import read_source, undecoded
from decisis.store.merge.markers import UNSETTLED, marker_line, plain_text, remarks_in
from decisis.store.merge.phases import merge_roadmaps
from decisis.store.merge.versions import settled_text
from decisis.store.project import Store
from decisis.store.roadmap import DISPUTED, FILE, Phase, handle, number_of, roadmap_path, twins
from decisis.store.roadmap_file import values_of
from decisis.store.spelling import folded

_REPEATED = "lists a phase for the second time, as a merge can; run `decisis sync` to join the two"


def own_values(store: Store) -> dict[str, Any]:
    """A file that a merge has left unfinished is read as `sync` would settle it."""
    text = plain_text(read_source(roadmap_path(store)) or "")
    conflict = marker_line(text.split("\n"))
    values = values_of((conflict and settled_roadmap(store, text)) or text)
    phases = [Phase(*entry) for entry in values["phases"]]
    if conflict or (repeat := _repeat(phases)):
        values = values if conflict or values["problems"] else values_of(merge_roadmaps(text, text, text))
        causes = [(conflict, UNSETTLED) if conflict else (repeat, _REPEATED)]
        values["unsettled"] = True
    else:
        causes = values["clashes"] = _clashes(text, phases)
    values["problems"] += [f"{FILE} line {line} {cause}." for line, cause in (*causes, *undecoded(text))]
    return values


def settled_roadmap(store: Store, text: str) -> str | None:
    """None where the markers do not pair up."""
    if not marker_line(text.split("\n")):
        return merge_roadmaps(text, text, text)
    return settled_text(store, store.relative(roadmap_path(store)) or FILE, text, merge_roadmaps)


def _repeat(phases: list[Phase]) -> int:
    """The line at which a phase is listed for the second time, or 0."""
    pairs = (pair for group in twins(phases) for pair in combinations(group, 2))
    return next((later.line for first, later in pairs if folded(first.name) == folded(later.name)), 0)


def _clashes(text: str, phases: list[Phase]) -> list[tuple[int, str]]:
    found = remarks_in(text.split("\n"))
    for phase in phases:
        for note in phase.texts(DISPUTED):
            advice = f"put it right, and delete its `{DISPUTED}` lines"
            found.append((phase.line, f"has a merge clash in {phase.title} ({note}); {advice}"))
    for first, *others in twins(phases):
        for phase in others:
            names = " and ".join(f'"{handle(twin.fields)}"' for twin in (first, phase))
            advice = "call them so, or give one another with `decisis roadmap edit PHASE --number N`"
            found.append((phase.line, f"repeats the number {number_of(phase.fields)}, so there are {names}; {advice}"))
    return found
