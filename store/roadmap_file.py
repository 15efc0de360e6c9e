"""Reading and rewriting `roadmap.yaml`, with its comments, order, indentation and line ends."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import RoundTripConstructor

from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES, Appender, read_exact, read_source, replace_text
from decisis.store.merge.markers import UNSETTLED, marker_line, saved_like
from decisis.store.places import require_inside
from decisis.store.project import Store
from decisis.store.roadmap import FILE, PLACES, number_of, roadmap_path
from decisis.store.yaml_text import load_yaml

# In the order in which a phase is written. Its number comes last as well as first, so that git can tell where one ends.
FIELDS = """phase name description goal priority depends_on files effort status started next_action blocker reason
    deferred_date original_priority completed key_decisions git_ref tests backfilled bulk_imported number""".split()
_KEYS = {*FIELDS, *PLACES.values(), "project", "version", "phases", "completed_at"}


class _AsTyped(RoundTripConstructor):
    """Phase 1.10 is not phase 1.1, and a date is only ever shown."""


for _tag in ("float", "timestamp"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: str(node.value))


class Board:
    """The phases in each place, to change and write again. An entry takes its comments along when it moves."""

    def __init__(self, text: str) -> None:
        problems: list[str] = []
        list(entries_in(load(text), problems))
        if problems:
            raise Invalid(problems[0])
        self._like = text
        bare, self.comments = _lift_comments(text)
        self.document = load(bare)
        self.places: dict[str, list[CommentedMap]] = {place: [] for place in PLACES}
        for place, entry, _ in entries_in(self.document, []):
            self.places[place].append(entry)

    @property
    def entries(self) -> list[tuple[str, CommentedMap]]:
        return [(place, entry) for place, entries in self.places.items() for entry in entries]

    def text(self) -> str:
        for place, entries in self.places.items():
            value = next(iter(entries), CommentedMap()) if place == "current" else CommentedSeq(entries)
            self.document[PLACES[place]] = value
        return _put_comments(_dump(self.document, self._like), dict(self.comments))


def read_values(path: str) -> dict[str, Any]:
    return values_of(read_source(path) or "")


def values_of(text: str) -> dict[str, Any]:
    """What `Roadmap` takes, as plain data that can be cached."""
    document, problems = load(text), list[str]()
    phases = json.loads(json.dumps(list(entries_in(document, problems)), default=str, skipkeys=True))
    names = {key: str(document[key]) for key in ("project", "version") if document.get(key)}
    return {**names, "phases": phases, "problems": problems}


def parse_list(text: str, name: str) -> list[Any]:
    """The phases in a YAML or JSON list, which may stand under the key `phases`."""
    value = json.loads(json.dumps(_in_lower_case(load_yaml(_yaml(), text, name)), default=str, skipkeys=True))
    value = value.get("phases") if isinstance(value, dict) else value
    if not isinstance(value, list):
        raise Invalid(f"{name} is not a list of phases; start each with `- number:`.")
    return value


@contextmanager
def changing(store: Store) -> Iterator[Board]:
    """A file that cannot be read whole is never overwritten."""
    path = roadmap_path(store)
    require_inside(path)
    with Appender(f"{path}.lock"):
        exact, old = read_exact(path) or "", read_source(path) or ""
        if conflict := marker_line(old.split("\n")):
            raise Invalid(f"{FILE} line {conflict} {UNSETTLED}, then try again.")
        board = Board(old)
        if not board.document:
            board.document.update(project=store.name, version="1.0")
        yield board
        new = board.text()
        if len(new.encode("utf-8", "replace")) > MAX_FILE_BYTES:
            raise Invalid(f"{FILE} would pass {MAX_FILE_BYTES:,} bytes; shorten the text, or link a document.")
        if "\ufffd" in old and "\ufffd" not in exact:
            raise Invalid(f"{FILE} is not UTF-8; save it as UTF-8 and try again.")
        if new != old:
            replace_text(path, saved_like(exact, new))


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Constructor = _AsTyped
    yaml.preserve_quotes = True
    yaml.width = 1_000_000
    return yaml


def load(text: str) -> CommentedMap:
    document = _in_lower_case(load_yaml(_yaml(), text, FILE))
    if not isinstance(document, CommentedMap | None):
        raise Invalid(f"{FILE} line 1 does not start with keys such as current_phase; mend it.")
    return document or CommentedMap()


def _in_lower_case(value: object, depth: int = 3) -> object:
    """The keys that we know, however they were typed."""
    if isinstance(value, CommentedMap):
        for position, key in enumerate(list(value)):
            if (known := str(key).lower()) != key and known in _KEYS and known not in value:
                value.insert(position, known, value.pop(key))
                value.lc.data[known] = value.lc.data.get(key, [value.lc.line] * 4)
                value.ca.items.update({known: value.ca.items[key]} if key in value.ca.items else {})
    if depth and isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _in_lower_case(inner, depth - 1)
    return value


def _dump(document: CommentedMap, like: str) -> str:
    yaml, text = _yaml(), io.StringIO()
    dash = re.search(r"^\w+:.*\n(?:\s*(?:#.*)?\n)*( *)- ", like, re.MULTILINE)
    key = re.search(r"^current_phase:.*\n(?:\s*(?:#.*)?\n)*( +)\w", like, re.MULTILINE)
    offset = len(dash[1]) if dash else 0
    yaml.indent(mapping=len(key[1]) if key else 2, sequence=offset + 2, offset=offset)
    yaml.dump(document, text)
    return text.getvalue()


def entries_in(document: CommentedMap, problems: list[str]) -> Iterator[tuple[str, CommentedMap, int]]:
    for place, key in PLACES.items():
        if not (value := document.get(key)):
            continue
        line = document.lc.key(key)[0] + 1
        if isinstance(value, list) == (place == "current"):
            shape = "one phase" if place == "current" else "a list of phases"
            problems.append(f"{FILE} line {line}: {key} is not {shape}; mend it.")
            continue
        for position, entry in enumerate([value] if place == "current" else value):
            start = line if place == "current" else value.lc.item(position)[0] + 1
            if isinstance(entry, CommentedMap) and number_of(entry):
                yield place, entry, start
            else:
                problems.append(f"{FILE} line {start}: a phase has no `number`; give it one.")


def _owners(document: CommentedMap) -> dict[int, str]:
    """The line, from 0, at which each top-level key and each phase starts."""
    phases = {
        entry.lc.line: f"phase {number_of(entry)}\n{entry.get('name')}" for _, entry, _ in entries_in(document, [])
    }
    return phases | {document.lc.key(key)[0]: f"key {key}" for key in document}


def _lift_comments(text: str) -> tuple[str, dict[str, list[str]]]:
    """Take out the comments above phases and keys, which ruamel would leave with whatever came before them."""
    lines, document = text.removesuffix("\n").split("\n"), load(text)
    comments: dict[str, list[str]] = {}
    for end, owner in sorted({**_owners(document), len(lines): "end"}.items(), reverse=True):
        start, margin = end, len(lines[end]) - len(lines[end].lstrip(" -")) if end < len(lines) else 2
        # Deeper than its owner, a `#` may be inside a block of text.
        while start and (not lines[start - 1].strip() or lines[start - 1][: margin + 1].lstrip().startswith("#")):
            start -= 1
        comments[owner], lines[start:end] = lines[start:end] + comments.get(owner, []), []
        if owner.startswith("key ") and (aside := re.fullmatch(r"(\w+:(?: \[\]| \{\})?) +(#.*)", lines[start])):
            comments[f"beside {owner}"], lines[start] = [aside[2]], aside[1]
    return "\n".join(lines) + "\n", comments if text.strip() else {}


def _put_comments(text: str, comments: dict[str, list[str]]) -> str:
    lines = text.removesuffix("\n").split("\n")
    owners = _owners(load(text))
    taken = set(owners.values())
    orphans = {owner.partition("\n")[0]: owner for owner in comments if comments[owner] and owner not in taken}
    for start, owner in sorted(owners.items(), reverse=True):
        owner = owner if comments.get(owner) else orphans.get(owner.partition("\n")[0], owner)  # it was renamed
        lines[start] = "  ".join([lines[start], *comments.pop(f"beside {owner}", [])])
        lines[start:start] = comments.pop(owner, [])
    last = comments.pop("end", [])
    return "\n".join([*lines, *(line for left in comments.values() for line in left if line.strip()), *last]) + "\n"
