import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.insight.integrity.validate import validate
from decisis.store import ledger
from decisis.store.blobs import loose_blobs
from decisis.store.delta import Base, patched
from decisis.store.errors import Invalid, NotFound
from decisis.store.events import FILE, Events
from decisis.store.ledger import Actor, Ledger, segments
from support.capture import add

BLOBS = st.lists(st.sampled_from([b"\\n", b"\xff", b"a long enough line", b"x, y" * 150])).map(b"".join)


def ids(store, **filters):
    with Events(store) as events:
        return [event["id"] for event in events.find(**filters)]


def test_filters_order_causes_and_sessions(store):
    prompt = add(store, "prompt", content={"text": "Go"})
    tool = add(store, "tool", {"key": "k", "path": "é.py"}, cause=prompt["id"])
    change = add(store, "change", {"path": "é.py"}, cause=tool["id"])
    old = add(store, "prompt", {"at": "2001-01-01"}, actor=Actor("codex", "s0"))
    assert ids(store) == [e["id"] for e in (old, prompt, tool, change)]
    assert ids(store, path="é.py", kinds=["change", "stop"]) == ids(store, newest=True, limit=1) == [change["id"]]
    assert ids(store, key="k") == ids(store, cause=prompt["id"]) == [tool["id"]]
    assert ids(store, agent="codex") == ids(store, until="2002") == [old["id"]]
    with Events(store) as events:
        assert [events.content(e) for e in events.causes(events.get(change["id"][:9].lower()))] == [{}, {"text": "Go"}]
        assert [(s["session"], s["events"], s["changes"]) for s in events.sessions()] == [("s1", 3, 1), ("s0", 1, 0)]
        assert events.count(after=events.get(prompt["id"])) == 2
        for name, error in (("E", Invalid), ("Ez", NotFound), ("", NotFound)):
            with pytest.raises(error):
                events.get(name)


def test_the_index_follows_segments_torn_lines_rewrites_and_its_own_damage(store, monkeypatch):
    monkeypatch.setattr(ledger, "SEGMENT_BYTES", 500)
    for _ in range(5):
        add(store)
        with open(segments(store)[-1], "a") as file:
            file.write('{"torn')
        assert ids(store) == [event["id"] for event in ledger.read_events(store)]
    Path(store.cache, FILE).write_bytes(b"junk" * 100)
    assert len(ids(store)) == 9
    os.unlink(segments(store)[0])
    assert ids(store) == [event["id"] for event in ledger.read_events(store)]


def test_odd_names_cost_no_event(store):
    odd = [add(store, "change", {"path": "caf\udce9.py"}, actor=Actor("codex", "\ud800")), add(store, data={"at": 5})]
    assert ids(store) == [event["id"] for event in odd]
    assert ids(store, path="caf\udce9.py") == [odd[0]["id"]]


def test_a_long_block_is_written_in_batches(store, monkeypatch):
    monkeypatch.setattr(ledger, "_BATCH", 10)
    with Ledger(store) as book:
        for n in range(35):
            book.append("prompt", Actor("codex"), {}, {"text": str(n)})
    with Events(store) as events:
        assert [events.content(event)["text"] for event in events.find()] == [str(n) for n in range(35)]
    assert len(list(loose_blobs(store))) == 10 and validate(store).is_valid


@settings(max_examples=50, deadline=None)
@given(BLOBS, BLOBS)
def test_a_delta_gives_back_its_blob(base, blob):
    assert patched(base, Base(base).delta(blob)) == blob


def test_damage_that_only_a_query_meets_is_mended(store):
    with Ledger(store) as book:
        names = [book.append("prompt", Actor("codex", "s0"), {})["id"] for _ in range(400)]
    assert ids(store) == names
    index = Path(store.cached(FILE))
    pages = index.read_bytes()
    index.write_bytes(pages[:-8192] + b"\xff" * 8192)
    with Events(store) as events:
        assert [event["id"] for event in events.find()] == names == [events.get(name)["id"] for name in names]
        assert events.count(agent="codex") == events.count(session="s0") == events.count(kinds=["prompt"]) == 400
