"""The version of each format that decisis stores, and the refusal of a later one. Light enough for the hook.

What names no version has version 1. A cache needs no entry: its version is in its file's name.
"""

from __future__ import annotations

from decisis.store.errors import Busy, Invalid
from decisis.store.files import read_cached

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each format's key, and the version that this release writes. It reads that one and every earlier one.
FORMATS = {
    "memory": ("format", 1),  # decisis.toml, which speaks for the whole project
    "log": ("_decisis", 1),  # a line of decisions.jsonl or of a lesser log
    "answer": ("format", 1),
    "proposals": ("format", 1),
    "event": ("v", 1),  # with its blobs, the ledger's head and anchors, and events that wait
    "document": ("_decisis", 1),
    "gates": ("v", 1),
    "receipts": ("v", 1),
    "acknowledged": ("v", 1),
    "watcher": ("v", 1),
    "projects": ("v", 1),
    "git-hooks": ("v", 1),
    "plugin": ("format", 1),  # OpenCode's
    "block": ("format", 1),  # in AGENTS.md
    "places": ("v", 1),
    "chain": ("v", 1),
    "archive": ("version", 1),
}
_ADVICE = "upgrade decisis and try again."


class Newer(Invalid, Busy):
    """A later release wrote it. That is Busy too: whoever goes on without a locked file goes on without this one."""


def version(kind: str) -> int:
    return FORMATS[kind][1]


def marked(kind: str, record: dict[str, Any]) -> dict[str, Any]:
    """The record as it is stored."""
    return {FORMATS[kind][0]: version(kind), **record}


def too_new(kind: str, record: object, where: str) -> str:
    """The sentence that refuses a record of a later format; "" for any other."""
    key, known = FORMATS[kind]
    found = record.get(key, 1) if isinstance(record, dict) else 1
    try:
        if found == known or not float(found) > known:
            return ""
    except (TypeError, ValueError, OverflowError):
        return ""
    return f"{where} has format {found} from a newer decisis, and this one knows format {known}; {_ADVICE}"


def is_refusal(problem: str) -> bool:
    return problem.endswith(_ADVICE)


def require_known(kind: str, record: object, where: str) -> None:
    if refusal := too_new(kind, record, where):
        raise Newer(refusal)


def refuse_newer(problems: list[str]) -> None:
    """For a reader that lists what it skipped, where the caller needs all of it."""
    if refusal := next(filter(is_refusal, problems), ""):
        raise Newer(refusal)


def read_known(kind: str, path: str) -> dict[str, Any]:
    """As `read_cached`. Call it before replacing the file, too."""
    record = read_cached(path)
    require_known(kind, record, path)
    return record
