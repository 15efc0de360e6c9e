"""The checks on the log, the locks and the ledger."""

import json
import os
from pathlib import Path

import pytest

from decisis.insight import roadmap
from decisis.insight.doctor import locks
from decisis.insight.doctor.checks import CHECKS, repair
from decisis.insight.doctor.record import acknowledge_failures
from decisis.store.errors import Invalid
from decisis.store.failures import record_failure
from decisis.store.ledger import PERSON, Ledger, segments
from decisis.store.project import Store, find_store
from support.commits import BROKEN
from support.doctor import PERSIST, add, fix, found, report, result, said, started
from support.memory import AGENT, append, lock_bcrypt, record
from support.repo import AUTH, Repo

LOG, OWN = ".codevira/decisions.jsonl", ".codevira/decisis.toml"


@pytest.fixture
def store(repo):
    return started(repo.root, documents=False)


@pytest.mark.parametrize("documents", [True, False])
@pytest.mark.parametrize("git", ["none", "no commit", "subfolder"])
def test_a_fresh_project_has_no_failure_and_no_check_breaks(tmp_path, git, documents):
    root = tmp_path / "top" / "new"
    root.mkdir(parents=True)
    if git != "none":
        repo = Repo(root.parent if git == "subfolder" else root)
        repo.git("switch", "-q", *(["--orphan", "empty"] if git == "no commit" else ["main"]))
    found = report(started(root, shared=False, documents=documents))
    assert {check for check, _ in found.findings("error", "warning")} <= {"hooks-active", "clients"}


def test_a_check_that_breaks_hides_no_other(repo, store, monkeypatch):
    monkeypatch.setattr(locks, "lock_review", lambda exam: 1 / 0)
    add(repo, LOG, "{oops")
    data = report(store).as_data()
    checks = {own["id"]: own for own in data["checks"]}
    assert list(checks) == list(CHECKS) and checks["log"]["result"] == "failure"
    assert (checks["lock-review"]["status"], checks["lock-review"]["result"]) == ("not-evaluated", "warning")
    assert "ZeroDivisionError" in checks["lock-review"]["reason"]


def test_project(repo, store):
    assert said(store, "project") == f"Bound to {store.root}."
    repo.write(OWN, "format = 99\n")
    assert found(store, "project") == [("error", OWN)]


@pytest.mark.parametrize(
    "name, text, severity",
    [
        (OWN, "format = 1\n\ndocs_dir = '../out'\n", "error"),
        (OWN, "format = 1\n\ndocs_dir = docs\n", "error"),
        (OWN, "\ufeffformat = 1\r\n# test_comand\r\ntest_comand = 'make'", "warning"),
        (".codevira/enforcement.yaml", "defaults:\n\n  do_not_revert: blok\n", "error"),
        (".persist/config.json", PERSIST.replace('"docs",', '"docs"'), "error"),
        (".persist/config.json", PERSIST.replace('"docs",', '"docs", "preset": null,'), "warning"),
    ],
)
def test_a_mistyped_setting_is_placed(repo, store, name, text, severity):
    repo.write(name, text)
    assert found(store, "config") == [(severity, f"{name}:3")]


def test_conflict_markers_are_mended_and_a_damaged_line_is_left_to_a_person(repo, store):
    lines = [json.dumps({"id": name, "decision": name}) for name in ("D1", "D2")]
    repo.write(LOG, "\n".join(["<<<<<<< HEAD", lines[0], "=======", lines[1], ">>>>>>> other", '{"id": "D3', ""]))
    assert found(store, "log") == [("error", f"{LOG}:{line}") for line in (1, 3, 5, 6)]
    assert [own.place for _, own in fix(store).findings("error")] == [f"{LOG}:3"]
    assert repo.read(LOG).split("\n") == [*lines, '{"id": "D3', ""]


def test_a_deleted_log_is_restored(repo, store):
    lock = lock_bcrypt(store)
    os.unlink(store.log)
    assert found(store, "log") == [("error", LOG)]
    fix(store)
    assert lock.id in repo.read(LOG)


def test_a_stale_index_and_agents_md(repo, store):
    repo.write("AGENTS.md", "Mine.\r\n\r\n" + repo.read("AGENTS.md").replace("\n", "\r\n"))
    assert not found(store, "agents-md") + found(store, "index")
    append(store, {"id": "D1", "decision": "Pulled from a teammate"})
    assert found(store, "agents-md") + found(store, "index") == [("warning", "AGENTS.md:3"), ("warning", "")]
    assert found(store, "index"), "looking mends nothing"
    fix(store)
    assert not found(store, "agents-md") + found(store, "index")


def test_a_fix_that_does_not_help_is_not_called_done(repo, store):
    repo.write("AGENTS.md", "Mine.\n".encode("utf-16"))
    _, done, (failed,) = repair(store, AGENT)
    assert "the finding stands" in failed and not any("AGENTS.md" in effect for effect in done)


