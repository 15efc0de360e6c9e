from decisis.store.project import Store, find_store
from support.memory import opened
from support.repo import Repo


def test_the_root_is_found_from_a_file_that_does_not_exist_yet(repo, store):
    assert find_store(repo.root / "new" / "deep" / "a.py").root == store.root


def test_a_nested_repository_is_its_own_project(repo, store):
    assert find_store(Repo(repo.root / "vendor").root) is None


def test_the_home_folder_is_no_project(home):
    (home / ".codevira").mkdir()
    (home / ".codevira" / "config.yaml").touch()
    assert find_store(home / "anything") is None


def test_a_worktree_borrows_private_memory_and_shares_the_ledger(repo, tmp_path):
    main = opened(repo, shared=False)
    repo.git("worktree", "add", "-q", str(tmp_path / "side"))
    side = find_store(tmp_path / "side" / "auth.py")
    assert (side.root, side.log, side.private) == (str(tmp_path / "side"), main.log, main.private)


def test_two_projects_of_one_name_do_not_share_a_cache_that_was_set_aside(repo):
    for team in ("shop", "admin"):
        repo.write(f"{team}/web/.codevira-cache/inbox-1.json", "{}")
    repo.commit("Commit the caches by mistake")

    caches = {Store(repo.root / team / "web").cache for team in ("shop", "admin")}
    assert len(caches) == 2 and all(cache.startswith(str(repo.root / ".git")) for cache in caches)
