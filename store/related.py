"""The decisions that share words with a text. Light enough for the hook, and level in cost at any store size."""

from __future__ import annotations

from decisis.store import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from decisis.store.decision import Decision
    from decisis.store.index import Index

COMMON = 200  # a root in more decisions than this tells them apart too little to be worth ranking
_MOST_COMMON = 4  # words that are tried in ever smaller combinations


def sharing_words(index: Index, text: str, limit: int) -> list[Decision]:
    """Active decisions with the text's rarest words, best first."""
    roots = list(dict.fromkeys(words.stems(text[:4000])))[:48]
    if not index.rows("SELECT 1 FROM sqlite_master WHERE name = 'words_fts'"):
        return _by_scanning(index, roots, limit)
    counts = sorted((count, root) for root, count in frequencies(index, roots).items())
    if rare := {root for count, root in counts[:12] if count <= COMMON}:
        best = "SELECT rowid, rank FROM words_fts WHERE words_fts MATCH ? ORDER BY rank LIMIT ?"
        clause = f"JOIN ({best}) AS hits ON n = hits.rowid WHERE +active ORDER BY rank LIMIT ?"
        return index.select(clause, (any_of(rare), 2 * limit, limit))
    numbers = with_common(index, [{root} for _, root in counts], limit)[:limit]
    return [decision for number in numbers for decision in index.select("WHERE n = ?", (number,))]


def with_common(index: Index, groups: list[set[str]], limit: int, wanted: str = "active", *values: object) -> list[int]:
    """The rows with the most of some common words, which come rarest first, each as the roots that it may be.

    Ranking all that have one would cost more the more there are. So the newest are taken: first of those that have
    the words in their text, and then of those with ever fewer of them. `wanted` is a condition on a row.
    """
    matching = f"SELECT n FROM words_fts(?) AS hits CROSS JOIN decisions ON n = hits.rowid WHERE {wanted}"
    sizes = dict.fromkeys([len(groups), *range(min(len(groups), _MOST_COMMON), 0, -1)]) if groups else {}
    queries = [" AND ".join(f"({any_of(group)})" for group in groups[:size]) for size in sizes]
    queries += [any_of(root for group in groups for root in group)] * (len(groups) > 1)
    found: dict[int, None] = {}
    for query in (f"{fields}({query})" for query in queries for fields in ("{text tags}: ", "")):
        rows = index.rows(f"{matching} ORDER BY hits.rowid DESC LIMIT {limit}", (query, *values))
        found |= {number: None for (number,) in rows}
        if len(found) >= limit:
            break
    return list(found)


def any_of(roots: Iterable[str]) -> str:
    """An FTS query. Roots hold only letters and digits, so quoting leaves no syntax in them."""
    return " OR ".join(f'"{root}"' for root in sorted(roots))


def frequencies(index: Index, roots: Iterable[str]) -> dict[str, int]:
    """How many decisions have each of the roots that any has. Ids are not counted."""
    roots = list(roots)
    return dict(index.rows(f"SELECT term, docs FROM terms WHERE term IN ({','.join('?' * len(roots))})", roots))


def _by_scanning(index: Index, roots: list[str], limit: int) -> list[Decision]:
    """For a hook that found no index."""
    index.expect(roots)
    counted = []
    for decision in index.newest():
        text = " ".join([decision.text, decision.context, *decision.tags, *decision.paths]).lower()
        if count := sum(root in text for root in roots):
            counted.append((count, decision))
    return [decision for _, decision in sorted(counted, key=lambda pair: -pair[0])[:limit]]
