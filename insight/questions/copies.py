"""Running a test command on a state of the project, each time in a fresh temporary copy."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from decisis.insight.check.git import git
from decisis.store.errors import Invalid
from decisis.store.files import replace_text
from decisis.store.progress import Progress
from decisis.store.project import CACHE, Store
from decisis.store.redact import redact

DEFAULT_SECONDS = 600.0
SKIP = 125  # the status by which a command says that a state cannot be tested, as for `git bisect run`
_INSTALLED = ("node_modules", ".venv", "venv")  # linked, being large and the same in every state
_LEFT_OUT = (".git", "__pycache__", CACHE)
_OUTPUT_BYTES = 2000

State = Mapping[str, tuple[str | None, bool]]  # by path, the text or None, and whether it is executable


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None where time ran out
    output: str

    @property
    def passed(self) -> bool:
        return self.status == 0


class Trials:
    def __init__(self, store: Store, command: str, timeout: float, progress: Progress) -> None:
        if not command.strip():
            raise Invalid('The test command is empty; give one, such as --test "pytest -q".')
        self.store, self.command, self.timeout, self.progress = store, command, timeout, progress
        self.runs = 0

    def run(self, state: State, label: str) -> Outcome:
        """`state` is laid over the files as they are."""
        self.runs += 1
        self.progress(f"Run {self.runs}: testing {label}")
        with tempfile.TemporaryDirectory(prefix="decisis-", ignore_cleanup_errors=True) as folder:
            copy = Store(os.path.join(folder, self.store.name))
            os.mkdir(copy.root)
            for name in self._names:
                self._copy(name, copy)
            for name, (text, executable) in sorted(state.items(), key=lambda item: item[1][0] is not None):
                _put(copy, name, text, executable)
            outcome = self._test(copy.root)
        if outcome.status in (126, 127) and not state:
            raise Invalid(f"The test command did not start ({outcome.output.strip()[-200:]}); check it and try again.")
        return outcome

    @cached_property
    def _names(self) -> list[str]:
        """What git tracks or would, and ignored files such as local settings. Ignored folders are builds and caches."""
        if self.store.checkout is None:
            return _walk(self.store.root, "")
        names = []
        for options in (("--cached", "--others"), ("--others", "--ignored", "--directory")):
            names += os.fsdecode(git(self.store.root, "ls-files", "-z", "--exclude-standard", *options)).split("\0")
        found: dict[str, None] = {}
        for name in filter(None, names):
            parts = name.rstrip("/").split("/")
            cut = next((n + 1 for n, part in enumerate(parts) if part in _INSTALLED), None)
            if cut or not (name.endswith(("/", ".pyc")) or set(parts) & set(_LEFT_OUT)):
                submodule = not cut and os.path.isdir(self.store.absolute(name))
                inner = submodule and not os.path.islink(self.store.absolute(name))
                found |= dict.fromkeys(_walk(self.store.root, name + "/") if inner else ["/".join(parts[:cut])])
        return list(found)

    def _copy(self, name: str, copy: Store) -> None:
        source, target = self.store.absolute(name), copy.absolute(name)
        if copy.relative(os.path.dirname(target)) is None:
            return
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.islink(source):
            inner = self.store.relative(source)
            os.symlink(os.path.realpath(source) if inner is None else copy.absolute(inner), target)
        elif os.path.isdir(source) and re.search(r"node_modules(/@[^/]+)?$", name):
            # Test runners keep their caches in it, and a workspace's packages are links to the project's own.
            for entry in set(os.listdir(source)) - {".cache", ".vite", ".vitest"}:
                self._copy(f"{name}/{entry}", copy)
        elif os.path.isdir(source):
            _link_folder(source, target)
        elif os.path.isfile(source):
            shutil.copy(source, target)

    def _test(self, root: str) -> Outcome:
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        # An editable install points at the live folder, so the copy must come first.
        inherited = env.get("PYTHONPATH", "").replace(self.store.root, root)
        source = "" if os.path.exists(os.path.join(root, "src", "__init__.py")) else os.path.join(root, "src")
        env["PYTHONPATH"] = os.pathsep.join(filter(None, (inherited, source, root)))
        env |= {"PYTHONDONTWRITEBYTECODE": "1", "GIT_CEILING_DIRECTORIES": os.path.dirname(root), "PWD": root}
        with tempfile.TemporaryFile() as log:
            command = _retargeted(self.command, self.store.root, root)
            process = subprocess.Popen(
                command,
                shell=True,
                cwd=root,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                status: int | None = process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                _end(process)
            log.seek(max(0, log.seek(0, os.SEEK_END) - 50 * _OUTPUT_BYTES))
            output = redact(log.read().decode("utf-8", "replace"))[-_OUTPUT_BYTES:]
        return Outcome(status, output.replace(root, self.store.root))


def _retargeted(command: str, live: str, copy: str) -> str:
    """A command that names the project's folder means the copy."""
    return re.sub(re.escape(live) + r"""(?=$|[/\\\s"';&|)])""", lambda _: copy, command)


def _link_folder(source: str, target: str) -> None:
    if sys.platform == "win32":  # where a symbolic link needs a privilege
        import _winapi

        _winapi.CreateJunction(source, target)
    else:
        os.symlink(source, target)


def _walk(root: str, start: str) -> list[str]:
    names = []
    for entry in os.scandir(os.path.join(root, start)):
        if entry.name not in _LEFT_OUT and start + entry.name != ".codevira/local" and not entry.name.endswith(".pyc"):
            inner = entry.is_dir(follow_symlinks=False) and entry.name not in _INSTALLED
            names += _walk(root, f"{start}{entry.name}/") if inner else [start + entry.name]
    return names


def _put(copy: Store, name: str, text: str | None, executable: bool) -> None:
    target = copy.absolute(name)
    if copy.relative(os.path.dirname(target)) is None:
        return  # below a link that leads out of the copy
    if os.path.isdir(target) and not os.path.islink(target):
        shutil.rmtree(target)
    elif os.path.islink(target) or (text is None and os.path.lexists(target)):
        os.unlink(target)
    if text is not None:
        replace_text(target, text, durable=False)
        if executable:
            os.chmod(target, 0o755)


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
