"""Whether the ledger is as it was written. That is evidence of tampering, and no defence against it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from decisis.insight.integrity.chain import Break, Walk
from decisis.insight.integrity.contents import Contents
from decisis.store.anchors import add_anchor, drop_anchors, holds, read_anchors
from decisis.store.blobs import Blobs
from decisis.store.errors import Invalid
from decisis.store.git import git
from decisis.store.ledger import PERSON, Ledger, noted_head, parse_event, read_events, segments
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.waiting import waiting

if TYPE_CHECKING:
    from decisis.store.ledger import Event


@dataclass
class Validation:
    """`breaks` holds the chain's first break, if it has one, and then the altered and missing content."""

    events: int = 0
    breaks: list[Break] = field(default_factory=list)
    erased: int = 0
    gaps: int = 0
    anchored: int = 0  # the last seq that git vouches for
    notes: list[str] = field(default_factory=list)

    @property
    def is_valid(self) -> bool:
        return not self.breaks

    @property
    def description(self) -> str:
        return self.breaks[0].description if self.breaks else f"The ledger is intact: {self.events:,} events."

    def public(self) -> dict[str, Any]:
        first = self.breaks[0] if self.breaks else None
        return {
            "is_valid": self.is_valid,
            "failure_type": first and first.kind,
            "position": first and first.position,
            "event_id": first and first.event,
            "description": self.description,
            **asdict(self),
        }


def validate(
    store: Store, progress: Progress = lambda _: None, each: Callable[[Event], None] = lambda _: None
) -> Validation:
    """Every event and blob, as a stream. `each` is given the events that verify."""
    result = Validation()
    vouched = _vouched(store, result)
    start = _accepted(store, result)
    walk = Walk(segments(store), {s: v for s, v in vouched.items() if not start or s >= start["seq"]}, start)
    with Blobs(store) as blobs:
        contents = Contents(blobs)
        for event in walk:
            contents.take(event)
            each(event)
            result.gaps += event["kind"] == "gap"
            if event["seq"] % 20_000 == 0:
                progress(f"Checking event {event['seq']:,} of {max(vouched, default=0):,}")
        if not walk.broken:  # or else the purges that explain a loss may lie past the break
            contents.finish()
    result.breaks, result.erased = contents.breaks, contents.erased
    if contents.broken > len(contents.breaks):
        result.notes.append(f"{contents.broken - len(contents.breaks):,} more blobs are altered or missing.")
    return _finished(store, walk, result)


def quick_check(store: Store) -> Validation:
    """The last segment's chain, the head and the last anchor. It costs the same at any length, and reads no content."""
    result = Validation()
    vouched, paths = _vouched(store, result), segments(store)
    start = _accepted(store, result, paths[-1:]) or (_first_event(paths[-1]) if len(paths) > 1 else None)
    if len(paths) > 1 and start is None:
        return validate(store)
    first = start["seq"] if start else 1
    walk = Walk(paths[-1:], {seq: proofs for seq, proofs in vouched.items() if seq >= first}, start)
    result.gaps = sum(event["kind"] == "gap" for event in walk)
    if 0 < result.anchored < first and not holds(
        store, {"seq": result.anchored, "hash": vouched[result.anchored][0][0]}
    ):
        return validate(store)
    return _finished(store, walk, result)


def accept(store: Store, found: Validation) -> None:
    """A person has seen the break. Checks begin here from now on, and say so."""
    if found.is_valid:
        raise Invalid("The ledger is intact, so there is nothing to accept.")
    with Ledger(store) as ledger:
        ledger.append("accepted", PERSON, {"break": found.breaks[0].kind, "position": found.breaks[0].position})
        drop_anchors(store)
        if commit := store.checkout and git(store, "rev-parse", "--verify", "-q", "HEAD"):
            add_anchor(store, ledger.head, commit.strip())


def chain_start(store: Store) -> Event | None:
    """The first event, or else the last at which a person accepted a break."""
    return _accepted(store, Validation()) or next(filter(None, map(_first_event, segments(store))), None)


def _vouched(store: Store, result: Validation) -> dict[int, list[tuple[str, str]]]:
    """Read before the chain, so that events appended meanwhile do not look cut off."""
    vouched: dict[int, list[tuple[str, str]]] = {}
    for anchor in read_anchors(store):
        vouched.setdefault(anchor["seq"], []).append((anchor["hash"], f"the anchor of commit {anchor['commit'][:10]}"))
        result.anchored = anchor["seq"]
    seq, hashed = noted_head(store)
    if seq:
        vouched.setdefault(seq, []).append((hashed, "the head noted beside the ledger"))
    return vouched


def _accepted(store: Store, result: Validation, paths: list[str] | None = None) -> Event | None:
    start = None
    paths = [path for path in paths or segments(store) if b'"kind":"accepted"' in Path(path).read_bytes()]
    for event in read_events(store, ("accepted",), paths=paths):
        if event.get("person") and "prev" in event:
            start, data = event, event["data"]
            result.notes.append(
                f"On {event['ts'][:10]} a person accepted a break ({data.get('break')} at event "
                f"{data.get('position')}). Events before {event['seq']:,} are not checked."
            )
    return start


def _first_event(path: str) -> Event | None:
    with open(path, "rb") as file:
        event = parse_event(file.readline())
    return event if event and "prev" in event else None


def _finished(store: Store, walk: Walk, result: Validation) -> Validation:
    result.events = walk.seq
    if walk.broken:
        result.breaks.insert(0, walk.broken)
    elif walk.torn:
        result.notes.append("The last line is torn, as a crash leaves it. It was never acknowledged.")
    if waiting(store, "json"):
        result.notes.append("Some events met a held lock. They are safe, and join the chain at the next append.")
    result.gaps += bool(waiting(store, "gap"))
    if result.gaps:
        result.notes.append(f"The record has {result.gaps:,} gap(s); `decisis query --kind gap` lists them.")
    return result
