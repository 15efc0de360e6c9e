"""The change that broke a test, found by running it on earlier states in a temporary copy."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Literal

from decisis.insight.questions.copies import DEFAULT_SECONDS, SKIP, Outcome, State, Trials
from decisis.insight.questions.mentions import Mention, mention, prompt_of, words_of
from decisis.insight.questions.versions import Version, is_here, old_path, version_of
from decisis.store.events import Events
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import counted, shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MOST_CHANGES = 2000
_MOST_PROBES = 16  # states tried one by one where steps that double find none that passes


@dataclass
class Bisection:
    """`event` is set for "found". For "ambiguous" the change is one of `suspects`."""

    status: Literal["found", "ambiguous", "unrecorded", "passes", "never-passed"]
    message: str
    event: Mention | None = None
    prompt: str | None = None
    suspects: list[Mention] = field(default_factory=list)
    output: str = ""  # the end of what the test printed when it failed
    runs: int = 0
    notes: list[str] = field(default_factory=list)


def bisect(
    store: Store, command: str, *, timeout: float = DEFAULT_SECONDS, progress: Progress = lambda _: None
) -> Bisection:
    with Events(store, progress) as events:
        newest = events.find(kinds=["change"], newest=True, limit=MOST_CHANGES)
        changes = [change for change in newest if is_here(store, change)][::-1]
        search = _Search(_History(store, changes), Trials(store, command, timeout, progress))
        answer = search.answer(events)
    answer.runs = search.trials.runs
    if held := sorted(search.history.held):
        answer.notes.append(f"Left as they are now, for want of a whole snapshot: {shorten(', '.join(held), 300)}.")
    if late := sum(outcome.status is None for outcome in search.outcomes.values()):
        answer.notes.append(f"{counted(late, 'run')} took over {timeout:g} seconds and counted as failing.")
    return answer


def bisect_text(answer: Bisection) -> str:
    rows = [answer.message, *(f"  {event}" for event in filter(None, (answer.event, *answer.suspects[:20])))]
    rows += [f"  session {answer.event.session}"] if answer.event and answer.event.session else []
    rows += [f'  prompt "{shorten(answer.prompt, 300)}"'] if answer.prompt else []
    if printed := answer.output.strip().splitlines()[-10:]:
        rows += ["The test printed:", *(f"  {line}" for line in printed)]
    rows += [f"`decisis undo {answer.event.event_id}` takes it back."] if answer.event else []
    return "\n".join([*rows, *answer.notes])


class _History:
    """State N is the project after the first N of `changes`. One more than there are is the files as they are."""

    def __init__(self, store: Store, changes: list[Event]) -> None:
        self.changes, self.now = changes, len(changes) + 1
        self._version = cache(lambda place, side: version_of(store, changes[place], side))
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, change in enumerate(changes):
            for path in {change["data"]["path"], old_path(change)}:
                self._places[path].append(place)
        self.held = {path for path in self._places if self._is_never_whole(path)}

    def state(self, count: int, *, eve: bool = False) -> State | None:
        """None if it cannot be restored. With `eve`, the next change's file is as that change found it."""
        state = {}
        for path, places in self._places.items() if count < self.now else ():
            if path in self.held:
                continue
            done = bisect_left(places, count)
            ahead = done == 0 or (eve and done < len(places) and places[done] == count)
            version = self._side(path, places[done], "before") if ahead else self._side(path, places[done - 1], "after")
            if not version.flaw:
                state[path] = version.text, any(self.changes[place]["data"].get("executable") for place in places)
            elif ahead or done < len(places):  # its last version is the one on disk
                return None
        return state

    def _side(self, path: str, place: int, side: Literal["before", "after"]) -> Version:
        change = self.changes[place]
        there = path == (old_path(change) if side == "before" else change["data"]["path"])
        return self._version(place, side) if there else Version()

    def _is_never_whole(self, path: str) -> bool:
        places = self._places[path]
        sides = ((self._side(path, p, "before") for p in places), (self._side(path, p, "after") for p in places[:-1]))
        flawed = False
        for version in chain(*sides):
            if version.text is not None and not version.flaw:
                return False
            flawed |= bool(version.flaw)
        return flawed


