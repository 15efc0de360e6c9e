"""Two versions of `enforcement.yaml` in one: each side's changes, and the stricter mode where both changed one."""

from __future__ import annotations

import io
from typing import Any

from ruamel.yaml import YAML

from decisis.store.errors import Invalid
from decisis.store.merge.markers import REMARK
from decisis.store.settings import MODES, as_mode
from decisis.store.settings_files import parse_enforcement


def merge_modes(base: str | None, one: str, other: str) -> str:
    if base is None:
        raise Invalid("nothing tells an added mode from a deleted one; choose what stays, and delete the markers.")
    problems: list[str] = []
    for text in (base, one, other):
        parse_enforcement(text, problems)
    if problems:
        raise Invalid(problems[0])
    yaml = YAML()
    was, merged, theirs = (yaml.load(text) or {} for text in (base, one, other))
    remarks: list[str] = []
    _take(was, merged, theirs, remarks)
    written = io.StringIO()
    yaml.dump(merged, written)
    # A comment on the other side says why a mode was set.
    comments = [line for line in other.split("\n") if line.lstrip()[:1] == "#" and line not in f"{base}\n{one}"]
    return written.getvalue() + "".join(f"{line.strip()}\n" for line in [*comments, *remarks])


def _take(was: Any, ours: Any, theirs: Any, remarks: list[str]) -> None:
    for key in dict.fromkeys([*ours, *theirs]):
        old, mine, yours = (side.get(key) for side in (was, ours, theirs))
        if yours in (old, mine):
            continue
        if isinstance(mine, dict) and isinstance(yours, dict):
            _take(old or {}, mine, yours, remarks)
            continue
        if mine != old:
            named = " on one side and ".join(str(value or "not set") for value in (mine, yours))
            yours = max(mine, yours, key=lambda value: MODES.index(as_mode(value) or "block"))
            remarks.append(f"# {REMARK} {key} was {named} on the other; the stricter holds.")
        if yours is None:
            ours.pop(key, None)
        else:
            ours[key] = yours
