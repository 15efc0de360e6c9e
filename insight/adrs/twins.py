"""Keeping a citation such as `ADR-0005` on the record that it meant, once a merge has brought a second number 5."""

from __future__ import annotations

import re

from decisis.insight.adrs.numbers import clashes
from decisis.store.adrs.find import all_adrs
from decisis.store.adrs.names import Name
from decisis.store.adrs.page import Page
from decisis.store.files import read_source
from decisis.store.git import git
from decisis.store.markdown import editing
from decisis.store.notes.listing import note_files
from decisis.store.project import Store
from decisis.store.settings import Settings

_ADDED = ("--name-only", "-z", "--diff-filter=A")
_ONE_REBASE_SECONDS = 10


def pin_citations(store: Store) -> list[str]:
    """Write each bare number out as its record's name, where git can tell which that was. Returns what to report."""
    adrs, said = all_adrs(store), list[str]()
    names = [Name(adr.path) for adr in adrs]
    slots = [(name.folder, name.number) for name in names if name.digits]
    if not store.checkout or len(set(slots)) == len(slots):
        return []
    for clash in (clash for clash in clashes(store) if not clash.branch):
        twins = [adr.path for adr in adrs if adr.number == clash.number]
        citing = [*note_files(store, Settings(store).layout), *(adr.path for adr in adrs if adr.path not in twins)]
        said += filter(None, (_pin(store, name, clash.number, twins) for name in citing))
        said.append(f"{clash.message} Both hold; `decisis adr renumber {clash.path}` gives it the next free one.")
    return said


def _pin(store: Store, name: str, number: int, twins: list[str]) -> str:
    # What is followed by its slug, or is a link's label, says which it means.
    bare = re.compile(rf"(?i)(?<![\w/-])ADR[- ]?0*{number}(?![\w-]|\.\w|[^\[\]]*\]\()")
    text = read_source(store.absolute(name)) or ""
    lines = [n for n, line in enumerate(Page(name, text).prose, 1) if bare.search(line)] if bare.search(text) else []
    stems = {line: Name(path).stem for line in lines if (path := _meant(store, name, line, twins))}
    if not stems:
        return ""
    with editing(store, name) as draft:
        for line, stem in stems.items():
            cited = stem if stem.upper().startswith("ADR") else f"ADR-{stem}"
            draft.lines[line - 1] = bare.sub(cited.replace("\\", r"\\"), draft.lines[line - 1])
    return f"{name} now names the ADR {number} that it meant, since two have that number; commit the change."


def _meant(store: Store, name: str, line: int, twins: list[str]) -> str:
    """The one that the line's author had; "" where that cannot be told."""
    commit = (git(store, "blame", "--porcelain", f"-L{line},{line}", "--", name) or "")[:40]
    paths = [f":(literal){path}" for path in twins]
    if commit.strip("0"):
        had = _names(git(store, "ls-tree", "-z", "--name-only", commit, "--", *twins))
        had = _rebased_with(store, commit, paths) if had[1:] else had
    elif git(store, "rev-parse", "--verify", "--quiet", "REBASE_HEAD"):
        had = _names(git(store, "diff", "--cached", "--relative", *_ADDED, "--", *paths))
    else:
        had = []
    return had[0] if len(had) == 1 else ""


def _rebased_with(store: Store, commit: str, paths: list[str]) -> list[str]:
    """After a rebase the author seems to have had both. Their own was written again at the same time as the line."""
    added = git(store, "log", "-1", "--relative", "--format=%ct", *_ADDED, commit, "--", *paths)
    written = git(store, "log", "-1", "--format=%ct", commit)
    if not (added and written):
        return []
    moment, *names = _names(added)
    return names if int(written) - int(moment) <= _ONE_REBASE_SECONDS else []


def _names(output: str | None) -> list[str]:
    return [name.strip("\n") for name in (output or "").split("\0") if name.strip()]
