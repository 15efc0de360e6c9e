"""Taking in another clone's chain. It is checked in a folder apart, so a refused one leaves no trace."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from decisis.insight.sharing.checks import read_part
from decisis.insight.sharing.layout import Part, Refused, event_line, read_manifest
from decisis.store.alone import alone
from decisis.store.anchors import holds
from decisis.store.blobs import Blobs, digest, pack_path
from decisis.store.chains import MANIFEST, Chain, Owner, is_chain_name, pulled_folder
from decisis.store.events import Events
from decisis.store.files import replace_text
from decisis.store.ledger import SEGMENT_BYTES, segments
from decisis.store.pack import Writing
from decisis.store.places import require_inside
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import printable, shorten

MOST_FILE_BYTES = 64_000_000
MOST_CHAIN_BYTES = 8_000_000_000
MOST_FILES = 100_000
_MOST_MANIFEST_BYTES = 10_000


class File(NamedTuple):
    """`mark` differs whenever the content does."""

    size: int
    mark: str
    read: Callable[[], bytes]


@dataclass
class Taken:
    """`events` is how many are held now. `dropped` counts the pieces of content that the chain's owner withdrew."""

    chain: str
    status: Literal["new", "updated", "unchanged", "own", "refused", "gone"]
    who: str = ""
    machine: str = ""
    events: int = 0
    added: int = 0
    dropped: int = 0
    reason: str = ""


def sharing(store: Store) -> contextlib.AbstractContextManager[None]:
    """One at a time writes the pulled chains and the repository that carries them."""
    return alone(os.path.join(store.private, "sharing.lock"), "A ledger push or pull")


def take(
    store: Store,
    name: str,
    listed: Callable[[], dict[str, File]],
    source: str,
    progress: Progress,
    *,
    keep: bool = True,
) -> Taken:
    """Call it under `sharing`. `source` names the remote, if the chain is from one. Without `keep` it only checks."""
    if not is_chain_name(name):
        shown = printable(shorten(name, 60))
        return Taken(shown, "refused", reason=f"{shown!r} is not the name of a chain.")
    held, staged = Chain(store, name), Chain(store, name, os.path.join(pulled_folder(store), "incoming"))
    owner = held.owner
    for chain in (held, staged):
        require_inside(chain.private)
    try:
        files = listed()
        facts = manifest_of(files)
        owner = owner if held.facts else Owner(name, facts["who"], facts["machine"])
        if holds(store, facts):
            return Taken(name, "own", facts["who"], facts["machine"], facts["seq"])
        shutil.rmtree(staged.private, ignore_errors=True)
        taken = _Intake(held, staged, files, {**facts, "source": source}, progress).run(keep)
    except Refused as error:
        kept = " The copy here stays as it was." if held.facts else ""
        reason = f"The ledger of {owner} {error}.{kept}"
        return Taken(name, "refused", owner.who, owner.machine, held.facts.get("seq", 0), reason=reason)
    finally:
        shutil.rmtree(staged.private, ignore_errors=True)
    if taken.added and keep:
        with Events(held, progress):
            pass  # indexed now, so that the next question does not wait
    return taken


def manifest_of(files: dict[str, File]) -> dict[str, Any]:
    if MANIFEST not in files or files[MANIFEST].size > _MOST_MANIFEST_BYTES:
        raise Refused(f"is malformed: it has no {MANIFEST} of under {_MOST_MANIFEST_BYTES:,} bytes")
    return read_manifest(files[MANIFEST].read())


