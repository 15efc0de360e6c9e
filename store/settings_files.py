"""Parsing `enforcement.yaml` and `decisis.toml`. A mistake in either is reported, and loosens nothing."""

from __future__ import annotations

import os
import re
import tomllib
from difflib import get_close_matches
from typing import Any

from ruamel.yaml import YAML

from decisis.store.errors import Invalid
from decisis.store.files import read_source
from decisis.store.formats import too_new
from decisis.store.merge.markers import marker_line, plain_text
from decisis.store.options import PERSIST_CONFIG, by_name, read_options, sets
from decisis.store.settings import FORMAT, MODES, POLICIES, as_mode
from decisis.store.yaml_text import load_yaml

AGENTS_MD = ("full", "pointer", "off")
MAX_SETTINGS_CHARACTERS = 50_000  # a hook may have to parse them
_ENFORCEMENT, _OWN, _PARTS = "enforcement.yaml", "decisis.toml", ("defaults", "overrides")


def read_settings(enforcement_path: str, own_path: str, persist_path: str) -> dict[str, Any]:
    problems: list[str] = []
    enforcement = parse_enforcement(_text(enforcement_path, problems) or "", problems)
    own, persist = _text(own_path, problems), _text(persist_path, problems)
    unread = own is None and os.path.lexists(own_path)
    return {**enforcement, **_own(own or "", persist, problems, unread=unread), "problems": problems}


def parse_enforcement(text: str, problems: list[str]) -> dict[str, dict[str, str]]:
    """The mode of each policy, and of each decision that has its own."""
    text = plain_text(text)
    try:
        defaults, overrides = _parts(text)
    except Invalid as error:
        problems.append(str(error).replace("; ", ", so every policy blocks; ", 1))
        return {"modes": {}, "overrides": {}}
    defaults = by_name(defaults, [key for key, _ in POLICIES.values()])
    modes = {name: _mode(text, key, defaults[key], problems) for name, (key, _) in POLICIES.items() if key in defaults}
    own = {str(name): _mode(text, str(name), value, problems) for name, value in overrides.items()}
    return {"modes": modes, "overrides": own}


def _text(path: str, problems: list[str]) -> str | None:
    name = PERSIST_CONFIG if path.endswith(".json") else os.path.basename(path)
    try:
        if len(text := read_source(path) or "") <= MAX_SETTINGS_CHARACTERS:
            return text if text or os.path.isfile(path) else None
    except OSError as error:
        problems.append(f"{name} cannot be read ({error.strerror}), so it is ignored; put that right.")
        return None
    except Invalid:
        pass  # longer still
    problems.append(f"{name} is longer than {MAX_SETTINGS_CHARACTERS:,} characters, so it is ignored; shorten it.")
    return None


def _parts(text: str) -> list[dict[Any, Any]]:
    """A part that is lost may be what makes one lock stricter than the rest, so then none of the file counts."""
    if len(text) > MAX_SETTINGS_CHARACTERS:
        raise Invalid(f"{_ENFORCEMENT} is longer than {MAX_SETTINGS_CHARACTERS:,} characters; shorten it.")
    document = load_yaml(YAML(typ="safe"), text, _ENFORCEMENT) or {}
    if not isinstance(document, dict):
        raise Invalid(f"{_ENFORCEMENT} line 1 does not start with keys such as defaults; mend it.")
    document = by_name(document, _PARTS)
    for key, value in document.items():
        where = sets(_ENFORCEMENT, text, str(key), value)
        if key in _PARTS and not isinstance(value, dict | None):
            raise Invalid(f"{where}; write one indented `NAME: MODE` to a line below it.")
        if key not in _PARTS and (near := get_close_matches(str(key).lower(), _PARTS, 1, 0.8)):
            raise Invalid(f"{where}, which is not read; write {near[0]}.")
        if isinstance(value, str) and as_mode(value):
            raise Invalid(f"{where}, outside defaults and overrides; indent it.")
    return [document.get(key) or {} for key in _PARTS]


def _mode(text: str, key: str, value: object, problems: list[str]) -> str:
    mode = as_mode(value) if isinstance(value, str | bool) else None
    if mode is None:
        problems.append(f"{sets(_ENFORCEMENT, text, key, value)}, so it blocks; use one of {', '.join(MODES)}.")
    return mode or "block"


def _own(text: str, persist_text: str | None, problems: list[str], *, unread: bool) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        conflict = marker_line(text.split("\n"))
        cause = f"line {conflict} has merge conflict markers" if conflict else f"is not valid TOML ({str(error)[:200]})"
        problems.append(f"{_OWN} {cause}; mend it.")
        document, unread = _sound_lines(text), True
    document = by_name(document, ("agents_md", "format"))
    if refusal := too_new("memory", document, f".codevira/{_OWN}"):
        problems.insert(0, refusal)
    # What could not be read may have been keeping decisions out of git.
    style = document.get("agents_md", "pointer" if unread else "full")
    if not (isinstance(style, str) and style.lower() in AGENTS_MD):
        problems.append(f"{sets(_OWN, text, 'agents_md', style)}; use one of {', '.join(AGENTS_MD)}.")
        style = "pointer"
    version = document.get("format", FORMAT)
    options = read_options(document, persist_text, problems, text)
    return {"agents_md": style.lower(), "format": version if isinstance(version, int) else FORMAT, "options": options}


def _sound_lines(text: str) -> dict[str, Any]:
    """Each setting that can be read by itself. One of them may say where the locked ADRs are."""
    document: dict[str, Any] = {}
    for setting in re.split(r"(?m)^(?=[ \t]*[\w-]+[ \t]*=)", text):
        line = setting.partition("\n")[0]
        for attempt in (setting, line, re.sub(r"(?i)=\s*(?:true|false)\b", lambda found: found[0].lower(), line)):
            try:
                document |= tomllib.loads(attempt)
                break
            except (ValueError, RecursionError):
                continue
    return document
