"""Naming the argument behind an error from the layers below, which know only its value."""

import re
from typing import Any

from decisis.store.redact import cut
from decisis.store.words import shorten

_LONG = 200
_LONGEST_MESSAGE = 2000
_SMALLEST_LIMIT = 100


def naming_arguments(message: str, arguments: dict[str, Any]) -> str:
    values = [(name, str(v)) for name, value in arguments.items() for v in _items(value)]
    message = " ".join(message.split())
    named = [name for name, text in values if _quotes(message, text)]
    if not named and "characters" in message:
        name = max(arguments, key=lambda name: len(str(arguments[name])), default="")
        named = [name] if name and len(str(arguments[name])) > _SMALLEST_LIMIT else []
    named = named or [name for name, text in values if not text.strip()]
    for _, text in values:
        message = message.replace(text, shorten(text, 60)) if len(text) > _LONG else message
    message = cut(message, _LONGEST_MESSAGE)  # it may quote a value in another form
    unnamed = [name for name in dict.fromkeys(named) if not re.search(rf"\b{name}\b", message)]
    return f"{message} (argument: {', '.join(unnamed)})" if unnamed else message


def _items(value: object) -> list[object]:
    return [item for item in (value if isinstance(value, list) else [value]) if type(item) in (str, int)]


def _quotes(message: str, text: str) -> bool:
    spaced = f" {re.sub(r'''[,;.](?= |$)''', '', message)} "
    return repr(text) in message or bool(text.strip() and f" {text.strip()} " in spaced)
