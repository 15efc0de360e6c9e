"""The decisions log as people save it."""

import json
import os
from pathlib import Path

import pytest

from decisis.store.errors import Invalid
from decisis.store.files import MAX_MEMORY_BYTES
from decisis.store.index import quick_index
from decisis.store.indexer import open_index
from decisis.store.log import MAX_LINE_CHARACTERS, parse_log
from support.memory import record
from support.repo import BCRYPT, MD5, denied

NOTE = {"id": "D1", "ts": "1", "decision": "Les prix sont en centimes, 価格も"}
LOCK = {"id": "D2", "ts": "2", "decision": "Use bcrypt", "file_path": "auth.py", "do_not_revert": True}
LOCK |= {"rules": ["forbid md5"], "origin": {"ide": "vim"}}
CLEAN = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in (NOTE, LOCK))
FORMS = {
    "bom": "\ufeff" + CLEAN,
    "bom after a merge": CLEAN.replace("\n{", "\n\ufeff{"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "  \n \t\n\n"),
    "letter case": CLEAN.replace("do_not_revert", "Do_Not_Revert").replace('"id"', '"ID"').replace("file_p", "fileP"),
    "pretty": json.dumps(NOTE) + "\n" + json.dumps(LOCK, indent=2) + "\n",
    "pretty, crlf": "\n".join(json.dumps(line, indent="\t") for line in (LOCK, NOTE)).replace("\n", "\r\n"),
}
UNDO = '{"id":"D2","_amendment_to_id":"D2","ts":"3",'
BAD = {
    '{"id":"D9","origin":': "is not JSON",
    '{"id":"D9","decision":"torn': "is not JSON",
    "[": "is not JSON",
    "[1, 2]": "is not a JSON object",
    '{"decision":"no id"}': 'has no "id"',
    "||||||| base": "is a merge conflict marker",
    '{"id":"D9","x":' + "[" * 900 + "]" * 900 + "}": "is nested",
    '{"' * 100_000: "is not JSON",
    "x" * (MAX_LINE_CHARACTERS + 1): "is longer than",
    UNDO + '"do_not_revert":null}': "make it true or false",
    UNDO + '"do_not_revert":[]}': "make it true or false",
    UNDO + '"is_outdated":"never"}': "make it true or false",
    UNDO + '"superseded_by":7}': "make it a text",
    UNDO + '"rules":{}}': "make it a list of texts",
    UNDO + '"file_path":3}': "make it a text",
}
ODD = [
    {"id": "D2 "},
    {"id": "D2", "ts": "0"},
    {"id": ["D2"], "decision": {}, "tags": {"a": 1}, "terms": 5, "ts": [], "origin": 3, "_heads": 4, "_disputes": 1},
    {"id": "D3", "do_not_revert": True, "file_path": "/a\0b", "rules": ["forbid x"]},
    {"id": "D4", "do_not_revert": True, "file_paths": ["[z-a]", "\ud800", 1, {}], "rules": [1, None, "nonsense"]},
    {"id": "D5", "do_not_revert": True, "symbol": [], "rules": 5, "adr_status": [], "_source": "../x", "_words": 1},
    {"id": "D6", "decision": "\ud800", "context": float("nan"), "file_path": "auth.py", "do_not_revert": {"a": 1}},
]


def read(store, data):
    """As a hook with a stale index reads it, and as a command does."""
    Path(store.log).write_bytes(data)
    found = []
    for opened in (quick_index, open_index):
        with opened(store) as index:
            locks = [lock.id for lock in index.governing("auth.py") if lock.binding]
            found.append(locks)
    with open_index(store) as index:
        assert found[0] == found[1]
        return [decision.fields for decision in index.newest()], found[0], index.problems


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file_and_can_be_added_to(store, form):
    saved = read(store, FORMS[form].encode())
    record(store, "One more")
    assert len(read(store, Path(store.log).read_bytes())[0]) == 3
    assert saved == read(store, CLEAN.encode()) and saved[1:] == (["D2"], [])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_another_encoding_is_named(store, encoding):
    _, locks, problems = read(store, CLEAN.replace("Les", "Lés").encode(encoding, "replace"))
    assert problems == ["decisions.jsonl line 1 is not UTF-8 text (it may be UTF-16); save the file as UTF-8."]
    assert locks == ["D2"] * (encoding == "cp1252")


@pytest.mark.parametrize("bad", BAD, ids=lambda bad: bad[-30:])
def test_a_bad_line_is_named_and_the_lock_after_it_holds(store, bad):
    _, locks, [problem] = read(store, CLEAN.replace("\n", f"\n{bad}\n", 1).encode())
    assert locks == ["D2"] and problem.startswith("decisions.jsonl line 2 ") and BAD[bad] in problem


def test_values_of_any_type_leave_the_guard_and_the_commands_working(repo, store):
    Path(store.log).write_text(CLEAN + "".join(json.dumps(line) + "\n" for line in ODD), encoding="utf-8")
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    for words in (["list"], ["search", "bcrypt"], ["inbox"], ["sync"], ["show", "D2"]):
        assert repo.json(*words) is not None
    assert denied(repo.edit("auth.py", BCRYPT, MD5))


def test_a_record_glued_to_another_is_read():
    assert [line["id"] for line in parse_log('{"id":"A"}{"id":"B","x{"id":"C","decision":"c"}')[0]] == ["A", "C"]


def test_a_log_past_its_limit_is_reported_and_neither_read_nor_added_to(repo, store):
    record(store, "Prices are in cents")
    os.truncate(store.log, MAX_MEMORY_BYTES + 1)

    for opened in (quick_index, open_index):
        with opened(store) as index:
            assert f"larger than {MAX_MEMORY_BYTES:,} bytes" in index.problems[0]
    assert "decisions.jsonl is larger than" in repo.run("doctor").stdout
    with pytest.raises(Invalid, match="larger than"):
        record(store, "Dates are in UTC")
    assert os.path.getsize(store.log) == MAX_MEMORY_BYTES + 1


def test_a_log_saved_in_another_letter_case_is_named_and_gets_no_twin(repo, store):
    record(store, "Prices are in cents")
    os.rename(store.log, Path(store.log).with_name("Decisions.jsonl"))
    if os.path.exists(store.log):
        pytest.skip("this disk ignores letter case")

    assert "saved as Decisions.jsonl" in repo.run("list").stderr
    assert "saved as Decisions.jsonl" in repo.run("doctor").stdout
    with pytest.raises(Invalid, match="rename it"):
        record(store, "Dates are in UTC")
    assert not os.path.exists(store.log)
