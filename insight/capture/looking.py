"""Finding what has changed since capture last looked, with the content before and after."""

from __future__ import annotations

import os
import time

from decisis.insight.capture import worktree
from decisis.insight.capture.files import Version, is_unrecorded
from decisis.insight.capture.seen import UNSEEN, Committed, Seen
from decisis.store.files import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from decisis.store.project import Store

MOST_FILES = 2000  # that are remembered at once
CLOCK_SLACK = 10**7  # nanoseconds by which a file's time may lag the clock
_AUTHORED = ("commit", "revert", "am")  # moves of HEAD that bring in nobody else's work


class Change:
    """None stands for no file. `by_git` is set where a checkout or a pull made it."""

    def __init__(self, path: str, before: Version | None, after: Version | None, *, by_git: bool = False) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.by_git = by_git


class Looker:
    """What could not be looked at is named in `gaps`."""

    def __init__(self, store: Store, state: dict[str, Any]) -> None:
        self.store = store
        self.state = state
        self.seen = Seen(store, state)
        self.gaps: list[str] = []
        self._reflog = worktree.reflog_size(store)

    def before_a_write(self, paths: list[str]) -> list[Change]:
        """Make sure of the content that a call is about to replace. What it returns happened earlier."""
        paths = [path for path in paths if not is_unrecorded(path) and not self.seen.is_current(path)]
        touched = [path for path in paths if path in self.seen.entries or self._is_new_since_last_look(path)]
        for path in set(paths).difference(touched):
            self.seen.take(path, self._reflog)
        return self.at(touched)

    def at(self, paths: Iterable[str]) -> list[Change]:
        return self._compare([path for path in paths if not is_unrecorded(path)], set())

    def everywhere(self, *, thorough: bool = True) -> list[Change]:
        """Unless `thorough`, a large project's clean files are passed over, which saves asking git."""
        limit = worktree.SMALL_PROJECT if self.store.git_dir else MOST_FILES
        names = worktree.small_listing(self.store.root, limit)
        names = names and [name for name in names if not is_unrecorded(name)]
        listing = None if names is None else {name: stamp(self.store.absolute(name)) for name in names}
        old = self.state.get("listing")
        if listing is not None and old is not None and self._reflog == self.state["reflog"]:
            differing = [n for n in {**old, **listing} if old.get(n, "missing") != listing.get(n, "missing")]
            if all(name in self.seen.entries or is_unrecorded(name) for name in differing):
                self.state["looked"] = time.time_ns()
                return _unignored(self.at(list(self.seen.entries)))
        if listing is None and not thorough and "looked" in self.state:
            return _unignored(self.at(list(self.seen.entries)))
        changes = self._with_git() if self.store.git_dir else self._without_git(listing)
        self.state["listing"] = listing
        return _unignored(changes)

    def watched(self, paths: list[str]) -> list[Change]:
        """For the watcher, which is told of paths that a project too large to list has no other way to find."""
        changes = self.everywhere()
        unlisted = self.state["listing"] is None and not self.store.git_dir
        return changes + _unignored(
            self.at(path for path in paths if unlisted and not os.path.isdir(self.store.absolute(path)))
        )

    def start_afresh(self) -> None:
        """Forget every file, and delete the copies."""
        for path in list(self.seen.entries):
            self.seen.forget(path)
        for key in ("looked", "listing", "head", "crowded"):
            self.state.pop(key, None)
        for session in self.state["sessions"].values():
            session["looked"] = False

    def _with_git(self) -> list[Change]:
        status = worktree.shared_status(self.store)
        if status is None or status.asked < self.state.get("looked", 0):
            status = status and worktree.status(self.store)
        if status is None:
            self.gaps.append("git gave no answer")
            return self.at(list(self.seen.entries))
        moves = worktree.head_moves(self.store, self.state.get("reflog", self._reflog))
        authored = [new for _, new, action in moves if action.startswith(_AUTHORED)]
        listed = dict.fromkeys(status.dirty + worktree.committed_files(self.store, authored))
        names = [name for name in listed if not is_unrecorded(name)]
        changes = self._look(names, set(listed), status.asked, status.head)
        # Files that are clean again need no copy.
        needed = {*status.dirty, *(path for call in self.state["calls"] for path in call["paths"])}
        for path in [path for path in self.seen.entries if path not in needed]:
            if worktree.changed_at(self.store.absolute(path)) < status.asked:
                self.seen.forget(path)
        return changes

    def _without_git(self, listing: dict[str, str] | None) -> list[Change]:
        if listing is None:
            self.gaps += [] if self.state.get("crowded") else [f"over {MOST_FILES:,} files, and no git to list them"]
            self.state.update(crowded=True, looked=time.time_ns(), reflog=0)
            return self.at(list(self.seen.entries))
        changes = self._look([name for name in listing if not is_unrecorded(name)], set(), time.time_ns(), "")
        for path in [path for path in self.seen.entries if path not in listing and self.seen.earlier(path) is None]:
            self.seen.forget(path)
        return changes

    def _look(self, names: list[str], listed: set[str], moment: int, head: str) -> list[Change]:
        new = [name for name in names if name not in self.seen.entries]
        room = max(MOST_FILES - len(self.seen.entries), 100)
        recent = [name for name in new if self._is_new_since_last_look(name)] if self.state.get("crowded") else new
        if "looked" in self.state:
            changes = self._compare([*self.seen.entries, *recent[:room]], listed)
            self.gaps += [f"{len(recent) - room} more files changed"] if len(recent) > room else []
        else:
            changes = self.at(list(self.seen.entries))
            for name in new[:room]:
                self.seen.take(name, self._reflog, listed_by_git=name in listed)
        crowded = any(name not in self.seen.entries for name in new)
        self.state.update(looked=moment, head=head, reflog=self._reflog, crowded=crowded)
        return changes

    def _is_new_since_last_look(self, path: str) -> bool:
        if (listing := self.state.get("listing")) is not None:
            return bool(listing.get(path, "missing") != stamp(self.store.absolute(path)))
        looked = self.state.get("looked")
        return bool(looked and os.path.lexists(self.store.absolute(path)) and self._changed_at(path) > looked)

    def _changed_at(self, path: str) -> int:
        return worktree.changed_at(self.store.absolute(path)) + CLOCK_SLACK

    def _compare(self, paths: list[str], listed: set[str]) -> list[Change]:
        paths = [path for path in dict.fromkeys(paths) if not self.seen.is_current(path)]
        places = {path: self.seen.entries.get(path, self.state).get("reflog", self._reflog) for path in paths}
        arrivals = {place: self._arrival(place) for place in set(places.values())}
        head = self.state.get("head", "HEAD") if self.store.git_dir else ""
        unknown = [path for path in paths if path not in self.seen.entries]
        past = Committed(self.store, head, unknown, [(c, path) for path in paths for c in arrivals[places[path]]])
        # A file that git lacks is new only if the last look was whole.
        absent = None if not self.state.get("crowded") and (head or "looked" in self.state) else UNSEEN
        changes = []
        for path in paths:
            known = path in self.seen.entries
            before = self.seen.earlier(path) if known else None
            after = self.seen.take(path, self._reflog, listed_by_git=path in listed)
            before = before if known else past.version(head, path, after) or absent
            if moved := arrivals[places[path]]:
                left, arrived = (past.version(commit, path, after) for commit in moved)
                if _differ(left, arrived) or not _differ(arrived, after):
                    # Only work that no commit held is worth a snapshot when git replaces it.
                    changes += [Change(path, before, arrived, by_git=True)] if _differ(before, left) else []
                    before = arrived
            changes.append(Change(path, before, after))
        return [_veiled(change) for change in changes if _differ(change.before, change.after) and not _is_ours(change)]

    def _arrival(self, since: int) -> tuple[str, ...]:
        """The commits that HEAD left and reached, if a checkout, pull or reset moved it."""
        moves = [move for move in worktree.head_moves(self.store, since) if not move[2].startswith(_AUTHORED)]
        return (moves[0][0], moves[-1][1]) if moves else ()


def _unignored(changes: list[Change]) -> list[Change]:
    """An ignored file is reported only where an editing tool wrote it."""
    return [c for c in changes if not any(side and side.skipped == "ignored" for side in (c.before, c.after))]


def _differ(one: Version | None, other: Version | None) -> bool:
    return (None if one is None else one.sum) != (None if other is None else other.sum)


def _is_ours(change: Change) -> bool:
    """Whether only the generated block of AGENTS.md differs, which follows from a decision's own event."""
    if change.path != "AGENTS.md":
        return False
    from decisis.store.agents_md import BEGIN, END

    texts = [side.snapshot.text if side and side.snapshot else "" for side in (change.before, change.after)]
    own = [(text.partition(BEGIN)[0] + text.partition(END)[2]).strip() for text in texts]
    return BEGIN in texts[1] and own[0] == own[1]


def _veiled(change: Change) -> Change:
    """A file that is ignored now has no snapshot of what it held before, either."""
    if change.before and change.after and change.after.skipped == "ignored":
        change.before = Version(change.before.sum, skipped="ignored")
    return change
