"""The past fixes that an edit would undo. For a file without fixes this is one look-up, and loads nothing more."""

from __future__ import annotations

from decisis.store.fixes import fixes_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.edit import Edit
    from decisis.store.project import Store


class UndoneFix:
    """`line` counts from 1 in the text after the edit, or in the text before where code is taken out."""

    __slots__ = ("code", "commit", "line", "subject", "what")

    def __init__(self, commit: str, subject: str, line: int, code: str, what: str) -> None:
        self.commit = commit
        self.subject = subject
        self.line = line
        self.code = code
        self.what = what


def undone_fixes(store: Store, edit: Edit) -> list[UndoneFix]:
    """One entry for each fix undone, newest first. Raises `Invalid` where the cache is damaged."""
    if not edit.before or not edit.after or edit.before == edit.after:
        return []
    fixes = fixes_of(store, edit.path)
    if not fixes:
        return []
    from decisis.guard.fixes.changes import words_near_edit
    from decisis.guard.fixes.undo import Trial

    nearby = words_near_edit(edit.before, edit.after)
    trials: dict[bool, Trial] = {}
    undone = []
    for fix in fixes:
        for hunk in fix["hunks"]:
            if not any(map(nearby.issuperset, hunk["clues"])):
                continue
            if fix["exact"] not in trials:
                trials[fix["exact"]] = Trial(edit.path, edit.before, edit.after, exact=fix["exact"])
            if line := trials[fix["exact"]].undoes(hunk):
                removes = not hunk["old"][0]
                code = (edit.before if removes else edit.after).split("\n")[line - 1].strip()
                what = "takes out code that the fix added" if removes else "brings back code that the fix removed"
                undone.append(UndoneFix(fix["commit"], fix["subject"], line, code, what))
                break
    return undone
