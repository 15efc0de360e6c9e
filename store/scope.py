"""Which files a decision governs: paths, folders and globs, always relative to the project and with `/`."""

from __future__ import annotations

import os
from functools import lru_cache

from decisis.store.errors import Invalid
from decisis.store.spelling import as_on_disk, existing_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store

_WILD = "*?[{"
MAX_PATTERN_CHARACTERS = 1000
MAX_ALTERNATIVES = 256


def tidy(pattern: str, root: str) -> str:
    """A path as people type it (`./x`, `a\\b`, absolute), as it is stored. "" is the whole project."""
    pattern = pattern.strip().replace("\\", "/")
    if os.path.isabs(pattern) or pattern[:1] == "/":
        try:
            pattern = os.path.relpath(os.path.realpath(pattern), root)
        except ValueError:  # on another drive, or with a NUL
            return pattern
    pattern = os.path.normpath(pattern).replace(os.sep, "/")
    if root and not pattern.isascii():
        return existing_name(root, pattern)  # the two forms of an accent look the same
    return "" if pattern == "." else pattern


def normalise(store: Store, patterns: list[str]) -> list[str]:
    """The scope to store. A link is followed, since edits are judged by their real path."""
    paths = []
    for pattern in filter(str.strip, patterns):
        if problem := past_limit(pattern):
            raise Invalid(problem)
        path = tidy(pattern, store.root)
        is_path = "\0" not in path and ":/" not in path
        real = store.relative(as_on_disk(store.absolute(path), store.root)) if is_path else None
        if real is None:
            raise Invalid(f"{pattern} is outside the project; give a path below {store.root}.")
        if not real:
            return []
        if not os.path.lexists(store.absolute(real)):
            _refuse_misspelling(store, real)
        paths.append(real)
    return list(dict.fromkeys(paths))


def past_limit(pattern: str) -> str:
    """Why a pattern is too much to match, or ""."""
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        return f"The path {pattern[:40]}... has over {MAX_PATTERN_CHARACTERS:,} characters; give a shorter one."
    if "{" in pattern and _alternatives(pattern) is None:
        return f"The braces of {pattern[:40]}... give over {MAX_ALTERNATIVES} paths; use `*`, or several patterns."
    return ""


def _refuse_misspelling(store: Store, path: str) -> None:
    """Such a scope would be stored, match nothing and so guard nothing."""
    file, colon, _ = path.partition(":")
    if colon and os.path.isfile(store.absolute(file)):
        raise Invalid(f"{path} is not a file; give {file} alone, and name a function or class with --symbol (symbol).")
    parts = [part.strip() for part in path.split(",") if part.strip()]
    if "," in path and "{" not in path and any(os.path.lexists(store.absolute(part)) for part in parts):
        raise Invalid(f"{path} is not a file; repeat --file for each path (or list them in file_paths).")


def fixed_part(pattern: str) -> str:
    """The leading folders of a pattern that hold no wildcard; the whole of a plain path."""
    parts = pattern.split("/")
    count = next((i for i, part in enumerate(parts) if is_glob(part)), len(parts))
    return "/".join(parts[:count])


def is_glob(pattern: str) -> bool:
    return any(character in pattern for character in _WILD)


def covers(pattern: str, path: str, root: str) -> bool:
    """A name that exists, such as `app/[id].tsx`, is that file or folder and never a glob."""
    if not pattern or path == pattern or path.startswith(pattern + "/"):
        return True
    if not is_glob(pattern) or os.path.lexists(os.path.join(root, pattern)):
        return False
    if past_limit(pattern):  # written by hand; the guard reports it on every file that it may mean
        return covers(fixed_part(pattern), path, root)
    return any(_glob_covers(glob, path) for glob in _alternatives(pattern) or ())


@lru_cache(maxsize=1024)
def _alternatives(pattern: str) -> list[str] | None:
    """`*.{ts,tsx}` is `*.ts` and `*.tsx`. None where the braces multiply past the limit."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            return None
        glob = waiting.pop()
        head, closed, rest = glob.partition("}")
        start, opened, choices = head.rpartition("{")
        if opened and closed and "," in choices:
            waiting += [start + choice.strip() + rest for choice in choices.split(",")]
        else:
            done.append(glob)
    return done


def _glob_covers(glob: str, path: str) -> bool:
    # A bare `*.sql` means such files anywhere, as in .gitignore.
    return _matches(["**", glob] if "/" not in glob and is_glob(glob) else glob.rstrip("/").split("/"), path.split("/"))


def _matches(pattern: list[str], path: list[str]) -> bool:
    """Whether the pattern matches the path or a folder above it."""
    places = {0}
    for part in pattern:
        if part.startswith("**") and places:
            places = set(range(min(places), len(path) + 1))
        if part != "**":
            places = {i + 1 for i in places if i < len(path) and _fits(path[i], part)}
    return bool(places)


def _fits(name: str, part: str) -> bool:
    """Compiling a glob costs a thousand times more than seeing that a name lacks one of its plain pieces."""
    if name == part:
        return True
    pieces = part.partition("[")[0].replace("?", "*").split("*")
    ending = part.rpartition("]")[2].replace("?", "*").rpartition("*")[2]
    if not (name.startswith(pieces[0]) and name.endswith(ending) and all(piece in name for piece in pieces)):
        return False
    if "[" not in part and "?" not in part and len(pieces) < 3:
        return len(pieces) == 2 and name[len(pieces[0]) :].endswith(pieces[1])
    from fnmatch import fnmatchcase

    return fnmatchcase(name, part)
