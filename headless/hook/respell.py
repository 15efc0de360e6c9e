"""A call's paths as the disk spells them, or an edit of `Auth.py` would pass the lock on `auth.py`."""

from __future__ import annotations

from decisis.store.spelling import as_on_disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.effects import Effects
    from decisis.headless.hook.call import Call


def respell(call: Call, shell: Effects | None) -> None:
    call.cwd = as_on_disk(call.cwd)
    for edit in call.edits:
        # The new name of a move is meant as it is typed: it may differ from the old one in case alone.
        edit.path = edit.path if any(edit.path == own.moved_to for own in call.edits) else as_on_disk(edit.path)
    for paths in (call.unknown, call.too_large, shell.removed if shell else []):
        paths[:] = map(as_on_disk, paths)
