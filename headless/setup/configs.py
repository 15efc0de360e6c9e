"""The kinds of settings file. Each maps a file's text to the text with our entries added, or removed.

A text of None is a missing file. Text that cannot be read raises ValueError.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from decisis.headless.setup import toml_server
from decisis.headless.setup.document import Document, Keys
from decisis.headless.setup.program import Program, is_hook_command
from decisis.store.formats import require_known

# What a file held where our entries went, by key path: the source of an empty list or object, else "".
Found = dict[str, str]


@dataclass(frozen=True)
class Config:
    path: str  # relative to the project, or absolute for the user's own settings
    personal: bool = field(default=False, kw_only=True)  # no team commits it

    def added(self, text: str | None, program: Program) -> str:
        raise NotImplementedError

    def removed(self, text: str, found: Found) -> str | None:
        raise NotImplementedError

    def survey(self, text: str | None) -> Found:
        """What `removed` cannot tell from the text afterwards: which of the empty parts were there before."""
        return {"file": text} if text is not None and not text.strip("\ufeff \t\r\n") else {}


@dataclass(frozen=True)
class Json(Config):
    """Hooks in lists by event under `hooks_at`, and one MCP server at `server_at`."""

    hooks_at: tuple[str, ...] = ()
    hooks: Callable[[Program], dict[str, Any]] | None = None
    server_at: tuple[str, ...] = ()
    server: Callable[[Program], dict[str, Any]] | None = None
    header: tuple[str, object] | None = None  # a key that the client wants in a file that we start

    def added(self, text: str | None, program: Program) -> str:
        document = Document(text or "")
        if self.header and not document.value:
            document.put(self.header[:1], self.header[1])
        for event, entry in self.hooks(program).items() if self.hooks else ():
            _put_hook(document, (*self.hooks_at, event), entry)
        # Key by key, so that an `env` or a timeout that the user gave our server stays.
        for key, value in self.server(program).items() if self.server else ():
            document.put((*self.server_at, key), value)
        return document.text

    def removed(self, text: str, found: Found) -> str | None:
        document = Document(text)
        untouched = document.text
        events = document.get(self.hooks_at) if self.hooks else None
        for event in list(events) if isinstance(events, dict) else ():
            if _drop_hooks(document, (*self.hooks_at, event)):
                _prune(document, (*self.hooks_at, event), found)
        if self.server and document.get(self.server_at) is not None:
            document.remove(self.server_at)
            _prune(document, self.server_at[:-1], found)
        if document.text == untouched:
            return text
        if self.header and list(document.value) == [self.header[0]] and _name(self.header[:1]) not in found:
            document.remove(self.header[:1])
        if not document.value and "file" in found and _same_comments(document.text, found["file"]):
            return found["file"]
        return None if "".join(document.text.split()) == "{}" else document.text

    def survey(self, text: str | None) -> Found:
        document = Document(text or "")
        if text is not None and not document.value:
            return {"file": text}
        events = document.get(self.hooks_at) if self.hooks else None
        places: list[Keys] = [self.hooks_at, self.server_at[:-1], self.header[:1] if self.header else ()]
        places += [(*self.hooks_at, event) for event in (events if isinstance(events, dict) else ())]
        empty = {_name(keys): document.source(keys) for keys in places if keys and document.get(keys) in ({}, [])}
        header = {_name(self.header[:1]): ""} if self.header and self.header[0] in document.value else {}
        return empty | header


@dataclass(frozen=True)
class Toml(Config):
    """Codex's MCP server."""

    def added(self, text: str | None, program: Program) -> str:
        return toml_server.added(text or "", [*program.words, "mcp"])

    def removed(self, text: str, found: Found) -> str | None:
        rest = toml_server.removed(text)
        return rest if rest.strip() or rest == text else found.get("file")


@dataclass(frozen=True)
class Plugin(Config):
    """OpenCode's plugin, a file that is wholly ours."""

    MARK = "// Written by `decisis setup`"

    def added(self, text: str | None, program: Program) -> str:
        if text is not None and self.MARK not in text:
            raise ValueError("decisis did not write it")
        self._require_known(text or "")
        source = files("decisis.headless.setup").joinpath("plugin.js").read_text(encoding="utf-8")
        source = source.replace('["decisis"]', json.dumps(program.words), 1)
        return source.replace("\n", "\r\n") if text and "\r\n" in text else source

    def removed(self, text: str, found: Found) -> str | None:
        self._require_known(text)
        return None if self.MARK in text else text

    def _require_known(self, text: str) -> None:
        if stated := re.search(rf"{self.MARK} in format (\d+)", text):
            require_known("plugin", {"format": stated[1]}, self.path)


def server_name(root: str) -> str:
    """The name of one project's server in a file that serves every project."""
    slug = re.sub(r"[^a-z0-9]+", "-", os.path.basename(root).lower()).strip("-")[:16]
    return f"decisis-{slug}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:4]}"


def _put_hook(document: Document, keys: Keys, entry: dict[str, Any]) -> None:
    """Codex trusts a hook by its position, so ours goes last and is then updated where it stands."""
    entries = document.get(keys)
    ours = [at for at, item in enumerate(entries if isinstance(entries, list) else ()) if _is_ours(item)]
    if ours:
        document.put((*keys, ours[0]), entry)
    _drop_hooks(document, keys, spare=ours[0] if ours else None)
    if not ours:
        document.append(keys, entry)


def _drop_hooks(document: Document, keys: Keys, spare: int | None = None) -> bool:
    entries, before = document.get(keys), document.text
    for at in reversed(range(len(entries) if isinstance(entries, list) else 0)):
        if not _is_ours(entries[at]):
            _drop_hooks(document, (*keys, at, "hooks"))
        elif at != spare:
            document.remove((*keys, at))
    return document.text != before


def _is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if isinstance(group := entry.get("hooks"), list):
        return bool(group) and all(map(_is_ours, group))
    return is_hook_command(entry.get("command") or entry.get("bash"))


def _prune(document: Document, keys: Keys, found: Found) -> None:
    """Take out the lists and objects that only our entries needed."""
    while keys and not document.get(keys):
        source = document.source(keys)
        if _name(keys) in found:
            if _same_comments(source, found[_name(keys)]):
                document.rewrite(keys, found[_name(keys)])
            return
        if source[1:-1].strip():
            return
        document.remove(keys)
        keys = keys[:-1]


def _same_comments(one: str, other: str) -> bool:
    return re.sub(r"[\s{}]", "", one) == re.sub(r"[\s{}]", "", other)


def _name(keys: Keys) -> str:
    return json.dumps(keys)
