"""Keeping reads and writes inside the project, and on plain files. Light enough for the hook.

A repository that was cloned can hold a link to anywhere on the machine, under any name.
"""

from __future__ import annotations

import errno
import os
import stat
import zlib

from decisis.store.errors import Misplaced

MEMORY = ".codevira"
CACHE = ".codevira-cache"
_OURS = (MEMORY, CACHE, ".persist")
_TOPS = tuple(os.sep + name for name in (MEMORY, CACHE, ".git"))
_CACHE_FILES = (".sqlite", ".json", ".log", ".gitignore")
_DAY_NS = 24 * 3600 * 10**9
_SHORT_INDEX = 30_000  # bytes
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)  # opening a FIFO would wait for its other end


def plain_file(path: str, flags: int) -> int:
    """An `opener` for `open` that raises Misplaced where `require_inside` does, and for anything but a regular file."""
    require_inside(path)
    try:
        descriptor = os.open(path, flags | _NO_WAIT, 0o666)
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENXIO, errno.EISDIR):
            raise not_a_file(path) from None
        raise
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise not_a_file(path)
    return descriptor


def not_a_file(path: str) -> Misplaced:
    kind = "a folder" if os.path.isdir(path) else "a pipe or a device" if os.path.exists(path) else "a broken link"
    return Misplaced(f"{path} is {kind} where a file should be; move it away, or put the file back.")


def require_inside(path: str) -> None:
    """Other programs' dotfiles are let through, since people link those to a folder of their own."""
    if link := link_out(path, dotfiles=False):
        raise Misplaced(f"{link} is a link that leads out of the project; replace it with what it stands for.")


def link_out(path: str, *, dotfiles: bool = True) -> str | None:
    """The link on the way to `path` by which it leaves a project that has a memory. Git's folder is outside too."""
    link = path = os.fspath(path)
    while (parent := os.path.dirname(link)) != link:
        if os.path.islink(link) and (root := project_around(parent)) and _leaves(root, path, dotfiles):
            return link
        if link.endswith(_TOPS):  # these are named from the root, which is a real path
            break
        link = parent
    return None


def _leaves(root: str, path: str, dotfiles: bool) -> bool:
    top, *rest = os.path.relpath(path, root).split(os.sep)
    real, inside = os.path.realpath(path), os.path.join(os.path.realpath(root), "")
    if top == ".git":
        private = os.path.join(os.path.realpath(os.path.join(root, top)), "decisis", "")
        return rest[:1] == ["decisis"] and not os.path.join(real, "").startswith(private)
    if ".git" in real.removeprefix(inside).lower().split(os.sep):
        return True
    return (dotfiles or top in _OURS or top[:1] != ".") and not os.path.join(real, "").startswith(inside)


def project_around(folder: str) -> str | None:
    """Codevira keeps machine state in ~/.codevira, which is no project."""
    while (parent := os.path.dirname(folder)) != folder:
        if os.path.lexists(os.path.join(folder, CACHE)) or os.path.lexists(os.path.join(folder, MEMORY)):
            return None if os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~")) else folder
        folder = parent
    return None


def cache_of(root: str, git_dir: str | None, place: str) -> str:
    """The cache's folder. One that cannot be trusted is set aside, for a place in git's folder or for none."""
    cache = os.path.join(root, CACHE)
    if not (misfit(cache) or (git_dir and _is_tracked(cache, git_dir))):
        return cache
    # By its place in the repository, since two projects there may have one name.
    return os.path.join(git_dir or os.devnull, "decisis-cache", f"{zlib.crc32(os.fsencode(place)):08x}")


def _is_tracked(cache: str, git_dir: str) -> bool:
    """Whether git brought the cache, which may then hold forged waivers or settings.

    Git's index can be megabytes long. So a long one that was read is remembered in the time of the cache's
    `.gitignore`, which no checkout can set.
    """
    index, marker = os.path.join(git_dir, "index"), os.path.join(cache, ".gitignore")
    try:
        mark = os.stat(index).st_mtime_ns - _DAY_NS
        if not os.path.isdir(cache) or (os.path.exists(marker) and os.stat(marker).st_mtime_ns == mark):
            return False
        with open(index, "rb") as file:
            names = file.read()
        # Version 4 shortens each name by the one before it, and a split index keeps its names in another file.
        packed = names[4:8] == b"\0\0\0\4" or b"link\0\0" in names
        if CACHE.encode() in (_listed_by_git(cache) if packed else names).lower():
            return True
        if packed or len(names) > _SHORT_INDEX:
            os.utime(marker, ns=(mark, mark))
    except OSError:
        pass
    return False


def _listed_by_git(cache: str) -> bytes:
    from decisis.store.git import git_in

    return git_in(os.path.dirname(cache), "ls-files", "--", f":(icase){CACHE}") or b""


def misfit(cache: str) -> str | None:
    """What makes a cache unsafe to use: SQLite, and whatever tidies a folder, would follow a link in it."""
    if os.path.islink(cache):
        return cache
    try:
        entries = list(os.scandir(cache))
    except OSError:
        return cache if os.path.isfile(cache) else None
    for entry in entries:
        folder, file = entry.is_dir(follow_symlinks=False), entry.is_file(follow_symlinks=False)
        if not (file if entry.name.endswith(_CACHE_FILES) else folder or (file and "." in entry.name)):
            return entry.path
    return None
