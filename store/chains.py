"""Other clones' ledgers, which `ledger pull` and `import` bring. They are only read, and authorise nothing."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from decisis.store.files import read_cached
from decisis.store.project import Store

MANIFEST = "chain.json"


@dataclass(frozen=True)
class Owner:
    """Whose a chain is, by its own word."""

    chain: str
    who: str
    machine: str

    def __str__(self) -> str:
        return f"{self.who or 'someone'} on {self.machine or 'another machine'} (chain {self.chain})"


class Chain(Store):
    """The project with another ledger in place of its own, so that whatever reads a ledger reads this one."""

    def __init__(self, store: Store, name: str, folder: str = "") -> None:
        vars(self).update(vars(store))
        self._folder = folder or os.path.join(pulled_folder(store), name)
        self.facts = read_cached(os.path.join(self._folder, MANIFEST))
        self.owner = Owner(name, str(self.facts.get("who", "")), str(self.facts.get("machine", "")))

    @property
    def private(self) -> str:
        return self._folder


def pulled_folder(store: Store) -> str:
    return os.path.join(store.private, "pulled")


def pulled_chains(store: Store) -> list[Chain]:
    folder = pulled_folder(store)
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [Chain(store, name) for name in names if is_chain_name(name)]


def is_chain_name(name: str) -> bool:
    """The start of its first event's hash, and more where a copy of that ledger has the name already."""
    return bool(re.fullmatch("[0-9a-f]{12}(-[0-9a-f]{8})?", name))
