"""Chains as plain files, for `export` and `import`. All content goes along, the private kinds too."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from decisis.insight.integrity.validate import chain_start
from decisis.insight.sharing.intake import MOST_FILE_BYTES, File, Taken, sharing, take
from decisis.insight.sharing.layout import identity, manifest, own_span, parts, verified
from decisis.store.blobs import digest
from decisis.store.chains import MANIFEST, pulled_chains
from decisis.store.progress import Progress
from decisis.store.project import Store


def chain_files(store: Store) -> Iterator[tuple[str, bytes]]:
    """Every chain held here, this clone's first, as `CHAIN/FILE` and its bytes. A broken one raises `Invalid`."""
    held = []
    if span := own_span(store):
        who, machine = identity(store)
        # Not the name that it is pushed under, or a pull would replace it with a chain that has less content.
        held.append((store, f"{span[0]['hash'][:12]}-{digest(machine + store.private)[:8]}", who, machine, *span))
    for chain in pulled_chains(store):
        if chain.facts and (first := chain_start(chain)):
            owner, head = chain.owner, (chain.facts["seq"], chain.facts["hash"])
            held.append((chain, owner.chain, owner.who, owner.machine, first, head))
    for ledger, name, who, machine, first, head in held:
        for part in parts(ledger, verified(ledger, first, head)):
            yield from ((f"{name}/{file}", data) for file, data in part.files().items())
        yield f"{name}/{MANIFEST}", manifest(who, machine, *head)


def take_folder(store: Store, folder: str, progress: Progress = lambda _: None, *, dry_run: bool = False) -> Taken:
    """One chain that `chain_files` gave, in a folder of its name. A bad one comes back as refused, with the reason."""

    def listed() -> dict[str, File]:
        return {path.name: _file(path) for path in Path(folder).iterdir() if path.is_file() and not path.is_symlink()}

    with sharing(store):
        return take(store, Path(folder).name, listed, "", progress, keep=not dry_run)


def _file(path: Path) -> File:
    size = path.stat().st_size
    return File(size, digest(path.read_bytes()) if size <= MOST_FILE_BYTES else "", path.read_bytes)
