"""Checking the chains that were pulled."""

from __future__ import annotations

from typing import Any

from decisis.insight.integrity.chain import Walk
from decisis.insight.integrity.contents import Contents
from decisis.insight.integrity.validate import Validation, chain_start
from decisis.store.blobs import Blobs
from decisis.store.chains import Chain, pulled_chains
from decisis.store.ledger import segments
from decisis.store.progress import Progress
from decisis.store.project import Store


def with_pulled(store: Store, own: Validation, progress: Progress = lambda _: None) -> dict[str, Any]:
    """The report on this clone's chain with one on each pulled chain. It is valid only if they all are."""
    report, pulled = own.public(), [_checked(chain, progress) for chain in pulled_chains(store)]
    if own.is_valid and (broken := next((one for one in pulled if not one["is_valid"]), None)):
        report |= {key: broken[key] for key in ("is_valid", "failure_type", "position", "description")}
    return {**report, "pulled": pulled}


def _checked(chain: Chain, progress: Progress) -> dict[str, Any]:
    """Content that is not there is no fault, since a push leaves out what is private."""
    name, seq = chain.owner.chain, chain.facts.get("seq", 1)
    progress(f"Checking chain {name}")
    start = chain_start(chain)
    start = start if start and start["kind"] == "accepted" else None
    walk = Walk(segments(chain), {seq: [(chain.facts.get("hash", ""), "the head that was pulled")]}, start)
    with Blobs(chain) as blobs:
        contents = Contents(blobs, partial=True)
        for event in walk:
            contents.take(event)
    fault = walk.broken or next(iter(contents.breaks), None)
    words = f"The ledger of {chain.owner} is intact: {walk.seq:,} events."
    if fault:
        advice = f"Run `decisis ledger forget {name}`, then pull again."
        words = f"The copy of the ledger of {chain.owner} is damaged. {fault.description} {advice}"
    verdict = {"is_valid": not fault, "failure_type": fault and fault.kind, "position": fault and fault.position}
    return {**vars(chain.owner), "events": walk.seq, **verdict, "description": words}
