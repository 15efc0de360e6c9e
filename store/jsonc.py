"""JSON as settings files hold it: with comments, trailing commas and a byte order mark."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'


def without_comments(text: str) -> str:
    """The text with spaces in place of comments, so that every position is kept."""
    return re.sub(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/|(?P<unclosed>/\*[\s\S]*)|\A\ufeff", _blanked, text)


def loads(text: str) -> Any:
    """The value, with a blank file read as an empty object. Raises ValueError as `json.loads` does."""
    bare = re.sub(rf"({_STRING})|,(?=\s*[\]}}])", _blanked, without_comments(text))
    try:
        return json.loads(bare) if bare.strip() else {}
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", bare, 0) from None


def _blanked(match: re.Match[str]) -> str:
    return match[0] if match.lastindex else re.sub(r"[^\n]", " ", match[0])
