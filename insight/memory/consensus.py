"""Where decisions of different agents disagree."""

from __future__ import annotations

from itertools import islice

from decisis.insight.decisions import Draft, ask_person
from decisis.store.conflicts import compare
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.inbox import Inbox
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Ledger
from decisis.store.origin import agent_name, written_by
from decisis.store.project import Store
from decisis.store.records import Record, Records, required
from decisis.store.words import shorten

MOST_SCANNED = 1000  # the newest active decisions; each is compared with all


def author(decision: Decision) -> str:
    return _plain(written_by(decision.fields))


def check(store: Store, actor: Actor) -> Record:
    """Record each pair that is not yet known, once."""
    me, recorded = agent_name(actor), 0
    with open_index(store) as index, Records(store, "pending_conflicts").writing(actor) as log:
        known = set(map(_pair, log.all()))
        scanned = list(islice(index.newest(), MOST_SCANNED))
        for decision in scanned:
            for match in compare(index, decision.text, decision.paths):
                mine, other = sorted((decision, match.decision), key=lambda d: author(d) != _plain(me))
                row = {**_side("current", mine), **_side("foreign", other)}
                if author(mine) != author(other) and match.kind == "conflict" and _pair(row) not in known:
                    known.add(_pair(row))
                    facts = {"conflict_kind": match.kind, "similarity": match.similarity, "why": match.why}
                    facts |= {"summary": shorten(other.text, 120), "do_not_revert": mine.locked or other.locked}
                    log.add({"current_ide": me, **row, **facts})
                    recorded += 1
    return {
        "scanned": len(scanned),
        "foreign": sum(author(decision) != _plain(me) for decision in scanned),
        "conflicts_recorded": recorded,
        "new_checkpoint": scanned[0].id if scanned else None,
        "current_ide": me,
    }


def pending(store: Store) -> list[Record]:
    """Those over a lock first. A conflict ends when either decision is retired, or someone resolves it."""
    rows = Records(store, "pending_conflicts").all()
    resolved = {row.get("proposal_id") for row in rows if row.get("kind") == "resolution"}
    open_ones = [row for row in reversed(rows) if not row.get("kind") and row["id"] not in resolved]
    if open_ones:
        with open_index(store) as index:
            active = {row[0] for row in index.rows("SELECT id FROM decisions WHERE active")}
        open_ones = [row for row in open_ones if _pair(row) <= active]
    return sorted(open_ones, key=lambda row: not row.get("do_not_revert"))


def propose(store: Store, actor: Actor, name: str, text: str, reason: str) -> tuple[str, str]:
    """Put a replacement in the Inbox, locked target or not. Return the target's id and the item's."""
    required("new_decision", text)
    with open_index(store) as index:
        old = index.get(name)
    if not old.active:
        raise Invalid(f"{old.id} is {old.status}; propose against an active decision.")
    return old.id, ask_person(store, actor, old, "supersede", reason, vars(Draft(text))).request or ""


def resolve(store: Store, actor: Actor, name: str, action: str, comment: str) -> tuple[Record, bool]:
    """Keep what an agent says of a conflict or a proposal, and return whether that ended it.

    A proposal ends only when the agent that made it withdraws it, or a person settles it.
    """
    log, ends = Records(store, "pending_conflicts"), True
    if name[:1].upper() == "E":
        with Ledger(store) as ledger:
            item = Inbox(store).get(name)
            name, ends = item.id, action == "withdrawn" and item.kind == "request" and item.agent == actor.name
            if ends:
                ledger.append("withdrawn", actor, {}, {"reason": comment} if comment else None, name)
    else:
        name = log.get(name)["id"]
    with log.writing(actor):
        return log.add({"kind": "resolution", "proposal_id": name, "action": action, "comment": comment or None}), ends


def _side(side: str, decision: Decision) -> Record:
    return {
        f"{side}_decision_id": decision.id,
        f"{side}_origin": decision.fields.get("origin"),
        f"{side}_decision": shorten(decision.text, 300),
        f"{side}_do_not_revert": decision.locked,
    }


def _pair(row: Record) -> frozenset[str]:
    return frozenset(str(row.get(f"{side}_decision_id")) for side in ("current", "foreign"))


def _plain(name: str) -> str:
    """Codevira writes `claude_code` where we write `claude-code`."""
    return "".join(filter(str.isalnum, (name or "unknown").lower()))
