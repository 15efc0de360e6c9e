"""Merging two versions of a document: an ADR, the fences, a card, the lessons. Light enough for the hook."""

from __future__ import annotations

import re

from decisis.store.adrs.guarding import says_locked
from decisis.store.adrs.page import COMMENTS, syntax_of
from decisis.store.adrs.status import WORDS
from decisis.store.merge.lists import in_order, joined, merged_list
from decisis.store.merge.markers import REMARK
from decisis.store.merge.sections import HEADING, Piece, Section, sections_of

# From the strictest. A record that one side holds in force stays in force.
_STATUSES = ("accepted", "superseded", "deprecated", "proposed", "rejected")


def merge_pages(path: str, base: str | None, one: str, other: str) -> str:
    """Without `base`, nothing counts as removed. Each true clash leaves a comment that starts with `REMARK`."""
    was = {} if base is None else sections_of(path, base)
    first, second = (_renames_undone(was, sections_of(path, text)) for text in (one, other))
    pieces: list[Piece] = []
    last_remarks: list[Piece] = []
    for name in in_order(was, first, second):
        remarks: list[str] = []
        pieces += _section(was.get(name), first.get(name), second.get(name), remarks)
        # Persist OS takes a status from any word in that section, a comment's too.
        (last_remarks if name == "status" else pieces).extend(_comment(path, remark) for remark in remarks)
    return _written([*pieces, *last_remarks])


def _renames_undone(was: dict[str, Section], side: dict[str, Section]) -> dict[str, Section]:
    """A section that got a new heading, as a moved fence does, is still the one that the other side changed."""
    gone = {name: _said(section) - {section[HEADING].text} for name, section in was.items() if name not in side}
    renamed = {}
    for name, section in side.items():
        own = _said(section)
        same = (old for old, said in gone.items() if said and said <= own)
        # Entries with no constraint all read alike.
        old = name if name in was or any(map(_waives, section.values())) else next(same, name)
        gone.pop(old, None)
        renamed[old] = section
    return renamed


def _section(was: Section | None, one: Section | None, other: Section | None, remarks: list[str]) -> list[Piece]:
    if one is None or other is None:
        only = one or other or {}
        if was is not None and _said(only) <= _said(was):
            return []
        remarks += [] if was is None else ["one side removed this section and the other changed it, so it is kept"]
        return list(only.values())
    was = was or {}
    merged = [_piece(was.get(key), one.get(key), other.get(key), remarks) for key in in_order(was, one, other)]
    replaced = [piece for key, piece in was.items() if key not in one and key not in other and not piece.is_field]
    if replaced and one.keys() - was.keys() - other.keys() and other.keys() - was.keys() - one.keys():
        remarks.append(f"both sides reworded “{replaced[0].text[:60].lstrip('-* ')}”, and both wordings are kept")
    return [piece for piece in merged if piece]


def _piece(was: Piece | None, one: Piece | None, other: Piece | None, remarks: list[str]) -> Piece | None:
    before, first, second = (piece and piece.text.strip() for piece in (was, one, other))
    if first == second and one and was and (one.gap, one.previous) == (was.gap, was.previous):
        return other  # where the blank lines above it may have changed
    if first == second or second == before:
        return one
    if first == before:
        return other
    kept = one or other
    if kept and (listed := _listed(kept, was, one, other)) is not None:
        return _saying(kept, listed) if listed else None
    if one and other:
        return _stricter(one, other, remarks)
    remarks += [f"one side removed “{kept.text}” and the other changed it, so it is kept"] if kept else []
    return kept


def _listed(kept: Piece, *versions: Piece | None) -> str | None:
    """The text of a field whose value is a list; None for any other."""
    values = [piece.value if piece else "" for piece in versions]
    prose = kept.kind == "decision" and any(" " in item.strip() for value in values for item in value.split(","))
    if kept.kind not in ("decision", "tags", "also known as", "applies to") or prose:
        return None
    bulleted = any(value.startswith(("- ", "* ")) for value in values)
    parts = [re.split(r"(?:^|\n)\s*[-*] |,(?![^{}]*\})", re.sub(r"^\[(.*)\]$", r"\1", value)) for value in values]
    items = merged_list(*([item.strip() for item in part if item.strip()] for part in parts))
    text = "".join(f"\n- {item}" for item in items) if bulleted else ", ".join(items)
    label = kept.text[: kept.column].rstrip() + " " * (not bulleted)
    return label + (f"[{text}]" if kept.value.startswith("[") else text) if items else ""


def _stricter(one: Piece, other: Piece, remarks: list[str]) -> Piece | None:
    if one.kind in ("date", "reaffirmed", "rules"):  # bookkeeping, in which neither side says anything of its own
        return max(one, other, key=lambda piece: ("none" not in piece.value, piece.value))
    if one.kind == "symbol":
        remarks.append(f"the sides named {one.value} and {other.value} as the symbol, so the whole file is governed")
        return None
    if one.kind in ("why", "decision", "revisit if") and not (_waives(one) or _waives(other)):
        remarks.append(f"both sides changed “{one.text[: one.column].strip()}”, and both texts are kept")
        return _saying(one, one.text[: one.column] + joined(one.value, other.value))
    kept, lost = sorted((one, other), key=_leniency)
    remarks.append(f"“{kept.text}” holds, and the other side had “{lost.text}”")
    return kept


def _leniency(piece: Piece) -> int:
    if piece.kind == "status":
        said = [WORDS[word] for word in re.findall(r"[^\W\d_]+", piece.value.lower()) if word in WORDS]
        return _STATUSES.index("superseded" if "superseded" in said else said[0]) if said else len(_STATUSES)
    return not says_locked(piece.value) if piece.kind == "locked" else _waives(piece)


def _waives(piece: Piece) -> bool:
    return piece.kind == "why" and "constraint" in piece.text[: piece.column].lower()


def _said(section: Section) -> set[str]:
    return {piece.text.strip() for piece in section.values()}


def _saying(piece: Piece, text: str) -> Piece:
    return Piece(piece.kind, text, piece.gap, piece.previous)


def _comment(path: str, remark: str) -> Piece:
    text = " ".join(remark.split()).replace("--", "- -")
    return Piece("hidden", COMMENTS[syntax_of(path)].format(f"{REMARK} {text}."), "\n", "hidden")


def _written(pieces: list[Piece]) -> str:
    """A piece keeps the blank lines above it while it follows the same kind of piece as it did."""
    texts, previous = [], ""
    for piece in pieces:
        gap = piece.gap
        if not previous:
            gap = "" if piece.previous else gap
        elif piece.kind != HEADING and piece.previous != previous and "bullet" in (piece.kind, previous):
            gap = "" if piece.kind == previous else gap or "\n"
        elif piece.kind == previous == "prose" and piece.previous == HEADING:
            gap = ""  # only a section's first paragraph is quoted to agents, and both sides wrote one
        texts.append(f"{gap}{piece.text}\n")
        previous = piece.kind
    return "".join(texts)
