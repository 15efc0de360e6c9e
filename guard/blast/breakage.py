"""Which uses an edit breaks: each is followed through the project as it is, and again as it would be."""

import os
import sqlite3
import time
from typing import NamedTuple

from decisis.guard.blast.calls import newly_wrong
from decisis.guard.blast.declarations import altered
from decisis.guard.edit import Edit
from decisis.store.files import stamp
from decisis.store.graph.facts import SUPER, Facts, Import, Symbol, Use, read_facts, stored_facts
from decisis.store.graph.link import UNKNOWN, Link, Linker
from decisis.store.graph.place import declared_name, language
from decisis.store.graph.view import Place, View, file_facts, join
from decisis.store.project import Store

_SECONDS = 1.5  # of processor time, so that a busy machine gives the same verdict
_DEEPEST = 10


class Breakage(NamedTuple):
    """One file that a change of one symbol breaks."""

    edit: Edit
    symbol: str  # "" for the module itself
    declared_at: int
    user: str
    line: int
    fault: str  # "" where the symbol is gone


class _Present(View):
    """The graph, corrected by the files on disk and then by the texts of an edit."""

    def __init__(
        self, store: Store, db: sqlite3.Connection, listed: dict[str, str], edited: dict[str, Facts | None]
    ) -> None:
        self._db, self._edited = db, edited
        self._stamps = dict(db.execute("SELECT path, stamp FROM files"))
        super().__init__(store, [*listed, *edited], self._current)
        self.names -= {path for path, facts in edited.items() if facts is None}

    def has(self, path: str) -> bool:
        if path in self._edited:
            return self._edited[path] is not None
        absolute = self.store.absolute(path)
        return os.path.isfile(absolute) and (path in self.names or self.store.relative(absolute) == path)

    def listing(self, folder: str) -> list[str]:
        absolute = self.store.absolute(folder)
        on_disk = [join(folder, name) for name in os.listdir(absolute)] if os.path.isdir(absolute) else []
        return sorted(filter(self.has, {*on_disk, *super().listing(folder)}))

    def _current(self, path: str) -> Facts:
        if edited := self._edited.get(path):
            return edited
        if self._stamps.get(path) == stamp(self.store.absolute(path)):
            return stored_facts(self._db, path)
        return file_facts(self.store, path) if language(path) else Facts()


def breakages(
    store: Store,
    db: sqlite3.Connection,
    listed: dict[str, str],
    edits: list[Edit],
    suspects: dict[Edit, tuple[set[str], set[str]]],
    problems: list[str],
) -> list[Breakage]:
    """`suspects` gives each edit's touched declarations, and the files that may need them."""
    deadline = time.process_time() + _SECONDS
    sources = [edit for edit in edits if language(edit.path)]
    old = {edit.path: _facts(edit.path, edit.before) for edit in sources}
    new = {edit.path: _facts(edit.path, edit.after) for edit in sources}
    before, after = _Present(store, db, listed, old), _Present(store, db, listed, new)
    found: list[Breakage] = []
    for edit, (names, users) in suspects.items():
        if (problem := after.facts(edit.path).problem) and not before.facts(edit.path).problem:
            problems.append(f"After an edit of {edit.path} {problem}, so its blast radius was not evaluated.")
            continue
        declared = [(key, *own[:2]) for key, own in before.facts(edit.path).declared.items() if own.public]
        names |= (
            {row[0] for row in declared} if edit.after is None else altered(declared, edit.before or "", edit.after)
        )
        usual = Linker(before, edit.path)
        later = Linker(after, edit.path, usual)
        for user in sorted(users):
            if time.process_time() > deadline:
                problems.append(f"{edit.path} has so many users that some were not evaluated for blast radius.")
                break
            # A user that the same patch edits is judged by its new text.
            earlier = Linker(_Present(store, db, listed, {**old, user: new[user]}), user) if user in new else usual
            found += _in_file(edit, names, user, earlier, later)
    return found


def _facts(path: str, text: str | None) -> Facts | None:
    return None if text is None else read_facts(path, text)