class _Search:
    def __init__(self, history: _History, trials: Trials) -> None:
        self.history, self.trials, self.changes = history, trials, history.changes
        self.outcomes: dict[int, Outcome] = {}
        # The files of one tool call or command changed together, so no state lay between them.
        causes = [change.get("cause") for change in self.changes]
        self.points = [
            n for n in range(len(causes) + 1) if n in (0, len(causes)) or not causes[n] or causes[n] != causes[n - 1]
        ]

    def answer(self, events: Events) -> Bisection:
        now = self.history.now
        if self._passes(now):
            return Bisection("passes", "The test passes on the files as they are, so there is nothing to find.")
        good = self._some_good(self.points)
        if good is None:
            good = self._some_good([n for n in range(now) if n not in self.points])
        if good is None:
            reach = f"back to before {self.changes[0]['id']}" if self.changes else "as the ledger has no file change"
            message = f"The test fails at every state that could be tried, {reach}; no change can be named."
            return Bisection("never-passed", message, output=self.outcomes[now].output)
        bad = min(n for n in self.outcomes if n > good and (n == now or self._passes(n) is False))
        good, bad = self._narrow(*self._narrow(good, bad, self.points), list(range(now)))
        answer = self._verdict(events, good, bad)
        answer.output = self.outcomes[bad].output
        return answer

    def _verdict(self, events: Events, good: int, bad: int) -> Bisection:
        suspects = [mention(events, change) for change in self.changes[good:bad]]
        if not suspects:
            return Bisection(
                "unrecorded", "The last recorded state passes; an edit that no one recorded broke the test."
            )
        if bad - good > 1:
            return Bisection(
                "ambiguous", "One of these broke the test; no state between can be tried.", suspects=suspects
            )
        change, eve = self.changes[good], self.history.state(good, eve=True)
        if eve not in (None, self.history.state(good)) and not self.trials.run(eve or {}, "an unrecorded edit").passed:
            path = change["data"]["path"]
            return Bisection(
                "unrecorded", f"An edit of {path} that no one recorded broke the test, before {change['id']}."
            )
        prompt = words_of(events, prompt_of(events, change))[:2000] or None
        return Bisection("found", "This change broke the test:", suspects[0], prompt)

    def _some_good(self, points: list[int]) -> int | None:
        """Newest first, since the oldest state may fail for a reason of its own, such as having no test."""
        newest = points[::-1]
        doubling = [newest[2**power - 1] for power in range(len(newest).bit_length())] + points[:1]
        rest = [n for n in newest if n not in doubling]
        spread = rest[:: max(1, -(-len(rest) // _MOST_PROBES))]
        return next((n for n in (*doubling, *spread) if self._passes(n)), None)

    def _narrow(self, good: int, bad: int, points: list[int]) -> tuple[int, int]:
        while between := [n for n in points if good < n < bad]:
            nearest = sorted(between, key=lambda n: abs(n - between[len(between) // 2]))
            middle = next((n for n in nearest if self._passes(n) is not None), None)
            if middle is None:
                break
            good, bad = (middle, bad) if self._passes(middle) else (good, middle)
        return good, bad

    def _passes(self, count: int) -> bool | None:
        """None for a state that cannot be restored, or that the command says cannot be tested."""
        if count not in self.outcomes:
            if (state := self.history.state(count)) is None:
                return None
            label = "the files as they are" if count == self.history.now else f"state {count} of {len(self.changes)}"
            self.outcomes[count] = self.trials.run(state, label)
        return None if self.outcomes[count].status == SKIP else self.outcomes[count].passed
