"""What an agent is told unasked, and that it is told each thing once."""

from __future__ import annotations

import os
import time

from decisis.headless.hook.unchecked import refusal_lines
from decisis.insight.memory.tokens import metered, renew_share
from decisis.store import deadline
from decisis.store.files import read_source
from decisis.store.index import quick_index
from decisis.store.session import forget_old_sessions
from decisis.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from decisis.guard.edit import Edit
    from decisis.headless.hook.call import Call
    from decisis.store.index import Index
    from decisis.store.project import Store
    from decisis.store.session import Session

BESIDE_EDIT_BYTES = 2400
_MOST_BESIDE = 40
_TWIN_SECONDS = 3  # two entries that fire for one event do so within this time


def at_start(call: Call, index: Index, session: Session) -> str:
    from decisis.headless.hook.watch import look_around
    from decisis.insight.brief import brief, lessons_in
    from decisis.insight.questions.gist import gist
    from decisis.insight.standing import standing
    from decisis.store.readable import refusals

    source, moment = session.notes.get("started", (None, 0))
    if source == call.source and time.time() - moment < _TWIN_SECONDS:
        return ""
    session.notes["started"] = (call.source, time.time())
    if call.source in ("compact", "clear"):
        session.notes.pop("told", None)  # the agent no longer has what it was told
        renew_share(session)
    forget_old_sessions(index.store)
    try:  # noqa: SIM105 - contextlib is not loaded on the hook's path
        deadline.within(deadline.left(float("inf")) / 2, lambda: look_around(index, session))
    except deadline.TooSlow:
        pass  # the first shell command makes the copies that are left
    text = metered(session, brief(index, standing(index.store, gist(index.store, call.session))), essential=True)
    _mark(session, "prompt", lessons_in(text, index.store))
    return "\n".join([*refusal_lines(refusals(index.store) + index.problems), text])


def with_prompt(call: Call, index: Index, session: Session) -> str:
    if not call.prompt:
        return ""  # some clients send this event before every request to the model
    # Between turns the person edits, and none of that is the agent's doing.
    session.notes.pop("shell", None)
    if "dirty" in session.notes:
        session.notes["dirty_stale"] = True
    layout = Settings(index.store).layout
    if not layout.prompt_hook:
        return ""
    from decisis.insight.context.reminder import reminder
    from decisis.store.notes.index import Notes

    with Notes(index.store, layout) as notes:
        text, shown = reminder(index, notes, call.prompt, _told(session, "prompt"))
    _mark(session, "prompt", shown)
    return metered(session, text)


def beside_edit(index: Index, session: Session, paths: list[str], edits: Sequence[Edit] = ()) -> str:
    """The fences that these edits touch and the decisions on their files, unless shown beside an earlier edit."""
    told = _told(session, "edit")
    fences, locks = _fences(index, paths, edits, told)
    near = (d for path in paths[:20] for d in index.governing(path, guidance=len(told) + _MOST_BESIDE))
    fresh = {d.id: d for d in near if d.id not in told and d.id not in locks}
    if not (fences or fresh):
        return ""
    from decisis.insight.context.wording import decision_line, within

    ordered = sorted(fresh.values(), key=lambda decision: (not decision.paths, not decision.locked))[:_MOST_BESIDE]
    fenced = within(list(fences.values()), BESIDE_EDIT_BYTES * (2 if ordered else 3) // 3)
    lines = within([*fenced, *(decision_line(decision, detailed=True) for decision in ordered)], BESIDE_EDIT_BYTES)
    _mark(session, "edit", [*list(fences)[: len(fenced)], *(decision.id for decision in ordered)][: len(lines)])
    decided = lines[len(fenced) :]
    text = "\n".join(
        ["decisis: this code is as it is on purpose. Mind the reason before you change it.", *fenced] * bool(fenced)
        + ["decisis: decisions that govern this file. Keep to them.", *decided] * bool(decided)
    )
    return metered(session, text)


def after_command(call: Call, store: Store, session: Session) -> str:
    """The fences that a shell command has touched unforeseen. Call it while the command's window is still open."""
    from decisis.headless.hook import watch

    window = session.notes.get("shell", {}).get(watch.window_key(call))
    layout = Settings(store).layout
    if not window or window.get("history") or not os.path.exists(store.absolute(layout.fences)):
        return ""
    from decisis.guard.edit import Edit
    from decisis.insight.context.wording import within
    from decisis.insight.fences.touched import changed_since, touched_fences

    edits = []
    for name in changed_since(store, layout, window["started"], window["files"]):
        version = window["files"].get(name)
        edits.append(
            Edit(name, version and read_source(watch.copy_of(store, name, version)), watch.safe_text(store, name))
        )
    if not edits:
        return ""
    with quick_index(store) as index:
        fences, _ = touched_fences(index, layout, [edit.path for edit in edits], edits, _told(session, "edit"))
    lines = within(list(fences.values()), BESIDE_EDIT_BYTES)
    _mark(session, "edit", list(fences)[: len(lines)])
    heading = "decisis: that command changed code which is as it is on purpose. Check that the reason is still met."
    return metered(session, "\n".join([heading, *lines])) if lines else ""


def _fences(index: Index, paths: list[str], edits: Sequence[Edit], told: set[str]) -> tuple[dict[str, str], set[str]]:
    """Most edits are in projects without fences, and load nothing for them."""
    layout = Settings(index.store).layout if paths else None
    if not (layout and os.path.exists(index.store.absolute(layout.fences))):
        return {}, set()
    from decisis.insight.fences.touched import touched_fences

    return touched_fences(index, layout, paths, edits, told)


def _told(session: Session, occasion: str) -> set[str]:
    return {key.partition(":")[2] for key in session.notes.get("told", ()) if key.startswith(f"{occasion}:")}


def _mark(session: Session, occasion: str, names: list[str]) -> None:
    for name in names:
        session.first_time(f"{occasion}:{name}")
