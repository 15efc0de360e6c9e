"""Noting the governed files just before a shell command, so that what it really did can be judged afterwards.

Files that a lock names, while they are few, and all of a small project are copied to the cache whenever they have
changed. Otherwise git stands in for the files that are clean, and only the ones that it calls dirty are copied.
"""

from __future__ import annotations

import os
import time
import zlib

from decisis.guard.tamper import HOOK_SCRIPTS
from decisis.headless.clients.entries import CONFIGS
from decisis.insight.capture.files import is_ignored
from decisis.insight.capture.worktree import SMALL_PROJECT, reflog_size, shared_status, small_listing
from decisis.store.errors import Invalid
from decisis.store.files import drop_leftovers, read_exact, read_source, replace_text, stamp
from decisis.store.redact import is_secret_file, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.guard.policies import Judged
    from decisis.guard.shell.effects import Effects
    from decisis.headless.hook.call import Call
    from decisis.store.index import Index
    from decisis.store.project import Store
    from decisis.store.session import Session

LOG = ".codevira/decisions.jsonl"
_MOST_DIRTY = 2000
_MOST_NAMED = 200
_MEMORY_FILES = (LOG, ".codevira/enforcement.yaml")
_HISTORY_VERBS = ("stash", "pull", "merge", "rebase", "switch", "fetch")
_COPY_SECONDS = 7 * 24 * 3600


def note_call(
    call: Call, shell: Effects | None, index: Index, session: Session, paths: list[str], judged: Judged
) -> None:
    """`judged` was let through knowingly, so it is not to be found again afterwards."""
    windows = session.notes.setdefault("shell", {})
    if "dirty" in session.notes:
        session.notes["dirty"] = list(dict.fromkeys(session.notes["dirty"] + paths))
    if shell:
        windows[window_key(call)] = _open_window(call, shell, index, session, paths)
        for key in list(windows)[:-8]:
            del windows[key]
    for window in windows.values():
        window["known"] += [finding.mark for _, findings in judged for finding in findings]


def _open_window(call: Call, shell: Effects, index: Index, session: Session, paths: list[str]) -> dict[str, Any]:
    from decisis.guard.shell.command import git_words, is_read_only

    store, started = index.store, time.time_ns()
    writers = [c.words for c in shell.commands if c.words and not is_read_only(c.words)]
    gits = [git_words(words) or [""] for words in writers if words[0] == "git"]
    # What these bring in is other people's work, so all that they can do wrong is to lose a lock.
    history = bool(gits) and len(gits) == len(writers) and all(words[0] in _HISTORY_VERBS for words in gits)
    names, complete = ([LOG], True) if history else watched(index)
    sure = complete
    if not complete:
        sure = _refresh_dirty(index, session)
        mentioned = (
            store.relative(os.path.join(c.cwd, w))
            for c in shell.commands
            for w in c.words[1:20]
            if "." in w and len(w) < 200
        )
        names += session.notes["dirty"][:_MOST_DIRTY] + paths + [name for name in mentioned if name]
    return {
        "command": redact(call.command or "")[:2000],
        "started": started,
        "files": {name: _copy(store, name) for name in dict.fromkeys(names)},
        "complete": complete,
        "sure": sure,  # that every file without a copy was as HEAD had it
        "history": history,
        "reflog": reflog_size(store),
        "git": bool(gits),
        "sources": [source for words in gits for source in _sources(store, words)][:12],
        "background": call.background or shell.background,
        "known": [],
    }


def _refresh_dirty(index: Index, session: Session) -> bool:
    """Whether the list is now whole and current. For fixed bugs alone, it is worth one `git status` a turn."""
    stale = session.notes.pop("dirty_stale", False) or "dirty" not in session.notes
    if not (stale or _has_wide_lock(index)):
        return False
    names = dirty_files(index.store)
    session.notes["dirty"] = names or []
    return names is not None and len(names) <= _MOST_DIRTY


def _has_wide_lock(index: Index) -> bool:
    """Whether the locks cover files that are not copied one by one."""
    if (prefixes := _few_prefixes(index)) is None:
        return True
    wide = (prefix for prefix in prefixes if not os.path.isfile(index.store.absolute(prefix)))
    return any(lock.rules is None or lock.rules for prefix in wide for lock in index.locks_under(prefix))


