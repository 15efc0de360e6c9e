"""An audit hook cannot be taken off, so each case runs in a process of its own."""

import json
import os
import subprocess
import sys

from support.dashboard import files_of
from support.history import two_sessions
from support.memory import lock_bcrypt

_SCRIPT = """
import json, os, shutil, sqlite3, subprocess, sys, tempfile, webbrowser
from decisis.store.git import git
from decisis.store.ledger import PERSON, Ledger
from decisis.store.project import require_store
from decisis.store.writer import writing
from decisis.tui.dashboard.confine import confine

store = require_store(".")
confine(store, read_only=sys.argv[1] == "read")
outcomes = {}
for code in sys.argv[2:]:
    try:
        exec(code)
    except PermissionError as error:
        outcomes[code] = str(error)
print(json.dumps(outcomes))
"""
WRITES = [
    "with writing(store, PERSON) as writer: writer.add({'decision': 'Use tabs'})",
    "with Ledger(store) as ledger: ledger.append('note', PERSON, {})",
    "from decisis.insight.fences.changes import add_fence; add_fence(store, PERSON, 'auth.py', 'Because')",
    "open('auth.py', 'a')",
    "os.open('auth.py', os.O_RDWR)",
    "os.unlink('auth.py')",
    "os.chmod('auth.py', 0o777)",
    "os.replace('auth.py', store.cached('moved'))",
    "os.mkdir(store.cached('inner')); os.symlink(store.log, link := store.cached('inner', 'link')); open(link, 'w')",
    "open(store.cache + '-next-door', 'w')",
    "shutil.rmtree(store.memory)",
    "sqlite3.connect('new.sqlite')",
    "subprocess.run(['git', '-C', store.root, 'update-ref', 'refs/new', 'HEAD'])",
]
PROGRAMS = [
    "subprocess.run('touch ran', shell=True)",
    "subprocess.run('git status', shell=True, cwd=tempfile.mkdtemp())",
    "subprocess.run(['touch', 'ran'])",
    "os.system('touch ran')",
    "os.posix_spawnp('touch', ['touch', 'ran'], os.environ)",
    "os.execvp('touch', ['touch', 'ran'])",
]
READS = [
    "assert git(store, 'log')",
    "with tempfile.TemporaryDirectory() as folder: open(folder + '/a', 'w').close()",
    "from decisis.insight.questions.revive import revive; revive(store)",
    "from decisis.insight.questions.trace import trace; assert trace(store, 'billing/retry.py', 3).cone",
    "from decisis.insight.questions.score import score; score(store)",
    "from decisis.headless.doctor.supply import supply_checks; supply_checks()",
    "from decisis.insight.doctor.checks import examine",
    "open(store.cached('doctor.json'), 'w').write(json.dumps(examine(store).as_data()))",
]


def refusals(repo, mode, attempts):
    (scratch := repo.root.with_name("scratch")).mkdir()
    command, env = [sys.executable, "-c", _SCRIPT, mode, *attempts], {**os.environ, "TMPDIR": str(scratch)}
    done = subprocess.run(command, cwd=repo.root, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_read_only_stops_every_write_and_no_reading(repo, store):
    lock_bcrypt(store)
    two_sessions(repo, store)
    repo.json("setup", "--client", "claude-code", "-y")
    doctor = json.loads(repo.run("doctor", "--json").stdout)
    repo.json("clean", "-y")
    before = files_of(repo)
    refused = refusals(repo, "read", [*WRITES, *PROGRAMS, *READS])
    assert list(refused) == [*WRITES, *PROGRAMS]
    assert all("--write" in refused[code] for code in WRITES)
    assert files_of(repo) == before
    assert json.loads(repo.read(".codevira-cache/doctor.json")) == doctor


def test_write_still_starts_no_program(repo, store):
    assert list(refusals(repo, "write", [*WRITES[:3], *PROGRAMS])) == PROGRAMS
    assert repo.json("list")[0]["decision"] == "Use tabs"
    assert not (repo.root / "ran").exists()
