"""The test that each command, tool and app makes before it works on a project. Light enough for the hook."""

from __future__ import annotations

import os

from decisis.store.files import read_cached
from decisis.store.formats import is_refusal, refuse_newer, too_new
from decisis.store.ledger import head_path, last_event, segments
from decisis.store.project import PLACES, Store
from decisis.store.settings import Settings


def refusals(store: Store) -> list[str]:
    """What a later release wrote that concerns the whole project. Any other file is refused by its own reader."""
    places = _places(store)
    found = [*Settings(store).problems, too_new("places", read_cached(places), places), *newer_ledger(store)]
    return list(filter(is_refusal, found))


def grounds(store: Store) -> list[str]:
    """The files and folders that `refusals` goes by. While none of them changes, its answer stands."""
    ledger = segments(store)[-1:]
    folders = [store.private, *map(os.path.dirname, ledger)]
    return [os.path.join(store.memory, "decisis.toml"), _places(store), head_path(store), *folders, *ledger]


def newer_ledger(store: Store) -> list[str]:
    """A later release's events are the last, since this one adds none after them."""
    try:
        found = [read_cached(head_path(store)), *map(last_event, segments(store)[-1:])]
    except OSError:
        return []  # whoever needs the ledger reports that
    return [refusal for record in found if (refusal := too_new("event", record, "The ledger"))][:1]


def readable(store: Store) -> Store:
    refuse_newer(refusals(store))
    return store


def _places(store: Store) -> str:
    return os.path.join(store.git_common or store.memory, "decisis", PLACES)
