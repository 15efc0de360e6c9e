import subprocess

from decisis.headless.hook import watch
from decisis.store.index import quick_index
from support.memory import append, lock_bcrypt
from support.repo import AUTH, BCRYPT, MD5


def test_with_many_locked_files_git_stands_in_and_a_slip_is_still_told(repo, store):
    names = [f"data/{number}.py" for number in range(watch._MOST_NAMED + 1)]
    for name in names:
        repo.write(name, "SIZE = 1\n")
    append(
        store,
        *(
            {"id": f"D{n}", "file_path": name, "do_not_revert": True, "rules": ["keep SIZE"]}
            for n, name in enumerate(names)
        ),
    )
    lock = lock_bcrypt(store)
    repo.write("Makefile", "all:\n\tcp ../next auth.py\n")
    repo.commit("Decide")
    with quick_index(store) as index:
        assert "auth.py" not in watch.watched(index)[0]
    (repo.root.parent / "next").write_text(AUTH.replace(BCRYPT, MD5))
    repo.shell("make")
    subprocess.run(["make"], cwd=repo.root, check=True, capture_output=True)
    assert lock.id in str(repo.shell("make", "PostToolUse"))
