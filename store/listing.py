"""Listing decisions by their fields."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from decisis.store import clock, scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.index import Index


def listing(
    index: Index,
    *,
    retired: bool = False,
    locked: bool = False,
    tags: Sequence[str] = (),
    path: str | None = None,
    since: str | None = None,
    session: str | None = None,
) -> Iterator[Decision]:
    """Newest first. `path` is a file that the decisions govern, or a pattern for their own paths."""
    start = clock.parse(since) if since else None
    if since and start is None:
        raise Invalid(f"{since!r} is not a date; write it like 2026-01-31.")
    if problem := scope.past_limit(path or ""):
        raise Invalid(problem)
    root = index.store.root
    pattern = scope.tidy(path, root) if path else ""
    wanted = {tag.lower() for tag in tags}
    for decision in index.newest(retired=retired):
        if (
            (decision.locked or not locked)
            and wanted <= {tag.lower() for tag in decision.tags}
            and (not pattern or (decision.paths and _concerns(decision, pattern, root)))
            and (not start or (clock.parse(decision.created) or start) >= start)
            and session in (None, decision.fields.get("session_id"))
        ):
            yield decision


def _concerns(decision: Decision, pattern: str, root: str) -> bool:
    glob = pattern.replace("%", "*")  # SQL's wildcard, which some prompts written for Codevira use
    own = decision.patterns(root)
    return decision.governs(pattern, root) or any(fnmatchcase(p, glob) or scope.covers(glob, p, root) for p in own)
