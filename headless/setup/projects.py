"""The list of projects that were set up: all that decisis keeps in the home folder."""

import json
import os

from decisis.store.files import Appender, read_exact, replace_text
from decisis.store.formats import marked, require_known


def known() -> list[str]:
    return list(dict.fromkeys(root for line in _lines() if (root := _root(line))))


def remember(root: str) -> None:
    if root not in known():
        with Appender(_path()) as file:
            file.append([json.dumps(marked("projects", {"root": root}))])


def forget(root: str) -> None:
    if root not in known():
        return
    if rest := [line for line in _lines() if _root(line) != root]:
        replace_text(_path(), "".join(f"{line}\n" for line in rest))
    else:
        os.unlink(_path())


def _path() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.join(os.path.expanduser("~"), ".config")
    return os.path.join(base, "decisis", "projects.jsonl")


def _lines() -> list[str]:
    return [line for line in (read_exact(_path()) or "").removeprefix("\ufeff").splitlines() if line.strip()]


def _root(line: str) -> str | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    require_known("projects", record, _path())
    root = record.get("root") if isinstance(record, dict) else None
    return root if isinstance(root, str) else None
