"""Reading into JSON, YAML or TOML of a shape that nobody has checked. Light enough for the hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def dig(data: object, *keys: str) -> Any:
    """None where a key is missing, or where a table was expected and something else was written."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def strings(data: object) -> Iterator[str]:
    """Every text among the values, in order and at any depth."""
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
