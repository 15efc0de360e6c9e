"""The keys of `decisis.toml`, and those of Persist OS's `config.json` that mean the same."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from typing import Any

from decisis.store.layout import AI_TOOLS
from decisis.store.words import shorten

PERSIST_CONFIG = ".persist/config.json"
_MOST_GATES, _LONGEST_COMMAND = 50, 200


def _folder(value: object) -> str:
    path = posixpath.normpath(value.strip().replace("\\", "/")) if isinstance(value, str) and value.strip() else "/"
    if path.startswith("/") or ":" in path or path.split("/")[0] in ("..", ".git"):
        raise ValueError("a folder inside the project")
    return path


def _command(value: object) -> str:
    if not isinstance(value, str) or "\n" in value.strip() or len(value) > _LONGEST_COMMAND:
        raise ValueError(f"one line of at most {_LONGEST_COMMAND} characters")
    return value.strip()


def _commands(value: object) -> list[str]:
    if not isinstance(value, list) or len(value) > _MOST_GATES:
        raise ValueError(f"a list of at most {_MOST_GATES} commands")
    return list(filter(None, map(_command, value)))


def _tools(value: object) -> list[str]:
    names = [str(name).strip().lower() for name in value] if isinstance(value, list) else ["?"]
    if not set(names) <= set(AI_TOOLS):
        raise ValueError(f"a list of {', '.join(AI_TOOLS)}")
    return list(dict.fromkeys(names))


def _switch(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _count(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < 0:
        raise ValueError("a whole number, or 0 for no limit")
    return value


# Our key: Persist OS's name for it, and its check.
OPTIONS: dict[str, tuple[str, Callable[[object], Any]]] = {
    "documents": ("", _switch),
    "docs_dir": ("docsDir", _folder),
    "adr_dir": ("adrDir", _folder),
    "features_dir": ("featuresDir", _folder),
    "modules_dir": ("modulesDir", _folder),
    "ai_tools": ("aiTools", _tools),
    "test_command": ("testCommand", _command),
    "pre_commit_gates": ("preCommitGates", _commands),
    "pre_push_gates": ("prePushGates", _commands),
    "fence_enabled": ("fenceEnabled", _switch),
    "context_hook": ("contextHook", _switch),
    "capture": ("", _switch),
    "retention_days": ("", _count),
    "session_tokens": ("", _count),
}


def checked(key: str, value: object) -> Any:
    """Raises ValueError with what the key takes."""
    return OPTIONS[key][1](value)


def read_options(
    own: dict[str, Any], persist_text: str | None, problems: list[str], own_text: str = ""
) -> dict[str, Any]:
    """The options that either file sets. Ours win, and one that is mistyped keeps its default."""
    # Other programs use that file's name too.
    theirs = {"templateVersion", *(name for name, _ in OPTIONS.values())}
    persist, own = by_name(_persist(persist_text, problems), theirs), by_name(own, OPTIONS)
    foreign = persist_text is None or (persist and theirs.isdisjoint(persist))
    values: dict[str, Any] = {} if foreign else {"documents": True, "persist": True}
    for key, (their_key, check) in OPTIONS.items():
        places = (PERSIST_CONFIG, persist_text, persist, their_key), ("decisis.toml", own_text, own, key)
        for file, text, document, name in places:
            if name and document.get(name) is not None:
                try:
                    values[key] = check(document[name])
                except ValueError as error:
                    problems.append(f"{sets(file, text or '', name, document[name])}, which is ignored; use {error}.")
    return values


def by_name(document: dict[Any, Any], names: Iterable[str]) -> dict[Any, Any]:
    """With these keys spelled so, whatever their letter case was."""
    spelled = {name.lower(): name for name in names}
    return {spelled.get(key.lower(), key) if isinstance(key, str) else key: value for key, value in document.items()}


def sets(file: str, text: str, key: str, value: object) -> str:
    """How a sentence about a wrong value opens."""
    found = re.search(rf"""(?im)^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*[:=]""", text)
    line = text.count("\n", 0, found.start()) + 1 if found else 1
    shown = "a list" if isinstance(value, list) else "a table" if isinstance(value, dict) else shorten(repr(value), 60)
    return f"{file} line {line} sets {key} to {shown}"


def _persist(text: str | None, problems: list[str]) -> dict[str, Any]:
    try:
        document = {} if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        line, cause = getattr(error, "lineno", 1), getattr(error, "msg", "too large a value")
        problems.append(f"{PERSIST_CONFIG} line {line} is not valid JSON ({cause}); mend it.")
        # The folders still count, as they say where the locked ADRs are.
        return dict(re.findall(r'"(\w+(?i:dir))"\s*:\s*"([^"\n]*)"', text or ""))
    if not isinstance(document, dict):
        problems.append(f"{PERSIST_CONFIG} line 1 does not start a JSON object; mend it.")
        return {}
    return document
