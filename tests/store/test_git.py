import os

import pytest

from decisis.store import git
from decisis.store.deadline import TooSlow, within


def test_git_ends_with_the_work_that_waited_for_it(store, monkeypatch):
    started, spawn = [], os.posix_spawnp

    def hanging(*_, **options):
        started.append(spawn("sleep", ["sleep", "20"], os.environ, **options))
        return started[0]

    monkeypatch.setattr(os, "posix_spawnp", hanging)
    with pytest.raises(TooSlow):
        within(0.3, lambda: git.git(store, "status"))

    with pytest.raises(ProcessLookupError):
        os.kill(started[0], 0)
