"""git rm, mv, apply, checkout and restore. The index is not read, so every file is taken to be tracked."""

from __future__ import annotations

import os

from decisis.guard.shell.command import git_words
from decisis.guard.shell.disk import FOLDER, UNKNOWN, Unknown
from decisis.guard.shell.files import transfer
from decisis.guard.shell.options import Options
from decisis.guard.shell.state import Call


def run(call: Call) -> bool | None:
    action, *words = git_words(call.words)
    general = Options(call.arguments[: -len(words) - 1], "P", "Cc", "no-pager=P")
    if general.strange:
        raise Unknown("git")
    for folder in general.all("C"):
        call.cwd = call.path(folder)
    call.stdout.write(None)
    if action == "apply":
        return _apply(call, words)
    if action in ("checkout", "restore"):
        _put_back(call, words)
        raise Unknown(action)
    options = Options(words, "rfqkvn", long="force=f quiet=q verbose=v dry-run=n cached=n ignore-unmatch=k")
    if options.has("nh"):
        return None
    return transfer(call, options, move=True) if action == "mv" else _remove(call, options)


def _put_back(call: Call, words: list[str]) -> None:
    """A change made only to try something, as in `sed -i ... f; pytest; git checkout f`, does not last."""
    prefixes = tuple(os.path.join(path, "") for path in call.paths(words))
    held = call.disk.changes.held
    held.update({path: UNKNOWN for path in held if held[path] is not FOLDER and (path + os.sep).startswith(prefixes)})


def _remove(call: Call, options: Options) -> bool | None:
    disk, before = call.disk, call.disk.changes.copy()
    paths = [path for word in options.operands for path in _pathspec(call, word)]
    if not options.has("r") and any(map(disk.is_folder, paths)):
        return False
    for path in filter(disk.exists, paths):
        disk.remove(path)
    if options.strange:
        disk.doubt(before)
    return None


def _pathspec(call: Call, word: str) -> list[str]:
    paths = call.paths([word])
    if not paths or call.disk.exists(paths[0]) or not any(sign in word for sign in "*?["):
        return paths
    from fnmatch import fnmatchcase

    tree = call.disk.tree(call.path("."))
    return [path for path, value in tree.items() if isinstance(value, str) and fnmatchcase(path, paths[0])]


def _apply(call: Call, words: list[str]) -> bool | None:
    from decisis.guard.shell.patching import apply_diff, strip_count

    long = (
        "reverse=R 3way=3 verbose=v quiet=q index=v recount=v reject=v unidiff-zero=v ignore-whitespace=v "
        "ignore-space-change=v allow-empty=v whitespace=W check=n stat=n numstat=n summary=n cached=n "
        "directory=X include=X exclude=X"
    )
    options = Options(words, "R3vq", "pCWX", long)
    if options.has("nX"):
        return None
    text = "".join(call.inputs(options.operands))
    return apply_diff(call, text, strip_count(options), options.has("R"), is_sure=not options.strange)
