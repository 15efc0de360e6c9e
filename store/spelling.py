"""File names on disks that ignore letter case and the form of accents, as those of macOS do. Light enough for the hook.

There `Auth.py` opens `auth.py`, and `os.path.realpath` does not say so.
"""

from __future__ import annotations

import os

_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in "123456789¹²³"))


def as_on_disk(path: str, top: str = "") -> str:
    """An absolute path, with each name below `top` spelled as its folder lists it. What is missing stays as it is."""
    folder, name = os.path.split(path)
    if not name or path == top:
        return path
    folder = as_on_disk(folder, top)
    path = os.path.join(folder, name)
    # Most disks take one spelling only, and two questions spare the listing.
    if not (os.path.lexists(path) and (not name.isascii() or os.path.lexists(os.path.join(folder, name.swapcase())))):
        return path
    try:
        names = os.listdir(folder)
    except OSError:
        return path
    same = (other for other in names if _folded(other) == _folded(name))
    return path if name in names else os.path.join(folder, next(same, name))


def is_device(name: str) -> bool:
    """Whether Windows forbids a file of this name, so that a teammate there could not check the project out."""
    return name.partition(".")[0].rstrip().lower() in _DEVICES


def _folded(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()
