"""A decision's words beside its code: what every way of deriving a rule starts from."""

from __future__ import annotations

import math
from collections import Counter
from functools import cached_property

from decisis.guard.code.flow import is_guard
from decisis.guard.code.source import Source
from decisis.guard.code.statement import Statement
from decisis.guard.code.terms import Term, anchor
from decisis.guard.derive import practices, prose
from decisis.store.decision import Decision
from decisis.store.words import STOP_WORDS, split, stem, stems

_SYNTAX = (STOP_WORDS - {"be", "once"}) | {
    "return",
    "self",
    "const",
    "var",
    "else",
    "none",
    "null",
    "nil",
    "new",
    "run",
}


class Ground:
    def __init__(self, decision: Decision, files: dict[str, str], paths: list[str]) -> None:
        self.decision = decision
        self.text, self.is_report = prose.binding_part(decision.text[:2000])
        self.context = "" if self.is_report or decision.context.startswith("[supersedes") else decision.context[:2000]
        self.said = prose.mentions(self.text)
        self.background = prose.mentions(self.context)
        self.sources = [Source(path, text) for path, text in files.items()]
        self.project_wide = not decision.paths
        self.languages = {source.language.name for source in self.sources}
        # The names of the folders and modules in scope, which plain words may stand for.
        self.folders = {part.lower().partition(".")[0] for path in paths for part in path.split("/")}

    @cached_property
    def symbol(self) -> str:
        """The function that the decision is about: the one given, or the one that its text names as the place."""
        functions = {name for source in self.sources for name in source.functions}
        named = [(m.text.removesuffix("()").rpartition(".")[2], m) for m in self.said if m.is_code or m.lead == "in"]
        places = [
            name for name, m in named if name in functions and (m.lead in ("in", "inside") or not self._is_called(name))
        ]
        return self.decision.symbol or (places[0] if len(set(places)) == 1 else "")

    def scope(self, source: Source) -> list[Statement]:
        """The live statements that a rule could protect."""
        return [s for s in source.scope(self.symbol) if not (s.dead or s in source.import_statements)]

    def has(self, term: str) -> bool:
        """Whether the code uses or imports a term."""
        terms = [Term(term, source) for source in self.sources if anchor(term) in source.plain]
        return any(term.uses(term.source.statements) or term.imports() for term in terms)

    def weights(self, text: str, background: str = "") -> dict[str, float]:
        """How much each root of the code says that it is what a text is about."""
        said = dict.fromkeys(stems(background), 0.35) | dict.fromkeys(stems(text), 1.0)
        # What a sentence refuses is its point.
        said |= {root: 1.3 for m in self.said if m.stance == "refused" and m.text in text for root in stems(m.text)}
        # Words such as "once" and "only" carry no subject of their own, yet point to a practice.
        pointers = dict.fromkeys(map(stem, split(text)), 0.5) | said
        weights = practices.suggested(pointers)
        initials = "".join(word[0] for word in split(text))  # "document type declarations" are DTDs
        known = {root for source in self.sources for name in source.names if name.isupper() for root in split(name)}
        weights |= {root: 0.9 for root in known if len(root) >= 3 and root in initials}
        # A word in the file's own name says which file is meant, not which line.
        topic = {root for path in self.decision.paths for root in stems(path)} - practices.SAFEGUARDS
        for root, share in said.items():
            weights[root] = max(weights.get(root, 0), share / 2 if root in topic else share)
        return weights

    def rank(self, source: Source, weights: dict[str, float]) -> list[tuple[float, Statement]]:
        """Statements that share words with a text, best first. A word that is everywhere says little."""
        statements = [s for s in self.scope(source) if not s.logs]
        roots = {
            s: {stem(word) for word in split(" ".join(_spoken(s, source))) if word not in _SYNTAX} for s in statements
        }
        spread = Counter(root for found in roots.values() for root in found)
        ranked = []
        for statement, found in roots.items():
            hits = sorted((weight_of(root, weights) / math.sqrt(spread[root]) for root in found), reverse=True)
            score = sum(hit * 0.8**place for place, hit in enumerate(hits))
            if score:
                ranked.append((score, statement))
        return sorted(ranked, key=lambda pair: -pair[0])

    def _is_called(self, name: str) -> bool:
        return any(name in s.tokens and s.name != name for source in self.sources for s in source.statements)


def weight_of(root: str, weights: dict[str, float]) -> float:
    """Code abbreviates and runs words together: `sig` for signature, `rlock` for lock."""
    if root in weights:
        return weights[root]
    near = (
        w for word, w in weights.items() if min(len(root), len(word)) >= 4 and (word.startswith(root) or word in root)
    )
    return 0.7 * max(near, default=0.0)


def _spoken(statement: Statement, source: Source) -> list[str]:
    """A guard also speaks through the error that it raises and the helper that it asks."""
    if not is_guard(statement):
        return statement.tokens
    helpers = [source.functions[name] for name in statement.tokens if name in source.functions]
    inner = statement.children + [s for helper in helpers if helper is not statement.function for s in helper.walk()]
    return statement.tokens + [token for other in inner for token in other.tokens]
