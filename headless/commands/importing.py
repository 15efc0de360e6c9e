"""Bringing in what another machine or another tool has kept."""

import os
import pkgutil
from dataclasses import asdict
from typing import NamedTuple

import click

from decisis.headless.commands.output import here, here_or_new, json_option, progress, report, say, warn, yes_option
from decisis.headless.commands.person import confirm_person, current_actor
from decisis.store.errors import Invalid, NotFound
from decisis.store.project import Store
from decisis.store.words import counted, printable


class Source(NamedTuple):
    """A kind of thing that can be imported. Its functions are named, so that none is loaded for `--help`."""

    name: str
    what: str
    find: str  # (path) -> the file or folder to read, or None
    run: str  # (store, that file or folder, progress) -> insight.imports.intake.Outcome


SOURCES = [
    Source(
        "causadb",
        "a CausaDB ledger (.causadb, its parent or ledger.log)",
        "decisis.insight.imports.causadb.run:find_causadb",
        "decisis.insight.imports.causadb.run:import_causadb",
    ),
    Source(
        "codevira",
        "a project for which Codevira keeps a roadmap under the home folder, or that roadmap.yaml",
        "decisis.insight.memory.from_codevira:find_roadmap",
        "decisis.insight.memory.from_codevira:import_codevira",
    ),
]
_ACCEPTED = "; or ".join(["an archive from `decisis export FILE`", *(source.what for source in SOURCES)])


@click.command("import", epilog=f"PATH may be {_ACCEPTED}.")
@click.argument("path", required=False)
@click.option("-n", "--dry-run", is_flag=True, help="Check an archive and show what it would change.")
@yes_option
@json_option
def import_(path: str | None, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Import a memory that `decisis export` wrote, or another tool's records.

    Without PATH it looks in the project's root. Running it again adds only what is new, and nothing that is imported
    authorises anything.
    """
    from decisis.insight.archive.container import is_archive

    if not os.path.exists(path := path or here().root):
        raise NotFound(f"There is no file or folder {path}; check the path.")
    if is_archive(path):
        _import_archive(path, dry_run, yes, as_json)
        return
    found = [(source, place) for source in SOURCES if (place := pkgutil.resolve_name(source.find)(path))]
    if not found:
        raise NotFound(f"{path} holds nothing to import; give {_ACCEPTED}.")
    if dry_run:
        raise click.UsageError("--dry-run is for an archive from `decisis export FILE`.")
    _import_sources(here(), found, as_json)


def _import_archive(path: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    from decisis.insight.archive.unpacking import import_memory

    def confirm(loosens: list[str]) -> None:
        click.echo(printable("\n".join(f"This import {how}." for how in loosens)), err=True)
        confirm_person("Import it all the same?", yes)

    store = here_or_new()
    if store.root == os.path.realpath(os.path.expanduser("~")):
        raise Invalid("The home folder cannot be a project; run `decisis import` in the project's own folder.")
    done = import_memory(store, path, current_actor(), progress, confirm=None if dry_run else confirm)
    progress("")
    warn(done.warnings)
    if as_json:
        report({"source": "archive", "path": path, "root": store.root, "dry_run": dry_run, **asdict(done)})
        return
    counts = {"decision": done.decisions, "Inbox item": done.inbox, "event": done.events}
    counts |= {"new file": len(done.created), "merged file": len(done.merged)}
    news = ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "nothing new"
    say(f"{'Would import' if dry_run else 'Imported'} into {store.root}: {news}.", bold=True)
    for name in done.beside:
        say(f"  {name.rsplit('.', 2)[0]} differs here. The archive's {'would be' if dry_run else 'is'} in {name}.")
    if dry_run:
        for how in done.loosens:
            say(f"  It {how}, which needs a person's yes.")
    elif done.created:
        say("`decisis hooks install` and `decisis setup` connect git and your agents on this machine.")


def _import_sources(store: Store, found: list[tuple[Source, str]], as_json: bool) -> None:
    results, failures = [], list[str]()
    for source, place in found:
        outcome = pkgutil.resolve_name(source.run)(store, place, lambda stage, done, _: progress(f"{stage}: {done:,}"))
        progress("")
        warn(outcome.problems)
        results.append({"source": source.name, "path": place, **outcome.data()})
        failures += filter(None, [outcome.failure])
        if not as_json:
            say(f"Imported from {place}: {outcome.summary}.")
            if outcome.facts.get("is_valid"):
                say("Its chain is intact. `decisis query` shows the events.")
    if as_json:
        report({**results[0], "also": results[1:]})
    if failures:
        raise Invalid(failures[0])
