"""Work out what an editing tool would leave on disk, and note it on the call."""

from __future__ import annotations

from decisis.guard.edit import Edit, TooLarge, replace_exactly
from decisis.headless.clients.payload import absolute, required
from decisis.store.errors import Invalid
from decisis.store.files import as_read, read_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from decisis.headless.hook.call import Call

PATCH_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:")


def change(call: Call, path: str, outcome: Callable[[str], str | None]) -> None:
    """Add one step to a file's edit. `outcome` maps its text to the new text, or to None if it cannot tell."""
    path = absolute(call, path)
    if path in call.unknown:
        return
    edit = next((edit for edit in call.edits if edit.path == path), None) or _untouched(path)
    try:
        after = outcome(edit.after or "") if edit else None
    except TooLarge:
        after = None
        call.too_large.append(path)
    call.edits = [other for other in call.edits if other is not edit]
    if edit is None or after is None:
        call.unknown.append(path)
    else:
        call.edits.append(Edit(path, edit.before, after))


def write(call: Call, path: str, content: str) -> None:
    change(call, path, lambda _: as_read(content))


def replace(call: Call, path: str, old: str, new: str, *, every: object = False) -> None:
    change(call, path, lambda text: replaced(text, old, new, every=bool(every)))


def write_or_replace(call: Call, path: str, given: dict[str, Any]) -> None:
    """For a tool whose arguments are not documented: the usual spellings tell which of the two it does."""
    if "content" in given:
        write(call, path, required(given, "content"))
    elif "old_string" in given:
        old, new = required(given, "old_string"), required(given, "new_string")
        replace(call, path, old, new, every=given.get("replace_all"))
    else:
        call.unknown.append(absolute(call, path))


def delete(call: Call, path: str) -> None:
    path = absolute(call, path)
    edit = _untouched(path)
    if edit is None or edit.before is None:
        call.unknown.append(path)
    else:
        call.edits.append(Edit(path, edit.before, None))


def patch(call: Call, text: str) -> None:
    """A `*** Begin Patch` envelope, with paths relative to the call's folder."""
    from decisis.guard.patches import apply_patch

    try:
        call.edits = apply_patch(as_read(text), call.cwd, read_target)
    except (Invalid, OSError):
        # One file that cannot be worked out must not hide what happens to the others.
        for path, section in _sections(as_read(text)):
            try:
                call.edits += apply_patch(section, call.cwd, read_target)
            except (Invalid, OSError):
                call.unknown.append(absolute(call, path))


def replaced(text: str, old: str, new: str, *, every: bool = False) -> str | None:
    old, new = as_read(old), as_read(new)
    if not old:
        return new
    if old in text:
        return replace_exactly(text, old, new, every)
    # Most clients apply the edit although its old text is indented differently.
    from decisis.guard.patches import replace as replace_loosely

    return replace_loosely(text, old, new, every=every)


def _untouched(path: str) -> Edit | None:
    try:
        text = read_target(path)
    except (Invalid, OSError):
        return None
    return Edit(path, text, text)


def _sections(text: str) -> list[tuple[str, str]]:
    lines = text.splitlines(keepends=True)
    starts = [at for at, line in enumerate(lines) if line.startswith(PATCH_HEADERS)]
    spans = zip(starts, [*starts[1:], len(lines)], strict=False)
    return [(lines[start].partition(":")[2].strip(), "".join(lines[start:end])) for start, end in spans]
