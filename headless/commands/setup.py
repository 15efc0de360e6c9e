"""Connecting agent clients to a project, and undoing that."""

import json
import os
import sys

import click

from decisis.headless.commands.output import here, json_option, say
from decisis.headless.commands.person import confirm_person
from decisis.headless.githooks.install import remove_with_untrack
from decisis.headless.setup import catalog, install, remove
from decisis.headless.setup.changes import Change
from decisis.headless.setup.reset import delete, reset_memory
from decisis.store.agents_md import update_agents_md
from decisis.store.errors import Invalid
from decisis.store.indexer import open_index
from decisis.store.project import CACHE, Store, find_store
from decisis.store.words import printable

_yes = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


@click.command()
@_yes
@click.option(
    "--client",
    "clients",
    multiple=True,
    type=click.Choice(list(catalog.CLIENTS)),
    help="A client to connect; may be repeated. The default is every one that is installed.",
)
@_dry_run
@json_option
def setup(yes: bool, clients: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
    """Connect coding agents to this project: hooks and the MCP server."""
    store = here()
    names = list(dict.fromkeys(clients)) or catalog.detect()
    if not names:
        raise Invalid(f"No coding agent was found here; name yours with --client ({', '.join(catalog.CLIENTS)}).")
    _connect(store, names, ask=not yes, dry_run=dry_run, as_json=as_json)


def offer_setup(store: Store) -> None:
    """Ask whether to connect the installed clients, as the last step of `init`."""
    names = catalog.detect()
    if not names:
        say("No coding agent was found here. Connect one with `decisis setup --client NAME`.")
    elif not sys.stdin.isatty():
        say(f"Run `decisis setup` to connect {_titles(names)}.")
    else:
        _connect(store, names, ask=True, dry_run=False, as_json=False)


@click.command()
@_yes
@json_option
def untrack(yes: bool, as_json: bool) -> None:
    """Take this project out of agents' settings and git hooks. Its memory stays."""
    root = _project_here() or here().root
    confirm_person(f"Remove the decisis hooks and MCP entries of {root}?", yes)
    changes = remove_with_untrack([root]) + remove.untrack_project(root)
    notes = [
        f"{path} serves every project, so its entries stay until `decisis uninstall`." for path in remove.user_entries()
    ]
    _report_removal([root], changes, [*notes, "The memory is kept."], as_json)


@click.command()
@_yes
@json_option
def uninstall(yes: bool, as_json: bool) -> None:
    """Take every project out of agents' settings and git hooks. All memory stays."""
    roots = list(dict.fromkeys(filter(None, [*remove.connected_projects(), _project_here()])))
    confirm_person(f"Remove the decisis hooks and MCP entries of every project ({len(roots)} known)?", yes)
    notes = ["All memory is kept. Remove the program itself with the tool that installed it."]
    _report_removal(roots, remove_with_untrack(roots) + remove.uninstall_everywhere(roots), notes, as_json)


@click.command()
@click.option("--ghosts", is_flag=True, help="Instead, sweep the entries of projects whose folder is gone.")
@_yes
@_dry_run
@json_option
def clean(ghosts: bool, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Delete this project's cache, which is rebuilt when next needed."""
    if not ghosts:
        store = here()
        cache = store.absolute(CACHE)
        for folder in () if dry_run else (cache, store.cache):  # they differ where the first was set aside
            delete(folder)
        done = f"{'Would delete' if dry_run else 'Deleted'} {cache}."
        say(json.dumps({"cache": cache, "dry_run": dry_run}) if as_json else done)
        return
    roots = remove.ghosts()
    # A folder on a drive that is not mounted looks gone too.
    if roots and not (yes or dry_run) and sys.stdin.isatty():
        click.confirm(f"Forget {', '.join(roots)}?", abort=True, err=True)
    changes = [] if dry_run else [change for root in roots for change in remove.untrack_project(root)]
    notes = [f"{'Would forget' if dry_run else 'Forgot'} {root}, which is gone." for root in roots]
    _report_removal(roots, changes, notes or ["Every known project is still there."], as_json)


@click.command()
@_yes
@json_option
def reset(yes: bool, as_json: bool) -> None:
    """Empty this project's memory and ledger, after backing them up."""
    store = here()
    confirm_person(f"Back up and then empty the memory of {store.root}, locks included?", yes)
    backup = reset_memory(store)
    with open_index(store) as index:
        update_agents_md(index, emptied=True)
    say(json.dumps({"backup": backup}) if as_json else f"The memory is empty. Its backup is in {backup}")


def _connect(store: Store, names: list[str], *, ask: bool, dry_run: bool, as_json: bool) -> None:
    changes = install.plan_setup(store, names)
    asks = ask and not dry_run and any(change.action in ("create", "update") for change in changes)
    if asks:
        _list(store.root, changes, err=True)
        if not _agrees(f"Connect {_titles(names)} with these changes?"):
            click.echo("Nothing was changed. `decisis setup` offers this again.", err=True)
            return
    if not dry_run:
        install.apply_setup(store, changes)
    trust = {name: catalog.CLIENTS[name].trust for name in names}
    notes = install.cautions(store, changes)
    if as_json:
        report = {"clients": names, "dry_run": dry_run, "files": _files(changes), "trust": trust, "notes": notes}
        say(json.dumps(report))
    else:
        _list(store.root, [] if asks else changes)
        say("Dry run: nothing was changed. Afterwards:" if dry_run else "Left for you to do:")
        for line in [*(f"{catalog.CLIENTS[name].title}: {step}" for name, step in trust.items()), *notes]:
            say(f"  {line}")
    _raise_problems(changes)


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question, default=True, err=True)
    except click.Abort:
        raise Invalid("Setup got no answer, so nothing was changed; pass -y to go ahead without asking.") from None


def _project_here() -> str | None:
    """The project around the working folder, even if its memory has been deleted."""
    if store := find_store(os.getcwd()):
        return store.root
    around = [root for root in remove.connected_projects() if Store(root).relative(os.getcwd()) is not None]
    return max(around, key=len, default=None)


def _report_removal(roots: list[str], changes: list[Change], notes: list[str], as_json: bool) -> None:
    if as_json:
        say(json.dumps({"projects": roots, "files": _files(changes), "notes": notes}))
    else:
        _list(os.getcwd(), changes)
        say("\n".join(notes))
    _raise_problems(changes)


def _list(root: str, changes: list[Change], *, err: bool = False) -> None:
    for change in changes:
        hidden = "  (kept out of git)" if change.reach == "hidden" else ""
        click.echo(printable(f"{change.action:7}{install.shown(root, change.path)}{hidden}"), err=err)


def _files(changes: list[Change]) -> list[dict[str, str]]:
    return [{"path": change.path, "action": change.action} for change in changes]


def _raise_problems(changes: list[Change]) -> None:
    if problems := [change.problem for change in changes if change.problem]:
        raise Invalid("\n".join(dict.fromkeys(problems)))


def _titles(names: list[str]) -> str:
    return ", ".join(catalog.CLIENTS[name].title for name in names)
