"""`no-import FOLDER -> MODULE`: code in the folder gains no import of the module."""

from __future__ import annotations

from decisis.guard.code.imports import split_module
from decisis.guard.code.source import Source
from decisis.guard.code.statement import has_run
from decisis.guard.code.terms import Term
from decisis.guard.finding import Breach
from decisis.guard.rules.rule import Rule

_SUFFIXES = (".py", ".js", ".ts", ".tsx", ".rs", ".go", ".java", ".h")


def check(rule: Rule, before: Source, after: Source) -> list[Breach]:
    known = [name for name, _ in _imports(rule, before)]
    for name, line in _imports(rule, after):
        if name not in known:
            return [Breach(line, after.line(line), f"imports {rule.target}")]
    return []


def survey(rule: Rule, source: Source) -> tuple[list[int], list[int]]:
    return [], [line for _, line in _imports(rule, source)]


def _imports(rule: Rule, source: Source) -> list[tuple[str, int]]:
    target, own = _parts(rule.target), _parts(source.path)
    if not has_run(own, _parts(rule.subject)) or has_run(own[:-1], target) or source.language.data:
        return []
    # Imports leave out a source root that the rule may spell, as in `src/web`.
    rooted = target[1:] if len(target) > 1 and target[0] in ("src", "lib", "crate") else target
    found = [
        (".".join(item.parts), item.statement.line)
        for item in source.imports
        if has_run(parts := [part.lower() for part in item.parts], target) or parts[: len(rooted)] == rooted
    ]
    if len(target) > 1:  # Java and Rust can name a module in full without importing it
        uses = Term(".".join(split_module(rule.target)), source).uses(source.statements)
        found += [(rule.target, use.line) for use in uses if use.statement.tokens[use.place].lower() == target[0]]
    return found


def _parts(name: str) -> list[str]:
    return split_module(name.rpartition(".")[0].lower() if name.endswith(_SUFFIXES) else name.lower())
