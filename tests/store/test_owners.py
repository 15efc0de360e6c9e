"""A decision on a file goes to the memory that guards that file."""

import pytest

from decisis.insight import decisions
from decisis.insight.fences.changes import add_fence
from decisis.insight.sync import sync
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON
from decisis.store.owners import owner_of
from support.clones import Folder
from support.memory import lock_bcrypt, opened
from support.repo import AUTH, BCRYPT, MD5, denied
from support.stdio import Server

FILE = "apps/pay/auth.py"


@pytest.fixture
def inner(repo, store):
    repo.write(FILE, AUTH)
    return opened(Folder(repo.root / "apps/pay"), True)


def test_a_lock_typed_at_the_top_guards_a_subproject(repo, inner):
    done = repo.run("decide", "Use bcrypt", "-f", FILE, "-r", "forbid md5", "--lock")
    assert "memory of apps/pay/" in done.stderr and denied(repo.edit(FILE, BCRYPT, MD5))


def test_a_server_at_the_top_records_and_answers_for_a_subproject(repo, inner):
    with Server(repo.root) as server:
        lock = server.call(
            "record_decision", decision="No md5", file_path=FILE, rules=["forbid md5"], do_not_revert=True
        )
        assert "memory of apps/pay/" in lock["hint"]
        assert [row["id"] for row in server.call("get_history", file_path=FILE)["history"]] == [lock["decision_id"]]
        assert server.call("check_conflict", decision_text="Use md5", file_path=FILE)["status"] == "conflict"
    assert denied(repo.edit(FILE, BCRYPT, MD5))


def test_a_lock_on_a_file_of_a_nested_worktree_guards_that_file(repo, store):
    repo.commit("Begin")
    repo.git("worktree", "add", "-q", ".worktrees/side")
    assert repo.json("decide", "No md5", "-f", ".worktrees/side/auth.py", "-r", "forbid md5", "-l")["paths"] == [
        "auth.py"
    ]
    assert denied(repo.edit(".worktrees/side/auth.py", BCRYPT, MD5))


def test_what_cannot_be_handed_over_is_refused(store, inner):
    with pytest.raises(Invalid, match="apps/pay/ is a project of its own"):
        owner_of(store, [FILE, "auth.py"])
    with pytest.raises(Invalid, match="belongs to the project in apps/pay/"):
        add_fence(store, PERSON, FILE, "It is old.")
    with pytest.raises(Invalid, match="belongs to the project in apps/pay/"):
        decisions.amend(store, PERSON, lock_bcrypt(store).id, decisions.Draft(paths=["apps/pay/**"]))
    assert owner_of(store, ["apps/**"])[0] is store


def test_a_lock_that_a_new_subproject_takes_over_is_named(repo, store):
    repo.write(FILE, AUTH)
    lock = decisions.record(store, PERSON, decisions.Draft("No md5", paths=[FILE], locked=True)).decision
    opened(Folder(repo.root / "apps/pay"), True)
    said = f"The lock {lock.id} does not guard {FILE}"
    assert said in "".join(sync(store).problems) and said in repo.run("doctor").stdout
