"""Erasing content that a person does not want kept. The events stay, so the chain still verifies."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from decisis.insight.capture.recorder import Recorder
from decisis.insight.integrity.elsewhere import erase_elsewhere, files_holding, holds
from decisis.insight.integrity.erasing import BULK_KINDS, finish_erasing, log_erasure, upkeep, worktrees
from decisis.insight.sharing.intake import sharing
from decisis.insight.sharing.push import pushed_to
from decisis.insight.sharing.transport import remove_transport
from decisis.store.blobs import Blobs, is_name, loose_blobs, pack_path
from decisis.store.chains import Chain, pulled_chains
from decisis.store.errors import Invalid
from decisis.store.files import drop_leftovers
from decisis.store.ledger import Actor, Ledger, blob_names, read_events
from decisis.store.pack import Writing
from decisis.store.progress import Progress
from decisis.store.project import Store

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_CACHES = ("copies", "sessions", "antigravity", "doctor")  # that hold commands or copies of files


@dataclass(frozen=True)
class Choice:
    """What to erase. An event must meet every part that is given; with none given, every event does."""

    events: tuple[str, ...] = ()
    path: str = ""
    session: str = ""
    text: str = ""
    until: str = ""

    def covers(self, event: Event) -> bool:
        data = event["data"]
        # A test run and a verdict repeat the command that caused them.
        named = event["id"] in self.events or (
            event["kind"] in ("test", "verdict") and event.get("cause") in self.events
        )
        paths = (f"{data.get(key)}/" for key in ("path", "from") if data.get(key))
        old = event["kind"] in BULK_KINDS and str(data.get("at") or event["ts"]) < self.until
        return (
            (named or not self.events)
            and (not self.path or any(path.startswith(f"{self.path}/") for path in paths))
            and (not self.session or event.get("session") == self.session)
            and (old or not self.until)
        )

    def facts(self) -> dict[str, Any]:
        """For the chain, which must not hold the text."""
        parts = {
            "ids": self.events[:50],
            "file": self.path,
            "of": self.session,
            "text": bool(self.text),
            "until": self.until,
        }
        return {key: value for key, value in parts.items() if value} or {"all": True}


@dataclass
class Purged:
    """`left` says where the text remains."""

    events: int = 0
    blobs: int = 0
    event: str | None = None
    left: list[str] = field(default_factory=list)


def preview(store: Store, choice: Choice, progress: Progress = lambda _: None) -> Purged:
    result = Purged()
    for ledger in (store, *_backups(store), *_pulled(store)):
        with Blobs(ledger) as blobs:
            _Search(blobs, choice, result, progress).go_on().count()
    return result


def purge(store: Store, actor: Actor, choice: Choice, progress: Progress = lambda _: None) -> Purged:
    """In the ledger, in pulled chains, in the backups that `reset` made, in every worktree's cache, and in notes."""
    if not actor.person:
        raise Invalid("Only a person may erase content from the ledger; ask the developer to run `decisis purge`.")
    result = Purged()
    for tree in worktrees(store):
        _empty_caches(tree)
    for ledger in (*_backups(store), store):
        with upkeep(ledger) as pack, Blobs(ledger) as blobs:
            search = _Search(blobs, choice, result, progress).go_on()
            with Ledger(ledger) as book:
                going = search.go_on().count() | search.unnamed
                facts = {**choice.facts(), "events": search.events}
                result.event = log_erasure(book, pack, actor, {n for n in going if not pack.erased_by(n)}, facts)
            progress("Erasing")
            finish_erasing(ledger, pack)
    erase_elsewhere(store, choice, search.revisions)
    if search.events:
        result.left += [
            f"{place.get('remote')} may hold this content; `decisis ledger push {place.get('remote')}` withdraws it."
            for place in pushed_to(store).values()
        ]
    _purge_pulled(store, choice, result, progress)
    result.left += [
        f"{path} holds the text too; edit that file yourself." for path in files_holding(store, choice.text)
    ]
    return result


def _purge_pulled(store: Store, choice: Choice, result: Purged, progress: Progress) -> None:
    """No event is added to another's chain. The names stay marked, so that no later pull brings the content back."""
    with sharing(store):
        for chain in _pulled(store):
            with Blobs(chain) as blobs:
                going = _Search(blobs, choice, result, progress).go_on().count()
            with Writing(pack_path(chain)) as pack:
                pack.mark_erased(sorted(name for name in going if not pack.erased_by(name)), result.event or "")
                pack.sweep()
            if going:
                result.left.append(f"The ledger of {chain.owner} has it too; only the copy here was erased.")
        remove_transport(store)


