"""Taking back a person's change: files return to what they held, and the log and the ledger gain lines that say so."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from decisis.insight import triage
from decisis.insight.adopt import review
from decisis.insight.undoing_journal import Change, Journal, content_of, journaling, put
from decisis.store import clock, log
from decisis.store.adrs.find import all_adrs
from decisis.store.agents_md import update_agents_md
from decisis.store.decision import Decision
from decisis.store.errors import Stale
from decisis.store.files import Appender
from decisis.store.fold import fold_record
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON, Actor, Ledger, read_events, segments
from decisis.store.origin import agent_name, written_by
from decisis.store.project import Store
from decisis.store.writer import Writer, writing

if TYPE_CHECKING:
    from decisis.store.ledger import Event
    from decisis.store.log import Line

T = TypeVar("T")
UNDONE = "Undone in the app."
_MACHINERY = ("ledger", "blobs", "head", "device_id")  # of the private folder
_BOOKKEEPING = ("id", "ts", "origin", "uid")
_UNSET = {"do_not_revert": False, "is_outdated": False, "is_superseded": False, "rules_from": "stated", "tags": []}
# What someone else may have built on, in a decision that is to be withdrawn.
_SUBSTANCE = ("decision", "context", "file_path", "file_paths", "symbol", "rules", "do_not_revert", "superseded_by")


@dataclass
class Deed:
    """All that one key did."""

    store: Store
    files: dict[str, Change]
    lines: list[Line]  # appended to the decision log
    events: list[Event]  # that settled an Inbox item or changed an ADR
    locks: list[str]
    folders: list[str]

    def __bool__(self) -> bool:
        return bool(self.files or self.lines or self.events)


def recorded(store: Store, work: Callable[[], T]) -> tuple[T, Deed]:
    began, place = clock.now(), {os.path.basename(path): os.path.getsize(path) for path in segments(store)}
    skipped = [os.path.realpath(path) for path in (store.cache, *(f"{store.private}/{name}" for name in _MACHINERY))]

    def ignores(path: str) -> bool:
        return "__pycache__" in path or any(f"{path}{os.sep}".startswith(f"{top}{os.sep}") for top in skipped)

    with journaling(ignores) as journal:
        result = work()
    events = [event for event in read_events(store, ("settled", "adr"), place) if event.get("person")]
    return result, _deed(store, journal, events, began)


def take_back(deed: Deed, label: str) -> None:
    """All of it, or with `Stale` none of it where any part has changed since."""
    store, settled = deed.store, [event for event in deed.events if event["kind"] == "settled"]
    with contextlib.ExitStack() as held:
        for path in deed.locks:
            held.enter_context(Appender(path))
        writer = held.enter_context(writing(store, PERSON))
        for event in settled:
            triage.require_unused(store, event)
        for name in dict.fromkeys(str(line["id"]) for line in deed.lines):
            _revert(writer, name, {log.uid(line) for line in deed.lines})
        _restore(deed)
    _tell_of_decisions(deed)
    for event in settled:
        triage.reopen(store, event)
    if not (settled or deed.lines):
        with Ledger(store) as ledger:
            ledger.append("undone", PERSON, {}, {"text": label})


def _deed(store: Store, journal: Journal, events: list[Event], began: str) -> Deed:
    files, lines, own_log = journal.changes(), [], os.path.realpath(store.log)
    if change := files.get(own_log):
        before, after = (content.data if content else b"" for content in change)
        added = log.parse_log(after[len(before) :].decode("utf-8", "replace"))[0]
        # Where lost lines came back or markers were taken out, the log was mended as a file, and is undone as one.
        if after.startswith(before) and all(str(line.get("ts")) >= began for line in added):
            del files[own_log]
            ours = (agent_name(PERSON), agent_name(Actor("sync")))
            lines = [line for line in added if written_by(line) in ours]
    if lines or any(event["kind"] == "adr" for event in events):
        files.pop(os.path.realpath(store.absolute("AGENTS.md")), None)  # it follows from the decisions
    return Deed(store, files, lines, events, journal.locks, journal.folders)


def _revert(writer: Writer, name: str, ours: set[str]) -> None:
    """Values are compared, not versions, since undoing a later change leaves a new version with the old values."""
    now = writer.index.get(name)
    lines = writer.index.lines(now)
    places = [i for i, line in enumerate(lines) if log.uid(line) in ours]
    if not places:
        raise Stale(f"The log no longer holds that change to {name}, so there is nothing to undo.")
    after = fold_record(name, lines[: places[-1] + 1])
    if places[0] == 0:
        keys = list(_SUBSTANCE)
        changes = {"do_not_revert": False, "is_outdated": True, "outdated_at": clock.now()}
        changes |= {"outdated_reason": review.UNDONE}  # by which `adopt` knows that nobody turned it down
        changes |= {"supersedes": None} if after.supersedes else {}
    else:
        before = fold_record(name, lines[: places[0]])
        keys = [key for i in places for key in lines[i] if key[:1] != "_" and key not in _BOOKKEEPING]
        changes = {key: before.fields.get(key, _UNSET.get(key)) for key in keys}
    if any(_value(now, key) != _value(after, key) for key in keys):
        raise Stale(f"{name} has changed since, so that cannot be undone; edit it instead.")
    writer.amend(now, changes, UNDONE)


def _value(decision: Decision, key: str) -> Any:
    return decision.fields.get(key, _UNSET.get(key)) or None


def _restore(deed: Deed) -> None:
    for path, change in deed.files.items():
        if content_of(path) != change.after:
            name = deed.store.relative(path) or path
            raise Stale(f"{name} has changed since, so that cannot be undone; edit it instead.")
    with contextlib.ExitStack() as rollback:
        for path, change in deed.files.items():
            put(path, change.before)
            rollback.callback(put, path, change.after)
        rollback.pop_all()
    for folder in sorted(deed.folders, reverse=True):
        with contextlib.suppress(OSError):  # it holds something else by now
            os.rmdir(folder)


def _tell_of_decisions(deed: Deed) -> None:
    """An ADR that changes needs a person's event behind it, and AGENTS.md must follow."""
    store = deed.store
    if not any(event["kind"] == "adr" for event in deed.events):
        return
    all_adrs(store)
    with writing(store, PERSON) as writer:
        for adr in writer.index.adrs():
            if os.path.realpath(store.absolute(adr.source)) in deed.files:
                writer.put_adr(adr, writer.adr_text(adr.source), {"undone": True}, UNDONE)
    with open_index(store) as index:
        update_agents_md(index)
