"""Ranked full-text search that forgives a typo."""

from __future__ import annotations

import json
import math
from typing import NamedTuple

from decisis.store import words
from decisis.store.decision import Decision
from decisis.store.index import Index
from decisis.store.index_words import FIELDS
from decisis.store.related import COMMON, any_of, frequencies, with_common

MAX_QUERY_WORDS = 32
_CANDIDATES = 20  # of each kind, where a word is too common for all its decisions to be ranked
_K1, _B = 1.2, 0.75  # BM25's constants, as FTS5 has them
_WANTED = "(active OR ?2) AND (?3 IS NULL OR json_extract(fields, '$.session_id') = ?3)"
_OF_SIZES = "SELECT group_concat(term, ' ') FROM terms WHERE length(term) BETWEEN ? AND ?"
_WEIGHTS = ", ".join(map(str, FIELDS.values()))
# What history made of a decision. Searching the JSON as text is quicker than parsing it for every match.
_BY_OUTCOME = """CASE WHEN instr(fields, '"outcome": null') THEN 1 WHEN instr(fields, '"outcome": "kept"') THEN 1.1
WHEN instr(fields, '"outcome": "modified"') THEN 0.9 WHEN instr(fields, '"outcome": "reverted"') THEN 0.5 ELSE 1 END"""


class Hit(NamedTuple):
    decision: Decision
    score: float
    matched: list[str]  # the query's words, as typed, that this decision has


def search(
    index: Index, query: str, limit: int = 10, *, retired: bool = False, session: str | None = None
) -> list[Hit]:
    typed = list(dict.fromkeys(words.split(query.lower())))
    typed = ([word for word in typed if word not in words.STOP_WORDS] or typed)[:MAX_QUERY_WORDS]
    readings = {word: _readings(index, word) for word in typed}
    roots = {root for found in readings.values() for root in found}
    if not roots:
        return []
    docs = frequencies(index, ["", *roots])
    rare = {root for root in roots if docs.get(root, 0) <= COMMON}
    if rare == roots:
        ranked = _ranked(index, roots, limit, (retired, session))
    else:
        groups = sorted(map(set, filter(None, readings.values())), key=lambda own: sum(docs.get(r, 0) for r in own))
        numbers = _candidates(index, groups, rare, max(limit, _CANDIDATES), (retired, session))
        ranked = _scored(index, numbers, roots, docs)[:limit]
    return [_hit(index, number, score, readings) for number, score in ranked]


def _hit(index: Index, number: int, score: float, readings: dict[str, list[str]]) -> Hit:
    query = f"SELECT fields, {', '.join(FIELDS)} FROM decisions CROSS JOIN words USING (n) WHERE n = ?"
    fields, *texts = index.rows(query, (number,))[0]
    own = set(" ".join(texts).split())
    return Hit(
        Decision(json.loads(fields)), score, [word for word, found in readings.items() if own.intersection(found)]
    )


def _ranked(index: Index, roots: set[str], limit: int, filters: tuple[object, ...]) -> list[tuple[int, float]]:
    return index.rows(
        f"""SELECT n, -bm25(words_fts, {_WEIGHTS}) * {_BY_OUTCOME} AS score
        FROM words_fts CROSS JOIN decisions ON n = words_fts.rowid
        WHERE words_fts MATCH ?1 AND {_WANTED} ORDER BY score DESC, id LIMIT ?4""",
        (any_of(roots), *filters, limit),
    )


def _candidates(
    index: Index, groups: list[set[str]], rare: set[str], limit: int, filters: tuple[object, ...]
) -> set[int]:
    """The best by the rare words, and the newest with the most words."""
    numbers = {number for number, _ in _ranked(index, rare, limit, filters)} if rare else set()
    return numbers.union(with_common(index, groups, limit, _WANTED, *filters))


def _scored(index: Index, numbers: set[int], roots: set[str], docs: dict[str, int]) -> list[tuple[int, float]]:
    """BM25 for a few rows. FTS5's own would first visit every decision that has a word, to count them."""
    rows = index.rows(
        f"""SELECT n, id, {_BY_OUTCOME}, {", ".join(FIELDS)} FROM decisions CROSS JOIN words USING (n)
        WHERE n IN ({",".join(map(str, numbers))})"""
    )
    # FTS5 gives a word in half of all decisions no weight, which would leave a search for one unordered.
    rarity = {root: math.log(1 + (docs[""] - docs.get(root, 1) + 0.5) / (docs.get(root, 1) + 0.5)) for root in roots}
    texts = [[text.split() for text in row[3:]] for row in rows]
    mean = sum(len(text) for own in texts for text in own) / max(len(rows), 1)
    scored = []
    for (number, name, factor, *_), own in zip(rows, texts, strict=True):
        counts = dict.fromkeys(roots, 0.0)
        for weight, text in zip(FIELDS.values(), own, strict=True):
            for root in filter(roots.__contains__, text):
                counts[root] += weight
        damping = _K1 * (1 - _B + _B * sum(map(len, own)) / mean)
        score = math.fsum(rarity[root] * count * (_K1 + 1) / (count + damping) for root, count in counts.items())
        scored.append((-score * factor, name, number))
    return [(number, -score) for score, _, number in sorted(scored)]


def _readings(index: Index, word: str) -> list[str]:
    """The indexed roots that a typed word may stand for: itself, else what it starts, else a near spelling."""
    root = words.stem(word)
    if words.is_unspaced(word) and len(word) == 1:
        return [row[0] for row in index.rows("SELECT term FROM terms WHERE instr(term, ?) LIMIT 50", (word,))]
    for exact in dict.fromkeys((root, word)):
        if index.rows("SELECT 1 FROM words_fts(?) LIMIT 1", (any_of([exact]),)):
            return [exact]
    if len(word) < 3:
        return []
    longer = index.rows("SELECT term FROM vocabulary WHERE term > ?1 AND term < ?1 || char(1114111) LIMIT 20", (word,))
    return [row[0] for row in longer] or _near(index, word, root)


def _near(index: Index, word: str, root: str) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 4:
        return []
    sizes = (len(root) - 5, len(word) + 2)
    terms = (index.rows(_OF_SIZES, sizes)[0][0] or "").split()
    allowed = 1 if len(word) < 8 else 2
    found = [term for term, _, _ in process.extract(root, terms, scorer=OSA.distance, score_cutoff=allowed, limit=3)]
    # A slip in the ending hides the root: `hashnig` is `hash` and more.
    return found or [term for term in terms if len(term) >= max(4, len(word) - 4) and word.startswith(term)]
