"""What `sync` does about merge conflicts in the roadmap, the ADRs and the notes."""

from __future__ import annotations

import glob
import os
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from decisis.insight.adrs.twins import pin_citations
from decisis.insight.roadmap_entries import next_number, put, renumber
from decisis.store.adrs.find import all_adrs, known_adrs
from decisis.store.adrs.page import Page
from decisis.store.decision import texts
from decisis.store.errors import Invalid, Stale
from decisis.store.files import Appender, read_exact, read_source, replace_text
from decisis.store.markdown import editing
from decisis.store.merge.markers import REMARK, UNPAIRED, marker_line, plain_text, remarks_in, saved_like
from decisis.store.merge.pages import merge_pages
from decisis.store.merge.versions import settled_text, unmerged
from decisis.store.notes.listing import note_files
from decisis.store.notes.reading import Problem
from decisis.store.project import MEMORY, Store
from decisis.store.roadmap import DISPUTED, read_roadmap, roadmap_path
from decisis.store.roadmap_file import changing
from decisis.store.roadmap_reading import settled_roadmap
from decisis.store.settings import Settings

if TYPE_CHECKING:
    from decisis.store.adrs.record import Adr


class Settled(NamedTuple):
    files: list[str]  # that held a conflict, and no longer do
    problems: list[str]  # each clash that a person should look at, and each conflict that is left


def settle_papers(store: Store) -> Settled:
    """Nothing is staged: whoever merges sees the result before it is committed."""
    settled, stopped, pages = Settled([], []), unmerged(store), _pages(store, all_adrs(store))
    roadmap = store.relative(roadmap_path(store))
    for name in filter(None, [roadmap, *pages]):
        lines = _lines(store, name)
        try:
            if name == roadmap and (marker_line(lines) or read_roadmap(store).unsettled):
                _settle_roadmap(store)
                settled.files.append(name)
            # Markers inside a block of code are an example, unless git has just put them there.
            elif marker_line(lines) and (name in stopped or Page(name, "\n".join(lines)).conflict):
                _settle_page(store, name)
                settled.files.append(name)
            elif name in stopped and not {"2", "3"} <= stopped[name].keys():
                settled.problems.append(
                    f"{name} was removed or renamed on one side of the merge and changed on the other; "
                    "keep it with `git add`, or drop it with `git rm`."
                )
        except (Invalid, OSError) as error:
            settled.problems.append(f"The merge conflict in {name} is left as it is: {error}")
    plan = read_roadmap(store)
    settled.problems.extend([] if plan.phases or marker_line(_lines(store, roadmap or "")) else plan.problems)
    settled.problems.extend([*pin_citations(store), *map(str, _clashes(store, pages))])
    return settled


def open_clashes(store: Store) -> list[Problem]:
    """Where both sides of a merge changed one thing, and nobody has looked at it since."""
    # An ADR's are among its cached problems, so that the others need not be opened.
    return _clashes(store, _pages(store, [adr for adr in known_adrs(store) if adr.problems]))


def dismiss_clash(store: Store, clash: Problem) -> str:
    """Keep what holds, delete the note of it, and say so. Of two phases with one number, the later takes a free one."""
    kept = f"{clash.path} stays as the merge left it."
    if clash not in open_clashes(store):
        raise Stale(f"{clash.path} was changed by someone else meanwhile; look at it again.")
    if REMARK in _lines(store, clash.path)[clash.line - 1]:
        with editing(store, clash.path) as draft:
            spaced = clash.line > 1 and not draft.lines[clash.line - 2].strip()
            draft.splice(clash.line - spaced, clash.line, "")
        return kept
    phases = read_roadmap(store).phases
    with changing(store) as board:
        entry = board.entries[[phase.line for phase in phases].index(clash.line)][1]
        if notes := [note for note in texts(entry.get(DISPUTED)) if f"({note})" in clash.cause]:
            put(entry, **{DISPUTED: [note for note in texts(entry[DISPUTED]) if note not in notes]})
            return kept
        renumber(board, entry, number := next_number(board))
    return f"Both phases stay, and {entry.get('name') or 'the later'} is now phase {number}."


def _clashes(store: Store, pages: list[str]) -> list[Problem]:
    roadmap = f"{MEMORY}/{os.path.basename(roadmap_path(store))}"
    found = [Problem(roadmap, *clash) for clash in read_roadmap(store).clashes]
    names = [f"{MEMORY}/enforcement.yaml", *pages]
    return found + [Problem(name, *remark) for name in names for remark in remarks_in(_lines(store, name))]


def _pages(store: Store, adrs: list[Adr]) -> list[str]:
    layout = Settings(store).layout
    names = [*note_files(store, layout), *layout.documents.values(), *(adr.path for adr in adrs)]
    for folder in (layout.features, layout.modules, f"{MEMORY}/playbooks"):
        found = glob.glob("*/*.[mM][dD]", root_dir=store.absolute(folder))
        names += sorted(f"{folder}/{name.replace(os.sep, '/')}" for name in found)
    return list(dict.fromkeys(names))


def _lines(store: Store, name: str) -> list[str]:
    try:
        return (read_source(store.absolute(name)) or "").split("\n")
    except (Invalid, OSError):
        return []  # its reader says so


def _settle_page(store: Store, name: str) -> None:
    with editing(store, name) as draft:
        merge = partial(merge_pages, name)
        draft.replace(_as_saved(draft.text, settled_text(store, name, plain_text(draft.text), merge)))


def _settle_roadmap(store: Store) -> None:
    path = roadmap_path(store)
    with Appender(f"{path}.lock"):
        exact = read_exact(path) or ""
        replace_text(path, _as_saved(exact, settled_roadmap(store, plain_text(exact))))


def _as_saved(exact: str, settled: str | None) -> str:
    if settled is None:
        raise Invalid(f"line {marker_line(plain_text(exact).splitlines())} {UNPAIRED}.")
    return saved_like(exact, settled)
