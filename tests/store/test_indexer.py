import json
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from decisis.insight import decisions
from decisis.store import indexer
from decisis.store.fold import fold
from decisis.store.index import FILE, open_fresh, quick_index
from decisis.store.indexer import open_index, rebuild
from decisis.store.ledger import PERSON
from decisis.store.log import read_log
from decisis.store.search import search
from support.memory import append, lock_bcrypt, record

WORDS = "cache retry queue token schema euro worker Größe".split()
TABLES = ("decisions", "scopes", "words", "terms", "vocabulary", "checksums", "meta")


def contents(db):
    return {table: sorted(db.execute(f"SELECT * FROM {table}"), key=repr) for table in TABLES}


def made_up(rng, turn):
    """A row as git, Codevira or a person may leave it. The few ids collide often."""
    name, other = (f"D{rng.randrange(14):06}" for _ in range(2))
    moment = {"ts": f"2026-01-01T00:{turn:02}:{rng.randrange(60):02}"}
    base = {"id": name, **moment, "decision": " ".join(rng.sample(WORDS, 3)), "do_not_revert": rng.random() < 0.5}
    base["file_path"] = rng.choice(["auth.py", "app/*.py", None])
    amendment = {"id": name, **moment, "_amendment_to_id": name}
    return rng.choice(
        [
            *[json.dumps(base)] * 3,
            json.dumps({**base, "supersedes": other}),
            json.dumps({**amendment, "do_not_revert": rng.random() < 0.5}),
            json.dumps({**amendment, "file_path": "moved.py", "decision": rng.choice(WORDS)}),
            json.dumps({**amendment, "is_superseded": True, "superseded_by": other}),
            json.dumps(base, indent=2),
            json.dumps(base, sort_keys=True) + json.dumps({**base, "id": other}),
            json.dumps(base)[: rng.randrange(5, 60)],
            json.dumps(base).replace(",", "", 1),
            json.dumps(base).replace('"id"', '"ID"'),
            "=" * 7,
            "",
        ]
    )


@pytest.fixture
def builds(store, monkeypatch):
    """Grows by one at each full build."""
    built, build = [], indexer._build
    open_index(store).db.close()
    monkeypatch.setattr(indexer, "_build", lambda *arguments: built.append(1) or build(*arguments))
    return built


@pytest.mark.parametrize("seed", range(4))
def test_a_refreshed_index_equals_a_rebuilt_one_and_the_fold_of_the_whole_log(store, builds, seed):
    rng, log = random.Random(seed), Path(store.log)
    for turn in range(20):
        rows = log.read_text("utf-8").splitlines()
        for _ in range(rng.randrange(4)):
            rows.insert(rng.randint(0, len(rows)), made_up(rng, turn))
        if rows and rng.random() < 0.3:
            del rows[rng.randrange(len(rows))]
        log.write_text("\n".join(rows) + rng.choice(["\n", "\n", ""]), "utf-8")
        if rng.random() < 0.4:
            with open_index(store) as index:
                chosen = rng.choice([*index.newest(), None])
            if chosen:
                decisions.amend(store, PERSON, chosen.id, decisions.Draft(tags=[rng.choice(WORDS)]))
            else:
                record(store, rng.choice(WORDS))
        with rng.choice([quick_index, open_index])(store) as index:
            refreshed = contents(index.db)
            held = {decision.id: decision.fields for decision in index.newest(retired=True)}
            problems = index.problems
        lines, faults = read_log(store.log)
        assert (held, problems) == ({decision.id: decision.fields for decision, _ in fold(lines)}, faults)
        assert not builds
        kept = Path(store.cache, FILE).rename(Path(store.cache, "kept"))
        with closing(rebuild(store)) as db:
            assert contents(db) == refreshed
        kept.replace(Path(store.cache, FILE))
        builds.clear()


def test_a_hook_takes_in_a_pull_so_that_the_next_finds_the_index_fresh(repo, store):
    record(store, "Prices are in euros")
    append(store, {"id": "DPULLED", "decision": "No md5", "do_not_revert": True, "rules": ["forbid md5"]})
    assert open_fresh(store) is None
    assert "DPULLED" in str(repo.edit("auth.py", "bcrypt.hashpw", "hashlib.md5"))
    open_fresh(store).close()


def test_a_hook_leaves_many_changes_to_a_command_and_still_sees_them(store, builds, monkeypatch):
    monkeypatch.setattr(indexer, "FEW_CHANGES", 2)
    append(store, *({"id": f"D{n}", "decision": "Keep it", "do_not_revert": True} for n in range(3)))
    with quick_index(store) as index:
        assert len(index.locks_on("auth.py")) == 3
    assert open_fresh(store) is None and not builds


def test_a_long_build_shows_its_progress(store, monkeypatch):
    monkeypatch.setattr(indexer, "_BETWEEN_REPORTS", 2)
    append(store, *({"id": f"D{n}", "decision": "Keep it"} for n in range(5)))
    Path(store.cache, FILE).unlink(missing_ok=True)
    told = []
    open_index(store, told.append).db.close()
    assert told == ["Indexing decisions: 2 of 5", "Indexing decisions: 4 of 5", ""]


def test_lines_that_arrive_during_a_write_are_not_missed(store):
    with decisions.writing(store, PERSON) as writer:
        writer.add({"decision": "Ours"})
        append(store, {"id": "DTHEIRS", "decision": "Theirs"})
    with open_index(store) as index:
        assert index.counts == (2, 0)


def test_a_write_that_did_not_finish_is_never_built_on(store, builds):
    lock = lock_bcrypt(store)
    with closing(sqlite3.connect(os.path.join(store.cache, FILE))) as db, db:
        db.execute("DELETE FROM scopes")
    append(store, {"id": "DPULLED", "decision": "Prices are in euros"})
    for opening in (quick_index, open_index):
        with opening(store) as index:
            assert [decision.id for decision in index.locks_on("auth.py")] == [lock.id]
    assert builds == [1]


def test_common_words_find_the_decision_that_has_them_all_however_old(store):
    def line(number, text, **fields):
        return {
            "id": f"D{number:06}",
            "ts": f"2026-01-01T00:{number // 60:02}:{number % 60:02}",
            "decision": text,
            **fields,
        }

    append(store, line(0, "The cache has a retry queue"), line(1, "The cache holds euros"))
    append(store, line(2, "A cache, a retry and a queue", is_outdated=True))
    append(store, *(line(n, f"Mind the {WORDS[n % 3]} of part{n}") for n in range(3, 700)))
    with open_index(store) as index:
        hit = search(index, "cache retry queue")[0]
        assert (hit.decision.id, hit.matched) == ("D000000", ["cache", "retry", "queue"])
        assert search(index, "cache euros")[0].decision.id == "D000001"
        assert search(index, "cahce retyr queue")[0].decision.id == "D000000"
        assert "D000002" in [hit.decision.id for hit in search(index, "cache retry queue", retired=True)[:2]]
        assert len(search(index, "cache retry queue", 600)) == 600
        assert not search(index, "cache", session="none such")
