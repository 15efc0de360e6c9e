"""What people and agents do to fences. A lock is a decision, so an agent's attempt to lift one waits in the Inbox."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.fences.pins import pins_for
from decisis.insight.fences.spans import spans_of
from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid, NotFound, Stale
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor
from decisis.store.markdown import editing
from decisis.store.notes.fences import Entry, Fence, read_fences
from decisis.store.notes.locks import LOCK_TAG, locks_of
from decisis.store.notes.reading import split_target
from decisis.store.notes.writing import begin, clean, stated
from decisis.store.owners import require_own
from decisis.store.project import Store
from decisis.store.settings import Settings
from decisis.store.tree import WorkTree


class Change(NamedTuple):
    fence: Fence
    said: str  # what now holds, in a sentence or two
    request: str | None = None  # the Inbox item, where the change waits for a person and nothing has changed


def add_fence(
    store: Store, actor: Actor, target: str, why: str, *, by: str = "", adr: str = "", lock: bool = False
) -> Change:
    """`target` is `PATH[:SYMBOL]`. A fence that is already there keeps its reason and gains a dated line."""
    why, adr, target = stated(why, "The reason"), clean(adr, "The ADR's name"), existing(store, target)
    require_own(store, [split_target(target)[0]])
    if lock:
        pins_for(store, *split_target(target), why)  # refuse before anything is written
    with _entry(store, target) as entry:
        old = entry.fence
        if not (old and old.why):
            entry.explain(why)
        if adr:
            entry.cite([*(old.decisions if old else ()), adr])
        entry.log(
            _signed("reason recorded, replacing no constraint," if old and not old.why else "recorded", actor, by)
        )
    fence = find_fence(store, target)
    said = f"Fenced {target}." if fence.why == why else f"{target} is already fenced, and keeps its reason: {fence.why}"
    if lock:
        locked = lock_fence(store, actor, target)
        return Change(locked.fence, f"{said} {locked.said}")
    return Change(fence, said)


def confirm_no_constraint(store: Store, actor: Actor, target: str, by: str) -> Change:
    """Note that nothing there is deliberate, so that nobody is asked about it again."""
    if not by.strip():
        raise Invalid("Someone has to vouch for no constraint; name them with --by.")
    target = existing(store, target)
    with _entry(store, target) as entry:
        path, symbol = split_target(target)
        reasons = [f for f in read_fences(store)[0] if f.why and f.path == path and (f.symbol == symbol or not symbol)]
        if reasons:
            raise Invalid(f"{reasons[0].target} has a reason; if that no longer holds, remove the fence first.")
        if not entry.fence:
            entry.explain("")
        entry.log(_signed("no constraint, confirmed", actor, by))
    return Change(find_fence(store, target), f"Noted that {target} has no constraint.")


def reword_fence(store: Store, actor: Actor, old: Fence, why: str, cited: list[str]) -> Change:
    """Replace the reason, and the ADRs that it names. It is refused if the entry is no longer as `old` has it."""
    why, locks = stated(why, "The reason"), locks_on(store, old)
    with _entry(store, old.target) as entry:
        now = entry.fence
        if not now or (now.why, now.decisions) != (old.why, old.decisions):
            raise Stale(f"The fence on {old.target} was changed by someone else meanwhile; look at it again.")
        if request := _amend(store, actor, locks, Draft(text=_lock_text(why)), "The fence's reason changed."):
            return _waiting(old, request)
        if why != old.why:
            entry.explain(why)
            entry.log(_signed("reason changed" if old.why else "reason recorded, replacing no constraint,", actor))
        entry.cite([*(clean(name, "The ADR's name") for name in cited), *(lock.id for lock in locks)])
    return Change(find_fence(store, old.target), f"Saved the fence on {old.target}.")


def lock_fence(store: Store, actor: Actor, target: str) -> Change:
    fence = find_fence(store, target)
    if not fence.why:
        raise Invalid(f"{fence.target} has no constraint to lock; give it a reason first.")
    with _entry(store, fence.target) as entry:
        fence = entry.fence or fence
        if locks := locks_on(store, fence):
            return Change(fence, f"It is already locked, by {locks[0].id}.")
        pins = pins_for(store, fence.path, fence.symbol, fence.why)
        draft = Draft(_lock_text(fence.why), None, [fence.path], pins.symbol, [LOCK_TAG], True, pins.rules)
        lock = decisions.record(store, actor, draft).decision
        entry.cite([*fence.decisions, lock.id])
        entry.log(_signed("locked", actor))
    return Change(find_fence(store, fence.target), f"Locked by {lock.id}, which {pins.extent}.")


def unlock_fence(store: Store, actor: Actor, target: str, reason: str = "") -> Change:
    fence = find_fence(store, target)
    locks = locks_on(store, fence)
    if not locks:
        return Change(fence, f"{fence.target} is not locked.")
    with _entry(store, fence.target) as entry:
        if request := _retire(store, actor, locks, reason or "Its fence was unlocked."):
            return _waiting(fence, request)
        entry.cite([name for name in fence.decisions if name not in {lock.id for lock in locks}])
        entry.log(_signed("unlocked", actor))
    return Change(find_fence(store, fence.target), f"Unlocked {fence.target}. Agents are still told its reason.")


def remove_fence(store: Store, actor: Actor, target: str, reason: str = "") -> Change:
    fence = find_fence(store, target)
    with _entry(store, fence.target) as entry:
        if request := _retire(store, actor, locks_on(store, fence), reason or "Its fence was removed."):
            return _waiting(fence, request)
        entry.remove()
    return Change(fence, f"Removed the fence on {fence.target}.")


def move_fence(store: Store, actor: Actor, target: str, new: str) -> Change:
    """`new` is a path, which keeps the symbol, or `PATH:SYMBOL`. A lock moves too, with the pins that it has."""
    fence = find_fence(store, target)
    path, symbol = _resolved(store, new)
    symbol = symbol or fence.symbol
    new = existing(store, _joined(path, symbol), check_symbol=symbol != fence.symbol)
    with _entry(store, fence.target) as entry:
        if Entry(entry.draft, entry.source, new, store.root).fence:
            raise Invalid(f"{new} has a fence already; remove one of the two.")
        draft = Draft(paths=[path], symbol=None if symbol == fence.symbol or symbol[0].isdigit() else symbol)
        if request := _amend(store, actor, locks_on(store, fence), draft, f"The fenced code moved to {new}."):
            return _waiting(fence, request)
        entry.retarget(new)
        entry.log(_signed(f"moved from `{fence.target}`", actor))
    return Change(find_fence(store, new), f"Moved the fence from {fence.target} to {new}.")


def find_fence(store: Store, target: str) -> Fence:
    """A bare path will do for a file's only fence."""
    fences = read_fences(store)[0]
    found = [fence for fence in fences if fence.target == target]
    if not found:
        path, symbol = _resolved(store, target)
        on_file = [fence for fence in fences if fence.path == path]
        found = [fence for fence in on_file if fence.symbol == symbol] or ([] if symbol else on_file)
        target = _joined(path, symbol)
    if len(found) > 1:
        raise Invalid(f"{target} has several fences ({', '.join(f.target for f in found)}); name one.")
    if not found:
        raise NotFound(f"{target} has no fence; `decisis fence list` shows them.")
    return found[0]


