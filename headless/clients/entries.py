"""Recognise the clients' settings files, and a change to one that would stop our hooks from working."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

PLUGIN = "/.opencode/plugins/decisis.js"
CONFIGS = (
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.mcp.json",
    "/.codex/hooks.json",
    "/.codex/config.toml",
    "/.gemini/settings.json",
    PLUGIN,
    "/opencode.json",
    "/opencode.jsonc",
    "/.copilot/config.json",
    "/.copilot/settings.json",
    "/.github/copilot/settings.json",
    "/.github/copilot/settings.local.json",
    "/.cursor/hooks.json",
    "/.cursor/mcp.json",
    "/.windsurf/hooks.json",
    "/.codeium/windsurf/hooks.json",
    "/.codeium/windsurf/mcp_config.json",
    "/.devin/hooks.v1.json",
    "/.devin/config.json",
    "/.agents/hooks.json",
    "/.agents/mcp_config.json",
    "/.gemini/config/hooks.json",
    "/.gemini/config/mcp_config.json",
    "/.vscode/mcp.json",
    "/claude_desktop_config.json",
)
HOOK_FOLDERS = ("/.github/hooks", "/.copilot/hooks")
COMMAND_KEYS = ("command", "bash", "powershell")
# Settings that stop every hook of a client: the keys, and the value that does it.
SWITCHES = (
    (("disableAllHooks",), True),
    (("hooksConfig", "enabled"), False),
    (("features", "hooks"), False),
    (("features", "codex_hooks"), False),
    (("decisis", "enabled"), False),
)


def is_config(path: str) -> bool:
    """Whether an absolute path is a client's hook or MCP settings, or our plugin, in a project or the home folder."""
    name = _portable(path)
    return name.endswith(CONFIGS) or (name.endswith(".json") and name.rpartition("/")[0].endswith(HOOK_FOLDERS))


def weakened(path: str, before: str | None, after: str | None) -> str | None:
    """A phrase for how the change removes, alters or disables our hooks; None if it leaves them working."""
    if before == after or not is_config(path):
        return None
    if _portable(path).endswith(PLUGIN):
        if before is None or (after or "").split() == before.split():
            return None
        return "removes the decisis plugin" if after is None else "alters the decisis plugin"
    old, new = _parsed(path, before) or {}, _parsed(path, after)
    ours = list(_hooks(old))
    if new is None:
        return "leaves the file that holds the decisis hooks unreadable" if ours else None
    kept = list(_hooks(new))
    for event, matcher, handler in ours:
        rivals = [(other_matcher, other) for other_event, other_matcher, other in kept if other_event == event]
        if not rivals:
            return f"removes the decisis {event[-1]} hook"
        if all(other != handler for _, other in rivals):
            return f"alters the decisis {event[-1]} hook"
        if not any(other == handler and _covers(wider, matcher) for wider, other in rivals):
            return f"narrows the tools that the decisis {event[-1]} hook sees"
    already = list(_switches(old))
    return next((phrase for phrase in _switches(new) if phrase not in already), None)


def switched_off(path: str, text: str | None) -> str | None:
    """A phrase for a setting in this file that keeps our hooks from guarding."""
    return next(_switches(_parsed(path, text) or {}), None)


def _portable(path: str) -> str:
    return path.replace(os.sep, "/").lower()


def _parsed(path: str, text: str | None) -> dict[str, Any] | None:
    try:
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads((text or "").removeprefix("\ufeff"))
        from decisis.store import jsonc

        value = jsonc.loads(text or "")
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _hooks(value: object, event: tuple[str, ...] = (), matcher: object = None) -> Iterator[tuple[Any, Any, Any]]:
    """Each hook that runs decisis: the keys that lead to its event, its matcher, and the rest of it."""
    if isinstance(value, list):
        for item in value:
            yield from _hooks(item, event, matcher)
    elif isinstance(value, dict):
        matcher = value.get("matcher", matcher)
        commands = " ".join(str(value.get(key, "")) for key in COMMAND_KEYS)
        if event and "decisis" in commands and " hook " in commands:
            yield event, matcher, {key: item for key, item in value.items() if key != "matcher"}
            return
        for key, item in value.items():
            yield from _hooks(item, event if event and key == "hooks" else (*event, key), matcher)


def _covers(new: object, old: object) -> bool:
    everything = (None, "", "*", ".*")
    return new in everything or (old not in everything and set(str(old).split("|")) <= set(str(new).split("|")))


def _switches(settings: dict[str, Any]) -> Iterator[str]:
    from decisis.store.nested import dig

    for keys, value in SWITCHES:
        if dig(settings, *keys) is value:
            yield f"turns hooks off with {'.'.join(keys)}"
    if "decisis" in json.dumps(dig(settings, "hooksConfig", "disabled"), default=str):
        yield "lists the decisis hooks in hooksConfig.disabled"
    states = dig(settings, "hooks", "state")
    for name, state in states.items() if isinstance(states, dict) else ():
        if dig(state, "enabled") is False:
            yield f"disables the hook {name}"
    for variables in (settings.get("env"), dig(settings, "shell_environment_policy", "set")):
        for name, setting in variables.items() if isinstance(variables, dict) else ():
            if _loosens(name, str(setting).strip().lower()):
                yield f"sets {name}={setting} for the hooks"


def _loosens(name: str, value: str) -> bool:
    if name == "CODEVIRA_ENGINE":
        return value in ("0", "false", "off")
    return name.startswith("CODEVIRA_") and name.endswith("_MODE") and value != "block"
