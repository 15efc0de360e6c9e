"""The questions before an ADR is accepted or rejected, or a log record becomes one."""

from __future__ import annotations

from decisis.insight.adrs import changes
from decisis.insight.adrs.citations import stale_citations
from decisis.insight.rules import in_force
from decisis.screens.dialog import Ask, Done
from decisis.screens.sheet import question
from decisis.store.decision import Decision
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from decisis.store.words import counted


def accepting(store: Store, old: Decision) -> Ask:
    def work(_: str) -> Done:
        new = changes.accept(store, PERSON, old.id, version=old.version)
        return Done(f"Accepted {new.id}. {in_force(new)}{still_citing(store, new)}", new.id)

    effect = "Agents will be shown it" + (", and its rules will stop edits." if old.locked else ".")
    replaced = f" It supersedes {old.supersedes}." if old.supersedes else ""
    return Ask(f"Accept {old.id}?", question(old.text, effect + replaced), "Accept", work)


def rejecting(store: Store, old: Decision) -> Ask:
    def work(reason: str) -> Done:
        changes.reject(store, PERSON, old.id, reason, version=old.version)
        return Done(f"Rejected {old.id}. Press . to see retired decisions.")

    return Ask(
        f"Reject {old.id}?", question(old.text, "Its file stays, marked as rejected."), "Reject", work, reason=True
    )


def promoting(store: Store, old: Decision) -> Ask:
    def work(_: str) -> Done:
        new = changes.promote(store, PERSON, old.id, version=old.version)
        return Done(f"{old.id} is now {new.source}.", new.id)

    effect = "An accepted ADR takes its place, with the same scope, lock and rules."
    return Ask(f"Promote {old.id} to an ADR?", question(old.text, effect), "Promote", work)


def still_citing(store: Store, new: Decision) -> str:
    """A sentence to append, where notes cite the ADR that `new` has replaced."""
    stale = [c for c in stale_citations(store) if c.successor == new.id] if new.source and new.supersedes else []
    return f" The old one is still cited on {counted(len(stale), 'line')}; the Doctor pane lists them." if stale else ""
