"""Reading, replacing and appending to files without losing anything. Light enough for the hook."""

from __future__ import annotations

import errno
import json
import os
import sys
import time
import zlib

from decisis.store.errors import Busy, Invalid, Misplaced
from decisis.store.patience import pause
from decisis.store.places import CACHE, MEMORY, link_out, misfit, not_a_file, plain_file, project_around, require_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

MAX_FILE_BYTES = 2_000_000
MAX_MEMORY_BYTES = 500_000_000  # of a log, or another file that is rewritten whole
_SUM = b'{"crc":'
_SEALED = 1_000_000_000  # a modification time, in 2001


def read_source(path: str) -> str | None:
    """A project file's text with `\\n` line ends, or None where there is no such regular file inside the project."""
    if not os.path.isfile(path) or link_out(path):
        return None
    require_size(path, MAX_FILE_BYTES)
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def as_read(text: str) -> str:
    """As `read_source` would give it back."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def undecoded(text: str) -> list[tuple[int, str]]:
    """The first line, from 1, that held bytes of another encoding, with the cause."""
    at = text.find("\ufffd")
    cause = "has a character that is not UTF-8, and is read as \ufffd; save the file as UTF-8"
    return [(text.count("\n", 0, at) + 1, cause)] if at >= 0 else []


def read_target(path: str) -> str | None:
    """As `read_source`, through any link: an agent's edit belongs to the project in which it lands."""
    return read_source(os.path.realpath(path) if link_out(path) else path)


def read_exact(path: str) -> str | None:
    """Text that `replace_text` writes back byte for byte, or None where the file is missing."""
    try:
        with open(path, encoding="utf-8", errors="surrogateescape", newline="", opener=plain_file) as file:
            require_size(path)
            return file.read()
    except FileNotFoundError:
        return None
    except Misplaced:
        if os.path.isdir(path) and not link_out(path):
            raise
        return None  # a write in its place is refused, and doctor names it


def require_size(path: str, most: int = MAX_MEMORY_BYTES) -> None:
    if os.path.getsize(path) > most:
        raise Invalid(f"{path} is larger than {most:,} bytes, the most that decisis reads.")


def replace_text(path: str, text: str, *, durable: bool = True) -> None:
    replace_bytes(path, text.encode("utf-8", "surrogateescape"), durable=durable)


def replace_bytes(path: str, data: bytes, *, durable: bool = True) -> None:
    """Swap in new content at once, through a link inside the project and keeping the file's mode."""
    require_inside(path)
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)
    if os.path.lexists(target) and not os.path.isfile(target):
        raise not_a_file(path)
    folder = os.path.dirname(target)
    os.makedirs(folder, exist_ok=True)
    try:
        try:
            _swap(_workbench(folder), target, data, durable)
        except OSError as error:
            if error.errno not in (errno.EXDEV, errno.EACCES, errno.EROFS, errno.ENOENT, errno.ENOSPC):
                raise
            _swap(folder, target, data, durable)  # the cache is on another disk, is not ours, or has just gone
    except OSError as error:
        error.filename = path
        raise


def _workbench(folder: str) -> str:
    """Where a temporary file goes: one that a killed process leaves must not be among the files that git sees."""
    hidden = f"{os.sep}{CACHE}" in folder or f"{os.sep}.git{os.sep}" in folder
    root = None if hidden else project_around(folder)
    return os.path.join(root, CACHE) if root and not misfit(os.path.join(root, CACHE)) else folder


