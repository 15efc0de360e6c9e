"""Decisions and notes as the lines that an agent is told. Each is one line, so stored text cannot pose as ours."""

from __future__ import annotations

from decisis.store.words import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.decision import Decision
    from decisis.store.notes.index import Note


def decision_line(decision: Decision, *, detailed: bool = False) -> str:
    state = "" if not decision.locked else " [locked]" if decision.rules != [] else " [locked, guidance only]"
    text = f"- {decision.id}{state} {shorten(decision.text, 200 if detailed else 120)} ({shorten(decision.where, 60)})"
    if detailed and decision.context:
        text += f" Why: {shorten(decision.context, 140)}"
    if detailed and decision.locked and decision.rules:
        text += f" Rules: {shorten('; '.join(decision.rules), 120)}"
    return text


def note_line(note: Note, *, detailed: bool = False, lock: str = "") -> str:
    """`lock` is the id of the decision that locks a fence."""
    if note.kind == "card":
        return _card_line(note, detailed)
    text = clip(note.text, 600 if detailed else 300 if note.always else 200)
    if note.kind == "fence":
        cited = clip(", ".join(name for name in note.cites if name != lock), 60) if detailed else ""
        state = f" [locked, {lock}]" if lock else ""
        return f"- Fence {clip(note.title, 160)}{state}: {text}" + f" (see {cited})" * bool(cited)
    label = "Always" if note.always else note.kind.capitalize() + f" ({clip(note.title, 60)})" * bool(note.title)
    return f"- {label}: {text}"


def _card_line(card: Note, detailed: bool) -> str:
    places = [
        path + f":{symbol}" * bool(symbol) + f" ({clip(note, 60)})" * bool(note and detailed)
        for path, symbol, note in card.start[: 6 if detailed else 3]
    ]
    text = f"- Card {clip(card.title, 80)} ({clip(card.source, 120)}): {clip(card.text, 200 if detailed else 100)}"
    for label, items, room in (("Start at", places, 400), ("Rules", card.cites, 200), ("Pitfalls", card.pitfalls, 240)):
        if items and (detailed or items is places):
            text = f"{text.rstrip('. ')}. {label}: {clip('; '.join(items), room)}"
    return text


def more_lessons(lessons: list[Note]) -> str:
    titles = ", ".join(dict.fromkeys(lesson.title or "Lessons" for lesson in lessons))
    return f"More lessons: {clip(titles, 100)} ({clip(lessons[0].source, 120)})"


def size(*lines: str) -> int:
    """In bytes, with a line end for each."""
    return sum(len(line.encode("utf-8", "replace")) + 1 for line in lines)


def clip(text: str, room: int) -> str:
    """One line of at most so many bytes."""
    line = " ".join(text.split())
    data = line.encode("utf-8", "replace")
    return line if len(data) <= room else data[: room - 3].decode(errors="ignore").rstrip() + "…"


def within(lines: list[str], room: int) -> list[str]:
    """The leading lines that fit in so many bytes."""
    for count, line in enumerate(lines):
        room -= size(line)
        if room < 0:
            return lines[:count]
    return lines
