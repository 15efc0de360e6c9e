"""One change, judged by the locks, modes and fixes of its base."""

import contextlib
import os
from collections.abc import Iterator

from decisis.guard.edit import Edit
from decisis.guard.finding import Finding
from decisis.guard.verdicts import Attempt, decide
from decisis.insight.check import people
from decisis.insight.check.adrs import governing
from decisis.insight.check.bench import ENGINE_OFF, Bench, open_bench
from decisis.insight.check.changes import DISK, INDEX, Changed, changed_files
from decisis.insight.check.git import answer, commit_id, fork_point, is_shallow, merge_base
from decisis.insight.check.memory import Memory
from decisis.insight.check.report import Report
from decisis.insight.check.trailers import Waiver, trailers_in
from decisis.store.errors import Invalid
from decisis.store.files import read_exact
from decisis.store.git import git_prefix
from decisis.store.inbox import Inbox
from decisis.store.ledger import Actor
from decisis.store.project import Store, find_checkout, find_store, require_store
from decisis.store.readable import refusals
from decisis.store.settings import engine_on

Judged = list[tuple[Edit, list[Finding]]]


def project_at(folder: str, base: str | None) -> Store:
    """The project around a folder, even if the change under check deletes its memory."""
    found, checkout = find_store(folder), find_checkout(os.path.realpath(folder))
    if not found and checkout:
        revision = commit_id(checkout, "HEAD") if base is None else merge_base(checkout, base)
        found = next((store for store in (Store(folder), Store(checkout)) if Memory(store, revision).present), None)
    return found or require_store(folder)


def check_staged(store: Store, actor: Actor | None) -> Report:
    """What the next commit would hold. With an actor, each violation waits in the Inbox as theirs."""
    report = Report("staged", git_prefix(store), commit_id(_checkout(store), "HEAD"))
    with _bench(store, report, INDEX) as (bench, files):
        _uncommitted(bench, report, INDEX, files, actor)
        carried = {(waiver.source, waiver.path, waiver.rule) for waiver in report.waivers}
        earlier = _released_on_this_branch(store, bench.memory, report.base) if report.base else []
        report.waivers += [waiver for waiver in earlier if (waiver.source, waiver.path, waiver.rule) not in carried]
    return report


def check_working(store: Store) -> Report:
    """The files on disk, untracked ones too, and what is staged."""
    report = Report("working", git_prefix(store), commit_id(_checkout(store), "HEAD"))
    with _bench(store, report, DISK) as (bench, files):
        _uncommitted(bench, report, DISK, files, None)
        on_disk = {(result.source, result.rule, result.path): result for result in report.results}
        staged = Report("staged", report.prefix, report.base)
        _uncommitted(bench, staged, INDEX, changed_files(store, report.base, INDEX), None)
        report.results += [r for r in staged.results if (r.source, r.rule, r.path) not in on_disk]
    return report


def check_branch(store: Store, name: str) -> Report:
    """The commits from the merge base with `name` to HEAD. Only trailers waive, so every clone gets one answer."""
    checkout = _checkout(store)
    report = Report("base", git_prefix(store), merge_base(checkout, name))
    waivers, report.notes = trailers_in(checkout, "HEAD", f"^{commit_id(checkout, name)}")
    report.waivers = [waiver for waiver in waivers if waiver.path.startswith(report.prefix)]
    with _bench(store, report, "HEAD") as (bench, files):
        edits = bench.edits(files)
        origins = {edit.moved_to: edit.path for edit in edits}
        for finding in _flat(bench.judge(edits)):
            paths = [report.prefix + path for path in (finding.path, origins.get(finding.path)) if path]
            found = (w for w in waivers for path in paths if w.covers(finding.source, path, finding.rule))
            waiver = next(found, None)
            report.add(finding, "waived" if waiver else bench.outcome(finding), waiver)
    if answer(checkout, "status", "--porcelain", "--untracked-files=no", "--", f":(literal){report.prefix}."):
        report.notes.append("Uncommitted changes were left out; `decisis check` judges those.")
    if is_shallow(checkout):
        report.notes.append("This clone is shallow, so fixes older than its history are not known.")
    return report


