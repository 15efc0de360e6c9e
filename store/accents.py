"""One name as different people and systems spell it. Light enough for the hook."""

from __future__ import annotations

import os


def composed(text: str) -> str:
    """An accent is one character with its letter, as keyboards type it. macOS may store it as two."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    return composed(text).strip().casefold()


def with_its_accents(root: str, pattern: str) -> str:
    """A typed path or pattern, with its accents in the form that the disk has. The two forms look the same."""
    return pattern if pattern.isascii() or not root else existing_name(root, pattern)


def existing_name(root: str, name: str) -> str:
    """A relative path with the letter case and accents that its parts have there. Missing parts stay as given."""
    if os.path.lexists(os.path.join(root, name)):
        return name
    parts = name.split("/")
    for place, part in enumerate(parts):
        folder = os.path.join(root, *parts[:place])
        if not os.path.lexists(os.path.join(folder, part)):
            try:
                parts[place] = min(other for other in os.listdir(folder) if folded(other) == folded(part))
            except (OSError, ValueError):
                break
    return "/".join(parts)
