"""Reading JSON that another program wrote. A field that is missing or of the wrong type reads as empty."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from decisis.store import clock
from decisis.store.nested import dig
from decisis.store.redact import cut as cut_text

Table = dict[str, Any]

OUTPUT, PROSE = 4_000, 50_000  # characters kept of a tool's arguments or result, and of what was said
# Clients put these around their own text in the user's messages.
_INJECTED = (
    "system-reminder|session_context|hook_context|environment_context|current_datetime|system_reminder|timestamp"
    "|local-command-stdout|local-command-stderr|local-command-caveat|task-notification|command-message"
    "|ide_opened_file|ide_selection|user_instructions|turn_aborted|bash-stdout|bash-stderr|system_notification"
)


def loads(source: object) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(source, strict=False) if isinstance(source, str | bytes) else None
    except (ValueError, RecursionError):
        return None


def table(value: object, *keys: str) -> Table:
    return found if isinstance(found := dig(value, *keys), dict) else {}


def tables(value: object, *keys: str) -> list[Table]:
    return [item for item in found if isinstance(item, dict)] if isinstance(found := dig(value, *keys), list) else []


def text(value: object, *keys: str) -> str:
    return stated(value, *keys) or ""


def stated(value: object, *keys: str) -> str | None:
    """As `text`, where empty and missing differ."""
    return found if isinstance(found := dig(value, *keys), str) else None


def first(value: object, *names: str) -> str | None:
    """The text under whichever of these spellings is used."""
    return next((found for name in names if (found := stated(value, name)) is not None), None)


def whole(value: object, *keys: str) -> int | None:
    return found if type(found := dig(value, *keys)) is int and abs(found) < 2**53 else None


def count(value: object, *keys: str) -> int:
    return whole(value, *keys) or 0


def amount(value: object, *keys: str) -> float | None:
    found = dig(value, *keys)
    return float(found) if type(found) in (int, float) and 0 <= found < 2**53 else None


def moment(value: object) -> str:
    """ISO text, or Unix time in any unit from seconds to nanoseconds, as `clock.now` writes it; "" for neither."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            found = clock.parse(value)
            return found.astimezone(UTC).isoformat(timespec="microseconds") if found else ""
        unix = float(value) if isinstance(value, str | int | float) else 0
        while 1e11 < unix < 1e20:
            unix /= 1000
        return datetime.fromtimestamp(unix, UTC).isoformat(timespec="microseconds") if unix > 1 else ""
    except (ValueError, OverflowError, OSError):
        return ""


def seconds(at: str) -> float:
    return found.timestamp() if (found := clock.parse(at)) else 0.0


def prose(content: object) -> str:
    """A message's words, whether it is a string or a list of blocks."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    return "\n".join(filter(None, (block if isinstance(block, str) else text(block, "text") for block in blocks)))


def own_words(message: str) -> str:
    """A user's message without what the client wrapped around it."""
    if "<" in message:
        for tag in set(re.findall(f"<({_INJECTED})>", message)):
            start, *rests = message.split(f"<{tag}>")
            parts = (rest.partition(f"</{tag}>") for rest in rests)
            message = start + "".join(after if closed else f"<{tag}>{inside}" for inside, closed, after in parts)
        message = re.sub(r"</command-name>\s*<command-args>", " ", message)
        message = re.sub(r"</?command-(?:name|args)>", "", message)
        if "<user_query>" in message:
            message = message.partition("<user_query>")[2].partition("</user_query>")[0]
    return message.strip()


def cut(value: Any, size: int = OUTPUT, depth: int = 0) -> Any:
    """JSON-like data, in which each long text keeps only its start and its end."""
    if isinstance(value, dict | list) and depth > 20:
        return "[nested too deeply]"
    if isinstance(value, dict):
        return {key: cut(item, size, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [cut(item, size, depth + 1) for item in value[:1000]]
    return cut_text(value, size) if isinstance(value, str) else value
