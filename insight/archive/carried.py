"""The events that are memory more than history: what waits in the Inbox, and the journal.

An imported ledger is only read. So these are also added to the new clone's own, under their ids and as no person's.
"""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from decisis.insight.archive.inventory import PRIVATE
from decisis.insight.cases import case_of
from decisis.store.blobs import Blobs
from decisis.store.errors import DecisisError
from decisis.store.inbox import Inbox, Item
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Drafts, Ledger, read_events
from decisis.store.project import Store
from decisis.store.redact import redact_all

if TYPE_CHECKING:
    from decisis.store.ledger import Event

NAME = f"{PRIVATE}carried.jsonl"
_KINDS = ("verdict", "request", "chronicle")
_KEYS = ("id", "ts", "kind", "agent", "session")


def carried_text(store: Store) -> str:
    waiting, lines = {item.id for item in Inbox(store).items()}, []
    with Blobs(store) as blobs:
        for event in read_events(store, _KINDS):
            if event["kind"] == "chronicle" or event["id"] in waiting:
                data = {key: value for key, value in event["data"].items() if key != "imported"}
                record = {**{key: event[key] for key in _KEYS}, "data": data, "content": blobs.get(event["content"])}
                lines.append(json.dumps(redact_all(record)) + "\n")
    return "".join(lines)


def new_events(store: Store, source: Store, text: str) -> list[Event]:
    """Those that the ledger lacks. `source` is the archive's project. Raises ValueError for one that is malformed."""
    known, found = {event["id"] for event in read_events(store, _KINDS)}, {}
    with open_index(source) as index:
        for line in text.splitlines():
            try:
                event = _shaped(json.loads(line))
                if event["kind"] != "chronicle":
                    case_of(index, _Unfiled(source, event))  # the ledger could never drop one that breaks the Inbox
            except (LookupError, TypeError, AttributeError, RecursionError, DecisisError) as error:
                raise ValueError(line) from error
            found[event["id"]] = event
    return [event for name, event in found.items() if name not in known]


def add_events(store: Store, events: list[Event]) -> None:
    drafts = Drafts(store)
    for event in events:
        data = {**event["data"], "imported": "archive"}
        draft = drafts.append(event["kind"], Actor(event["agent"], event["session"]), data, event["content"])
        draft.update(id=event["id"], ts=event["ts"], cause=None)
    with Ledger(store) as ledger:
        ledger.extend(drafts.events)


class _Unfiled(Item):
    def __init__(self, store: Store, event: Event) -> None:
        super().__init__(store, event)
        self._given: dict[str, Any] = event["content"]

    def content(self) -> dict[str, Any]:
        return self._given


def _shaped(event: Event) -> Event:
    path = event["data"].get("path", "")
    texts = all(isinstance(event[key], str) for key in _KEYS) and re.fullmatch("E[0-9a-f]{12}", event["id"])
    inside = not re.search(r"(?:^|[/\\])\.\.(?:$|[/\\])", path)
    lists = isinstance(event["content"].get("files") or [], list)
    if not (texts and inside and lists and event["kind"] in _KINDS):
        raise TypeError(event["id"])
    return event
