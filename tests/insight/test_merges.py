"""Two clones change the memory, and plain git brings them together."""

import json
from pathlib import Path

import pytest

from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.disputes import settle_dispute, waiting_disputes
from decisis.insight.memory import skills
from decisis.insight.merges import next_step
from decisis.insight.sync import sync
from decisis.store.ledger import PERSON
from decisis.store.records import Records
from decisis.store.settings import Settings
from support.clones import clone, every_way
from support.memory import AGENT, append, current, lock_bcrypt, opened, record
from support.repo import AUTH, BCRYPT, MD5, denied

LOG = ".codevira/decisions.jsonl"


def amend(side, name, **draft):
    decisions.amend(side.store, PERSON, name, Draft(**draft))


def supersede(side, name, text):
    return decisions.supersede(side.store, PERSON, name, Draft(text), "Times change").decision.id


def apart(repo, *options):
    repo.commit("Share the memory")
    return clone(repo, "one", *options), clone(repo, "two", *options)


def commit(*sides):
    for side in sides:
        side.commit(f"Work in {side.root.name}")


def codevira_store(repo):
    """As Codevira shares it: the attributes name a driver that only its own `init` configures."""
    repo.write(".gitattributes", f"{LOG} merge=codevira-jsonl\nAGENTS.md merge=codevira-agents\n")
    repo.write(".codevira/config.yaml", "schema_version: 1\ngit_shared: true\n")
    repo.write(
        LOG, json.dumps({"id": "D000001", "ts": "2026-01-01T00:00:00+00:00", "decision": "Logs are JSON"}) + "\n"
    )


@pytest.mark.parametrize("setting", ["plain", "autocrlf", "no final newline"])
def test_every_way_of_merging_gives_one_state_and_keeps_every_lock(repo, store, setting):
    def decision(text, **fields):
        return record(store, text, paths=["auth.py"], rules=[f"forbid {text}"], **fields).id

    twice, replaced, outdated, moved, both = map(decision, ("twice", "replaced", "outdated", "moved", "both"))
    unlocked = decision("unlocked", locked=True)
    skill = skills.record_skill(store, AGENT, "Release", "Tag, then push")["id"]
    if setting == "no final newline":
        repo.write(LOG, repo.read(LOG).rstrip("\n"))
    one, two = apart(repo, *(["-c", "core.autocrlf=true"] if setting == "autocrlf" else []))
    heirs = {supersede(one, twice, "First heir"), supersede(two, twice, "Second heir")}
    for name in (replaced, outdated, moved, both):
        amend(one, name, locked=True)
    amend(one, unlocked, rules=["forbid unlocked", "forbid md5"])
    heir = supersede(two, replaced, "Third heir")
    decisions.mark_outdated(two.store, PERSON, outdated)
    two.commit("Halfway")
    amend(two, moved, paths=["other.py"])
    amend(two, unlocked, locked=False)
    amend(two, both, context="A reason", tags=["security"])
    own = {record(side.store, f"Made in {side.root.name}").id for side in (one, two)}
    for side in (one, two):
        skills.apply_outcome(side.store, AGENT, skill, side is one)
        with Records(side.store, "sessions").writing(AGENT) as log:
            log.add({"task": side.root.name})
    commit(one, two)

    results = []
    for merged, conflicts in every_way(one, two):
        assert conflicts <= {"AGENTS.md"}
        assert not [problem for problem in sync(merged.store, judging=False).problems if "jsonl" in problem]
        logs = [Records(merged.store, name).all() for name in ("skills", "sessions")]
        asked = {(each.id, each.decision.id, each.field) for each in waiting_disputes(merged.store)}
        results.append((merged.state(), logs, (merged.root / "AGENTS.md").read_bytes(), asked))
    assert results == results[:1] * 4
    state, (_, sessions), _, asked = results[0]
    assert set(state) == {twice, replaced, outdated, moved, both, unlocked, heir, *heirs, *own}
    assert all(current(merged.store, name).binding for name in (replaced, outdated, moved, both, unlocked))
    assert state[twice]["superseded_by"] in heirs
    assert [state[name]["supersedes"] for name in (*heirs, heir)] == [twice, twice, replaced]
    assert (state[moved]["file_paths"], state[both]["context"]) == (["auth.py", "other.py"], "A reason")
    assert {item[1:] for item in asked} == {
        (twice, "superseded_by"),
        (replaced, "superseded_by"),
        (outdated, "is_outdated"),
        (moved, "file_path"),
        (unlocked, "do_not_revert"),
    }
    assert len(sessions) == 2
    assert {each.holds for each in waiting_disputes(merged.store)} > {"not replaced", "active", "locked"}
    assert denied(merged.edit("auth.py", BCRYPT, MD5))


