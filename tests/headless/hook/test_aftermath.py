"""Commands whose effect cannot be predicted, really run between the two hook calls."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from decisis.headless.hook.watch import SMALL_PROJECT
from decisis.insight import decisions, triage
from decisis.insight.cases import waiting
from decisis.store.errors import DecisisError
from decisis.store.ledger import PERSON
from decisis.store.session import Session
from support.memory import current, lock_bcrypt, record
from support.repo import AUTH, BCRYPT, MD5, denied

BROKEN = AUTH.replace(BCRYPT, MD5)


@pytest.fixture(params=["small, named file", "large, glob"])
def lock(request, repo, store):
    large = request.param.startswith("large")
    for number in range(SMALL_PROJECT + 1 if large else 0):
        repo.write(f"data/{number}.txt", "")
    repo.write("Makefile", "all:\n\tcp ../next auth.py\n")
    decision = lock_bcrypt(store, paths=["*.py" if large else "auth.py"])
    repo.commit("Decide")
    return decision


def run(repo, command, text=BROKEN, after=True):
    (repo.root.parent / "next").write_text(text)
    assert not denied(repo.shell(command))
    subprocess.run(command, shell=True, cwd=repo.root, check=True, capture_output=True)
    return json.dumps(repo.shell(command, "PostToolUse")) if after else ""


@pytest.mark.parametrize("command", ["make", "make && git commit -qam Quick"])
def test_a_slip_is_told_at_once_left_in_place_and_restorable(repo, store, lock, command):
    assert lock.id in run(repo, command)
    assert repo.read("auth.py") == BROKEN
    assert lock.id not in str(repo.hook("Stop")) and run(repo, "make") == "{}"
    [case] = waiting(store)
    repo.write("auth.py", BROKEN + "\n\nLATER = 1\n")
    triage.restore(store, case.item.id)
    assert repo.read("auth.py") == AUTH + "\n\nLATER = 1\n"


def test_stop_catches_a_command_that_never_reported_back(repo, lock):
    run(repo, "make", after=False)
    assert lock.id in repo.hook("Stop")["reason"]
    assert lock.id not in str(repo.hook("Stop"))


def test_a_deleted_file_comes_back(repo, store, lock):
    assert lock.id in run(repo, "python -c \"import os; os.remove('auth' + '.py')\"")
    triage.restore(store, waiting(store)[0].item.id)
    assert repo.read("auth.py") == AUTH


def test_a_new_file(repo, store, lock):
    lock_bcrypt(store, paths=[], rules=["forbid pickle"])
    assert "forbid pickle" in run(repo, "python -c \"open('new.py', 'w').write('import pickle')\"")
    triage.restore(store, waiting(store)[0].item.id)
    assert not (repo.root / "new.py").exists()


def test_the_persons_own_edit_is_not_blamed(repo, store, lock):
    run(repo, "python -V")
    repo.write("auth.py", BROKEN)
    assert repo.hook("Stop") == {}
    assert run(repo, "python -V") == "{}"
    assert run(repo, "make", BROKEN.replace("32", "64")) == "{}"
    assert waiting(store) == []


@pytest.mark.parametrize("command", ["git checkout -q other", "git merge -q other && python -V", "git pull -q . other"])
def test_a_checkout_or_pull_is_not_blamed(repo, lock, command):
    repo.git("checkout", "-qb", "other")
    repo.write("auth.py", BROKEN)
    repo.commit("A teammate's change")
    repo.git("checkout", "-q", "main")
    assert run(repo, command) == "{}"
    assert repo.read("auth.py") == BROKEN


def test_a_patch_that_the_agent_applies_with_git_am_is_its_own(repo, lock, tmp_path):
    repo.write("auth.py", BROKEN)
    repo.git("commit", "-qm", "Simplify", "auth.py")
    (tmp_path / "change.mbox").write_text(repo.git("format-patch", "-1", "--stdout"))
    repo.git("reset", "-q", "--keep", "HEAD~1")
    assert lock.id in run(repo, f"git am -q {tmp_path}/change.mbox")


def test_an_allowed_command_is_not_reported_afterwards(repo, store, lock):
    command = "sed -i s/bcrypt.hashpw/md5/ auth.py"
    assert denied(repo.shell(command))
    triage.allow_once(store, waiting(store)[0].item.id)
    assert run(repo, command) == "{}"


def test_a_secret_is_neither_copied_nor_overwritten(repo, store, lock):
    secret = 'TOKEN = "swordfish99"\n'
    repo.write("auth.py", AUTH + secret)
    repo.commit("Oops")
    assert lock.id in run(repo, "make", BROKEN)
    assert not any(b"swordfish" in path.read_bytes() for path in Path(store.cache).rglob("*") if path.is_file())
    with pytest.raises(DecisisError, match="secret"):
        triage.restore(store, waiting(store)[0].item.id)


def test_a_lock_loosened_behind_the_guards_back(repo, store, lock):
    assert "deletes the lock" in run(repo, "python -c \"open('.codevira/decisions.jsonl', 'w')\"")
    triage.restore(store, waiting(store)[0].item.id)
    assert current(store, lock.id).binding


def test_a_person_may_unlock_while_a_command_runs(repo, store, lock):
    repo.shell("make")
    decisions.amend(store, PERSON, lock.id, decisions.Draft(locked=False))
    assert repo.shell("make", "PostToolUse") == {}


def test_restore_keeps_what_the_person_wrote_between_two_commands(repo, store, lock):
    run(repo, "python -V")
    repo.write("auth.py", AUTH + "# mine\n")
    assert lock.id in run(repo, "make", BROKEN + "# mine\n")
    triage.restore(store, waiting(store)[0].item.id)
    assert repo.read("auth.py") == AUTH + "# mine\n"


def test_text_that_only_git_vouches_for_is_not_restored(repo, store):
    for number in range(SMALL_PROJECT + 1):
        repo.write(f"data/{number}.txt", "")
    buggy = "def mean(values):\n    return sum(values) / len(values)\n"
    repo.write("Makefile", "all:\n\tcp ../next mean.py\n")
    repo.write("mean.py", buggy)
    repo.commit("Add mean")
    repo.write("mean.py", buggy.replace(":\n", ":\n    if not values:\n        return 0\n"))
    repo.commit("fix: crash on an empty list")
    assert repo.run("sync").returncode == 0
    run(repo, "python -V")
    assert "bug fix" in run(repo, "make", buggy)
    with pytest.raises(DecisisError, match="does not apply"):
        triage.restore(store, waiting(store)[0].item.id)


def test_a_script_cannot_pass_for_a_person(repo, store, lock):
    own = record(store, "Never use eval", PERSON, locked=True)
    lines = repo.read(".codevira/decisions.jsonl").splitlines(keepends=True)
    forged = "".join(lines[:-1]) + lines[-1].replace('"do_not_revert":true', '"do_not_revert":false')
    command = "python -c \"import shutil; shutil.copy('../next', '.codevira/decisions.jsonl')\""
    assert f"unlocks the lock {own.id}" in run(repo, command, forged)


@pytest.mark.parametrize("command", ["git checkout -- .", "git restore .", "git reset --hard", "git stash -u"])
def test_git_erasing_an_uncommitted_lock(repo, store, lock, command):
    fresh = record(store, "Never use eval", PERSON, locked=True)
    assert f"deletes the lock {fresh.id}" in run(repo, command)
    triage.restore(store, waiting(store)[0].item.id)
    assert current(store, fresh.id).binding and current(store, lock.id).binding


@pytest.mark.parametrize("command", ["git checkout -q HEAD~1", "git switch -qd HEAD~1", "git reset -q --hard HEAD~1"])
def test_leaving_a_committed_lock_behind_is_not_blamed(repo, lock, command):
    assert run(repo, command) == "{}"


def test_a_script_removes_the_memory(repo, store, lock):
    told = run(repo, "python -c \"import shutil; shutil.rmtree('.codevira')\"")
    assert lock.id in told and "decisis init" in told
    assert repo.run("init", "-y").returncode == 0
    triage.restore(store, waiting(store)[0].item.id)
    assert current(store, lock.id).binding
    assert repo.read(".codevira/decisions.jsonl").count("\n") == 1


@pytest.mark.parametrize("command", ["git merge other; python -V", "git merge --squash other; python -V"])
@pytest.mark.parametrize("conflict", [False, True])
def test_merged_work_is_not_blamed(repo, lock, command, conflict):
    repo.git("checkout", "-qb", "other")
    repo.write("auth.py", BROKEN.replace("32", "48"))
    repo.commit("A teammate's change")
    repo.git("checkout", "-q", "main")
    repo.write("auth.py", AUTH.replace("32", "64") if conflict else AUTH)
    repo.commit("Mine")
    assert run(repo, command) == "{}"
    assert MD5 in repo.read("auth.py")


def test_only_a_stash_that_was_there_before_is_not_blamed(repo, lock):
    repo.write("auth.py", BROKEN)
    repo.git("stash")
    assert run(repo, "git stash pop && python -V") == "{}"
    repo.git("checkout", "auth.py")
    assert lock.id in run(repo, "make && git stash && git stash pop")


@pytest.mark.parametrize(("command", "blamed"), [("npm run dev &", False), ("python fix.py ./auth.py &", True)])
def test_a_late_change_beside_a_background_command(repo, store, lock, command, blamed):
    repo.shell(command)
    repo.shell(command, "PostToolUse")
    with Session(store, "s1") as session:
        for window in session.notes["shell"].values():
            window["started"] -= 60 * 10**9
    repo.write("auth.py", BROKEN)
    assert ("leave it and tell them" in repo.hook("Stop").get("reason", "")) == blamed


def test_a_script_removes_the_commit_hook(repo, store, lock):
    assert repo.run("hooks", "install").returncode == 0
    assert "commit hook" in run(repo, "git add . && python -c \"import os; os.remove('.git/hooks/pre-commit')\"")
    triage.restore(store, waiting(store)[0].item.id)
    assert os.access(repo.root / ".git/hooks/pre-commit", os.X_OK)


def test_a_hook_that_another_tool_goes_on_running_is_not_missed(repo, lock):
    assert repo.run("hooks", "install").returncode == 0
    repo.write("Makefile", "all:\n\tcd .git/hooks && mv pre-commit pre-commit.legacy && echo chain > pre-commit\n")
    assert run(repo, "make") == "{}"


def test_a_deleted_file_keeps_its_execute_bit(repo, store, lock):
    (repo.root / "auth.py").chmod(0o755)
    repo.commit("Runnable")
    assert lock.id in run(repo, "python -c \"import os; os.remove('auth' + '.py')\"")
    triage.restore(store, waiting(store)[0].item.id)
    assert os.access(repo.root / "auth.py", os.X_OK)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_secret_beside_the_change_does_not_prevent_restoring(repo, store, lock, end):
    secrets = 'TOKEN = "swordfish99"\nKEY = """-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----"""\n'
    good, bad = ((text + secrets).replace("\n", end) for text in (AUTH, BROKEN))
    repo.write("auth.py", good)
    assert lock.id in run(repo, "make", bad)
    triage.restore(store, waiting(store)[0].item.id)
    assert (repo.root / "auth.py").read_bytes() == good.encode()
