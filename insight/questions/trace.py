"""The chain of causes behind a line, and behind the earlier forms that it replaced."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from decisis.insight.questions.lines import hunks, likeness
from decisis.insight.questions.mentions import Mention, mention, prompt_of
from decisis.insight.questions.origins import before_reuse
from decisis.insight.questions.team import Team, Written
from decisis.insight.questions.versions import old_path
from decisis.insight.questions.why import Why, explain_line, why_text
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import split

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_MOST_FORMS = 10
_MOST_READ = 5


@dataclass(frozen=True)
class Link(Mention):
    """`relation` is what this event is to the one named by `parent`, and `depth` is its level in the tree."""

    relation: str
    parent: str | None
    depth: int


@dataclass
class Trace:
    writer_event: Mention | None
    cone: list[Link]
    visited: list[str]
    depth: int
    why: Why


def trace(store: Store, path: str, line: int, progress: Progress = lambda _: None) -> Trace:
    with Team(store, progress) as team:
        answer, found = explain_line(team, path, line)
        cone: dict[str, Link] = {}
        parent = None
        for form, (events, change) in zip(range(_MOST_FORMS), _forms(team, found), strict=False):
            own = change, "wrote its earlier form" if form else "wrote the line", parent
            for event, relation, above in (own, *_causes(events, change)):
                depth = cone[above].depth + 1 if above else 0
                link = Link(**asdict(mention(events, event)), relation=relation, parent=above, depth=depth)
                cone.setdefault(event["id"], link)
            parent = change["id"]
    deepest = max((link.depth for link in cone.values()), default=0)
    return Trace(answer.introducer, list(cone.values()), list(cone), deepest, answer)


def trace_text(answer: Trace) -> str:
    if not answer.cone:
        return why_text(answer.why)
    rows = [f"{'  ' * link.depth}{link.relation}: {link}" for link in answer.cone]
    reason = answer.why.decision
    decided = [f"decision: {reason.id}  {reason.decision} ({reason.link})"] if reason else []
    pulled = [f"from the ledger of {answer.why.teammate}"] if answer.why.teammate else []
    return "\n".join([why_text(answer.why).partition("\n")[0], *pulled, *rows, *decided])


def _forms(team: Team, written: Written) -> Iterator[tuple[Events, Event]]:
    """The change that wrote the line, then the one that wrote the line that it replaced or reused, and so on."""
    past, origin = written.past, written.origin
    while change := origin.change:
        yield past.events, change
        if earlier := before_reuse(past, origin):
            origin = earlier
            continue
        before, after, found = past.lines(change, "before"), past.lines(change, "after"), past.match(change)
        if not (before and after and found):
            return
        replaced = [
            n for hunk in hunks(before, after) if origin.line in hunk.new for n in hunk.old if n in found.removed
        ]
        if not replaced:
            return
        words = tuple(split(after[origin.line]))
        old = max((likeness(tuple(split(before[n])), words), -n) for n in replaced)[1] * -1
        written = team.writer(old_path(change), before, old, change)
        past, origin = written.past, written.origin


def _causes(events: Events, change: Event) -> Iterator[tuple[Event, str, str]]:
    """Each with its relation to the event above it. What the agent had seen in that turn is a cause too."""
    chain, prompt = events.causes(change), prompt_of(events, change)
    chain += [prompt] if prompt and prompt not in chain else []
    for above, cause in zip([change, *chain], chain, strict=False):
        yield cause, "asked by" if cause["kind"] == "prompt" else "made by", above["id"]
    if prompt:
        turn = {"session": change["session"], "after": prompt, "before": change, "newest": True}
        earlier = [e for e in events.find(kinds=["tool", "test", "reasoning"], limit=50, **turn) if e not in chain]
        seen = [e for e in earlier if e["kind"] != "tool" or e["data"].get("path")]
        yield from ((event, "came after", change["id"]) for event in seen[:_MOST_READ])