def test_the_logs_of_a_store_that_codevira_shared_do_not_conflict(repo):
    codevira_store(repo)
    one, two = apart(repo)
    made = {lock_bcrypt(one.store).id, record(two.store, "Money is in cents").id, "D000001"}
    commit(one, two)
    for merged, conflicts in every_way(one, two):
        assert (conflicts, set(merged.state())) == ({"AGENTS.md"}, made)
        assert merged.read("AGENTS.md").count("decisis:begin") == 1


def test_a_disagreement_is_settled_once_for_every_clone(repo, store):
    name = lock_bcrypt(store, rules=["forbid md5"]).id
    one, two = apart(repo)
    amend(one, name, rules=["forbid md5", "forbid sha1"])
    amend(two, name, rules=["forbid crc32"])
    commit(one, two)
    one.take("merge", two)
    [item] = one.json("inbox")
    assert [side["value"] for side in item["sides"]] == [["forbid md5", "forbid sha1"], ["forbid crc32"]]
    assert item["holds"]["value"] == ["forbid crc32", "forbid md5", "forbid sha1"]
    assert "side 2: forbid crc32" in one.run("inbox").stdout
    assert "Only a person" in one.run("inbox", "choose", item["id"], "2", "-y", env={"CLAUDECODE": "1"}).stderr
    assert denied(one.shell(f"decisis inbox choose {item['id']} 2 -y"))
    assert "no side 3" in one.run("inbox", "choose", item["id"], "3", "-y").stderr
    one.json("inbox", "choose", item["id"][:5].lower(), "2", "-y")
    commit(one)
    two.take("merge", one)
    assert (waiting_disputes(two.store), current(two.store, name).rules) == ([], ["forbid crc32"])


@pytest.mark.parametrize(("side", "statuses"), [(None, ["active", "active"]), (2, ["superseded", "active"])])
def test_of_two_successors_a_person_keeps_both_or_one(repo, store, side, statuses):
    name = lock_bcrypt(store).id
    one, two = apart(repo)
    heirs = [supersede(one, name, "Use argon2"), supersede(two, name, "Use scrypt")]
    commit(one, two)
    one.take("rebase", two)
    assert all(current(one.store, heir).binding for heir in heirs)
    assert f"replaced by {heirs[1]}: Use scrypt" in one.run("inbox").stdout
    settle_dispute(one.store, waiting_disputes(one.store)[0].id, side)
    assert ([current(one.store, heir).status for heir in heirs], waiting_disputes(one.store)) == (statuses, [])


