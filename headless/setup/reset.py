"""Empty a project's memory, after copying it to a backup."""

import os
import shutil
import tempfile
import time

from decisis.insight.sharing.transport import remove_transport
from decisis.insight.sync import sync
from decisis.store.anchors import drop_anchors
from decisis.store.chains import pulled_folder
from decisis.store.files import Appender
from decisis.store.formats import refuse_newer
from decisis.store.ledger import Ledger, head_path, segments, waiting_folder
from decisis.store.log import read_log
from decisis.store.project import Store

# What stays in the memory folder: its settings, the log's own file, and the private folder of a project without git.
_KEPT = ("config.yaml", "enforcement.yaml", "decisis.toml", ".gitignore", ".gitattributes", "decisions.jsonl", "local")


def reset_memory(store: Store) -> str:
    """Return the backup's folder."""
    with Appender(store.log) as log, Ledger(store):
        for name in os.listdir(store.memory):
            if name.endswith(".jsonl"):
                refuse_newer(read_log(os.path.join(store.memory, name))[1])
        backup = _back_up(store)
        log.file.truncate(0)
        records = [os.path.join(store.memory, name) for name in os.listdir(store.memory) if name not in _KEPT]
        # The ledger goes too, or the next `init` would refill the log from it.
        history = [*segments(store), waiting_folder(store), head_path(store), os.path.join(store.private, "blobs")]
        for path in [*records, *history, pulled_folder(store), store.cache]:
            delete(path)
        remove_transport(store)
        drop_anchors(store)
    sync(store)
    return backup


def delete(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def _back_up(store: Store) -> str:
    folder = os.path.join(store.private, "backups")
    os.makedirs(folder, exist_ok=True)
    backup = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=folder)
    shutil.copytree(
        store.memory,
        os.path.join(backup, "memory"),
        ignore=lambda parent, _: ["local"] if parent == store.memory else [],
        symlinks=True,  # what lies behind a link is not ours to copy
    )
    for name in ("ledger", "blobs", "pulled"):
        if os.path.isdir(source := os.path.join(store.private, name)):
            shutil.copytree(source, os.path.join(backup, name))
    if os.path.exists(head_path(store)):
        shutil.copy(head_path(store), backup)
    return backup
