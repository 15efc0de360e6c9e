"""Asking the git program, for hooks, which cannot afford to import pygit2."""

from __future__ import annotations

import os
import sys

from decisis.store.files import as_read
from decisis.store.patience import git_timeout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

# A clone can bring a folder that looks like a bare repository, whose settings would name programs for git to run.
GIT = ("git", "-c", "safe.bareRepository=explicit", "--no-optional-locks")
_PATIENCE = 5
_PIPE_BYTES = 4096


def git(store: Store, *words: str) -> str | None:
    """Git's output in the project's folder as text with `\\n` line ends, or None if it failed."""
    output = git_bytes(store, *words)
    return None if output is None else text_of(output)


def text_of(data: bytes) -> str:
    """As `read_source` gives a file on disk."""
    return as_read(data.decode("utf-8", "replace"))


def git_bytes(store: Store, *words: str, stdin: bytes = b"") -> bytes | None:
    return git_in(store.root, *words, stdin=stdin)


def git_in(folder: str, *words: str, stdin: bytes = b"") -> bytes | None:
    """It takes no lock that the user's git could meet."""
    command = [*GIT, "-C", folder, *words]
    # Git's own hooks are given GIT_DIR, with which it would take a subproject for the top of the work tree.
    env = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        return (_spawn if len(stdin) <= _PIPE_BYTES else _run)(command, env, stdin)
    except OSError:
        return None


def git_prefix(store: Store) -> str:
    """The project's folder as git names it: "" or, in a monorepo, "apps/shop/"."""
    return store.place and f"{store.place}/"


def worktree_name(store: Store) -> str:
    """Empty for the main one. Linked worktrees share the ledger, so each marks its changes with its name."""
    return "" if store.git_dir == store.git_common else os.path.basename(store.git_dir or "")


def _spawn(command: list[str], env: dict[str, str], stdin: bytes) -> bytes | None:
    """As `_run`, for input that fits in a pipe. Importing subprocess takes longer than git does."""
    if sys.platform == "win32":
        return _run(command, env, stdin)
    import select

    (given, giving), (output, writing) = os.pipe(), os.pipe()
    actions = [(os.POSIX_SPAWN_DUP2, given, 0), (os.POSIX_SPAWN_DUP2, writing, 1)]
    with open(output, "rb", buffering=0) as reading:
        with open(given, "rb"), open(writing, "wb"):
            with open(giving, "wb") as file:
                file.write(stdin)
            quiet = (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)
            process = os.posix_spawnp(command[0], command, env, file_actions=[*actions, quiet])
        waiting, parts, part = select.poll(), [], None
        try:
            waiting.register(reading)
            while waiting.poll(1000 * git_timeout(_PATIENCE)) and (part := reading.read(1 << 16)):
                parts.append(part)
        finally:
            if part != b"":  # git's time has run out, or the caller's
                os.kill(process, 9)
            status = os.waitpid(process, 0)[1]
    return None if status else b"".join(parts)


def _run(command: list[str], env: dict[str, str], stdin: bytes) -> bytes | None:
    import subprocess

    try:
        done = subprocess.run(command, env=env, input=stdin, capture_output=True, timeout=git_timeout(_PATIENCE))
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else done.stdout