def _swap(folder: str, path: str, data: bytes, durable: bool) -> None:
    temporary = os.path.join(folder, f"{os.path.basename(path)[-100:]}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if os.path.exists(path):
            os.chmod(temporary, os.stat(path).st_mode)
        replace_file(temporary, path)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def replace_file(temporary: str, path: str) -> None:
    """Windows refuses for as long as a reader has the file open."""
    deadline = time.monotonic() + 0.2
    while True:
        try:
            return os.replace(temporary, path)
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline or not pause():
                raise


def drop_leftovers(folder: str, seconds: float, ending: str = ".tmp") -> None:
    """Delete the files of at least that age: by default, the temporary ones that killed writers left."""
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
        try:
            if entry.name.endswith(ending) and entry.stat().st_mtime <= time.time() - seconds:
                os.unlink(entry.path)
        except OSError:
            continue  # its writer lived, and has moved it


def read_cached(path: str) -> dict[str, Any]:
    """A JSON object that can be rebuilt, so that a missing or broken file reads as empty."""
    try:
        with open(path, "rb", opener=plain_file) as file:
            return unsummed(file.read())
    except OSError:
        return {}


def write_cached(path: str, value: dict[str, Any]) -> None:
    """Save what can be rebuilt. A read-only folder or a full disk only costs the next caller time."""
    try:  # noqa: SIM105 - contextlib is not loaded on the hook's path
        replace_bytes(path, summed(value), durable=False)
    except OSError:
        pass


def summed(value: dict[str, Any]) -> bytes:
    """JSON whose first key is a checksum of the rest, since a flipped bit can leave JSON that says something else."""
    rest = json.dumps(value).encode()[1:]
    return b"%s%d,%s" % (_SUM, zlib.crc32(rest), rest) if value else b"{}"


def unsummed(data: bytes) -> dict[str, Any]:
    """Empty unless it is an object, with the right checksum if it has one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(value, dict):
        return {}
    return {} if data.startswith(_SUM) and value.pop("crc") != zlib.crc32(data.rstrip().partition(b",")[2]) else value


def seal(path: str) -> None:
    """Mark a database as whole. SQLite has no checksums, but any later write, ours or not, undoes this mark."""
    try:  # noqa: SIM105
        os.utime(path, (_SEALED, _SEALED))
    except OSError:
        pass  # it will be rebuilt


def is_sealed(path: str) -> bool:
    try:
        return os.stat(path).st_mtime == _SEALED
    except OSError:
        return False


def stamp(path: str) -> str:
    """A value that differs whenever the file was written, replaced or removed."""
    try:
        status = os.stat(path)
    except OSError:
        return "missing"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


class Appender:
    """A file of lines, open for appending under an exclusive lock on the file itself, as Codevira takes it."""

    def __init__(self, path: str, *, patience: float = 10.0) -> None:
        self.path = os.fspath(path)
        self.patience = patience

    def __enter__(self) -> Self:
        require_inside(self.path)
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        deadline, seen, pulse = 0.0, "", _pulse(self.path)
        while True:
            self.file = open(self.path, "a+b", buffering=0, opener=plain_file)
            # A checkout may have replaced the file while this process waited for it.
            if _try_lock(self.file.fileno()) and is_current(self.file.fileno(), self.path):
                if pulse.endswith("lock"):
                    _beat(pulse)
                return self
            # While the lock changes hands, this is a queue and not a writer that is stuck.
            if seen != (seen := stamp(pulse)):
                deadline = time.monotonic() + self.patience
            self.file.close()
            if time.monotonic() > deadline or not pause():
                raise Busy.over(self.path)

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def append(self, lines: list[str], *, durable: bool = True) -> None:
        """Write all the lines or none. A torn last line is closed first, so that it costs only itself."""
        data = "".join(f"{line}\n" for line in lines).encode("utf-8", "replace")
        size = self.file.seek(0, os.SEEK_END)
        if size:
            self.file.seek(size - 1)
            if self.file.read(1) != b"\n":
                data = b"\n" + data
        try:
            while data:
                data = data[self.file.write(data) :]
            if durable:
                os.fsync(self.file.fileno())
        except OSError as error:
            self.file.truncate(size)
            error.filename = self.path
            raise

    def replace(self, text: str) -> None:
        if sys.platform == "win32":  # which cannot replace a file that is open
            self.file.truncate(0)
            self.append([text.removesuffix("\n")] if text else [])
        else:
            replace_text(self.path, text)


def _pulse(path: str) -> str:
    """What changes with each holder. A log's holder may write only an ADR, and touching the log would age the index."""
    folder, name = os.path.split(path)
    root, top = os.path.split(folder)
    return os.path.join(root, CACHE, f"{name}.lock") if top == MEMORY and name.endswith(".jsonl") else path


def _beat(pulse: str) -> None:
    try:
        if not os.path.exists(pulse):
            os.close(plain_file(pulse, os.O_WRONLY | os.O_CREAT))
        if not link_out(pulse):
            os.utime(pulse)
    except OSError:
        pass  # those who wait will give up sooner


def is_held(path: str, seconds: float = 1.0) -> bool:
    """Whether an Appender has the file for all of that time."""
    deadline = time.monotonic() + seconds
    try:
        with open(path, "rb", opener=plain_file) as file:
            while not _try_lock(file.fileno()):
                if time.monotonic() > deadline or not pause():
                    return True
    except OSError:
        pass
    return False


def is_current(descriptor: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except FileNotFoundError:
        return False


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            # Windows locks keep readers out too, so lock a byte far past the end.
            os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
