"""Time the edit hook, `check` and `adr list` with and without 200 ADRs, as multiples of the Python floor.

usage: adrs.py PROGRAM
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from subject import Subject, print_floors, take_turns

ROUNDS = 15
ADRS = 200
RECORD = """# {n}. Keep step {n} small

## Status

Accepted

## Context

{prose}

## Decision

Step {n} does one thing.

## Applies To

- `app/p{n}`
"""
PROSE = "Large steps were hard to review, and harder to undo when they went wrong.\n" * 30


def jobs(subject: Subject, count: int) -> dict[str, Callable[[int], object]]:
    files = {f"app/p{n % 100}/m{n}.py": f"X = {n}\n" for n in range(1000)}
    files |= {f"doc/adr/{n:04}-step.md": RECORD.format(n=n, prose=PROSE) for n in range(1, count + 1)}
    repo = subject.new_repo(f"repo{count}", {**files, "auth.py": "import bcrypt\n\nHASH = bcrypt.hashpw\n"})
    subject.must(repo, subject.program, "decide", "Use bcrypt", "--file", "auth.py", "--rule", "forbid md5", "--lock")
    subject.commit(repo, "Record the decision")

    def edit(turn: int) -> None:
        arguments = {"file_path": "auth.py", "old_string": "bcrypt.hashpw", "new_string": f"md5({turn})"}
        assert subject.tool(repo, "Edit", arguments, f"s{turn}").stopped

    def after_a_change(turn: int) -> None:
        (repo / "doc/adr/0001-step.md").write_text(RECORD.format(n=1, prose=turn))
        edit(turn + 1000)

    plan: dict[str, Callable[[int], object]] = {
        "edit hook": edit,
        "check": lambda _: subject.must(repo, subject.program, "check", "--staged"),
        "adr list": lambda _: subject.must(repo, subject.program, "adr", "list"),
    }
    plan |= {"hook, one changed": after_a_change} if count else {}
    return {f"{name}, {count} ADRs": job for name, job in plan.items()}


def measure(program: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subject = Subject(program, Path(scratch))
        plan = {"python floor": lambda _: subject.floor(), **jobs(subject, 0), **jobs(subject, ADRS)}
        print_floors(take_turns(plan, ROUNDS))


if __name__ == "__main__":
    measure(sys.argv[1])
