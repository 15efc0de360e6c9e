"""One name as different people and systems spell it. Light enough for the hook."""

from __future__ import annotations

import os
from functools import lru_cache


def composed(text: str) -> str:
    """An accent is one character with its letter, as keyboards type it. macOS may store it as two."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    return composed(text).strip().casefold()


def undecoded(text: str) -> list[tuple[int, str]]:
    """The first line, from 1, that held bytes of another encoding, with the cause."""
    at = text.find("\ufffd")
    cause = "has a character that is not UTF-8, and is read as \ufffd; save the file as UTF-8"
    return [(text.count("\n", 0, at) + 1, cause)] if at >= 0 else []


def with_its_accents(root: str, pattern: str) -> str:
    """A typed path or pattern, with its accents in the form that the disk has. The two forms look the same."""
    return pattern if pattern.isascii() or not root else existing_name(root, pattern)


def existing_name(root: str, name: str, listings: dict[str, dict[str, str]] | None = None) -> str:
    """A relative path with the letter case and accents that its parts have there. Missing parts stay as given.

    `listings` keeps each folder's names from one call to the next.
    """
    # Where the disk ignores letter case, only a listing tells the spelling.
    if os.path.lexists(f"{root}/{name}") and not os.path.lexists(f"{root}/{name.swapcase()}"):
        return name
    listings, parts, folder = {} if listings is None else listings, name.split("/"), root
    for place, part in enumerate(parts):
        if folder not in listings:
            listings[folder] = _listing(folder)
        if not (found := listings[folder].get(part) or listings[folder].get(folded(part))):
            break
        parts[place], folder = found, f"{folder}/{found}"
    return "/".join(parts)


def _listing(folder: str) -> dict[str, str]:
    try:
        return _names(folder, os.stat(folder).st_mtime_ns)
    except (OSError, ValueError):
        return {}


@lru_cache(64)  # many locks may name missing files of one folder
def _names(folder: str, _changed: int) -> dict[str, str]:
    names = sorted(os.listdir(folder))
    return {folded(name): name for name in names} | {name: name for name in names}
