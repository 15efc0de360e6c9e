"""What `purge` and `gc` share: one of them runs at a time, and nothing is erased without an event that says so."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from decisis.insight.integrity.contents import tally
from decisis.store.alone import alone
from decisis.store.blobs import change_key, is_name, loose_blobs, pack_path
from decisis.store.ledger import Actor, Ledger
from decisis.store.pack import Pack, Writing
from decisis.store.project import Store
from decisis.store.worktrees import checkouts

# What hooks, the proxies and imports record in bulk. All else is small, and the Inbox, waivers, shared documents and
# `sync --restore` rest on it.
BULK_KINDS = ("prompt", "reply", "reasoning", "stop", "tool", "command", "test", "change", "commit", "llm", "failure")


@contextlib.contextmanager
def upkeep(store: Store) -> Iterator[Pack]:
    with alone(os.path.join(store.private, "upkeep.lock"), "A purge or gc"), Writing(pack_path(store)) as pack:
        yield pack


def log_erasure(ledger: Ledger, pack: Pack, actor: Actor, names: set[str], facts: dict[str, Any]) -> str:
    """Returns the event's id. `finish_erasing` does the rest, outside the ledger's lock."""
    event = ledger.append("purge", actor, {**facts, "blobs": len(names), "tally": tally(names)})
    change_key(ledger.store)
    pack.mark_erased(sorted(names), event["id"])
    return str(event["id"])


def finish_erasing(store: Store, pack: Pack) -> None:
    """It also finishes the work of a run that was killed."""
    for name, entry in loose_blobs(store):
        if is_name(name[:64]) and pack.erased_by(name[:64]):
            os.unlink(entry.path)
    pack.sweep()


def worktrees(store: Store) -> list[Store]:
    """The project in each checkout that shares its ledger and has a cache."""
    if not (store.git_common and store.checkout):
        return [store]
    roots = {top + store.root[len(store.checkout) :] for top in checkouts(store.git_common)} - {store.root}
    others = (Store(root) for root in sorted(roots))
    return [store, *(other for other in others if other.private == store.private and os.path.isdir(other.cache))]
