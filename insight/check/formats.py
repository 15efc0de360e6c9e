"""A report for a person, a script, a code-scanning service or a GitHub workflow."""

import json
import os
from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from decisis.insight.check.report import Governing, Loosening, Report, Result
from decisis.insight.check.trailers import Waiver
from decisis.store.words import printable, shorten, some

FORMAT = 1
_LOOSENED = "loosened-lock"
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_text(report: Report) -> str:
    """Without the errors, which belong on standard error."""
    parts = [
        "\n  ".join([f"{_place(result)}: {_label(result)}: {_heading(result)}", *_details(report, result)])
        for result in report.results
    ]
    parts += [f"loosened: {_loosened(item)}" for item in report.loosened]
    parts += [_governs(item) for item in report.governing]
    if report.scope == "base":
        parts += [_carried(waiver) for waiver in report.waivers]
    parts += [f"note: {note}" for note in report.notes]
    parts.append(summary(report))
    if report.scope == "staged" and report.count("block"):
        parts.append("Keep to the rule, or have a person settle it with `decisis triage`, then commit again.")
    return "\n".join(parts)


def summary(report: Report) -> str:
    counts = {
        "violation": report.count("block"),
        "warning": report.count("warn"),
        "waiver": report.count("waived"),
        "loosening": len(report.loosened),
        "error": len(report.errors),
    }
    listed = ", ".join(f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count)
    verdict = ("Passed", "Failed", "Not fully evaluated")[report.status]
    return f"{verdict}: {listed or 'no rule is broken'}."


def as_json(report: Report) -> str:
    data = {"v": FORMAT, "status": ("clean", "violation", "error")[report.status], **asdict(report)}
    data["waivers"] = [{**asdict(waiver), "trailer": waiver.trailer} for waiver in report.waivers]
    return json.dumps(data, indent=2)


def as_github(report: Report) -> str:
    lines = []
    for result in report.results:
        level = {"block": "error", "warn": "warning", "waived": "notice"}[result.outcome]
        place = {"file": report.prefix + result.path, **({"line": str(result.line)} if result.line else {})}
        lines.append(_annotation(level, "\n".join(_details(report, result)), **place, title=_heading(result)))
    for item in report.loosened:
        file = f"{report.prefix}{item.path}"
        lines.append(_annotation("warning", _loosened(item), file=file, title="A lock is loosened"))
    for adr in report.governing:
        lines.append(_annotation("notice", _governs(adr), file=report.prefix + adr.paths[0], title=adr.source))
    lines += [_annotation("notice", _carried(waiver), title="Waiver") for waiver in report.waivers]
    lines += [_annotation("error", error, title="Not evaluated") for error in report.errors]
    lines += [_annotation("notice", note, title="decisis") for note in report.notes]
    return "\n".join([*lines, summary(report)])


def as_sarif(report: Report) -> str:
    rules = {result.source: result.decision or result.rule for result in report.results}
    results = [_sarif_result(report, result) for result in report.results]
    for item in report.loosened:
        rules[_LOOSENED] = "The change loosens a lock"
        place = _location(f"{report.prefix}{item.path}", 1)
        results.append({"ruleId": _LOOSENED, "level": "note", "message": _message(_loosened(item)), "locations": place})
    described = [{"id": name, "shortDescription": {"text": shorten(text, 300)}} for name, text in rules.items()]
    notices = [("error", text) for text in report.errors] + [("note", text) for text in report.notes]
    notices += [("note", _governs(adr)) for adr in report.governing]
    invocation = {
        "executionSuccessful": not report.errors,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
    }
    driver = {"name": "decisis", "version": version("decisis"), "rules": described}
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _place(result: Result) -> str:
    path = shorten(result.path, 500)
    return f"{path}:{result.line}" if result.line else path


def _label(result: Result) -> str:
    return {"block": "violation", "warn": "warning", "waived": "waived"}[result.outcome]


def _heading(result: Result) -> str:
    return shorten(f"{result.rule} ({result.source})" if result.policy == "lock" else result.rule, 600)


def _details(report: Report, result: Result) -> list[str]:
    """Each is one line that starts with our words, since a CI runner obeys a log line that starts with `::`."""
    subject = "The change" if report.scope != "all" else "This line" if result.line else "The file"
    lines = {
        f"{subject} {shorten(result.why, 300)}": result.code,
        "Decision": result.decision,
        "Reason": result.context,
        "Waived": (result.waiver.reason or "no reason was given") if result.waiver else "",
    }
    said = [f"{label}: {shorten(text, 300)}" for label, text in lines.items() if text]
    return said if result.code else [f"{next(iter(lines))}.", *said]


def _loosened(item: Loosening) -> str:
    return shorten(f"This change {item.how}" + (f": {item.decision}" if item.decision else "."), 400)


def _governs(adr: Governing) -> str:
    return shorten(f"{adr.source} governs {some(adr.paths)}: {shorten(adr.decision, 400)}", 1000)


def _carried(waiver: Waiver) -> str:
    where = f"commit {waiver.commit[:8]}" if waiver.commit else "to carry in the commit message"
    return f"{where}: {shorten(waiver.trailer, 1500)}"


def _annotation(level: str, message: str, **properties: str) -> str:
    listed = (f"{key}={_escaped(text).replace(':', '%3A').replace(',', '%2C')}" for key, text in properties.items())
    return f"::{level} {','.join(listed)}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _sarif_result(report: Report, result: Result) -> dict[str, Any]:
    entry = {
        "ruleId": result.source,
        "level": {"block": "error", "warn": "warning", "waived": "note"}[result.outcome],
        "message": _message("\n".join([_heading(result), *_details(report, result)])),
        "locations": _location(report.prefix + result.path, result.line or 1),
    }
    if result.waiver:
        return {**entry, "suppressions": [{"kind": "external", "justification": result.waiver.reason}]}
    return entry


def _message(text: str) -> dict[str, str]:
    """SARIF reads braces as placeholders and square brackets as links."""
    plain = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": plain.replace("[", "\\[").replace("]", "\\]")}


def _location(path: str, line: int) -> list[dict[str, Any]]:
    artifact = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    return [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}]
