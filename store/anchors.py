"""The ledger's head at each commit, kept in git so that it outlives the ledger's folder.

A ref names a blob with a line of JSON for each anchor. That adds no commit and no file, and is neither pushed nor
fetched unasked.
"""

from __future__ import annotations

import json
import os

from decisis.store.blobs import digest
from decisis.store.formats import too_new
from decisis.store.git import git_bytes
from decisis.store.ledger import FORMAT, parse_event, segments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.store.ledger import Event
    from decisis.store.project import Store

    Anchor = dict[str, Any]

_KEPT = 100


def read_anchors(store: Store) -> list[Anchor]:
    """Oldest first, each with seq, hash and commit."""
    return _read(store)[0]


def _read(store: Store) -> tuple[list[Anchor], bool]:
    """With whether a later release wrote any, which are left out."""
    text = git_bytes(store, "cat-file", "blob", _ref(store)) if store.checkout else None
    anchors, later = [], False
    for line in (text or b"").splitlines():
        try:
            anchor = json.loads(line)
            if too_new("event", anchor, ""):
                later = True
                continue
            anchors.append({"seq": int(anchor["seq"]), "hash": str(anchor["hash"]), "commit": str(anchor["commit"])})
        except (ValueError, KeyError, TypeError):
            continue
    return anchors, later


def add_anchor(store: Store, head: tuple[int, str], commit: str) -> None:
    """Call it under the ledger's lock. A ledger that contradicts its last anchor gets no new one to vouch for it."""
    anchors, later = _read(store)
    if later or not head[0] or (anchors and (anchors[-1]["hash"] == head[1] or not holds(store, anchors[-1]))):
        return
    anchors.append({"seq": head[0], "hash": head[1], "commit": commit})
    text = "".join(f"{json.dumps({'v': FORMAT, **anchor})}\n" for anchor in anchors[-_KEPT:])
    if blob := git_bytes(store, "hash-object", "-w", "--stdin", stdin=text.encode()):
        git_bytes(store, "update-ref", _ref(store), blob.decode().strip())


def drop_anchors(store: Store) -> None:
    if store.checkout:
        git_bytes(store, "update-ref", "-d", _ref(store))


def holds(store: Store, anchor: Anchor) -> bool:
    return event_at(store, anchor) is not None


def event_at(store: Store, anchor: Anchor) -> Event | None:
    """The event with that seq and hash, if the ledger has it. It reads one segment."""
    earlier = [path for path in segments(store) if os.path.basename(path) <= f"{anchor['seq']:012}.jsonl"]
    if not earlier:
        return None
    mark = anchor["hash"].encode()
    with open(earlier[-1], "rb") as file:
        events = filter(None, (parse_event(line) for line in file if mark in line))
        return next((e for e in events if (e["seq"], e["hash"]) == (anchor["seq"], anchor["hash"])), None)


def project_key(prefix: str) -> str:
    """What tells a monorepo's projects apart in a ref, where a folder's name need not be valid."""
    return digest(prefix)[:16] if prefix else "root"


def _ref(store: Store) -> str:
    """By the private folder, which stays with a project that is moved inside its repository."""
    inner = store.private[len(os.path.join(store.git_common or "", "decisis", "projects", "")) :]
    return f"refs/decisis/anchors/{project_key(inner and inner.replace(os.sep, '/') + '/')}"
