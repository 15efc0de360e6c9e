"""The project that is bound, its settings, its log, and what is derived from the log."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from decisis.insight.doctor import storage
from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, INFO, WARNING, Finding, Fix, NotEvaluated, word
from decisis.store.agents_md import BLOCK, has_codevira_block, lists_decisions, render_block
from decisis.store.files import read_exact, read_source, stamp
from decisis.store.index import FILE, open_fresh
from decisis.store.log import read_log
from decisis.store.options import OPTIONS, PERSIST_CONFIG
from decisis.store.places import link_out
from decisis.store.project import Store
from decisis.store.tracked import settle_log

_SETTINGS = ("enforcement.yaml", "decisis.toml")
_LESSER_LOGS = "sessions skills reflections pending_conflicts learned_rules working preferences".split()
_PERSIST_NEEDS = "version templateVersion aiTools docsDir featuresDir modulesDir adrDir".split()
_PERSIST_ALSO_TAKES = ("memoryProfile", "mode", "writePolicy")


def project(exam: Exam) -> Iterator[Finding]:
    store = exam.store
    yield from (finding for part in (storage.misplaced, storage.unwritable, storage.held) for finding in part(exam))
    if store.checkout and not store.git_common:
        moved = "This worktree's link to its repository is broken, so git and the ledger cannot be reached."
        yield Finding(WARNING, moved, fix=Fix("git worktree repair"))
    borrowed = "" if store.relative(store.memory) else f", with the memory of {os.path.dirname(store.memory)}"
    yield Finding(
        INFO, f"Bound to {store.root}{borrowed}{'' if store.checkout else ', which is in no git repository'}."
    )


def config(exam: Exam) -> Iterator[Finding]:
    files = {name: exam.in_memory(name) for name in _SETTINGS} | {PERSIST_CONFIG: PERSIST_CONFIG}
    for problem in exam.settings.problems:
        path = next((path for name, path in files.items() if problem.startswith(name)), "")
        yield Finding(ERROR, problem, path, line_in(problem))
    layout = exam.layout
    for folder in dict.fromkeys((layout.docs, layout.adrs, layout.features, layout.modules)):
        if exam.store.relative(exam.store.absolute(folder)) is None:
            outside = f"{folder} is a link that leads out of the project, so it is not read; make it a folder."
            yield Finding(ERROR if layout.has_documents else WARNING, outside, files["decisis.toml"])
    stamps = [stamp(os.path.join(exam.store.root, files[name])) for name in ("decisis.toml", PERSIST_CONFIG)]
    for message, path, line in exam.remembered("keys", stamps, lambda: _odd_keys(exam, files["decisis.toml"])):
        yield Finding(WARNING, message, path, line)


def log(exam: Exam) -> Iterator[Finding]:
    store, path = exam.store, exam.in_memory("decisions.jsonl")
    if link_out(store.log) or (os.path.lexists(store.log) and not os.path.isfile(store.log)):
        raise NotEvaluated("The log is no file of the project, so none of its decisions is in force.")
    for problem in exam.index.problems:
        fix = None
        if "conflict marker" in problem:
            effect = "Delete the conflict markers from the log, and keep the lines of both sides."
            fix = Fix("decisis doctor --fix", effect, lambda _: settle_log(store.log), safe=True)
        elif "is missing" in problem:
            effect = "Bring back the decisions that the ledger holds."
            fix = Fix("decisis sync --restore", effect, lambda _: _restore(store), safe=True)
        elif not problem.startswith("decisions.jsonl"):
            continue  # an ADR's, which `syntax` reports
        # A crash can tear a line, here or at a teammate's, and that is no fault of the change being committed.
        torn = exam.committing and "is not JSON" in problem
        yield Finding(WARNING if torn else ERROR, problem, path, line_in(problem), fix)
    yield from _half_replaced(exam)
    for folder in (store.memory, store.private):
        for file in sorted(glob.glob(os.path.join(glob.escape(folder), "*.jsonl"))):
            name = os.path.basename(file)
            if name.removesuffix(".jsonl") in _LESSER_LOGS and os.path.isfile(file) and not link_out(file):
                problems = exam.remembered(name, stamp(file), partial(_problems, file))
                shown = store.relative(file) or file
                yield from (Finding(WARNING, problem, shown, line_in(problem)) for problem in problems)


def _problems(path: str) -> list[str]:
    return read_log(path)[1][:10]


def _half_replaced(exam: Exam) -> Iterator[Finding]:
    """Replacing a decision writes two lines, and a crash can leave only the first."""
    query = "SELECT id, json_extract(fields, '$.supersedes') AS old FROM decisions WHERE active AND source = '' AND old"
    pairs = exam.remembered(
        "replaced",
        stamp(exam.store.log),
        lambda: exam.index.rows(f"{query} IN (SELECT id FROM decisions WHERE active AND source = '')"),
    )
    for new, old in pairs:
        both = f"{new} says that it replaces {old}, but that was never recorded, so both are in force."
        yield Finding(WARNING, both, fix=Fix(f"decisis outdate {word(old)}"), record=("decision", old))


def index(exam: Exam) -> Iterator[Finding]:
    yield from storage.databases(exam)
    if not os.path.exists(os.path.join(exam.store.cache, FILE)):
        raise NotEvaluated("There is no index yet; the next command that searches builds it.")
    db = open_fresh(exam.store)
    if db is None:
        stale = "The index is stale or damaged, so hooks are slower and may find less for a prompt."
        yield Finding(WARNING, stale, fix=sync_fix(exam.store))
    else:
        db.close()


def agents_md(exam: Exam) -> Iterator[Finding]:
    store = exam.store
    if exam.settings.agents_md == "off":
        raise NotEvaluated('agents_md is "off" in decisis.toml.')
    if link_out(path := store.absolute("AGENTS.md")) or (os.path.lexists(path) and not os.path.isfile(path)):
        raise NotEvaluated("AGENTS.md is no file of the project.")
    text = (read_exact(path) or "").replace("\r\n", "\n")
    block = BLOCK.search(text)
    line = text.count("\n", 0, block.start()) + 1 if block else 0
    if has_codevira_block(store):
        yield Finding(INFO, "decisis does not keep Codevira's block current; delete it once you switch.", "AGENTS.md")
    if block and block[0] == render_block(exam.index, exam.settings):
        return
    if lists_decisions(text) and not exam.index.rows("SELECT 1 FROM decisions LIMIT 1"):
        theirs = "It lists decisions that this memory lacks; their author can share them."
        yield Finding(WARNING, theirs, "AGENTS.md", line, Fix("decisis init --shared"))
    else:
        state = "is out of date" if block else "is missing"
        yield Finding(WARNING, f"The block of decisions {state}.", "AGENTS.md", line, sync_fix(store))


def sync_fix(store: Store) -> Fix:
    def apply(_: object) -> None:
        from decisis.insight.sync import sync

        sync(store, judging=False)

    return Fix(
        "decisis sync", "Rebuild the index and the block in AGENTS.md, and store missing rules.", apply, safe=True
    )


def line_in(problem: str) -> int:
    """The line that one of the store's sentences names."""
    found = re.search(r"\bline (\d+)", problem)
    return int(found[1]) if found else 0


