"""The few decisions that bear on a task, or none."""

from __future__ import annotations

import json

from decisis.insight.context.code_words import code_words
from decisis.insight.context.task import rarity
from decisis.store.decision import Decision
from decisis.store.index import storable
from decisis.store.related import COMMON, any_of, frequencies, sharing_words, with_common
from decisis.store.words import STOP_WORDS, stem, stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.insight.context.task import Task
    from decisis.store.index import Index

    Scored = tuple[Decision, float, list[str]]  # with the task's words that it has

_CANDIDATES, _BY_CODE = 12, 6
_ID_SIZES = (7, 10)  # of Codevira's ids, and of ours
_FEW = 40  # decisions, among which the rare words need no query of their own, nor any index
# What a word counts for, by where a decision has it, under the index's names.
_WEIGHTS = {"code": 0.6, "context": 0.7, "alternatives": 0.7, "paths": 0.9, "bans": 0.9, "text": 1.0, "tags": 1.0}
_SUBJECT = 1.6  # a word that is by itself what a rule is about
_BORNE_OUT = 1.2  # one that both the text and its code have
_PHRASE = 0.3  # two words that stand side by side in both the task and the text
_SHORT = 60  # words. A longer field has many by chance, so each counts for less
_NAMED, _INSIDE = 2.0, 0.8  # the task names its id or its file; or a file in its folder


def scored_decisions(index: Index, task: Task) -> list[Scored]:
    """Every active decision that may bear on the task, best first."""
    borrowed = code_words(index)
    indexed = bool(index.rows("SELECT 1 FROM sqlite_master WHERE name = 'words_fts'"))
    numbers, rarities = _by_index(index, task) if indexed else ([], {})
    names = [d.id for d in _unindexed(index, task)] if not indexed else []
    names += _by_code(borrowed, task) + [
        d.id for path in task.paths for d in index.governing(path, guidance=_CANDIDATES)[-_CANDIDATES:]
    ]
    by_id = [decision.id for decision in cited(index, task.text)]
    scored = []
    for decision, texts in _read(index, numbers, names + by_id, indexed):
        texts["code"] = texts.get("code") or borrowed.get(decision.id, "")
        score, words = task.match(_weights(decision, texts, task), rarities)
        score += _PHRASE * task.shares_a_phrase(texts["text"].split())
        named, mentions = (
            (_NAMED, [decision.id]) if decision.id in by_id else _mentions(decision, task, index.store.root)
        )
        scored.append((decision, score + named + 0.05 * decision.locked, [*words, *mentions]))
    return sorted(scored, key=lambda entry: (-entry[1], entry[0].id))


def cited(index: Index, text: str) -> list[Decision]:
    """The active decisions that a text names: by id, or an ADR as `ADR-7`, with or without its slug."""
    words = (word.strip("`'\"()[],.:;?").upper() for word in text.split() if word.isascii())
    ids = [word for word in words if word.startswith("ADR-") or (word[:1] == "D" and len(word) in _ID_SIZES)]
    found = []
    for word in ids[:20]:
        number = word.split("-")[1] if word.startswith("ADR-") else ""
        name = f"ADR-{number.lstrip('0'):0>4}" if number.isdecimal() else word
        found += index.select("WHERE +active AND (id = ?1 OR id BETWEEN ?1 || '-' AND ?1 || '.') LIMIT 2", (name,))
    return found


def _by_index(index: Index, task: Task) -> tuple[list[int], dict[str, float]]:
    """The rows with the task's rarest words, and with their relatives. The cost is level at any store size."""
    counts = sorted((count, term.root) for term in task.terms if (count := _count(index, {term.root})))
    rare = {root for count, root in counts[:12] if count <= COMMON}
    groups = [term.readings.keys() - {term.root} for term in task.terms if len(term.readings) > 1]
    total = index.counts[0]
    related = {root for group in groups if total <= COMMON or _count(index, group) <= COMMON for root in group}
    said = [rare | related] if total <= _FEW else [rare, related]
    numbers = [n for roots in said for n in _best(index, "words_fts", roots, _CANDIDATES)]
    if counts and not rare:
        docs = frequencies(index, (root for _, root in counts))
        numbers += with_common(index, [{root} for root in sorted(docs, key=docs.__getitem__)], _CANDIDATES)
    return numbers + _best(index, "code_fts", rare, _BY_CODE), {root: rarity(count) for count, root in counts}


