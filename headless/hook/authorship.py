"""Which part of a change that appeared during a shell command is that command's own doing."""

from __future__ import annotations

import re

from decisis.guard.edit import Edit
from decisis.headless.hook import watch
from decisis.insight.capture.worktree import changed_at, head_moves

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.project import Store

_OWN_COMMITS = ("commit", "revert", "cherry-pick", "am:")
_SOON_NANOSECONDS = 5 * 10**9


def is_likely_own(store: Store, window: dict[str, Any], edit: Edit) -> bool:
    """For a command whose end is not known, and beside which the person may have worked for long."""
    if changed_at(store.absolute(edit.path)) <= window["started"] + _SOON_NANOSECONDS:
        return True
    return edit.path.rpartition("/")[2] in re.split(r"[\s/\\'\"=<>|&;(),]", window["command"])


def own_part(store: Store, window: dict[str, Any], edit: Edit) -> Edit:
    """Leave out what a pull or a checkout brought, and files that git ignores."""
    from decisis.store.git import git

    if ".git" in edit.path.split("/"):
        return edit
    moves = head_moves(store, window["reflog"])
    arrivals = [new for _, new, action in moves if not action.startswith(_OWN_COMMITS)]
    before = edit.before
    if arrivals and (arrived := text_at(store, arrivals[-1], edit.path)) != text_at(store, moves[0][0], edit.path):
        before = arrived
    checked_out = window["git"] and len(arrivals) == len(moves) and edit.after == text_at(store, "HEAD", edit.path)
    generated = not edit.path.startswith(".") and git(store, "check-ignore", "--", edit.path)
    if checked_out or generated or window.get("history"):
        before = edit.after
    if edit.path == watch.LOG:
        before = _log_to_keep(store, window, edit, before)
    return Edit(edit.path, before, edit.after, moved_to=edit.moved_to)


def brought(store: Store, window: dict[str, Any], edit: Edit) -> list[Edit]:
    """The change as each revision that the command merged or unstashed would have made it."""
    from decisis.store.git import git

    edits = []
    for source in window.get("sources", ()) if edit.path != watch.LOG else ():
        text = text_at(store, source, edit.path)
        deleted = text is edit.after is None and not source.endswith("^3")
        if text is not None or (deleted and git(store, "ls-tree", "--name-only", source)):
            edits.append(Edit(edit.path, edit.before, text))
    return edits


def first_head(store: Store, window: dict[str, Any]) -> str:
    """HEAD as the command found it."""
    return next((old for old, _, _ in head_moves(store, window["reflog"])), "HEAD")


def committed(store: Store, window: dict[str, Any]) -> bool:
    return any(action.startswith(_OWN_COMMITS) for _, _, action in head_moves(store, window["reflog"]))


def text_at(store: Store, revision: str, name: str) -> str | None:
    from decisis.store.git import git
    from decisis.store.redact import redact

    text = git(store, "cat-file", "blob", f"{revision}:./{name}")
    return text and redact(text)


def _log_to_keep(store: Store, window: dict[str, Any], edit: Edit, base: str | None) -> str | None:
    """`base`, with the lines that no commit held, which git has no business dropping, and those that were merged in."""
    head = set(_lines(text_at(store, first_head(store, window), edit.path)))
    merged = {line for source in window.get("sources", ()) for line in _lines(text_at(store, source, edit.path))}
    kept = [line for line in _lines(edit.before) if line not in head]
    kept += [line for line in _lines(edit.after) if line in merged]
    present = set(_lines(base))
    missing = [line for line in dict.fromkeys(kept) if line not in present]
    return "".join(f"{line}\n" for line in _lines(base) + missing) if missing else base


def _lines(text: str | None) -> list[str]:
    return [line for line in (text or "").split("\n") if line]
