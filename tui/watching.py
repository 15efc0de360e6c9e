"""Noticing changes on disk by their stamps. No file is opened, so an idle app costs next to nothing."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable

from decisis.store.disputes import open_disputes
from decisis.store.errors import DecisisError
from decisis.store.files import stamp
from decisis.store.inbox import Inbox
from decisis.store.index import Index, open_fresh
from decisis.store.indexer import rebuild
from decisis.store.ledger import segments
from decisis.store.project import Store
from decisis.store.proposals import waiting_proposals
from decisis.tui.panes import pane_class


class Watch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._seen = ""

    def changed(self, titles: Iterable[str]) -> bool:
        """Whether anything that these panes show was written since it was last asked."""
        store = self._store
        try:
            own = [path for title in titles for path in pane_class(title).watched(store)]
            now = " ".join(map(stamp, [store.log, *segments(store)[-1:], *own]))
        except (OSError, DecisisError) as error:
            now = str(error)
        seen, self._seen = self._seen, now
        return now != seen


def anything_waits(store: Store) -> bool:
    """Without importing the Inbox pane, which may not be the one to open."""
    try:
        return bool(waiting_proposals(store) or _disputed(store) or (not _far_behind(store) and Inbox(store).items()))
    except (OSError, DecisisError):
        return True


def _disputed(store: Store) -> bool:
    """The first paint does not wait for an index to be built."""
    if not (db := open_fresh(store)):
        return False
    with Index(store, db, rebuild) as index:
        return bool(open_disputes(index))


def _far_behind(store: Store) -> bool:
    """Whether the Inbox has whole segments of the ledger to read. The first paint does not wait for that."""
    read = max(map(os.path.getmtime, glob.glob(os.path.join(glob.escape(store.cache), "inbox-*.json"))), default=0)
    return any(os.path.getmtime(path) > read for path in segments(store)[-3:-2])
