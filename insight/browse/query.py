"""Finding events by who, where, when, what kind and which words."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from decisis.insight.browse.wording import describe
from decisis.insight.questions.sessions import session_named
from decisis.insight.questions.versions import order
from decisis.store import clock, scope
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.nested import strings
from decisis.store.progress import Progress

if TYPE_CHECKING:
    from decisis.store.ledger import Event

# CausaDB's name for each of our kinds that has one.
TYPES = {
    "change": "FILE_MODIFIED",
    "command": "COMMAND_RUN",
    "commit": "COMMIT_MADE",
    "tool": "TOOL_CALLED",
    "session-start": "SESSION_STARTED",
    "session-end": "SESSION_ENDED",
    "session-log": "SESSION_SUMMARY",
    "llm": "LLM_INVOKED",
    "prompt": "REASONING_STEP",
    "reasoning": "REASONING_STEP",
    "decision": "GOVERNANCE_DECISION",
    "chronicle": "CHRONICLE_ENTRY",
    "undo": "MUTATION_REVERTED",
    "settled": "HUMAN_FEEDBACK",
}
KINDS = (
    *TYPES,
    *"reply stop test verdict request withdrawn waiver-used waiver-spent claim note document roadmap adr".split(),
    *"undone failure gap purge accepted".split(),
)


@dataclass(frozen=True)
class Query:
    """Empty fields match everything. A kind in capitals is one of CausaDB's types."""

    text: str = ""  # every word must occur, in any letter case
    kinds: Sequence[str] = ()
    agent: str = ""
    session: str = ""  # or the start of one
    path: str = ""  # a file, a folder or a pattern
    cause: str = ""
    since: str = ""
    until: str = ""
    without: Sequence[str] = ()  # kinds that are left out, unless `kinds` names them


class Scan:
    """The events that match, in order. Words are sought by reading events, so `most` bounds how many are read."""

    def __init__(self, events: Events, query: Query, most: int = -1, progress: Progress = lambda _: None):
        self.events = events
        self.query = query
        self.cut_short = False
        self._most = most
        self.progress = progress
        self._kinds = [_kind(events, kind) for kind in query.kinds]
        self._pattern = scope.tidy(query.path, events.store.root)
        exact = self._pattern and next(events.find(path=self._pattern, limit=1), None)
        self.filters: dict[str, Any] = {
            "kinds": _candidates(self._kinds),
            "agent": query.agent.strip() or None,
            "session": self._session(query.session) if query.session.strip() else None,
            "path": self._pattern if exact else None,
            "cause": events.get(query.cause)["id"] if query.cause else None,
            "since": query.since and clock.moment(query.since),
            "until": query.until and clock.moment(query.until, end=True),
        }

    def run(self, *, newest: bool, **bounds: Any) -> Iterator[tuple[Event, dict[str, Any]]]:
        """Each with its content. `bounds` are `after` and `before`."""
        words = self.query.text.casefold().split()
        found = self.events.find(newest=newest, **self.filters, **bounds)
        if self.filters["path"] and "commit" in (self.filters["kinds"] or ["commit"]):  # they name several files
            wider: dict[str, Any] = {**self.filters, "path": None, "kinds": ["commit"]}
            commits = self.events.find(newest=newest, **wider, **bounds)
            found = heapq.merge(found, commits, key=order, reverse=newest)
        if self.filters["session"] and "claim" in (self.filters["kinds"] or ["claim"]):
            claims = self._claims(self.filters["session"], **self.filters, newest=newest, **bounds)
            found = heapq.merge(found, claims, key=order, reverse=newest)
        for count, event in enumerate(found):
            if count == self._most:
                self.cut_short = True
                return
            if count and count % 10_000 == 0:
                self.progress(f"Read {count:,} events")
            if self._fits(event):
                content = self.events.content(event)
                text = _searchable(event, content) if words else ""
                if all(word in text or (len(word) > 6 and event["id"].lower().startswith(word)) for word in words):
                    yield event, content

    def _session(self, name: str) -> str:
        return name if any(self._claims(name)) else session_named(self.events, name)

    def _claims(self, context: str, **filters: Any) -> Iterator[Event]:
        """A claim is in no session, since its context is only the agent's word. It is still found by that."""
        filters.update(kinds=["claim"], session=None)
        found = self.events.find(**filters)
        return (event for event in found if event["data"].get("context") == context)

    def _fits(self, event: Event) -> bool:
        names = (event["kind"], type_of(event), "STREAM_INTERRUPTED" if event["data"].get("interrupted") else "")
        if self._kinds and not any(name in self._kinds for name in names):
            return False
        if not self._kinds and event["kind"] in self.query.without:
            return False
        data = event["data"]
        return not self._pattern or any(map(self._covers, filter(None, [data.get("path"), *data.get("paths", ())])))

    def _covers(self, path: str) -> bool:
        if self.filters["path"]:
            return path == self._pattern
        return scope.covers(self._pattern, path, self.events.store.root) or path.endswith(f"/{self._pattern}")


def type_of(event: Event) -> str:
    return str(event["data"].get("type") or TYPES.get(event["kind"]) or event["kind"].upper().replace("-", "_"))


def as_row(event: Event, content: dict[str, Any] | None, summary: str = "") -> dict[str, Any]:
    """For JSON. Without content, only what names the event."""
    row = {key: event.get(key) for key in ("id", "seq", "at", "kind", "agent", "session", "cause")}
    details = {} if content is None else {"data": event["data"], "content": content}
    return {**row, "summary": summary or describe(event, content or {}), **details}


def _kind(events: Events, name: str) -> str:
    name = name.strip()
    own = name.lower().replace("_", "-")
    for known in (own, own.removesuffix("s")):
        if known in KINDS or next(events.find(kinds=[known], limit=1), None):
            return known
    if name.isupper():
        return name
    raise Invalid(f"{name!r} is no kind of event; use one of {', '.join(sorted(KINDS))}.")


def _candidates(wanted: list[str]) -> list[str]:
    """The kinds under which the index may hold these; none to read them all."""
    types = [name for name in wanted if name.isupper()]
    if not set(types) <= set(TYPES.values()):
        return []
    return [
        *(set(wanted) - set(types)),
        *(k for k, name in TYPES.items() if name in types),
        *(["claim", "note"] if types else []),
    ]


def _searchable(event: Event, content: dict[str, Any]) -> str:
    """Without ids and hashes, in which any short word may turn up by chance."""
    names = {key: value for key, value in event["data"].items() if key not in ("before", "after", "key", "at")}
    return "\n".join(strings([describe(event, content), event.get("agent"), content, names])).casefold()
