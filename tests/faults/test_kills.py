"""`kill -9` inside real commands. The point is a seeded choice among a command's calls to the system and to SQLite."""

import io
import json
import os
import random
import signal
import sys

import pytest

from decisis.headless.entry import main
from decisis.insight.decisions import Draft
from decisis.store.agents_md import BLOCK
from decisis.store.notes.fences import read_fences
from decisis.store.roadmap import read_roadmap
from support.faults import size
from support.repo import BCRYPT, MD5

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
CHANGES = {"write", "flush", "truncate", "fsync", "replace", "rename", "unlink", "mkdir", "utime", "chmod", "flock"}
CHANGES |= {"execute", "executemany", "executescript", "commit"}


def die_at(site, words, point):
    """Run a command in a fork, up to that call. Returns its status, and its count of calls if it lived."""
    words, stdin = (words[:2], words[2]) if words[0] == "hook" else (words, "")
    reading, writing = os.pipe()
    if child := os.fork():
        os.close(writing)
        with open(reading) as pipe:
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), int(pipe.read() or 0)
    calls, status, leave = 0, 70, os._exit

    def count(_frame, event, function):
        nonlocal calls
        if event in ("c_call", "c_return") and function.__name__ in CHANGES:
            calls += 1
            if calls == point:
                os.kill(os.getpid(), signal.SIGKILL)

    try:
        os.chdir(site.root)
        sys.argv, sys.stdout = ["decisis", *words], open(os.devnull, "w")  # noqa: SIM115
        sys.stdin, os._exit = io.TextIOWrapper(io.BytesIO(stdin.encode())), sys.exit  # a hook leaves by `os._exit`
        sys.setprofile(count)
        main()
    except SystemExit as end:
        status = end.code
    finally:
        os.write(writing, str(calls).encode())
        leave(status)


def commands(site, name):
    """Each makes ready, and returns a command that has work to do."""

    def fenced():
        site.write(f"{name}.py", "x = 1\n")
        return "fence", "add", f"{name}.py", "--why", f"{name} is deliberate"

    def purging():
        site.record(Draft(f"{name} is private", rules=[]))
        return "purge", "--text", f"{name} is private", "--yes"

    def indexing():
        for path in (site.root / ".codevira-cache").glob("*.sqlite"):
            path.unlink()
        return "search", "bcrypt"

    def graphing():
        site.write(f"{name}.py", f"import auth\n\ndef {name}():\n    return auth.hash_password(b'')\n")
        return ("index",)

    def syncing():
        site.write("AGENTS.md", "Be kind.\n")
        return ("sync",)

    def hook(event, **fields):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(site.root), **fields}
        return "hook", "claude-code", json.dumps(payload)

    def recording():
        command = {"tool_name": "Bash", "tool_input": {"command": f"python {name}.py"}}
        site.hook("PreToolUse", **command)
        site.write("orders/totals.py", f"{name} = 1\n")
        return hook("PostToolUse", **command)

    swap = {"file_path": str(site.root / "auth.py"), "old_string": BCRYPT, "new_string": f"{MD5} + {name}"}
    return [
        lambda: hook("PreToolUse", tool_name="Edit", tool_input=swap),
        recording,
        lambda: ("decide", f"{name} is decided", "--guidance"),
        lambda: ("supersede", site.record(Draft(f"{name} is old", rules=[])), f"{name} is new", "--reason", "Time"),
        lambda: ("adr", "create", f"{name} has an ADR", "-d", "It is written down."),
        lambda: ("roadmap", "add", f"{name} is planned"),
        lambda: ("gc",),
        fenced,
        purging,
        indexing,
        graphing,
        syncing,
    ]


def test_a_killed_writer_costs_only_its_own_write(site):
    chance, lengths, acknowledged, kills = random.Random(9), {}, site.texts(), 0
    for turn in range(10_000):
        kinds = commands(site, f"k{turn}")
        words = kinds[kind := turn % len(kinds)]()
        status, calls = die_at(site, words, chance.randint(1, lengths[kind]) if kind in lengths else 0)
        assert status in (0, -signal.SIGKILL), words
        if status == 0:
            lengths[kind] = calls
            acknowledged |= {word for word in words if word.endswith(("decided", "new"))}
            continue
        site.record(Draft(f"k{turn} came after", rules=[]))
        acknowledged.add(f"k{turn} came after")
        assert site.texts() >= acknowledged, words
        plan, (fences, problems) = read_roadmap(site.store), read_fences(site.store)
        assert "Refunds" in site.read(".codevira/roadmap.yaml") and fences and not [*plan.problems, *problems], words
        assert BLOCK.search(site.read("AGENTS.md")) and site.decision("adr").active, words
        site.is_whole()
        if (kills := kills + 1) % 10 == 0:
            site.guards()
        if kills == size(12, 200):
            break
    site.note("kills", kills)
    assert site.run("sync").returncode == site.run("gc").returncode == 0
    assert "Be kind." in site.read("AGENTS.md") and "damaged" not in site.doctor()


def test_no_kill_while_a_file_is_replaced_leaves_litter(site):
    _, calls = die_at(site, ("roadmap", "next", "Start"), 0)
    for point in range(1, calls, size(3, 1)):
        die_at(site, ("roadmap", "next", f"Step {point}"), point)
        site.left_nothing()
        assert not read_roadmap(site.store).problems
