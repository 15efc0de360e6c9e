"""Which private folder is a project's, after the project has moved inside its repository or into one.

`places.json` maps each place in the repository where a project was seen to its identity and its folder, latest last.
A folder never moves, since another branch or worktree may still have the project in its old place.
"""

from __future__ import annotations

import json
import os

from decisis.store.files import read_cached, replace_text
from decisis.store.formats import marked, too_new
from decisis.store.project import MEMORY, PLACES, Store, identity_of, places_in


def find_private(store: Store, base: str, place: str, identity: str) -> tuple[str, bool]:
    """The folder, and whether that is on record. A project that has stored nothing leaves no record."""
    path = os.path.join(base, PLACES)
    record = read_cached(path)
    if too_new("places", record, path):
        return os.path.normpath(os.path.join(base, _name(store, {}, place, identity))), False
    places = places_in(record)
    name = _name(store, places, place, identity)
    folder = os.path.normpath(os.path.join(base, name))
    _bring_along(store, folder)
    if not (identity and os.path.isdir(folder)):
        return folder, False
    places.pop(place, None)
    try:
        replace_text(path, json.dumps(marked("places", {"places": {**places, place: [identity, name]}})))
    except OSError:
        return folder, False
    return folder, True


def _name(store: Store, places: dict[str, list[str]], place: str, identity: str) -> str:
    same = {earlier: name for earlier, (known, name) in places.items() if known == identity}
    # A copy has the same identity too, but then the original is still there.
    still = {
        name for at, name in same.items() if identity_of(os.path.join(store.checkout or "", at, MEMORY)) == identity
    }
    if left := [name for name in same.values() if name not in still]:
        return left[-1]
    name = places[place][1] if place in places else f"projects/{place}" if place else ""
    owner = next((other for other, row in reversed(places.items()) if row[1] == name), place)
    if owner == place or not identity:
        return name
    import zlib

    return f"projects/{place}~{zlib.crc32(ascii(identity).encode()):08x}"


def _bring_along(store: Store, folder: str) -> None:
    """Take over what was kept while the project had no git. What git tracks came from others, and is not believed."""
    local = os.path.join(store.memory, "local")
    if not os.path.isdir(local) or os.path.realpath(local) != local or os.path.exists(os.path.join(folder, "ledger")):
        return
    from decisis.store.git import git

    if git(store, "ls-files", "--", f":(icase){MEMORY}/local") != "" or store.relative(local) is None:
        return
    try:
        os.makedirs(folder, exist_ok=True)
        # The ledger goes last, so that the next call finishes a move that was cut short.
        for name in sorted(os.listdir(local), key=lambda name: name == "ledger"):
            if not os.path.lexists(os.path.join(folder, name)):
                os.rename(os.path.join(local, name), os.path.join(folder, name))
        os.rmdir(local)
    except OSError:
        return  # another process is doing the same, or the folder is read-only