def test_locks_against_todays_code(repo, store):
    lock = lock_bcrypt(store, rules=["forbid md5", "keep bcrypt.hashpw"])
    record(store, "No pickle", locked=True, rules=["forbid pickle"])
    assert not found(store, "locks")
    repo.write("auth.py", BROKEN)
    repo.write("jobs/new.py", "\nimport pickle\n")
    assert sorted(found(store, "locks")) == [("warning", place) for place in ("auth.py", "auth.py:7", "jobs/new.py:2")]
    repo.write("jobs/new.py", "")
    (repo.root / "auth.py").unlink()
    assert said(store, "locks").startswith(f"The lock {lock.id} guards nothing") and len(found(store, "locks")) == 1
    repo.write("auth.py", AUTH)
    repo.write(".codevira/enforcement.yaml", f"overrides:\n  {lock.id}: off\n")
    assert "stops no edit" in said(store, "locks")


def test_locks_written_by_hand(store):
    lock = {"decision": "Never use md5", "do_not_revert": True, "file_path": "auth.py"}
    append(store, {"id": "D1", **lock}, {"id": "D2", **lock, "rules": ["forbidd md5"]})
    assert found(store, "locks") == [("warning", ""), ("warning", f"{LOG}:2")]
    fix(store)
    assert found(store, "locks") == [("warning", f"{LOG}:2")]


def test_only_a_person_reviews_an_old_lock(store):
    append(store, {"id": "D1", "decision": "Old", "do_not_revert": True, "rules": [], "ts": "2020-01-01T00:00:00"})
    lock_bcrypt(store)
    ((_, old),) = [pair for pair in fix(store).findings("warning") if pair[0] == "lock-review"]
    assert (old.record, old.fix.command) == (("decision", "D1"), "decisis reaffirm D1")
    old.fix.apply(PERSON)
    assert not found(store, "lock-review")


@pytest.mark.parametrize(
    "harm",
    [
        lambda text: text.replace("claude-code", "claude-cod3", 1),
        lambda text: "s2".join(text.rsplit("s1", 1)),
        lambda text: text[: text.rindex("\n", 0, -1) + 1],
    ],
)
@pytest.mark.parametrize("seen", [1, 2])
def test_a_ledger_that_was_altered(store, harm, seen):
    for number in (1, 2):
        record(store, f"Decision {number}")
        assert number > seen or not found(store, "ledger")
    segment = Path(segments(store)[-1])
    segment.write_text(harm(segment.read_text()))
    assert found(store, "ledger") == [("error", "")]


def test_guard_failures_until_a_person_has_seen_them(store):
    for _ in range(2):
        record_failure(store, "The payload was not JSON.")
    (finding,) = result(store, "guard-failures").findings
    assert "2 times" in finding.message and not finding.fix.safe
    with pytest.raises(Invalid):
        acknowledge_failures(store, "9999", AGENT)
    record_failure(store, "It came after the look.")
    finding.fix.apply(PERSON)
    assert [own.message[-23:] for own in result(store, "guard-failures").findings] == ["It came after the look."]


def test_evidence(repo, store):
    assert result(store, "evidence").outcome == "not-evaluated"
    written = {"tool_name": "Write", "tool_input": {"file_path": str(repo.root / "new.py"), "content": "X = 1\n"}}
    repo.hook("PreToolUse", tool_use_id="1", **written)
    repo.write("new.py", "X = 1\n")
    repo.hook("PostToolUse", tool_use_id="1", **written)
    assert "changed new.py" in said(store, "evidence") and found(store, "evidence")
    for passed in (False, True):
        with Ledger(store) as ledger:
            ledger.append("test", PERSON, {"passed": passed}, {"command": "pytest"})
        assert result(store, "evidence").outcome == ("pass" if passed else "warning")


def test_roadmap(repo, store):
    roadmap.complete_phase(store, PERSON, 1)
    roadmap.add_phase(store, PERSON, 2, "Refunds")
    roadmap.complete_phase(store, PERSON, 2, tests="pytest: 40 passed")
    (finding,) = result(store, "roadmap").findings
    assert (finding.record, finding.path, finding.line > 0) == (("phase", "1"), ".codevira/roadmap.yaml", True)
    repo.write(".codevira/roadmap.yaml", "project: x\ncompleted_phases: [\n")
    assert result(store, "roadmap").findings[0].line


def test_a_cache_that_came_with_a_clone_is_not_believed(repo, store):
    lock_bcrypt(store, rules=["forbid md5"])
    repo.write("auth.py", BROKEN)
    assert found(store, "locks")
    for path in Path(store.cache, "doctor").glob("*.json"):
        path.write_text(path.read_text().replace("true", "false").replace('"by": "', '"by": "another '))
    assert found(Store(repo.root), "locks")


def test_a_worktree_sees_a_change_to_the_settings_that_it_borrows(repo, tmp_path):
    started(repo.root, shared=False, documents=False)
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    side = find_store(tmp_path / "side")
    assert not said(side, "config")
    add(repo, OWN, "retention_dais = 3")
    assert "did you mean retention_days?" in said(side, "config")
