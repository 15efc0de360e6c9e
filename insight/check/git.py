"""Asking the git program, which unlike libgit2 reads every kind of index and the one that a hook is handed."""

import io
import os
import subprocess

from decisis.store.errors import Invalid
from decisis.store.git import GIT
from decisis.store.words import shorten

_MAIN_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


def git(
    checkout: str, *words: str, stdin: str = "", env: dict[str, str] | None = None, allowed: tuple[int, ...] = (0,)
) -> bytes:
    """Always run at the top of the work tree: the variables that git gives a hook hold only there."""
    done = subprocess.run(
        [*GIT, *words],
        cwd=checkout,
        input=os.fsencode(stdin),
        env={**os.environ, **(env or {})},
        capture_output=True,
    )
    if done.returncode not in allowed:
        cause = shorten(done.stderr.decode("utf-8", "replace"), 200)
        raise Invalid(f"git failed in {checkout} ({cause}); put that right and try again.")
    return done.stdout


def answer(checkout: str, *words: str) -> str:
    """One line of output, or "" where git's answer is no."""
    return os.fsdecode(git(checkout, *words, allowed=(0, 1))).rstrip("\r\n")


def commit_id(checkout: str, name: str) -> str:
    """Empty where there is no such commit."""
    found = git(checkout, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}", allowed=(0, 1, 128))
    return found.decode().strip() if found.strip().isalnum() else ""


def is_shallow(checkout: str) -> bool:
    return answer(checkout, "rev-parse", "--is-shallow-repository") == "true"


def merge_base(checkout: str, name: str) -> str:
    other, head = commit_id(checkout, name), commit_id(checkout, "HEAD")
    if not head:
        raise Invalid("This branch has no commit yet; check what is staged with `decisis check --staged`.")
    if other and (base := answer(checkout, "merge-base", other, head)):
        return base
    if is_shallow(checkout):
        raise Invalid(
            f"This shallow clone does not reach {name!r}; fetch that branch with `git fetch --unshallow`, "
            "or check out with `fetch-depth: 0`."
        )
    if other:
        raise Invalid(f"{name!r} shares no history with HEAD; name the branch that this one started from.")
    raise Invalid(f"{name!r} names no commit; check its spelling, or fetch it first.")


def fork_point(checkout: str) -> str:
    """Where HEAD left the main branch, which is the base that CI is likely to use. Empty if there is none."""
    known = answer(checkout, "for-each-ref", "--format=%(refname)", *_MAIN_BRANCHES).split()
    main = next((name for name in _MAIN_BRANCHES if name in known), None)
    return answer(checkout, "merge-base", main, "HEAD") if main else ""


def blobs(checkout: str, names: list[str]) -> dict[str, bytes]:
    """By object id, `REVISION:PATH` or `:PATH` for the index. What is missing is left out."""
    names = [name for name in dict.fromkeys(names) if "\n" not in name]
    stream = io.BytesIO(git(checkout, "cat-file", "--batch", stdin="\n".join([*names, ""])) if names else b"")
    found = {}
    for name in names:
        *_, kind, size = stream.readline().split()
        if size.isdigit():
            data = stream.read(int(size))
            stream.read(1)
            if kind == b"blob":
                found[name] = data
    return found
