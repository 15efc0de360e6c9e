"""Whether a client will run this project's hooks, as far as its own files say. Several skip them without a word."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from decisis.insight.doctor.findings import INFO, WARNING
from decisis.store import jsonc
from decisis.store.blobs import digest
from decisis.store.project import Store
from decisis.store.words import some

Doubt = tuple[str, str]  # a severity and a phrase


def doubts(store: Store, client: str, hooks: list[dict[str, Any]]) -> Iterator[Doubt]:
    if client == "claude-code":
        yield from _claude_code(store)
    elif client == "codex":
        yield from _codex(store, hooks)
    elif client == "gemini":
        yield from _gemini(store)
    elif client == "copilot":
        trusted = _read(_home("COPILOT_HOME", ".copilot"), "config.json").get("trustedFolders")
        if _nearest(store, trusted if isinstance(trusted, list) else []) is None:
            yield WARNING, "does not trust this folder, so it skips the hooks"
    elif client not in ("opencode", "claude-desktop"):
        yield INFO, "keeps its trust where decisis cannot read it"


def _claude_code(store: Store) -> Iterator[Doubt]:
    projects = _table(_read(_home("CLAUDE_CONFIG_DIR", ""), ".claude.json"), "projects")
    accepted = [folder for folder in projects if _table(projects, folder).get("hasTrustDialogAccepted")]
    if _nearest(store, accepted) is None:
        yield INFO, "has not been told to trust this folder, and will ask"
    places = (_table(projects, store.root), _read(store.root, ".claude", "settings.local.json"))
    if any("decisis" in (place.get("disabledMcpjsonServers") or ()) for place in places):
        yield WARNING, "was told not to start the decisis server"


def _codex(store: Store, hooks: list[dict[str, Any]]) -> Iterator[Doubt]:
    config = _read(_home("CODEX_HOME", ".codex"), "config.toml")
    projects, states = _table(config, "projects"), _table(_table(config, "hooks"), "state")
    # It takes a worktree's trust from the main checkout.
    folders = filter(None, (store.root, store.checkout, store.git_common and os.path.dirname(store.git_common)))
    if next((_table(projects, f).get("trust_level") for f in folders if f in projects), None) != "trusted":
        yield WARNING, "does not trust this project, so it skips the hooks and the server"
        return
    if any(_table(config, "features").get(name) is False for name in ("hooks", "codex_hooks")):
        yield WARNING, "has hooks turned off under [features] in its own config.toml"
    skipped = []
    for hook in hooks:
        event = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", hook["event"]).lower()
        state = _table(states, f"{hook['path']}:{event}:{hook['place']}")
        if state.get("enabled") is False or state.get("trusted_hash") != codex_hash(event, hook):
            skipped.append(hook["event"])
    if skipped:
        yield WARNING, f"skips {some(skipped, 8)}, since these hooks are not approved as they now stand"


def codex_hash(event: str, hook: dict[str, Any]) -> str:
    """What Codex stores when a person approves a hook."""
    identity = {"event_name": event, "hooks": [{"async": False, "timeout": 600, **hook["handler"]}]}
    matcher = {"matcher": hook["matcher"]} if hook["matcher"] else {}
    return "sha256:" + digest(json.dumps(identity | matcher, sort_keys=True, separators=(",", ":"), ensure_ascii=False))


def _gemini(store: Store) -> Iterator[Doubt]:
    folder = os.path.join(_home("GEMINI_CLI_HOME", ""), ".gemini")
    if _table(_table(_read(folder, "settings.json"), "security"), "folderTrust").get("enabled") is False:
        return
    rules = _read(folder, "trustedFolders.json")
    levels = {os.path.dirname(path) if level == "TRUST_PARENT" else path: level for path, level in rules.items()}
    if levels.get(_nearest(store, list(levels)) or "", "DO_NOT_TRUST") == "DO_NOT_TRUST":
        yield WARNING, "does not trust this folder, so it loads neither its hooks nor its server"


def _nearest(store: Store, folders: list[Any]) -> str | None:
    """The deepest of these that holds the project."""
    inside = os.path.join(store.root, "")
    holding = [f for f in folders if isinstance(f, str) and inside.startswith(os.path.join(os.path.realpath(f), ""))]
    return max(holding, key=len, default=None)


def _home(variable: str, name: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), name)


def _read(*parts: str) -> dict[str, Any]:
    """A file that the client could not read grants nothing either."""
    try:
        with open(os.path.join(*parts), encoding="utf-8-sig") as file:
            text = file.read()
        if parts[-1].endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        # Claude Code's file grows to megabytes, too long to search for comments.
        value = json.loads(text) if parts[-1] == ".claude.json" else jsonc.loads(text)
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _table(document: dict[str, Any], key: str) -> dict[str, Any]:
    value = document.get(key)
    return value if isinstance(value, dict) else {}
