"""The lines of `decisions.jsonl`."""

from __future__ import annotations

import json
import os

from decisis.store.errors import Invalid, Misplaced
from decisis.store.files import as_read, require_size
from decisis.store.formats import is_refusal, too_new, version
from decisis.store.places import plain_file
from decisis.store.spelling import existing_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from decisis.store.project import Store

    Line = dict[str, Any]

FORMAT = version("log")
MAX_LINE_CHARACTERS = 1_000_000
MAX_NESTING = 100
_MOST_TEARS = 200  # places in one line at which a record is looked for
_MARKERS = ("<" * 7, "|" * 7, "=" * 7, ">" * 7)
_NOT_UTF8 = "is not UTF-8 text (it may be UTF-16); save the file as UTF-8."
_FLAGS = ("do_not_revert", "is_outdated", "is_superseded")
_LISTS = ("rules", "file_paths")
_TEXTS = ("decision", "file_path", "symbol", "superseded_by")
_TYPED = frozenset((*_FLAGS, *_LISTS, *_TEXTS))
_OTHERS = "id ts context tags supersedes rules_from alternatives_considered would_re_examine_if _amendment_to_id"
_decoder = json.JSONDecoder(strict=False)


def read_log(path: str) -> tuple[list[Line], list[str]]:
    """The readable lines, and a sentence for each of the others. A missing log is an empty one."""
    try:
        with open(path, "rb", opener=plain_file) as file:
            require_size(path)
            return parse_log(decode(file.read()), os.path.basename(path))
    except FileNotFoundError:
        return [], []
    except Misplaced as error:
        return [], [str(error)]
    except Invalid as error:
        return [], [str(error).replace(path, os.path.basename(path))]


def read_store_log(store: Store) -> tuple[list[Line], list[str]]:
    """As `read_log`, but a log that once held decisions and is now missing is a problem."""
    if not os.path.lexists(store.log):
        if problem := misnamed(store.log):
            return [], [problem]
        from decisis.store.ledger import read_events

        if next(read_events(store, ("decision",)), None):
            return [], ["decisions.jsonl is missing, so no decision is in force; run `decisis sync --restore`."]
    return read_log(store.log)


def misnamed(path: str) -> str:
    """The sentence for a log that is there only in another letter case, which a Mac does not mind; else ""."""
    folder, name = os.path.split(path)
    saved = name if os.path.lexists(path) else existing_name(folder, name)
    return "" if saved == name else f"{name} is saved as {saved}, which is not read; rename it to {name}."


def decode(data: bytes) -> str:
    """Bytes that are not UTF-8 stay recognisable, so that `parse_log` can name their line."""
    return data.decode("utf-8-sig", "surrogateescape")


def parse_log(text: str, name: str = "decisions.jsonl") -> tuple[list[Line], list[str]]:
    lines: list[Line] = []
    problems: dict[object, str] = {}
    for number, row in _rows(text):
        faults: list[str] = []
        for line in _records(row, faults):
            if line.get("_decisis", FORMAT) != FORMAT and (refusal := too_new("log", line, name)):
                problems.setdefault("newer", refusal)
            elif checked := _checked(line, faults):
                lines.append(checked)
        for fault in faults:
            # The encoding is the whole file's, so it is named once.
            problems.setdefault(fault if fault == _NOT_UTF8 else (number, fault), f"{name} line {number} {fault}")
    return lines, sorted(problems.values(), key=lambda problem: not is_refusal(problem))