def _in_file(edit: Edit, names: set[str], user: str, earlier: Linker, later: Linker) -> list[Breakage]:
    """For each symbol one place, a call before an import."""
    facts = later.view.facts(user)
    found: dict[str, Breakage] = {}
    sites: list[Import | Use] = [*facts.uses, *facts.imports]
    for site in sites:
        old = earlier.link(user, site)
        keys = [key for path, key in old.hops if path == edit.path and key in names]
        if not keys or old.place is None or old.place is UNKNOWN:
            continue
        key, fault = _judge(edit.path, keys, user, site, old, earlier, later)
        if fault is not None:
            name = declared_name(key)
            name = old.place.name if name.endswith("*") else name
            symbol = earlier.symbol(Place(edit.path, name))
            found.setdefault(name, Breakage(edit, name, symbol.start if symbol else 0, user, site.line, fault))
    return [breakage for name, breakage in found.items() if name or len(found) == 1]


def _judge(
    path: str, keys: list[str], user: str, site: Import | Use, old: Link, earlier: Linker, later: Linker
) -> tuple[str, str | None]:
    """Which of the touched declarations is to blame, and the fault: "" if it is gone, None if the use still works."""
    new = later.link(user, site)
    # In `from .pay import pay` the module is still found when the function has gone.
    if new.place is None or (old.place and old.place.name and not new.place.name):
        if lost := next((key for key in keys if key and (path, key) not in new.hops), ""):
            return lost, None if _overrides(earlier, Place(path, lost)) else ""
        member = site.steps[-1] if isinstance(site, Use) and earlier.symbol(Place(path, keys[-1])) else ""
        return keys[-1], member and f"uses its `{member}`"
    declared = later.view.facts(path).declared.get(keys[-1])
    if declared and not declared.public and not later.resolver.sees_private(user, path):
        return keys[-1], ""
    return keys[-1], _fault(site, old, new, earlier, later) or None


def _fault(site: Import | Use, old: Link, new: Link, earlier: Linker, later: Linker) -> str:
    was, now = earlier.symbol(old.runs or old.place), later.symbol(target := new.runs or new.place)
    if not (isinstance(site, Use) and site.call and was and now and target):
        return ""
    if was.kind == "class" and not was.params:  # it had no constructor of its own, and so took this call
        was = _taking(was, site.call.positional, site.call.keywords)
    if now.kind == "class" and not now.params and _takes_nothing(later, target):
        now = _taking(now, 0, ())
    return newly_wrong(site.call, was, now, bound=target.inside or bool(old.runs), script=later.family == "script")


def _taking(symbol: Symbol, positional: int, keywords: tuple[str, ...]) -> Symbol:
    return symbol._replace(params=((*["/_"] * positional, *(f":{name}" for name in keywords)),))


def _takes_nothing(linker: Linker, owner: Place, depth: int = 0) -> bool:
    """Whether a class without a constructor surely gets none, from a decorator such as attrs' or a foreign base."""
    symbol = linker.symbol(owner)
    if not symbol or symbol.kind != "class" or symbol.params or depth > _DEEPEST:
        return False
    facts = linker.view.facts(owner.path)
    outside = [use for use in facts.uses if use.caller == owner.name and use.steps not in symbol.bases]
    members = [s for s in facts.symbols.values() if s.name.startswith(f"{owner.name}.") and s.start > symbol.start]
    is_decorated = any(use.line < min((s.start for s in members), default=0) for use in outside)
    if is_decorated or f"{owner.name}.__new__" in facts.symbols:
        return False
    bases = [steps and linker.link(owner.path, Use(steps, 0, "", None)).place for steps in symbol.bases]
    return all(base and _takes_nothing(linker, base, depth + 1) for base in bases)


def _overrides(linker: Linker, place: Place) -> bool:
    """A method that calls its namesake through `super` is still there, inherited, when it is removed."""
    inherited = (SUPER, place.name.rpartition(".")[2])
    return any(use.caller == place.name and use.steps[-2:] == inherited for use in linker.view.facts(place.path).uses)
