"""How much of the work stuck, from 0 to 100. A part without data is left out, and never counts as perfect."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from decisis.insight.questions.fates import Fate, fates
from decisis.insight.questions.mentions import prompt_of
from decisis.insight.questions.sessions import session_named
from decisis.insight.questions.versions import order
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import counted

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MOST_CHANGES = 2000
WEIGHTS = {"churn": 0.3, "waste": 0.3, "survival": 0.4}
NOT_MEASURED = "not measured"

Part = tuple[float | None, str]  # the share that is good, and how it was found


@dataclass
class Score:
    """Each score runs from 0 to 100, where 100 is best, or is None where it was not measured."""

    session: str | None
    overall_score: int | None
    churn_score: int | None
    waste_score: int | None
    survival_score: int | None
    weights: dict[str, float]
    parts: dict[str, str]  # how each came about


def score(store: Store, session: str | None = None, progress: Progress = lambda _: None) -> Score:
    """Of one session, or of the project's latest changes."""
    with Events(store, progress) as events:
        name = session_named(events, session) if session else None
        changes = list(events.find(kinds=["change"], session=name, newest=True, limit=MOST_CHANGES))[::-1]
        found = fates(events, changes, progress)
        parts = {
            "churn": _churn(found),
            "waste": _waste(_calls(events, name), found),
            "survival": _survival(found),
        }
    shares = {key: share for key, (share, _) in parts.items() if share is not None}
    weight = sum(WEIGHTS[key] for key in shares)
    overall = round(100 * sum(WEIGHTS[key] * share for key, share in shares.items()) / weight) if shares else None
    churn, waste, survival = (round(100 * shares[key]) if key in shares else None for key in WEIGHTS)
    told = {key: text if key in shares else f"{NOT_MEASURED}: {text}" for key, (_, text) in parts.items()}
    return Score(name, overall, churn, waste, survival, WEIGHTS, told)


def score_text(answer: Score) -> str:
    whole = NOT_MEASURED if answer.overall_score is None else f"{answer.overall_score} of 100"
    rows = [f"Score{f' of session {answer.session}' if answer.session else ''}: {whole}"]
    for key, text in answer.parts.items():
        value = getattr(answer, f"{key}_score")
        rows.append(
            f"  {key:9}{text}" if value is None else f"  {key:9}{value:3}  {text} (weight {answer.weights[key]:g})"
        )
    return "\n".join(rows)


def _churn(found: list[Fate]) -> Part:
    written, kept = sum(fate.written for fate in found), sum(fate.kept for fate in found)
    if not written:
        return None, "no recorded change wrote a line"
    return kept / written, f"{written - kept:,} of {counted(written, 'line')} written were then rewritten or removed"


def _survival(found: list[Fate]) -> Part:
    settled = [fate for fate in found if not fate.pending]
    written, alive = sum(fate.written for fate in settled), sum(fate.in_git for fate in settled)
    if not written:
        return None, "nothing has been committed since the changes" if found else "no recorded change wrote a line"
    return alive / written, f"{alive:,} of {counted(written, 'line')} are in git at HEAD"


def _calls(events: Events, session: str | None) -> list[Event]:
    """A proxy may not know the session, so then those count that it relayed while the session ran."""
    calls = list(events.find(kinds=["llm"], session=session, newest=True, limit=MOST_CHANGES))
    if session and not calls:
        since, until = (next(events.find(session=session, newest=end, limit=1))["at"] for end in (False, True))
        during = events.find(kinds=["llm"], since=since, until=until, limit=MOST_CHANGES)
        calls = [call for call in during if not prompt_of(events, call)]
    return calls


def _waste(calls: list[Event], found: list[Fate]) -> Part:
    """A call is wasted as far as the lines written after it, and before the next call, did not last."""
    priced = bool(calls) and all(call["data"].get("cost") is not None for call in calls if _tokens(call))
    spent = {call["id"]: float(call["data"].get("cost") or 0) if priced else _tokens(call) for call in calls}
    if not (total := sum(spent.values())):
        return None, "no model call with tokens or cost was recorded; `decisis proxy llm` records them"
    if not found:
        return None, "no recorded change wrote a line"
    results: dict[str, list[Fate]] = defaultdict(list)
    by_change, latest = {fate.change["id"]: fate for fate in found}, dict[str | None, str]()
    for event in sorted([*calls, *(fate.change for fate in found)], key=order):
        if event["kind"] == "llm":
            latest[event["session"]] = latest[None] = event["id"]
        elif call := latest.get(event["session"]) or latest.get(None):
            results[call].append(by_change[event["id"]])
    lost = sum(spent[c] * (1 - sum(f.kept for f in own) / sum(f.written for f in own)) for c, own in results.items())
    amounts = f"${lost:.2f} of ${total:.2f}" if priced else f"{lost:,.0f} of {total:,.0f} tokens"
    return 1 - lost / total, f"{amounts} went on lines that were then rewritten or removed"


def _tokens(call: Event) -> float:
    return float(call["data"].get("tokens_in") or 0) + float(call["data"].get("tokens_out") or 0)