class _Intake:
    """A chain whose earlier parts are those that were taken before is added to. Any other is taken whole."""

    def __init__(
        self, held: Chain, staged: Chain, files: dict[str, File], facts: dict[str, Any], progress: Progress
    ) -> None:
        self.held, self.staged, self.files, self.facts, self.progress = held, staged, files, facts, progress
        self.stems = _stems(files)
        self.had: int = held.facts.get("seq", 0)
        known = held.facts.get("parts", 0)
        self.known: int = known if held.facts.get("mark") == self._mark(known) else 0

    def run(self, keep: bool) -> Taken:
        facts, name = self.facts, self.held.owner.chain
        self._stage()
        shorter, longer = (facts, self.held) if facts["seq"] <= self.had else (self.held.facts, self.staged)
        if self.had and not self.known and not holds(longer, shorter):
            raise Refused(
                "was rewritten: it does not agree with the events that were pulled before; "
                f"to take it all the same, run `decisis ledger forget {name}` and pull again"
            )
        if facts["seq"] <= self.had:
            return Taken(name, "unchanged", self.held.owner.who, self.held.owner.machine, self.had)
        text = json.dumps({**facts, "parts": len(self.stems), "mark": self._mark(len(self.stems))})
        replace_text(os.path.join(self.staged.private, MANIFEST), text)
        dropped = 0 if not keep else self._add() if self.known else self._replace()
        counts = facts["seq"], facts["seq"] - self.had, dropped
        return Taken(name, "updated" if self.had else "new", facts["who"], facts["machine"], *counts)

    def _mark(self, count: int) -> str:
        stems = self.stems[:count]
        return digest(" ".join(self.files[f"{stem}.{kind}"].mark for stem in stems for kind in ("events", "content")))

    def _stage(self) -> None:
        head = (self.had, self.held.facts["hash"]) if self.known else None
        os.makedirs(folder := os.path.join(self.staged.private, "ledger"))
        if self.known and self.stems[self.known :]:
            self._copy_last_segment(folder)
        for stem in self.stems[self.known :]:
            self.progress(f"Checking chain {self.held.owner.chain}: event {int(stem):,} of {self.facts['seq']:,}")
            part = read_part(self.files[f"{stem}.events"].read(), self.files[f"{stem}.content"].read(), head)
            if head is None and not part.events[0]["hash"].startswith(self.held.owner.chain[:12]):
                raise Refused("was rewritten: it does not begin with the event that it is named after")
            head = part.events[-1]["seq"], part.events[-1]["hash"]
            self._keep(part, folder)
        if head != (self.facts["seq"], self.facts["hash"]):
            raise Refused(f"was cut off or rewritten: it does not end at event {self.facts['seq']:,}, as it says")

    def _copy_last_segment(self, folder: str) -> None:
        """Up to the noted head: a pull that was killed may have left more."""
        last = [path for path in segments(self.held) if os.path.basename(path) <= f"{self.had:012}.jsonl"][-1:]
        for path in last:
            with open(path, "rb") as old, open(os.path.join(folder, os.path.basename(path)), "wb") as new:
                first = int(os.path.basename(path)[:12])
                new.writelines(line for _, line in zip(range(first, self.had + 1), old, strict=False))

    def _keep(self, part: Part, folder: str) -> None:
        last = segments(self.staged)[-1:]
        full = not last or os.path.getsize(last[0]) >= SEGMENT_BYTES
        with open(os.path.join(folder, f"{part.events[0]['seq']:012}.jsonl") if full else last[0], "ab") as file:
            file.writelines(map(event_line, part.events))
            file.flush()
            os.fsync(file.fileno())
        changes = (event["data"] for event in part.events if event["kind"] == "change")
        series = {data.get(side): data["path"] for data in changes for side in ("before", "after")}
        with Blobs(self.held) as old, Writing(pack_path(self.staged)) as pack:
            names = [name for name in part.blobs if not (old.pack and old.pack.erased_by(name))]  # by a purge here
            names.sort(key=lambda name: series.get(name, ""))
            pack.add((series.get(name, ""), name, part.blobs[name]) for name in names)

    def _add(self) -> int:
        """The manifest goes last, so that a pull that is killed is simply done again."""
        with Writing(pack_path(self.held)) as pack:
            pack.db.execute("ATTACH ? AS staged", (pack_path(self.staged),))
            with pack.db:
                pack.db.execute("INSERT OR IGNORE INTO blobs SELECT * FROM staged.blobs")
        for path in [*segments(self.staged), os.path.join(self.staged.private, MANIFEST)]:
            os.replace(path, os.path.join(self.held.private, os.path.relpath(path, self.staged.private)))
        return 0

    def _replace(self) -> int:
        dropped = 0
        if os.path.exists(pack_path(self.held)):
            with Writing(pack_path(self.staged)) as pack, contextlib.suppress(pack.db.DatabaseError):
                pack.db.execute("ATTACH ? AS held", (pack_path(self.held),))
                with pack.db:
                    pack.db.execute("INSERT INTO erased SELECT * FROM held.erased")
                gone = "SELECT count(*) FROM held.blobs WHERE name NOT IN (SELECT name FROM main.blobs)"
                dropped = pack.db.execute(gone).fetchone()[0]
        discard(self.held, self.staged.private)
        return dropped


def discard(chain: Chain, successor: str = "") -> None:
    """It leaves its place in one step, so that no reader meets half of it."""
    aside = os.path.join(os.path.dirname(chain.private), "outgoing")
    shutil.rmtree(aside, ignore_errors=True)
    if os.path.exists(chain.private):
        os.rename(chain.private, aside)
    if successor:
        os.rename(successor, chain.private)
    shutil.rmtree(aside, ignore_errors=True)


def _stems(files: dict[str, File]) -> list[str]:
    sizes = [file.size for file in files.values()]
    if len(sizes) > MOST_FILES or max(sizes) > MOST_FILE_BYTES or sum(sizes) > MOST_CHAIN_BYTES:
        limits = f"{MOST_FILES:,} files, {MOST_FILE_BYTES // 10**6} MB in one and {MOST_CHAIN_BYTES // 10**9} GB in all"
        raise Refused(f"is too large: the most is {limits}")
    stems = sorted(name[:12] for name in files if re.fullmatch(r"[0-9]{12}\.events", name))
    if files.keys() != {MANIFEST, *(f"{stem}.{kind}" for stem in stems for kind in ("events", "content"))}:
        raise Refused("is malformed: it lacks a file, or has one that belongs to no chain")
    return stems
