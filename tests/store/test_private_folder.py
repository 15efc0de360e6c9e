"""Each shape of checkout uses the right memory and the right ledger."""

import json
import shutil
from pathlib import Path

import pytest

from decisis.insight.sync import initialise
from decisis.store.inbox import Inbox
from decisis.store.indexer import open_index
from decisis.store.project import Store
from support.clones import Folder, clone
from support.memory import lock_bcrypt, opened
from support.repo import AUTH, BCRYPT, MD5, Repo, denied
from support.stdio import Server

both = pytest.mark.parametrize("shared", [False, True], ids=["private", "shared"])


def project(root, shared=False):
    """A folder with a memory, a lock, and the lock's id."""
    folder = Folder(root)
    folder.write("auth.py", AUTH)
    return folder, lock_bcrypt(opened(folder, shared), rules=["forbid md5"]).id


def stops(folder, lock):
    """Whether the real hook stops an edit in the name of that lock."""
    answer = folder.edit("auth.py", BCRYPT, MD5)
    return denied(answer) and lock in answer["permissionDecisionReason"]


def stopped(folder):
    """The locks that the folder's ledger has seen broken."""
    return {name for item in Inbox(folder.store).items() for name in item.decision_ids}


def worktree(repo, path):
    repo.git("worktree", "add", "-q", "-b", path.name, str(path), "main")
    return Folder(path)


@both
@pytest.mark.parametrize("place", ["side", "shop/.worktrees/side"])
def test_a_worktree_has_the_locks_and_shares_the_ledger(repo, tmp_path, shared, place):
    main, lock = project(repo.root, shared)
    repo.commit("Lock")
    side = worktree(repo, tmp_path / place)
    assert stops(side, lock) and stopped(main) == {lock}
    assert (side.store.root, side.store.log != main.store.log) == (str(side.root), shared)


@both
def test_the_worktrees_of_a_bare_repository_never_use_the_folder_around_them(repo, tmp_path, shared):
    project(tmp_path)
    bare = clone(repo, "shop.git", "--bare")
    first = worktree(bare, tmp_path / "first")
    assert first.store is None
    _, lock = project(first.root, shared)
    first.commit("Lock")
    second = worktree(bare, tmp_path / "second")
    second.git("merge", "-q", "first")
    assert stops(second, lock) and stopped(first) == {lock}


@both
def test_a_submodule_has_its_own_memory_or_else_that_around_it(repo, tmp_path, shared):
    outer, outer_lock = project(repo.root, shared)
    library = Repo(tmp_path / "library", {"auth.py": AUTH})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "lib")
    assert Folder(repo.root / "lib").store.root == outer.store.root
    inner, lock = project(repo.root / "lib", shared)
    inner.commit("Lock")
    side = worktree(inner, tmp_path / "side")
    assert stops(outer, outer_lock) and stops(side, lock)
    assert (stopped(outer), stopped(inner)) == ({outer_lock}, {lock})


def test_a_private_subproject_is_found_in_a_worktree_of_a_shared_monorepo(repo, tmp_path):
    top, _ = project(repo.root, shared=True)
    inner, lock = project(repo.root / "apps/pay")
    repo.commit("Lock")
    side = worktree(repo, tmp_path / "side")
    assert stops(Folder(side.root / "apps/pay"), lock)
    assert (stopped(inner), stopped(top)) == ({lock}, set())


@both
def test_a_moved_subproject_keeps_its_ledger_and_neither_a_copy_nor_a_newcomer_gets_it(repo, shared):
    old, lock = project(repo.root / "apps/pay", shared)
    repo.commit("Lock")
    assert stops(old, lock)
    repo.git("mv", "apps/pay", "apps/billing")
    moved = Folder(repo.root / "apps/billing")
    assert stopped(moved) == {lock} and stopped(moved.copy("copy")) == set()
    old.write("other.py", "")
    assert initialise(Store(old.root), shared=shared)[1] == 0
    assert (stopped(old), stopped(moved)) == (set(), {lock})
    shutil.rmtree(moved.root / ".codevira")
    assert initialise(Store(moved.root), shared=shared)[1] == 1


def test_a_project_that_becomes_a_subproject_keeps_its_ledger_on_both_branches(repo):
    top, lock = project(repo.root, shared=True)
    repo.commit("Lock")
    assert stops(top, lock)
    repo.git("switch", "-qc", "monorepo")
    (repo.root / "app").mkdir()
    repo.git("mv", ".codevira", "auth.py", "app")
    repo.commit("Move")
    assert stopped(Folder(repo.root / "app")) == {lock}
    repo.git("switch", "-q", "main")
    assert stopped(top) == {lock}


@both
def test_linked_and_moved_folders_and_two_projects_of_one_name(tmp_path, shared):
    (one, lock), (two, other_lock) = (project(Repo(tmp_path / name / "shop").root, shared) for name in "ab")
    (tmp_path / "link").symlink_to(one.root)
    assert stops(Folder(tmp_path / "link"), lock)
    moved = Folder(one.root.rename(tmp_path / "élan vital"))
    assert stops(moved, lock) and stops(two, other_lock)
    assert (stopped(moved), stopped(two)) == ({lock}, {other_lock})


@both
def test_a_folder_with_no_git_keeps_its_ledger_when_it_gets_one(tmp_path, shared):
    folder, lock = project(tmp_path / "plain", shared)
    assert stops(folder, lock)
    folder.git("init", "-qb", "main")
    assert stopped(folder) == {lock} and not (folder.root / ".codevira/local").exists()
    assert folder.run("validate").returncode == 0
    folder.write("auth.py", AUTH.replace(BCRYPT, MD5))
    assert json.loads(folder.run("check", "--all", "--json").stdout)["results"]
    folder.write("auth.py", AUTH)
    with Server(folder.root) as server:
        assert lock in json.dumps(server.call("search_decisions", query="bcrypt"))


def test_a_private_folder_that_came_by_git_is_not_believed(tmp_path):
    folder, lock = project(tmp_path / "plain", shared=True)
    assert stops(folder, lock)
    folder.git("init", "-qb", "main")
    folder.git("add", "-f", ".codevira")
    folder.commit("Everything")
    fresh = clone(folder, "fresh")
    assert stopped(fresh) == set() and fresh.git("status", "--porcelain") == ""


def test_the_command_line_and_the_server_write_where_the_hook_reads(repo, tmp_path):
    inner, _ = project(repo.root / "apps/pay")
    repo.commit("Lock")
    side = Folder(worktree(repo, tmp_path / "side").root / "apps/pay")
    typed = side.json("decide", "Money is in cents")["id"]
    with Server(side.root) as server:
        server.call("record_decision", decision="Logs are JSON")
    with open_index(inner.store) as index:
        assert index.get(typed) and index.counts == (3, 1)
    assert not Path(side.root, ".codevira").exists()


def test_a_worktree_that_moved_inside_its_repository_keeps_the_locks(repo, tmp_path):
    _, lock = project(repo.root)
    repo.commit("Lock")
    worktree(repo, repo.root / ".worktrees/side")
    assert stops(Folder(repo.root.rename(tmp_path / "moved") / ".worktrees/side"), lock)
