"""Whether each client that was set up here is still connected."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from typing import Any

from decisis.headless.doctor.trust import doubts
from decisis.insight.doctor.exam import Exam, in_ci
from decisis.insight.doctor.findings import INFO, WARNING, Finding, Fix, NotEvaluated
from decisis.store.errors import Invalid
from decisis.store.files import stamp
from decisis.store.project import Store
from decisis.store.words import some

_PLACES = ("HOME", "USERPROFILE", "APPDATA", "GEMINI_CLI_HOME")
ON_PATH = Fix("pipx ensurepath")


def clients(exam: Exam) -> Iterator[Finding]:
    known = surveyed(exam)
    connected = {name: facts for name, facts in known.items() if facts["connected"]}
    for name, facts in connected.items():
        title, fix = facts["title"], setup_fix(exam.store, name)
        for path, line, fault in facts["faults"]:
            yield Finding(
                WARNING, f"{title}'s settings file {fault}.", exam.store.shown(path), line, None if line else fix
            )
        for path, program in facts["servers"]:
            if not shutil.which(os.path.join(exam.store.root, program) if os.path.dirname(program) else program):
                state = "is gone" if os.path.dirname(program) else "is not on this PATH"
                message = f"{title} starts the MCP server with {program}, which {state}."
                yield Finding(
                    WARNING, message, exam.store.shown(path), fix=fix if os.path.dirname(program) else ON_PATH
                )
        # A teammate's committed entries ask for no trust from someone who does not use that client.
        in_use = facts["set_up_here"] or _is_installed(facts)
        for severity, doubt in doubts(exam.store, name, facts["hooks"]) if in_use else ():
            start = Fix(facts["programs"].partition(" ")[0]) if severity == WARNING else None
            yield Finding(severity, f"{title} {doubt}. {facts['trust']}", fix=start)
    if idle := [facts["title"] for facts in known.values() if not facts["connected"] and _is_installed(facts)]:
        message = f"Installed, but not connected to this project: {some(idle, 6)}."
        yield Finding(INFO if connected else WARNING, message, fix=Fix("decisis setup"))
    elif not connected:
        raise NotEvaluated("No agent client is installed or set up; `decisis setup` connects one.")


def surveyed(exam: Exam) -> dict[str, dict[str, Any]]:
    if in_ci():
        raise NotEvaluated("No agent client runs in CI.")
    kept, places = exam.recall("clients"), [os.environ.get(name) for name in _PLACES]
    if kept.get("places") != places or any(stamp(path) != seen for path, seen in kept["stamps"]):
        from decisis.headless.doctor.survey import files_to_watch, survey

        stamps = [(path, stamp(path)) for path in files_to_watch(exam.store)]
        kept = {"places": places, "stamps": stamps, "clients": survey(exam.store)}
        exam.keep("clients", kept)
    known: dict[str, dict[str, Any]] = kept["clients"]
    return known


def setup_fix(store: Store, client: str) -> Fix:
    def apply(_: object) -> None:
        from decisis.headless.setup.install import apply_setup, plan_setup

        changes = plan_setup(store, [client])
        apply_setup(store, changes)
        if problem := next((change.problem for change in changes if change.problem), ""):
            raise Invalid(problem)

    effect = f"Write the decisis entries for {client} again. Nothing else in its settings changes."
    return Fix(f"decisis setup -y --client {client}", effect, apply, safe=True)


def _is_installed(facts: dict[str, Any]) -> bool:
    traces = (os.path.expanduser(f"~/{trace}") for trace in facts["traces"].split())
    return any(map(os.path.exists, traces)) or any(map(shutil.which, facts["programs"].split()))
