"""The ledger at scale: the recording hooks in Python floors, validate's memory, and the disk after gc.

usage: ledger.py PROGRAM [EVENTS | PROJECT] [hooks] [validate] [disk]

EVENTS defaults to 1,000,000. A PROJECT that long_ledger.py has built saves that time, and is written to.
"""

from __future__ import annotations

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from subject import Samples, Subject, print_floors, timed

ROUNDS, EDITS = 31, 1000


class Agent:
    """It sends Claude Code's payloads, and notes each hook's wall and processor time."""

    def __init__(self, subject: Subject, repo: Path) -> None:
        self.subject, self.repo = subject, repo
        self.session = os.urandom(4).hex()
        self.samples: Samples = defaultdict(list)

    def time(self, name: str, job: Callable[..., object], *arguments: object) -> None:
        self.samples[name].append(timed(job, *arguments))

    def send(self, name: str, event: str, **fields: Any) -> None:
        def hook() -> None:
            done = self.subject.run(self.repo, self.subject.program, "hook", "claude-code", stdin=json.dumps(payload))
            assert done.returncode == 0 and not done.stderr, done.stderr

        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.repo), **fields}
        self.time(name, hook)

    def call(self, name: str, tool: str, arguments: dict[str, str], path: Path | None = None, text: str = "") -> None:
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": os.urandom(8).hex()}
        if tool != "Read":
            self.send(f"before {name}", "PreToolUse", **call)
        if path:
            path.write_text(text)
        self.send(f"after {name}", "PostToolUse", **call, tool_response={"stdout": "48 passed"})

    def edit(self, path: Path, old: str, new: str) -> None:
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        self.call("an edit", "Edit", arguments, path, path.read_text().replace(old, new, 1))


def hooks(subject: Subject, repo: Path) -> None:
    agent, files = Agent(subject, repo), sorted(repo.glob("shop/*/*.py"))
    agent.send("start", "SessionStart", source="startup")
    for turn in range(ROUNDS):
        path, other = files[turn], files[-1 - turn]
        agent.time("python floor", subject.floor)
        agent.time("git status", subject.must, repo, "git", "status", "--porcelain")
        agent.send("a prompt", "UserPromptSubmit", prompt=f"Change step {turn}")
        agent.call("a read", "Read", {"file_path": str(path)})
        agent.edit(path, "return total", "return 1 + total")
        agent.call("a formatter", "Bash", {"command": "make format"}, other, other.read_text() + "\n")
        agent.call("the tests", "Bash", {"command": "pytest -q"})
        agent.send("a stop", "Stop")
    recorded = json.loads(subject.must(repo, subject.program, "verify", agent.session, "--json"))["files"]
    assert len(recorded) == 2 * ROUNDS, "changes were not recorded"
    print_floors({name: times for name, times in agent.samples.items() if name != "start"})


def validate(subject: Subject, repo: Path) -> None:
    begin = time.perf_counter()
    argv = [str(subject.program), "validate", "--json"]
    with subprocess.Popen(argv, cwd=repo, env=subject.env, stdout=subprocess.PIPE) as process:
        assert process.stdout
        found = json.loads(process.stdout.read())
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    assert found["is_valid"], found["description"]
    print(
        f"validate: {found['events']:,} events in {time.perf_counter() - begin:.0f} s, at most {peak:.0f} MB of memory"
    )


def disk(subject: Subject, _: Path) -> None:
    """Random hex is harder to compress than code."""
    rng = random.Random(1)
    lines = [f'KEY_{n:04} = "{rng.randbytes(18).hex()}"\n' for n in range(1000)]
    repo = subject.new_repo("edits", {"table.py": "".join(lines)})
    agent = Agent(subject, repo)
    agent.send("start", "SessionStart", source="startup")
    for _turn in range(EDITS):
        n = rng.randrange(len(lines))
        old, lines[n] = lines[n], f'KEY_{n:04} = "{rng.randbytes(18).hex()}"\n'
        agent.edit(repo / "table.py", old, lines[n])
    subject.must(repo, subject.program, "gc")
    assert json.loads(subject.must(repo, subject.program, "validate", "--json"))["events"] > 2 * EDITS
    subject.must(repo, subject.program, "why", "table.py:1")  # which builds the events' index
    used = sum(path.stat().st_blocks for top in (".git/decisis", ".codevira-cache") for path in (repo / top).rglob("*"))
    print(f"{EDITS:,} edits of a {len(''.join(lines)) // 1000} KB file: {512 * used / 1e6:.2f} MB after gc, in all")


def measure(program: str, size: str = "1000000", *parts: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subject = Subject(program, Path(scratch))
        repo = Path(scratch, "long") if size.isdecimal() else Path(size).absolute()
        if size.isdecimal():
            builder = [subject.program.with_name("python"), Path(__file__).absolute().with_name("long_ledger.py")]
            subprocess.run([*builder, repo, size], env=subject.env, check=True)
        subject.must(repo, subject.program, "sync")
        for part in (hooks, validate, disk):
            if part.__name__ in parts or not parts:
                part(subject, repo)


if __name__ == "__main__":
    measure(*sys.argv[1:])
