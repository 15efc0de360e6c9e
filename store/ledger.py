"""The append-only, hash-chained record of what happened. It is cut into segments, so an append reads only a tail."""

from __future__ import annotations

import json
import os

from decisis.store import clock
from decisis.store.blobs import digest, is_name, make_blob, pack_path, put_blob
from decisis.store.files import Appender, read_cached
from decisis.store.formats import require_known, too_new, version
from decisis.store.places import link_out, plain_file
from decisis.store.redact import redact_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Self

    from decisis.store.project import Store

    Event = dict[str, Any]

FORMAT = version("event")
SEGMENT_BYTES = 8_000_000
GENESIS = "0" * 64
_BATCH = 1000
_PROMPTED = ("decision", "request", "verdict")  # kinds whose writers do not know the prompt that led to them
_COMPACT = json.JSONEncoder(separators=(",", ":")).encode
_CANONICAL = json.JSONEncoder(separators=(",", ":"), sort_keys=True).encode


class Actor:
    """Who acts. Only a person may loosen a lock or settle an Inbox item."""

    def __init__(self, name: str, session: str = "", *, person: bool = False) -> None:
        self.name: str = redact_all(name)  # both are the caller's own text
        self.session: str = redact_all(session)
        self.person = person


PERSON = Actor("person", person=True)


