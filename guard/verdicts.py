"""From findings to an outcome: waivers, modes, and the record in the ledger."""

from __future__ import annotations

from decisis.guard.excerpt import excerpt
from decisis.store.blobs import digest
from decisis.store.deadline import TooSlow, within_spare
from decisis.store.errors import Busy
from decisis.store.inbox import Inbox
from decisis.store.ledger import Drafts, Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.edit import Edit
    from decisis.guard.finding import Finding
    from decisis.guard.policies import Judged
    from decisis.store.ledger import Actor
    from decisis.store.project import Store
    from decisis.store.settings import Settings

_OUTCOMES = {"block": "deny", "ask": "ask", "warn": "warn"}
_WORST_FIRST = ("slip", "deny", "ask", "warn")


class Attempt:
    """Who tried a change, and how. With `landed` it is already in the file."""

    def __init__(
        self, actor: Actor, tool: str, *, route: str = "", call_id: str = "", command: str | None = None
    ) -> None:
        self.actor = actor
        self.tool = tool
        self.route = route
        self.call_id = call_id
        self.command = command
        self.cause = ""  # the id of the event that made a change which has landed
        self.can_ask = False
        self.landed = False
        self.earlier: dict[str, dict[str, bool]] = {}  # by path, what a restore must know: "guessed", "executable"


class Verdict:
    """`outcome` is "pass", "warn", "ask", "deny" or "slip". `findings` are those behind it, highest priority first."""

    def __init__(self, outcome: str, findings: list[Finding], waivers: list[tuple[str, Finding]]) -> None:
        self.outcome = outcome
        self.findings = findings
        self.waivers = waivers  # each waived finding, with its waiver's id


def decide(store: Store, settings: Settings, attempt: Attempt, judged: Judged) -> Verdict:
    if not judged:
        return Verdict("pass", [], [])

    def with_ledger() -> Verdict:
        with Ledger(store, patience=1.0) as ledger:
            return _decide(store, settings, attempt, judged, ledger)

    def for_the_next_writer() -> Verdict:
        from decisis.store.waiting import hand_in

        verdict = _decide(store, settings, attempt, judged, drafts := Drafts(store))
        hand_in(drafts)
        return verdict

    for way in (with_ledger, for_the_next_writer):
        try:
            return within_spare(way)
        except (OSError, Busy, TooSlow):
            continue
    # A full disk, or the end of the hook's time, loses the record of a verdict, but not the verdict.
    from decisis.store.waiting import note_gap

    note_gap(store)
    return _decide(store, settings, attempt, judged, None)


def _decide(store: Store, settings: Settings, attempt: Attempt, judged: Judged, ledger: Drafts | None) -> Verdict:
    inbox = Inbox(store)
    waived: list[tuple[str, Finding]] = []
    standing: Judged = []
    for edit, findings in judged:
        left = []
        for finding in findings:
            if waiver := _waiver(inbox, attempt, finding):
                waived.append((waiver, finding))
            elif [finding.source, finding.path] not in inbox.muted:
                left.append(finding)
        standing += [(edit, left)] if left else []
    outcomes = {finding: _outcome(settings, attempt, finding) for _, findings in standing for finding in findings}
    outcome = next((name for name in _WORST_FIRST if name in outcomes.values()), "pass")
    if ledger:
        for edit, findings in standing:
            own = next(name for name in _WORST_FIRST if name in map(outcomes.get, findings))
            _record(ledger, inbox, attempt, edit, findings, own)
        if outcome != "deny":
            _use_up(ledger, inbox, attempt, waived)
    return Verdict(outcome, [finding for finding, own in outcomes.items() if own == outcome], waived)


def _outcome(settings: Settings, attempt: Attempt, finding: Finding) -> str:
    if attempt.landed:
        return "slip"
    if finding.policy == "tamper":
        return "deny"
    outcome = _OUTCOMES[finding.mode or settings.mode(finding.policy, finding.source)]
    return "deny" if outcome == "ask" and not attempt.can_ask else outcome


def _waiver(inbox: Inbox, attempt: Attempt, finding: Finding) -> str | None:
    for name, waiver in reversed(inbox.waivers.items()):
        if waiver["path"] != finding.path or [finding.source, finding.rule] not in waiver["rules"]:
            continue
        used = waiver["used"]
        if not used:
            return name
        # A used waiver still covers its own code: at commit, and when a second hook fires for the same call.
        same_session = used.get("session") == attempt.actor.session
        twin = same_session and (
            used["route"] != attempt.route or (attempt.call_id and used["call"] == attempt.call_id)
        )
        if finding.mark in used["marks"] and (twin or attempt.tool == "commit"):
            return name
    return None


def _use_up(ledger: Drafts, inbox: Inbox, attempt: Attempt, waived: list[tuple[str, Finding]]) -> None:
    for name in dict.fromkeys(name for name, _ in waived):
        if not inbox.waivers[name]["used"]:
            marks = [finding.mark for own, finding in waived if own == name]
            data = {
                "waiver": name,
                "marks": marks,
                "session": attempt.actor.session,
                "route": attempt.route,
                "call": attempt.call_id,
            }
            ledger.append("waiver-used", attempt.actor, data, cause=name)


def _record(ledger: Drafts, inbox: Inbox, attempt: Attempt, edit: Edit, findings: list[Finding], outcome: str) -> None:
    shown = excerpt(edit)
    key = digest(
        repr((outcome, edit.path, shown, edit.installs, [(f.source, f.rule, f.breach.code) for f in findings]))
    )[:16]
    if inbox.with_key(key):
        return  # the same attempt already waits
    kind = "tamper" if findings[0].policy == "tamper" else "slip" if attempt.landed else "block"
    # A blast radius leaves nothing for a person to settle.
    waits = outcome in ("deny", "slip") and any(finding.policy != "blast" for finding in findings)
    data = {
        "outcome": outcome,
        "item": kind if waits else None,
        "landed": attempt.landed,
        "path": edit.path,
        "tool": attempt.tool,
        "key": key,
        **attempt.earlier.get(edit.path, {}),
        "findings": [
            {
                "policy": f.policy,
                "source": f.source,
                "rule": f.rule,
                "line": f.breach.line,
                "removed": f.breach.removed,
                "mark": f.mark,
            }
            for f in findings
        ],
    }
    details = [{"code": f.breach.code, "why": f.breach.why} for f in findings]
    ledger.append(
        "verdict", attempt.actor, data, {**shown, "findings": details, "command": attempt.command}, attempt.cause
    )