def _sources(store: Store, words: list[str]) -> list[str]:
    """The revisions whose work a git command may put in the files without moving HEAD."""
    if words[0] in ("merge", "pull", "rebase"):
        named = ["FETCH_HEAD"] if words[0] == "pull" else [redact(w) for w in words[1:] if w[:1] != "-"]
        return ["REBASE_HEAD" if words[0] == "rebase" else "MERGE_HEAD", *named]
    if words[:2] not in (["stash", "pop"], ["stash", "apply"]):
        return []
    # Read now, since a pop drops it. Its third parent holds the untracked files.
    stashes = (read_exact(os.path.join(store.git_common or store.cache, "logs", "refs", "stash")) or "").split("\n")
    number = next((n for w in words[2:] if (n := w.removeprefix("stash@{").rstrip("}")).isdecimal()), "0")
    return [line.split()[1] + part for line in stashes[-2::-1][int(number) :][:1] for part in ("", "^3")]


def look_around(index: Index, session: Session) -> None:
    """At the start of a session, make the copies that its first shell command would otherwise wait for."""
    drop_leftovers(os.path.join(index.store.cache, "copies"), _COPY_SECONDS, "")
    names, complete = watched(index)
    if not complete:
        session.notes["dirty"] = dirty_files(index.store) or []
    for name in names:
        _copy(index.store, name)


def window_key(call: Call) -> str:
    return str(zlib.crc32((call.command or "").encode("utf-8", "replace")))


def watched(index: Index) -> tuple[list[str], bool]:
    """The files to copy, and whether they are all that a policy could object to."""
    store = index.store
    names = [*_MEMORY_FILES, *(name[1:] for name in CONFIGS if os.path.exists(store.root + name))]
    files = _hook_scripts(store) + [name for name in _few_prefixes(index) or () if os.path.isfile(store.absolute(name))]
    everything = small_listing(store.root, SMALL_PROJECT if store.checkout else 10 * SMALL_PROJECT)
    return names + files + (everything or []), everything is not None or not store.checkout


def _few_prefixes(index: Index) -> list[str] | None:
    """None where one `git status` costs less than a look at each locked file."""
    prefixes = index.locked_prefixes(_MOST_NAMED + 1 if index.store.checkout else -1)
    return None if index.store.checkout and len(prefixes) > _MOST_NAMED else prefixes


def _hook_scripts(store: Store) -> list[str]:
    if not (store.git_common and store.checkout):
        return []
    folders = (os.path.join(store.git_common, "hooks"), os.path.join(store.checkout, ".husky"))
    paths = (os.path.join(folder, name) for folder in folders for name in HOOK_SCRIPTS)
    return [os.path.relpath(path, store.root).replace(os.sep, "/") for path in paths if os.path.isfile(path)]


def is_executable(path: str) -> bool:
    return bool(os.stat(path).st_mode & 0o100)


def copy_of(store: Store, name: str, version: str) -> str:
    return os.path.join(
        store.cache, "copies", f"{zlib.crc32(name.encode('utf-8', 'replace')):08x}-{version.replace(':', '-')}"
    )


def safe_text(store: Store, name: str) -> str | None:
    """A file's text without its secrets; None if it is missing, too large or binary."""
    try:
        text = read_source(store.absolute(name))
    except (OSError, Invalid):
        return None
    return None if text is None or "\0" in text else redact(text)


def dirty_files(store: Store) -> list[str] | None:
    """None if git gave no answer."""
    status = shared_status(store)
    return None if status is None else list(status.dirty)


def _copy(store: Store, name: str) -> str:
    version = stamp(store.absolute(name))
    path = copy_of(store, name, version)
    ignored = f"{path}-ignored"  # marks a file that git has been asked about
    if version != "missing" and not (os.path.exists(path) or os.path.exists(ignored) or is_secret_file(name)):
        store.cached()
        try:
            if store.checkout and not name.startswith(".") and is_ignored(store, name):
                replace_text(ignored, "", durable=False)
                return version
            replace_text(path, safe_text(store, name) or "", durable=False)
            if is_executable(store.absolute(name)):
                os.chmod(path, 0o700)
        except OSError:
            pass  # without a copy, a change of this file is not evaluated
    return version
