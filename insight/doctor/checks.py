"""Every check, and running them so that one that breaks never hides the others."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable, Iterator

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, PAUSE, WARNING, Finding, Fix, NotEvaluated, Report, Result
from decisis.store.errors import DecisisError, explained
from decisis.store.formats import Newer, is_refusal
from decisis.store.ledger import Actor
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.readable import refusals

Check = Callable[[Exam], Iterable[Finding]]

# Each id, what holds when it passes, and the module here whose function of that name checks it.
CHECKS = {
    "project": ("The project and its memory are found", "memory"),
    "config": ("The settings are valid", "memory"),
    "log": ("Every line of the decision log loads", "memory"),
    "index": ("The index matches the memory", "memory"),
    "agents-md": ("AGENTS.md lists today's decisions", "memory"),
    "ignored-files": ("Git ignores no memory that is meant for it", "reach"),
    "context-budget": ("What agents always load is under 24 KB", "reach"),
    "clients": ("Each client's hooks and MCP entry are present and trusted", ""),
    "enforcement": ("The installed hooks stop a trial violation", ""),
    "guard-failures": ("The guard has recorded no failure", "record"),
    "hooks-active": ("Git's hooks reach decisis", ""),
    "hook-drift": ("Git's hooks match the settings", ""),
    "locks": ("Today's code keeps every lock", "locks"),
    "lock-review": ("Every lock was reviewed within 180 days", "locks"),
    "ledger": ("The ledger's chain holds", "chain"),
    "evidence": ("Tests passed after the last session's changes", "record"),
    "roadmap": ("Finished phases have test evidence", "record"),
    "required-files": ("The required documents are there", "documents"),
    "syntax": ("Every ADR, fence, card and lesson loads", "notes"),
    "memory-integrity": ("Documents are whole, and their links lead somewhere", "documents"),
    "standards": ("ADRs and finished features give their reasons", "standards"),
    "content": ("The documents are filled in", "content"),
    "conventions": ("The canonical primitives are named", "content"),
    "adr-numbers": ("No two ADRs share a number", "adrs"),
    "duplicate-titles": ("No two ADRs share a title", "adrs"),
    "drift": ("Plans cite accepted ADRs", "citations"),
    "superseded": ("No note cites a superseded ADR", "citations"),
    "code-references": ("The code that documents name exists", "citations"),
    "staleness": ("Documents are as recent as the code they name", "citations"),
    "context-cards": ("Context cards match the code", "notes"),
    "retired-skills": ("No retired skill is left", "documents"),
    "governing-adrs": ("The ADRs that govern the change are named", "adrs"),
    "fence": ("Fences are in place, and odd changes have a reason", "notes"),
}
# The checks without a module need the layer above this one, which hands them over as the program starts.
_supplied: dict[str, Check] = {}
_ROUNDS = 2


def supply(checks: dict[str, Check]) -> None:
    _supplied.update(checks)


def examine(
    store: Store, progress: Progress = lambda _: None, *, committing: bool = False, only: Iterable[str] = CHECKS
) -> Report:
    results = {name: Result(name, CHECKS[name][0]) for name in only}
    exam = Exam(store, progress, committing=committing)
    runs = [_run(exam, result) for result in results.values()]
    with exam.closing:
        if refusal := _refusal(exam):
            return _halted(store.root, _too_new(exam, refusal), "A newer decisis wrote this memory.")
        for number, (name, run) in enumerate(zip(results, runs, strict=True), 1):
            progress(f"Checking {number} of {len(results)}: {name}")
            next(run, None)
        for run in runs:
            list(run)
    report = Report(store.root, list(results.values()))
    if len(results) == len(CHECKS) and (count := len(report.findings(ERROR, WARNING))) != last_count(store):
        exam.keep("last", {"attention": count})
    return report


def unbound(folder: str) -> Report:
    """The report on a folder that has no memory."""
    finding = Finding(ERROR, f"{folder} has no decisis memory.", fix=Fix("decisis init"))
    return _halted(folder, finding, "There is no memory to check.")


def _halted(folder: str, finding: Finding, reason: str) -> Report:
    results = [Result(name, title) for name, (title, _) in CHECKS.items()]
    results[0].findings.append(finding)
    for result in results[1:]:
        result.reason = reason
    return Report(folder, results)


def _refusal(exam: Exam) -> str:
    try:
        return next(filter(is_refusal, [*refusals(exam.store), *exam.index.problems]), "")
    except Newer as error:
        return str(error)
    except Exception:  # noqa: BLE001 - the checks will meet the same fault, and report it
        return ""


def _too_new(exam: Exam, refusal: str) -> Finding:
    """It stops no commit, since a teammate's upgrade is no fault of the change."""
    path = exam.in_memory("decisis.toml") if "decisis.toml" in refusal else ""
    return Finding(WARNING if exam.committing else ERROR, refusal, path, fix=Fix("pipx upgrade decisis"))


def last_count(store: Store) -> int:
    """The failures and warnings of the last run, without running anything."""
    return int(Exam(store).recall("last").get("attention", 0))


def count_file(store: Store) -> str:
    """It changes only when that count does."""
    return Exam(store).kept_at("last")


def repair(store: Store, actor: Actor, progress: Progress = lambda _: None) -> tuple[Report, list[str], list[str]]:
    """Apply the safe fixes. Return the report after them, what was done, and what went wrong."""
    report = examine(store, progress)
    tried: dict[str, str] = {}  # by effect, with the error if there was one
    # One fix can call for another: a mended log leaves the index stale.
    for _ in range(_ROUNDS):
        if not (fixes := [fix for effect, fix in _safe_fixes(report).items() if not tried.get(effect)]):
            break
        for fix in fixes:
            progress(fix.effect)
            tried[fix.effect] = _applied(fix, actor)
        report = examine(store, progress)
    left = _safe_fixes(report)
    failed = [
        f"{effect} {tried[effect] or 'It was tried, and the finding stands.'}" for effect in tried if effect in left
    ]
    return report, [effect for effect in tried if effect not in left], failed


def _safe_fixes(report: Report) -> dict[str, Fix]:
    return {own.fix.effect: own.fix for _, own in report.findings(ERROR, WARNING) if own.fix and own.fix.safe}


def _applied(fix: Fix, actor: Actor) -> str:
    try:
        if fix.apply:
            fix.apply(actor)
    except (DecisisError, OSError) as error:
        return explained(error)
    return ""


def _run(exam: Exam, result: Result) -> Iterator[None]:
    """It pauses where the check does."""
    try:
        for finding in _check(result.check)(exam):
            if finding is PAUSE:
                yield
            else:
                result.findings.append(finding)
    except NotEvaluated as reason:
        result.reason = str(reason)
    except Newer as error:
        result.findings.append(_too_new(exam, str(error)))
        result.reason = str(error)
    except Exception as error:  # noqa: BLE001 - the other checks must still be heard
        cause = explained(error) if isinstance(error, DecisisError | OSError) else f"{type(error).__name__}: {error}"
        broke = Finding(WARNING, f"This check broke off: {cause}", fix=Fix("decisis clean && decisis doctor"))
        result.findings.append(broke)
        result.reason = broke.message


def _check(name: str) -> Check:
    if module := CHECKS[name][1]:
        check: Check = getattr(importlib.import_module(f"{__package__}.{module}"), name.replace("-", "_"))
        return check
    if name not in _supplied:
        raise NotEvaluated("Only the decisis program can check this; run `decisis doctor`.")
    return _supplied[name]
