"""A disagreement between branches in words: each side's value, what holds meanwhile, and what each key would do."""

from __future__ import annotations

from textual.content import Content

from decisis.insight.disputes import Clash, Disagreement
from decisis.screens import decision_rows
from decisis.screens.case_rows import Choice
from decisis.screens.sheet import GAP, Row, fact
from decisis.screens.text import GOOD, MUTED, WARNING, fit, one_line, path_end, plain, when
from decisis.store.disputes import Dispute
from decisis.store.words import shorten

KIND = "≠ merged"


def words(dispute: Disagreement) -> tuple[str, str]:
    """What the filter searches."""
    sides = [] if isinstance(dispute, Clash) else [dispute.described(side) for side in dispute.sides]
    return f"{KIND} {_summary(dispute)}", " ".join([dispute.id, dispute.title, *sides])


def list_row(dispute: Disagreement, room: int, width: int) -> Content:
    place = path_end(dispute.remark.path, room) if isinstance(dispute, Clash) else dispute.decision.id
    left = fit(plain(KIND, WARNING), 11) + fit(one_line(place), room) + "  "
    return left + fit(one_line(_summary(dispute)), width - left.cell_length)


def sheets(dispute: Disagreement) -> tuple[tuple[Content, Content], list[Row], list[Row]]:
    """The titles of the pane's two panels, and the rows of each."""
    if isinstance(dispute, Clash):
        why = Row(plain("Both sides changed one thing. The file holds the stricter value, and notes the other."))
        return (one_line(dispute.title), Content("Why")), [Row(plain(str(dispute.remark)))], [why]
    facts = [row for row in decision_rows.facts(dispute.decision) if row is not GAP]
    return (one_line(dispute.title), decision_rows.title(dispute.decision)), _side_rows(dispute), facts


def _summary(dispute: Disagreement) -> str:
    if isinstance(dispute, Clash):
        return f"Line {dispute.remark.line} {dispute.remark.cause}"
    return f"{dispute.label.capitalize()}: {dispute.decision.text}"


def _side_rows(dispute: Dispute) -> list[Row]:
    rows = []
    for number, side in enumerate(dispute.sides, 1):
        author = "  ".join(filter(None, [side.by, when(side.ts)]))
        rows += fact(f"Side {number}", plain(dispute.described(side)) + plain(f"  {author}", MUTED))
    return [*rows, GAP, *fact("Holds", plain(dispute.holds, f"bold {GOOD}"))]


def choices(dispute: Disagreement) -> dict[str, Choice]:
    """By the key map's names."""
    keep = {"uphold": Choice("Keep", "What holds now stays.")}
    if isinstance(dispute, Clash) or not dispute.others:
        return keep
    first, *more = dispute.others.items()
    take = Choice(f"Take side {first[0]}", f"Make it: {shorten(dispute.worded(first[1].values), 60)}.")
    return {**keep, "allow": Choice("Take a side", "Choose one side's value alone.") if more else take}
