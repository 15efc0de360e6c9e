"""One name as different people and systems spell it. Light enough for the hook."""

from __future__ import annotations

import os
import sys
from functools import lru_cache


def composed(text: str) -> str:
    """An accent is one character with its letter, as keyboards type it. macOS may store it as two."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    return composed(text).strip().casefold()


def unaccented(text: str) -> str:
    """Letters of scripts that have no Latin form are kept."""
    import unicodedata

    return composed("".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f"))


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
    found = "/".join(parts)
    return composed(found) if sys.platform == "darwin" else found  # as `Store.relative` names it there


def as_on_disk(path: str, top: str = "") -> str:
    """An absolute path, with each name below `top` spelled as the file that it opens. What is missing stays as it is.

    On macOS `Auth.py` opens `auth.py`, and `os.path.realpath` does not say so.
    """
    folder, name = os.path.split(path)
    if not name or path == top:
        return path
    folder = as_on_disk(folder, top)
    path = os.path.join(folder, name)
    # Most disks take one spelling only, and two questions spare the listing.
    if not (os.path.lexists(path) and (not name.isascii() or os.path.lexists(os.path.join(folder, name.swapcase())))):
        return path
    names = _listing(folder)
    return os.path.join(folder, names.get(name) or names.get(folded(name), name))


def is_device(name: str) -> bool:
    """Whether Windows forbids a file of this name, so that a teammate there could not check the project out."""
    stem = name.partition(".")[0].rstrip().lower()
    return stem in ("con", "prn", "aux", "nul") or (stem[:-1] in ("com", "lpt") and stem[-1] in "123456789¹²³")


def _listing(folder: str) -> dict[str, str]:
    try:
        return _names(folder, os.stat(folder).st_mtime_ns)
    except (OSError, ValueError):
        return {}


@lru_cache(64)  # many locks may name missing files of one folder
def _names(folder: str, _changed: int) -> dict[str, str]:
    names = sorted(os.listdir(folder))
    return {folded(name): name for name in names} | {name: name for name in names}
