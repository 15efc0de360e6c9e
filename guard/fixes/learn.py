"""Learning fixes from git history.

What is learned from a commit depends on that commit alone, and is cached under its id. Which fixes bind, and on which
paths, is worked out anew from the history of the current commit, so a refreshed cache equals a rebuilt one.
"""

import os
from collections.abc import Callable
from itertools import islice
from typing import Any

import pygit2
from pygit2.enums import RepositoryOpenFlag, SortMode

from decisis.guard.code.languages import is_doc, is_test
from decisis.guard.fixes.history import changed_files, entry_at, project_tree, renames, text_of
from decisis.guard.fixes.hunks import read_fix, still_binding
from decisis.guard.fixes.messages import is_fix, reverted_by, subject_of
from decisis.store.errors import Invalid
from decisis.store.fixes import SECTIONS, read_cache, write_cache
from decisis.store.git import git_prefix
from decisis.store.project import MEMORY, Store
from decisis.store.redact import redact

MAX_COMMITS = 3000
# The bytes of fixed files that are read in all, newest fix first. This is what bounds the time of a first run.
MAX_BYTES = 20_000_000
# A commit that changes more source files is a sweep, whatever it calls itself.
MAX_FILES = 40
_MAX_SUBJECT = 200
_GENERATED = (".lock", "-lock.json", "-lock.yaml", "go.sum", ".min.js", ".min.css", ".map", ".snap", ".svg")

Lesson = dict[str, Any]


def learn_fixes(store: Store, progress: Callable[[int], None] | None = None, *, revision: str = "HEAD") -> int:
    """Bring the cache in step with the history of `revision`, and return how many fixes are new to it.

    `progress` is called with the number of commits read so far. Raises `Invalid` for an unreadable repository.
    """
    cached = read_cache(store)
    known = cached or {section: {} for section in SECTIONS}
    cache: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    folder = git_prefix(store).rstrip("/")
    try:
        if tip := _tip(store, revision):
            repository, commit = tip
            # Any sorting would make libgit2 read the whole history first. This order is newest first.
            commits = islice(repository.walk(commit.id, SortMode.NONE), MAX_COMMITS)
            lessons = _read_history(list(commits), folder, known["commits"], progress)
            cache["commits"] = {f"{folder}:{commit}": lesson for commit, lesson in lessons.items()}
            cache["inputs"], cache["files"] = _bind(lessons, project_tree(commit, folder), known)
    except (pygit2.GitError, KeyError, OSError) as error:
        raise Invalid(f"No fixes were learned, as git history cannot be read ({error}); check `git log`.") from error
    if cache != cached and (store.checkout or cached):
        write_cache(store, cache)
    return sum(bool(lesson.get("files")) for key, lesson in cache["commits"].items() if key not in known["commits"])


def _tip(store: Store, revision: str) -> tuple[pygit2.Repository, pygit2.Commit] | None:
    if not (store.git_dir and os.path.exists(os.path.join(store.git_dir, "HEAD"))):
        return None
    repository = pygit2.Repository(store.checkout, RepositoryOpenFlag.NO_SEARCH)
    if revision == "HEAD" and repository.head_is_unborn:
        return None
    return repository, repository.revparse_single(revision).peel(pygit2.Commit)


def _read_history(
    commits: list[pygit2.Commit], folder: str, known: dict[str, Lesson], progress: Callable[[int], None] | None
) -> dict[str, Lesson]:
    lessons: dict[str, Lesson] = {}
    spent = 0
    for count, commit in enumerate(commits, 1):
        # The oldest commit of a shallow clone has no parent until more is fetched, so it is not cached.
        lesson = known.get(f"{folder}:{commit.id}")
        if lesson is None and commit.parent_ids:
            lesson = _read_commit(commit, folder)
        if lesson is not None:
            lessons[str(commit.id)] = lesson
            spent += lesson.get("bytes", 0)
        if progress:
            progress(count)
        if spent > MAX_BYTES:
            break
    return lessons


def _read_commit(commit: pygit2.Commit, folder: str) -> Lesson | None:
    """None where the commit's files are not on this machine, as in a partial clone."""
    message = commit.raw_message.decode("utf-8", "replace")
    merge = len(commit.parent_ids) > 1
    fix = is_fix(message, merge=merge)
    if merge and not fix:
        return {}
    try:
        old, new = project_tree(commit.parents[0], folder), project_tree(commit, folder)
        if old is None or new is None:
            return {}
        changed = sorted(changed_files(old, new), key=lambda file: file[0])
        moves = renames(old, new, changed)
        lesson: Lesson = {"moves": moves, "reverts": reverted_by(message)}
        if fix:
            came_from = {target: entry_at(old, source) for source, target in moves.items()}
            lesson |= _read_files([(path, came_from.get(path, before), after) for path, before, after in changed])
            lesson["subject"] = redact(subject_of(message))[:_MAX_SUBJECT] if lesson["files"] else ""
    except (KeyError, pygit2.GitError):
        return None
    return {key: value for key, value in lesson.items() if value}


def _read_files(changed: list[tuple[str, pygit2.Object | None, pygit2.Object | None]]) -> Lesson:
    sources = [file for file in changed if file[1] is not None and file[2] is not None and _is_source(file[0])]
    files, size = {}, 0
    for path, old_file, new_file in sources if len(sources) <= MAX_FILES else ():
        old, new = text_of(old_file), text_of(new_file)
        if old and new:
            size += len(new)
            if fix := read_fix(path, old, new):
                files[path] = fix
    return {"files": files, "bytes": size}


def _is_source(path: str) -> bool:
    return not (is_doc(path) or is_test(path) or path.endswith(_GENERATED) or path.startswith(f"{MEMORY}/"))


def _bind(
    lessons: dict[str, Lesson], tree: pygit2.Tree | None, known: dict[str, dict[str, Any]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """For each of today's files, what its fixes were worked out from, and those that still bind."""
    inputs, files = {}, {}
    for path, fixes in _fixes_by_path(lessons, tree).items():
        file = entry_at(tree, path)
        if file is None:
            continue
        inputs[path] = [str(file.id), *(fix["commit"] for fix in fixes)]
        if inputs[path] == known["inputs"].get(path):
            binding = known["files"].get(path)
        else:
            text = text_of(file)
            binding = still_binding(path, text, fixes) if text else None
        if binding:
            files[path] = binding
    return inputs, files


def _fixes_by_path(lessons: dict[str, Lesson], tree: pygit2.Tree | None) -> dict[str, list[dict[str, Any]]]:
    every_move = [lesson["moves"] for lesson in lessons.values() if "moves" in lesson]
    later_moves: list[dict[str, str]] = []
    reverted: set[str] = set()
    by_path: dict[str, list[dict[str, Any]]] = {}
    for commit, lesson in lessons.items():
        # A revert that was itself reverted takes nothing away.
        if commit not in reverted:
            reverted.update(lesson.get("reverts", ()))
            for path, fix in lesson.get("files", {}).items():
                path = _follow(path, later_moves)
                if entry_at(tree, path) is None:
                    # Another branch may have renamed the file before this fix was merged.
                    path = _follow(path, every_move)
                by_path.setdefault(path, []).append({"commit": commit, "subject": lesson.get("subject", ""), **fix})
        if "moves" in lesson:
            later_moves.append(lesson["moves"])
    return by_path


def _follow(path: str, moves: list[dict[str, str]]) -> str:
    for renamed in reversed(moves):
        path = renamed.get(path, path)
    return path
