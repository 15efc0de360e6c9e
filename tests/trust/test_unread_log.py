"""A log that cannot be read is never taken for an empty one."""

from pathlib import Path

import pytest

from decisis.store.project import Store
from support.capture import Agent
from support.inside import ok
from support.memory import lock_bcrypt


@pytest.mark.parametrize("target", [None, "outside", "nowhere"], ids=["deleted", "link-out", "broken-link"])
def test_check_and_the_brief_say_so(repo, tmp_path, target):
    ok(repo.root, "init", "-y", "--no-hooks")
    store = Store(repo.root)
    lock_bcrypt(store, rules=["forbid md5"])
    log = Path(store.log)
    log.rename(tmp_path / "outside")
    if target:
        log.symlink_to(tmp_path / target)

    for words in (["check"], ["check", "--all"]):
        done = repo.run(*words)
        assert done.returncode == 2 and "decisions.jsonl" in done.stderr, words
    assert "no lock holds" in Agent(repo.root).send("SessionStart", source="startup").text
