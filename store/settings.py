"""How strictly each policy acts, and our own settings. Parsed once and cached, as the hook cannot afford YAML."""

from __future__ import annotations

import os

from decisis.store.files import read_cached, stamp, write_cached
from decisis.store.formats import version
from decisis.store.layout import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

FORMAT = version("memory")
MODES = ("off", "warn", "ask", "block")
# Each policy's key under `defaults` in enforcement.yaml, and the variable that overrides it.
POLICIES = {
    "lock": ("do_not_revert", "CODEVIRA_DECISION_LOCK_MODE"),
    "fix": ("anti_regression", "CODEVIRA_ANTI_REGRESSION_MODE"),
    "blast": ("blast_radius", "CODEVIRA_BLAST_RADIUS_MODE"),
}
_SPELLINGS = {"hard-block": "block", "soft-block": "ask", "false": "off", "true": "block"}


class Settings:
    """What a mistyped file cannot say falls back on the default, and is named in `problems`."""

    def __init__(self, store: Store) -> None:
        paths = [os.path.join(store.memory, name) for name in ("enforcement.yaml", "decisis.toml")]
        paths.append(store.absolute(".persist/config.json"))
        stamps = [stamp(path) for path in paths]
        values = read_cached(os.path.join(store.cache, "settings-4.json"))
        if values.get("stamps") != stamps:
            from decisis.store.redact import redact_all
            from decisis.store.settings_files import read_settings

            values = {**redact_all(read_settings(*paths)), "stamps": stamps}
            write_cached(store.cached("settings-4.json"), values)
        self.agents_md: str = values["agents_md"]
        self.format: int = values["format"]
        self.problems: list[str] = values["problems"]
        self.layout = Layout(values["options"], store.root)
        self.capture: bool = values["options"].get("capture", True)  # hooks record prompts, calls and file changes
        self.retention_days: int = values["options"].get("retention_days", 90)  # of the ledger's content
        self.session_tokens: int = values["options"].get("session_tokens", 8000)  # told to one agent session unasked
        self._modes: dict[str, str] = values["modes"]
        self._overrides: dict[str, str] = {name.lower(): mode for name, mode in values["overrides"].items()}

    def mode(self, policy: str, source: str = "") -> str:
        """`source` is a decision's id, which `overrides` may give a mode of its own."""
        if not engine_on():
            return "off"
        forced = as_mode(os.environ.get(POLICIES[policy][1], ""))
        return forced or self._overrides.get(source.lower()) or self._modes.get(policy, "block")


def engine_on() -> bool:
    return os.environ.get("CODEVIRA_ENGINE", "").strip().lower() not in ("0", "false", "off")


def as_mode(value: object) -> str | None:
    word = str(value).strip().lower().replace("_", "-")
    return word if word in MODES else _SPELLINGS.get(word)
