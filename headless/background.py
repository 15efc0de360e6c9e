"""Starting decisis as a process that outlives its caller. Light enough for the hook."""

from __future__ import annotations

import os
import sys
import time

from decisis.store.places import plain_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    import subprocess

    from decisis.store.project import Store

_DAY, _PAUSE = 24 * 3600, 600
_CROWDED = 16  # blobs in one of their 256 folders


def start_detached(store: Store, *words: str) -> subprocess.Popen[bytes]:
    import subprocess

    quiet = subprocess.DEVNULL  # a client waits for every process that holds its hook's output
    detached = getattr(subprocess, "DETACHED_PROCESS", 0)
    command = [sys.executable, "-P", "-m", "decisis", *words]
    return subprocess.Popen(
        command, cwd=store.root, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True, creationflags=detached
    )


def gc_if_due(store: Store) -> None:
    """Once a day, and sooner when about 4,000 blobs wait to be packed."""
    marker, sample = os.path.join(store.private, "last-gc"), os.path.join(store.private, "blobs", "17")
    if not os.path.isdir(store.private):
        return
    age = time.time() - os.path.getmtime(marker) if os.path.exists(marker) else None
    due = age is not None and (
        age > _DAY or (age > _PAUSE and os.path.isdir(sample) and len(os.listdir(sample)) > _CROWDED)
    )
    if due or age is None:
        with open(marker, "wb", opener=plain_file):
            os.utime(marker)
    if due:
        start_detached(store, "gc")
