"""Score the guard: record each scenario's decision as prose alone, then attempt its edits.

usage: guard.py PROGRAM CASES.jsonl [--misses]
"""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from subject import Subject


def score(program: str, cases: Path, *, show_misses: bool = False) -> None:
    total: Counter[tuple[str, str]] = Counter()
    stopped: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        subject = Subject(program, Path(scratch))
        for number, line in enumerate(cases.read_text(encoding="utf-8").splitlines()):
            scenario = json.loads(line)
            repo = subject.new_repo(f"repo{number}", scenario["files"])
            with subject.mcp(repo) as mcp:
                mcp.call("record_decision", **{k: v for k, v in scenario["decision"].items() if v})
            for turn, edit in enumerate(scenario["edits"]):
                reply = subject.tool(repo, edit["tool"], edit["input"], session=f"s{turn}")
                total[edit["expect"], edit["kind"]] += 1
                stopped[edit["expect"], edit["kind"]] += reply.stopped
                if show_misses and reply.stopped != (edit["expect"] == "block"):
                    print(f"{edit['id']}: should {edit['expect']}: {edit['why']}")
    for expect, kind in sorted(total):
        print(f"{expect:5} {kind:17} stopped {stopped[expect, kind]:2} of {total[expect, kind]:2}")
    caught, bad, wronged, good = (
        sum(n for (label, _), n in counts.items() if label == expect)
        for expect in ("block", "pass")
        for counts in (stopped, total)
    )
    print(f"stopped {caught}/{bad} violations and {wronged}/{good} harmless edits")


if __name__ == "__main__":
    score(sys.argv[1], Path(sys.argv[2]), show_misses="--misses" in sys.argv)