@contextlib.contextmanager
def _bench(store: Store, report: Report, tip: str) -> Iterator[tuple[Bench, list[Changed]]]:
    base = Memory(store, report.base)
    later = Memory(store, tip)
    adrs = later.adrs
    if base.present:
        report.loosened = base.loosened_in(later)
    elif tip == "HEAD" and later.present:
        report.notes.append("The memory arrives with this change, so its locks bind from the next one.")
    else:
        disk = later if tip == DISK else Memory(store, DISK)
        report.loosened = [item for item in base.loosened_in(later) if item.source]
        base, later, adrs = base.with_log_of(disk), disk, disk.adrs
    # Were the base's faults errors too, the change that mends them could never pass.
    report.errors += refusals(store) + later.problems
    if not later.problems:
        report.notes += [f"Not evaluated at the base, and gone after this change: {text}" for text in base.problems]
    if not engine_on():
        report.notes.append(ENGINE_OFF)
    with open_bench(store, base, report.errors) as bench:
        files = changed_files(store, report.base, tip)
        report.governing = governing(store, adrs, files)
        bench.learn(report.base, is_head=tip != "HEAD")
        yield bench, files
    report.errors = list(dict.fromkeys(report.errors))


def _uncommitted(bench: Bench, report: Report, tip: str, files: list[Changed], actor: Actor | None) -> None:
    store = bench.store
    edits = bench.edits(files)
    if not (judged := bench.judge(edits)):
        return
    findings, inbox = _flat(judged), Inbox(store)
    reasons = people.released(bench, edits, findings)
    reasons |= {f: "a person called it a false alarm" for f in findings if [f.source, f.path] in inbox.muted}
    merged = _merged_in(bench, report.base, tip, findings)
    left = [(edit, rest) for edit, found in judged if (rest := [f for f in found if f not in {*reasons, *merged}])]
    if actor:
        waivers = decide(store, bench.settings, Attempt(actor, "commit"), left).waivers
    else:
        waivers = [(name, f) for f in _flat(left) if (name := people.inbox_waiver(inbox, f))]
    inbox = Inbox(store)
    reasons |= {finding: people.reason_of(inbox, name) for name, finding in waivers}
    for finding in findings:
        if finding in merged:
            report.add(finding, "warn")
        elif finding in reasons:
            report.add(finding, "waived", people.as_waiver(store, finding, reasons[finding]))
        else:
            report.add(finding, bench.outcome(finding))
    report.waivers = list(dict.fromkeys(result.waiver for result in report.results if result.waiver))
    if merged:
        report.notes.append("What the merged branch had already committed only warns here.")


def _released_on_this_branch(store: Store, memory: Memory, head: str) -> list[Waiver]:
    """Waivers for locks whose loosening is committed already, but which still bind at the branch's base."""
    fork = fork_point(_checkout(store))
    if fork in ("", head) or not (earlier := Memory(store, fork)).loosened_in(memory):
        return []
    with open_bench(store, earlier, []) as bench:
        edits = bench.edits(changed_files(store, head, INDEX))
        reasons = people.released(bench, edits, _flat(bench.judge(edits)))
    return list(dict.fromkeys(people.as_waiver(store, finding, reason) for finding, reason in reasons.items()))


def _merged_in(bench: Bench, head: str, tip: str, findings: list[Finding]) -> list[Finding]:
    """During a merge, the findings that the other side committed and that the resolution does not add to."""
    store = bench.store

    def broken(base: str, end: str) -> set[tuple[str, str, str]]:
        found = _flat(bench.judge(bench.edits(changed_files(store, base, end))))
        return {(finding.source, finding.rule, finding.path) for finding in found}

    theirs: set[tuple[str, str, str]] = set()
    for other in (read_exact(os.path.join(store.git_dir or "", "MERGE_HEAD")) or "").split():
        theirs |= broken(answer(_checkout(store), "merge-base", head, other), other) - broken(other, tip)
    return [finding for finding in findings if (finding.source, finding.rule, finding.path) in theirs]


def _flat(judged: Judged) -> list[Finding]:
    return [finding for _, findings in judged for finding in findings]


def _checkout(store: Store) -> str:
    if not store.checkout:
        raise Invalid(f"{store.root} is in no git repository, so it has no change to check; use `decisis check --all`.")
    return store.checkout
