"""Every policy over one change, in order of priority: the decision lock, then fixed bugs."""

from __future__ import annotations

from decisis.guard.edit import Edit
from decisis.guard.finding import Breach, Finding
from decisis.guard.fixes.judge import undone_fixes
from decisis.store.deadline import Clock, TooSlow, within
from decisis.store.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.store.decision import Decision
    from decisis.store.project import Store
    from decisis.store.settings import Settings

    Judged = list[tuple[Edit, list[Finding]]]

MAX_FILE_SECONDS = 5.0  # for one file's rules, where no agent waits
_LOOK_UP_SECONDS = 0.02


def judge(
    store: Store,
    settings: Settings,
    governing: Callable[[str], list[Decision]],
    edits: list[Edit],
    problems: list[str],
    clock: Clock | None = None,
) -> Judged:
    """The edits that break something, with project-relative paths. What could not be checked goes in `problems`.

    With a `clock`, all of them share its time: locks before fixes, small files first, and none takes over half.
    """
    changed = [edit for edit in edits if edit.before != edit.after or edit.installs]
    found: dict[Edit, list[Finding]] = {edit: [] for edit in changed}
    changed.sort(key=lambda edit: len(edit.before or "") + len(edit.after or ""))
    origins = {edit.moved_to: edit for edit in reversed(edits)}
    locks = {e: [d for d in governing(e.path) if d.binding and settings.mode("lock", d.id) != "off"] for e in changed}
    locked = [edit for edit in changed if locks[edit]]
    for edit in locked:
        seconds = clock.left / (1 if edit is locked[-1] else 2) if clock else MAX_FILE_SECONDS
        found[edit] += _locks(store, edit, origins.get(edit.path), locks[edit], problems, seconds)
    for edit in changed if settings.mode("fix") != "off" else ():
        found[edit] += _fixes(store, edit, problems, clock.left / 2 if clock else MAX_FILE_SECONDS)
    return [(edit, findings) for edit, findings in found.items() if findings]


def _locks(
    store: Store, edit: Edit, origin: Edit | None, locks: list[Decision], problems: list[str], seconds: float
) -> list[Finding]:
    """A file that moves within a decision's scope is judged once, as an edit of its new path."""
    from decisis.guard.locks import broken_locks

    clock = Clock(seconds)
    if edit.moved_to:
        locks = [lock for lock in locks if not lock.governs(edit.moved_to, store.root)]
    followed = [lock for lock in locks if origin and lock.governs(origin.path, store.root)]
    findings = broken_locks(store, edit, [lock for lock in locks if lock not in followed], problems, clock.left)
    if origin:
        findings += broken_locks(store, Edit(edit.path, origin.before, edit.after), followed, problems, clock.left)
    return findings


def _fixes(store: Store, edit: Edit, problems: list[str], seconds: float) -> list[Finding]:
    try:
        # The look-up itself gets its moment, so that a file without fixes is never called unchecked.
        undone = within(max(seconds, _LOOK_UP_SECONDS), lambda: undone_fixes(store, edit))
    except TooSlow:
        problems.append(f"An edit of {edit.path} was not evaluated against earlier bug fixes: it took too long.")
        return []
    except Invalid as error:
        problems.append(str(error))
        return []
    return [
        Finding(
            "fix",
            fix.commit,
            f"keep the fix {fix.commit[:8]}",
            edit.path,
            Breach(fix.line, fix.code, f'{fix.what}: "{fix.subject}"', removed=fix.what.startswith("takes out")),
        )
        for fix in undone
    ]
