"""The chronicle: a journal of what was done and why, kept as ledger events."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Any

from decisis.insight.browse.query import Query, Scan
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.ledger import Actor, Ledger
from decisis.store.markdown import inert
from decisis.store.progress import Progress
from decisis.store.project import Store

MAX_CHARACTERS = 64_000
_FIELDS = ("title", "date", "author", "nature", "summary", "body")


def add_entry(
    store: Store, actor: Actor, name: str = "", *, files: Sequence[str] = (), event_id: str = "", **fields: str
) -> tuple[dict[str, Any], bool]:
    """The entry, and whether it is new: an id that is taken keeps its first entry."""
    if not fields.get("title", "").strip():
        raise Invalid("The title is empty; say in a few words what was done.")
    if sum(map(len, [*fields.values(), *files])) > MAX_CHARACTERS or len(name) > 100:
        raise Invalid(f"An entry may hold {MAX_CHARACTERS:,} characters and its id 100; shorten it.")
    with Events(store) as events:  # caught up here, so that the ledger's lock is not held for that
        cause = events.get(event_id)["id"] if event_id else ""
    with Ledger(store) as ledger:
        known = {entry["id"]: entry for entry in entries(store)}
        name = name.strip() or next(f"C{n}" for n in range(len(known) + 1, 2 * len(known) + 2) if f"C{n}" not in known)
        if name in known:
            return known[name], False
        content = {**fields, "date": fields.get("date") or date.today().isoformat(), "files": list(files)}
        content["author"] = fields.get("author") or actor.name
        return _entry(ledger.append("chronicle", actor, {"entry": name}, content, cause), content), True


def entries(store: Store, words: str = "", progress: Progress = lambda _: None) -> list[dict[str, Any]]:
    """Oldest first."""
    with Events(store, progress) as events:
        return [_entry(*found) for found in Scan(events, Query(words, ["chronicle"])).run(newest=False)]


def as_markdown(found: list[dict[str, Any]]) -> str:
    parts: list[str] = []
    for entry in found:
        facts = [entry["date"], entry["author"], entry["nature"], f"event {entry['event']}"]
        facts += [f"about {entry['about']}"] if entry["about"] else []
        files = f"Files: {', '.join(entry['files'])}" if entry["files"] else ""
        body = "\n".join(f"> {line}".rstrip() for line in entry["body"].splitlines())
        heading = f"## {inert(entry['id'])} — {inert(entry['title'] or '(erased)')}"
        parts += filter(
            None, [heading, inert(" · ".join(filter(None, facts))), inert(entry["summary"]), body, inert(files)]
        )
    return "\n\n".join(parts)


def _entry(event: dict[str, Any], content: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": str(event["data"].get("entry") or event["id"]),
        "event": event["id"],
        "about": event.get("cause"),
        **{key: str(content.get(key) or "") for key in _FIELDS},
        "files": list(map(str, content.get("files") or ())),
    }
