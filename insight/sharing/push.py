"""Sending this clone's chain to a remote: first what would leave, and then, for a person, the sending."""

from __future__ import annotations

import itertools
import json
import os
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from decisis.insight.sharing.intake import manifest_of
from decisis.insight.sharing.layout import Later, Part, Refused, identity, manifest, own_span, parts, verified
from decisis.insight.sharing.private import Privacy
from decisis.insight.sharing.remotes import Remote
from decisis.insight.sharing.transport import Transport
from decisis.store.anchors import event_at
from decisis.store.blobs import Blobs, digest
from decisis.store.chains import MANIFEST, is_chain_name
from decisis.store.errors import Invalid
from decisis.store.files import replace_text
from decisis.store.formats import marked, read_known
from decisis.store.ledger import Actor, blob_names, read_events, segments
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.words import shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_MOST_NAMED, _MOST_QUOTED = 1000, 5


@dataclass
class Leaving:
    """What a push sends. `withheld` and `withdrawn` count events: those whose content stays here, and those whose
    content was erased since it was pushed. `bytes` is before compression."""

    remote: str
    url: str
    who: str
    machine: str
    ref: str = ""
    pushed: bool = False
    events: int = 0
    already_there: int = 0
    kinds: dict[str, int] = field(default_factory=dict)
    first: str | None = None
    last: str | None = None
    sessions: int = 0
    prompts: int = 0
    latest_prompts: list[str] = field(default_factory=list)
    files: int = 0
    paths: list[str] = field(default_factory=list)
    bytes: int = 0
    withheld: int = 0
    withdrawn: int = 0
    shares_memory: bool = False
    notes: list[str] = field(default_factory=list)


