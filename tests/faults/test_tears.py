"""A file cut at each byte of its last write, as by a power failure, and then written to."""

from pathlib import Path

import pytest

from decisis.guard.edit import Edit
from decisis.guard.locks import broken_locks
from decisis.headless.doctor.commit import before_commit
from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.integrity.validate import validate
from decisis.store.index import quick_index
from decisis.store.ledger import PERSON, Ledger, head_path, read_events, segments
from decisis.store.records import PRIVATE, SHARED, Records
from support.faults import size

TEXT = "Café 東京 🙂"


def tears(site, path, write, also=()):
    """Yields once for each cut. The quick form has those in a character, at a line's end, and a few more."""
    before, others = Path(path).read_bytes(), {other: Path(other).read_bytes() for other in also}
    write()
    whole = Path(path).read_bytes()
    first = whole.find("東".encode(), len(before))
    ends = [at + step for at in range(len(before), len(whole)) if whole[at] == 10 for step in (-1, 0, 1)]
    cuts = size({*range(len(before) + 1, len(whole), 197), *ends, first + 1, first + 2}, range(len(before), len(whole)))
    for cut in sorted(cut for cut in cuts if len(before) <= cut < len(whole)):
        for name, data in {**others, path: whole[:cut]}.items():
            Path(name).write_bytes(data)
        site.note("tears", 1)
        yield cut


def stops_md5(store):
    with quick_index(store) as index:
        return broken_locks(store, Edit("auth.py", "", "hashlib.md5(x)\n"), index.governing("auth.py"), [])


def test_a_torn_replacement_of_a_lock_leaves_a_lock(site):
    def replace():
        decisions.supersede(site.store, PERSON, site.ids["bcrypt"], Draft(TEXT, rules=["forbid md5"]), TEXT)

    earlier = site.texts()
    for cut in tears(site, site.store.log, replace):
        assert stops_md5(site.store), cut
        site.record(Draft(f"After {cut}", rules=[]))
        assert earlier | {f"After {cut}"} <= site.texts() <= earlier | {f"After {cut}", TEXT}
        assert stops_md5(site.store), cut


def test_doctor_names_a_torn_log_and_half_a_replacement(site):
    decisions.supersede(site.store, PERSON, site.ids["bcrypt"], Draft(TEXT, rules=["forbid md5"]), TEXT)
    log = Path(site.store.log)
    log.write_bytes(log.read_bytes()[:-40])
    site.write(".codevira/sessions.jsonl", '{"id": "S1", "task": "Hal')
    site.guards()
    report = site.doctor()
    assert "decisions.jsonl line 4" in report and "sessions.jsonl line 1" in report
    assert f"replaces {site.ids['bcrypt']}, but" in report


def test_a_torn_line_stops_no_commit(site):
    site.write(".codevira/decisions.jsonl", site.read(".codevira/decisions.jsonl") + '{"id": "DX", "deci')
    said = []
    assert before_commit(site.store, said.append) and "line 3 is not JSON" in said[0]


def test_a_torn_ledger_goes_on_with_a_whole_chain(site):
    def append(text=TEXT):
        with Ledger(site.store) as ledger:
            return ledger.append("note", PERSON, {"text": text})["id"]

    earlier = [event["id"] for event in read_events(site.store)]
    for cut in tears(site, segments(site.store)[-1], append, also=[head_path(site.store)]):
        last = append("After")
        now = [event["id"] for event in read_events(site.store)]
        assert now[: len(earlier)] == earlier and now[-1] == last and validate(site.store).is_valid, cut


@pytest.mark.parametrize("name", size(["sessions", "working"], [*SHARED, *PRIVATE]))
def test_a_torn_lesser_log_keeps_its_other_records(site, name):
    records = Records(site.store, name)

    def add(text=TEXT):
        with records.writing(PERSON):
            records.add({"text": text})

    add("Before")
    for cut in tears(site, records.path, add):
        add("After")
        assert {record["text"] for record in records.all()} - {TEXT} == {"Before", "After"}, cut
