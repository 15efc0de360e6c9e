"""The guard guards itself: changes to files that would loosen a lock, alter the ledger or unhook decisis."""

from __future__ import annotations

import os

from decisis.guard.edit import Edit
from decisis.guard.finding import Breach, Finding
from decisis.store.adrs.watch import SUFFIXES
from decisis.store.files import read_exact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

RULE = "only a person may loosen the guard"
HOOK_SCRIPTS = ("pre-commit", "commit-msg", "pre-merge-commit", "post-commit", "pre-push")
_COMMIT_HOOKS = (*HOOK_SCRIPTS, ".pre-commit-config.yaml")


def tampering(store: Store, edit: Edit, why: str, code: str = "") -> tuple[Edit, list[Finding]]:
    """An edit with an absolute path, as something to stop."""
    name = store.relative(edit.path) or edit.path
    return Edit(name, edit.before, edit.after), [Finding("tamper", "guard", RULE, name, Breach(0, code, why))]


def edit_weakens(store: Store, edit: Edit, *, landed: bool = False) -> str | None:
    """How an edit, with an absolute path, weakens the guard."""
    path = os.path.realpath(edit.path)
    before, after = edit.before or "", edit.after or ""
    if is_inside(path, store.private):
        return "alters the ledger"
    if is_inside(path, store.cache):
        return None if edit.after is None else "writes into the guard's cache"
    if is_inside(path, store.memory):
        from decisis.guard import loosening

        if path == os.path.realpath(store.log):
            gone = "deletes the project's decisions" if before and edit.after is None else None
            return loosening.log_loosening(before, after, store if landed else None) or gone
        return loosening.enforcement_loosening(before, after) if path.endswith("enforcement.yaml") else None
    if path.lower().endswith("fences.md") and path == _fences_file(store):
        return _fence_weakened(store, before, "" if edit.moved_to else after)
    if before and path.lower().endswith(SUFFIXES) and (name := store.relative(path)):
        from decisis.guard.adrs import adr_weakened

        return adr_weakened(store, name, edit, landed=landed)
    if is_commit_hook(edit.path) and _runs_us(before) and not _runs_us(after):
        # `pre-commit install` moves the hook that it finds aside, and goes on running it.
        chained = landed and after and _runs_us(read_exact(f"{path}.legacy") or "")
        return None if chained else "takes decisis out of the commit hook"
    if _is_git_config(store, path) and _hook_paths(before) != _hook_paths(after):
        return "moves the commit hook"
    return None


def write_weakens(store: Store, path: str) -> str | None:
    """The same for a write whose result is not known."""
    path = os.path.realpath(path)
    if is_inside(path, store.private):
        return "alters the ledger"
    if path in (os.path.realpath(store.log), os.path.join(store.memory, "enforcement.yaml")):
        return "rewrites the locks in a way that cannot be checked"
    if path.lower().endswith(SUFFIXES) and (lock := _locked_adr(store, path)):
        return f"rewrites the locked ADR {lock} in a way that cannot be checked"
    return None


def removal_weakens(store: Store, path: str) -> str | None:
    path = os.path.realpath(path)
    if is_inside(store.log, path):
        return "deletes the project's decisions"
    if os.path.isdir(path) and (lock := _locked_adr(store, path)):
        return f"deletes the lock {lock}"
    holds_fences = os.path.isdir(path) and is_inside(_fences_file(store), path)
    if holds_fences and (why := _fence_weakened(store, read_exact(_fences_file(store)) or "", "")):
        return why
    if os.path.isdir(path) and any(_runs_us(read_exact(os.path.join(path, name)) or "") for name in _COMMIT_HOOKS):
        return "deletes the commit hook"
    return "deletes the ledger" if is_inside(store.private, path) or is_inside(path, store.private) else None


def is_commit_hook(path: str) -> bool:
    name = os.path.basename(path).removesuffix(".legacy")
    return name in _COMMIT_HOOKS or name.lstrip(".").startswith("lefthook")


def _locked_adr(store: Store, path: str) -> str | None:
    """The id of one at a path, or below it."""
    from decisis.store.adrs.find import known_adrs

    locks = (adr for adr in known_adrs(store) if adr.locked and adr.in_force)
    return next((adr.id for adr in locks if is_inside(store.absolute(adr.path), path)), None)


def _fences_file(store: Store) -> str:
    from decisis.store.settings import Settings

    return os.path.realpath(store.absolute(Settings(store).layout.fences))


def _fence_weakened(store: Store, before: str, after: str) -> str | None:
    """The Markdown parser is loaded only for a file that may name a lock."""
    if "decision" not in before.lower():
        return None
    from decisis.guard.fences import fence_weakened

    return fence_weakened(store, before, after)


def _is_git_config(store: Store, path: str) -> bool:
    name = os.path.basename(path)
    return name in ("config", "config.worktree") and is_inside(path, store.git_common or store.memory)


def _hook_paths(config: str) -> list[str]:
    settings = ("".join(line.rpartition("]")[2].split()) for line in config.split("\n"))
    return [setting for setting in settings if setting.lower().startswith("hookspath")]


def _runs_us(text: str) -> bool:
    """Whether a hook script or configuration gets as far as running decisis."""
    for line in text.split("\n"):
        if line.rstrip() in ("exit", "exit 0"):
            return False
        if "decisis" in line and not line.lstrip().startswith("#"):
            return True
    return False


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))
