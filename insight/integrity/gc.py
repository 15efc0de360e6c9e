"""Bounding the disk: erase content that is past its time, and pack the rest."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from decisis.insight.capture.recorder import Recorder
from decisis.insight.integrity.erasing import BULK_KINDS, finish_erasing, log_erasure, upkeep, worktrees
from decisis.store.blobs import Blobs, loose_blobs, loose_path, name_of
from decisis.store.files import drop_leftovers
from decisis.store.ledger import Actor, Ledger, blob_names, read_events
from decisis.store.pack import Pack
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.settings import Settings

_GRACE_SECONDS = 24 * 3600  # for a blob that no event names yet
_BATCH_BYTES = 60_000_000
_COPIES_KEPT = 3  # of each file, by the guard


@dataclass
class Collected:
    """Blobs are counted. The bytes are those that the ledger and its content take on disk."""

    retention_days: int
    bytes_before: int
    bytes_after: int = 0
    erased: int = 0
    packed: int = 0
    unused: int = 0


def collect(store: Store, progress: Progress = lambda _: None) -> Collected:
    result = Collected(Settings(store).retention_days, disk_use(store))
    for tree in worktrees(store):
        _tidy_cache(tree)
    with upkeep(store) as pack:
        survey = _Survey(store, result.retention_days, progress)
        survey.go_on()
        with Ledger(store) as ledger:
            survey.go_on()
            if going := {name for name in survey.expired if not pack.erased_by(name)}:
                facts = {"retention_days": result.retention_days, "through": survey.through}
                log_erasure(ledger, pack, Actor("gc"), going, facts)
        finish_erasing(store, pack)
        result.erased = len(going)
        result.packed = _pack(store, pack, survey.series, progress)
        result.unused = _drop_unused(store, survey.loose)
    result.bytes_after = disk_use(store)
    return result


def disk_use(store: Store) -> int:
    walks = (os.walk(os.path.join(store.private, name)) for name in ("ledger", "blobs"))
    total = 0
    for folder, _, names in itertools.chain(*walks):
        for name in ["", *names]:
            with contextlib.suppress(FileNotFoundError):
                status = os.stat(os.path.join(folder, name))
                total += getattr(status, "st_blocks", 0) * 512 or status.st_size
    return total


class _Survey:
    """Age counts from when an event was recorded, so that an old history is not erased as soon as it is imported."""

    def __init__(self, store: Store, days: int, progress: Progress) -> None:
        self.store, self.progress = store, progress
        self.loose = {name for name, _ in loose_blobs(store)}  # ends as those that no event names
        self.series: dict[str, str] = {}  # the others, in order, each with the file that it is a version of
        self.expired: set[str] = set()
        self.through = max((event["data"].get("through", 0) for event in read_events(store, ("purge",))), default=0)
        self._cutoff = (datetime.now(UTC) - timedelta(days=min(days, 36_500))).isoformat() if days else ""
        self._place: dict[str, int] = {}

    def go_on(self) -> None:
        for event in read_events(self.store, place=self._place):
            names = blob_names(event)
            for name in self.loose.intersection(names):
                self.loose.remove(name)
                self.series[name] = "" if name == event.get("content") else str(event["data"].get("path"))
            if event["seq"] > self.through:
                self._cutoff = self._cutoff if event["ts"] < self._cutoff else ""
                self.through = event["seq"] if self._cutoff else self.through
                if self._cutoff and event["kind"] in BULK_KINDS:
                    self.expired.update(names)
                else:
                    self.expired.difference_update(names)
            if event["seq"] % 20_000 == 0:
                self.progress(f"Reading event {event['seq']:,}")


def _pack(store: Store, pack: Pack, series: dict[str, str], progress: Progress) -> int:
    packed = 0
    for batch in _batches(store, series):
        pack.add(batch)
        for _, name, blob in batch:
            if pack.get(name) == blob:
                os.unlink(loose_path(store, name))
                packed += 1
        progress(f"Packing: {packed:,} of {len(series):,}")
    return packed


def _batches(store: Store, series: dict[str, str]) -> Iterator[list[tuple[str, str, bytes]]]:
    """An altered blob stays where it is, for `validate` to name."""
    batch, size = [], 0
    with Blobs(store) as blobs:
        for name in sorted(series, key=series.__getitem__):
            if os.path.exists(loose_path(store, name)) and (blob := blobs.raw(name)) and name_of(blob) == name:
                batch.append((series[name], name, blob))
                size += len(blob) + 5000
            if size > _BATCH_BYTES:
                yield batch
                batch, size = [], 0
    yield batch


def _drop_unused(store: Store, names: set[str]) -> int:
    dropped = 0
    for name, entry in loose_blobs(store):
        if name in names and entry.stat().st_mtime < time.time() - _GRACE_SECONDS:
            os.unlink(entry.path)
            dropped += 1
    for folder in os.scandir(os.path.join(store.private, "blobs")):
        with contextlib.suppress(OSError):  # it is a file, or not empty
            os.rmdir(folder.path)
    return dropped


def _tidy_cache(store: Store) -> None:
    """Changes that abandoned calls still hold are recorded first, or their snapshots would look unused."""
    with Recorder(store, patience=10) as recorder:
        recorder.abandon_old()
        recorder.looker.seen.drop_strays()
    folder = os.path.join(store.cache, "copies")
    copies = list(os.scandir(folder)) if os.path.isdir(folder) else []
    copies.sort(key=lambda entry: (entry.name[:8], -entry.stat().st_mtime))
    for _, versions in itertools.groupby(copies, lambda entry: entry.name[:8]):
        for entry in list(versions)[_COPIES_KEPT:]:
            os.unlink(entry.path)
    drop_leftovers(store.cache, 600)
