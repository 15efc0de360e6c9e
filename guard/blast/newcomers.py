"""The files that have changed since the graph was built, and so may use a symbol without its knowing."""

from __future__ import annotations

import re

from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.graph.place import declared_name, family, language
from decisis.store.graph.sources import stamps
from decisis.store.places import plain_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

_MOST_FILES = 3000
_NAMELESS = ("__init__", "constructor", "default")  # callers spell the class or the module instead


class Newcomers:
    def __init__(self, store: Store, known: dict[str, str]) -> None:
        self._store = store
        self.listed = stamps(store)
        self._changed = [path for path, stamp in self.listed.items() if known.get(path) != stamp and language(path)]

    def mentioning(self, path: str, names: set[str]) -> set[str]:
        """Those that spell one of the names that `path` declares."""
        others = [other for other in self._changed if other != path and family(other) == family(path)]
        if len(others) > _MOST_FILES:
            raise Invalid(
                f"The code graph lacks {len(others):,} files, so blast radius was not evaluated for them; "
                "run `decisis index`."
            )
        words = "|".join(re.escape(_spelling(path, name)) for name in names)
        pattern = re.compile(rf"\b(?:{words})\b".encode()) if others else None
        return {other for other in others if pattern and pattern.search(self._read(other))}

    def _read(self, path: str) -> bytes:
        try:
            with open(self._store.absolute(path), "rb", opener=plain_file) as file:
                return file.read(MAX_FILE_BYTES)
        except OSError:
            return b""


def _spelling(path: str, name: str) -> str:
    steps = path.rpartition(".")[0].split("/")
    module = steps[-2] if len(steps) > 1 and steps[-1] in ("__init__", "index", "mod") else steps[-1]
    parts = declared_name(name).split(".")
    return next((part for part in reversed(parts) if part.strip("*") and part not in _NAMELESS), module)
