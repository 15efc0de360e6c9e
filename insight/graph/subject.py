"""The file that a question is about: whether it may be read, what it declares, and what memory says of it."""

import os
from functools import cached_property
from typing import Any, Self

from decisis.insight.graph.graph import open_graph, quiet
from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.graph.facts import Facts, Symbol
from decisis.store.graph.place import language
from decisis.store.graph.view import file_facts
from decisis.store.indexer import open_index
from decisis.store.notes.fences import Fence, read_fences
from decisis.store.progress import Progress
from decisis.store.project import Store
from decisis.store.redact import is_secret_file, redact
from decisis.store.words import shorten

Answer = dict[str, Any]
_SUPPORTED = "Python, TypeScript, TSX, JavaScript, JSX, Go and Rust"
_SHOWN = 5


def own_path(store: Store, typed: str, argument: str = "file_path") -> str:
    """The project-relative name of the file that a path leads to, after any link."""
    if not typed.strip() or not typed.isprintable() or len(typed) > 4096:
        raise Invalid(f"{argument} is not a path; give a file of the project, such as src/app.py.")
    tidy = scope.tidy(typed, store.root)
    path = None if tidy.startswith("~/") or ":/" in tidy else store.relative(store.absolute(tidy))
    if path is None:
        raise Invalid(f"{argument} {typed} is outside the project; give a path below {store.root}.")
    if is_secret_file(path) or is_secret_file(tidy) or ".git" in path.split("/"):
        raise Invalid(f"{argument} {typed} may hold secrets, so decisis does not read it; name a source file.")
    return path


class Subject:
    """Use it in a `with` block."""

    def __init__(self, store: Store, typed: str, progress: Progress = quiet) -> None:
        self.store = store
        self.path = own_path(store, typed)
        self.graph = open_graph(store, progress)
        self.index = open_index(store)
        self._facts: dict[str, Facts] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.graph.db.close()
        self.index.db.close()

    def absent(self) -> Answer | None:
        """Why the graph has nothing on it, if so. Its decisions and fences hold all the same."""
        if self.graph.has(self.path):
            return None
        answer: Answer = {"found": False, "file_path": self.path}
        if os.path.isdir(self.store.absolute(self.path)):
            hint = "That is a folder; name one of its files."
        elif not os.path.isfile(self.store.absolute(self.path)):
            name = f"/{self.path.rpartition('/')[2]}".lower()
            alike = [path for path in self.graph.files() if f"/{path}".lower().endswith(name)][:_SHOWN]
            advice = f"try {' or '.join(alike)}" if alike else "paths start at the project's root"
            hint = f"There is no such file; {advice}."
        elif not language(self.path):
            answer["unsupported_language"] = True
            hint = f"The graph cannot parse this file's language, so its users are unknown; it reads {_SUPPORTED}."
        else:
            hint = "This file is ignored by git, or is installed or minified code, so the graph leaves it out."
        return {**answer, **self.memory(), "hint": hint}

    def facts(self, path: str = "") -> Facts:
        """Read from the file itself, with signatures and comments."""
        path = path or self.path
        if path not in self._facts:
            self._facts[path] = file_facts(self.store, path) if language(path) and not is_secret_file(path) else Facts()
        return self._facts[path]

    def role(self, path: str = "") -> str:
        """The first sentence of its opening comment."""
        paragraph = " ".join(self.facts(path).doc.partition("\n\n")[0].split())
        first, stop, _ = paragraph.partition(". ")
        return shorten(redact(first + stop), 120)

    def symbols(self, name: str) -> list[Symbol]:
        """By its whole name, or else by its end: `add` finds `Cart.add`."""
        name, symbols = name.strip().replace("::", ".").removesuffix("()"), self.facts().symbols
        return [symbols[name]] if name in symbols else [s for s in symbols.values() if s.name.endswith(f".{name}")]

    def outline(self) -> list[Symbol]:
        return [symbol for symbol in self.facts().symbols.values() if symbol.kind != "field"]

    def no_symbol(self, name: str) -> Answer:
        names = [symbol.name for symbol in self.outline()]
        hint = f"{self.path} declares no {shorten(name, 80)!r}; name one of available_symbols."
        return {"found": False, "file_path": self.path, "available_symbols": names[:50], "hint": hint, **self.warning()}

    def warning(self) -> Answer:
        problem = self.facts().problem
        return {"parse_error": f"This answer may be incomplete, since {problem}."} if problem else {}

    def decisions(self, path: str = "") -> list[Decision]:
        """Locks first, then the newest."""
        return sorted(self.index.governing(path or self.path), key=lambda d: (d.binding, d.created), reverse=True)

    def fences(self, path: str = "") -> list[Fence]:
        return [fence for fence in self._fences if scope.covers(fence.path, path or self.path, self.store.root)]

    def memory(self, symbol: Symbol | None = None, *, full: bool = False) -> Answer:
        """The decisions and fences on the file, less those that are about another symbol than the one given."""
        decisions = [decision for decision in self.decisions() if self._concerns(decision.symbol, symbol)]
        fences = [fence for fence in self.fences() if self._concerns(fence.symbol, symbol)]
        most, width = (None, 10_000) if full else (_SHOWN, 200)
        answer: Answer = {
            "decisions": [
                {"id": d.id, "decision": shorten(d.text, width), "do_not_revert": d.binding}
                | ({"context": d.context, "rules": d.rules or []} if full else {})
                for d in decisions[:most]
            ],
            "fences": [{"target": fence.target, "why": shorten(redact(fence.why), width)} for fence in fences[:most]],
        }
        if hidden := len(decisions) + len(fences) - len(answer["decisions"]) - len(answer["fences"]):
            answer["more"] = f"{hidden} more decisions and fences; get_node with full lists them."
        return answer

    def _concerns(self, named: str, symbol: Symbol | None) -> bool:
        others = self.symbols(named) if symbol and named else []
        return not (symbol and others) or any(o.start <= symbol.end and symbol.start <= o.end for o in others)

    @cached_property
    def _fences(self) -> list[Fence]:
        return [fence for fence in read_fences(self.store)[0] if fence.why]
