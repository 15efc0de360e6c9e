"""The -i option that sed and perl share."""

from __future__ import annotations

from functools import partial

from decisis.guard.shell.disk import UNKNOWN, Unknown
from decisis.guard.shell.regex import limited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.guard.shell.state import Call


def edit_in_place(call: Call, files: list[str], suffix: str, change: Callable[[str], str]) -> bool | None:
    disk, paths = call.disk, call.paths(files)
    status: bool | None = True
    gave_up = False
    for path in paths:
        before = disk.get(path)
        if before is None or disk.is_folder(path):
            status = call.missing()
            continue
        if suffix and not any(sign in suffix for sign in "*/\0"):
            disk.put(path + suffix, before)
        try:
            if gave_up:
                raise Unknown(path)
            after = limited(partial(change, disk.text(path)))
        except Unknown:
            # A script that failed on readable text would cost as much on every other file.
            gave_up = gave_up or isinstance(before, str)
            disk.put(path, UNKNOWN)
        else:
            disk.put(path, after)
    return status


def spoil_in_place(call: Call, files: list[str], suffix: str) -> None:
    """For a script that is not understood, which leaves its backups too."""
    call.spoil(files)
    call.spoil([name + suffix for name in files] if suffix and not any(sign in suffix for sign in "*/\0") else [])
