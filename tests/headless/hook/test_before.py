import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from decisis.insight import triage
from decisis.insight.cases import waiting
from decisis.insight.sync import sync
from decisis.store.files import Appender
from decisis.store.ledger import read_events
from support.memory import append, lock_bcrypt, record
from support.repo import AUTH, BCRYPT, MD5, denied

HEAVY = {"click", "rich", "textual", "mcp", "pygit2", "rapidfuzz", "sqlite_utils", "dataclasses", "pathlib", "typing"}


@pytest.fixture
def lock(store):
    return lock_bcrypt(store)


def test_a_block_tells_the_model_what_it_needs(repo, lock):
    told = repo.edit("auth.py", BCRYPT, MD5)["permissionDecisionReason"]
    for part in (lock.id, lock.text, "md5 was rejected", "forbid md5", "auth.py:7", MD5, "decisis triage"):
        assert part in told


def test_a_harmless_edit_is_shown_the_decision_once_a_session_and_never_allowed(repo, lock):
    first = repo.edit("auth.py", "32", "64")
    assert lock.id in first["additionalContext"] and "permissionDecision" not in first
    assert repo.edit("auth.py", "32", "65") == {}
    assert repo.edit("auth.py", "32", "65", session="other") == first


def test_every_lock_on_a_file_counts(repo, store, lock):
    many = [
        {"id": f"D{n}", "ts": "9", "decision": "x", "file_path": "auth.py", "do_not_revert": True} for n in range(300)
    ]
    append(store, *({**line, "rules": [f"forbid thing{n}x"]} for n, line in enumerate(many)))
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    assert "D299" in repo.edit("auth.py", "32", "thing299x()")["permissionDecisionReason"]


def test_unlocked_and_narrative_decisions_never_block(repo, store):
    lock_bcrypt(store, locked=False)
    record(store, "Reworked hash_password, fixed bcrypt salts and added 4 tests", paths=["auth.py"], locked=True)
    assert "guidance only" in repo.edit("auth.py", BCRYPT, MD5)["additionalContext"]


def test_a_harmless_retry_turns_no_block_into_a_pass(repo, lock):
    for _ in range(2):
        assert denied(repo.edit("auth.py", BCRYPT, MD5))
        assert not denied(repo.edit("auth.py", "32", "64"))


@pytest.mark.parametrize("by_file", [True, False])
@pytest.mark.parametrize(
    ("mode", "verdict", "told"), [("off", None, False), ("warn", None, True), ("ask", "ask", True)]
)
def test_modes(repo, store, lock, by_file, mode, verdict, told):
    if by_file:
        repo.write(".codevira/enforcement.yaml", f"\ufeffdefaults:\r\n  do_not_revert: {mode.upper()}  # for now\r\n")
    answer = repo.edit("auth.py", BCRYPT, MD5, env={} if by_file else {"CODEVIRA_DECISION_LOCK_MODE": mode})
    assert (answer.get("permissionDecision"), "is broken" in json.dumps(answer)) == (verdict, told)
    assert waiting(store) == []


def test_a_mistyped_mode_still_blocks_and_is_recorded(repo, lock):
    repo.write(".codevira/enforcement.yaml", "defaults: [")
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    assert "enforcement.yaml" in repo.json("inbox", "failures")[0]["message"]


def test_the_engine_switch(repo, lock):
    assert repo.edit("auth.py", BCRYPT, MD5, env={"CODEVIRA_ENGINE": "0"}) == {}


def test_a_project_without_memory_is_left_alone_unless_adopted(repo):
    assert repo.edit("auth.py", BCRYPT, MD5) == repo.hook("SessionStart") == {}
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert repo.hook("SessionStart", env={"CODEVIRA_AUTO_ADOPT": "1"})
    assert (repo.root / ".codevira" / "config.yaml").exists()


def test_the_root_comes_from_the_file(repo, lock, tmp_path):
    (tmp_path / "link.py").symlink_to(repo.root / "auth.py")
    arguments = {"file_path": str(tmp_path / "link.py"), "content": "x = md5(1)"}
    assert denied(repo.hook("PreToolUse", cwd=str(tmp_path), tool_name="Write", tool_input=arguments))


def test_a_file_with_crlf_and_a_bom(repo, lock):
    repo.write("auth.py", "\ufeff" + AUTH.replace("\n", "\r\n"))
    assert denied(repo.edit("auth.py", f"(password):\n    return {BCRYPT}", f"(password):\n    return {MD5}"))


def test_a_handwritten_lock_guards_before_any_sync(repo, store):
    append(store, {"id": "D1", "decision": "Use bcrypt, not md5", "file_path": "./auth.py", "do_not_revert": True})
    before = Path(store.log).read_bytes()
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    assert Path(store.log).read_bytes() == before


