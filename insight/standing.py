"""Where the work stands, in the few lines that open a session's brief. Light enough for the hook."""

from __future__ import annotations

import os

from decisis.store.deadline import TooSlow, left, within
from decisis.store.places import plain_file
from decisis.store.roadmap import read_roadmap
from decisis.store.words import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.log import Line
    from decisis.store.project import Store

_TAIL_BYTES = 80_000  # more than the longest record


def standing(store: Store, crash: str = "") -> list[str]:
    """`crash` tells of a session that ended abruptly, which is newer than any log."""
    lines = []
    try:
        phase = within(left(float("inf")) / 2, lambda: read_roadmap(store).current)
    except TooSlow:  # in a hook, which has the locks to tell of too
        phase, lines = None, ["The roadmap is too long to read here; call get_roadmap."]
    if phase:
        parts = [f"Now: {shorten(phase.title, 70)} ({shorten(phase.status, 12).replace('_', ' ')})."]
        parts += [f"Blocker: {shorten(phase.blocker, 90)}"] if phase.blocker else []
        parts += [f"Next action: {shorten(phase.next_action, 110)}"] if phase.next_action else []
        lines.append(" ".join(parts))
    lines += [crash] if crash else []
    if last := last_log(store):
        parts = [f"Last session: {shorten(str(last.get('summary') or last.get('task')), 90)}"]
        for label, key, width in (
            ("Next", "next_steps", 130),
            ("Changed", "files_changed", 60),
            ("Decided", "decision_ids", 36),
        ):
            if isinstance(last.get(key), list) and last[key]:
                parts.append(f"{label}: {shorten('; '.join(map(str, last[key])), width)}")
        lines.append(" | ".join(parts))
    return lines


def next_steps(store: Store) -> list[str]:
    phase, steps = read_roadmap(store).current, (last_log(store) or {}).get("next_steps")
    return [
        *([phase.next_action] if phase and phase.next_action else []),
        *map(str, steps if isinstance(steps, list) else []),
    ]


def last_log(store: Store) -> Line | None:
    """The newest session log."""
    try:
        with open(os.path.join(store.memory, "sessions.jsonl"), "rb", opener=plain_file) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            tail = b"\n".join(file.read().splitlines()[-20:]).decode("utf-8", "replace")
    except OSError:
        return None
    from decisis.store.log import parse_log

    logs = [line for line in parse_log(tail)[0] if line.get("task") or line.get("summary")]
    return max(reversed(logs), key=lambda line: str(line.get("ts", "")), default=None)