@pytest.mark.parametrize(("how", "then"), [("merge", "git commit"), ("rebase", "git rebase --continue")])
def test_halfway_through_the_guard_holds_and_the_hooks_take_the_result(repo, how, then):
    repo.json("init", "--shared", "-y", "--no-hooks")
    old = repo.json("decide", "Names are short", "--lock", "--file", "auth.py", "--rule", "keep MAX_NAME")["id"]
    one, two = apart(repo)
    lock_bcrypt(two.store, rules=["forbid md5"])
    supersede(two, old, "Names may be long")
    record(one.store, "Logs are JSON", locked=True, rules=[])
    commit(one, two)
    one.json("hooks", "install")
    assert not one.begin(how, two)
    assert denied(one.edit("auth.py", BCRYPT, MD5))
    assert f"Now run `git add AGENTS.md` and `{then}`." in one.run("sync").stdout
    one.git("add", "AGENTS.md")
    assert one.run("check", "--staged").returncode == 0
    assert one.tries(how, "--continue")
    assert one.git("status", "--porcelain") == ""
    assert one.run("check", "--base", "FETCH_HEAD").returncode == 0


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_log_left_with_markers_enforces_every_lock_until_sync_settles_it(repo, style):
    codevira_store(repo)
    one, two = apart(repo, "-c", f"merge.conflictStyle={style}")
    for side, term in ((one, "md5"), (two, "sha1")):
        lock = {"decision": f"No {term}", "file_path": "auth.py", "do_not_revert": True, "rules": [f"forbid {term}"]}
        append(side.store, {"id": "D000002", "ts": f"2026-02-0{len(term)}T00:00:00+00:00", **lock})
    commit(one, two)
    assert not one.begin("merge", two)
    one.commit("Merged on the host")
    fresh = clone(one, "fresh")
    assert denied(fresh.edit("auth.py", BCRYPT, MD5)) and denied(fresh.edit("auth.py", BCRYPT, "sha1(password)"))
    fresh.write("auth.py", AUTH.replace(BCRYPT, MD5))
    assert "forbid md5" in (checked := fresh.run("check")).stdout and checked.returncode
    assert "line 2 is a merge conflict marker" in fresh.run("doctor").stdout
    before = fresh.state()
    assert sync(fresh.store, judging=False).settled == [LOG]
    assert (fresh.state(), len(Path(fresh.store.log).read_text().splitlines())) == (before, 3)


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_sync_leaves_peoples_own_conflict_in_agents_md_to_them(repo, style):
    codevira_store(repo)
    one, two = apart(repo, "-c", f"merge.conflictStyle={style}")
    for side in (one, two):
        side.write("AGENTS.md", f"# Rules\n\nAsk {side.root.name} first.\n")
        record(side.store, f"Made in {side.root.name}")
    commit(one, two)
    assert not one.begin("merge", two)
    assert sync(one.store).next.startswith("Still in conflict, for you to settle: AGENTS.md.")
    own, _, block = one.read("AGENTS.md").partition("<!-- decisis:begin")
    assert [line[:7] for line in own.split("\n") if line] == [
        "# Rules",
        "<" * 7,
        "Ask one",
        "=" * 7,
        "Ask two",
        ">" * 7,
    ]
    assert "Made in one" in block and "Made in two" in block and "=====" not in block and ">>>" not in block


def test_two_people_who_each_began_a_memory_end_with_one(repo):
    one, two = apart(repo)
    made = {record(opened(side), f"Made in {side.root.name}").id for side in (one, two)}
    commit(one, two)
    merged = [merged for merged, _ in every_way(one, two)]
    assert all(set(each.state()) == made for each in merged)
    assert {each.read(".codevira/config.yaml") for each in merged} == {one.read(".codevira/config.yaml")}


def test_modes_from_both_sides_hold_and_of_two_the_stricter(repo, store):
    name = ".codevira/enforcement.yaml"
    one, two = apart(repo)
    for side, overrides in ((one, "  DA: warn\n  DC: ask"), (two, "  # Too noisy\n  DB: warn\n  DC: off")):
        side.write(name, side.read(name).replace("overrides: {}", f"overrides:\n{overrides}"))
    commit(one, two)
    [text] = {(merged := each).read(name) for each, _ in every_way(one, two)}
    assert [Settings(merged.store).mode("lock", own) for own in ("DA", "DB", "DC")] == ["warn", "warn", "ask"]
    [clash] = waiting_disputes(merged.store)
    settle_dispute(merged.store, clash.id)
    assert "# Too noisy" in text and "DC was off" in str(clash.remark) and not waiting_disputes(merged.store)


def test_a_file_s_name_stays_one_word_of_the_command_to_paste(store):
    assert "`git add 'docs/adr/0001-q&a.md' 'a $(b).md'`" in next_step(store, ["docs/adr/0001-q&a.md", "a $(b).md"])
