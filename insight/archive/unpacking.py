"""Taking an archive in. All of it is checked before the first write, and a second run finishes an interrupted one."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.insight.archive import carried
from decisis.insight.archive.container import damaged, not_memory, unpacked
from decisis.insight.archive.inventory import LEDGER, OWN, PRIVATE, PROJECT, Inventory, path_of
from decisis.insight.archive.plan import LOG, Plan, Step
from decisis.insight.sharing.folders import take_folder
from decisis.insight.sharing.intake import Taken
from decisis.store import log
from decisis.store.agents_md import update_agents_md
from decisis.store.chains import Chain
from decisis.store.create import create_store
from decisis.store.errors import Invalid, Stale
from decisis.store.files import read_exact, replace_text
from decisis.store.formats import refuse_newer
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Ledger
from decisis.store.peer_files import write_peer_files
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.readable import readable
from decisis.store.tracked import TrackedLog

if TYPE_CHECKING:
    from decisis.store.ledger import Event

_LINES_IN_EVENT = 50


@dataclass
class Imported:
    """Files are named as the project has them. `beside` are the archive's copies of those that could not be merged."""

    decisions: int = 0
    created: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)
    inbox: int = 0
    events: int = 0
    ledgers: list[Taken] = field(default_factory=list)
    loosens: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def import_memory(
    store: Store, path: str, actor: Actor, progress: Progress, *, confirm: Callable[[list[str]], None] | None
) -> Imported:
    """`confirm` is shown what would be loosened, and raises unless a person agrees. Without it nothing is written."""
    with unpacked(path, progress) as (folder, names):
        source, files, chains = _sorted_out(path, folder, names)
        progress("Comparing it with the memory here")
        plan = Plan(store, folder, files, source, by_person=actor.person)
        try:
            events = carried.new_events(store, source.store, read_exact(str(folder / carried.NAME)) or "")
        except ValueError as error:
            raise damaged(path, "an Inbox item or a journal entry cannot be read") from error
        # Checking a chain needs room to work in, and a project without a private folder is to get none from that.
        bench = store if os.path.isdir(store.private) else Chain(store, "", str(folder / "bench"))
        done = _outcome(plan, events, [_taken(path, bench, chain, progress, dry_run=True) for chain in chains])
        if confirm is None:
            return done
        if done.loosens:
            progress("")
            confirm(done.loosens)
        _write(plan, progress)
        done.ledgers = [_taken(path, store, chain, progress, dry_run=False) for chain in chains]
        if events:
            carried.add_events(store, events)
    progress("Indexing the decisions")
    with open_index(store) as index:
        write_peer_files(index)
        done.warnings = update_agents_md(index) + index.problems
    return done


def _sorted_out(path: str, folder: Path, names: list[str]) -> tuple[Inventory, list[str], list[str]]:
    """The archive's project, the files to merge, and the folder of each chain."""
    chained = {name for name in names if name.startswith(LEDGER) and name.count("/") == 2}
    files = [name for name in names if name not in chained and name != carried.NAME]
    # Its settings are read next, and would be taken from a cache that it brought.
    for name in files:
        if not name.startswith((PROJECT, PRIVATE)) or "/.codevira-cache/" in name.lower():
            raise not_memory(path, name)
    os.makedirs(folder / OWN, exist_ok=True)
    source = Inventory(readable(Store(folder / PROJECT)))
    for name in files:
        if not source.holds(name):
            raise not_memory(path, name)
        if name.endswith(".jsonl"):
            refuse_newer(log.read_log(str(folder / name))[1])
    return source, files, sorted({str((folder / name).parent) for name in chained})


def _taken(path: str, store: Store, chain: str, progress: Progress, *, dry_run: bool) -> Taken:
    taken = take_folder(store, chain, progress, dry_run=dry_run)
    if taken.status == "refused":
        raise Invalid(f"{path} was refused. {taken.reason}")
    return taken


def _outcome(plan: Plan, events: list[Event], ledgers: list[Taken]) -> Imported:
    def shown(name: str) -> str:
        return plan.store.shown(path_of(plan.store, name))

    done = Imported(ledgers=ledgers, events=sum(taken.added for taken in ledgers), loosens=plan.loosenings())
    done.inbox = sum(event["kind"] != "chronicle" for event in events)
    for step in plan.steps:
        if step.text is not None or step.rows:
            (done.created if step.before is None else done.merged).append(shown(step.name))
        if step.beside is not None:
            done.beside.append(shown(step.beside_name))
        if step.name == LOG:
            done.decisions = sum(not line.get("_amendment_to_id") for line in _new_lines(step))
    return done


def _write(plan: Plan, progress: Progress) -> None:
    store = plan.store
    # A successor is on disk before the log says what it replaces.
    for step in sorted(plan.steps, key=lambda step: step.name == LOG):
        progress(f"Writing {step.name}")
        path = path_of(store, step.name)
        if step.rows:
            with TrackedLog(store, path) as file:
                file.append(step.rows)
        elif step.text is not None:
            if read_exact(path) != step.before:
                raise Stale(f"{path} changed during the import; run it again to finish.")
            replace_text(path, step.text)
        if step.beside is not None:
            replace_text(path_of(store, step.beside_name), step.beside)
        if step.name == LOG and (lines := _new_lines(step)):
            _keep_copy(store, lines)
    if plan.is_new:
        create_store(store, shared=False)


def _new_lines(step: Step) -> list[log.Line]:
    return log.parse_log("\n".join(step.rows) if step.text is None else step.text)[0]


def _keep_copy(store: Store, lines: list[log.Line]) -> None:
    """In the ledger, from which `init` and `sync --restore` bring a lost log back."""
    with Ledger(store) as ledger:
        for start in range(0, len(lines), _LINES_IN_EVENT):
            some = lines[start : start + _LINES_IN_EVENT]
            data = {"decisions": list(dict.fromkeys(str(line["id"]) for line in some)), "imported": "archive"}
            ledger.append("decision", Actor("import"), data, {"lines": some})
