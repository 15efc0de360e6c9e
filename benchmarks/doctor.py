"""Time doctor on a repository of 1,000 files with a team's memory, as multiples of the Python floor.

usage: doctor.py PROGRAM [FOLDER]

With FOLDER, the repository is built there and kept.
"""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from hook import PYTHON
from subject import Samples, Subject, print_floors, timed

ROUNDS = 15
FILES, DECISIONS, LOCKS, ADRS, FENCES, CARDS, EDITS = 1000, 200, 20, 30, 20, 10, 100
CLIENTS = ("claude-code", "codex", "gemini")
ADR = """# ADR-{n:04}: Keep package {n} apart

## Status

Accepted

## Context

`{path}` once reached into every other package.

## Decision

Package {n} talks to the others through events.

## Applies To

- `app/p{n}/**`

## Alternatives Considered

- Direct calls.

## Consequences

One more hop.

## Related Documents
"""
CARD = (
    "# Area {n}\n\n## Answers\n\n- Change area {n}\n\n## Start Here\n\n- `{path}`\n\n## Applies To\n\n- `app/p{n}/**`\n"
)


def module(n: int) -> str:
    return f"app/p{n % 50}/m{n}.py"


def build(subject: Subject) -> Path:
    code = "".join(PYTHON.format(n=n) for n in range(10))
    repo = subject.new_repo("repo", {module(n): code for n in range(FILES)})
    notes = {f"docs/adrs/ADR-{n:04}-package-{n}.md": ADR.format(n=n, path=module(n)) for n in range(1, ADRS + 1)}
    notes |= {f"docs/context/area-{n}.md": CARD.format(n=n, path=module(n)) for n in range(CARDS)}
    notes["docs/60-engineering/FENCES.md"] = "".join(f"## `{module(n)}`\n\nWhy: It is slow.\n\n" for n in range(FENCES))
    for name, text in notes.items():
        (repo / name).parent.mkdir(exist_ok=True)
        (repo / name).write_text(text, encoding="utf-8")
    records = [{"decision": f"Choice {n} holds", "file_path": module(n)} for n in range(DECISIONS)]
    records += [{**own, "do_not_revert": True, "rules": ["keep log.debug"]} for own in records[: LOCKS - 1]]
    records.append({"decision": "No pickle anywhere", "do_not_revert": True, "rules": ["forbid pickle"]})
    lines = (json.dumps({"id": f"D{n:09}", **own}) + "\n" for n, own in enumerate(records))
    (repo / ".codevira/decisions.jsonl").write_text("".join(lines), encoding="utf-8")
    subject.must(repo, subject.program, "sync")
    subject.must(repo, subject.program, "setup", "-y", *(f"--client={client}" for client in CLIENTS))
    for turn in range(EDITS):
        edit(subject, repo, turn)
    subject.commit(repo, "Record the memory")
    return repo


def edit(subject: Subject, repo: Path, turn: int) -> None:
    """As an agent does it, so that the ledger grows."""
    path = repo / module(turn % FILES)
    arguments = {"file_path": module(turn % FILES), "content": f"{path.read_text(encoding='utf-8')}X{turn} = 1\n"}
    subject.tool(repo, "Write", arguments, f"s{turn // 10}")
    path.write_text(arguments["content"], encoding="utf-8")
    subject.tool(repo, "Write", arguments, f"s{turn // 10}", "PostToolUse")


def measure(subject: Subject) -> None:
    repo = build(subject)

    def doctor() -> None:
        report = json.loads(subject.run(repo, subject.program, "doctor", "--json").stdout)
        unfinished = [own for own in report["checks"] if own["status"] != "evaluated" and own["id"] != "index"]
        assert report["exitCode"] < 2 and not unfinished, report

    def stage(turn: int) -> None:
        for step in range(3):
            edit(subject, repo, EDITS + 3 * turn + step)
        subject.must(repo, "git", "add", "-A")

    plan: dict[str, tuple[Callable[[int], object], Callable[[], object]]] = {
        "python floor": (int, subject.floor),
        "three files staged": (stage, doctor),
        "after a commit": (lambda _: subject.commit(repo, "Work"), doctor),
        "nothing changed": (int, doctor),
        "first run": (lambda _: shutil.rmtree(repo / ".codevira-cache/doctor"), doctor),
    }
    samples: Samples = {name: [] for name in plan}
    for turn in range(ROUNDS + 1):
        for name, (prepare, job) in plan.items():
            prepare(turn)
            samples[name].append(timed(job))
    print_floors({name: times[1:] for name, times in samples.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Subject(sys.argv[1], Path(sys.argv[2] if sys.argv[2:] else scratch)))
