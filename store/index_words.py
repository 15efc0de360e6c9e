"""The index's full-text tables: each decision as roots by field, and how many decisions have each root."""

from __future__ import annotations

from decisis.store import words
from decisis.store.index import storable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

    from decisis.store.decision import Decision

# Each searched field and its BM25 weight.
FIELDS = {"text": 4.0, "context": 1.5, "alternatives": 1.5, "tags": 3.0, "paths": 2.0, "bans": 1.0, "ids": 4.0}
_PROSE = len(FIELDS) - 1  # the fields before the ids
_INSERT = f"INSERT INTO words VALUES ({','.join('?' * (len(FIELDS) + 2))})"
# The identifiers of the governed code let a task's wording find a decision. They have a table of their own, since
# BM25 would count them into the length of what it says. `terms` answers at once what FTS5 counts row by row.
_TABLES = """
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(words_fts, 'row');
CREATE TABLE terms (term TEXT PRIMARY KEY, docs INT) WITHOUT ROWID;
CREATE VIRTUAL TABLE code_fts USING fts5(code, content = words, tokenize = ascii, detail = none);
INSERT INTO code_fts (code_fts) VALUES ('rebuild');
CREATE TRIGGER code_in AFTER INSERT ON words BEGIN INSERT INTO code_fts (rowid, code) VALUES (new.n, new.code); END;
CREATE TRIGGER code_out AFTER DELETE ON words BEGIN
    INSERT INTO code_fts (code_fts, rowid, code) VALUES ('delete', old.n, old.code);
END;
"""


def build_words(db: sqlite3.Connection, decisions: Iterable[tuple[int, Decision]]) -> None:
    """`decisions` come with their row numbers, and are not kept in memory."""
    from collections import Counter

    import sqlite_utils

    table = sqlite_utils.Database(db, execute_plugins=False).table("words")
    table.create({"n": int, **dict.fromkeys(FIELDS, str), "code": str}, pk="n")
    docs: Counter[str] = Counter()
    for number, decision in decisions:
        row = _searchable(decision)
        db.execute(_INSERT, (number, *row))
        docs.update(_terms(row))
    db.commit()
    table.enable_fts(list(FIELDS), create_triggers=True, tokenize="ascii")
    db.executescript(_TABLES)
    db.executemany("INSERT INTO terms VALUES (?, ?)", sorted(docs.items()))


def set_words(db: sqlite3.Connection, number: int, decision: Decision | None) -> None:
    """None takes the row out."""
    old = db.execute(f"SELECT {', '.join(FIELDS)}, code FROM words WHERE n = ?", (number,)).fetchone() or ()
    new = _searchable(decision) if decision else ()
    if new == old:
        return  # most amendments change no word
    db.execute("DELETE FROM words WHERE n = ?", (number,))
    if new:
        db.execute(_INSERT, (number, *new))
    gone, added = ([(term,) for term in _terms(a) - _terms(b)] for a, b in ((old, new), (new, old)))
    db.executemany("INSERT INTO terms VALUES (?, 1) ON CONFLICT (term) DO UPDATE SET docs = docs + 1", added)
    db.executemany("UPDATE terms SET docs = docs - 1 WHERE term = ?", gone)
    db.executemany("DELETE FROM terms WHERE term = ? AND docs = 0", gone)


def _terms(row: tuple[str, ...]) -> set[str]:
    """Every decision has the term "", which so counts them."""
    return {"", *" ".join(row[:_PROSE]).split()} if row else set()


def _searchable(decision: Decision) -> tuple[str, ...]:
    """In the order of `FIELDS`, and then the code's words."""
    texts = (
        decision.text,
        f"{decision.context} {decision.revisit_if} {decision.fields.get('_words', '')}",
        " ".join(decision.alternatives),
        " ".join(decision.tags),
        " ".join([*decision.paths, decision.symbol]),
        " ".join(term for term, _ in decision.bans),
    )
    terms = decision.fields.get("terms")
    code = dict.fromkeys(words.stems(" ".join(map(str, terms)))) if isinstance(terms, list) else {}
    name = decision.id.lower()
    ids = " ".join(name.split("-")[:2]) if decision.source else "".join(filter(str.isalnum, name))
    return (*(text and _roots(text) for text in texts), storable(ids), storable(" ".join(code)))


def _roots(text: str) -> str:
    """`PostgreSQL` is found as one word and by its parts."""
    parts, lowered = words.split(text), text.lower()
    if lowered != text:
        known = set(parts)
        parts += [word for word in words.split(lowered) if word not in known]
    return " ".join(map(words.stem, parts))