class Drafts:
    """Events that are not in the chain yet. Their content is stored, and they have the ids that they will keep."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.events: list[Event] = []

    def append(
        self, kind: str, actor: Actor, data: dict[str, Any], content: dict[str, Any] | None = None, cause: str = ""
    ) -> Event:
        """`data` enters the chain and holds names and numbers. Prose and code belong in `content`."""
        if not cause and kind in _PROMPTED and not actor.person:
            from decisis.store.turns import running_prompt

            cause = running_prompt(self.store, actor)
        event = {
            "v": FORMAT,
            "seq": 0,
            "id": "E" + os.urandom(6).hex(),
            "ts": clock.now(),
            "kind": kind,
            "agent": actor.name,
            "person": actor.person,
            "session": actor.session,
            "cause": cause or None,
            "data": redact_all(data),
            "content": self._keep(redact_all(content)) if content else None,
        }
        self._take(event)
        return event

    def _keep(self, content: dict[str, Any]) -> str:
        return put_blob(self.store, content)

    def _take(self, event: Event) -> None:
        self.events.append(event)


class Ledger(Drafts):
    """Holds the ledger's lock for a `with` block, so that a caller can read and then append as one step.

    A block's first thousand events are written as they come. Later ones, as in an import, are written a thousand at a
    time and when the block ends, with their content straight in the pack.
    """

    def __init__(self, store: Store, *, patience: float = 10.0) -> None:
        super().__init__(store)
        self.head = (0, GENESIS)  # the last event's seq and hash
        self._lock = Appender(os.path.join(store.private, "ledger", "lock"), patience=patience)
        self._segment = ""
        self._count = 0
        self._blobs: list[tuple[str, str, bytes]] = []

    def __enter__(self) -> Self:
        self._lock.__enter__()
        try:
            self._resume()
        except BaseException:
            self._lock.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._write()
        finally:
            self._lock.__exit__()

    def extend(self, drafts: list[Event]) -> None:
        """All of them or none."""
        for event in drafts:
            self._link(event)
        self._write()

    def _keep(self, content: dict[str, Any]) -> str:
        if self._count < _BATCH:
            return super()._keep(content)
        name, blob = make_blob(content)
        self._blobs.append(("", name, blob))
        return name

    def _take(self, event: Event) -> None:
        self._link(event)
        self._count += 1
        if self._count <= _BATCH or len(self.events) >= _BATCH:
            self._write()

    def _link(self, event: Event) -> None:
        seq, prev = (self.events[-1]["seq"], self.events[-1]["hash"]) if self.events else self.head
        event.update(seq=seq + 1, prev=prev)
        event["hash"] = event_hash(event)
        self.events.append(event)

    def _write(self) -> None:
        events, blobs, self.events, self._blobs = self.events, self._blobs, [], []
        if not events:
            return
        if blobs:
            from decisis.store.pack import add_to_pack

            add_to_pack(pack_path(self.store), blobs)
        if not self._segment or os.path.getsize(self._segment) >= SEGMENT_BYTES:
            self._segment = os.path.join(self.store.private, "ledger", f"{events[0]['seq']:012}.jsonl")
        with Appender(self._segment) as segment:
            # A finished write survives a killed process. Only what a person did also waits for the disk.
            segment.append([_COMPACT(event) for event in events], durable=any(event["person"] for event in events))
        self.head = (events[-1]["seq"], events[-1]["hash"])
        _note_head(self.store, *self.head)

    def _resume(self) -> None:
        paths = segments(self.store)
        self._segment = paths[-1] if paths else ""
        last = next(filter(None, map(last_event, reversed(paths))), None)
        # A later release's events are the last, since this one adds none after them.
        for record in (noted := read_cached(head_path(self.store)), last):
            require_known("event", record, "The ledger")
        torn = _drop_torn_line(self._segment) if paths else 0
        # Going on from the noted head leaves a cut or rewritten tail in plain sight.
        heads = [_head_in(noted), (last["seq"], last["hash"]) if last else self.head]
        self.head = max(heads, key=lambda head: head[0])
        if os.path.isdir(waiting_folder(self.store)):
            from decisis.store.waiting import take_in

            take_in(self, last["id"] if last else "")
        if torn:
            self.append("gap", Actor("unknown"), {"reason": "torn line", "bytes": torn})


def event_hash(event: Event) -> str:
    return digest(_CANONICAL({k: v for k, v in event.items() if k != "hash"}))


def segments(store: Store) -> list[str]:
    folder = os.path.join(store.private, "ledger")
    entries = list(os.scandir(folder)) if os.path.isdir(folder) and not link_out(folder) else []
    return sorted(own.path for own in entries if own.name.endswith(".jsonl") and own.is_file(follow_symlinks=False))


def read_events(
    store: Store, kinds: tuple[str, ...] = (), place: dict[str, int] | None = None, paths: list[str] | None = None
) -> Iterator[Event]:
    """Events in order. `place` maps segments to the bytes already read, and is moved on past each whole line."""
    place = {} if place is None else place
    for path in segments(store) if paths is None else paths:
        name = os.path.basename(path)
        if os.path.getsize(path) == place.setdefault(name, 0):
            continue
        with open(path, "rb") as file:
            file.seek(place[name])
            for line in file:
                if not line.endswith(b"\n"):
                    break
                place[name] += len(line)
                if not kinds or _kind(line) in kinds:
                    event = parse_event(line)
                    if event and (not kinds or event["kind"] in kinds) and not too_new("event", event, name):
                        yield event


def _kind(line: bytes) -> str:
    """Without parsing the line."""
    start = line.find(b'"kind":"') + 8
    return line[start : line.find(b'"', start)].decode("latin-1")


def parse_event(line: bytes) -> Event | None:
    try:
        event = json.loads(line.decode())
        shaped = isinstance(event["seq"], int) and isinstance(event["data"], dict)
        return event if shaped and all(isinstance(event[key], str) for key in ("id", "ts", "kind", "hash")) else None
    except (ValueError, KeyError, TypeError, RecursionError):
        return None


def blob_names(event: Event) -> list[str]:
    """Its content and its snapshots."""
    return [str(name) for name in (event.get("content"), *map(event["data"].get, ("before", "after"))) if is_name(name)]


def last_event(path: str) -> Event | None:
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        for window in (8192, size):
            file.seek(max(0, size - window))
            if event := next(filter(None, map(parse_event, reversed(file.read().splitlines()))), None):
                return event
    return None


def waiting_folder(store: Store) -> str:
    return os.path.join(store.private, "ledger", "waiting")


def head_path(store: Store) -> str:
    return os.path.join(store.private, "head")


def noted_head(store: Store) -> tuple[int, str]:
    """The seq and hash of the last event that was acknowledged."""
    return _head_in(read_cached(head_path(store)))


def _head_in(noted: dict[str, Any]) -> tuple[int, str]:
    return (noted["seq"], noted["hash"]) if isinstance(noted.get("seq"), int) and "hash" in noted else (0, GENESIS)


def _note_head(store: Store, seq: int, hashed: str) -> None:
    try:
        # Written in place, at one length: a rename over a file makes some file systems wait for the disk.
        with open(head_path(store), "r+b" if os.path.exists(head_path(store)) else "wb", opener=plain_file) as file:
            file.write(_COMPACT({"v": FORMAT, "seq": seq, "hash": hashed}).encode().ljust(127) + b"\n")
    except OSError:
        pass  # a head that lags vouches for less, and the event is safe


def _drop_torn_line(path: str) -> int:
    """Remove a write that never finished, and so was never acknowledged. Returns its length."""
    with open(path, "r+b") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        if file.read() in (b"\n", b""):
            return 0
        file.seek(0)
        torn = file.read().rpartition(b"\n")[2]
        if parse_event(torn):
            return 0
        file.truncate(size - len(torn))
        return len(torn)
