"""After a shell command, and at a stop: judge what really changed. Nothing is reverted here."""

from __future__ import annotations

import os

from decisis.guard.edit import Edit
from decisis.headless.hook import authorship, watch
from decisis.headless.hook.unchecked import judging_clock, report, too_large
from decisis.insight.capture.worktree import changed_at
from decisis.store.files import MAX_FILE_BYTES, read_source, stamp
from decisis.store.index import quick_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.guard.policies import Judged
    from decisis.headless.hook.call import Call
    from decisis.store.index import Index
    from decisis.store.project import Store
    from decisis.store.session import Session

_MOST_FROM_GIT = 200  # files whose earlier text is asked of git after one command


def slipped(call: Call, store: Store, session: Session) -> tuple[str, str]:
    """What to tell the agent of what its commands broke, and of what could not be checked."""
    windows = session.notes["shell"]
    keys = list(windows) if call.event == "stop" else [key for key in windows if key == watch.window_key(call)]
    told = []
    problems: list[str] = []
    with quick_index(store) as index:
        for key in keys:
            window = windows[key]
            if call.event == "stop" or not window["background"]:
                del windows[key]
            edits = _changes(index, session, window)
            if call.event == "stop" or window["background"]:
                edits = [edit for edit in edits if authorship.is_likely_own(store, window, edit)]
            edits = [edit for edit in edits if _fits(index, window, edit, problems)]
            if edits:
                call.command = window["command"]
                told.append(_judge(call, index, window, edits, [window, *windows.values()], problems))
    return "\n\n".join(filter(None, told)), report(store, session, problems)


def _fits(index: Index, window: dict[str, Any], edit: Edit, problems: list[str]) -> bool:
    """A file over the limit reads as missing, and its copy as empty, which is no change that the command made."""
    stamps = (stamp(index.store.absolute(edit.path)), window["files"].get(edit.path, "missing"))
    if all(version == "missing" or int(version.partition(":")[0]) <= MAX_FILE_BYTES for version in stamps):
        return True
    by_hand = not window["git"] and "decisis" not in window["command"]
    if by_hand if edit.path == watch.LOG else index.locks_on(edit.path):
        problems.append(too_large(edit.path))
    return False


def _judge(
    call: Call,
    index: Index,
    window: dict[str, Any],
    edits: list[Edit],
    windows: list[dict[str, Any]],
    problems: list[str],
) -> str:
    from decisis.guard.policies import judge
    from decisis.guard.wording import MEMORY_GONE
    from decisis.headless.hook.before import file_tampering, rule_on
    from decisis.store.settings import Settings

    store = index.store
    settings = Settings(store)

    def objections(changes: list[Edit], share: float = 0.5) -> Judged:
        absolute = [Edit(store.absolute(edit.path), edit.before, edit.after) for edit in changes]
        broken = judge(store, settings, index.locks_on, changes, problems, judging_clock(share))
        return file_tampering(store, absolute, landed=True) + broken

    flagged = {edit.path for edit, _ in objections(edits)}
    suspects = {edit.path for edit in edits if edit.path in flagged or store.absolute(edit.path) in flagged}
    if not suspects:
        return ""
    own = [authorship.own_part(store, window, edit) if edit.path in suspects else edit for edit in edits]
    brought = [b for edit in own if edit.path in suspects for b in authorship.brought(store, window, edit)]
    theirs = {(f.path, f.rule, f.mark) for edit in brought for _, findings in objections([edit]) for f in findings}
    judged = [
        (edit, [f for f in findings if f.mark not in window["known"] and (f.path, f.rule, f.mark) not in theirs])
        for edit, findings in objections(own, 1.0)
    ]
    judged = [(edit, findings) for edit, findings in judged if findings]
    for other in windows:
        other["known"] += [finding.mark for _, findings in judged for finding in findings]
    earlier = {edit.path: _earlier(store, window, edit) for edit in edits if edit.path in suspects}
    told = rule_on(call, store, settings, judged, earlier)[1]
    return f"{told}\n{MEMORY_GONE}" if told and not os.path.isdir(store.memory) else told


def _changes(index: Index, session: Session, window: dict[str, Any]) -> list[Edit]:
    store, noted = index.store, window["files"]
    edits = []
    for name, version in noted.items():
        if stamp(store.absolute(name)) != version:
            before = read_source(watch.copy_of(store, name, version))
            if before is not None or version == "missing":
                edits.append(Edit(name, before, watch.safe_text(store, name)))
    if window.get("history"):
        return edits
    if window["complete"]:
        edits += [
            Edit(name, None, watch.safe_text(store, name))
            for name in dict.fromkeys(watch.watched(index)[0])
            if name not in noted
        ]
    else:
        edits += _from_git(index, session, window)
    edits = [edit for edit in edits if edit.before != edit.after]
    for gone in (edit for edit in edits if edit.after is None):
        gone.moved_to = next((edit.path for edit in edits if edit.before is None and edit.after == gone.before), None)
    return edits


def _from_git(index: Index, session: Session, window: dict[str, Any]) -> list[Edit]:
    """Files that were clean before the command, and so were as HEAD had them."""
    from decisis.store.fixes import fixes_of
    from decisis.store.git import git

    store = index.store
    names = session.notes["dirty"] = watch.dirty_files(store) or []
    head = authorship.first_head(store, window)
    if authorship.committed(store, window):
        names = names + (
            git(store, "diff", "--name-only", "--relative", "--no-renames", "-z", head, "HEAD") or ""
        ).split("\0")
    touched = [
        n
        for n in dict.fromkeys(names)
        if n and n not in window["files"] and changed_at(store.absolute(n)) >= window["started"]
    ]
    governed = [name for name in touched if index.locks_on(name) or fixes_of(store, name)]
    return [
        Edit(name, authorship.text_at(store, head, name), watch.safe_text(store, name))
        for name in governed[:_MOST_FROM_GIT]
    ]


def _earlier(store: Store, window: dict[str, Any], edit: Edit) -> dict[str, bool]:
    """What a restore must know of the file as it was."""
    from decisis.store.git import git

    if edit.path in window["files"]:
        copy = watch.copy_of(store, edit.path, window["files"][edit.path])
        return {"executable": edit.after is None and watch.is_executable(copy)}
    entry = edit.after is None and git(store, "ls-tree", authorship.first_head(store, window), "--", edit.path)
    return {"executable": (entry or "").startswith("100755"), "guessed": not window.get("sure")}
