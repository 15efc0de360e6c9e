"""`keep` rules: what a decision asks for by name, and the code has."""

from __future__ import annotations

import re

from decisis.guard.code.source import Source
from decisis.guard.code.terms import Term, anchor, plain
from decisis.guard.derive import lexicon
from decisis.guard.derive.ground import Ground
from decisis.guard.derive.spelling import is_file_name, term_of
from decisis.guard.derive.stance import Mention
from decisis.guard.rules.rule import Rule
from decisis.store.words import STOP_WORDS

# Imported everywhere, and ordinary words besides.
_COMMON = frozenset("time os sys log logging path http io error errors string strings context test type list".split())


def keeps(ground: Ground, taken: set[str]) -> list[Rule]:
    """`taken` holds the keys of names that other rules already cover."""
    taken = taken | {lexicon.key(m.text) for m in ground.said if m.stance == "refused"} | {lexicon.key(ground.symbol)}
    wanted = [m for m in ground.said if m.stance == "wanted"]
    # "Use X" in the context is as good as in the decision.
    wanted += [m for m in ground.background if m.stance == "wanted" and m.lead == "use" and not ground.project_wide]
    rules = []
    for mention in wanted:
        if not taken.isdisjoint(map(lexicon.key, (mention.text, term_of(mention)))):
            continue
        if term := next(filter(None, (_grounded(mention, source, ground) for source in ground.sources)), None):
            if lexicon.key(term) not in taken:
                rules.append(Rule("keep", term, symbol="" if ground.decision.symbol else ground.symbol))
        elif mention.known and mention.direct and mention.known not in lexicon.BUILTINS and not ground.project_wide:
            rules.append(Rule("keep", mention.known))  # chosen but not written yet
    return rules


def _grounded(mention: Mention, source: Source, ground: Ground) -> str | None:
    """How the code spells something that the text asks for, if it uses it."""
    term = term_of(mention)
    if is_file_name(mention) or (mention.is_acronym and not (mention.is_code or mention.known) and ground.project_wide):
        return None
    if not (mention.is_code or mention.known or mention.is_acronym):
        return None if ground.project_wide else _imported(mention, source)
    statements = [s for s in ground.scope(source) if not s.logs or Term(term, source).is_library]
    for spelling in _spellings(term, source, ground):
        variable = source.variables.get(spelling)
        if (variable and variable.function) or anchor(spelling) not in source.plain:
            continue  # a local may be renamed
        found = Term(spelling, source, loose=mention.is_code)
        uses = found.uses(statements)
        if not (mention.is_code or mention.known or source.language.dashed or source.language.name == "sql"):
            uses = [use for use in uses if spelling == use.statement.tokens[use.place].strip('"')]
        if uses or (found.imports() and not ground.symbol):
            return spelling
    return None


def _spellings(term: str, source: Source, ground: Ground) -> list[str]:
    """The term, then less and less of it."""
    forms = [
        term,
        term.partition("(")[0],
        term.partition("=")[0].strip(),
        term.removesuffix("s"),
        term.rpartition(".")[2],
    ]
    forms = re.findall(r"^\w+\((\w+_\w+)\)$", term) + forms  # of serde(deny_unknown_fields), the option
    # Argon2id comes from the package argon2, and SQLite from sqlite3.
    forms += [
        parts[0]
        for parts in source.aliases.values()
        if parts[0][-1].isdigit() and (plain(term).startswith(plain(parts[0])) or plain(term) == plain(parts[0][:-1]))
    ]
    if term.startswith("-") and (found := re.search(rf"(\w+ )?{re.escape(term)}( \w+)?", ground.text)):
        # A flag goes with the words around it that the script has too, as in `set -euo pipefail`.
        phrases = [found[0], f"{found[1] or ''}{term}", f"{term}{found[2] or ''}"]
        forms = [phrase for phrase in phrases if phrase in source.text] + forms
    return list(filter(None, dict.fromkeys(forms)))


def _imported(mention: Mention, source: Source) -> str | None:
    """An ordinary word that is also the name of an imported package or, capitalised, of a type."""
    word = mention.text
    if word.lower() in _COMMON or word.lower() in STOP_WORDS or len(word) < 3:
        return None
    ends = {part.lower() for found in source.imports for part in (found.parts[0], found.parts[-1])}
    if mention.direct and word.lower() in ends:
        return word if word in source.names else word.lower()
    defined = {statement.name for statement in source.statements} | source.variables.keys()
    types = [name for name in (word, word.removesuffix("s")) if name in source.names and name not in defined]
    return types[0] if types and word.istitle() and mention.lead and not source.language.dashed else None
