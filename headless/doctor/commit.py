"""Doctor before a commit. Only a failure stops it, and a warning is said once, or people would stop reading."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from decisis.headless.doctor.supply import supply_checks
from decisis.headless.doctor.text import finding_lines
from decisis.insight.doctor.checks import CHECKS, examine
from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, INFO, WARNING, Finding
from decisis.store.blobs import digest
from decisis.store.formats import Newer
from decisis.store.indexer import open_index
from decisis.store.project import Store

# `check` has just judged the change by the locks, named its ADRs and said what it could not evaluate.
_SAID_BY_CHECK = ("locks", "governing-adrs", "guard-failures")
_MOST = 5


def before_commit(store: Store, tell: Callable[[str], None]) -> bool:
    """Whether the commit may go on."""
    supply_checks()
    with suppress(Newer):  # a stale index is the hook's to refresh, and nothing to tell a person about
        open_index(store).db.close()
    report = examine(store, committing=True, only=[name for name in CHECKS if name not in _SAID_BY_CHECK])
    exam, failures, warnings = Exam(store), report.findings(ERROR), report.findings(WARNING)
    told = set(exam.recall("told").get("marks", []))
    exam.keep("told", {"marks": [_mark(*pair) for pair in warnings]})
    news = [pair for pair in warnings if _mark(*pair) not in told]
    fences = [pair for pair in news + report.findings(INFO) if pair[0] == "fence"]
    groups = (fences, [pair for pair in news if pair not in fences], failures)
    lines = [line for group in groups for line in _lines([finding for _, finding in group])]
    if failures:
        lines.append("The commit is stopped until the failures are mended; `decisis doctor --fix` mends what it can.")
    if lines:
        tell("\n".join([f"decisis doctor{f' in {exam.prefix}' if exam.prefix else ''}:", *lines]))
    return not failures


def _mark(check: str, finding: Finding) -> str:
    """Without its numbers, since a count of days or bytes that has moved is no news."""
    return digest(ascii((check, finding.path, [c for c in finding.message if not c.isdigit()])))[:16]


def _lines(findings: list[Finding]) -> list[str]:
    leads = {ERROR: "  failure: ", WARNING: "  warning: ", INFO: "  "}
    lines = [line for finding in findings[:_MOST] for line in finding_lines(finding, leads[finding.severity])]
    return lines + [f"  and {len(findings) - _MOST} more; see `decisis doctor`"] * bool(findings[_MOST:])
