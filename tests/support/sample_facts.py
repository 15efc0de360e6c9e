"""What a sample holds, as the commands report it. Only what was stored: no wording, and nothing that ages."""

import hashlib
import json

from support.sample import ask

_DECISION = (
    "id decision context status do_not_revert paths symbol tags rules supersedes superseded_by "
    "alternatives_considered would_re_examine_if ts"
)
# Each command, and the keys that are kept of each row.
RECORDS = {
    "list --all --limit 100": _DECISION,
    "adr list": "path number title status",
    "fence list": "target why lock locked state",
    "notes": "kind text path",
    "feature list": "path title",
    "module list": "path title",
    "memory sessions": "id session_id summary files_changed next_steps",
    "memory reflections": "reflection_id abstraction source_decision_ids",
    "memory preferences": "id category signal",
    "memory rules": "id file_path",
    "memory conflicts": "id current_decision_id foreign_decision_id",
    "document read ACTION_PLAN": "version estado notas_libres",
}
HISTORY = {
    "inbox": "id kind path decisions",
    "chronicle": "id title body",
    "replay --sessions": "session agent changes",
    "why auth.py:3": "event session prompt",
    "why till.py:1": "event session prompt teammate",
    "ledger list": "chain who machine events",
    "validate": "is_valid events erased anchored",
}


def facts(repo):
    return {"records": records(repo), "history": _asked(repo, HISTORY), "events": events(repo)}


def records(repo):
    roadmap = ask(repo, "roadmap")
    phases = [*roadmap["completed"], *roadmap["current"]]
    notes = [note for note in ask(repo, "memory", "working") if note["entry_id"].startswith("W")]
    return {
        **_asked(repo, RECORDS),
        "phases": _rows(phases, "number name status depends_on key_decisions tests next_action"),
        "skills": _rows(ask(repo, "skills", "list")["recorded"], "id name procedure success_count"),
        "playbook": ask(repo, "playbook", "commit")["rules"][0]["content"],
        "working": _rows(notes, "entry_id content"),
    }


def events(repo, *options):
    """A line for each, which ends with a hash of its data and content, or with the text of its snapshot."""
    lines = []
    for event in ask(repo, "query", "--limit", "1000", *options):
        held = hashlib.sha256(json.dumps([event["data"], event["content"]], sort_keys=True).encode()).hexdigest()[:8]
        if event["kind"] == "change" and "teammate" not in event:
            held += f" {ask(repo, 'replay', '--at', event['id'], '--file', event['data']['path'])['text']!r}"
        lines.append(" ".join(str(event[key]) for key in ("id", "kind", "agent", "session", "cause")) + f" {held}")
    return sorted(lines)


def _asked(repo, questions):
    return {words: _rows(ask(repo, *words.split()), keys) for words, keys in questions.items()}


def _rows(answer, keys):
    """A line for each, in an order that no ranking changes."""
    rows = answer if isinstance(answer, list) else [answer]
    return sorted(" | ".join(f"{key}={row.get(key)}" for key in keys.split() if row.get(key)) for row in rows)
