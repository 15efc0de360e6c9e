"""Where the work stood, for whoever takes it up after a crash or a change of agent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from decisis.insight.browse.wording import went_wrong
from decisis.insight.questions.mentions import mention, when, words_of
from decisis.insight.questions.running import own_session
from decisis.insight.questions.sessions import Ending, ending, session_named, session_to_revive
from decisis.insight.questions.verify import Verification, verdict_text, verify_session
from decisis.store.events import Events
from decisis.store.indexer import open_index
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MOST_BYTES = 3000  # about 800 tokens
_MOST_READ = 300  # of the session's last changes, and of its last calls
_ENDINGS = {
    "ended": "ended normally",
    "interrupted": "was closed in the middle of a turn",
    "abrupt": "ended abruptly, in the middle of a turn",
    "running": "is still running",
}
# Each list's title, and the entries of it that are kept until all the others are down to theirs.
_SECTIONS = {
    "doing": ("What was being done", 2),
    "changed": ("Changed", 6),
    "decided": ("Decided", 3),
    "failed": ("Failed", 3),
    "unverified": ("Unverified", 1),
    "next": ("Next", 4),
    "earlier": ("Other sessions", 1),
}


@dataclass
class Briefing:
    """Every entry is one line, with the id that expands it. `left_out` counts, by list, those that did not fit."""

    session: str | None = None
    agent: str | None = None
    ending: Ending | None = None
    last_active: str | None = None
    doing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    decided: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    unverified: list[str] = field(default_factory=list)
    next: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)


def revive(
    store: Store,
    session: str | None = None,
    *,
    next_steps: Sequence[str] = (),
    max_decisions: int = 10,
    progress: Progress = lambda _: None,
    client: str = "",
) -> Briefing:
    """Of the last session in which an agent worked, unless one is named. `next_steps` follow the ledger's own.

    `client` is the name of the MCP client that asks, whose own turn has not ended at all.
    """
    briefing = Briefing()
    with Events(store, progress) as events:
        name = session_named(events, session) if session else session_to_revive(events)
        if name:
            _recall(events, briefing, name, client)
        briefing.earlier = _others(events, name)
    briefing.decided = _decided(store, max_decisions)
    briefing.next += [shorten(step, 200) for step in next_steps]
    _fit(briefing)
    return briefing


def revive_text(briefing: Briefing) -> str:
    rows = ["No agent's session has been recorded yet."]
    if briefing.session and briefing.ending:
        name, seen = (
            f"{shorten(briefing.session, 80)} ({shorten(briefing.agent or '', 40)})",
            briefing.last_active or "",
        )
        rows = [f"Session {name} {_ENDINGS[briefing.ending]}. It was last active {when(seen)}."]
    for key, (title, _) in _SECTIONS.items():
        more = [f"and {briefing.left_out[key]} more"] if key in briefing.left_out else []
        if entries := [*getattr(briefing, key), *more]:
            rows += ["", f"## {title}", *(f"- {entry}" for entry in entries)]
    hint = "Expand with `decisis show D…`, `decisis query --cause E…`, `decisis impact E…` or `decisis verify`."
    return "\n".join([*rows, "", hint] if briefing.session else rows)


def _recall(events: Events, briefing: Briefing, session: str, client: str) -> None:
    checked = verify_session(events, session, _MOST_READ)
    briefing.session, briefing.agent, briefing.ending = session, checked.agent, ending(events, session)
    is_own = bool(checked.agent and checked.agent in client.lower()) and session == own_session(events.store)
    briefing.ending = "running" if is_own and briefing.ending == "abrupt" else briefing.ending
    briefing.last_active = next(events.find(session=session, newest=True, limit=1))["at"]
    prompts = list(events.find(kinds=["prompt"], session=session, newest=True, limit=3))
    # The first prompt states the task, where the last is often only "go on".
    opening = [e for e in events.find(kinds=["prompt"], session=session, limit=1) if e not in prompts[:1]]
    for label, prompt in [*(("Last asked", e) for e in prompts[:1]), *(("First asked", e) for e in opening)]:
        briefing.doing.append(f'{label}: "{_said(events, prompt, 280)}" ({prompt["id"]})')
    briefing.doing += [f'Last said: "{shorten(checked.claim, 200)}"'] if checked.claim else []
    briefing.doing += [f'Also asked: "{_said(events, e, 120)}" ({e["id"]})' for e in prompts[1:] if e not in opening]
    briefing.changed = [shorten(str(own), 200) for own in reversed(checked.files)]
    failures = _failures(events, session)
    briefing.failed = [_failure(events, event) for event in failures]
    if not checked.settled:
        briefing.unverified = [verdict_text(checked)]
    elif checked.verified:
        briefing.changed.insert(0, verdict_text(checked))
    briefing.next = _next(briefing, checked, prompts[:1], failures)


def _next(briefing: Briefing, checked: Verification, prompts: list[Event], failures: list[Event]) -> list[str]:
    broke_off = briefing.ending in ("abrupt", "interrupted")
    steps = [f"Finish the last prompt ({prompt['id']}), which got no final answer." for prompt in prompts if broke_off]
    steps += [f"Fix the failing test ({event['id']})." for event in failures if event["kind"] == "test"][:1]
    steps += ["Run the tests on the changed files."] if checked.verdict in ("untested", "unknown", "stale") else []
    stopped = [event for event in failures if event["kind"] == "verdict"][:1]
    return steps + [f"Keep to the rule that stopped an edit ({e['id']}), or ask for `decisis triage`." for e in stopped]


def _failures(events: Events, session: str) -> list[Event]:
    """Newest first, without those that a later try put right."""
    latest: dict[object, Event] = {}
    tested = set()
    for event in events.find(
        kinds=["test", "command", "tool", "verdict"], session=session, newest=True, limit=_MOST_READ
    ):
        if event["kind"] in ("test", "command"):
            tested |= {event["cause"]} if event["kind"] == "test" else set()
            key = None if event["id"] in tested else events.content(event).get("command") or event["id"]
        else:
            key = event["kind"], event["data"].get("tool"), event["data"].get("path")
        if key:
            latest.setdefault(key, event)
    return [event for event in latest.values() if went_wrong(event)]


def _failure(events: Events, event: Event) -> str:
    call = next(iter(events.causes(event)), event) if event["kind"] == "test" else event
    output = str(events.content(call).get("output") or "").strip().splitlines()
    telling = [line for line in output if any(word in line.lower() for word in ("fail", "error"))] or output
    named = [line for line in telling if line.startswith(("FAIL", "ERROR", "--- FAIL"))][:1] or telling[-1:]
    return f"{mention(events, event).summary}{''.join(f': {shorten(line, 120)}' for line in named)} ({event['id']})"


def _others(events: Events, session: str | None) -> list[str]:
    found = []
    for row in events.sessions(10):
        prompt = next(events.find(kinds=["prompt"], session=row["session"], newest=True, limit=1), None)
        if prompt and row["session"] != session:
            name, state = shorten(row["session"], 40), _ENDINGS[ending(events, row["session"])].partition(",")[0]
            found.append(
                f'{name} ({shorten(row["agent"], 20)}, {when(row["ended"])}, {state}): "{_said(events, prompt, 90)}"'
            )
    return found[:3]


def _decided(store: Store, most: int) -> list[str]:
    with open_index(store) as index:
        newest = index.select("WHERE active = 1 ORDER BY ts DESC LIMIT ?", (most,))
    return [f"{shorten(d.text, 140)} ({shorten(d.id, 40)}{', locked' if d.locked else ''})" for d in newest]


def _said(events: Events, prompt: Event, width: int) -> str:
    return shorten(words_of(events, prompt), width) or "(erased)"


def _fit(briefing: Briefing) -> None:
    lists: dict[str, list[str]] = {key: getattr(briefing, key) for key in _SECTIONS}
    while len(revive_text(briefing).encode("utf-8", "replace")) > MOST_BYTES:
        key = max(lists, key=lambda key: (len(lists[key]) > 1, len(lists[key]) / _SECTIONS[key][1]))
        if len(lists[key]) <= 1:  # scripts with several bytes to a letter
            longest = max(lists.values(), key=lambda entries: len("".join(entries).encode("utf-8", "replace")))
            longest[0] = f"{longest[0][: len(longest[0]) // 2]}…{longest[0][-17:]}"
            continue
        lists[key].pop()
        briefing.left_out[key] = briefing.left_out.get(key, 0) + 1
