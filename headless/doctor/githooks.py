"""Whether git's hooks are on in this clone, and do what the settings ask."""

from __future__ import annotations

from collections.abc import Iterator

from decisis.headless.githooks import gates
from decisis.headless.githooks.launcher import HOOKS, Launchers
from decisis.headless.githooks.status import hook_status
from decisis.insight.doctor.exam import Exam, in_ci
from decisis.insight.doctor.findings import INFO, WARNING, Finding, Fix, NotEvaluated
from decisis.store.errors import Invalid
from decisis.store.ledger import Actor
from decisis.store.project import Store
from decisis.store.words import some


def hooks_active(exam: Exam) -> Iterator[Finding]:
    _require_a_clone(exam)
    statuses = hook_status(exam.store)
    if off := [own.hook for own in statuses if not own.installed]:
        effect = "commits are not checked" if "pre-commit" in off else "part of the work at commit and push is left out"
        which = "Git's hooks do" if len(off) == len(HOOKS) else f"{', '.join(off)} {'do' if off[1:] else 'does'}"
        message = f"{which} not reach decisis in this clone, so {effect}."
        yield Finding(WARNING, message, fix=_refresh(exam.store, "decisis hooks install"))
    for manager in sorted({own.manager for own in statuses} - {"git"}):
        yield Finding(INFO, f"{manager} manages the hooks here, and decisis runs from its files.")


def hook_drift(exam: Exam) -> Iterator[Finding]:
    _require_a_clone(exam)
    store = exam.store
    launchers = Launchers(store.git_common or "")
    present = [hook for hook in HOOKS if launchers.has(hook)]
    if not (present or any(own.installed for own in hook_status(store))):
        raise NotEvaluated("The git hooks are not installed.")
    faults = {hook: launchers.fault(hook) for hook in present}
    for fault in filter(None, dict.fromkeys(faults.values())):
        hooks = some([hook for hook in present if faults[hook] == fault], len(HOOKS))
        yield Finding(WARNING, f"The script for {hooks} {fault}.", fix=_refresh(store, "decisis hooks sync"))
    wanted, agreed = gates.configured(store), gates.agreed(store)

    def agree(actor: Actor) -> None:
        if not actor.person:
            raise Invalid("Only a person may agree to commands; ask the developer to run `decisis hooks sync`.")
        gates.agree(store, wanted)

    shown = "".join(f"\n  {gates.described(gate)}" for gate in wanted) or " none."
    consent = Fix("decisis hooks sync", f"Let git's hooks run these commands on this machine:{shown}", agree)
    for gate in wanted:
        if gate not in agreed:
            message = f"Nobody in this clone has agreed to this command, so it is not run {gates.described(gate)}"
            yield Finding(WARNING, message, fix=consent)
    if set(wanted) < set(agreed):
        for gate in (gate for gate in agreed if gate not in wanted):
            yield Finding(WARNING, f"The settings no longer run this {gates.described(gate)}", fix=consent)


def _require_a_clone(exam: Exam) -> None:
    if not exam.store.git_common:
        raise NotEvaluated("The project is in no git repository.")
    if in_ci():
        raise NotEvaluated("CI runs no git hooks.")


def _refresh(store: Store, command: str) -> Fix:
    def apply(_: Actor) -> None:
        from decisis.headless.githooks.install import install_hooks

        if problems := install_hooks(store, global_folder=False).problems:
            raise Invalid(problems[0])

    return Fix(command, "Put decisis in git's hooks, beside whatever else runs there.", apply, safe=True)
