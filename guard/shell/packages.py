"""Package installs, noted on the manifest that they belong to."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from decisis.guard.installs import read_install
from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import Unknown
from decisis.guard.shell.state import Call


def run(call: Call) -> None:
    manifests, packages = read_install(call.words) or ((), [])
    known = tuple((name, spec) for name, spec in packages if VAGUE not in (spec or ""))
    if known and not _is_other_environment(call) and (path := _nearest(call, manifests)):
        call.disk.installer = call.name
        installs = call.disk.changes.installs
        installs[path] = installs.get(path, ()) + known
    raise Unknown(call.name)


def _is_other_environment(call: Call) -> bool:
    """`/tmp/scratch/bin/pip` installs into an environment of its own, unless that lies beside the work."""
    environment = os.path.dirname(os.path.dirname(call.words[0]))
    if not os.path.isabs(environment) or not call.disk.is_entry(os.path.join(environment, "pyvenv.cfg")):
        return False
    return not os.path.dirname(environment).startswith(_top(call, call.path(".")))


def _top(call: Call, folder: str) -> str:
    """The repository's folder, or outside any repository the root."""
    while not call.disk.is_entry(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _nearest(call: Call, manifests: tuple[str, ...]) -> str:
    start = folder = os.path.dirname(call.path(manifests[0]))
    names, top = [os.path.basename(name) for name in manifests], _top(call, start)
    while True:
        for name in names:
            choices = [each for each in call.disk.names(folder) if fnmatchcase(each, name)] if "*" in name else [name]
            if choices and call.disk.exists(os.path.join(folder, choices[0])):
                return os.path.join(folder, choices[0])
        if folder == top:
            return "" if "*" in names[0] else os.path.join(start, names[0])
        folder = os.path.dirname(folder)
