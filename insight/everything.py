"""Every record of a project as one kind of thing, for a search across them all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from decisis.insight.browse.wording import describe
from decisis.insight.disputes import waiting_disputes
from decisis.store import clock
from decisis.store.events import Events
from decisis.store.inbox import Inbox
from decisis.store.indexer import open_index
from decisis.store.notes.fences import read_fences
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.proposals import waiting_proposals
from decisis.store.roadmap import read_roadmap

if TYPE_CHECKING:
    from decisis.store.ledger import Event

PAGE = 1000  # events that are read at a time
_SESSIONS = 300


class Thing(NamedTuple):
    kind: str
    id: str
    title: str
    aside: str = ""  # shown beside the title
    words: str = ""  # what else it is found by


class Page(NamedTuple):
    """A stretch of the ledger, newest first."""

    things: list[Thing]
    last: Event | None  # where the next one starts; None at the ledger's beginning
    read: int
    total: int


def decisions(store: Store) -> Iterator[Thing]:
    with open_index(store) as index:
        for d in sorted(index.newest(retired=True), key=lambda d: not d.active):
            words = " ".join(
                [d.id, d.context, d.symbol, d.source, *d.paths, *d.tags, *d.alternatives, *(d.rules or ())]
            )
            yield Thing("ADR" if d.source else "decision", d.id, d.text, d.id if d.active else d.status, words)


def fences(store: Store) -> Iterator[Thing]:
    for fence in read_fences(store)[0]:
        yield Thing("fence", fence.target, f"{fence.target}: {fence.why or 'no constraint'}")


def phases(store: Store) -> Iterator[Thing]:
    for phase in read_roadmap(store).phases:
        words = " ".join([phase.description, phase.next_action, phase.blocker])
        yield Thing("phase", phase.number, f"{phase.number}. {phase.name}", phase.status.replace("_", " "), words)


def proposals(store: Store) -> Iterator[Thing]:
    for proposal in waiting_proposals(store):
        yield Thing("proposal", proposal.id, proposal.text, proposal.id, f"{proposal.why} {proposal.target}")


def waiting(store: Store) -> Iterator[Thing]:
    for item in Inbox(store).items():
        yield Thing("waiting", item.id, f"{item.kind} {item.path or ' '.join(item.decision_ids)}", item.agent, item.id)
    for dispute in waiting_disputes(store):
        yield Thing("waiting", dispute.id, dispute.title, "merge", dispute.id)


def sessions(store: Store, name: str = "") -> list[Thing]:
    """The latest, or those whose id starts with `name`. Each has the id of its first prompt, or else first event."""
    things = []
    with Events(store) as events:
        query = "SELECT session, agent, first FROM sessions WHERE session >= ?1 AND session < ?1 || x'ff'"
        for session, agent, first in events.rows(f"{query} ORDER BY ended DESC LIMIT ?2", (name, _SESSIONS)):
            prompt = next(events.find(kinds=["prompt"], session=session, limit=1), None)
            if event := prompt or next(events.select("WHERE n = ?", (first,)), None):
                task = str(events.content(event).get("text", ""))[:300] if prompt else ""
                things.append(Thing("session", event["id"], task or session, _when(event), f"{session} {agent}"))
    return things


def event_page(store: Store, before: Event | None = None, progress: Progress = lambda _: None) -> Page:
    with Events(store, progress) as events:
        found = list(events.find(newest=True, before=before, limit=PAGE))
        total = next(events.rows("SELECT max(n) FROM events"))[0] or 0
        things = [_thing(events, event) for event in found]
    return Page(things, found[-1] if len(found) == PAGE else None, len(found), total)


def named(store: Store, name: str) -> list[Thing]:
    """The events and sessions whose id starts so, however old."""
    with Events(store) as events:
        found = events.select("WHERE id >= ?1 AND id < ?1 || '~' LIMIT 5", (name.capitalize(),))
        return [_thing(events, event) for event in found] + sessions(store, name)


def _thing(events: Events, event: Event) -> Thing:
    # Half of a ledger is tool calls, whose line needs no content.
    summary = describe(event, {} if event["kind"] == "tool" else events.content(event), 300)
    return Thing(
        "event", event["id"], f"{event.get('agent')} {summary}", _when(event), f"{event['id']} {event['kind']}"
    )


def _when(event: Event) -> str:
    return clock.local(event["at"], "%b %d %H:%M")
