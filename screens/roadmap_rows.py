"""A phase as a card on the board, and in full."""

from __future__ import annotations

from textual.content import Content

from decisis.screens.sheet import Row, fact
from decisis.screens.text import ACCENT, BAD, GOOD, MUTED, WARNING, fit, one_line, plain
from decisis.store.roadmap import Phase, number_of

TITLES = {"upcoming": "Upcoming", "current": "Current", "deferred": "Deferred", "completed": "Done"}
_MARKS = {"blocked": ("■ ", BAD), "in_progress": ("▶ ", ACCENT), "high": ("! ", WARNING)}


def card(phase: Phase, width: int) -> Content:
    mark = _MARKS.get(
        phase.status if phase.place == "current" else phase.text("priority") if phase.place == "upcoming" else ""
    )
    if phase.place == "completed":
        mark = ("✓ ", GOOD) if phase.tests or phase.imported else ("? ", WARNING)
    return fit(Content.assemble(one_line(number_of(phase.fields), MUTED), " ", mark or "", one_line(phase.name)), width)


def phase_rows(phase: Phase) -> list[Row]:
    dates = [
        f"{label} {phase.text(key)}"
        for label, key in (("begun", "started"), ("deferred", "deferred_date"), ("done", "completed"))
        if phase.text(key)
    ]
    priority = [f"{phase.text('priority')} priority"] if phase.place == "upcoming" and phase.text("priority") else []
    untested = phase.place == "completed" and not (phase.tests or phase.imported)
    return [
        *fact("Status", " · ".join([phase.status.replace("_", " "), *priority, *dates])),
        *fact("Blocker", plain(phase.blocker, BAD)),
        *fact("Next", plain(phase.next_action, "bold")),
        *fact("Reason", phase.text("reason") if phase.place == "deferred" else ""),
        *fact("About", phase.description),
        *fact("After", ", ".join(phase.texts("depends_on"))),
        *fact("Effort", phase.text("effort")),
        *fact("Files", ", ".join(phase.texts("files"))),
        *fact("Decided", "\n".join(phase.texts("key_decisions"))),
        *fact("Tests", plain("No evidence that its tests passed.", WARNING) if untested else phase.tests),
        *fact("Git", phase.text("git_ref")),
    ]
