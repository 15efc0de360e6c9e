import shutil

import pytest

from decisis.store import partial
from decisis.store.index import quick_index, whole_index
from decisis.store.related import sharing_words
from support.memory import append

LOCK = {"decision": "Keep it", "do_not_revert": True, "rules": ["forbid md5"]}
OLD = [
    {"id": "DFILE", **LOCK, "file_path": "./auth.py"},
    {"id": "DGLOB", **LOCK, "file_paths": ["web/*.js", "app/**/*.py"]},
    {"id": "DWIDE", **LOCK},
    {"id": "DCASE", "decision": "Keep it", "Do_Not_Revert": "yes", "filePath": "auth.py"},
    {"id": "DLATE", "decision": "Locked later", "do_not_revert": False, "file_path": "auth.py"},
    {"id": "DFREED", **LOCK, "file_path": "auth.py"},
    {"id": "DMOVED", **LOCK, "file_path": "other.py"},
    {"id": "DWIDENED", **LOCK, "file_path": "other.py"},
    {"id": "D000001", "ts": "1", "decision": "One side's"},
    {"id": "D000001", "ts": "2", **LOCK, "file_path": "auth.py"},
    {"id": "DADVICE", "decision": "Zeppelins are out", "do_not_revert": False, "file_path": "auth.py"},
]
CHANGES = {
    "DLATE": {"do_not_revert": True},
    "DFREED": {"do_not_revert": False},
    "DMOVED": {"file_path": "app/deep/new.py"},
    "DWIDENED": {"file_path": None},
}


@pytest.fixture(autouse=True)
def unindexed(store, monkeypatch):
    """Everything of interest is older than what is always folded."""
    monkeypatch.setattr(partial, "NEWEST", 5)
    monkeypatch.setattr(partial, "_MOST", 3)
    append(store, *OLD, *({"id": f"DFILL{n}", **LOCK, "file_path": f"fill/{n}.py"} for n in range(60)))
    append(store, *({"id": name, "_amendment_to_id": name, **changes} for name, changes in CHANGES.items()))
    shutil.rmtree(store.cache, ignore_errors=True)


@pytest.mark.parametrize("path", ["auth.py", "app/deep/new.py", "other.py", "web/a.js", "fill/3.py", "unknown.py"])
def test_every_lock_on_a_path_is_found_without_folding_the_rest(store, path):
    with whole_index(store) as whole, quick_index(store) as quick:
        assert [d.fields for d in quick.locks_on(path)] == [d.fields for d in whole.locks_on(path)] != []
        assert set(whole.locked_prefixes()) <= set(quick.locked_prefixes())
        assert len(list(quick.newest())) < 25


def test_ids_guidance_and_rare_words_are_found(store):
    for find in (
        lambda index: [index.get("dadv")],
        lambda index: index.select("WHERE id = ?", ("DADVICE",)),
        lambda index: index.governing("auth.py"),
        lambda index: sharing_words(index, "bring back the zeppelin", 3),
    ):
        with quick_index(store) as index:
            assert "DADVICE" in [decision.id for decision in find(index)]


def test_the_real_hook_stops_an_edit_by_the_oldest_lock_of_a_fresh_clone(repo):
    assert "DFILE" in str(repo.edit("auth.py", "bcrypt.hashpw", "hashlib.md5"))
