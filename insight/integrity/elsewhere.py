"""Purged content outside the ledger: this clone's own notes lose it, and the project's files that hold it are named."""

from __future__ import annotations

import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from decisis.insight import coordination
from decisis.store import log
from decisis.store.files import Appender, read_exact
from decisis.store.formats import refuse_newer
from decisis.store.index import storable
from decisis.store.project import Store
from decisis.store.proposals import Proposal, proposals_file, reviewing, save_proposals, waiting_proposals
from decisis.store.records import Records

if TYPE_CHECKING:
    from decisis.insight.integrity.purge import Choice


def holds(value: object, text: str, *, keys: bool = False) -> bool:
    """`text` is case-folded."""
    if isinstance(value, dict):
        value = list(value.items() if keys else value.values())
    if isinstance(value, list | tuple):
        return any(holds(item, text, keys=keys) for item in value)
    return bool(text) and isinstance(value, str | int) and text in str(value).casefold()


def erase_elsewhere(store: Store, choice: Choice, revisions: set[tuple[str, int]]) -> None:
    """`revisions` names the shared documents' versions whose events were erased."""
    text, anywhere = choice.text.casefold(), not (choice.events or choice.until or choice.session or choice.path)
    coordination.erase_documents(
        store, lambda name, version, stored: (name, version) in revisions or (anywhere and _has(stored, text))
    )
    if not (choice.events or choice.until or choice.session):
        _drop_proposals(store, choice)
    if not (choice.events or choice.until or choice.path):
        _drop_records(Records(store, "working"), choice.session, text)
    if anywhere and text:
        _drop_records(Records(store, "preferences"), "", text)


def files_holding(store: Store, text: str) -> list[str]:
    """The project's memory is the team's, and may be committed, so a person edits it. So too the backups of it."""
    folders = [Path(store.memory), *Path(store.private, "backups").glob("*/memory")]
    files = (path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file())
    own = Path(store.private)
    files = (path for path in files if own not in path.parents or own / "backups" in path.parents)
    return [str(path) for path in files if _has(read_exact(str(path)) or "", text.casefold())] if text else []


def _has(stored: str, text: str) -> bool:
    """In a file that may be JSON, which escapes some characters. No text stands for any."""
    unescaped = re.sub(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/nrt])+', lambda found: json.loads(f'"{found[0]}"'), stored)
    return text in stored.casefold() or text in unescaped.casefold()


def _drop_records(records: Records, session: str, text: str) -> None:
    """With their amendments."""
    if not os.path.exists(records.path):
        return
    with Appender(records.path) as file:
        lines, problems = log.read_log(records.path)
        refuse_newer(problems)
        chosen = (line for line in lines if session in ("", line.get("session_id")) and (not text or holds(line, text)))
        if going := {line["id"] for line in chosen}:
            file.replace("".join(f"{storable(log.dump(line))}\n" for line in lines if line["id"] not in going))


def _drop_proposals(store: Store, choice: Choice) -> None:
    """They quote code and commits. `adopt` makes them again from whatever the project still holds."""

    def is_chosen(proposal: Proposal) -> bool:
        inside = any(f"{each.path}/".startswith(f"{choice.path}/") for each in proposal.evidence)
        breaks = (line for check in proposal.checks for line in check.breaks)
        quoted = any(line.startswith((f"{choice.path}/", f"{choice.path}:")) for line in breaks)
        said = not choice.text or holds(asdict(proposal), choice.text.casefold())
        return (inside or quoted or not choice.path) and said

    if os.path.exists(proposals_file(store)):
        with reviewing(store):
            save_proposals(store, [proposal for proposal in waiting_proposals(store) if not is_chosen(proposal)])
