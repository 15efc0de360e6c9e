import json
import re
from pathlib import Path

import pytest

from decisis.insight.browse import chronicle
from decisis.insight.browse.claims import log_claim
from decisis.insight.browse.export import pieces
from decisis.insight.browse.query import Query, Scan
from decisis.insight.browse.state import activity, state_at
from decisis.insight.browse.window import sessions, window
from decisis.insight.coordination import read_document, write_document
from decisis.insight.questions.verify import verify
from decisis.store.errors import Invalid, Stale
from decisis.store.events import FILE, Events
from decisis.store.inbox import Inbox
from decisis.store.ledger import Ledger, event_hash, read_events
from support.history import CLAUDE, CODEX, RETRY, two_sessions


@pytest.fixture
def named(repo, store):
    return two_sessions(repo, store)


def kinds(store, **asked):
    with Events(store) as events:
        return [event["kind"] for event, _ in Scan(events, Query(**asked)).run(newest=False)]


def exported(store, form):
    return "".join(pieces(store, form, Query()))


def test_each_filter_narrows(store, named):
    assert kinds(store, text="JITTER payment") == ["prompt"]
    assert kinds(store, text="12 passed") == ["command"]
    assert (
        kinds(store, kinds=["Changes"], agent="codex")
        == kinds(store, kinds=["FILE_MODIFIED"], session="b04")
        == ["change"]
    )
    assert kinds(store, path="billing", without=["tool"]) == ["change"] * 3
    assert kinds(store, path="retry.py") == kinds(store, path="./billing/retry.py") == ["tool", "change"] * 2
    assert kinds(store, cause=named["prompt"]["id"]) == ["tool", "tool", "command", "stop"]
    assert len(kinds(store, since="2026-03-04T11:00", until="2026-03-04")) == 5
    assert kinds(store, text="'; DROP TABLE events; -- \ud800") == []
    with Ledger(store) as ledger:
        for paths in (["billing/retry.py", "a.py"], ["a.py"]):
            ledger.append("commit", CODEX, {"paths": paths})
    assert kinds(store, path="billing/retry.py", without=["tool"]) == ["change", "change", "commit"]
    for wrong in ({"kinds": ["chnage"]}, {"since": "yesterday-ish"}):
        with pytest.raises(Invalid):
            kinds(store, **wrong)


def test_the_state_at_a_point_knows_nothing_later(store, named):
    with Events(store) as events:
        then, now = state_at(events, events.get(named["first"]["id"])), state_at(events)
        assert sum(activity(events, {}, 7)[0]) == now["events"] == 14
    assert (list(then["files"]), then["last_test"], then["sessions"]) == (["billing/retry.py"], None, 1)
    assert now["files"]["billing/retry.py"]["event"] == named["second"]["id"]


def test_replay_and_query_from_the_command_line(repo, store, named):
    lines = repo.run("replay", "--session", "7f3a").stdout.splitlines()
    assert "was asked: Add jitter" in lines[1] and "ran tests that passed" in lines[-1]
    assert (
        repo.run("replay", "--at", named["first"]["id"], "--file", "billing/retry.py").stdout
        == RETRY + "JITTER = 0.1\n"
    )
    assert [row["ending"] for row in repo.json("replay", "--sessions")] == ["abrupt", "ended"]
    assert repo.json("query", "mypy")[0]["data"]["exit"] == 1
    assert repo.run("export", "-o", "audit.html").returncode == 0 and repo.read("audit.html").startswith("<!doctype")
    assert "--force" in repo.run("export", "-o", "auth.py").stderr


def test_json_export_can_be_verified_elsewhere(store, named):
    rows = json.loads(exported(store, "json"))["events"]
    assert len(rows) == 14 and all(event_hash(row["event"]) == row["event"]["hash"] for row in rows)


def test_spans_nest_under_their_causes(store, named):
    spans = json.loads(exported(store, "otel"))["resourceSpans"][0]["scopeSpans"][0]["spans"]
    by_id = {span["spanId"]: span for span in spans}
    change = next(span for span in spans if span["name"] == "change")
    assert by_id[by_id[change["parentSpanId"]]["parentSpanId"]]["name"] == "prompt"
    assert len({span["traceId"] for span in spans}) == 2 and spans[-1]["status"] == {"code": 2}


