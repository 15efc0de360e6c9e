"""Whether the memory reaches teammates through git, and agents without crowding them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import INFO, WARNING, Finding, Fix, edit_command
from decisis.store.files import read_exact
from decisis.store.options import PERSIST_CONFIG
from decisis.store.project import MEMORY
from decisis.store.words import some

BUDGET = 24 * 1024
_RULES_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
_CURSOR_RULES = ".cursor/rules"
_SHARED = ("decisions.jsonl", "config.yaml", "enforcement.yaml", "decisis.toml", "roadmap.yaml")


def ignored_files(exam: Exam) -> Iterator[Finding]:
    papers, log = exam.papers, f"{MEMORY}/{_SHARED[0]}"
    shared = re.search(r"(?im)^git_shared: *true", read_exact(os.path.join(exam.store.memory, "config.yaml")) or "")
    names = [f"{MEMORY}/{name}" for name in _SHARED[: None if shared else 1]]
    names += [*_RULES_FILES, PERSIST_CONFIG, exam.layout.fences, *papers.documents, *papers.cards, *papers.plans]
    names += [adr.path for adr in papers.adrs]
    # Git refuses a path that goes through a link.
    real = [name for name in names if exam.exists(name) and exam.store.relative(exam.store.absolute(name)) == name]
    asked = "".join(f"{exam.prefix}{name}\0" for name in real)
    fields = exam.git("check-ignore", "--verbose", "-z", "--stdin", stdin=asked, allowed=(0, 1)).split("\0")
    by_rule: dict[tuple[str, int, str], list[str]] = {}
    for source, line, pattern, path in zip(*(fields[start::4] for start in range(4)), strict=False):
        name = path.removeprefix(exam.prefix)
        if name == log and not shared and not pattern.startswith("!"):
            private = "The decisions are private to this machine: git, teammates and CI do not have them."
            yield Finding(INFO, private, fix=Fix("decisis init --shared"))
        elif not pattern.startswith("!"):
            by_rule.setdefault((source, int(line), pattern), []).append(name)
    for (source, number, pattern), ignored in by_rule.items():
        file = os.path.relpath(os.path.join(exam.store.checkout or "", source), exam.store.root).replace(os.sep, "/")
        message = f"Git ignores {some(ignored)}, by `{pattern}` in {file}, so teammates and CI will not have it."
        yield Finding(WARNING, message, ignored[0], fix=Fix(edit_command(file, number)))


def context_budget(exam: Exam) -> Iterator[Finding]:
    store = exam.store
    folder = store.absolute(_CURSOR_RULES)
    rules = [f"{_CURSOR_RULES}/{name}" for name in (sorted(os.listdir(folder)) if os.path.isdir(folder) else ())]
    present = [name for name in (*rules, *_RULES_FILES[::-1]) if os.path.isfile(store.absolute(name))]
    files = {os.path.realpath(store.absolute(name)): name for name in present if _always_loaded(exam, name)}
    sizes = {name: os.path.getsize(path) for path, name in files.items()}
    if sum(sizes.values()) <= BUDGET:
        notes, layout = exam.papers.notes, exam.layout
        always = (lesson["text"] for lesson in notes["lessons"] if lesson["always"])
        sizes[layout.documents["lessons"]] = len("\n".join(always).encode())
        sizes[layout.fences] = len("\n".join(fence["why"] for fence in notes["fences"]).encode())
    if (total := sum(sizes.values())) > BUDGET:
        largest = sorted(filter(sizes.get, sizes), key=lambda name: -sizes[name])
        parts = some([f"{name} {sizes[name]:,}" for name in largest], 4)
        message = (
            f"What is meant for every session takes {total:,} bytes, over {BUDGET:,} ({parts}); move detail to cards."
        )
        yield Finding(WARNING, message, largest[0], 1)


def _always_loaded(exam: Exam, name: str) -> bool:
    return name in _RULES_FILES or bool(
        re.search(r"(?im)^alwaysApply: *true", read_exact(exam.store.absolute(name)) or "")
    )