def _best(index: Index, table: str, roots: set[str], limit: int) -> list[int]:
    best = f"SELECT rowid FROM {table}(?) ORDER BY bm25({table}) LIMIT {3 * limit}"
    active = f"SELECT n FROM ({best}) AS hits CROSS JOIN decisions ON n = hits.rowid WHERE +active LIMIT {limit}"
    return [row[0] for row in index.rows(active, (any_of(roots),))] if roots else []


def _count(index: Index, roots: set[str]) -> int:
    having = f"SELECT rowid AS n FROM words_fts(?1) UNION ALL SELECT rowid FROM code_fts(?1) LIMIT {COMMON + 1}"
    rows, distinct = index.rows(f"SELECT count(*), count(DISTINCT n) FROM ({having})", (any_of(roots),))[0]
    return int(rows if rows > COMMON else distinct)


def _unindexed(index: Index, task: Task) -> list[Decision]:
    return list(index.newest()) if index.counts[0] <= _FEW else sharing_words(index, task.text, _CANDIDATES)


def _by_code(borrowed: dict[str, str], task: Task) -> list[str]:
    roots = [f" {term.root} " for term in task.terms[:16]]
    counts = [(sum(root in text for root in roots), name) for name, text in borrowed.items()]
    return [name for count, name in sorted(counts, reverse=True)[:_BY_CODE] if count]


def _read(index: Index, numbers: list[int], names: list[str], indexed: bool) -> list[tuple[Decision, dict[str, str]]]:
    """Each decision with its roots by field, which the index has ready."""
    marks = [",".join("?" * len(values)) for values in (numbers, names)]
    # With OR, an empty list would have SQLite scan the table.
    wanted = f"SELECT n FROM decisions WHERE n IN ({marks[0]}) UNION SELECT n FROM decisions WHERE id IN ({marks[1]})"
    where = f"WHERE +active AND n IN ({wanted})"
    values = [*numbers, *map(storable, names)]
    if not indexed:
        return [(decision, _roots_of(decision)) for decision in index.select(where, values)]
    rows = index.rows(f"SELECT fields, {', '.join(_WEIGHTS)} FROM decisions CROSS JOIN words USING (n) {where}", values)
    return [(Decision(json.loads(fields)), dict(zip(_WEIGHTS, texts, strict=True))) for fields, *texts in rows]


def _roots_of(decision: Decision) -> dict[str, str]:
    terms = decision.fields.get("terms")
    texts = {
        "code": " ".join(map(str, terms)) if isinstance(terms, list) else "",
        "context": " ".join([decision.context, *decision.alternatives]),
        "paths": " ".join([*decision.paths, decision.symbol]),
        "text": " ".join([decision.text, *decision.tags]),
    }
    return {name: " ".join(stems(text)) for name, text in texts.items()}


def _weights(decision: Decision, texts: dict[str, str], task: Task) -> dict[str, float]:
    """The words that the rules name count most: they are the decision's own subject."""
    ruled = " ".join(rule.partition(" ")[2] for rule in decision.rules or () if not rule.startswith("pin"))
    weights: dict[str, float] = {}
    found: dict[str, set[str]] = {}
    for name, weight in _WEIGHTS.items():
        roots = texts.get(name, "").split() + (stems(ruled) if name == "bans" else [])
        found[name] = task.readings.intersection(roots)
        weights.update(dict.fromkeys(found[name], weight * (_SHORT / max(len(roots), _SHORT)) ** 0.3))
    # The index has "not" and "them", which are also the roots of "notes" and "theme".
    if doubtful := STOP_WORDS.intersection(weights):
        meant = " ".join(_roots_of(decision).values()).split()
        weights = {root: weight for root, weight in weights.items() if root not in doubtful or root in meant}
    borne_out = (found["text"] | found["tags"]) & (found["code"] | found["paths"]) & task.roots & weights.keys()
    weights |= {root: weights[root] * _BORNE_OUT for root in borne_out}
    subjects = set(ruled.lower().split()).intersection(task.words_for(task.roots))
    return weights | dict.fromkeys(set(map(stem, subjects)) & weights.keys(), _SUBJECT)


def _mentions(decision: Decision, task: Task, root: str) -> tuple[float, list[str]]:
    if named := [path for path in task.paths if any(f"/{own}".endswith(f"/{path}") for own in decision.paths)]:
        return _NAMED, named
    inside = [path for path in task.paths if decision.paths and "/" in path and decision.governs(path, root)]
    return _INSIDE * bool(inside), inside
