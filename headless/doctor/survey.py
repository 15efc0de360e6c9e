"""Reading the clients' settings files for our entries. It loads all of setup, so `clients` keeps the answer."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from decisis.headless.clients.entries import switched_off, weakened
from decisis.headless.doctor.trial import BEFORE_EVENTS, program_of
from decisis.headless.setup import catalog
from decisis.headless.setup.changes import read_receipts
from decisis.headless.setup.configs import Config, Json, Plugin, Toml
from decisis.headless.setup.program import BY_NAME, Program
from decisis.store import jsonc
from decisis.store.files import read_exact
from decisis.store.nested import dig
from decisis.store.project import Store

# Files that hold no entry of setup's, and can still turn a client's hooks off.
_ALSO_READ = {
    "claude-code": (".claude/settings.json", "~/.claude/settings.json"),
    "copilot": (".github/copilot/settings.json", ".github/copilot/settings.local.json", "~/.copilot/settings.json"),
}


def files_to_watch(store: Store) -> list[str]:
    own = [config.path for client in catalog.CLIENTS for config in catalog.configs(client, store.root)]
    others = ["opencode.jsonc", os.path.join(store.private, "setup.json"), *sum(_ALSO_READ.values(), ())]
    return sorted({_full(store, path) for path in own + others})


def survey(store: Store) -> dict[str, dict[str, Any]]:
    """For each client: how it is detected, and if it is connected, its hook commands, its servers and their faults."""
    configs = {client: catalog.configs(client, store.root) for client in catalog.CLIENTS}
    uses = Counter(config.path for own in configs.values() for config in own)
    receipts, everywhere = read_receipts(store), [config.path for config in catalog.user_configs()]
    found = {}
    for name, client in catalog.CLIENTS.items():
        # A file that several clients or all projects share does not say that this one was set up here.
        telling = [
            c for c in configs[name] if c is configs[name][0] or (uses[c.path] == 1 and c.path not in everywhere)
        ]
        here = any(_full(store, config.path) in receipts for config in telling)
        connected = here or any(_has_entry(store, config) for config in telling)
        facts: dict[str, Any] = {**vars(client), "connected": connected, "hooks": [], "servers": [], "faults": []}
        for config in configs[name] if connected else ():
            if name != "windsurf" or not config.path.startswith(".devin/"):
                _read(store, name, config, facts)
        paths = [_full(store, path) for path in (*(c.path for c in configs[name]), *_ALSO_READ.get(name, ()))]
        switches = (
            (path, switched_off(path, read_exact(path))) for path in paths if connected and os.path.isfile(path)
        )
        found[name] = {
            **facts,
            "set_up_here": here,
            "switches": [(path, phrase) for path, phrase in switches if phrase],
        }
    return found


def _full(store: Store, path: str) -> str:
    return os.path.normpath(os.path.join(store.root, os.path.expanduser(path)))


def _has_entry(store: Store, config: Config) -> bool:
    path = _full(store, config.path)
    text = (read_exact(path) or "") if os.path.isfile(path) else ""
    name = config.server_at[-1] if isinstance(config, Json) and config.server_at and not config.hooks else "decisis"
    return name in text


def _read(store: Store, client: str, config: Config, facts: dict[str, Any]) -> None:
    path = _full(store, config.path)
    text = read_exact(path) if os.path.isfile(path) else None
    if text is None:
        facts["faults"].append((path, 0, "is missing"))
        return
    try:
        faults = list(_plugin(config, path, text, facts) if isinstance(config, Plugin) else ())
        if isinstance(config, Toml):
            faults += _server(
                store, path, dig(tomllib.loads(text.removeprefix("\ufeff")), "mcp_servers", "decisis"), facts
            )
        if isinstance(config, Json) and config.hooks:
            faults += _hooks(client, config, path, text, facts)
        if isinstance(config, Json) and config.server:
            faults += _server(store, path, dig(jsonc.loads(text), *config.server_at), facts)
        facts["faults"] += [(path, 0, fault) for fault in faults]
    except ValueError as error:
        line = re.search(r"line (\d+)", str(error))
        facts["faults"].append((path, int(line[1]) if line else 1, f"cannot be read ({error})"))


def _plugin(config: Plugin, path: str, text: str, facts: dict[str, Any]) -> Iterator[str]:
    found = re.search(r"const \[program, \.\.\.words\] = (\[.*\])", text)
    words = tuple(map(str, json.loads(found[1]))) if found else ()
    if words:
        command = Program(words).posix("opencode", BEFORE_EVENTS["opencode"])
        facts["hooks"].append({"path": path, "event": BEFORE_EVENTS["opencode"], "command": command})
    if not words or config.added(text, Program(words)).split() != text.split():
        yield "was edited, or written by another release"


def _hooks(client: str, config: Json, path: str, text: str, facts: dict[str, Any]) -> Iterator[str]:
    events = dig(jsonc.loads(text), *config.hooks_at)
    ours = [{**hook, "path": path} for hook in _entries(events if isinstance(events, dict) else {})]
    facts["hooks"] += ours
    commands = [hook["command"] for hook in ours if hook["event"] == BEFORE_EVENTS[client]]
    if not ours:
        yield "has none of the decisis hooks"
    elif not commands or (words := program_of(commands[0])):
        wanted = config.added(text, Program(words) if commands and words else BY_NAME)
        if phrase := weakened(path, wanted, text) if commands else f"removes the decisis {BEFORE_EVENTS[client]} hook":
            yield f"differs from what setup writes: it {phrase}"


def _entries(events: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each hook that names decisis, with its place, by which Codex remembers that it is trusted."""
    for event, groups in events.items():
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = dig(group, "hooks")
            for inner, handler in enumerate(handlers if isinstance(handlers, list) else [group]):
                command = str(dig(handler, "command") or dig(handler, "bash"))
                if "decisis" in command and " hook " in command:
                    place = {"event": event, "place": f"{number}:{inner}", "matcher": dig(group, "matcher")}
                    yield {**place, "command": command, "handler": handler}


def _server(store: Store, path: str, entry: Any, facts: dict[str, Any]) -> Iterator[str]:
    command, arguments = dig(entry, "command"), dig(entry, "args")
    words = [
        *(command if isinstance(command, list) else [command]),
        *(arguments if isinstance(arguments, list) else ()),
    ]
    if not (words and words[0]):
        yield "has no decisis MCP server"
        return
    facts["servers"].append((path, str(words[0])))
    if entry.get("enabled") is False or entry.get("disabled") is True:
        yield "turns the decisis MCP server off"
    bound = str(dict(zip(map(str, words), words[1:], strict=False)).get("--project", store.root))
    if "${" not in bound and os.path.realpath(os.path.join(store.root, bound)) != store.root:
        yield f"binds the decisis MCP server to another project, {bound}"
