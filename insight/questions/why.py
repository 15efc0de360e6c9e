"""Who wrote a line, in answer to what, and under which decision."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Literal

from decisis.insight.questions.blame import Commit, blame_line
from decisis.insight.questions.lines import Lines, lines_of, match
from decisis.insight.questions.mentions import Mention, mention, prompt_of, when, words_of
from decisis.insight.questions.origins import Origin, before_reuse
from decisis.insight.questions.reasons import Reason, decisions_behind, fence_around
from decisis.insight.questions.team import Team, Written
from decisis.insight.questions.versions import on_disk, project_path
from decisis.store.chains import Chain, Owner
from decisis.store.errors import Invalid, NotFound
from decisis.store.files import read_exact
from decisis.store.notes.fences import Fence
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.redact import MARK
from decisis.store.words import counted, shorten


@dataclass
class Why:
    """`agent` is None where no recorded change wrote the line, and "unknown" where that change has no author."""

    path: str
    line: int
    text: str
    source: Literal["ledger", "git blame", "unknown"] = "unknown"
    event: str | None = None
    agent: str | None = None
    session: str | None = None
    teammate: Owner | None = None  # whose pulled chain says so
    prompt: str | None = None
    prompt_id: str | None = None
    decision: Reason | None = None
    other_decisions: list[Reason] = field(default_factory=list)
    fence: Fence | None = None
    introducer: Mention | None = None
    taken_from: Mention | None = None  # wrote the line earlier, before the introducer worked it into new code
    reshaped_by: list[Mention] = field(default_factory=list)
    commit: Commit | None = None
    note: str = ""


def why(store: Store, path: str, line: int, progress: Progress = lambda _: None) -> Why:
    """`path` is absolute or starts at the project's root, and `line` counts from 1."""
    with Team(store, progress) as team:
        return explain_line(team, path, line)[0]


def explain_line(team: Team, path: str, line: int) -> tuple[Why, Written]:
    store, path = team.store, project_path(team.store, path)
    lines, place = _locate(store, path, line)
    answer = Why(path, line, lines[place] if place is not None else f"{MARK}secret>")
    found = Written(team.own, Origin()) if place is None else team.writer(path, lines, place)
    past, origin, events = found.past, found.origin, found.past.events
    prompt = origin.change and prompt_of(events, origin.change)
    if change := origin.change:
        answer.source, answer.introducer = "ledger", mention(events, change)
        answer.event, answer.agent, answer.session = change["id"], change["agent"], change["session"] or None
        if (earlier := before_reuse(past, origin)) and earlier.change:
            answer.taken_from = mention(events, earlier.change)
        answer.reshaped_by = found.reshaped
        answer.teammate = past.store.owner if isinstance(past.store, Chain) else None
        answer.prompt, answer.prompt_id = words_of(events, prompt)[:2000] or None, prompt["id"] if prompt else None
    if not change or change["agent"] == "unknown":
        answer.commit = blame_line(store, path, line)
        answer.source = "git blame" if answer.commit else answer.source
        gap = (
            "The ledger does not know who made this change"
            if change
            else "The ledger does not show who wrote this line"
        )
        gap = "Secrets are kept out of the ledger" if place is None else gap
        answer.note = f"{gap}, " + ("so this is from git blame." if answer.commit else "and git blame has no commit.")
    elif past.lines(change, "after") is None:
        answer.note = "The change has no snapshot, so the line was matched by its text in the agent's tool call."
    reasons = decisions_behind(store, events, path, lines, (place or 0) + 1, prompt)
    answer.decision, answer.other_decisions = next(iter(reasons), None), reasons[1:]
    answer.fence = fence_around(store, path, lines, (place or 0) + 1)
    return answer, found


def why_text(answer: Why) -> str:
    rows = []
    if own := answer.introducer:
        rows.append(("Written", f"{when(own.timestamp)} by {own.agent}, who {own.summary} ({own.event_id})"))
        rows += [("Teammate", str(answer.teammate))] if answer.teammate else []
        rows += [("Session", own.session)] if own.session else []
    if answer.prompt_id:
        rows.append(("Prompt", f"{shorten(answer.prompt or 'Its text has been erased.', 400)} ({answer.prompt_id})"))
    rows += [("Reused", f"from {answer.taken_from}")] if answer.taken_from else []
    rows += [("Reshaped", str(later)) for later in answer.reshaped_by]
    if commit := answer.commit:
        rows.append(("Commit", f"{commit.commit[:10]}  {when(commit.timestamp)}  {commit.author}  {commit.subject}"))
    for reason in filter(None, (answer.decision, *answer.other_decisions)):
        state = "locked" if reason.locked and reason.status == "active" else reason.status
        rows.append(("Decision", f"{reason.id} {shorten(reason.decision, 200)} ({state}; {reason.link})"))
        rows += [("Because", shorten(reason.context, 300))] if reason.context and reason is answer.decision else []
    if fence := answer.fence:
        rows.append(("Fence", f"{shorten(fence.why, 300)} ({fence.source}:{fence.line})"))
    head = f"{answer.path}:{answer.line}  {shorten(answer.text, 120)}"
    return "\n".join(filter(None, [head, answer.note, *(f"{label:10}{text}" for label, text in rows)]))


def _locate(store: Store, path: str, line: int) -> tuple[Lines, int | None]:
    """The file as a snapshot would have it, and the line's place there. Secrets all look alike there, so have none."""
    if not os.path.isfile(store.absolute(path)):
        raise NotFound(f"There is no file {path}; `decisis query --file {path}` shows what happened to it.")
    version = on_disk(store, path)
    if version.unknown:
        raise Invalid(f"The lines of {path} cannot be followed, since {version.unknown}; try `git log` on it.")
    lines = lines_of(version.text)
    real = lines_of(read_exact(store.absolute(path))) if version.redacted else lines
    if not 1 <= line <= len(real):
        raise Invalid(f"{path} has {counted(len(real), 'line')}, so none is number {line}; lines count from 1.")
    return lines, match(lines, real).source[line - 1]