class Push:
    """Making one asks the remote what it has, and sends nothing. Use it under `sharing`."""

    def __init__(self, store: Store, remote: Remote, progress: Progress = lambda _: None) -> None:
        self.store, self.remote, self.progress = store, remote, progress
        self._privacy = Privacy(store)
        self._facts = Leaving(remote.name, remote.url, *identity(store), shares_memory=self._privacy.shares_memory)
        self._read = {os.path.basename(path): os.path.getsize(path) for path in segments(store)[:-1]}
        self._span = own_span(store)
        self._commit = ""
        self._earlier = [str(ref) for ref in pushed_to(store).get(remote.url, {}).get("refs", ())]
        self._sent: Event | None = None  # the last event of the chain that this push adds to
        if self._span:
            self._transport = Transport(store, remote, progress)
            self._find_place(*self._span)

    def parts(self) -> Iterator[Part]:
        if self._span:
            first, head = self._span
            events = itertools.islice(verified(self.store, self._sent or first, head), bool(self._sent), None)
            for part in parts(self.store, events, self._privacy.travels):
                self.progress(f"Reading event {part.events[-1]['seq']:,} of {head[0]:,}")
                yield part

    def preview(self, *, prepare: bool) -> Leaving:
        """With `prepare` the commit is made in the same reading, so that `send` sends just what was shown."""
        files = self._counted_files()
        if prepare and self._span and not (self._sent and self._sent["seq"] == self._span[1][0]):
            last = MANIFEST, manifest(self._facts.who, self._facts.machine, *self._span[1])
            parent = self._transport.found[self._name] if self._sent else None
            self._commit = self._transport.commit(itertools.chain(files, [last]), parent)
        deque(files, maxlen=0)
        return self._facts

    def send(self, actor: Actor) -> None:
        if not actor.person:
            raise Invalid("Only a person may push the ledger; ask the developer to run `decisis ledger push`.")
        if not (self._span and self._commit):
            return
        if any(purge["seq"] > self._span[1][0] for purge in read_events(self.store, ("purge",), self._read)):
            raise Invalid("Content was erased after this preview was made, so nothing was sent; push again.")
        self._transport.send(self._name, commit := self._commit)
        self._facts.pushed = True
        place = {"remote": self.remote.name, "commit": commit, "refs": sorted({self._facts.ref, *self._earlier})}
        places = {**pushed_to(self.store), self.remote.url: place}
        replace_text(_record(self.store), json.dumps(marked("chain", {"pushed": places})))
        if self._facts.withdrawn:
            self._transport.drop_withdrawn()

    def _counted_files(self) -> Iterator[tuple[str, bytes]]:
        facts, kinds, sessions, paths = self._facts, Counter[str](), set[str](), set[str]()
        for part in self.parts():
            files = part.files()
            facts.bytes += sum(map(len, files.values()))
            facts.withheld += part.withheld
            kinds.update(event["kind"] for event in part.events)
            sessions.update(event["session"] for event in part.events if event["session"])
            times = [str(event["data"].get("at") or event["ts"]) for event in part.events]
            facts.first, facts.last = min(*times, facts.first or times[0]), max(*times, facts.last or "")
            stored = [event for event in part.events if any(name in part.blobs for name in blob_names(event))]
            paths.update(str(event["data"].get("path")) for event in stored if event["kind"] == "change")
            prompts = [event for event in stored if event["kind"] == "prompt"]
            facts.prompts += len(prompts)
            quoted = [shorten(str(part.content(e["content"]).get("text", "")), 100) for e in prompts[-_MOST_QUOTED:]]
            facts.latest_prompts = [*facts.latest_prompts, *quoted][-_MOST_QUOTED:]
            yield from files.items()
        facts.events, facts.kinds, facts.sessions = kinds.total(), dict(kinds.most_common()), len(sessions)
        facts.files, facts.paths = len(paths), sorted(paths)[:_MOST_NAMED]

    def _find_place(self, first: Event, head: tuple[int, str]) -> None:
        """A chain is ours if it ends in an event of ours. So a copied folder parts from its original by itself."""
        self._name = start = first["hash"][:12]
        self._transport.fetch(start)
        there = [*self._transport.found, *self._transport.damaged]
        ours = {name: event for name in there if (event := self._end_of(name)) and event["seq"] <= head[0]}
        if ours:
            self._name = max(ours, key=lambda name: ours[name]["seq"])
            self._go_on_from(first, ours[self._name], head)
        elif start in there:
            self._name = f"{start}-{digest(' '.join([head[1], *there]))[:8]}"
        self._facts.ref = self._transport.prefix + self._name
        if set(there) - {self._name}:
            self._facts.notes.append(
                "A copy of this ledger has pushed too, and keeps a chain of its own. A purge here does not reach that."
            )
        # A reset, an accepted break and a move inside a monorepo each begin a new chain.
        self._facts.notes += [
            f"No push changes this clone's earlier chain; `git push {self.remote.name} :{ref}` deletes it there."
            for ref in self._earlier
            if not ref.startswith(self._transport.prefix + start)
        ]

    def _end_of(self, name: str) -> Event | None:
        try:
            return event_at(self.store, manifest_of(self._transport.files(name))) if is_chain_name(name) else None
        except Later as error:
            raise Invalid(f"This clone's chain on {self.remote.name} {error}.") from None
        except Refused:
            return None

    def _go_on_from(self, first: Event, sent: Event, head: tuple[int, str]) -> None:
        """Content can leave a ref only with the commits that hold it, so after an erasure all is sent anew."""
        self._facts.already_there = sent["seq"] - first["seq"] + 1
        later = itertools.islice(verified(self.store, sent, head), 1, None)
        if purges := {event["id"] for event in later if event["kind"] == "purge"}:
            with Blobs(self.store) as blobs:
                for event in verified(self.store, first, (sent["seq"], sent["hash"])):
                    erasers = (blobs.pack and blobs.pack.erased_by(name) for name in blob_names(event))
                    self._facts.withdrawn += not purges.isdisjoint(erasers)
        known = self._transport.found[self._name] in (place.get("commit") for place in pushed_to(self.store).values())
        if not known:
            self._facts.notes.append("The remote's copy is not the one that this clone last pushed, so it is replaced.")
        self._sent = sent if known and not self._facts.withdrawn else None


def pushed_to(store: Store) -> dict[str, dict[str, Any]]:
    """By address: the remote's name, the commit that it was last given, and every ref that was pushed."""
    places = read_known("chain", _record(store)).get("pushed")
    return {url: one for url, one in places.items() if isinstance(one, dict)} if isinstance(places, dict) else {}


def _record(store: Store) -> str:
    return os.path.join(store.private, "pushed.json")
