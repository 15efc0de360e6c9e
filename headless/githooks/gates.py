"""The project's own commands before a commit or a push. Git carries them, so each needs this clone's consent."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable

from decisis.store.blobs import digest
from decisis.store.errors import Busy
from decisis.store.failures import record_failure
from decisis.store.files import replace_text
from decisis.store.formats import marked, read_known
from decisis.store.layout import Layout
from decisis.store.ledger import Actor, Ledger
from decisis.store.project import Store
from decisis.store.redact import MARK, redact
from decisis.store.settings import Settings
from decisis.store.words import printable

Gate = tuple[str, str]  # the hook, and the command
# Git sets these for a hook, and a test that makes a repository of its own would write into ours.
_GIT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_NOT_FOUND = 127  # a POSIX shell's status. A git client outside the terminal often lacks the project's PATH


def configured(store: Store) -> list[Gate]:
    layout = _layout(store)
    before_push = filter(None, [layout.test_command, *layout.pre_push_gates])
    gates = [("pre-commit", command) for command in layout.pre_commit_gates]
    return list(dict.fromkeys(gates + [("pre-push", command) for command in before_push]))


def agreed(store: Store) -> list[Gate]:
    typed = {_stored(command): command for _, command in configured(store)}
    return [(hook, typed.get(own, own)) for hook, own in read_known("gates", _consent_file(store)).get("gates", [])]


def awaiting(store: Store) -> list[Gate]:
    known = agreed(store)
    return [gate for gate in configured(store) if gate not in known]


def agree(store: Store, gates: list[Gate]) -> None:
    """Only for a person, and with the very commands that they were shown."""
    if gates != agreed(store):
        stored = [(hook, _stored(command)) for hook, command in gates]
        replace_text(_consent_file(store), json.dumps(marked("gates", {"gates": stored})))


def described(gate: Gate) -> str:
    return f"before each {gate[0].removeprefix('pre-')}: {gate[1]}"


def question(gates: list[Gate]) -> str:
    shown = printable("\n".join(f"  {described(gate)}" for gate in gates))
    return f"The project's settings name these commands:\n{shown}\nRun them?"


def run_gates(store: Store, hook: str, actor: Actor, tell: Callable[[str], None]) -> bool:
    """Whether all passed. They run in the project's folder, and the first that fails ends the run."""
    known, test_command = agreed(store), _layout(store).test_command
    for command in (command for own, command in configured(store) if own == hook):
        if (hook, command) not in known:
            tell(f"decisis: `{command}` is new to this clone and was not run; `decisis hooks sync` agrees to it.")
            continue
        tell(f"decisis: running {command}")
        status = _run(store, hook, command)
        if status == _NOT_FOUND:
            tell(f"decisis: `{command}` needs a program that is not installed here, so it was not evaluated.")
            record_failure(store, f"The {hook} hook could not run `{command}`, for want of a program.")
            continue
        if (hook, command) == ("pre-push", test_command):
            _record_test(store, actor, command, status, tell)
        if status:
            tell(f"decisis: `{command}` exited with {status}, so the {hook.removeprefix('pre-')} is stopped.")
            tell("Mend what it reports. If the command is wrong, change it in .codevira/decisis.toml.")
            return False
    return True


def _run(store: Store, hook: str, command: str) -> int:
    # A gate before a commit must see the index that git is about to commit.
    hidden = _GIT_VARIABLES if hook == "pre-push" else ()
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    if "GIT_DIR" in env:
        env.setdefault("GIT_WORK_TREE", store.checkout or store.root)
    # Stdin holds the refs of a push, which the rest of the hook may still want.
    return subprocess.run(command, shell=True, cwd=store.root, env=env, stdin=subprocess.DEVNULL).returncode


def _record_test(store: Store, actor: Actor, command: str, status: int, tell: Callable[[str], None]) -> None:
    try:
        with Ledger(store, patience=2) as ledger:
            ledger.append("test", Actor(actor.name), {"passed": not status, "via": "pre-push"}, {"command": command})
    except (OSError, Busy) as error:
        tell(f"decisis: the test run was not recorded ({error}).")


def _layout(store: Store) -> Layout:
    """The cache holds a command without its secrets, so such a one is read from the file itself."""
    layout = Settings(store).layout if os.path.isdir(store.memory) else None
    if layout and MARK not in "".join([layout.test_command, *layout.pre_commit_gates, *layout.pre_push_gates]):
        return layout
    from decisis.store.options import PERSIST_CONFIG
    from decisis.store.settings_files import read_settings

    modes, own = (os.path.join(store.memory, name) for name in ("enforcement.yaml", "decisis.toml"))
    return Layout(read_settings(modes, own, store.absolute(PERSIST_CONFIG))["options"])


def _stored(command: str) -> str:
    """The hash stands for a secret in it, so that consent lapses when that part changes too."""
    safe = redact(command)
    return command if safe == command else f"{safe}\n{digest(command)}"


def _consent_file(store: Store) -> str:
    return os.path.join(store.private, "gates.json")