def _rows(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number. A record that was spread over several lines comes as one."""
    rows = as_read(text).split("\n")
    end = 0
    for start, row in enumerate(rows):
        if start < end or not row:
            continue
        if row[-1] != "}" and row[0] == "{":
            # It stops short of the next record, which a torn line must not swallow.
            stop = next((i for i in range(start + 1, len(rows)) if rows[i][:1] == "{"), len(rows))
            whole = "\n".join(rows[start:stop])
            if length := _value_at(whole, 0)[1]:
                end = start + whole.count("\n", 0, length) + 1
                row = "\n".join(rows[start:end])
        yield start + 1, row


def _records(row: str, faults: list[str]) -> Iterator[Line]:
    if len(row) > MAX_LINE_CHARACTERS:
        faults.append(f"is longer than {MAX_LINE_CHARACTERS:,} characters and was skipped; shorten or delete it.")
        return
    if not row.isascii() and (mended := row.encode("utf-8", "replace").decode()) != row:
        faults.append(_NOT_UTF8)
        row = mended
    # Codevira glues a record onto a last line that lacks its line end, so one line may hold several.
    while row := row.strip().lstrip("\ufeff"):
        try:
            value, end = _decoder.raw_decode(row)
        except (ValueError, RecursionError) as error:
            faults.append(_unreadable(row, error))
            row = _after_tear(row)
            continue
        if not isinstance(value, dict):
            faults.append("is not a JSON object and was skipped; mend or delete it.")
            row = _after_tear(row) if row[0] != "[" else row[end:]
            continue
        if end > 2 * MAX_NESTING and row.count("[", 0, end) + row.count("{", 0, end) > MAX_NESTING and _too_deep(value):
            faults.append(f"is nested more than {MAX_NESTING} deep and was skipped; mend or delete it.")
        else:
            yield value
        row = row[end:]


def _unreadable(row: str, error: Exception) -> str:
    if "\0" in row:
        return _NOT_UTF8
    if row.startswith(_MARKERS):
        return "is a merge conflict marker and was skipped; `decisis sync` takes it out and keeps both sides."
    column = f" (column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
    return f"is not JSON{column} and was skipped; mend or delete it."


def _checked(line: Line, faults: list[str]) -> Line | None:
    if not "".join(line).islower():
        known = {key.replace("_", ""): key for key in (*_TYPED, *_OTHERS.split())}
        line = {known.get(key.lower().replace("_", ""), key): value for key, value in line.items()}
    if not (line.get("id") and str(line["id"]).strip()):
        faults.append('has no "id" and was skipped; give it one.')
        return None
    # An amendment acts on another line's lock, so a value that makes no sense must not count as a no.
    for key in sorted(_TYPED.intersection(line)) if line.get("_amendment_to_id") else ():
        if wanted := _wanted(key, line[key], ours="_decisis" in line):
            faults.append(f'has a "{key}" that was ignored; make it {wanted}.')
            del line[key]
    return line


def _wanted(key: str, value: object, *, ours: bool) -> str:
    """What a value should be; "" if it is that."""
    if key in _FLAGS:
        plain = str(value).strip().lower() in ("true", "false", "yes", "no", "1", "0")
        return "" if plain or (ours and value is None) else "true or false"
    if key in _LISTS and value is not None:
        items = value if isinstance(value, list) else [value]
        return "" if all(isinstance(item, str) and item.strip() for item in items) else "a list of texts"
    return "a text" if key in _TEXTS and not (value is None or isinstance(value, str)) else ""


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        inner = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, (dict, list)))
        level = [item for items in inner for item in items]
    return bool(level)


def _after_tear(text: str) -> str:
    """From the first whole record that was glued onto a torn one; "" if there is none."""
    start = 0
    for _ in range(_MOST_TEARS):
        if (start := text.find('{"', start + 1)) < 0:
            break
        line = _value_at(text, start)[0]
        if line.get("id") and ("decision" in line or "_amendment_to_id" in line):
            return text[start:]
    return ""


def _value_at(text: str, start: int) -> tuple[Line, int]:
    """The object that starts there and where it ends, or an empty one and 0."""
    try:
        return _decoder.raw_decode(text, start)
    except (ValueError, RecursionError):
        return {}, 0


def uid(line: Line) -> str:
    """A line's identity, by Codevira's recipe."""
    if stored := line.get("uid"):
        return str(stored)
    import hashlib

    skipped = ("id", "uid", "supersedes", "superseded_by")
    content = {key: value for key, value in line.items() if key not in skipped and not key.startswith("_")}
    return hashlib.sha256(canonical(content)).hexdigest()[:16]


def collision_id(line: Line) -> str:
    """The id that Codevira's merge driver would give a record that lost its counter id to another branch."""
    import hashlib

    content = {key: value for key, value in line.items() if key not in ("id", "_amendment_to_id")}
    return "D" + hashlib.sha1(canonical(content), usedforsecurity=False).hexdigest()[:12]


def dump(line: Line) -> str:
    return json.dumps(line, ensure_ascii=False, separators=(",", ":"))


def canonical(content: object) -> bytes:
    return json.dumps(content, sort_keys=True, ensure_ascii=False).encode("utf-8", "replace")