def test_agent_trace_gives_the_written_lines(store, named):
    files = [json.loads(line)["files"][0] for line in exported(store, "agent-trace").splitlines()]
    assert files[1]["conversations"] == [{"contributor": {"type": "ai"}, "ranges": [{"start_line": 3, "end_line": 3}]}]
    assert files[2]["conversations"][0]["ranges"] == [{"start_line": 1, "end_line": 2}]


def test_the_report_keeps_text_as_text_and_loads_nothing(store, named):
    with Ledger(store) as ledger:
        ledger.append("prompt", CODEX, {}, {"text": "<script>alert(1)</script> <img src=x> ghp_" + "a1" * 18})
    page = exported(store, "html")
    assert "The ledger is intact" in page and "<ins>+JITTER = 0.25</ins>" in page and "&lt;script&gt;" in page
    assert not re.search(r"<(script|img|link)|https?:|ghp_", page)


def test_a_claim_counts_for_nothing(store, named):
    for kind in ("test", "TEST_RESULT", "TestRun", "verdict", "waiver-used", "settled"):
        with pytest.raises(Invalid, match="cannot log"):
            log_claim(store, CODEX, {"event_type": kind, "payload": {"passed": True}})
    given = {
        "event_type": "COMMAND_RUN",
        "source_type": "human",
        "person": True,
        "payload": {"command": "pytest", "exit": 0},
    }
    event = log_claim(store, CODEX, given)
    assert (event["kind"], event["person"], Inbox(store).waivers) == ("claim", False, {})
    assert not verify(store, CODEX.session).verified and kinds(store, kinds=["COMMAND_RUN"])[-1] == "claim"


def test_the_chronicle_keeps_all_that_it_is_given(store, named):
    facts = {"title": "Jitter", "body": "## Not a heading\nAdded it.", "summary": "Short", "files": ["a.py"]}
    entry, new = chronicle.add_entry(store, CLAUDE, "B1", event_id=named["first"]["id"], **facts)
    assert new and chronicle.add_entry(store, CLAUDE, "B1", title="Other") == (entry, False)
    assert chronicle.add_entry(store, CLAUDE, title="Later")[0]["id"] == "C2"
    assert chronicle.entries(store, "added") == [entry] and facts.items() <= entry.items()
    assert chronicle.as_markdown([entry]).count("\n## ") == 0


def test_a_shared_document_refuses_a_lost_update(store):
    blank = read_document(store, "action plan")
    first = write_document(store, CLAUDE, "ACTION_PLAN", {**blank, "objetivo": "Refunds"})
    for stale in ({**blank, "objetivo": "Other"}, {"objetivo": "Other"}):
        with pytest.raises(Stale, match="version 1"):
            write_document(store, CODEX, "ACTION_PLAN", stale)
    for wrong in ({"estado": "REQUIERE_CAMBIOS"}, {"tipo": "AUDIT_REPORT"}):
        with pytest.raises(Invalid):
            write_document(store, CODEX, "ACTION_PLAN", {**first, **wrong})
    write_document(store, CODEX, "ACTION_PLAN", {**first, "estado": "approved"})
    now = read_document(store, "ACTION_PLAN")
    assert (now["objetivo"], now["estado"], now["actualizado_por"]) == ("Refunds", "APROBADO", "codex")
    assert [event["data"]["version"] for event in read_events(store, ("document",))] == [1, 2]


def test_a_claim_is_found_by_its_context(store):
    logged = [log_claim(store, CODEX, {"event_type": "OBSERVATION", "ctx_id": name})["id"] for name in ("c", "d")]
    with Events(store) as events:
        assert [event["id"] for event, _ in Scan(events, Query(session="d")).run(newest=True)] == logged[1:]


@pytest.mark.parametrize("ask", [state_at, sessions, lambda events: window(events, Query())])
def test_a_damaged_page_of_the_index_changes_no_answer(store, named, ask):
    with Events(store) as events:
        expected = ask(events)
    index = Path(store.cached(FILE))
    sound = index.read_bytes()
    for start in range(0, len(sound), 4096):
        index.write_bytes(sound[:start] + b"\xff" * 4096 + sound[start + 4096 :])
        with Events(store) as events:
            assert ask(events) == expected


def test_a_kind_that_has_not_occurred_yet_matches_nothing(store, named):
    assert kinds(store, kinds=["withdrawn", "accepted", "waiver-used", "waiver-spent"]) == []
