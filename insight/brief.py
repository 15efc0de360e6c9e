"""What an agent is told at the start of a session."""

from __future__ import annotations

from decisis.insight.context.wording import clip, decision_line, note_line, size, within
from decisis.store.notes.index import Notes
from decisis.store.notes.locks import LOCK_TAG, lock_id
from decisis.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from decisis.store.index import Index
    from decisis.store.project import Store

BRIEF_BYTES = 2000  # about 500 tokens
LEAD_BYTES = 800
_OPENING = "decisis holds this project's decisions. An edit that undoes a locked one is stopped."
_CLOSING = "Look decisions up with search_decisions or expand. Record lasting ones with record_decision."
_NO_DECISIONS = "decisis holds this project's decisions, and has none yet. Record lasting ones with record_decision."
_UNREAD = "decisis could read no decision here, so no lock holds. Tell the developer to run `decisis doctor`."
_MOST_LINES = 40
_LEFT_OUT_BYTES = 110


def brief(index: Index, lead: Sequence[str] = ()) -> str:
    """`lead` comes first, up to `LEAD_BYTES`. Always lessons, decisions and fences share the rest."""
    with Notes(index.store, Settings(index.store).layout) as notes:
        lessons, fences = notes.of_kind("always", _MOST_LINES), notes.of_kind("fence", _MOST_LINES)
        counts = notes.count("always"), notes.count("fence")
    locks = {fence.id: lock_id(index, fence.cites) for fence in fences}
    fences.sort(key=lambda fence: not locks[fence.id])
    decisions = [d for d in index.leading(_MOST_LINES) if not (LOCK_TAG in d.tags and d.id in locks.values())]
    active, locked = index.counts
    head = [_OPENING if active else _UNREAD if index.problems else _NO_DECISIONS, *_leading(lead)]
    tail = [_CLOSING] if active else []
    groups = [
        [note_line(lesson) for lesson in lessons],
        [decision_line(decision) for decision in decisions],
        [note_line(fence, lock=locks[fence.id]) for fence in fences],
    ]
    room = BRIEF_BYTES - size(*head, *tail)
    fit = max(active, *counts) <= _MOST_LINES and size(*(line for group in groups for line in group)) <= room
    told = groups if fit else _shared(groups, room - _LEFT_OUT_BYTES)
    pinned = len(set(filter(None, (locks[fence.id] for fence in fences[: len(told[2])]))))
    left = active - len(told[1]) - pinned, locked - sum(d.locked for d in decisions[: len(told[1])]) - pinned
    more = _left_out(*left, counts[0] - len(told[0]), counts[1] - len(told[2]))
    return "\n".join([*head, *told[1], *told[2], *told[0], *more, *tail])


def lessons_in(text: str, store: Store) -> list[str]:
    """The ids of the Always lessons that a brief holds. The others can still come with a task."""
    if "\n- Always: " not in text:
        return []
    with Notes(store, Settings(store).layout) as notes:
        return [lesson.id for lesson in notes.of_kind("always", _MOST_LINES) if note_line(lesson) in text]


def _leading(lead: Sequence[str]) -> list[str]:
    lines = [line for text in lead for line in text.split("\n") if line.strip()]
    kept = within(lines, LEAD_BYTES)
    room = LEAD_BYTES - size(*kept) - 1
    return kept + [clip(line, room) for line in lines[len(kept) :][:1] if room > 40]


def _shared(groups: list[list[str]], room: int) -> list[list[str]]:
    """Lessons come first, as nothing else will bring them. Decisions and fences then take turns."""
    lessons, decisions, fences = groups
    lessons = within(lessons, room - min(size(*decisions[:1], *fences[:1]), room // 3))
    room -= size(*lessons)
    told: list[list[str]] = [[], []]
    waiting = [decisions[:], fences[:]]
    while any(waiting):
        for kind, lines in enumerate(waiting):
            if lines and size(lines[0]) <= room:
                room -= size(lines[0])
                told[kind].append(lines.pop(0))
            else:
                lines.clear()
    return [lessons, *told]


def _left_out(decisions: int, locked: int, lessons: int, fences: int) -> list[str]:
    parts = [f"{decisions} more, {locked} of them locked"] * (decisions > 0)
    parts += [f"{fences} fences (list_fences)"] * (fences > 0)
    parts += [f"{lessons} Always lessons (LESSONS.md)"] * (lessons > 0)
    return [f"Not shown: {'; '.join(parts)}."] if parts else []
