"""The one write path for decisions: lock, validate, redact, append, sync, then bring the derived files along."""

from __future__ import annotations

import contextlib
import os
import secrets
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from decisis.store import log
from decisis.store.agents_md import update_agents_md
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import is_sealed, read_exact, replace_text
from decisis.store.fold import fold_record
from decisis.store.index import FILE, Index, storable
from decisis.store.indexer import open_index, refresh
from decisis.store.ledger import Actor, Drafts
from decisis.store.origin import new_id, origin
from decisis.store.project import Store
from decisis.store.readable import readable
from decisis.store.redact import redact_all
from decisis.store.tracked import TrackedLog, ensure_union
from decisis.store.waiting import hand_in, note_gap

if TYPE_CHECKING:
    from decisis.store.log import Line

MAX_RECORD_CHARACTERS = 64_000
_BLANK: dict[str, Any] = {
    "file_path": None,
    "symbol": None,
    "decision": "",
    "context": None,
    "do_not_revert": False,
    "tags": [],
    "supersedes": None,
    "superseded_by": None,
    "outcome": None,
    "alternatives_considered": [],
    "would_re_examine_if": None,
}


class Writer:
    """Collects lines and ADRs that `writing` saves together. `index` is as of when the lock was taken."""

    def __init__(self, index: Index, actor: Actor) -> None:
        self.index = index
        self.actor = actor
        self.lines: list[Line] = []
        self.records: dict[str, tuple[Decision, list[Line]]] = {}
        self.files: dict[str, str | None] = {}  # each changed ADR's text, or None where it has moved away
        self.adr_events: list[tuple[dict[str, Any], dict[str, Any]]] = []  # the ledger's data and content

    def add(self, fields: dict[str, Any]) -> Decision:
        name = new_id("D")
        session = self.actor.session or f"ad-hoc-{secrets.token_hex(3)}"
        return self._stage(name, [], {"id": name, "session_id": session, **_BLANK, **fields})

    def amend(self, decision: Decision, changes: dict[str, Any], note: str = "") -> Decision:
        """`note` says why, for the decision's history."""
        if decision.source:
            from decisis.store.adrs.write import amend_adr

            return amend_adr(self, decision, redact_all(_within_limit(changes)), note)
        decision, earlier = self.records.get(decision.id) or (decision, self.index.lines(decision))
        base = earlier[0]
        follows = decision.fields["_heads"] if len(earlier) > 1 else []
        line = {"id": base["id"], "_amendment_to_id": base["id"], "_amendment_to_uid": log.uid(base), **changes}
        return self._stage(decision.id, earlier, {**line, "_follows": follows, **({"_note": note} if note else {})})

    def adr_text(self, path: str) -> str:
        """Byte for byte, with what has been staged."""
        store = self.index.store
        _require_inside(store, path)
        text = self.files.get(path) or read_exact(store.absolute(path))
        if text is None or "\0" in text:
            raise Invalid(f"{path} is missing or is not UTF-8 text; save it as UTF-8 and try again.")
        return text

    def put_adr(self, decision: Decision, text: str, changes: dict[str, Any], note: str = "") -> Decision:
        """Stage an ADR's new text. `changes` is what its history shows."""
        _require_inside(self.index.store, decision.source)
        _within_limit(decision.fields)
        self.files[decision.source] = text
        data = {"decision": decision.id, "path": decision.source, "version": decision.version}
        content = {"changes": changes, "note": note, "fields": {**decision.fields, "_words": ""}}
        self.adr_events.append((data, content))
        return decision

    def _stage(self, name: str, earlier: list[Line], line: Line) -> Decision:
        _within_limit(line)
        author = origin(self.index.store, self.actor)
        clean = log.parse_log(storable(log.dump(redact_all(line))))[0][0]
        line = {**clean, "ts": author["ts"], "origin": author, "_decisis": log.FORMAT}
        line["uid"] = log.uid(line)
        self.lines.append(line)
        self.records[name] = (fold_record(name, [*earlier, line]), [*earlier, line])
        return self.records[name][0]


@contextlib.contextmanager
def writing(store: Store, actor: Actor) -> Iterator[Writer]:
    """Everything staged in the block is on disk when it ends, or none of it is."""
    readable(store)
    if not is_sealed(os.path.join(store.cache, FILE)):
        open_index(store).db.close()  # a build from nothing need not hold up other writers
    with TrackedLog(store, store.log) as file, open_index(store) as index:
        writer = Writer(index, actor)
        yield writer
        if not (writer.lines or writer.files):
            return
        # A successor is on disk before what it replaces says so, so that a crash between the two loses no lock.
        for path in sorted(writer.files, key=lambda path: writer.files[path] is None):
            if (text := writer.files[path]) is None:
                os.unlink(store.absolute(path))
            else:
                replace_text(store.absolute(path), text)
        if writer.lines:
            ensure_union(store)
            file.append([log.dump(line) for line in writer.lines])
        # The records are safe. A failure from here on must not read as a failed write: `sync` makes up for it.
        try:
            _chronicle(writer)
        except OSError:
            note_gap(store)
        with contextlib.suppress(OSError, Invalid):
            if not (disturbed := file.disturbed):  # else the index would claim lines that it has never seen
                refresh(index, list(writer.records.values()))
            with open_index(store) if writer.files or disturbed else contextlib.nullcontext(index) as current:
                update_agents_md(current)


def _chronicle(writer: Writer) -> None:
    """Other writers queue behind this one, so a held ledger is not waited for long."""
    drafts = Drafts(writer.index.store)
    if writer.lines:
        drafts.append("decision", writer.actor, {"decisions": list(writer.records)[:50]}, {"lines": writer.lines})
    for data, content in writer.adr_events:
        drafts.append("adr", writer.actor, data, content)
    hand_in(drafts, patience=3)


def _within_limit(fields: dict[str, Any]) -> dict[str, Any]:
    if len(log.dump(fields)) > MAX_RECORD_CHARACTERS:
        raise Invalid(f"A decision may hold {MAX_RECORD_CHARACTERS:,} characters; shorten it or link a document.")
    return fields


def _require_inside(store: Store, path: str) -> None:
    if store.relative(store.absolute(path)) is None:
        raise Invalid(f"{path} leads out of the project; replace the link with the file itself.")
