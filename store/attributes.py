"""How git merges the logs. It is said in the memory's own folder, so that it holds in a clone with no configuration."""

from __future__ import annotations

import contextlib
import os

from decisis.store.files import read_exact, replace_text
from decisis.store.project import Store

_UNION = "*.jsonl merge=union"
_ATTRIBUTES = (
    f"# Each log folds to one state in any order, so a merge keeps both sides' lines.\n{_UNION} text=auto eol=lf\n"
)


def ensure_union(store: Store) -> bool:
    """Return whether the file was written. Codevira names a merge driver instead, which a clone does not have."""
    path = os.path.join(store.memory, ".gitattributes")
    with contextlib.suppress(OSError):
        old = read_exact(path) or ""
        if _UNION not in " ".join(old.split()) and not os.path.islink(path):
            # In front, since git lets a later line overrule it, and that one is a person's own choice.
            replace_text(path, _ATTRIBUTES + old.removeprefix("\ufeff"))
            return True
    return False