def _line_of(exam: Exam, path: str, key: str) -> int:
    text = read_source(os.path.join(exam.store.root, path)) or ""
    found = re.search(rf"""(?m)^[^#\n]*?(?<![\w-]){re.escape(key)}["']?\s*[:=]""", text)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def _odd_keys(exam: Exam, own: str) -> list[tuple[str, str, int]]:
    import tomllib
    from difflib import get_close_matches

    ours = [*OPTIONS, "format", "agents_md"]
    theirs = [*_PERSIST_NEEDS, *_PERSIST_ALSO_TAKES, *(name for name, _ in OPTIONS.values() if name)]
    found = []
    files: list[tuple[str, Callable[[str], Any], list[str]]] = [
        (own, tomllib.loads, ours),
        (PERSIST_CONFIG, json.loads, theirs),
    ]
    for path, loads, known in files[: 1 + exam.layout.from_persist]:
        try:
            document: Any = loads(read_source(os.path.join(exam.store.root, path)) or "")
        except (ValueError, RecursionError):
            continue  # missing, or among the settings' own problems
        keys = list(document) if isinstance(document, dict) else []
        refused = "" if path == own else " Persist OS refuses the whole file for it."
        for key in (key for key in keys if (key.lower() if path == own else key) not in known):
            guess = "".join(f"; did you mean {near}?" for near in get_close_matches(key, known, 1)) or "."
            found.append((f"{key} is no setting, and is ignored{guess}{refused}", path, _line_of(exam, path, key)))
        if path != own and keys and (lacking := [key for key in _PERSIST_NEEDS if key not in keys]):
            found.append((f"Persist OS also requires {', '.join(lacking)} here.", path, 1))
    return found


def _restore(store: Store) -> None:
    from decisis.store.create import restore_log

    restore_log(store)
