"""Fetching the other clones' chains, and looking after those that are held."""

from __future__ import annotations

from functools import partial
from typing import Any

from decisis.insight.sharing.intake import Taken, discard, sharing, take
from decisis.insight.sharing.remotes import Remote
from decisis.insight.sharing.transport import Transport, remove_transport
from decisis.store.chains import Chain, pulled_chains
from decisis.store.ledger import last_event, segments
from decisis.store.progress import Progress
from decisis.store.project import Store


def pull(store: Store, remote: Remote, progress: Progress = lambda _: None) -> list[Taken]:
    """What became of each chain. One that is refused keeps no other out."""
    with sharing(store):
        transport = Transport(store, remote, progress)
        transport.fetch()
        names = sorted({*transport.found, *transport.damaged})
        taken = [take(store, name, partial(transport.files, name), remote.url, progress) for name in names]
        if any(one.dropped for one in taken) or transport.rewound:
            transport.drop_withdrawn()
        gone = [c for c in pulled_chains(store) if c.facts.get("source") == remote.url and c.owner.chain not in names]
        return taken + [_gone(chain, remote) for chain in gone]


def forget(chain: Chain, store: Store) -> None:
    with sharing(store):
        discard(chain)
        remove_transport(store)


def held_chains(store: Store) -> list[dict[str, Any]]:
    rows = []
    for chain in pulled_chains(store):
        last = next(map(last_event, reversed(segments(chain))), None)
        facts = {"events": chain.facts.get("seq", 0), "last": last and last["ts"], "source": chain.facts.get("source")}
        rows.append({**vars(chain.owner), **facts})
    return rows


def _gone(chain: Chain, remote: Remote) -> Taken:
    owner = chain.owner
    reason = (
        f"{remote.name} no longer has the ledger of {owner}; `decisis ledger forget {owner.chain}` deletes it here."
    )
    return Taken(owner.chain, "gone", owner.who, owner.machine, chain.facts.get("seq", 0), reason=reason)
