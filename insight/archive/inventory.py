"""Which files are memory. `export` takes these, and `import` accepts no others."""

from __future__ import annotations

import json
import os
import posixpath
from collections.abc import Iterator

from decisis.store import log
from decisis.store.adrs.choose import is_candidate
from decisis.store.adrs.find import POINTERS, all_adrs, named_homes
from decisis.store.adrs.watch import SUFFIXES
from decisis.store.options import PERSIST_CONFIG
from decisis.store.project import MEMORY, Store
from decisis.store.redact import redact, redact_all
from decisis.store.settings import Settings

PROJECT, PRIVATE, LEDGER = "project/", "private/", "ledger/"  # the archive's folders
OWN = f"{PROJECT}{MEMORY}/"
BESIDE = ".imported"  # the ending of a file that could not be merged. No reader takes it for memory
# Consent, acknowledgements, set-up receipts and the clone's name belong to one machine, and stay there.
PRIVATE_FILES = (
    "working.jsonl",
    "preferences.jsonl",
    "proposals.json",
    "asked-1.txt",
    "coordination/ACTION_PLAN.json",
    "coordination/AUDIT_REPORT.json",
)
_REBUILT = ("digest.jsonl", "manifest.yaml")
_HIDDEN_HOMES = (".adr", ".docs", ".persist")  # most hidden folders are read by an agent or an editor
_AGENTS_RULES = ("agents.md", "claude.md", "gemini.md", "skill.md")


class Inventory:
    """Names are the archive's."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.layout = layout = Settings(store).layout
        self._homes = named_homes(store)
        self._folders = (layout.cards, layout.features, layout.modules, layout.adrs, layout.in_docs("ai/mcp"))
        self.notes = (*layout.documents.values(), layout.fences)

    def names(self) -> list[str]:
        """What may be memory here. A few, such as an ADR in an agent's own folder, are not for `holds`."""
        papers = {*self.notes, PERSIST_CONFIG, *POINTERS, *(adr.path for adr in all_adrs(self.store))}
        for folder in set(self._folders) - {"."}:
            papers |= {f"{folder}/{name}" for name in _walk(self.store.absolute(folder)) if _is_document(name)}
        found = [OWN + name for name in _walk(self.store.memory) if _is_kept(name)]
        found += [PROJECT + name for name in papers] + [PRIVATE + name for name in PRIVATE_FILES]
        return sorted({name for name in found if os.path.lexists(path_of(self.store, name))})

    def holds(self, name: str) -> bool:
        if name.startswith(OWN):
            return _is_kept(name.removeprefix(OWN))
        if name.startswith(PRIVATE):
            return name.removeprefix(PRIVATE) in PRIVATE_FILES
        return name.startswith(PROJECT) and self._is_paper(name.removeprefix(PROJECT))

    def _is_paper(self, name: str) -> bool:
        if name in (PERSIST_CONFIG, *POINTERS):
            return True
        parts = name.lower().split("/")
        if parts[-1] in _AGENTS_RULES or any(part[0] == "." and part not in _HIDDEN_HOMES for part in parts):
            return False
        placed = name in self.notes or name.startswith(tuple(f"{folder}/" for folder in self._folders))
        return _is_document(name) and (placed or is_candidate(name, self._homes))


def path_of(store: Store, name: str) -> str:
    """A linked worktree's memory may lie in another folder."""
    folders = ((OWN, store.memory), (PRIVATE, store.private), (PROJECT, store.root))
    start, folder = next(pair for pair in folders if name.startswith(pair[0]))
    return os.path.join(folder, *name.removeprefix(start).split("/"))


def without_secrets(name: str, text: str) -> str | None:
    """Byte for byte where there is none. None for a file that holds one and is not text."""
    if "\0" in text:
        letters = text.replace("\0", "")  # as in UTF-16
        return text if redact(letters) == letters else None
    if name.endswith(".jsonl"):
        return "\n".join(_safe_json(row, is_line=True) for row in text.split("\n"))
    return _safe_json(text) if name.endswith(".json") else redact(text)


def _safe_json(text: str, *, is_line: bool = False) -> str:
    try:
        value = json.loads(text.removeprefix("\ufeff"), strict=False)
        safe = redact_all(value)
    except (ValueError, RecursionError):
        return redact(text)
    if safe == value:
        return text
    # Amendments name a line by a hash of what it said.
    return json.dumps({**safe, "uid": log.uid(value)} if is_line and isinstance(value, dict) else safe)


def _is_kept(name: str) -> bool:
    """Within the memory's folder."""
    *folders, file = name.lower().split("/")
    if folders[:1] == ["local"] or name.lower() in ("local", *_REBUILT) or file.endswith((".lock", ".tmp", BESIDE)):
        return False
    return not any(part[0] == "." for part in folders) and (file[0] != "." or file in (".gitignore", ".gitattributes"))


def _is_document(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _walk(top: str) -> Iterator[str]:
    for folder, _, files in os.walk(top):
        inner = os.path.relpath(folder, top).replace(os.sep, "/")
        yield from (posixpath.normpath(f"{inner}/{file}") for file in files)
