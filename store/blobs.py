"""Compressed content, named by a salted hash. It lies outside the ledger's chain, so it can be erased.

A blob is its salt followed by JSON. The salt goes when the blob is erased, so the name that stays in the chain is no
way to check a guess at the content. A new blob is a file of its own, until `gc` moves it into the pack.
"""

from __future__ import annotations

import json
import os
import sys
import zlib

from decisis.store.files import replace_bytes
from decisis.store.places import link_out, plain_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Self

    from decisis.store.pack import Pack
    from decisis.store.project import Store

SALT = 16  # bytes


def digest(text: str | bytes) -> str:
    """SHA-256, from the interpreter's own module: loading OpenSSL through hashlib is a tenth of a hook's time."""
    module = sys.modules.get("hashlib") or _light_hashes()
    return str(module.sha256(text.encode("utf-8", "replace") if isinstance(text, str) else text).hexdigest())


def make_blob(content: dict[str, Any], key: bytes | None = None) -> tuple[str, bytes]:
    """A name and its blob. Under one `key`, equal content gets one name."""
    text = json.dumps(content, sort_keys=True).encode()
    inner = digest(text).encode()
    salt = os.urandom(SALT) if key is None else bytes.fromhex(digest(key + inner))[:SALT]
    return digest(salt + inner), salt + text


def name_of(blob: bytes) -> str:
    return digest(blob[:SALT] + digest(blob[SALT:]).encode())


def unpacked(data: bytes) -> bytes:
    """`zlib.decompress` would pass over bytes that were added at the end."""
    reader = zlib.decompressobj()
    blob = reader.decompress(data)
    if reader.unused_data or not reader.eof:
        raise zlib.error("not one whole stream")
    return blob


def put_blob(store: Store, content: dict[str, Any], *, shared: bool = False) -> str:
    """Content that is `shared` is stored once, however many events name it."""
    name, blob = make_blob(content, _key(store) if shared else None)
    if shared and os.path.exists(loose_path(store, name)):
        os.utime(loose_path(store, name))  # `gc` spares what is new, though no event names it yet
    else:
        replace_bytes(loose_path(store, name), zlib.compress(blob, 1), durable=False)
    return name


def get_blob(store: Store, name: str | None) -> dict[str, Any]:
    """Content that was erased or damaged reads as empty."""
    with Blobs(store) as blobs:
        return blobs.get(name)


class Blobs:
    """Reads many blobs with the pack opened once. Use it in a `with` block."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._pack: Pack | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pack:
            self._pack.close()

    def get(self, name: str | None) -> dict[str, Any]:
        blob = self.raw(name) if is_name(name) else None
        return dict(json.loads(blob[SALT:])) if blob and name_of(blob) == name else {}

    def raw(self, name: Any) -> bytes | None:
        """None if it is not there, and empty if it cannot be unpacked."""
        try:
            with open(loose_path(self.store, name), "rb", opener=plain_file) as file:
                return unpacked(file.read())
        except zlib.error:
            return b""
        except OSError:
            return self.pack.get(name) if self.pack else None

    @property
    def pack(self) -> Pack | None:
        if self._pack is None and os.path.isfile(path := pack_path(self.store)) and not link_out(path):
            from decisis.store.pack import Pack

            self._pack = Pack(path)
        return self._pack


def is_name(value: object) -> bool:
    return isinstance(value, str) and len(value) == 64 and not value.strip("0123456789abcdef")


def loose_path(store: Store, name: str) -> str:
    return os.path.join(store.private, "blobs", name[:2], name[2:])


def pack_path(store: Store) -> str:
    return os.path.join(store.private, "blobs", "pack-1.sqlite")


def loose_blobs(store: Store) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file that holds a blob, or a write of one that never finished, with its name."""
    top = os.path.join(store.private, "blobs")
    for folder in list(os.scandir(top)) if os.path.isdir(top) and not link_out(top) else ():
        for entry in list(os.scandir(folder)) if folder.is_dir(follow_symlinks=False) else ():
            yield folder.name + entry.name, entry


def change_key(store: Store) -> None:
    """With the old key, the salt of erased content could be worked out from a guess."""
    replace_bytes(os.path.join(store.private, "blobs", "key"), os.urandom(32), durable=False)


def _key(store: Store) -> bytes:
    path = os.path.join(store.private, "blobs", "key")
    if not os.path.exists(path):
        change_key(store)
    with open(path, "rb", opener=plain_file) as file:
        return file.read() or os.urandom(32)


def _light_hashes() -> Any:
    try:
        return __import__("_sha256" if sys.version_info < (3, 12) else "_sha2")
    except ImportError:  # a FIPS build
        return __import__("hashlib")
