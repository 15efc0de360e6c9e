import hashlib
import json
import sqlite3
from pathlib import Path

import pytest

from decisis.insight.decisions import Draft
from decisis.insight.memory import (
    consensus,
    learned,
    preferences,
    reflections,
    sessions,
    skills,
    working,
)
from decisis.insight.memory.from_codevira import import_codevira
from decisis.insight.memory.induction import induce
from decisis.insight.standing import standing
from decisis.store.errors import Invalid
from decisis.store.inbox import Inbox
from decisis.store.ledger import Actor, Ledger
from decisis.store.records import Records
from decisis.store.roadmap import read_roadmap
from decisis.store.snapshots import record_change
from support.memory import AGENT, current, lock_bcrypt, record

OTHER = Actor("cursor", "s2")


def test_a_session_log_keeps_everything_and_opens_the_next_brief(store):
    known = lock_bcrypt(store)
    taken = [
        {"decision": "Use bcrypt for password hashing"},
        {"id": known.id},
        {"decision": "Names are cut at 32", "file_path": "auth.py", "why": "x"},
    ]
    log = sessions.write_log(
        store, AGENT, "Harden sign-in", taken, files_changed=["auth.py"], next_steps=["Add a pepper"]
    )
    assert log["decision_ids"][0] == known.id and current(store, log["decision_ids"][1]).paths == ["auth.py"]
    assert Records(store, "sessions").get(log["id"])["decisions"] == taken
    assert standing(store)[0].startswith("Last session: Harden sign-in | Next: Add a pepper | Changed: auth.py")
    assert sessions.write_log(store, AGENT, "More")["session_id"] == "s1-2"


def test_a_damaged_line_costs_only_itself(repo, store):
    repo.write(".codevira/sessions.jsonl", '\ufeff{"id":"S000001","task":"Old","next_steps":"one"}\r\n{"id":"S0')
    sessions.write_log(store, AGENT, "New")
    assert [(log["summary"], log["next_steps"]) for log in sessions.recent_logs(store, 5)] == [
        ("New", []),
        ("Old", ["one"]),
    ]
    assert "sessions.jsonl line 2" in Records(store, "sessions").problems[0]


def test_working_memory_ranks_notes_with_edits_and_promotes_once(store):
    note = working.add_note(store, AGENT, "Sandbox resets nightly", kind="observation", importance=7)
    with Ledger(store) as ledger:
        for text in ("a", "b"):
            record_change(ledger, AGENT, "auth.py", "", text)
    assert [n["content"] for n in working.notes(store, 5)] == [
        "Sandbox resets nightly",
        "claude-code modified auth.py (2 edits)",
    ]
    assert not working.notes(store, 5, session="s9") and not working.notes(store, 5, kind="goal")
    assert current(store, working.promote(store, AGENT, note["id"], "decision", Draft())).text == note["content"]
    with pytest.raises(Invalid, match="promoted already"):
        working.promote(store, AGENT, note["id"], "skill", Draft())
    assert len(working.notes(store, 5)) == 1


def test_a_skill_is_found_archived_revived_replaced_and_promoted(repo, store):
    triggers = {"tags": ["billing"], "file_patterns": ["billing/*.py"]}
    name = skills.record_skill(store, AGENT, "gateway call", "Pass an idempotency key", triggers=triggers)["id"]
    with pytest.raises(Invalid, match=name):
        skills.record_skill(store, AGENT, "Gateway Call", "Again")
    assert skills.find_skills(store, "idempotensy", "billing/pay.py") and not skills.find_skills(
        store, "gateway", "auth.py"
    )
    assert [skills.apply_outcome(store, AGENT, name, False)[0]["status"] for _ in range(5)][-2:] == [
        "active",
        "archived",
    ]
    assert not skills.find_skills(store, "gateway") and skills.apply_outcome(store, AGENT, name, True)[1]
    new = skills.supersede_skill(store, AGENT, name, "gateway call", "Use with_retry", do_not_revert=True)
    assert [(s["id"], s["triggers"]) for s in skills.find_skills(store, "gateway")] == [(new["id"], triggers)]
    with pytest.raises(Invalid, match="locked"):
        skills.supersede_skill(store, AGENT, new["id"], "x", "y")
    assert "Use with_retry" in repo.read(skills.promote_skill(store, AGENT, new["id"], "add_service"))


def test_a_skill_is_induced_from_three_like_sessions_once(store):
    for task in (
        "Fix retry timeout in charge",
        "Fix retry timeout in refund",
        "Write the manual",
        "Fix retry timeouts in capture",
    ):
        assert not induce(store)
        files = ["billing/retry.py"] if "Fix" in task else ["README.md"]
        sessions.write_log(store, AGENT, task, files_changed=files)
    [draft] = induce(store)
    assert draft["name"] == "fix retry timeout" and "Start in billing/retry.py" in draft["procedure"]
    skills.record_skill(store, AGENT, **draft)
    assert not induce(store)