def locks_on(store: Store, fence: Fence) -> list[Decision]:
    with open_index(store) as index:
        return locks_of(index, fence.decisions)


def existing(store: Store, target: str, *, check_symbol: bool = True) -> str:
    """A target as it is stored, if the project has such code."""
    path, symbol = _resolved(store, target)
    if not os.path.exists(store.absolute(path)):
        raise NotFound(f"{path} does not exist; a fence needs a file or folder of the project.")
    if symbol and check_symbol and not spans_of(WorkTree(store).read(path) or "", symbol):
        raise NotFound(f"{path} has no {symbol}; name a function, class, setting or line of it, or the file alone.")
    return _joined(path, symbol)


def _resolved(store: Store, target: str) -> tuple[str, str]:
    drive, rest = os.path.splitdrive(target.strip().strip("`"))
    path = drive + rest.partition(":")[0]
    if len(target) > 500 or re.search(r"[`\x00-\x1f]|<!--", drive + rest):
        raise Invalid("A fence's path and symbol cannot hold a backtick or a line break, or pass 500 characters.")
    paths = scope.normalise(store, [path])
    if not paths:
        raise Invalid("A fence needs a file or folder; for the whole project, record a decision or a lesson.")
    return paths[0], split_target(rest)[1]


def _joined(path: str, symbol: str) -> str:
    return f"{path}:{symbol}" if symbol else path


@contextmanager
def _entry(store: Store, target: str) -> Iterator[Entry]:
    source = Settings(store).layout.fences
    with editing(store, source) as draft:
        begin(draft, source, "Fences")
        yield Entry(draft, source, target, store.root)


def _signed(what: str, actor: Actor, by: str = "") -> str:
    """An agent's name stands beside any that it gives, since nothing shows that this person spoke."""
    by = clean(by, "The name")
    who = by if actor.person else f"{by} through {actor.name}" if by else actor.name
    return f"{what} by {who}" if who else what.removesuffix(",")


def _waiting(fence: Fence, request: str) -> Change:
    said = f"The fence on {fence.target} is locked, so nothing has changed. Request {request} waits for a person"
    return Change(fence, f"{said} in the Inbox (`decisis triage`).", request)


def _lock_text(why: str) -> str:
    return f"Fenced code stays as it is: {why}"


def _retire(store: Store, actor: Actor, locks: list[Decision], reason: str) -> str | None:
    outcomes = [decisions.mark_outdated(store, actor, lock.id, reason) for lock in locks]
    return next((outcome.request for outcome in outcomes if outcome.request), None)


def _amend(store: Store, actor: Actor, locks: list[Decision], draft: Draft, reason: str) -> str | None:
    outcomes = [decisions.amend(store, actor, lock.id, draft, reason=reason) for lock in locks]
    return next((outcome.request for outcome in outcomes if outcome.request), None)
