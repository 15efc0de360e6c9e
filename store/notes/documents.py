"""Rewriting a Markdown document from a form, so that only the lines that were changed there differ."""

from __future__ import annotations

from difflib import SequenceMatcher

from decisis.store.errors import Invalid, Stale
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.markdown import Draft, editing
from decisis.store.merge.markers import UNPAIRED, UNSETTLED
from decisis.store.notes.reading import Problem, read_note
from decisis.store.project import Store
from decisis.store.redact import redact
from decisis.store.words import printable


def read_document(store: Store, path: str) -> str:
    """As a form shows it."""
    problems: list[Problem] = []
    text = read_note(store, path, problems)
    if unread := [problem for problem in problems if not text or problem.cause in (UNSETTLED, UNPAIRED)]:
        raise Invalid(str(unread[0]))
    return "\n".join(_shown(Draft(text)))


def rewrite_document(store: Store, path: str, old: str, new: str) -> None:
    """Make the changes from `old` to `new`. An outside change to other lines is kept; one to the same lines refuses."""
    if len(new.encode("utf-8", "replace")) > MAX_FILE_BYTES:
        raise Invalid(f"A document may hold {MAX_FILE_BYTES:,} bytes; shorten it.")
    base, mine = (text.split("\n") if text else [] for text in (old, new.removesuffix("\n")))
    with editing(store, path) as draft:
        kept = SequenceMatcher(None, base, _shown(draft), autojunk=False).get_matching_blocks()
        for action, start, end, first, last in reversed(
            SequenceMatcher(None, base, mine, autojunk=False).get_opcodes()
        ):
            if action == "equal":
                continue
            shifts = [b - a for a, b, size in kept if a <= start and end <= a + size and (size or not base)]
            if not shifts:
                raise Stale(f"{path} was changed by someone else meanwhile; look at it again before saving.")
            text = redact("".join(f"{line}\n" for line in mine[first:last]))
            draft.splice(start + shifts[0] + 1, end + shifts[0], text)


def _shown(draft: Draft) -> list[str]:
    lines = (line.rstrip("\r\n").encode("utf-8", "surrogateescape").decode("utf-8", "replace") for line in draft.lines)
    return [printable(line).replace("\u2028", " ").replace("\u2029", " ") for line in lines]
