"""The archive's file: a zip whose manifest names its version, and each other file's SHA-256."""

from __future__ import annotations

import contextlib
import errno
import hashlib
import json
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from decisis.store import clock
from decisis.store.errors import Invalid
from decisis.store.files import MAX_MEMORY_BYTES
from decisis.store.formats import marked, require_known
from decisis.store.progress import Progress
from decisis.store.words import shorten

FORMAT, MANIFEST = "decisis-memory", "manifest.json"
MAX_FILES = 100_000
MAX_BYTES = 8_000_000_000
MAX_MANIFEST_BYTES = 30_000_000
MAX_RATIO = 500  # of unpacked to packed size. Memory reaches about 20, and only filler passes this
_SMALL = 50_000_000
# A wrong offset, two names that are one here, or a file where another name has a folder.
_CLASHES = (errno.EINVAL, errno.EEXIST, errno.ENOTDIR)
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def is_archive(path: str) -> bool:
    """By its start or its name, so that a damaged one is refused as that."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PK\3\4" or path.lower().endswith(".zip")


def is_plain_name(name: str) -> bool:
    """Whether a name stays below its folder, and out of git's, on every system."""
    odd = r"[\\\x00-\x1f\ud800-\udfff" + (":]" if os.name == "nt" else "]")
    parts = name.lower().split("/")
    fit = all(
        part.rstrip(". ") not in ("", ".git", "git~1") and len(part.encode(errors="replace")) < 230 for part in parts
    )
    return fit and len(name) < 1000 and not re.search(odd, name)


def pack(file: IO[bytes], project: str, members: Iterable[tuple[str, bytes]]) -> None:
    sums = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
            sums[name] = hashlib.sha256(data).hexdigest()
        header = {"format": FORMAT, **marked("archive", {"project": project, "created": clock.now(), "files": sums})}
        archive.writestr(MANIFEST, json.dumps(header, indent=1))


@contextlib.contextmanager
def unpacked(path: str, progress: Progress) -> Iterator[tuple[Path, list[str]]]:
    """A temporary folder with every file checked, and their names."""
    with tempfile.TemporaryDirectory(prefix="decisis-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        try:
            with zipfile.ZipFile(path) as archive:
                sums = _checked_listing(path, archive)
                for done, (name, expected) in enumerate(sums.items(), 1):
                    progress(f"Checking file {done:,} of {len(sums):,}")
                    if _extract(archive, name, folder / name) != expected:
                        raise damaged(path, f"{name} does not match its checksum")
        except (*_UNREADABLE, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _CLASHES:
                raise
            raise damaged(path, shorten(str(error), 100)) from error
        yield folder, list(sums)


def damaged(path: str, cause: str) -> Invalid:
    return Invalid(f"{path} is damaged ({cause}), so nothing was imported; copy or export it again.")


def not_memory(path: str, name: str) -> Invalid:
    return Invalid(
        f"{path} holds {shorten(name, 100)!r}, which is no part of a memory, so nothing was imported; "
        "make the archive with `decisis export FILE`."
    )


def _checked_listing(path: str, archive: zipfile.ZipFile) -> dict[str, Any]:
    members = archive.infolist()
    sizes = {member.filename: member.file_size for member in members if not member.is_dir()}
    manifest = json.loads(archive.read(MANIFEST)) if 0 < sizes.get(MANIFEST, 0) <= MAX_MANIFEST_BYTES else None
    if not (isinstance(manifest, dict) and manifest.get("format") == FORMAT):
        raise Invalid(f"{path} is no archive of a decisis memory; make one with `decisis export FILE`.")
    require_known("archive", manifest, path)
    room = min(MAX_BYTES, max(_SMALL, MAX_RATIO * os.path.getsize(path)))
    if len(members) > MAX_FILES or max(sizes.values()) > MAX_MEMORY_BYTES or sum(sizes.values()) > room:
        raise Invalid(
            f"{path} is too large: the most is {MAX_FILES:,} files, {MAX_MEMORY_BYTES // 10**6} MB in one, and "
            f"{MAX_BYTES // 10**9} GB or {MAX_RATIO} times its own size in all; run `decisis gc` and export it again."
        )
    for member in members:
        # Other methods unpack without bound, whatever size the listing gives.
        plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not (plain and is_plain_name(member.filename.removesuffix("/"))):
            raise not_memory(path, member.filename)
    sums = manifest.get("files")
    if not isinstance(sums, dict) or sums.keys() != sizes.keys() - {MANIFEST}:
        raise damaged(path, "its files are not those that its manifest lists")
    return sums


def _extract(archive: zipfile.ZipFile, name: str, target: Path) -> str:
    """Always as a plain file, even what the zip marks as a link."""
    target.parent.mkdir(parents=True, exist_ok=True)
    hashed = hashlib.sha256()
    with archive.open(name) as source, open(target, "xb") as file:
        while data := source.read(1 << 20):
            hashed.update(data)
            file.write(data)
    return hashed.hexdigest()
