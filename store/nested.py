"""Reading into JSON, YAML or TOML of a shape that nobody has checked. Light enough for the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def dig(data: object, *keys: str) -> Any:
    """None where a key is missing, or where a table was expected and something else was written."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