def test_damage_costs_only_what_is_damaged(repo, store, lock):
    append(store, {"id": "D2", "decision": "x", "do_not_revert": True, "rules": ["nonsense"]})
    Path(store.log).write_text("<<<<<<< ours\n" + Path(store.log).read_text())
    shutil.rmtree(store.cache)
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    assert len(repo.json("inbox", "failures")) == 2


def test_a_stuck_ledger_loses_the_record_but_not_the_verdict(repo, store, lock):
    with Appender(f"{store.private}/ledger/lock"):
        assert denied(repo.edit("auth.py", BCRYPT, MD5))


@pytest.mark.parametrize(
    "payload", ["", "{", "[]", '{"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": 3}']
)
def test_a_malformed_payload_never_blocks_and_is_recorded(repo, lock, payload):
    done = repo.run("hook", "claude-code", stdin=payload)
    assert (done.returncode, done.stdout) == (0, "")
    assert len(repo.json("inbox", "failures")) == 1


def test_an_edit_too_large_to_judge_is_not_evaluated(repo, lock):
    repo.write("auth.py", AUTH + "#" * 2_100_000)
    assert not denied(repo.edit("auth.py", BCRYPT, MD5))
    assert "not evaluated" in repo.json("inbox", "failures")[0]["message"]


@pytest.mark.parametrize(
    ("command", "stopped"),
    [
        ("sed -i s/bcrypt.hashpw/md5/ auth.py", True),
        ("mkdir x && cd x && rm ../auth.py", True),
        ("mv auth.py login.py", True),
        ("mv auth.py login.py && mv login.py auth.py", False),
        ("sed -i s/32/64/ auth.py", False),
        ("grep -rn md5 . | head", False),
    ],
)
def test_the_shell(repo, lock, command, stopped):
    assert denied(repo.shell(command)) is stopped


def test_a_move_within_the_scope_passes(repo, store):
    lock_bcrypt(store, paths=["*.py"])
    assert not denied(repo.shell("git mv auth.py login.py"))


@pytest.mark.parametrize(
    ("rule", "command", "harmless"),
    [
        ("dependency chalk == 4.1.2", "npm i chalk@latest", "npm i chalk@4.1.2"),
        (
            "dependency chalk < 5",
            """jq '.dependencies.chalk = "5.0.0"' package.json > t && mv t package.json""",
            "npm i",
        ),
        ("forbid moment", "npm install --save moment", "npm install dayjs"),
        ("forbid yarn", "yarn add zod", "npm install zod"),
    ],
)
def test_package_installs(repo, store, rule, command, harmless):
    repo.write("package.json", '{"dependencies": {"chalk": "4.1.2"}}')
    record(store, "x", rules=[rule], locked=True)
    assert denied(repo.shell(command))
    assert not denied(repo.shell(harmless))


def test_a_lock_is_shown_before_a_fix_and_both_are_recorded(repo, store):
    repo.write("auth.py", AUTH.replace(BCRYPT, MD5))
    repo.commit("Hash quickly")
    repo.write("auth.py", AUTH)
    commit = repo.commit("fix: weak password hashes")
    sync(store)
    assert commit[:8] in repo.edit("auth.py", BCRYPT, MD5)["permissionDecisionReason"]
    assert not denied(repo.edit("auth.py", BCRYPT, MD5, env={"CODEVIRA_ANTI_REGRESSION_MODE": "off"}))
    lock_bcrypt(store)
    assert commit[:8] not in repo.edit("auth.py", BCRYPT, MD5)["permissionDecisionReason"]
    assert [f["policy"] for f in list(read_events(store))[-1]["data"]["findings"]] == ["lock", "lock", "fix"]
    triage.false_alarm(store, waiting(store)[0].item.id)
    assert not denied(repo.edit("auth.py", BCRYPT, MD5))


@pytest.mark.parametrize("fresh", [True, False])
@pytest.mark.parametrize("event", ["PreToolUse", "SessionStart", "UserPromptSubmit"])
def test_the_hook_imports_nothing_heavy(repo, store, lock, event, fresh):
    if not fresh:
        shutil.rmtree(store.cache)
    edit = {"file_path": str(repo.root / "auth.py"), "old_string": BCRYPT, "new_string": MD5}
    payload = {"hook_event_name": event, "cwd": str(repo.root), "tool_name": "Edit", "tool_input": edit}
    command = [sys.executable, "-X", "importtime", "-c", "from decisis.headless.entry import main; main()"]
    stdin = json.dumps({**payload, "prompt": "change password hashing"})
    done = subprocess.run([*command, "hook", "claude-code"], input=stdin, capture_output=True, text=True)
    assert lock.id in done.stdout
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    # Without the cache, the settings are parsed once by libraries that use typing and datetime.
    assert not loaded & (HEAVY | {"datetime"} if fresh else HEAVY - {"typing"})