def test_only_contradictions_between_agents_are_noted_and_only_once(store):
    old = record(store, "Retry a payment at most 5 times")
    record(store, "Retry a payment at most 4 times")
    assert consensus.check(store, OTHER)["conflicts_recorded"] == 0
    record(store, "Retry a payment at most 3 times", OTHER)
    assert [consensus.check(store, OTHER)["conflicts_recorded"] for _ in range(2)] == [2, 0]
    conflict = next(row for row in consensus.pending(store) if row["foreign_decision_id"] == old.id)
    assert consensus.resolve(store, AGENT, conflict["id"], "rejected", "")[1] and len(consensus.pending(store)) == 1


def test_a_proposal_waits_for_a_person_unless_its_author_withdraws_it(store):
    old = record(store, "Retry at most 5 times")
    item = consensus.propose(store, OTHER, old.id, "Retry at most 3 times", "Checkout is slow")[1]
    for actor, action in ((AGENT, "approved"), (OTHER, "approved"), (AGENT, "withdrawn")):
        assert not consensus.resolve(store, actor, item, action, "")[1]
    assert current(store, old.id).active and [waiting.id for waiting in Inbox(store).items()] == [item]
    assert consensus.resolve(store, OTHER, item, "withdrawn", "")[1] and not Inbox(store).items()


def test_reflections_and_preferences_keep_what_the_agent_sends_back(store):
    decision = record(store, "Retry at most 5 times")
    reflections.keep_reflection(
        store, AGENT, "Billing bugs come from retries", reflections.evidence(store, 7), tags=["Billing"]
    )
    [found] = reflections.reflections(store, "retry", tags=["billing"])
    assert found["source_decision_ids"] == [decision.id] and not reflections.reflections(store, "parsers")
    with Ledger(store) as ledger:
        for text in ("Never use emoji", "Add a button"):
            ledger.append("prompt", AGENT, {}, {"text": text})
    assert preferences.pending_prompts(store) == ["Never use emoji", "Add a button"]
    for signal in ("No emoji", "no emoji."):
        preferences.keep_preferences(store, AGENT, [{"category": "Style", "signal": signal}])
    assert [row["frequency"] for row in preferences.preferences(store, "style", "emoji")] == [2]
    assert not preferences.pending_prompts(store)


def test_files_that_change_together_make_a_rule_until_it_is_retired(repo, store):
    for number in range(5):
        for name in ("schema.sql", "models é.py", f"other{number}.py"):
            repo.write(name, str(number))
        repo.commit("Change")
    assert [learned.learn_rules(store), learned.learn_rules(store)] == [2, 0]
    [rule] = learned.learned_rules(store, "schema.sql")
    assert "models é.py: 5 of 5" in rule["rule"]
    learned.retire_rule(store, AGENT, rule["id"])
    assert learned.learn_rules(store) == 0 and not learned.learned_rules(store, "schema.sql")


def test_a_damaged_database_of_preferences_costs_only_the_preferences(repo, store, home):
    repo.write("old.yaml", "current_phase: {number: 2, name: Refunds}\n")
    (home / ".codevira").mkdir(exist_ok=True)
    (home / ".codevira/global.db").write_text("no database " * 100)
    done = import_codevira(store, store.absolute("old.yaml"))
    assert done.added == {"phase": 1} and "global.db is damaged" in done.problems[0]


def test_what_codevira_keeps_elsewhere_is_imported_once(repo, store, home):
    folder = home / ".codevira/projects" / f"tmp_shop_{hashlib.sha256(store.root.encode()).hexdigest()[:8]}"
    folder.mkdir(parents=True)
    live = "current_phase: {number: 2, name: Refunds}\ncompleted_phases:\n- {phase: 1, name: Start}\n"
    (folder / "roadmap.yaml").write_text(live)
    repo.write(".codevira/roadmap.yaml", "# Ours\ncurrent_phase: {number: 1, name: Start, open_changesets: []}\n")
    notes = [
        {"id": "W1", "content": "Kept"},
        {"id": "W2", "content": "Gone"},
        {"id": "W2", "_amendment_to_id": "W2", "_evicted": True},
    ]
    repo.write(".codevira-cache/working.jsonl", "".join(json.dumps(note) + "\n" for note in notes))
    with sqlite3.connect(home / ".codevira/global.db") as db:
        db.execute("CREATE TABLE global_preferences AS SELECT 'style' category, 'Be brief' signal, 3 frequency")
    assert [repo.json("import")["kinds"] for _ in range(2)] == [{"phase": 2, "working note": 1, "preference": 1}, {}]
    assert read_roadmap(store).current.name == "Refunds" and read_roadmap(store).find(1).place == "completed"
    assert Path(store.memory, "roadmap.yaml").read_text().startswith("# Ours")
