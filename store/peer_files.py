"""`digest.jsonl` and `manifest.yaml`, which only Codevira reads."""

from __future__ import annotations

import json
import os

from decisis.store.decision import Decision
from decisis.store.files import read_exact, replace_text
from decisis.store.index import Index, storable
from decisis.store.log import dump
from decisis.store.words import printable, shorten

_WEIGHTS = {"kept": 1.0, "modified": 0.6, "reverted": 0.2, "archived": 0.0}


def write_peer_files(index: Index) -> None:
    everything = [decision for decision in index.newest(retired=True) if not decision.source][::-1]
    active = [decision for decision in everything if decision.active]
    _write(index, "digest.jsonl", "".join(f"{storable(dump(_digest(decision)))}\n" for decision in active))
    tags: dict[str, list[str]] = {}
    files: dict[str, list[str]] = {}
    for decision in sorted(active, key=lambda decision: decision.id):
        for tag in dict.fromkeys(tag.lower() for tag in decision.tags):
            tags.setdefault(tag, []).append(decision.id)
        for path in decision.paths:
            files.setdefault(path, []).append(decision.id)
    manifest = {
        "schema_version": 1,
        # The newest record's time, so that an unchanged log gives an unchanged file.
        "generated_at": everything[-1].created if everything else None,
        "total_decisions": len(everything),
        "active_decisions": len(active),
        "tags": tags,
        "files": files,
        "do_not_revert_ids": sorted(decision.id for decision in active if decision.locked),
    }
    # JSON's values are YAML too, and a YAML writer takes seconds over a large memory.
    _write(index, "manifest.yaml", "".join(f"{key}: {_yaml(value)}\n" for key, value in manifest.items()))


def _yaml(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False))


def _digest(decision: Decision) -> dict[str, object]:
    outcome = decision.fields.get("outcome")
    return {
        "id": decision.id,
        "summary": shorten(decision.text, 80),
        "tags": decision.tags,
        "file": decision.paths[0] if decision.paths else None,
        "do_not_revert": decision.locked,
        "weight": _WEIGHTS.get(str(outcome), 0.5),
        "ts": decision.created,
        "outcome": outcome,
        "why": shorten(decision.context, 140) or None,
    }


def _write(index: Index, name: str, text: str) -> None:
    path = os.path.join(index.store.memory, name)
    if read_exact(path) != text:
        replace_text(path, text, durable=False)
