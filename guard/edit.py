"""What every tool call, shell command and commit is turned into before it is judged."""

from __future__ import annotations

from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES


class TooLarge(Invalid):
    """A replacement would multiply a file past what is read."""


class Edit:
    """One file's change. Text has `\\n` line ends.

    `path` is absolute where an adapter or the shell reader made it, and project-relative once it reaches a policy.
    `before` is None for a new file, and `after` for a deleted one. A move is the deletion of the old path, with
    `moved_to` set, and a second edit that creates the new path.
    `installs` holds what a package manager would write into this manifest, whose text is then left as it is:
    (name, version spec), with "" for an unstated version and None for a removal.
    """

    __slots__ = ("after", "before", "installer", "installs", "moved_to", "path")

    def __init__(
        self,
        path: str,
        before: str | None,
        after: str | None,
        *,
        moved_to: str | None = None,
        installs: tuple[tuple[str, str | None], ...] = (),
    ) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.moved_to = moved_to
        self.installs = installs
        self.installer = ""  # the package manager, such as "npm"

    def __repr__(self) -> str:
        return f"Edit({self.path!r}, {self.before!r}, {self.after!r}, {self.moved_to=}, {self.installs=})"


def replace_exactly(text: str, old: str, new: str, every: bool) -> str:
    refuse_growth(text.count(old) * (len(new) - len(old)) if every else 0)
    return text.replace(old, new, -1 if every else 1)


def refuse_growth(characters: int) -> None:
    """Asked before the text is built, which could take all the memory there is."""
    if characters > MAX_FILE_BYTES:
        raise TooLarge(f"The file would be larger than {MAX_FILE_BYTES:,} bytes; replace less at a time.")
