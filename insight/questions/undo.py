"""Taking recorded changes back without losing later work: a plan to look at, then all of it or none."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from decisis.guard import tamper
from decisis.guard.edit import Edit
from decisis.guard.policies import judge
from decisis.guard.verdicts import Attempt, decide
from decisis.guard.wording import describe, explain
from decisis.insight.questions.copies import DEFAULT_SECONDS, Trials
from decisis.insight.questions.reversal import Plan, Step, plan_changes
from decisis.insight.questions.sessions import session_named
from decisis.insight.questions.versions import changes_of, is_here, project_path
from decisis.store.errors import Invalid, NotFound, Stale
from decisis.store.events import Events
from decisis.store.files import read_exact, replace_text
from decisis.store.git import worktree_name
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Drafts, Ledger
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.scope import covers
from decisis.store.settings import Settings
from decisis.store.snapshots import record_change
from decisis.store.words import counted

if TYPE_CHECKING:
    from decisis.guard.policies import Judged
    from decisis.store.ledger import Event

MOST_CHANGES = 10_000
MOST_TRIED = 100  # states that a test command is run on


def plan_undo(
    store: Store,
    *,
    event: str = "",
    file: str = "",
    session: str = "",
    keep: Sequence[str] = (),
    test: str | None = None,
    timeout: float = DEFAULT_SECONDS,
    progress: Progress = lambda _: None,
) -> Plan:
    """Of an event's changes, a session's, or a file's last one; `file` also narrows the other two. Writes nothing.

    The files, folders and globs in `keep` stay as they are.
    With `test`, the fewest of the newest changes that make that command pass, of a file's or the project's too.
    """
    if not (event or file or session or test is not None):
        raise Invalid("Nothing was named to undo; give an event's id, a file or a session.")
    with Events(store, progress) as events:
        changes = _chosen(events, event, file and project_path(store, file), session, last_only=test is None)
        kept = [project_path(store, pattern) for pattern in keep]
        changes = [c for c in changes if not any(covers(pattern, c["data"]["path"], store.root) for pattern in kept)]
        plan = _last_passing(events, changes, Trials(store, test, timeout, progress)) if test is not None else None
        plan = plan or plan_changes(events, changes)
    for _, findings in _objections(store, plan):
        plan.breaks += [f"{finding.source}: {describe(finding)}" for finding in findings]
    return plan


def apply_undo(store: Store, plan: Plan, actor: Actor) -> str | None:
    """Write the files and log it. Returns the id of the `undo` event, or None where there was nothing to do."""
    if plan.obstacles:
        raise Invalid(f"{plan.obstacles[0]} Nothing was changed.")
    if not plan.steps:
        return None
    if not actor.person:
        _hold_agent_to_the_locks(store, plan, actor)
    drafts = Drafts(store)
    event = drafts.append("undo", actor, {"events": plan.events})
    for step in plan.steps:
        facts = {"via": "undo", "executable": step.executable, "worktree": worktree_name(store)}
        record_change(drafts, actor, step.path, step.before, step.after, cause=event["id"], **facts)
    with Ledger(store) as ledger, contextlib.ExitStack() as rollback:
        for step in plan.steps:
            if read_exact(store.absolute(step.path)) != step.before:
                raise Stale(f"{step.path} has changed since the preview, so nothing was undone; try again.")
        for step in plan.steps:
            _write(store, step)
            rollback.callback(_write, store, replace(step, before=step.after, after=step.before))
        ledger.extend(drafts.events)
        rollback.pop_all()
    return str(event["id"])


def _as_edits(plan: Plan) -> list[Edit]:
    def plain(text: str | None) -> str | None:
        return text and text.removeprefix("\ufeff").replace("\r\n", "\n")

    return [Edit(step.path, plain(step.before), plain(step.after), moved_to=step.moved_to) for step in plan.steps]


def _chosen(events: Events, event: str, path: str, session: str, *, last_only: bool) -> list[Event]:
    """Oldest first. What git brought is git's to take back, unless it is named by its id."""
    if event:
        named = events.get(event)
        found = [change for change in changes_of(events, named) if path in ("", change["data"]["path"])]
        found = [change for change in found if change is named or change["data"].get("via") != "git"]
    else:
        name = session_named(events, session) if session else None
        newest = events.find(kinds=["change"], path=path or None, session=name, newest=True, limit=MOST_CHANGES + 1)
        found = [c for c in newest if c["data"].get("via") != "git" and (session or is_here(events.store, c))][::-1]
        found = found if session else found[-1:] if last_only else found[-MOST_CHANGES:]
    if not all(is_here(events.store, change) for change in found):
        raise Invalid("Some of those changes were made in another worktree; run the undo there.")
    if len(found) > MOST_CHANGES:
        raise Invalid(f"That is more than {MOST_CHANGES:,} changes; undo one file at a time with --file.")
    if not found:
        target = " and ".join(filter(None, (event, session, path))) or "this project"
        raise NotFound(f"The ledger has no file change for {target}; `decisis query --kind change` shows what it has.")
    return found


def _last_passing(events: Events, changes: list[Event], trials: Trials) -> Plan:
    if trials.run({}, "the files as they are").passed:
        return Plan(notes=["The test passes on the files as they are, so there is nothing to undo."])
    # The test vouches for the result, so a file that has no snapshots need not stand in the way.
    changes = [change for change in changes if not change["data"].get("skipped")]
    obstacles: list[str] = []
    most = min(len(changes), MOST_TRIED)
    for count in range(1, most + 1):
        plan = plan_changes(events, changes[-count:])
        obstacles = obstacles or plan.obstacles
        if plan.steps and not plan.obstacles and trials.run(plan.files, f"{counted(count, 'change')} back").passed:
            plan.notes.append(f"The test passes {counted(count, 'change')} back, as before {changes[-count]['id']}.")
            return plan
    failed = f"The test passes at no state that can be restored, up to {counted(most, 'change')} back."
    return Plan(obstacles=[failed, *obstacles])


def _objections(store: Store, plan: Plan) -> Judged:
    edits = _as_edits(plan)
    placed = (Edit(store.absolute(edit.path), edit.before, edit.after) for edit in edits)
    weakening = [tamper.tampering(store, edit, why) for edit in placed if (why := tamper.edit_weakens(store, edit))]
    with open_index(store) as index:
        return weakening + judge(store, Settings(store), index.governing, edits, [])


def _hold_agent_to_the_locks(store: Store, plan: Plan, actor: Actor) -> None:
    verdict = decide(store, Settings(store), Attempt(actor, "undo"), _objections(store, plan))
    if verdict.outcome == "deny":
        raise Invalid(explain(verdict))


def _write(store: Store, step: Step) -> None:
    name = store.absolute(step.path)
    if step.after is None:
        os.unlink(name)
        return
    replace_text(name, step.after)
    if step.before is None and step.executable:
        mode = os.stat(name).st_mode
        os.chmod(name, mode | (mode & 0o444) >> 2)
