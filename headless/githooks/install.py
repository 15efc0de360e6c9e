"""Installing and removing the git hooks of a project. One set serves every project of a repository."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from decisis.headless.commands.person import agent_shell
from decisis.headless.githooks import gates, lefthook, scripts
from decisis.headless.githooks.launcher import HOOKS, Launchers
from decisis.headless.githooks.layout import Layout, Site
from decisis.headless.setup import privacy, projects
from decisis.headless.setup.changes import Change
from decisis.store.errors import DecisisError, Invalid
from decisis.store.git import git_prefix
from decisis.store.project import Store

# What the pre-commit framework and lefthook rename a hook to when they are installed after it.
_RENAMED = ("", ".legacy", ".old")


@dataclass
class Outcome:
    """`files` maps each file that changed to "create", "update", "wrap", "restore" or "delete"."""

    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def did(self, path: str, action: str) -> None:
        if action != "keep":
            self.files.setdefault(path, action)


def install_hooks(store: Store, *, global_folder: bool = True) -> Outcome:
    """Without `global_folder`, refuse to write into a hooks folder that other repositories may share."""
    layout, outcome = Layout(store), Outcome()
    if os.path.exists(layout.folder) and not os.path.isdir(layout.folder):
        raise Invalid(f"core.hooksPath is {layout.folder}, which turns git's hooks off; unset it to check commits.")
    if layout.is_global:
        shared = f"Git's hooks are in {layout.folder}, which other repositories may share"
        if not global_folder:
            raise Invalid(f"{shared}; run `decisis hooks install` to add decisis there.")
        outcome.notes.append(f"{shared}. The line added there does nothing in them.")
    launchers = Launchers(layout.git_common)
    launchers.write()
    launchers.switch(git_prefix(store), on=True)
    for hook in HOOKS:
        for site in layout.sites(hook):
            try:
                outcome.did(site.path, _add(store, site, hook))
            except Invalid as error:
                outcome.problems.append(str(error))
    outcome.notes += _notes(store, outcome.files)
    try:
        projects.remember(store.root)
    except OSError as error:
        outcome.notes.append(f"`decisis uninstall` will find this project only from within it ({error.strerror}).")
    return outcome


def remove_hooks(store: Store) -> Outcome:
    outcome = Outcome()
    if not (store.git_common and os.path.isdir(store.root)):
        return outcome
    layout, launchers, prefix = Layout(store), Launchers(store.git_common), git_prefix(store)
    others = [name for name, on in launchers.projects.items() if on and name != prefix]
    if others := [name or "." for name in others if os.path.isdir(os.path.join(layout.checkout, name))]:
        launchers.switch(prefix, on=False)
        outcome.notes.append(f"The git hooks now pass over this project, and stay for {', '.join(others)}.")
        return outcome
    launchers.delete()
    gates.agree(store, [])
    # core.hooksPath may have been set since the hooks were installed.
    folders = [layout.folder, layout.husky, os.path.realpath(os.path.join(layout.git_common, "hooks"))]
    if layout.is_global and _used_elsewhere(layout):
        outcome.notes.append(f"{layout.folder} keeps its decisis lines, which other repositories still use.")
        folders.remove(layout.folder)
    for path in (os.path.join(folder, hook) for folder in dict.fromkeys(folders) for hook in HOOKS):
        for ending in _RENAMED:
            written_at = path + ending if os.path.lexists(scripts.aside(path + ending)) else path
            outcome.did(path + ending, scripts.remove_line(path + ending, written_at))
    if local := lefthook.local_config(layout.checkout):
        outcome.did(local, lefthook.remove_commands(local))
        privacy.unhide(store, local)
    return outcome


def install_with_init(store: Store, unseen: list[gates.Gate]) -> tuple[list[str], list[str]]:
    """What to say, and warnings: a project is of use without its hooks. `unseen` get no consent."""
    if not store.checkout:
        return [], []
    try:
        outcome = install_hooks(store, global_folder=False)
    except (DecisisError, OSError) as error:
        return [], [f"The git hooks were not installed. {error}"]
    done = f"{'Installed' if outcome.files else 'Kept'} the git hooks that check each commit (`decisis hooks status`)."
    consent = settle_gates(store, gates.configured(store), by_person=not agent_shell(), unseen=unseen)
    return [*([] if outcome.problems else [done]), *outcome.notes, *consent], outcome.problems


def settle_gates(
    store: Store, wanted: list[gates.Gate], *, by_person: bool, unseen: Collection[gates.Gate] = ()
) -> list[str]:
    """Record a person's consent to the project's commands, and return a line that shows each."""
    if by_person:
        gates.agree(store, [gate for gate in wanted if gate not in unseen])
    known = gates.agreed(store)
    waits = "Waits for a person's `decisis hooks sync`, to run"
    return [f"{'Runs' if gate in known else waits} {gates.described(gate)}" for gate in wanted]


def remove_with_untrack(roots: list[str]) -> list[Change]:
    """What was done, in the terms in which setup reports. One project's failure does not hold up the rest."""
    changes = []
    for root in roots:
        try:
            files = remove_hooks(Store(root)).files
        except (DecisisError, OSError) as error:
            changes.append(Change(root, problem=f"The git hooks of {root} were left. {error}"))
        else:
            # These are reported and never applied, so their texts need only tell a deletion from an update.
            changes += [Change(path, "old", None if action == "delete" else "new") for path, action in files.items()]
    return changes


def _add(store: Store, site: Site, hook: str) -> str:
    if site.manager != "lefthook":
        return scripts.add_line(site.path, hook, sourced=site.manager == "husky")
    action = lefthook.add_command(site.path, hook)
    if action == "create" and privacy.reach(store, site.path, personal=True) == "hidden":
        privacy.hide(store, site.path)
    return action


def _notes(store: Store, files: dict[str, str]) -> list[str]:
    wrapped = [path for path, action in files.items() if action == "wrap"]
    notes = [f"The hook that was at {path} still runs, from {scripts.aside(path)}." for path in wrapped]
    checkout = Store(store.checkout or store.root)
    names = [checkout.relative(path) for path in [*files, *map(scripts.aside, wrapped)]]
    inside = [name for name in names if name and not name.startswith(".git/")]
    if visible := [
        name for name in inside if privacy.reach(checkout, checkout.absolute(name), personal=False) == "shared"
    ]:
        notes.append(f"Commit {', '.join(visible)}: the added line does nothing for a teammate without decisis.")
    return notes


def _used_elsewhere(layout: Layout) -> bool:
    stores = [Store(root) for root in projects.known() if os.path.isdir(root)]
    return any(
        Launchers(store.git_common).has(HOOKS[0]) and Layout(store).folder == layout.folder
        for store in stores
        if store.git_common
    )
