"""What `sync` does for a merge: it settles the conflicts that need no person, and says what is left."""

from __future__ import annotations

import glob
import os
import shlex

from decisis.store.errors import Invalid, Misplaced
from decisis.store.files import read_exact, replace_text
from decisis.store.git import git
from decisis.store.merge.markers import marker_line, plain_text, saved_like
from decisis.store.merge.modes import merge_modes
from decisis.store.merge.versions import settled_text
from decisis.store.places import link_out
from decisis.store.project import MEMORY, Store, created_at
from decisis.store.tracked import settle_log

# What git keeps in its folder while it waits for a person, and the command that goes on.
_STOPS = {
    "rebase-merge": "git rebase --continue",
    "rebase-apply": "git rebase --continue",
    "MERGE_HEAD": "git commit",
    "CHERRY_PICK_HEAD": "git cherry-pick --continue",
    "REVERT_HEAD": "git revert --continue",
}
_DERIVED = ("AGENTS.md", f"{MEMORY}/manifest.yaml")


def unfinished(store: Store) -> str | None:
    """The command that finishes the merge or rebase under way, if there is one."""
    folder = store.git_dir
    return next((then for name, then in _STOPS.items() if folder and os.path.exists(f"{folder}/{name}")), None)


def settle_logs(store: Store) -> list[str]:
    """Return the logs that held a conflict."""
    names = sorted(glob.glob("*.jsonl", root_dir=store.memory) + glob.glob("adopt/*.jsonl", root_dir=store.memory))
    paths = {f"{MEMORY}/{name}".replace(os.sep, "/"): os.path.join(store.memory, name) for name in names}
    return [name for name, path in paths.items() if os.path.isfile(path) and not link_out(path) and settle_log(path)]


def settle_settings(store: Store, problems: list[str]) -> list[str]:
    """Return the files that held a conflict and no longer do."""
    settled = []
    for name, merge in ((f"{MEMORY}/enforcement.yaml", merge_modes), (f"{MEMORY}/config.yaml", _older_config)):
        if not _has_conflict(path := store.absolute(name)):
            continue
        old = read_exact(path) or ""
        try:
            if (new := settled_text(store, name, plain_text(old), merge)) is not None:
                replace_text(path, saved_like(old, new))
                settled.append(name)
        except Invalid as error:
            problems.append(f"The merge conflict in {name} is left as it is: {error}")
    return settled


def _older_config(_: str | None, one: str, other: str) -> str:
    """Two people may each have run `init --shared`."""
    differing = set(one.split("\n")) ^ set(other.split("\n"))
    if not all(line.startswith(("created_at:", "project_name:")) for line in differing):
        raise Invalid("both sides changed Codevira's settings; choose what stays, and delete the markers.")
    return min(one, other, key=created_at)


def derived_in_conflict(store: Store) -> list[str]:
    """Of the files that `sync` writes afresh."""
    return [name for name in _DERIVED if _has_conflict(store.absolute(name))]


def _has_conflict(path: str) -> bool:
    try:
        return bool(marker_line(plain_text(read_exact(path) or "").split("\n")))
    except Misplaced:
        return False  # its own reader reports it


def next_step(store: Store, settled: list[str]) -> str:
    """What a person does now; "" if nothing."""
    then = unfinished(store)
    unmerged = (git(store, "diff", "--name-only", "--relative", "--diff-filter=U", "-z") or "") if then else ""
    left = [name for name in unmerged.split("\0") if name and _has_conflict(store.absolute(name))]
    said = [f"Settled the merge conflict in {', '.join(settled)}."] if settled else []
    if left:
        said.append(f"Still in conflict, for you to settle: {', '.join(left)}.")
    if said:
        names = dict.fromkeys(MEMORY if name.startswith(f"{MEMORY}/") else name for name in [*settled, *left])
        said.append(f"{'Then' if left else 'Now'} run `git add {shlex.join(names)}` and `{then or 'git commit'}`.")
    return " ".join(said)
