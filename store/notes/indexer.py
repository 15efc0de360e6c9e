"""Building the file from which notes are searched and told."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from decisis.store import scope
from decisis.store.blobs import digest
from decisis.store.files import replace_bytes, seal
from decisis.store.index import storable
from decisis.store.notes.cards import Card, read_cards
from decisis.store.notes.conventions import read_conventions
from decisis.store.notes.fences import read_fences
from decisis.store.notes.index import FILE
from decisis.store.notes.lessons import read_lessons
from decisis.store.project import Store
from decisis.store.redact import redact, redact_all
from decisis.store.spelling import existing_name
from decisis.store.words import stems

_SCHEMA = """
CREATE TABLE meta (stamp);
CREATE TABLE notes (n INTEGER PRIMARY KEY, kind, fields);
CREATE INDEX kinds ON notes (kind, n);
CREATE TABLE places (place, n, PRIMARY KEY (place, n)) WITHOUT ROWID;
CREATE TABLE words (root, weight, n, PRIMARY KEY (root, weight, n)) WITHOUT ROWID;
CREATE TABLE roots (root PRIMARY KEY) WITHOUT ROWID;
"""
# What a word counts for, by where a note has it.
_NAME, _ANSWER, _TEXT, _PLACE, _ASIDE = 1.5, 1.1, 1.0, 0.8, 0.6
_Entry = tuple[dict[str, Any], list[tuple[str, float]]]


def rebuild(store: Store, stamp: str) -> sqlite3.Connection:
    """`stamp` was taken before reading, so that a write during the build leaves the file stale."""
    db = sqlite3.connect(":memory:")
    db.executescript(_SCHEMA)
    db.execute("INSERT INTO meta VALUES (?)", (stamp,))
    for number, (fields, texts) in enumerate(_entries(store)):
        fields = redact_all(fields)
        if "paths" in fields:
            fields["paths"] = [existing_name(store.root, path) for path in fields["paths"]]
        fields["id"] = digest(repr([value for key, value in fields.items() if key != "line"]))[:12]
        kind = "always" if fields.get("always") else fields["kind"]
        db.execute("INSERT INTO notes VALUES (?, ?, ?)", (number, kind, json.dumps(fields)))
        db.executemany("INSERT INTO places VALUES (?, ?)", [(p, number) for p in _places(fields.get("paths", []))])
        weights = {
            root: weight for text, weight in sorted(texts, key=lambda pair: pair[1]) for root in _roots(redact(text))
        }
        db.executemany("INSERT INTO words VALUES (?, ?, ?)", [(*pair, number) for pair in weights.items()])
    db.execute("INSERT INTO roots SELECT DISTINCT root FROM words")
    db.commit()
    with contextlib.suppress(OSError):  # a read-only checkout is still searchable
        replace_bytes(store.cached(FILE), db.serialize(), durable=False)
        seal(store.cached(FILE))
    return db


def _entries(store: Store) -> Iterator[_Entry]:
    yield from filter(None, map(_card, read_cards(store)[0]))
    for fence in read_fences(store)[0]:
        if fence.why:
            fields = _fields("fence", fence.target, fence.why, fence.source, fence.line)
            fields |= {"paths": [fence.path], "symbol": fence.symbol, "cites": fence.decisions}
            fields["names"] = _code_names(f"`{fence.symbol}` {fence.why}")
            yield fields, [(fence.why, _TEXT), (fence.symbol, _TEXT), (fence.path, _PLACE)]
    for lesson in read_lessons(store)[0]:
        names = [] if lesson.always else [lesson.area, *lesson.aliases]
        fields = _fields("lesson", lesson.area, lesson.text, lesson.path, lesson.line)
        fields |= {
            "paths": lesson.applies_to,
            "names": _names(names) + _code_names(lesson.text),
            "always": lesson.always,
        }
        yield fields, [(lesson.text, _TEXT), (" ".join(names), _NAME), (" ".join(lesson.applies_to), _ASIDE)]
    for convention in read_conventions(store)[0]:
        fields = _fields("convention", convention.section, convention.text, convention.path, convention.line)
        yield {**fields, "names": _code_names(convention.text)}, [(convention.text, _TEXT)]


def _card(card: Card) -> _Entry | None:
    """None for a card that has nothing to tell yet."""
    if not (card.purpose or card.start or card.rules or card.pitfalls or card.applies_to or card.answers):
        return None
    names, paths = [card.title, *card.aliases], [*card.applies_to, *(place.path for place in card.start)]
    fields = _fields("card", card.title, card.purpose, card.path, card.line)
    fields |= {"paths": list(dict.fromkeys(paths)), "names": _names(names), "cites": card.rules}
    fields |= {"start": [[place.path, place.symbol, place.note] for place in card.start], "pitfalls": card.pitfalls}
    return fields, [
        (" ".join(names), _NAME),
        (" ".join(card.answers), _ANSWER),
        (card.purpose, _TEXT),
        (" ".join(map(str, card.start)), _PLACE),
        (" ".join([*card.rules, *card.pitfalls, *card.applies_to]), _ASIDE),
    ]


def _fields(kind: str, title: str, text: str, source: str, line: int) -> dict[str, Any]:
    return {"kind": kind, "title": title, "text": text, "source": source, "line": line}


def _names(names: list[str]) -> list[list[str]]:
    return [roots for name in names if (roots := stems(name))]


def _code_names(text: str) -> list[list[str]]:
    """What stands in backticks, unless it is one short word, which any task may have."""
    return [name for name in _names(text.split("`")[1::2]) if len(name) > 1 or len(name[0]) > 5]


def _roots(text: str) -> set[str]:
    """`PostgreSQL` is found as one word and by its parts."""
    return {*stems(text), *stems(text.lower())}


def _places(patterns: list[str]) -> set[str]:
    """Each pattern's fixed part, and a file's bare name, by which a task often mentions it."""
    names = {pattern.rpartition("/")[2] for pattern in patterns if "." in pattern and not scope.is_glob(pattern)}
    return {storable(place) for place in names | set(map(scope.fixed_part, patterns))}
