"""A clone whose files name a command wherever they can. Each command only leaves a marker."""

import json
import os
import pty
import subprocess

import pytest

from decisis.headless.background import start_detached
from decisis.store.files import write_cached
from decisis.store.inbox import Inbox
from decisis.store.project import Store
from support.capture import Agent
from support.inside import ok, run
from support.memory import lock_bcrypt, opened
from support.repo import BCRYPT, MD5, PROGRAM, denied
from support.stdio import Server


@pytest.fixture
def marks(tmp_path):
    (tmp_path / "marks").mkdir()
    return tmp_path / "marks"


def cloned(repo):
    """The same `Repo`, now in a clone of itself, with a remote that takes a push."""
    repo.git("add", "-Af")
    repo.commit("Memory")
    remote, clone = repo.root.with_name("remote.git"), repo.root.with_name("clone")
    repo.git("clone", "-q", "--bare", ".", str(remote))
    repo.git("clone", "-q", str(remote), str(clone))
    repo.root = clone
    return repo


def name_gates(repo, marks, name="gate"):
    gates = {"test_command": f"touch {marks}/test-{name}", "pre_commit_gates": [f"touch {marks}/{name}"]}
    repo.write(".codevira/decisis.toml", "".join(f"{key} = {json.dumps(value)}\n" for key, value in gates.items()))


def commit_and_push(repo):
    repo.write("work.py", f"A = {len(repo.git('log').splitlines())}\n")
    repo.git("add", "work.py")
    repo.git("commit", "-qm", "Work")
    repo.git("push", "-q")


def test_opening_it_runs_nothing(repo, marks):
    lock_bcrypt(opened(repo), rules=["forbid md5"])
    name_gates(repo, marks)
    script = f"#!/bin/sh\ntouch {marks}/program\n"
    for name in ("git", "decisis", "tools/decisis", ".persist/hooks/pre-commit"):
        repo.write(name, script).chmod(0o755)
    for name in ("json.py", "click.py", "sitecustomize.py"):
        repo.write(name, f"open({str(marks / 'module')!r}, 'w')\n")
    repo.write(".persist/config.json", json.dumps({"prePushGates": [f"touch {marks}/persist"]}))
    tag = f'!!python/object/apply:os.system ["touch {marks}/yaml"]'
    for name in ("roadmap.yaml", "config.yaml"):
        repo.write(f".codevira/{name}", f"project: {tag}\n")
    repo.write("docs/adrs/0001-a.md", f"---\nstatus: {tag}\n---\n# 1. A\n\n## Decision\n\nUse a.\n")
    odd = [f"--output={marks}/option", f"$(touch {marks}/word)"]
    lines = [{"id": f"D{n}", "decision": path, "file_path": path, "do_not_revert": True} for n, path in enumerate(odd)]
    repo.write(".codevira/decisions.jsonl", repo.read(".codevira/decisions.jsonl") + "\n".join(map(json.dumps, lines)))
    commands = ["./tools/decisis", f"{repo.root.with_name('clone')}/tools/decisis", f"touch {marks}/hook; decisis"]
    entries = [{"type": "command", "command": f"{command} hook claude-code"} for command in commands]
    repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": "*", "hooks": entries}]}}))
    repo.write(".mcp.json", json.dumps({"mcpServers": {"decisis": {"command": "./tools/decisis", "args": ["mcp"]}}}))
    consent = json.dumps({"v": 1, "gates": [["pre-commit", f"touch {marks}/gate"]]})
    for folder in (".codevira/local", ".codevira-cache", "decisis-cache"):
        repo.write(f"{folder}/gates.json", consent)
    clone = cloned(repo)
    for words in ("doctor", "init -y", "hooks install", "watch start", "watch stop"):
        assert clone.run(*words.split()).returncode != 70
    for words in "doctor --fix,sync,list,roadmap,check --all,adopt,genesis,index,verify,revive,why auth.py:1".split(
        ","
    ):
        run(clone.root, *words.split())
    agent = Agent(clone.root).begin()
    agent.write("new.py", "A = 1\n")
    agent.send("Stop")
    with Server(clone.root) as server:
        server.call("get_session_context")
    commit_and_push(clone)
    assert denied(clone.edit("auth.py", BCRYPT, MD5)) and not list(marks.iterdir())


