"""Before a tool runs: judge what it would do, in each project that it touches."""

from __future__ import annotations

import functools
import os

from decisis.guard import tamper
from decisis.guard.blast.policy import blast_findings
from decisis.guard.edit import Edit
from decisis.guard.policies import judge
from decisis.headless.clients import entries
from decisis.headless.hook.call import Answer
from decisis.headless.hook.handle import adopt
from decisis.headless.hook.record.safely import safely
from decisis.headless.hook.unchecked import judging_clock, report, too_large
from decisis.store.deadline import TooSlow, within, within_spare
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.index import quick_index
from decisis.store.project import find_store
from decisis.store.readable import newer_ledger
from decisis.store.session import Session
from decisis.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.policies import Judged
    from decisis.guard.shell.effects import Effects
    from decisis.guard.verdicts import Verdict
    from decisis.headless.hook.call import Call
    from decisis.store.index import Index
    from decisis.store.project import Store

_LEAST_FOR_BLAST = 0.1  # seconds


def before_tool(call: Call) -> Answer:
    shell = None
    if call.command is not None:
        from decisis.guard.shell.effects import effects

        shell = effects(call.command, call.cwd)
        if shell.read_only:
            return Answer()
        call.edits, call.unknown = shell.edits, shell.unknown
    elif not (call.edits or call.unknown):
        return Answer()
    folder, name = os.path.split(call.cwd)
    if os.path.exists(os.path.join(folder, name.swapcase())):  # this disk ignores letter case
        from decisis.headless.hook.respell import respell

        respell(call, shell)
    places = [edit.path for edit in call.edits] + call.unknown + ([c.cwd for c in shell.commands] if shell else [])
    own = find_store(call.cwd) or adopt(call.cwd)
    owners = {place: find_store(place) for place in dict.fromkeys(places)}
    stores = {store.root: store for store in [own, *owners.values()] if store}
    answers = []
    for root, store in stores.items():
        mine = {place for place, owner in owners.items() if owner and owner.root == root}
        with quick_index(store) as index, Session(store, call.session) as session:
            answers.append(_in_project(call, shell, mine, index, session))
    verdict = max([Answer(), *answers], key=lambda answer: ("pass", "ask", "deny").index(answer.verdict)).verdict
    if verdict != "deny":
        from decisis.headless.hook.record.opening import open_call

        for store in stores.values():
            safely(store, functools.partial(open_call, call, store, shell, list(stores)))
    return Answer(verdict, "\n\n".join(a.text for a in answers if a.verdict == verdict and a.text))


def file_tampering(store: Store, edits: list[Edit], *, landed: bool = False) -> Judged:
    """Edits have absolute paths here, since the ledger and the clients' settings may lie outside the project."""
    found = (
        (e, tamper.edit_weakens(store, e, landed=landed) or entries.weakened(e.path, e.before, e.after)) for e in edits
    )
    return [tamper.tampering(store, edit, why) for edit, why in found if why]


def rule_on(
    call: Call, store: Store, settings: Settings, judged: Judged, earlier: dict[str, dict[str, bool]] | None = None
) -> tuple[Verdict, str]:
    """`earlier` is given for changes that have landed; see `Attempt`."""
    from decisis.guard.verdicts import Attempt, decide
    from decisis.guard.wording import explain
    from decisis.store.ledger import Actor

    attempt = Attempt(
        Actor(call.client, call.session), call.tool, route=call.route, call_id=call.call_id, command=call.command
    )
    attempt.can_ask, attempt.landed, attempt.earlier = call.can_ask, earlier is not None, earlier or {}
    attempt.cause = call.recorded
    verdict = decide(store, settings, attempt, judged)
    return verdict, explain(verdict)