def _pulled(store: Store) -> list[Chain]:
    return [chain for holder in (store, *_backups(store, "pulled")) for chain in pulled_chains(holder)]


class _Search:
    """`unnamed` ends as the loose blobs that no event names, such as a file's state in the middle of a command."""

    def __init__(self, blobs: Blobs, choice: Choice, result: Purged, progress: Progress) -> None:
        self.blobs, self.choice, self.result, self.progress = blobs, choice, result, progress
        self.unnamed = {name[:64] for name, _ in loose_blobs(blobs.store) if is_name(name[:64])}
        self.going: set[str] = set()
        self.events = 0
        self.revisions: set[tuple[str, int]] = set()  # of shared documents
        self._text = choice.text.casefold()
        self._clean: set[str] = set()
        self._needed: set[str] = set()
        self._in_chain = ""
        self._place: dict[str, int] = {}

    def go_on(self) -> _Search:
        for event in read_events(self.blobs.store, place=self._place):
            names = blob_names(event)
            self.unnamed.difference_update(names)
            if self.choice.covers(event):
                chosen = list(filter(self._is_chosen, names))
                self.going.update(chosen)
                self.events += bool(chosen)
                if chosen and event["kind"] == "document":
                    self.revisions.add((event["data"].get("name"), event["data"].get("version")))
                self._in_chain = self._in_chain or (event["id"] if holds(event["data"], self._text) else "")
            elif (
                self.choice.until
                and event["kind"] == "change"
                and str(event["data"].get("at") or event["ts"]) >= self.choice.until
            ):
                self._needed.update(names)  # an old snapshot is also what a newer change began from
            if event["seq"] % 10_000 == 0:
                self.progress(f"Reading event {event['seq']:,}")
        return self

    def count(self) -> set[str]:
        going = self.going - self._needed
        self.result.events += self.events
        self.result.blobs += len(going)
        if self._in_chain:
            self.result.left.append(f"The text is part of a name in event {self._in_chain}, which cannot be erased.")
        return going

    def _is_chosen(self, name: str) -> bool:
        if name in self.going or name in self._clean:
            return name in self.going
        if not self._text:
            never_came = isinstance(self.blobs.store, Chain) and self.blobs.raw(name) is None
            return not (never_came or (self.blobs.pack and self.blobs.pack.erased_by(name)))
        if len(self._clean) > 50_000:
            self._clean.clear()
        found = holds(_own_words(self.blobs.get(name)), self._text, keys=True)
        self._clean.update(() if found else (name,))
        return found


def _own_words(content: dict[str, Any]) -> list[object]:
    """Without keys such as "file" and "text", which are ours. A shared document's may be an agent's."""
    return [content] if "tipo" in content else list(content.values())


class _Backup(Store):
    def __init__(self, store: Store, folder: str) -> None:
        super().__init__(store.root)
        self._folder = folder

    @property
    def private(self) -> str:
        return self._folder


def _backups(store: Store, inner: str = "blobs") -> list[Store]:
    top = os.path.join(store.private, "backups")
    folders = [os.path.join(top, name) for name in sorted(os.listdir(top))] if os.path.isdir(top) else []
    return [_Backup(store, folder) for folder in folders if os.path.isdir(os.path.join(folder, inner))]


def _empty_caches(store: Store) -> None:
    """Changes that open calls still hold are recorded first, so that the purge covers them."""
    with Recorder(store, patience=10) as recorder:
        recorder.abandon([call for call in recorder.calls if call["changes"]])
        for call in recorder.calls:
            call.update({"command": ""} if "command" in call else {})
        # A checksum by which a twin is known would confirm a guess.
        recorder.state["done"].clear()
        for session in recorder.state["sessions"].values():
            session.pop("asked", None)
        recorder.looker.start_afresh()
        recorder.looker.seen.drop_strays()
    for name in _CACHES:
        shutil.rmtree(os.path.join(store.cache, name), ignore_errors=True)
    drop_leftovers(store.cache, 0)
