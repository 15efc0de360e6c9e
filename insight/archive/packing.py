"""Writing the whole memory to one file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from decisis.insight.archive import carried
from decisis.insight.archive.container import is_plain_name, pack
from decisis.insight.archive.inventory import LEDGER, Inventory, path_of, without_secrets
from decisis.insight.browse.export import new_file
from decisis.insight.sharing.folders import chain_files
from decisis.store.chains import MANIFEST
from decisis.store.files import read_exact
from decisis.store.formats import refuse_newer
from decisis.store.log import parse_log, read_log
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.redact import redact


@dataclass
class Exported:
    path: str
    decisions: int = 0
    files: list[str] = field(default_factory=list)
    ledgers: int = 0
    warnings: list[str] = field(default_factory=list)


def export_memory(store: Store, path: str, progress: Progress, *, overwrite: bool = False) -> Exported:
    lines = read_log(store.log)[0]
    done = Exported(path, sum(not line.get("_amendment_to_id") for line in lines))
    with new_file(path, overwrite=overwrite, mode=0o600) as file:
        pack(file, redact(store.name), _members(store, done, progress))
    return done


def _members(store: Store, done: Exported, progress: Progress) -> Iterator[tuple[str, bytes]]:
    inventory = Inventory(store)
    for name in inventory.names():
        progress(f"Packing {name}")
        if (text := _fit_to_leave(inventory, name, done.warnings)) is not None:
            done.files.append(name)
            yield name, text.encode("utf-8", "surrogateescape")
    if events := carried.carried_text(store):
        yield carried.NAME, events.encode()
    for name, data in chain_files(store):
        progress(f"Packing {LEDGER}{name}")
        done.ledgers += name.endswith(MANIFEST)
        yield LEDGER + name, data


def _fit_to_leave(inventory: Inventory, name: str, warnings: list[str]) -> str | None:
    path = path_of(inventory.store, name)
    shown = redact(inventory.store.shown(path))
    if not (is_plain_name(name) and inventory.holds(name)) or redact(name) != name:
        warnings.append(f"{shown} was left out, since an archive may not hold that name; copy it yourself.")
    elif (text := read_exact(path)) is None:
        warnings.append(f"{shown} was left out, since it is no file of this project.")
    elif (safe := without_secrets(name, text)) is None:
        warnings.append(f"{shown} was left out, since it holds a secret and is not UTF-8 text.")
    else:
        if name.endswith(".jsonl"):
            refuse_newer(parse_log(text, shown)[1])
        if safe != text:
            warnings.append(f"{shown} holds what looks like a secret, which was left out of the archive.")
        return safe
    return None
