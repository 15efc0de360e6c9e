"""What a check finds, and the report of all checks. Doctor runs at each commit, so these are plain classes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from decisis.store.ledger import Actor
from decisis.store.redact import redact

FORMAT = 1
ERROR, WARNING, INFO = "error", "warning", "info"
FAILURE, PASS, NOT_EVALUATED = "failure", "pass", "not-evaluated"


class NotEvaluated(Exception):
    """Raised by a check, with the reason why it cannot say."""


class Fix:
    """`command` is what a person would type. With `apply`, decisis can do it too, and `effect` says what changes.

    `--fix` applies only the safe ones, which take no judgement and loosen nothing.
    """

    def __init__(
        self, command: str, effect: str = "", apply: Callable[[Actor], object] | None = None, *, safe: bool = False
    ) -> None:
        self.command = command
        self.effect = effect
        self.apply = apply
        self.safe = safe


class Finding:
    """`path` is project-relative where it can be. `record` is a kind, such as "decision", and the record's id."""

    def __init__(
        self,
        severity: str,
        message: str,
        path: str = "",
        line: int = 0,
        fix: Fix | None = None,
        *,
        record: tuple[str, str] | None = None,
        ranges: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.severity = severity
        self.message = message and redact(message)
        self.path = path
        self.line = line
        self.fix = fix or (Fix(edit_command(path, line)) if path and severity != INFO else None)
        self.record = record
        self.ranges = ranges

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    def as_data(self, check: str) -> dict[str, Any]:
        optional = {
            "path": self.path,
            "line": self.line,
            "ranges": [{"start": first, "end": last} for first, last in self.ranges],
            "fix": self.fix and self.fix.command,
        }
        data = {"severity": self.severity, "check": check, "message": self.message}
        return {**data, **{k: v for k, v in optional.items() if v}, "fixable": bool(self.fix and self.fix.safe)}


# Yielded by a check that has started processes, so that the other checks run while those do.
PAUSE = Finding(INFO, "")


class Result:
    """`reason` says why the check, or the rest of it, was not evaluated."""

    def __init__(self, check: str, title: str) -> None:
        self.check = check
        self.title = title
        self.findings: list[Finding] = []
        self.reason = ""

    @property
    def outcome(self) -> str:
        severities = {finding.severity for finding in self.findings}
        if ERROR in severities:
            return FAILURE
        return WARNING if WARNING in severities else NOT_EVALUATED if self.reason else PASS

    def as_data(self) -> dict[str, Any]:
        data = {"id": self.check, "status": NOT_EVALUATED if self.reason else "evaluated", "result": self.outcome}
        fix = next((finding.fix.command for finding in self.findings if finding.fix), "")
        return {**data, "title": self.title, **{k: v for k, v in (("reason", self.reason), ("fix", fix)) if v}}


class Report:
    def __init__(self, root: str, results: list[Result]) -> None:
        self.root = root
        self.results = results

    def findings(self, *severities: str) -> list[tuple[str, Finding]]:
        """Each with its check's id, in the order of the severities given."""
        every = [(result.check, finding) for result in self.results for finding in result.findings]
        return [pair for severity in severities for pair in every if pair[1].severity == severity]

    @property
    def exit_code(self) -> int:
        return 2 if self.findings(ERROR) else 1 if self.findings(WARNING) else 0

    def as_data(self) -> dict[str, Any]:
        """Persist OS's shape, with further keys."""
        counts = {"errors": ERROR, "warnings": WARNING, "info": INFO}
        return {
            "schemaVersion": "persist.doctor.v1",
            "format": FORMAT,
            "root": self.root,
            "status": ("passed", "warnings", "failed")[self.exit_code],
            "exitCode": self.exit_code,
            "summary": {name: len(self.findings(severity)) for name, severity in counts.items()},
            "findings": [finding.as_data(check) for check, finding in self.findings(ERROR, WARNING, INFO)],
            "checks": [result.as_data() for result in self.results],
        }


def edit_command(path: str, line: int = 0) -> str:
    return f"$EDITOR {f'+{line} ' if line else ''}{word(path)}"


def word(text: str) -> str:
    """Stored text as one word of a command that a person may paste."""
    import shlex

    return shlex.quote(f"./{text}" if text.startswith(("-", "+")) else text)
