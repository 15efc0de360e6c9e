"""A decision in words: its state, its facts, its rules against today's code, and its history."""

from __future__ import annotations

from textual.content import Content

from decisis.insight.history import Entry
from decisis.insight.rules import Place, RuleStatus
from decisis.screens.sheet import GAP, Row, fact
from decisis.screens.text import ACCENT, BAD, GOOD, MUTED, WARNING, fit, one_line, path_end, plain, when
from decisis.screens.tree import tree_rows
from decisis.store.decision import Decision
from decisis.store.words import counted, shorten

_MOST_PLACES = 8
_INDENT = Content("  ")
_STATES = {
    "locked": ("●", ACCENT),
    "unlocked": ("○", MUTED),
    "superseded": ("→", MUTED),
    "outdated": ("×", MUTED),
    "proposed": ("?", WARNING),
    "rejected": ("×", MUTED),
    "unknown": ("?", MUTED),
}


def state(decision: Decision) -> tuple[str, str, str]:
    """Its name, mark and style."""
    name = ("locked" if decision.locked else "unlocked") if decision.active else decision.status
    return name, *_STATES[name]


def title(decision: Decision) -> Content:
    name, mark, _ = state(decision)
    return one_line(f"{decision.id} {mark} {name}")


def statement(decision: Decision) -> Row:
    return Row(plain(decision.text, "bold"))


def facts(decision: Decision, *, links: bool = True) -> list[Row]:
    return [
        statement(decision),
        GAP,
        *fact("Reason", decision.context),
        *fact("Governs", decision.where),
        *fact("ADR", decision.source),
        *fact("Rejected", "; ".join(decision.alternatives)),
        *fact("Revisit", decision.revisit_if),
        *fact("Tags", ", ".join(decision.tags)),
        *fact("Replaces", decision.supersedes * links),
        *fact("Now see", decision.superseded_by * links),
    ]


def rule_rows(status: RuleStatus) -> list[Row]:
    if status.error:
        return [Row(plain(status.rule, "bold"), plain("✗ ", BAD)), Row(plain(status.error, BAD), _INDENT)]
    mark, style, verdict = _verdict(status)
    return [
        Row(Content.assemble(plain(status.rule, "bold"), "  ", (verdict, style)), plain(f"{mark} ", style)),
        Row(plain(status.meaning, MUTED), _INDENT),
        *_places(status.breaks, "✗ ", WARNING),
        *_places(status.holds, "", MUTED),
    ]


def trial_rows(statuses: list[RuleStatus]) -> list[Row]:
    """Whether today's code passes rules that are being typed, then each of them."""
    if not statuses:
        return [Row(plain("With no rule it is guidance only, and stops no edit.", MUTED))]
    if unread := sum(bool(status.error) for status in statuses):
        said = plain(f"{counted(unread, 'line')} cannot be read as a rule yet.", BAD)
    elif broken := sum(len(status.breaks) for status in statuses):
        said = plain(f"Today's code fails, on {counted(broken, 'line')}. Only new violations are stopped.", WARNING)
    elif any(_verdict(status)[1] == WARNING for status in statuses):
        said = plain("Today's code does not have all that these rules name.", WARNING)
    else:
        said = plain("Today's code passes.", GOOD)
    return [Row(said), *(row for status in statuses for row in rule_rows(status))]


def lineage_rows(family: list[tuple[int, Decision]], shown: Decision) -> list[Row]:
    nodes = []
    for depth, each in family:
        own, (_, mark, style) = each.id == shown.id, state(each)
        name = Content.assemble((f"{mark} ", style), one_line(each.id, "bold" if own else MUTED), " ◀" * own, "  ")
        nodes.append((depth, name + plain(shorten(each.text, 120), "bold" if own else "")))
    return tree_rows(nodes)


def unchecked_rows(rule: str) -> list[Row]:
    return [Row(plain(rule, "bold"), plain("· ", MUTED)), Row(plain("checking the code…", MUTED), _INDENT)]


def history_rows(entries: list[Entry]) -> list[Row]:
    """Newest first."""
    rows = []
    for entry in reversed(entries):
        who = "a person" if entry.who == "person" else entry.who
        note = plain(f": {entry.note}" if entry.note else "", f"italic {MUTED}")
        rows.append(Row(plain(f"{who} {entry.what}") + note, fit(plain(when(entry.when, "%Y-%m-%d %H:%M"), MUTED), 18)))
    return rows


def _verdict(status: RuleStatus) -> tuple[str, str, str]:
    if status.breaks:
        return "!", WARNING, f"already broken on {counted(len(status.breaks), 'line')}"
    if not status.files:
        return "!", WARNING, "covers no file yet"
    if status.holds:
        return "✓", GOOD, f"holds on {counted(len(status.holds), 'line')}"
    if status.rule.startswith(("keep", "value", "order", "pin")):
        return "!", WARNING, "matches no line yet"
    return "✓", GOOD, f"holds in {counted(status.files, 'file')}"


def _places(places: list[Place], mark: str, style: str) -> list[Row]:
    rows = [
        Row(one_line(place.code), one_line(f"{mark}{path_end(place.path, 26)}:{place.line}", style).pad(2, 2))
        for place in places[:_MOST_PLACES]
    ]
    if len(places) > _MOST_PLACES:
        rows.append(Row(plain(f"and {len(places) - _MOST_PLACES:,} more", MUTED), _INDENT))
    return rows
