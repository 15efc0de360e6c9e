import os
from pathlib import Path

import pytest

from decisis.insight.integrity.erasing import worktrees
from decisis.store.project import require_store
from support.capture import Agent


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("submodule", [False, True])
def test_every_checkout_with_a_cache_is_found_from_any_other(repo, store, tmp_path, private, submodule):
    repo.write("a.txt", "one\n")
    if private:
        repo.write(".codevira/.gitignore", "*\n")
    repo.commit("Start")
    if submodule:  # whose git folder lies elsewhere, and names its checkout
        repo.git("init", "-q", "--separate-git-dir", str(tmp_path / "modules"))
        repo.git("config", "core.worktree", store.root)
    repo.git("worktree", "add", "-q", linked := os.path.realpath(tmp_path / "linked"))
    roots = {store.root, linked}
    for root in roots:
        Agent(Path(root), os.path.basename(root)).begin("Work").write("a.txt", "two\n")
    for root in roots:
        assert {found.root for found in worktrees(require_store(root))} == roots
