"""Putting back what an event or a session changed, after a preview."""

from __future__ import annotations

from collections.abc import Callable

from decisis.insight.cases import diff_lines
from decisis.insight.questions.reversal import Plan
from decisis.insight.questions.undo import apply_undo, plan_undo
from decisis.screens.dialog import Ask, Dialog, Done
from decisis.screens.diff import diff_rows
from decisis.screens.sheet import Row, heading, more_lines
from decisis.screens.text import BAD, MUTED, plain
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from decisis.store.words import counted

_MOST_DIFFS, _MOST_LINES = 40, 300


def putting_back(store: Store, title: str, event: str, session: str) -> Callable[[], Dialog]:
    """It runs in a thread. The undo goes through the ledger too, so that it keeps later work in the same files."""
    plan = _plan(store, event, session)
    rows, files = _preview(plan), counted(len(plan.steps), "file")

    def apply(_: str) -> Done:
        own = apply_undo(store, plan, PERSON) or ""

        def undo() -> Done:
            apply_undo(store, _plan(store, own, ""), PERSON)
            return Done("")

        return Done(f"Put back {files}.", undo=undo)

    return lambda: Ask(title, rows, f"Put back {files}", apply).add_class("roomy")


def _plan(store: Store, event: str, session: str) -> Plan:
    plan = plan_undo(store, event=event, session=session)
    if plan.obstacles or not plan.steps:
        nothing = "The files are already as they were; there is nothing to put back."
        raise Invalid(" ".join(plan.obstacles[:2]) or nothing)
    return plan


def _preview(plan: Plan) -> list[Row]:
    rows = [Row(plain(f"It goes against {text}", BAD), plain("✗ ", BAD)) for text in plan.breaks]
    rows += [Row(plain(note, MUTED)) for note in plan.notes]
    for number, step in enumerate(plan.steps):
        rows += heading(step.path, step.action)
        lines = diff_lines(step.before or "", step.after or "", 1) if number < _MOST_DIFFS else []
        rows += diff_rows(lines[:_MOST_LINES], step.path)
        rows += more_lines(len(lines) - _MOST_LINES)
    return rows if plan.breaks or plan.notes else rows[1:]
