"""The symbols of a file: their signatures and code, their callers and callees, and the tests that reach them."""

from decisis.guard.code.languages import is_test
from decisis.insight.graph.graph import Use
from decisis.insight.graph.subject import Answer, Subject
from decisis.store.errors import Invalid
from decisis.store.graph.facts import CALLABLE, Symbol
from decisis.store.graph.view import source_text
from decisis.store.redact import redact
from decisis.store.words import shorten

QUERIES = ("callers", "callees", "tests", "dependents", "symbols")
_MOST_CHARACTERS = 40_000
_TEST_DEPTH = 3  # calls between a test and the symbol


def signatures(subject: Subject, *, full: bool = False) -> Answer:
    if absent := subject.absent():
        return absent
    symbols = [
        symbol for symbol in subject.facts().symbols.values() if full or (symbol.public and symbol.kind != "field")
    ]
    if not symbols:  # a script or a test exports nothing, and still has an outline
        symbols = subject.outline()
    rows = [
        {**_naming(s), "signature_line": _signature(s), "start_line": s.start, "end_line": s.end}
        | ({"docstring": shorten(redact(s.doc.partition("\n\n")[0]), 160)} if s.doc else {})
        for s in symbols
    ]
    return {
        "found": True,
        "file_path": subject.path,
        "module_docstring": redact(subject.facts().doc)[: None if full else 600] or None,
        "symbol_count": len(rows),
        "symbols": rows,
        **subject.memory(),
        **subject.warning(),
        "hint": "get_code gives one symbol's source; full adds private symbols and fields.",
    }


def code(subject: Subject, name: str = "") -> Answer:
    """Without a name, the module's constants and variables."""
    if absent := subject.absent():
        return absent
    found = subject.symbols(name) if name else [s for s in subject.outline() if s.kind in ("constant", "variable")]
    if name and not found:
        return subject.no_symbol(name)
    lines = (source_text(subject.store, subject.path) or "").split("\n")
    shown = found[:1] if name else found
    spans = dict.fromkeys((symbol.start, symbol.end) for symbol in shown)
    source = redact("\n".join(line for start, end in spans for line in lines[start - 1 : end]))
    answer = {
        "found": True,
        "file_path": subject.path,
        "symbol": name or None,
        "kind": found[0].kind if name else "module_constants",
        "start_line": shown[0].start if shown else None,
        "end_line": shown[-1].end if shown else None,
        "docstring": redact(found[0].doc if name else subject.facts().doc) or None,
        "source": source[:_MOST_CHARACTERS],
        **subject.memory(found[0] if name else None),
        **subject.warning(),
    }
    if name and len(found) > 1:
        answer["hint"] = f"This is {found[0].name}; there is also {', '.join(s.name for s in found[1:])}."
    return answer | ({"truncated": True} if len(source) > _MOST_CHARACTERS else {})


def query(subject: Subject, name: str, kind: str, limit: int = 50) -> Answer:
    """Without a name, the question is about all of the file."""
    if (kind := kind.strip().lower()) not in QUERIES:
        raise Invalid(f"query_type cannot be {shorten(kind, 40)!r}; use one of {', '.join(QUERIES)}.")
    asked: Answer = {"file_path": subject.path, "symbol": name or None, "query_type": kind, "results": [], "count": 0}
    if absent := subject.absent():
        return asked | absent
    symbols = subject.symbols(name) if name and kind != "symbols" else list(subject.facts().symbols.values())
    if name and not symbols:
        return asked | subject.no_symbol(name)
    extra: Answer = {}
    if kind == "symbols":
        rows = [_row(subject, subject.path, symbol.name) for symbol in subject.outline()]
    elif kind in ("callers", "callees"):
        uses = _callers(subject, symbols) if kind == "callers" else _callees(subject, symbols if name else None)
        rows = [_row(subject, *end) | {"line": line} for end, line in list(uses.items())[:limit]]
        extra["count"] = len(uses)
    else:
        files = _tests(subject, symbols, bool(name)) if kind == "tests" else _dependents(subject, symbols, bool(name))
        rows = [{"file": path} for path in files]
        extra = {"test_files": files[:limit]} if kind == "tests" else {}
    answer = {**asked, "results": rows[:limit], "count": len(rows), **extra}
    more = {"has_more": True, "hint": "Raise limit for the rest."} if answer["count"] > limit else {}
    return {**answer, **more, **subject.memory(symbols[0] if name and len(symbols) == 1 else None), **subject.warning()}


def _callers(subject: Subject, symbols: list[Symbol]) -> dict[tuple[str, str], int]:
    """What is never called, such as a type, a constant or a callback, has its other uses listed."""
    found: dict[tuple[str, str], int] = {}
    for symbol in symbols:
        uses = subject.graph.uses_of(subject.path, symbol.name)
        calls = [use for use in uses if use.called and symbol.kind in CALLABLE]
        for use in calls or [use for use in uses if not _within(use, subject.path, symbol)]:
            found.setdefault((use.path, use.caller), use.line)
    return dict(sorted(found.items(), key=lambda item: (item[0][0], item[1])))


def _callees(subject: Subject, symbols: list[Symbol] | None) -> dict[tuple[str, str], int]:
    found: dict[tuple[str, str], int] = {}
    for use in subject.graph.uses_in(subject.path):
        if use.called and (symbols is None or any(_within(use, subject.path, symbol) for symbol in symbols)):
            found.setdefault((use.target, use.name), use.line)
    return {key: line for key, line in found.items() if not key[1].endswith((".__init__", ".constructor"))}


def _dependents(subject: Subject, symbols: list[Symbol], named: bool) -> list[str]:
    if not named:
        return subject.graph.dependents(subject.path)
    return sorted({path for symbol in symbols for path in subject.graph.users(subject.path, symbol.name)})


def _tests(subject: Subject, symbols: list[Symbol], named: bool) -> list[str]:
    """Those that use it come first, then those that reach it through other functions."""
    found = [path for path in _dependents(subject, symbols, named) if is_test(path)]
    edge = seen = {(subject.path, symbol.name) for symbol in symbols}
    for _ in range(_TEST_DEPTH):
        uses = [use for end in sorted(edge) for use in subject.graph.uses_of(*end)]
        found += [use.path for use in uses if is_test(use.path) or use.caller.startswith(("tests.", "test."))]
        edge = {(use.path, use.caller) for use in uses if use.caller} - seen
        seen = seen | edge
    return list(dict.fromkeys(found))


def _within(use: Use, path: str, symbol: Symbol) -> bool:
    return use.path == path and f"{use.caller}.".startswith(f"{symbol.name}.")


def _row(subject: Subject, path: str, name: str) -> Answer:
    symbol = subject.facts(path).symbols.get(name) or Symbol(name or "<module>", "module", 1, 1, True)
    place = {"start_line": symbol.start, "end_line": symbol.end, "is_public": symbol.public}
    return {**_naming(symbol), "file": path, "signature": _signature(symbol), **place}


def _naming(symbol: Symbol) -> Answer:
    owner, _, name = symbol.name.rpartition(".")
    return {"name": name, "kind": symbol.kind, **({"owner": owner} if owner else {})}


def _signature(symbol: Symbol) -> str:
    return shorten(redact(symbol.signature), 400)
