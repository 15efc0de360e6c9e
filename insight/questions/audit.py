"""How much of each agent's code survives in git."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

from decisis.insight.questions.blame import blame_head
from decisis.insight.questions.fates import fates
from decisis.insight.questions.signatures import Signed, signed_commits
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import counted

MOST_CHANGES = 20_000
_MOST_EVIDENCE = 3


@dataclass
class Share:
    """In lines. `survival` is `surviving` over `written`, or None while nothing of the agent's could be committed."""

    agent: str
    written: int = 0
    surviving: int = 0
    survival: float | None = None
    uncommitted: int = 0
    changes: int = 0  # in the ledger
    commits: int = 0  # that name the agent, and whose work the ledger does not have
    evidence: list[str] = field(default_factory=list)  # the latest few of each


@dataclass
class Audit:
    agents: list[Share]
    notes: list[str]


def audit(store: Store, progress: Progress = lambda _: None) -> Audit:
    shares: dict[str, Share] = {}
    with Events(store, progress) as events:
        notes = _from_ledger(events, shares, progress)
        progress("Reading git's history")
        signed = [_unrecorded(events, commit) for commit in signed_commits(store)]
    _from_commits(store, [commit for commit in signed if commit.added], shares, progress)
    for share in shares.values():
        share.survival = round(share.surviving / share.written, 3) if share.written else None
    notes += [] if store.checkout else ["This project is not in git, so survival is not measured."]
    return Audit(sorted(shares.values(), key=lambda share: -share.written), notes)


def audit_text(answer: Audit) -> str:
    rows = [] if answer.agents else ["Not measured: neither the ledger nor a commit names an agent's code."]
    for share in answer.agents:
        lines = f"{share.surviving:,} of {counted(share.written, 'line')} survive"
        told = "not measured" if share.survival is None else f"{lines} ({share.survival:.0%})"
        rows.append(f"{share.agent}: {told}" + (f"; {share.uncommitted:,} await a commit" if share.uncommitted else ""))
        rows.append(f"  from {counted(share.changes, 'recorded change')} and {counted(share.commits, 'signed commit')}")
        rows += [f"    {evidence}" for evidence in share.evidence]
    return "\n".join([*rows, *answer.notes])


def _from_ledger(events: Events, shares: dict[str, Share], progress: Progress) -> list[str]:
    changes = list(events.find(kinds=["change"], newest=True, limit=MOST_CHANGES))[::-1]
    for fate in reversed(fates(events, changes, progress)):
        change = fate.change
        if change["agent"] == "unknown" or change.get("person"):
            continue
        share = shares.setdefault(change["agent"], Share(change["agent"]))
        share.changes += 1
        share.uncommitted += fate.kept if fate.pending else 0
        share.written += 0 if fate.pending else fate.written
        share.surviving += fate.in_git
        if share.changes <= _MOST_EVIDENCE:
            share.evidence.append(f"ledger {change['id']}: {change['data']['path']}, session {change['session']}")
    return [f"Only the last {MOST_CHANGES:,} recorded changes were counted."] if len(changes) == MOST_CHANGES else []


def _unrecorded(events: Events, commit: Signed) -> Signed:
    """Without the files whose changes the ledger has line by line, which would otherwise count twice."""
    for name, (path, earlier) in commit.previous.items():
        since, until = (datetime.fromtimestamp(time, UTC).isoformat()[:19] for time in (earlier, commit.time + 1))
        changes = events.find(kinds=["change"], path=path, since=since, until=until, newest=True, limit=50)
        if any(
            change["data"].get("via") in (None, "tool", "shell") and change["data"].get("after") for change in changes
        ):
            del commit.added[name]
    return commit


def _from_commits(store: Store, signed: list[Signed], shares: dict[str, Share], progress: Progress) -> None:
    paths = sorted({path for commit in signed for path in commit.added})
    alive: dict[str, Counter[str]] = {}
    for number, path in enumerate(paths):
        progress(f"Asking git blame of file {number + 1:,} of {len(paths):,}")
        alive[path] = Counter(blame_head(store, path))
    for commit in reversed(signed):
        share = shares.setdefault(commit.agent, Share(commit.agent))
        share.commits += 1
        share.written += commit.added.total()
        share.surviving += sum(min(added, alive[path][commit.commit]) for path, added in commit.added.items())
        if share.commits <= _MOST_EVIDENCE:
            share.evidence.append(f"commit {commit.commit[:10]}: {commit.evidence}")
