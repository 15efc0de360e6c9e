"""Git changes the memory under a running server, and under a write."""

import os
import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from decisis.insight.decisions import Draft
from decisis.store.ledger import PERSON
from decisis.store.writer import writing
from support.faults import size
from support.stdio import Server

THEIRS = Draft("Totals are never floats", paths=["orders"], locked=True, rules=["forbid float"])


def with_branch(site):
    """`theirs` has one more lock."""
    site.git("switch", "-qc", "theirs")
    name = site.record(THEIRS)
    site.commit("Lock the totals")
    site.git("switch", "-q", "main")
    return name


def test_a_running_server_follows_a_switch_and_a_pull(site):
    name = with_branch(site)
    with Server(site.root) as server:
        for words, there in ("status", False), ("switch theirs", True), ("switch main", False), ("pull . theirs", True):
            site.git(*words.split())
            assert (name in str(server.call("search_decisions", query="floats"))) == there == site.use_float()
        server.call("record_decision", decision="After the pull")
    assert {THEIRS.text, "After the pull"} <= site.texts()


def test_a_log_that_git_replaces_during_a_write_gets_the_write(site):
    with_branch(site)
    with writing(site.store, PERSON) as writer:
        writer.add({"decision": "During the pull"})
        site.git("merge", "theirs")
    assert {THEIRS.text, "During the pull"} <= site.texts()
    assert site.use_float() and THEIRS.text in site.read("AGENTS.md")


def test_a_write_is_not_acknowledged_until_git_has_let_go(site):
    """Git has found the log unchanged, and replaces it only after the line was appended."""
    with_branch(site)
    log, lock = Path(site.store.log), site.root / ".git/index.lock"

    def finish():
        while "During" not in log.read_text():
            lock.touch()
            time.sleep(0.01)
        log.unlink()
        log.write_text(theirs)
        lock.unlink()

    theirs, git = site.git("show", "theirs:.codevira/decisions.jsonl"), threading.Thread(target=finish, daemon=True)
    with writing(site.store, PERSON) as writer:
        writer.add({"decision": "During the pull"})
        lock.touch()
        git.start()
    git.join()
    assert {THEIRS.text, "During the pull"} <= site.texts()


def test_a_lock_that_a_dead_git_left_stops_no_write(site):
    os.utime(site.write(".git/index.lock", ""), (1, 1))
    site.record(Draft("Git is gone", rules=[]))
    assert "Git is gone" in site.texts()


def test_a_pull_races_a_server(site):
    with_branch(site)
    chance, start = random.Random(4), site.git("rev-parse", "HEAD").strip()

    def pull(delay):
        time.sleep(delay)
        return subprocess.run(["git", "merge", "--ff-only", "theirs"], cwd=site.root, capture_output=True).returncode

    with Server(site.root) as server, ThreadPoolExecutor(1) as pool:
        for turn in range(size(4, 100)):
            site.git("reset", "-q", "--hard", start)
            server.call("search_decisions", query="floats")
            pulling = pool.submit(pull, chance.uniform(0, 0.01))
            time.sleep(chance.uniform(0, 0.01))
            server.call("record_decision", decision=f"Race {turn}", rules=[], force=True)
            pulled = pulling.result() == 0  # git refuses where the write came first
            assert f"Race {turn}" in site.texts() and (THEIRS.text in site.texts() or not pulled)
            site.note("pulls that won a race" if pulled else "pulls that lost a race", 1)
