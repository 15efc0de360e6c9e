"""Today's code against every lock."""

import os

from decisis.guard.finding import Breach, Finding
from decisis.guard.locks import applies
from decisis.guard.rules.rule import parse_rule
from decisis.insight.check.bench import ENGINE_OFF, Bench, open_bench
from decisis.insight.check.changes import BINARY, DISK, from_disk, obstacle
from decisis.insight.check.git import blobs, commit_id
from decisis.insight.check.memory import Memory
from decisis.insight.check.report import Report
from decisis.insight.check.trailers import trailers_in
from decisis.insight.rules import RuleStatus, rule_status
from decisis.store import scope
from decisis.store.blobs import get_blob
from decisis.store.decision import Decision
from decisis.store.git import git_prefix, text_of
from decisis.store.ledger import read_events
from decisis.store.project import Store
from decisis.store.settings import engine_on
from decisis.store.tree import WorkTree

_MUST_BE_THERE = ("keep", "pin", "value")


def check_all(store: Store) -> Report:
    memory = Memory(store, DISK)
    report = Report("all", git_prefix(store), errors=list(memory.problems))
    with open_bench(store, memory, report.errors) as bench:
        locks = [lock for lock in map(bench.with_rules, bench.locks) if lock.rules]
        unread = _unread(bench, locks)
        statuses = [(lock, status) for lock in locks for status in rule_status(store, lock) if not status.error]
        report.errors += [
            f"{lock.id} was not evaluated. {problem}"
            for lock in locks
            for problem in filter(None, map(scope.past_limit, lock.paths))
        ]
        report.errors += [
            f"{name} was not evaluated against '{status.rule}' of {lock.id}: it took too long; except it from the rule."
            for lock, status in statuses
            for name in status.skipped
        ]
        findings = [
            finding
            for lock, status in statuses
            for finding in _broken(lock, status) + _gone(store, lock, status, unread)
            if bench.owns(finding.path)
        ]
    waived = _waived_here(store, findings) | _waived_in_history(store, findings)
    for finding in findings:
        if finding not in waived:
            report.add(finding, bench.outcome(finding))
    if waived:
        report.notes.append(f"Places that a person waived were left out: {len(waived)}.")
    if not engine_on():
        report.notes.append(ENGINE_OFF)
    return report


def _unread(bench: Bench, locks: list[Decision]) -> set[str]:
    """The governed files that `rule_status` passes over."""
    store, tree = bench.store, WorkTree(bench.store)
    patterns = {pattern for lock in locks for pattern in lock.patterns(store.root)}
    names = {name for pattern in patterns for name in tree.names(pattern) if tree.read(name) is None}
    for name in sorted(names):
        if not os.path.islink(store.absolute(name)) and bench.owns(name):
            bench.unread([name], obstacle(from_disk(store, name)) or BINARY)
    return names


def _broken(lock: Decision, status: RuleStatus) -> list[Finding]:
    return [
        Finding("lock", lock.id, status.rule, place.path, Breach(place.line, place.code, "goes against the rule"), lock)
        for place in status.breaks
    ]


def _gone(store: Store, lock: Decision, status: RuleStatus, unread: set[str]) -> list[Finding]:
    """A rule that asks for something to be there, where none of the files that its decision names has it."""
    rule = parse_rule(status.rule)
    if rule.kind not in _MUST_BE_THERE or rule.op == "!=" or status.holds or status.breaks or status.skipped:
        return []
    named = [
        path
        for path in lock.patterns(store.root)
        if os.path.isfile(store.absolute(path)) or not (scope.is_glob(path) or os.path.isdir(store.absolute(path)))
        if applies(rule, lock, path, store.root)
    ]
    if not named or unread.intersection(named):
        return []
    why = f"no longer has {rule.subject}" if os.path.exists(store.absolute(named[0])) else "is gone"
    return [Finding("lock", lock.id, status.rule, named[0], Breach(0, "", why), lock)]


def _waived_here(store: Store, findings: list[Finding]) -> set[Finding]:
    """By this machine's ledger, which knows the lines of the allowed edit even before they are committed."""
    events = list(read_events(store, ("verdict", "settled", "waiver-used"))) if findings else []
    by_id = {event["id"]: event for event in events}
    uses = {event["data"]["waiver"]: event["data"] for event in events if event["kind"] == "waiver-used"}
    undone = {event["cause"] for event in events if event["data"].get("reopens")}
    waived = set()
    for event in (event for event in events if event["id"] not in undone):
        data = event["data"]
        used = data.get("used") or uses.get(event["id"])
        if not (event["kind"] == "settled" and event.get("person") and data.get("waived") and used):
            continue
        lines = _lines(get_blob(store, by_id.get(event["cause"], {}).get("content")).get("after") or "")
        named = [f for f in findings if f.path == data["path"] and [f.source, f.rule] in data["waived"]]
        waived |= {f for f in named if f.mark in used["marks"] or _bare(f.breach.code) in lines}
    return waived


def _waived_in_history(store: Store, findings: list[Finding]) -> set[Finding]:
    """A trailer excuses the lines that the file had in the trailer's own commit, and no later ones."""
    if not (findings and store.checkout and commit_id(store.checkout, "HEAD")):
        return set()
    prefix = git_prefix(store)
    pairs = [
        (finding, f"{waiver.commit}:{waiver.path}")
        for waiver in trailers_in(store.checkout, "HEAD")[0]
        for finding in findings
        if waiver.covers(finding.source, prefix + finding.path, finding.rule)
    ]
    files = {name: _lines(text_of(data)) for name, data in blobs(store.checkout, [name for _, name in pairs]).items()}
    return {finding for finding, name in pairs if _bare(finding.breach.code) in files.get(name, {""})}


def _lines(text: str) -> set[str]:
    """With the empty line, which is the code of a finding about something that is gone."""
    return {"", *map(_bare, text.split("\n"))}


def _bare(code: str) -> str:
    return "".join(filter(str.isalnum, code))