def _in_project(call: Call, shell: Effects | None, mine: set[str], index: Index, session: Session) -> Answer:
    store = index.store
    settings = Settings(store)
    edits = [_relative(store, edit) for edit in call.edits if edit.path in mine]
    problems = index.problems + settings.problems + newer_ledger(store)
    judged = (file_tampering(store, call.edits) or _other_tampering(call, shell, mine, index))[:1]
    judged = judged or _by_policies(call, index, settings, session, edits, problems)
    unknown = [name for path in call.unknown if path in mine and not shell and (name := store.relative(path))]
    unchecked = report(store, session, problems + _unworked(call, shell, mine, index))
    warning = ""
    if judged:
        marks = [finding.mark for _, findings in judged for finding in findings]
        if _warned_already(call, session, marks):
            return Answer()
        verdict, warning = rule_on(call, store, settings, judged)
        if verdict.outcome == "deny":
            return Answer("deny", f"{warning}\n{unchecked}".strip())
        if verdict.outcome == "warn":
            session.notes["warned"] = [marks, call.route, call.call_id]
    paths = [edit.path for edit in edits] + unknown
    if shell or session.notes.get("shell") or "dirty" in session.notes:
        from decisis.headless.hook.watch import note_call

        try:
            within_spare(lambda: note_call(call, shell, index, session, paths, judged))
        except TooSlow:
            late = "A command's outcome will not be evaluated: there was no time to note the files before it."
            unchecked = f"{unchecked}\n{report(store, session, [late])}".strip()
    if judged and verdict.outcome == "ask":
        return Answer("ask", f"{warning}\n{unchecked}".strip())
    return _passing(call, session, "\n".join(filter(None, (warning, unchecked, _beside(index, session, paths, edits)))))


def _beside(index: Index, session: Session, paths: list[str], edits: list[Edit]) -> str:
    from decisis.headless.hook.telling import beside_edit

    try:
        return within_spare(lambda: beside_edit(index, session, paths, edits))
    except TooSlow:
        return ""  # the agent has not been told, so it hears this beside its next edit


def _passing(call: Call, session: Session, text: str) -> Answer:
    """A client that drops what a passing answer says is told after the tool instead."""
    if text and not call.hears_before:
        session.notes["held"] = f"{session.notes.get('held', '')}\n{text}".strip()
        return Answer()
    return Answer(text=text)


def _by_policies(
    call: Call, index: Index, settings: Settings, session: Session, edits: list[Edit], problems: list[str]
) -> Judged:
    clock, entry = judging_clock(), (call.route, call.call_id)
    merged = dict(judge(index.store, settings, index.locks_on, edits, problems, clock))
    try:
        seconds = max(clock.left, _LEAST_FOR_BLAST)
        for edit, findings in within(seconds, lambda: blast_findings(index, settings, session, edits, problems, entry)):
            merged.setdefault(edit, []).extend(findings)
    except TooSlow:
        problems.append("The blast radius of an edit was not evaluated: it took too long.")
    return list(merged.items())


def _unworked(call: Call, shell: Effects | None, mine: set[str], index: Index) -> list[str]:
    """What could not be turned into an edit. A command is judged again once it has run."""
    problems = [f"A command was not evaluated before it ran: {shell.past_limit}."] if shell and shell.past_limit else []
    for path in call.unknown:
        if path in mine and (name := index.store.relative(path)) and (governing := index.governing(name)):
            if path in call.too_large or (os.path.isfile(path) and os.path.getsize(path) > MAX_FILE_BYTES):
                problems += [too_large(name)] * any(decision.binding for decision in governing)
            elif not shell:
                problems.append(f"The edit of {name} could not be worked out, so it was not evaluated.")
    return problems


def _warned_already(call: Call, session: Session, marks: list[str]) -> bool:
    """Whether a second entry has fired for the call that was last warned."""
    earlier, route, call_id = session.notes.pop("warned", (None, "", ""))
    return bool(earlier == marks and (route != call.route or (call_id and call_id == call.call_id)))


def _other_tampering(call: Call, shell: Effects | None, mine: set[str], index: Index) -> Judged:
    store = index.store
    found = [(path, tamper.write_weakens(store, path)) for path in call.unknown]
    if shell:
        from decisis.guard.commands import command_weakens

        found += [(path, tamper.removal_weakens(store, path)) for path in shell.removed]
        found += [
            (command.cwd, command_weakens(index, command))
            for command in shell.commands
            if command.words and command.cwd in mine
        ]
    return [tamper.tampering(store, Edit(path, "", ""), why, call.command or "") for path, why in found if why]


def _relative(store: Store, edit: Edit) -> Edit:
    moved_to = edit.moved_to and (store.relative(edit.moved_to) or edit.moved_to)
    after = "" if edit.installs and edit.after is None else edit.after  # the install creates the manifest
    own = Edit(store.relative(edit.path) or "", edit.before, after, moved_to=moved_to, installs=edit.installs)
    own.installer = edit.installer
    return own
