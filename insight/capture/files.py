"""Which files may have a snapshot, and what one holds now."""

from __future__ import annotations

import functools
import os
import stat
import zlib

from decisis.store.files import MAX_FILE_BYTES, read_exact, stamp
from decisis.store.git import git_bytes, git_prefix
from decisis.store.places import link_out
from decisis.store.project import CACHE, MEMORY
from decisis.store.redact import is_secret_file, redact
from decisis.store.snapshots import snapshot_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.project import Store
    from decisis.store.snapshots import Snapshot

UNRECORDED = frozenset((".git", MEMORY, CACHE, "node_modules", ".venv", "venv", "__pycache__"))


class Version:
    """A file at one moment. `sum` tells two contents apart; without a `snapshot`, `skipped` says why."""

    def __init__(self, checksum: str, snapshot: Snapshot | None = None, skipped: str = "") -> None:
        self.sum = checksum
        self.snapshot = snapshot
        self.skipped = skipped
        self.executable = False


def keeps(store: Store, path: str) -> bool:
    """Whether the content of a project-relative path may be stored: it is not ignored, a secret file or ours."""
    return not (is_unrecorded(path) or is_secret_file(path) or is_ignored(store, path))


def is_unrecorded(path: str) -> bool:
    """Memory has events of its own, and installed packages and editors' scratch files are nobody's work."""
    if len(name := path.rpartition("/")[2]) >= 20 and redact(name) != name:
        return True  # its very name is a secret
    return path.endswith((".swp", ".swx", "~", ".pyc", ".DS_Store")) or not UNRECORDED.isdisjoint(path.split("/"))


def read_version(store: Store, path: str, *, ignored: bool = False) -> Version | None:
    """None where there is no such file."""
    try:
        status = os.lstat(store.absolute(path))
        if stat.S_ISLNK(status.st_mode):
            return Version(checksum(os.fsencode(os.readlink(store.absolute(path)))), skipped="link")
        if not stat.S_ISREG(status.st_mode) or link_out(store.absolute(path)):
            return None
        if status.st_size > MAX_FILE_BYTES:
            return Version(f"{status.st_size}:{status.st_mtime_ns}", skipped="ignored" if ignored else "too large")
        with open(store.absolute(path), "rb") as file:
            version = version_of(path, file.read(), ignored=ignored)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Version("", skipped="unreadable")
    version.executable = bool(status.st_mode & stat.S_IXUSR)
    return version


def version_of(path: str, data: bytes, *, ignored: bool = False) -> Version:
    skipped = "secret" if is_secret_file(path) else "ignored" if ignored else "binary" if b"\0" in data else ""
    skipped = skipped or ("too large" if len(data) > MAX_FILE_BYTES else "")
    return Version(checksum(data), None if skipped else snapshot_of(data.decode("utf-8", "surrogateescape")), skipped)


def checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):x}"


def is_ignored(store: Store, path: str) -> bool:
    if store.git_dir is None:
        return _listed_as_ignored(store, path)
    return not is_tracked(store, path) and _git_ignores(store, path, ignore_rules(store, path))


def is_tracked(store: Store, path: str) -> bool:
    """Looked up in the bytes of git's index, to save starting git. In its rarer formats the answer is always no."""
    index, name = os.path.join(store.git_dir or store.cache, "index"), os.fsencode(git_prefix(store) + path)
    return len(name).to_bytes(2) + name + b"\0" in _bytes_of(index, stamp(index))


def ignore_rules(store: Store, path: str) -> str:
    """A value that changes with the project's rules for ignoring this path."""
    parts = (git_prefix(store) + path).split("/")
    files = [os.path.join(store.checkout or store.root, *parts[:depth], ".gitignore") for depth in range(len(parts))]
    files.append(os.path.join(store.git_common or store.cache, "info", "exclude"))
    return checksum(" ".join(map(stamp, files)).encode())


@functools.lru_cache(1)
def _bytes_of(path: str, version: str) -> bytes:
    if version == "missing":
        return b""
    with open(path, "rb") as file:
        return file.read()


@functools.lru_cache(10_000)
def _git_ignores(store: Store, path: str, _rules: str) -> bool:
    return git_bytes(store, "check-ignore", "-q", "--", f"./{path}") is not None


def _listed_as_ignored(store: Store, path: str) -> bool:
    """A project without git may have `.gitignore` files all the same."""
    from fnmatch import fnmatchcase

    parts, ignored = path.split("/"), False
    for depth in range(len(parts)):
        rest = parts[depth:]
        rules = store.absolute("/".join([*parts[:depth], ".gitignore"]))
        for line in (read_exact(rules) or "").lstrip("\ufeff").splitlines() if os.path.isfile(rules) else ():
            pattern = line.strip().removeprefix("!").removeprefix("**/").rstrip("/")
            names = ["/".join(rest[: end + 1]) for end in range(len(rest))] if "/" in pattern else rest
            if any(fnmatchcase(name, pattern.lstrip("/")) for name in names[: -1 if line.endswith("/") else None]):
                ignored = not line.startswith("!")
    return ignored
