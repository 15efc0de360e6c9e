"""A log that git tracks: a pull may replace it during an append, and a merge must keep both sides' lines."""

from __future__ import annotations

import contextlib
import os
import re
import time
from typing import Self

from decisis.store.errors import Invalid
from decisis.store.files import Appender, is_current, read_exact, replace_text, require_size, stamp
from decisis.store.log import misnamed
from decisis.store.patience import pause
from decisis.store.project import Store

# An older `index.lock` is that of a commit whose message is being written, or of a git that died.
_GIT_SECONDS = 3.0
_UNION = "*.jsonl merge=union"
_ATTRIBUTES = (
    f"# Each log folds to one state in any order, so a merge keeps both sides' lines.\n{_UNION} text=auto eol=lf\n"
)
_MARKER = r"(?m)^(\ufeff?)(?:<{7,}|\|{7,}|={7,}|>{7,})(?: [^\r\n]*)?(?:\r?\n|\Z)"


class TrackedLog(Appender):
    """Git takes no lock on the file. It holds `index.lock` from finding a file unchanged until it has replaced it."""

    def __init__(self, store: Store, path: str) -> None:
        super().__init__(path)
        # Git's own hooks run under that lock.
        self._git_lock = store.git_dir and "GIT_INDEX_FILE" not in os.environ and f"{store.git_dir}/index.lock"
        self._seen = ""

    def __enter__(self) -> Self:
        if problem := misnamed(self.path):
            raise Invalid(problem)  # a second file would hide the first
        if os.path.isfile(self.path):
            require_size(self.path)  # what was added could not be read back
        self._let_git_finish()
        super().__enter__()
        self._seen = stamp(self.path)
        return self

    @property
    def disturbed(self) -> bool:
        """Whether a program that takes no lock has changed the file since this one was taken."""
        return self._seen != stamp(self.path)

    def append(self, lines: list[str], *, durable: bool = True) -> None:
        self._seen = "" if self.disturbed else self._seen
        while lines:
            super().append(lines, durable=durable)
            self._seen = self._seen and stamp(self.path)
            self._let_git_finish()
            if is_current(self.file.fileno(), self.path):
                return
            self._seen = ""
            self.file.close()
            super().__enter__()
            kept = {line.strip() for line in (read_exact(self.path) or "").split("\n")}
            lines = [line for line in lines if line not in kept]

    def _let_git_finish(self) -> None:
        deadline = time.monotonic() + _GIT_SECONDS
        try:
            while self._git_lock and time.time() - os.path.getmtime(self._git_lock) < _GIT_SECONDS:
                if time.monotonic() > deadline or not pause():
                    return
        except OSError:
            return  # there is no lock


def ensure_union(store: Store) -> bool:
    """Tell git how to merge the logs, in the memory's own folder. Return whether that had to be written.

    Codevira names a merge driver instead, which a clone with no configuration does not have.
    """
    path = os.path.join(store.memory, ".gitattributes")
    with contextlib.suppress(OSError):
        old = read_exact(path) or ""
        if _UNION not in " ".join(old.split()) and not os.path.islink(path):
            # In front, since git lets a later line overrule it, and that one is a person's own choice.
            replace_text(path, _ATTRIBUTES + old.removeprefix("\ufeff"))
            return True
    return False


def settle_log(path: str) -> bool:
    """Keep both sides, which fold to one state in any order. Return whether there was a conflict."""
    if not re.search(_MARKER, read_exact(path) or ""):
        return False
    with Appender(path) as file:
        file.replace(re.sub(_MARKER, r"\1", read_exact(path) or ""))
    return True
