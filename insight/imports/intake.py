"""Adding imported events once each, while the hooks go on recording."""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Self

from decisis.insight.imports.values import Table
from decisis.store.alone import alone
from decisis.store.events import Events
from decisis.store.ledger import Actor, Drafts, Ledger
from decisis.store.project import Store
from decisis.store.redact import redact, redact_all
from decisis.store.snapshots import Snapshot, put_snapshot
from decisis.store.words import counted, printable

# The stage, how much of it is done, and of how much (0 if that is not known).
Progress = Callable[[str, int, int], None]
_BATCH = 200  # events chained under one hold of the ledger's lock
_BREATH = 0.005  # longer than a waiting hook sleeps between tries


def silent(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


@dataclass
class Outcome:
    """What an import did. `facts` are particular to its source."""

    added: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    facts: Table = field(default_factory=dict)
    failure: str = ""  # why the source is not to be trusted as a whole, though what could be read was imported
    noun: str = "event"

    @property
    def summary(self) -> str:
        """As "3 new events: 2 command, 1 prompt"."""
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in self.added.most_common())
        return f"{counted(self.added.total(), f'new {self.noun}')}: {kinds}" if kinds else "nothing new"

    def data(self) -> Table:
        return {**self.facts, "imported": self.added.total(), "kinds": dict(self.added), "problems": self.problems}


class Intake:
    """One import at a time per project, for a `with` block. `events` is the ledger as it was before.

    An event is known by its key, so an import that was cut short is finished by running it again.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.outcome = Outcome()
        self._ids: dict[str, str] = {}
        self._drafts = Drafts(store)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(alone(os.path.join(self.store.private, "import.lock"), "Another import", 60))
            self.events = stack.enter_context(Events(self.store))
            stack.callback(self.flush)
            self._open = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def id_of(self, key: str) -> str:
        """Empty where no event has that key."""
        return self._ids.get(key) or next((e["id"] for e in self.events.find(key=stored_key(key), limit=1)), "")

    def alias(self, key: str, event_id: str) -> None:
        """Take an event that is there under no key, or another, for this one."""
        self._ids[key] = event_id

    def add(self, kind: str, actor: Actor, key: str, data: Table, content: Table | None = None, cause: str = "") -> str:
        """The event's id, old or new. `data` names the source under `imported`."""
        if not (found := self.id_of(key)):
            facts = {name: _plain(value) for name, value in data.items() if value != ""} | {"key": stored_key(key)}
            found = self._append(kind, Actor(_plain(actor.name), _plain(actor.session)), facts, content, cause)
            self._ids[key] = found
            self.outcome.added[kind] += 1
        return found

    def snapshot(self, snapshot: Snapshot | None) -> str | None:
        return put_snapshot(self.store, snapshot) if snapshot else None

    def flush(self) -> None:
        drafts, self._drafts.events = self._drafts.events, []
        if drafts:
            with Ledger(self.store) as ledger:
                ledger.extend(drafts)

    def _append(self, kind: str, actor: Actor, data: Table, content: Table | None, cause: str) -> str:
        event = self._drafts.append(kind, actor, data, content, cause)
        if len(self._drafts.events) >= _BATCH:
            self.flush()
            time.sleep(_BREATH)
        return str(event["id"])


class Preview(Intake):
    """Writes nothing: `unsaved` holds each session's events as an import would add them, with their content."""

    def __enter__(self) -> Self:
        self.events = Events(self.store)
        self.unsaved: dict[str, list[tuple[Table, Table]]] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self.events.__exit__()

    def snapshot(self, snapshot: Snapshot | None) -> str | None:
        return None

    def _append(self, kind: str, actor: Actor, data: Table, content: Table | None, cause: str) -> str:
        event = {"id": None, "kind": kind, "agent": actor.name, "at": data.get("at", ""), "data": redact_all(data)}
        self.unsaved.setdefault(actor.session, []).append((event, redact_all(content or {})))
        return "unsaved"


def stored_key(key: str) -> str:
    return redact(printable(key))


def _plain(value: Any) -> Any:
    """The chain holds names, which are short and can be indexed."""
    return printable(redact(value)[:1000]) if isinstance(value, str) else value
