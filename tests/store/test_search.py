from pathlib import Path

import pytest

from decisis.store.conflicts import compare
from decisis.store.indexer import open_index
from decisis.store.search import search
from support.memory import append, lock_bcrypt, record


@pytest.fixture
def index(store):
    lock_bcrypt(store, tags=["security"], alternatives=["scrypt"])
    record(store, "注文番号は再利用しない")
    record(store, "Beträge werden in Euro angezeigt", context="The password page too")
    record(store, "Sessions expire after 15 minutes")
    with open_index(store) as opened:
        yield opened


@pytest.mark.parametrize(
    "query", ["bcrypt", "hashed passwords", "md5", "scrypt", "security", "auth.py", "bcrpyt", "hashnig", "bcr"]
)
def test_every_field_and_a_typo(index, query):
    assert "bcrypt" in search(index, query)[0].decision.text


def test_an_id(index):
    [lock] = index.locks()
    assert search(index, lock.id)[0].decision.id == lock.id


@pytest.mark.parametrize(("query", "start"), [("再利用", "注"), ("号", "注"), ("betrage", "B")])
def test_other_scripts(index, query, start):
    assert search(index, query)[0].decision.text[0] == start


def test_it_ranks_and_says_what_matched(index):
    assert [hit.matched for hit in search(index, "the pasword hashing zebra")] == [["pasword", "hashing"], ["pasword"]]


@pytest.mark.parametrize("query", ['"', "NEAR(", "zebra* OR -", "'; DROP TABLE decisions", "", "\ud800"])
def test_a_query_is_never_syntax(index, query):
    assert search(index, query) == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Use md5 for password hashing", "conflict"),
        ("Use argon2 for password hashing", "conflict"),
        ("Never use bcrypt for password hashing", "conflict"),
        ("Sessions expire after 60 minutes", "conflict"),
        ("Hash passwords using bcrypt", "duplicate"),
        ("Never use md5 for password hashing", None),
        ("Passwords need twelve characters", None),
    ],
)
def test_contradictions_and_repeats(index, text, kind):
    assert next((match.kind for match in compare(index, text, [])), None) == kind


def test_the_governed_code_is_indexed_but_is_neither_searched_nor_shown(store):
    decision = record(store, "Never use md5", paths=["auth.py"])
    assert "hash_password" in decision.fields["terms"] and "terms" not in decision.public()
    with open_index(store) as index:
        assert index.rows("SELECT 1 FROM code_fts('password')") and not search(index, "password")


def test_long_governed_code_does_not_lower_a_decision(store):
    names = (f"{first}_{second}" for first in ("load", "save", "mend") for second in "ant bee cow doe eel fox".split())
    Path(store.absolute("pool.py")).write_text("".join(f"def {name}_{n}x(): ...\n" for n, name in enumerate(names)))
    on_code = record(store, "Cap the connection pool", paths=["pool.py"])
    record(store, "Log when the worker pool and its queue are idle")
    with open_index(store) as index:
        assert search(index, "pool")[0].decision.id == on_code.id


def test_replacing_a_decision_replaces_its_code_words(store):
    decision = record(store, "Never use md5", paths=["auth.py"])
    append(store, {"id": decision.id, "_amendment_to_id": decision.id, "terms": ["salt"]})
    with open_index(store) as index:
        assert index.rows("SELECT 1 FROM code_fts('salt')") and not index.rows("SELECT 1 FROM code_fts('password')")
