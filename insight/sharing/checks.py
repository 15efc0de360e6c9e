"""Reading one part of a chain that someone else wrote. Nothing in it is believed until it has passed here."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from decisis.insight.browse.wording import describe
from decisis.insight.sharing.layout import MOST_LINE_BYTES, Part, Refused, blob_of, content_of, event_line, refuse_later
from decisis.store.blobs import is_name, name_of
from decisis.store.ledger import GENESIS, blob_names, event_hash, parse_event

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_MOST_EVENT_BYTES = 3_000_000
_DEEPEST = 200
_TEXTS = ("path", "at")  # of an event's data, which the index and the questions take for text
_LISTS = ("paths", "decisions")


def read_part(events: bytes, content: bytes, head: tuple[int, str] | None) -> Part:
    """`head` is the seq and hash that it must go on from; None for a chain's first part."""
    part = Part()
    for line in _lines(events, _MOST_EVENT_BYTES):
        event = _linked(parse_event(line), head)
        part.events.append(event)
        head = event["seq"], event["hash"]
    if not part.events:
        raise Refused("is malformed: one of its parts has no event")
    named = {name for event in part.events for name in blob_names(event)}
    contents = {}
    for line in _lines(content, MOST_LINE_BYTES):
        blob, value = _blob(line)
        if (name := name_of(blob)) not in named:
            raise Refused("was altered: it has content that none of its events names")
        part.blobs[name], contents[name] = blob, value
    for event in part.events:
        sides = [event["data"].get(side) for side in ("before", "after")]
        snapshots = all(_is_snapshot(contents[name]) for name in sides if is_name(name) and name in contents)
        if not (snapshots and _is_readable(event, contents.get(event["content"], {}))):
            raise Refused(f"is malformed: event {event['seq']:,} does not have the fields of its kind")
    return part


def _lines(data: bytes, longest: int) -> Iterator[bytes]:
    for line in io.BytesIO(data):
        if len(line) > longest:
            raise Refused(f"is too large: it has a line of over {longest:,} bytes")
        yield line.removesuffix(b"\n")


def _linked(event: Event | None, head: tuple[int, str] | None) -> Event:
    due = f"event {head[0] + 1:,}" if head else "its first event"
    refuse_later("event", event)
    if not (event and _is_shallow(event) and _is_shaped(event)):
        raise Refused(f"is malformed: {due} cannot be read")
    if event_hash(event) != event["hash"]:
        raise Refused(f"was altered: {due} does not match its hash")
    # A ledger whose owner accepted a break is checked, and so shared, from there on.
    begins = head is None and event["kind"] == "accepted"
    if not begins and (event["seq"] - 1, event["prev"]) != (head or (0, GENESIS)):
        raise Refused(f"was altered: {due} is missing, or does not follow the one before")
    return event


def _is_shaped(event: Event) -> bool:
    return (
        0 < event["seq"] < 10**12
        and bool(re.fullmatch("E[0-9a-f]{12}", event["id"]))
        and all(isinstance(event.get(key), str) for key in ("agent", "session", "prev"))
        and isinstance(event.get("cause", 0), str | None)
        and (event.get("content", 0) is None or is_name(event.get("content")))
        and len(event_line(event)) <= _MOST_EVENT_BYTES
    )


def _blob(line: bytes) -> tuple[bytes, dict[str, Any]]:
    try:
        value = content_of(blob := blob_of(line))
        if isinstance(value, dict) and _is_shallow(value):
            return blob, value
    except (ValueError, RecursionError):
        pass
    raise Refused("is malformed: some of its content cannot be read")


def _is_shallow(value: object) -> bool:
    level = [value]
    for _ in range(_DEEPEST):
        nested = [each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)]
        if not (level := [item for items in nested for item in items]):
            return True
    return False


def _is_readable(event: Event, content: dict[str, Any]) -> bool:
    data = event["data"]
    try:
        describe(event, content)
        "".join([*(data.get(key) or "" for key in _TEXTS), *(item for key in _LISTS for item in data.get(key, ()))])
        hash(tuple(data.get(key) for key in ("before", "after") if event["kind"] == "change"))
    except (TypeError, AttributeError, LookupError):
        return False
    paths = (data.get("path"), data.get("from") or "x") if event["kind"] == "change" else ()
    return all(isinstance(path, str) and not {"", ".."} & set(path.replace("\\", "/").split("/")) for path in paths)


def _is_snapshot(content: dict[str, Any]) -> bool:
    """Surrogates stand for a file's own bytes, so no others can be in one."""
    text = content.get("file")
    return isinstance(text, str) and "redacted" in content and not re.search("[\ud800-\udc7f\udd00-\udfff]", text)
