"""What one source file declares and uses, in the same terms for every language.

A use is a list of steps from a name in the file's scope. `Shop().cart.add` is `("Shop", CALL, "cart", "add")`, and a
local variable is replaced by the steps that gave it its value or type.
"""

import json
import sqlite3
from functools import cached_property
from typing import NamedTuple

from decisis.store.graph.place import family, language
from decisis.store.redact import redact

Steps = tuple[str, ...]
CALL = "()"  # a function's result, or an instance of a type
SUPER = "^"
CALLABLE = ("function", "method")
VALUES = ("constant", "variable", "field", "property")
_LONGEST = 12
_TEXT_MARKS = frozenset("\"'`#/")  # of a string or a comment, which may hold a secret


class Symbol(NamedTuple):
    name: str  # with its owners: "Cart.add"
    kind: str
    start: int
    end: int
    public: bool
    # One list for each overload: "a", "a=" (optional), "/a" (by position only), ":a" (by keyword only), "*", "**".
    params: tuple[Steps, ...] = ()
    receiver: bool = False  # a call through the type passes the instance first
    gives: str = ""  # what a call must be ready for: "async", or Go's number of results
    type: Steps = ()  # of its value, or of its result
    bases: tuple[Steps, ...] = ()
    signature: str = ""
    doc: str = ""


class Import(NamedTuple):
    local: str  # the name that it binds: "" for none, and "*" last for all that the module has
    spec: str  # the module; "" where the steps start in this file, as in Rust
    steps: Steps
    line: int


class Call(NamedTuple):
    positional: int
    keywords: Steps = ()
    spread: bool = False  # there may be more arguments than can be counted
    takes: str = ""  # see `Symbol.gives`


class Use(NamedTuple):
    steps: Steps
    line: int
    caller: str
    call: Call | None


class Declared(NamedTuple):
    """How to find a declaration in the text without a parser: `head` starts its line."""

    kind: str
    head: str
    public: bool


class Facts:
    def __init__(self) -> None:
        self.doc = ""
        self.problem = ""  # why these facts may be incomplete
        self.package = ""  # Go's package, or "commonjs"
        self.open = False  # it may have names that its text does not show
        self.symbols: dict[str, Symbol] = {}
        self.imports: list[Import] = []
        self.exports: dict[str, Steps] | None = None  # None where every name can be imported
        self.stored_body = "[{},[]]"

    # A file that another only consults needs neither of these, and they are most of its size.
    @cached_property
    def declared(self) -> dict[str, Declared]:
        return {key: Declared(*value) for key, value in json.loads(self.stored_body)[0].items()}

    @cached_property
    def uses(self) -> list[Use]:
        return [
            Use(tuple(steps), line, caller, call and Call(call[0], tuple(call[1]), *call[2:]))
            for steps, line, caller, call in json.loads(self.stored_body)[1]
        ]

    def dumps(self) -> list[str]:
        """Signatures and comments may hold secrets, so they are left out and read from the file when asked for."""
        symbols = [symbol[:-2] for symbol in self.symbols.values()]
        parts = (self.package, self.open, symbols, self.imports, self.exports), (self.declared, self.uses)
        return [json.dumps(part, separators=(",", ":")) for part in parts]


def stored_facts(db: sqlite3.Connection, path: str) -> Facts:
    facts, row = Facts(), db.execute("SELECT scope, body FROM facts WHERE path = ?", (path,)).fetchone()
    if not row:
        return facts
    facts.package, facts.open, symbols, imports, exports = json.loads(row[0])
    for name, kind, start, end, public, params, receiver, gives, steps, bases in symbols:
        params, bases = tuple(map(tuple, params)), tuple(map(tuple, bases))
        facts.symbols[name] = Symbol(name, kind, start, end, public, params, receiver, gives, tuple(steps), bases)
    facts.imports = [Import(local, spec, tuple(steps), line) for local, spec, steps, line in imports]
    facts.exports = exports and {name: tuple(steps) for name, steps in exports.items()}
    facts.stored_body = row[1]
    return facts


def read_facts(path: str, text: str) -> Facts:
    """Loads only the parser that the file needs."""
    from importlib import import_module

    module = import_module(f"decisis.store.graph.read.{family(path)}")
    try:
        facts: Facts = module.read(language(path), text)
    except (RecursionError, MemoryError):
        return unread("it is nested too deeply to parse")
    return facts


def unread(problem: str) -> Facts:
    facts = Facts()
    facts.problem, facts.open = problem, True
    return facts


class Collector:
    """What the readers share: the facts so far, and the function and local names that they are inside."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.facts = Facts()
        self.caller = ""
        self.locals: dict[str, Steps] = {}  # empty steps where the value is not known
        self._uses: dict[tuple[Steps, str, Call | None], int] = {}

    def named(self, name: str) -> Steps:
        return self.locals.get(name, (name,))

    def use(self, steps: Steps, line: int, call: Call | None = None) -> None:
        if steps and len(steps) <= _LONGEST:
            self._uses.setdefault((steps, self.caller, call), line)

    def declare(self, symbol: Symbol, head: str) -> None:
        """`head` is the text of its line up to the end of its name."""
        self.facts.symbols[symbol.name] = symbol
        self.facts.declared[symbol.name] = Declared(symbol.kind, head[-200:], symbol.public)

    def returns(self, steps: Steps) -> None:
        """Without an annotation, a function is taken to give what its first `return` of a call gives."""
        symbol = self.facts.symbols.get(self.caller)
        if symbol and symbol.kind in CALLABLE and not symbol.type and steps[-1:] == (CALL,):
            self.facts.symbols[self.caller] = symbol._replace(type=steps)

    def bind(self, entry: Import, statement: str = "", *, public: bool = False) -> None:
        self.facts.imports.append(entry)
        if statement:
            self.facts.declared.setdefault(import_key(entry), Declared("import", statement, public))

    def finish(self, *, closed: bool = False) -> Facts:
        """In a `closed` file every name of the project's is declared or imported, so other uses are dropped."""
        known = {*self.facts.symbols, *(entry.local for entry in self.facts.imports)}
        self.facts.uses = [
            Use(steps, line, caller, call)
            for (steps, caller, call), line in self._uses.items()
            if not closed or steps[0] in known or "*" in known
        ]
        for key, own in self.facts.declared.items():
            if not _TEXT_MARKS.isdisjoint(own.head):
                self.facts.declared[key] = own._replace(head=redact(own.head))
        return self.facts


def import_key(entry: Import) -> str:
    return f"{entry.local}@{entry.spec}{'.'.join(entry.steps)}" if entry.local.endswith("*") else entry.local


def then(steps: Steps, *more: str) -> Steps:
    """What follows an unknown value is unknown, and so is the end of a very long chain."""
    return (*steps, *more) if 0 < len(steps) <= _LONGEST else ()
