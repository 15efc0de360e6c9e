"""Locks that a stopped process holds."""

import contextlib
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from decisis.insight.decisions import Draft
from decisis.insight.integrity.gc import collect
from decisis.store import patience
from decisis.store.errors import Busy
from decisis.store.files import Appender
from decisis.store.ledger import read_events
from support.faults import FULL
from support.repo import BCRYPT, MD5

HOLDER = """
import fcntl, os, signal, sqlite3, sys
held = [sqlite3.connect(path) if path.endswith(".sqlite") else open(path, "a") for path in sys.argv[1:]]
for own in held:
    own.execute("BEGIN EXCLUSIVE") if isinstance(own, sqlite3.Connection) else fcntl.flock(own, fcntl.LOCK_EX)
os.kill(os.getpid(), signal.SIGSTOP)
"""
LOG, LEDGER, PACK = ".codevira/decisions.jsonl", ".git/decisis/ledger/lock", ".git/decisis/blobs/*.sqlite"
# Each lock, and a command that cannot do without it.
LOCKS = {
    LOG: ("decide", "Too late"),
    ".codevira/roadmap.yaml.lock": ("roadmap", "add", "Too late"),
    ".git/decisis/documents.lock": ("fence", "add", "auth.py", "--why", "Too late"),
    LEDGER: ("gc",),
    ".codevira-cache/capture-1/state.json": ("gc",),
    ".codevira-cache/sessions/s1.json": None,
    ".codevira-cache/*.sqlite": None,
    PACK: ("query",),
}


@contextlib.contextmanager
def holding(site, *patterns):
    paths = [path for pattern in patterns for path in site.root.glob(pattern)]
    assert len(paths) >= len(patterns)
    with subprocess.Popen([sys.executable, "-c", HOLDER, *paths]) as holder:
        try:
            assert os.WIFSTOPPED(os.waitpid(holder.pid, os.WUNTRACED)[1])
            site.note("locks held", len(paths))
            yield
        finally:
            holder.send_signal(signal.SIGKILL)


def chronicled(site):
    return {name for event in read_events(site.store, ("decision",)) for name in event["data"]["decisions"]}


@pytest.fixture
def used(site):
    """With every lock file and database in place."""
    site.turn()
    collect(site.store)
    for command in ("sync", "index", "query") if FULL else ():
        assert site.run(command).returncode == 0
    return site


def test_the_hooks_guard_with_every_lock_held(used):
    with holding(used, *LOCKS):
        used.guards()
        assert "bcrypt" in used.turn()
    used.record(Draft("Free again", rules=[]))
    assert used.waiting() == ["auth.py"]
    used.is_whole()


@pytest.mark.skipif(not FULL, reason="each writer waits ten seconds before it gives up")
@pytest.mark.parametrize("lock", LOCKS)
def test_each_lock_alone(used, lock):
    reads = [("search", "bcrypt"), ("index",), ("context", "stock"), *[("query",)] * (lock != PACK)]
    with holding(used, lock), ThreadPoolExecutor(5) as pool:
        used.guards()
        used.turn()
        refused = LOCKS[lock] and pool.submit(used.refusal, *LOCKS[lock])
        assert [done.returncode for done in pool.map(lambda words: used.run(*words), reads)] == [0] * len(reads)
        assert not refused or "has locked" in refused.result()
        assert "sessions" in lock or "Another process has locked" in used.doctor()
        if lock != LOG:
            used.json("decide", "It needs only the log")
    used.record(Draft("Free again", rules=[]))
    assert chronicled(used) == {line["id"] for line in used.log()}
    used.is_whole()


def test_a_decision_outlives_a_held_ledger_and_reaches_it_later(site):
    with holding(site, LEDGER):
        name = site.record(Draft("Meanwhile", rules=[]))
        assert "Another process has locked .git/decisis/ledger/lock" in site.doctor()
    site.record(Draft("Afterwards", rules=[]))
    assert name in chronicled(site)


@pytest.mark.skipif(not FULL, reason="the agent's hooks stand for it in the quick form")
def test_a_commit_goes_on_with_every_lock_held(used):
    used.write("auth.py", used.read("auth.py").replace(BCRYPT, MD5))
    used.git("add", "auth.py")
    with holding(used, *LOCKS):
        assert "md5" in (stopped := used.run("hooks", "run", "pre-commit")).stderr and stopped.returncode
        used.git("reset", "-q", "--hard")
        used.git("add", used.write("notes.txt", "Harmless\n"))
        assert [used.run("hooks", "run", hook).returncode for hook in ("pre-commit", "post-commit")] == [0, 0]


def test_a_writer_waits_for_as_long_as_the_lock_changes_hands(tmp_path, monkeypatch):
    path, clock = tmp_path / "busy.lock", [0]
    holders = [Appender(path).__enter__()]

    def hand_on(_seconds):
        clock[0] += 6
        holders.pop().__exit__()
        os.utime(path, (0, 0))
        holders.extend([Appender(path).__enter__()] if clock[0] < 60 else [])
        assert not holders or path.stat().st_mtime
        os.utime(path, (clock[0], clock[0]))  # the file system's clock is too coarse for so quick a test

    with monkeypatch.context() as patched:
        patched.setattr("time.monotonic", lambda: clock[0])
        patched.setattr("time.sleep", hand_on)
        with Appender(path):
            assert clock == [60]


def test_all_waits_of_a_hook_share_one_allowance(site, monkeypatch):
    clock = [1.0]
    monkeypatch.setattr(patience, "_allowance", patience._allowance)
    monkeypatch.setattr(patience, "_git_deadline", patience._git_deadline)
    with holding(site, LOG), monkeypatch.context() as patched:
        patched.setattr("time.monotonic", lambda: clock[0])
        patched.setattr("time.sleep", lambda seconds: clock.append(clock.pop() + seconds))
        patience.hurry()
        for _ in range(5):
            with pytest.raises(Busy, match="let it finish or end it"), Appender(site.store.log):
                pytest.fail("The lock was taken twice.")
    assert 0.5 < clock[0] - 1.0 < 1.0
