"""What `scale.py` times: the jobs of `speed.py`, and the cases in which a larger store could cost more."""

from __future__ import annotations

import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import speed
from subject import Json, Mcp, Subject

COMMON = "babade babafi babago"  # the three commonest words of `speed.prose`
COMMAND = {"command": "python tool.py"}
LOCK = "LIMIT_7 stays at 7"


@dataclass(frozen=True)
class Job:
    """`run` checks its answer. `level` jobs must cost about the same at any size; `served` ones ask the server."""

    run: Callable[[int], object]
    prepare: Callable[[int], object] = lambda _: None
    level: bool = True
    served: bool = False


class Plan:
    """One program's jobs on one store."""

    def __init__(self, subject: Subject, repo: Path, mcp: Mcp) -> None:
        self.subject, self.repo, self.mcp = subject, repo, mcp
        basic = speed.jobs(subject, repo, mcp)
        self.jobs = {name: Job(basic[name]) for name in ("edit hook", "prompt hook")}
        self.jobs |= {name: Job(basic[name], served=True) for name in ("search", "record")}
        self.jobs |= {name: Job(basic[name], level=False) for name in ("python floor", "start to brief")}
        if not subject.is_peer:
            self.jobs |= self._hooks() | self._lookups() | self._writes()
            self.jobs["edit hook after a pull"] = Job(basic["edit hook"], self._pull, level=False)
            self.jobs["edit hook, no index"] = Job(basic["edit hook"], self._drop_index, level=False)
            self.jobs["prompt hook, no index"] = Job(
                lambda turn: basic["prompt hook"](-turn - 1), self._drop_index, level=False
            )
        self.jobs["full index rebuild"] = Job(self._search_command, self._drop_index, level=False)

    def _hooks(self) -> dict[str, Job]:
        def hook(session: str, event: str, expected: str = "", **fields: object) -> Callable[[int], None]:
            def run(turn: int) -> None:
                reply = self.subject.hook(self.repo, event, f"{session}{turn}", **fields)
                assert not reply.stopped and "not check" not in reply.text and "not evaluated" not in reply.text
                assert expected in reply.text, f"{expected!r} was not told"

            return run

        def edit(number: int) -> Json:
            path, line = self.repo / f"app/part{number}.py", f"LIMIT_{number} = {number}"
            change = {"file_path": str(path), "old_string": line, "new_string": f"{line}\nSTEP = 1"}
            return {"tool_name": "Edit", "tool_input": change}

        shell = {"tool_name": "Bash", "tool_input": COMMAND}
        return {
            "session start": Job(hook("start", "SessionStart", "Not shown", source="startup")),
            "prompt, common words": Job(hook("common", "UserPromptSubmit", prompt=f"change {COMMON}")),
            "edit, many locks": Job(hook("locks", "PreToolUse", "app/part10.py", **edit(10))),
            "edit, much guidance": Job(hook("guide", "PreToolUse", "app/part11.py", **edit(11))),
            "after an edit": Job(hook("edit", "PostToolUse", **edit(11)), hook("edit", "PreToolUse", **edit(11))),
            "before a command": Job(hook("before", "PreToolUse", **shell)),
            "after a command": Job(hook("after", "PostToolUse", **shell), hook("after", "PreToolUse", **shell)),
            "stop": Job(hook("stop", "Stop"), hook("stop", "PreToolUse", **shell)),
        }

    def _lookups(self) -> dict[str, Job]:
        def search(query: str, expected: str) -> Job:
            def run(_: int) -> None:
                assert expected in json.dumps(self.mcp.call("search_decisions", query=query)["results"]), "missed"

            return Job(run, served=True)

        return {
            "search, common words": search(COMMON, COMMON.split()[2]),
            "search, a typo": search("pasword hashign", "bcrypt"),
            "search command": Job(self._search_command),
        }

    def _writes(self) -> dict[str, Job]:
        def served(turn: int) -> None:
            text = f"{LOCK} for {COMMON} {speed.prose(random.Random(turn), 3)}"
            assert self.mcp.call("record_decision", decision=text, file_path="app/part7.py", do_not_revert=True)[
                "decision_id"
            ]

        def command(turn: int) -> None:
            words = ("decide", f"{LOCK} in case {turn}", "--file", "app/part7.py", "--lock", "--json")
            assert "LIMIT_7 == 7" in self.subject.must(self.repo, self.subject.program, *words), "no rule was stored"

        return {"record a lock": Job(served, served=True), "record command": Job(command)}

    def _search_command(self, _: int) -> None:
        assert "bcrypt" in self.subject.must(self.repo, self.subject.program, "search", "password hashing"), "missed"

    def _pull(self, turn: int) -> None:
        """Twenty decisions from elsewhere, ahead of the last lines, as a rebase leaves them."""
        log, rng = self.repo / ".codevira/decisions.jsonl", random.Random(turn)
        *rows, last = log.read_text(encoding="utf-8").splitlines(keepends=True)
        pulled = [
            {"id": f"DPULL{turn:02}{n:02}", "ts": "2026-12-02", "decision": speed.prose(rng, 12)} for n in range(20)
        ]
        log.write_text("".join([*rows, *(f"{json.dumps(row)}\n" for row in pulled), last]), encoding="utf-8")

    def _drop_index(self, _: int) -> None:
        for path in (self.repo / ".codevira-cache").glob("fts5.sqlite*" if self.subject.is_peer else "decisions-*"):
            path.unlink()
