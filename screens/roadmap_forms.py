"""The forms that add, change, put off and finish a phase."""

from __future__ import annotations

from typing import Any

from decisis.insight import roadmap
from decisis.screens.dialog import Done
from decisis.screens.form import listed
from decisis.screens.note_form import Editing, Slot, Values, advice, cautions
from decisis.screens.sheet import Row
from decisis.store.errors import Stale
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from decisis.store.roadmap import Phase, read_roadmap

_SLOTS = {
    "name": Slot("Name", "What it delivers"),
    "description": Slot("About", "What is in it, and what is not", "lines"),
    "priority": Slot("Priority", "high, medium or low"),
    "depends_on": Slot("After", "Phases that must be done first, with commas"),
    "effort": Slot("Effort", "Such as 2 days"),
    "next_action": Slot("Next", "What to do next; every agent is told this"),
    "blocker": Slot("Blocker", "What it waits for; empty if nothing"),
    "reason": Slot("Reason", "Why it is put off"),
    "key_decisions": Slot("Decided", "Key decisions, by id or in words, one to a line", "lines"),
    "tests": Slot("Tests", "How it was tested"),
}
_KEYS = {
    "upcoming": ("name", "description", "priority", "depends_on", "effort"),
    "current": ("name", "next_action", "blocker", "description"),
    "deferred": ("name", "reason", "description"),
    "completed": ("name", "key_decisions", "tests", "description"),
}
_SEPARATORS = {"depends_on": ", ", "key_decisions": "\n"}


def phase_editing(store: Store, old: Phase | None) -> Editing[Phase]:
    keys = _KEYS[old.place if old else "upcoming"]

    def values(phase: Phase) -> Values:
        texts = {key: _SEPARATORS.get(key, " ").join(phase.texts(key)) for key in keys} | {
            "description": phase.description
        }
        return {_SLOTS[key].label: text for key, text in texts.items()}

    def save(phase: Phase | None, typed: Values) -> Done:
        was = values(phase) if phase else {}
        changes = {
            key: _stored(key, typed)
            for key in keys
            if typed[_SLOTS[key].label].split() != was.get(_SLOTS[key].label, "").split()
        }
        if phase is None:
            added = roadmap.add_phase(store, PERSON, None, changes.pop("name", ""), **changes)
            return Done(f"Queued {added.title}.", added.number)
        if (now := reread(phase)) is None or values(now) != was:
            raise Stale("")
        if "blocker" in changes:
            changes["status"] = "blocked" if changes["blocker"] else "in_progress"
        if changes.get("priority") == "":
            changes["priority"] = "medium"
        return Done(f"Saved {roadmap.edit_phase(store, PERSON, phase.number, **changes).title}.", phase.number)

    def reread(phase: Phase) -> Phase | None:
        return read_roadmap(store).find(phase.number)

    def check(typed: Values) -> list[Row]:
        known, needs = read_roadmap(store), _stored("depends_on", {"After": "", **typed})
        wrong = [f"There is no phase {number}, so it holds nothing up." for number in needs if not known.find(number)]
        if typed.get("Priority", "").strip().lower() not in ("", *roadmap.PRIORITIES):
            wrong.append("The priority is high, medium or low.")
        return cautions(wrong) or advice("Agents are told the current phase, its next action and its blocker.")

    return Editing(old.title if old else "New phase", [_SLOTS[key] for key in keys], save, check, old, values, reread)


def deferring(store: Store, phase: Phase) -> Editing[Phase]:
    def save(_: Phase | None, typed: Values) -> Done:
        roadmap.defer_phase(store, PERSON, phase.number, typed["Reason"])
        return Done(f"Deferred {phase.title}.", phase.number)

    return Editing(f"Defer {phase.title}", [_SLOTS["reason"]], save, lambda _: advice("It can be moved back later."))


def completing(store: Store, phase: Phase) -> Editing[Phase]:
    def save(_: Phase | None, typed: Values) -> Done:
        roadmap.complete_phase(store, PERSON, phase.number, _stored("key_decisions", typed), tests=typed["Tests"])
        return Done(f"Completed {phase.title}.", phase.number)

    def check(typed: Values) -> list[Row]:
        if seen := roadmap.passed_tests(store):
            return advice(f"Kept as evidence: {seen[0]}")
        untested = "No test has passed since the last change. Say how it was tested, or doctor will warn."
        return cautions([] if typed["Tests"].strip() else [untested])

    return Editing(f"Complete {phase.title}", [_SLOTS["key_decisions"], _SLOTS["tests"]], save, check)


def _stored(key: str, typed: Values) -> Any:
    text = typed[_SLOTS[key].label].strip()
    return listed(text, _SEPARATORS[key][0]) if key in _SEPARATORS else text
