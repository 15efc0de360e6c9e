"""What has happened to a decision."""

from __future__ import annotations

from typing import Any, NamedTuple

from decisis.store.decision import Decision, truthy
from decisis.store.events import Events
from decisis.store.indexer import open_index
from decisis.store.origin import written_by
from decisis.store.project import Store

_NAMES = {"decision": "text", "context": "reason", "file_path": "scope", "file_paths": "scope", "symbol": "scope"}
_NAMES |= {
    "tags": "tags",
    "rules": "rules",
    "alternatives_considered": "alternatives",
    "would_re_examine_if": "trigger",
}
_VERDICTS = {"deny": "was stopped in", "ask": "had to ask in", "warn": "was warned in", "slip": "broke it in"}
_SETTLED = {"uphold": "upheld it", "allow": "allowed an edit once", "false-alarm": "called a block a false alarm"}
_SETTLED |= {"restore": "restored the file", "reopen": "reopened a block"}


class Entry(NamedTuple):
    when: str
    who: str
    what: str
    note: str = ""


def history(store: Store, decision: Decision) -> list[Entry]:
    """Its log lines and this machine's verdicts on it, oldest first."""
    with Events(store) as events:
        entries = _of_adr(events, decision) if decision.source else _of_log(store, decision)
        for event in events.find(kinds=["verdict", "request", "settled"]):
            if what := _happened(event, decision.id):
                note = events.content(event).get("reason", "") if event["kind"] != "verdict" else ""
                entries.append(Entry(event["ts"], event["agent"], what, note))
    return sorted(entries, key=lambda entry: entry.when)


def _of_adr(events: Events, decision: Decision) -> list[Entry]:
    """Git has the file's history; this is what was done to it through decisis here."""
    entries = []
    for event in events.find(kinds=["adr"], path=decision.source):
        content = events.content(event)
        if content.get("changes"):
            entries.append(Entry(event["ts"], event["agent"], _changes(content["changes"]), content["note"]))
    return entries


def _of_log(store: Store, decision: Decision) -> list[Entry]:
    with open_index(store) as index:
        base, *amendments = index.lines(decision)
    first = f"recorded it in place of {decision.supersedes}" if decision.supersedes else "recorded it"
    entries = [Entry(decision.created, written_by(base), first, str(base.get("supersede_reason") or ""))]
    for line in amendments:
        note = line.get("_note") or line.get("outdated_reason") or ""
        entries.append(Entry(str(line.get("ts", "")), written_by(line), _changes(line), str(note)))
    return entries


def _changes(line: dict[str, Any]) -> str:
    said = []
    if "do_not_revert" in line:
        said.append("locked it" if truthy(line["do_not_revert"]) else "unlocked it")
    if "is_outdated" in line:
        said.append("marked it outdated" if truthy(line["is_outdated"]) else "made it active again")
    for key, words in (
        ("created", "wrote it as {}"),
        ("moved_from", "moved it from {}"),
        ("status", "marked it {}"),
        ("superseded_by", "replaced it with {}"),
        ("reaffirmed_at", "reaffirmed it"),
        ("outcome", "found it {}"),
    ):
        if line.get(key):
            said.append(words.format(line[key]))
    if changed := list(dict.fromkeys(_NAMES[key] for key in line if key in _NAMES)):
        said.append(f"set its {', '.join(changed)}")
    return " and ".join(said) or "amended it"


def _happened(event: dict[str, Any], name: str) -> str | None:
    data = event["data"]
    if event["kind"] == "request":
        return f"asked to {data['action']} it" if data["decision"] == name else None
    if event["kind"] == "settled":
        return _SETTLED.get(data["action"]) if name in data["decisions"] else None
    if data["outcome"] in _VERDICTS and any(finding["source"] == name for finding in data.get("findings", ())):
        return f"{_VERDICTS[data['outcome']]} {data['path']}"
    return None
