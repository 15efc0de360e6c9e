"""Bringing in what Codevira keeps outside the repository's memory: its live roadmap, working notes and preferences."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import sqlite3
from collections import Counter
from pathlib import Path

from decisis.insight.imports.intake import Outcome, Progress, silent
from decisis.insight.memory.preferences import keep_preferences
from decisis.insight.roadmap import adopt_phases
from decisis.store import log
from decisis.store.errors import Invalid
from decisis.store.fold import fold
from decisis.store.ledger import Actor
from decisis.store.project import MEMORY, Store
from decisis.store.records import Records
from decisis.store.roadmap import FILE, Roadmap, read_roadmap
from decisis.store.roadmap_file import read_values

_IMPORTER = Actor("codevira")


def codevira_home() -> str:
    return os.environ.get("CODEVIRA_HOME") or os.path.expanduser(os.path.join("~", ".codevira"))


def find_roadmap(path: str) -> str | None:
    """A YAML file itself, or for a project the live copy, whose folder ends in the start of its path's SHA-256."""
    if os.path.isfile(path):
        return path if path.lower().endswith((".yaml", ".yml")) else None
    root = os.path.realpath(path).removesuffix(os.sep + MEMORY)
    suffix = hashlib.sha256(os.fsencode(root)).hexdigest()[:8]
    live = glob.glob(os.path.join(glob.escape(codevira_home()), "projects", f"*_{suffix}", FILE))
    return next((name for name in [*live, os.path.join(path, FILE)] if os.path.isfile(name)), None)


def has_live_roadmap(store: Store) -> bool:
    """Whether the project still holds Codevira's stub, while the copy under the home folder has moved on."""
    own = read_roadmap(store).phases
    if len(own) != 1 or "open_changesets" not in own[0].fields or not (path := find_roadmap(store.root)):
        return False
    with contextlib.suppress(Invalid):
        return [fields for _, fields, _ in read_values(path)["phases"]] != [own[0].fields]
    return False


def import_codevira(store: Store, roadmap: str, progress: Progress = silent) -> Outcome:
    theirs = Roadmap({"project": "", "version": "", **read_values(roadmap)})
    problems = list(theirs.problems)
    added = {
        "phase": adopt_phases(store, _IMPORTER, theirs.phases),
        "working note": import_working_notes(store),
        "preference": _import_preferences(store, problems),
    }
    return Outcome(+Counter(added), problems, noun="record")


def import_working_notes(store: Store) -> int:
    """Codevira keeps them in the cache, which decisis feels free to delete."""
    lines = log.read_log(os.path.join(store.cache, "working.jsonl"))[0]
    gone = {line["id"] for line in lines if line.get("_promoted_to") or line.get("_evicted")}
    notes = [note.public() for note, _ in fold(lines) if note.id not in gone]
    if not notes:
        return 0
    with Records(store, "working").writing(_IMPORTER) as working:
        known = {note.get("imported") for note in working.all()}
        fresh = [note for note in notes if f"{note['id']} {note.get('ts')}" not in known]
        for note in fresh:
            name = note.pop("id")
            working.add({**note, "imported": f"{name} {note.get('ts')}"})
    return len(fresh)


def _import_preferences(store: Store, problems: list[str]) -> int:
    path = Path(codevira_home(), "global.db").absolute()
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            rows = [dict(row) for row in db.execute("SELECT * FROM global_preferences")]
    except sqlite3.OperationalError:
        return 0  # only some of its versions have the table
    except sqlite3.DatabaseError as error:
        problems.append(f"{path} is damaged ({error}), so no preference was imported; restore it and import again.")
        return 0
    kept = ("category", "signal", "example", "frequency", "updated_at")
    given = [{key: row[key] for key in kept if key in row} for row in rows if row.get("signal")]
    return len(keep_preferences(store, _IMPORTER, given, distilled=False)) if given else 0
