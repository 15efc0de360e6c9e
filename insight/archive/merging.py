"""Joining an archive's file to the one that is here. Nothing that someone wrote here is changed or dropped."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import NamedTuple

from decisis.insight.documents.starters import template
from decisis.insight.documents.write import PURPOSE_PROMPT
from decisis.store import log
from decisis.store.create import ENFORCEMENT, SETTINGS
from decisis.store.errors import Invalid
from decisis.store.layout import DOCUMENTS
from decisis.store.merge.markers import plain_text, saved_like


class Merged(NamedTuple):
    """`whole` is whether `text` has all that the archive's file says."""

    text: str
    whole: bool = True


def new_rows(ours: str, theirs: str) -> tuple[list[str], bool]:
    """The lines that a log lacks, and whether those are all. An edited copy of a line here would displace it."""
    known, rows, whole = dict(map(_identity, _rows(ours))), [], True
    for row in _rows(theirs):
        name, says = _identity(row)
        if name not in known:
            known[name] = says
            rows.append(row)
        whole &= known[name] == says
    return rows, whole


def merge_proposals(ours: str, theirs: str) -> Merged:
    try:
        here, there = json.loads(ours), json.loads(theirs)
        known = {proposal["id"] for proposal in here["proposals"]}
        new = [proposal for proposal in there["proposals"] if proposal["id"] not in known]
    except (ValueError, LookupError, TypeError, RecursionError):
        return Merged(ours, False)
    return Merged(json.dumps({**here, "proposals": here["proposals"] + new}) if new else ours)


def merge_config(ours: str, theirs: str) -> Merged:
    """Codevira's settings, of which the first few only say where and when the memory was made."""
    said = [row for row in _rows(theirs) if not row.startswith(("project_name:", "created_at:", "git_shared:"))]
    return Merged(ours, _is_within(said, _rows(ours)))


def merge_text(ours: str, theirs: str) -> Merged:
    """One of the two where it has every line of the other. A line that `init` wrote is nobody's."""
    if _is_within(_rows(theirs), _rows(ours)) or not _written(theirs):
        return Merged(ours)
    return Merged(theirs) if _is_within(_written(ours), _rows(theirs)) else Merged(ours, False)


def merge_records(ours: str, theirs: str, merge: Callable[[None, str, str], str]) -> Merged:
    """As two branches are merged: phase by phase or entry by entry, where that only adds to what is here."""
    if (simple := merge_text(ours, theirs)).whole:
        return simple
    try:
        text = merge(None, plain_text(ours), plain_text(theirs))
        settled = merge(None, text, plain_text(theirs)) == text  # so that importing it again adds nothing
    except Invalid:
        return simple
    said = [row for row in _written(ours) if not row.endswith(("[]", "{}"))]
    return Merged(saved_like(ours, text)) if settled and _is_within(said, _rows(text)) else simple


def _rows(text: str) -> list[str]:
    return [row for row in map(str.strip, text.removeprefix("\ufeff").split("\n")) if row]


def _is_within(rows: list[str], others: list[str]) -> bool:
    rest = iter(others)
    return all(row in rest for row in rows)


def _identity(row: str) -> tuple[object, object]:
    """What names a line, and what it says, however its JSON is laid out."""
    try:
        line = json.loads(row, strict=False)
        says = hash(log.canonical(line))
    except (ValueError, RecursionError):
        return row, row
    return (repr((line.get("id"), line["uid"])) if isinstance(line, dict) and line.get("uid") else says), says


def _written(text: str) -> list[str]:
    """The rows that `init` did not write."""
    blanks = {"project": "", "purpose": PURPOSE_PROMPT, "tests": "The tests pass"}
    texts = [template(f"templates/{name}.md", **blanks) for name in DOCUMENTS]
    starter = set(_rows("\n".join([ENFORCEMENT, SETTINGS, "documents = true", *texts])))
    return [row for row in _rows(text) if row not in starter and not row.startswith("# Product: ")]
