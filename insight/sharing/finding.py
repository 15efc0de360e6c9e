"""Which of the ledgers held here a question is about."""

from __future__ import annotations

import contextlib
from itertools import islice
from typing import Any, NamedTuple

from decisis.insight.browse.query import Query, Scan
from decisis.insight.questions.sessions import session_named
from decisis.insight.questions.versions import order
from decisis.store.chains import Chain, Owner, pulled_chains
from decisis.store.errors import Invalid, NotFound
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store


class Found(NamedTuple):
    event: dict[str, Any]
    content: dict[str, Any]
    owner: Owner | None = None


def chain_named(store: Store, name: str) -> Chain:
    """By its name or the start of it, or by its owner or machine."""
    chains, wanted = pulled_chains(store), name.strip().casefold()
    found = [chain for chain in chains if chain.owner.chain == wanted] or [
        chain
        for chain in chains
        if chain.owner.chain.startswith(wanted)
        or wanted in (chain.owner.who.casefold(), chain.owner.machine.casefold())
    ]
    if not (found and wanted):
        raise NotFound(f"No pulled chain has the name {name!r}; `decisis ledger list` shows them.")
    if len(found) > 1:
        raise Invalid(f"{name!r} fits several chains; give one of {', '.join(c.owner.chain for c in found)}.")
    return found[0]


def ledger_with(store: Store, *, event: str | None = "", session: str = "") -> Store:
    """The first that has the event or session. This clone's own comes first, and is the default."""
    others = pulled_chains(store) if event or session else []
    for ledger in (store, *others) if others else ():
        with Events(ledger) as events, contextlib.suppress(NotFound):
            events.get(event) if event else session_named(events, session)
            return ledger
    return store


def ledgers_for(store: Store, chain: str, *, event: str | None = "", session: str = "") -> list[Store]:
    """All of them, unless a chain, an event or a session is named."""
    if chain:
        return [store if chain == "own" else chain_named(store, chain)]
    return [ledger_with(store, event=event, session=session)] if event or session else [store, *pulled_chains(store)]


def owner_of(ledger: Store) -> Owner | None:
    return ledger.owner if isinstance(ledger, Chain) else None


def latest_of(ledgers: list[Store], asked: Query, limit: int, progress: Progress) -> list[Found]:
    """The newest events that match in any of them, newest first. One that several have counts for the first."""
    found: dict[str, Found] = {}
    for ledger in ledgers:
        with Events(ledger, progress) as events:
            try:
                scan = Scan(events, asked, progress=progress)
            except Invalid:
                if ledger is ledgers[0]:
                    raise
                continue  # it has no event of a kind that the first has
            for event, content in islice(scan.run(newest=True), limit):
                found.setdefault(event["id"], Found(event, content, owner_of(ledger)))
    return sorted(found.values(), key=lambda one: order(one.event), reverse=True)[:limit]
