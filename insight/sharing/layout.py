"""A chain as it travels: a manifest, and parts of two files each, which later pushes add to and leave as they are.

`N.events` has an event on each line, from number N on. `N.content` has a line for each blob that those events name and
that travels with them: its salt in hex, then its JSON.
"""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from decisis.insight.integrity.chain import Walk
from decisis.insight.integrity.validate import chain_start
from decisis.store.blobs import SALT, Blobs, is_name, name_of
from decisis.store.errors import Invalid
from decisis.store.formats import marked, too_new
from decisis.store.git import git
from decisis.store.ledger import Ledger, blob_names, segments
from decisis.store.project import Store
from decisis.store.redact import redact, redact_all
from decisis.store.words import printable, shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

PART_BYTES = 8_000_000  # a part ends with the event that takes it past this
MOST_LINE_BYTES = 16_000_000


class Refused(Invalid):
    """A chain that cannot be taken. The message reads on from the chain's name."""


class Later(Refused):
    """A later release wrote it."""


@dataclass
class Part:
    events: list[Event] = field(default_factory=list)
    blobs: dict[str, bytes] = field(default_factory=dict)
    withheld: int = 0  # events whose content is here and does not travel

    def content(self, name: str | None) -> dict[str, Any]:
        return dict(content_of(self.blobs[name])) if name in self.blobs and name else {}

    def whole(self, event: Event) -> dict[str, Any]:
        """The event with all that travels with it."""
        return {**event, "blobs": {name: self.content(name) for name in blob_names(event) if name in self.blobs}}

    def files(self) -> dict[str, bytes]:
        stem = f"{self.events[0]['seq']:012}"
        content = b"".join(blob[:SALT].hex().encode() + blob[SALT:] + b"\n" for blob in self.blobs.values())
        return {f"{stem}.events": b"".join(map(event_line, self.events)), f"{stem}.content": content}


def event_line(event: Event) -> bytes:
    return json.dumps(event, separators=(",", ":")).encode() + b"\n"


def blob_of(line: bytes) -> bytes:
    return bytes.fromhex(line[: 2 * SALT].decode()) + line[2 * SALT :]


def content_of(blob: bytes) -> Any:
    return json.loads(blob[SALT:])


def manifest(who: str, machine: str, seq: int, hashed: str) -> bytes:
    return json.dumps(marked("chain", {"who": who, "machine": machine, "seq": seq, "hash": hashed})).encode() + b"\n"


def read_manifest(data: bytes) -> dict[str, Any]:
    try:
        facts = json.loads(data)
        refuse_later("chain", facts)
        names = {key: printable(shorten(redact(facts[key]), 100)) for key in ("who", "machine")}
        if type(facts["seq"]) is int and facts["seq"] > 0 and is_name(facts["hash"]):
            return marked("chain", {**names, "seq": facts["seq"], "hash": facts["hash"]})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise Refused("is malformed: its chain.json cannot be read")


def refuse_later(kind: str, record: object) -> None:
    if refusal := too_new(kind, record, ""):
        raise Later(shorten(refusal, 200).strip(" ."))


def identity(store: Store) -> tuple[str, str]:
    """Who works in this clone, and on which machine."""
    who = (git(store, "config", "user.name") or "").strip() or os.environ.get("GIT_AUTHOR_NAME", "")
    return redact(who), redact(platform.node())


def own_span(store: Store) -> tuple[Event, tuple[int, str]] | None:
    """The event that this clone's chain begins with, and its head. None for an empty ledger."""
    if not segments(store):
        return None
    with Ledger(store) as ledger:  # a purge marks what it erases under this lock, so none is seen half done
        head = ledger.head
    first = chain_start(store)
    return (first, head) if first else None


def verified(store: Store, start: Event, head: tuple[int, str]) -> Iterator[Event]:
    """From `start` to `head`, reading no earlier segment."""
    paths = segments(store)
    skipped = sum(os.path.basename(path) <= f"{start['seq']:012}.jsonl" for path in paths) - 1
    walk = Walk(paths[max(skipped, 0) :], {head[0]: [(head[1], "the noted head")]}, start)
    for event in walk:
        yield event
        if event["seq"] == head[0]:
            return
    cause = walk.broken.description if walk.broken else "It ends early."
    advice = "See `decisis validate`; after `decisis validate --accept`, later events can go."
    raise Invalid(f"A broken ledger is not passed on. {cause} {advice}")


def parts(
    store: Store, events: Iterable[Event], travels: Callable[[Event, Blobs], bool] = lambda *_: True
) -> Iterator[Part]:
    """One at a time, so that a long ledger takes no more memory than a short one."""
    part, size = Part(), 0
    with Blobs(store) as blobs:
        for event in events:
            part.events.append(event)
            size += len(event_line(event))
            names = [name for name in blob_names(event) if not (blobs.pack and blobs.pack.erased_by(name))]
            if names and not travels(event, blobs):
                part.withheld, names = part.withheld + 1, []
            for name in names:
                blob = None if name in part.blobs else blobs.raw(name)
                if blob and name_of(blob) == name and _may_travel(blob):
                    part.blobs[name] = blob
                    size += len(blob)
            if size >= PART_BYTES:
                yield part
                part, size = Part(), 0
    if part.events:
        yield part


def _may_travel(blob: bytes) -> bool:
    """An earlier release may have stored what this one knows for a secret, and a blob cannot be changed."""
    return 2 * SALT + len(blob) < MOST_LINE_BYTES and redact_all(content := content_of(blob)) == content
