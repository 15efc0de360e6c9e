"""The scripts, private to one clone, that know where decisis is installed.

Every hook file gets only a call of these, which does nothing where they are missing. So that call holds no machine's
path, and is harmless in a committed file, in a teammate's clone and in another repository.
"""

import json
import os
import re
import shlex

from decisis.headless.setup.program import Program, installed
from decisis.store.files import read_cached, read_exact, replace_text
from decisis.store.formats import marked, read_known, require_known, version

HOOKS = ("pre-commit", "commit-msg", "post-commit", "post-merge", "pre-push")
# Python itself exits with 1 or 2 when an installation is broken, and that must not stop a commit.
STOP = 3
_FOLDER = "decisis/hooks"
_PROJECTS = "projects.json"


def call(hook: str, arguments: str = '"$@"') -> str:
    return f'h="$(git rev-parse --git-common-dir)/{_FOLDER}/{hook}"; [ ! -f "$h" ] || sh "$h" {arguments}'.rstrip()


class Launchers:
    """`projects` maps each project's folder in the repository to whether its hooks are on."""

    def __init__(self, git_common: str) -> None:
        self.folder = os.path.join(git_common, *_FOLDER.split("/"))
        self.projects: dict[str, bool] = read_cached(os.path.join(self.folder, _PROJECTS)).get("projects", {})

    def has(self, hook: str) -> bool:
        return os.path.isfile(os.path.join(self.folder, hook))

    def write(self) -> None:
        self.require_ours()
        for hook in HOOKS:
            path, text = os.path.join(self.folder, hook), _script(hook, installed())
            if read_exact(path) != text:
                replace_text(path, text)

    def fault(self, hook: str) -> str:
        """How a script differs from one that a working installation of this release writes; "" if it does not."""
        text = read_exact(os.path.join(self.folder, hook)) or ""
        found = re.search(r"; then (.+?) hooks run ", text)
        try:
            words = tuple(shlex.split(found[1])) if found else ()
        except ValueError:
            words = ()
        if not words or text != _script(hook, Program(words)):
            return "was edited, or written by another release"
        return "" if os.access(words[0], os.X_OK) else f"starts {words[0]}, which is gone"

    def switch(self, prefix: str, *, on: bool) -> None:
        self.require_ours()
        self.projects[prefix] = on
        replace_text(os.path.join(self.folder, _PROJECTS), json.dumps(marked("git-hooks", {"projects": self.projects})))

    def require_ours(self) -> None:
        """Those of a later release are left as they are."""
        read_known("git-hooks", os.path.join(self.folder, _PROJECTS))
        for path in (os.path.join(self.folder, hook) for hook in HOOKS):
            if stated := re.search(r"(?m)^# Written by .* format (\d+)", read_exact(path) or ""):
                require_known("git-hooks", {"v": stated[1]}, path)

    def delete(self) -> None:
        self.require_ours()
        for name in (*HOOKS, _PROJECTS):
            if os.path.exists(path := os.path.join(self.folder, name)):
                os.unlink(path)
        if os.path.isdir(self.folder) and not os.listdir(self.folder):
            os.rmdir(self.folder)


def _script(hook: str, installation: Program) -> str:
    program, *options = installation.words
    own, rest = shlex.quote(program.replace(os.sep, "/")), f'hooks run {hook} "$@"'
    gone = 'echo "decisis is no longer installed, so this commit was not checked." >&2' if hook == HOOKS[0] else ":"
    return (
        "#!/bin/sh\n"
        f"# Written by `decisis hooks install`, in format {version('git-hooks')}.\n"
        f"if [ -x {own} ]; then {' '.join([own, *options])} {rest}; "
        f"elif command -v decisis >/dev/null; then decisis {rest}; else {gone}; fi\n"
        f"[ $? -ne {STOP} ]\n"
    )