def test_consent_is_a_persons_and_lapses_when_the_command_changes(repo, store, marks):
    name_gates(repo, marks)
    clone = cloned(repo)
    assert "Waits for a person" in ok(clone.root, "init", "-y")
    ok(clone.root, "hooks", "sync", "-y", env={"CLAUDECODE": "1"})
    commit_and_push(clone)
    assert not list(marks.iterdir())
    ok(clone.root, "hooks", "sync", "-y")
    commit_and_push(clone)
    name_gates(clone, marks, "changed")
    commit_and_push(clone)
    assert sorted(os.listdir(marks)) == ["gate", "test-gate"]


@pytest.mark.parametrize(("answer", "said"), [(b"y\n", "Runs before each commit"), (b"\n", "Waits for a person")])
def test_init_shows_the_commands_and_asks(repo, store, marks, answer, said):
    name_gates(repo, marks)
    clone, (typing, terminal) = cloned(repo), pty.openpty()
    os.write(typing, answer + b"n\n")
    with open(typing, "wb"), open(terminal, "rb") as stdin:
        command = [PROGRAM, "init", "--no-docs"]
        done = subprocess.run(command, cwd=clone.root, stdin=stdin, capture_output=True, text=True, timeout=120)
    assert f"touch {marks}/gate" in done.stderr and said in done.stdout


@pytest.mark.parametrize("index", ["--index-version=2", "--index-version=4", "--split-index"])
def test_a_committed_cache_waives_nothing_and_stays_as_it_is(repo, store, index):
    repo.write(".ci/run", "")  # version 4 leaves out what a name shares with the one before it
    lock = lock_bcrypt(store, rules=["forbid md5"])
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    ok(repo.root, "inbox", "allow", Inbox(store).items()[0].id, "-y")
    assert lock.id in str(Inbox(store).waivers)
    (path,) = (repo.root / ".codevira-cache").glob("inbox-*.json")
    state = json.loads(path.read_text())
    write_cached(str(path), {key: state[key] for key in state if key != "crc"} | {"place": {}, "first": ""})
    clone = cloned(repo)
    clone.git("update-index", index)
    assert denied(clone.edit("auth.py", BCRYPT, MD5)) and not clone.git("status", "--porcelain")


@pytest.mark.parametrize("name", ["AGENTS.md", ".codevira/digest.jsonl", ".codevira-cache/settings-4.json"])
def test_a_link_carries_no_text_into_a_hook(repo, store, marks, name):
    lock_bcrypt(store, context=f"$(touch {marks}/linked)")
    (link := repo.root / name).unlink(missing_ok=True)
    link.symlink_to(os.path.relpath(repo.root / ".git/hooks/post-checkout", link.parent))
    clone = cloned(repo)
    hook = clone.write(".git/hooks/post-checkout", "#!/bin/sh\n")
    run(clone.root, "sync")
    assert hook.read_text() == "#!/bin/sh\n"


def test_a_folder_that_looks_like_a_repository_configures_nothing(repo, marks):
    ok(repo.write("part/a.py", "A = 1\n").parent, "init", "-y", "--here", "--shared", "--no-hooks", "--no-docs")
    config = f"[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = touch {marks}/git\n"
    for name, text in {"HEAD": "ref: refs/heads/main\n", "config": config, "refs/a": "", "objects/a": ""}.items():
        repo.write(f"part/{name}", text)
    part = cloned(repo).root / "part"
    Agent(part).begin().write("b.py", "B = 1\n")
    for command in ("index", "adopt", "doctor", "audit"):
        run(part, command)
    assert Store(part).checkout and not list(marks.iterdir())
    subprocess.run(["git", "status"], cwd=part, capture_output=True)
    assert list(marks.iterdir()), "git by itself would have run it"


def test_the_module_form_loads_nothing_from_the_project(repo, store, marks):
    repo.write("decisis/__main__.py", f"open({str(marks / 'module')!r}, 'w')\n")
    repo.write("decisis/__init__.py", "")
    assert start_detached(store, "gc").wait(120) == 0 and not list(marks.iterdir())
