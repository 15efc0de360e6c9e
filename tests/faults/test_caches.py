"""Every file of the cache, damaged in each way."""

import os
import random
import shutil
from pathlib import Path

import pytest

from decisis.insight.decisions import Draft
from decisis.insight.integrity.gc import collect
from decisis.store.blobs import pack_path
from decisis.store.files import read_cached, write_cached
from decisis.store.index import FILE, quick_index
from support.faults import FULL, size
from support.stdio import Server

PAGE = 4096


def flip(path, chance):
    data = bytearray(path.read_bytes())
    start = PAGE * chance.randrange(1, len(data) // PAGE) if len(data) >= 2 * PAGE else len(data) // 2
    end = start + (PAGE if len(data) >= 2 * PAGE else 1)
    data[start:end] = bytes(byte ^ 1 for byte in data[start:end])
    path.write_bytes(data)


HARMS = {
    "garbage": lambda path, chance: path.write_bytes(chance.randbytes(9000)),
    "a flipped page": flip,
    "a folder": lambda path, _: (path.unlink(), path.mkdir()),
    "truncated": lambda path, _: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path, _: os.truncate(path, 0),
    "deleted": lambda path, _: path.unlink(),
    "a pipe": lambda path, _: (path.unlink(), os.mkfifo(path)),
}
READS = [("search", "bcrypt"), ("query",), ("context", "stock"), ("index",), ("inbox",), ("why", "auth.py:9")]


@pytest.mark.parametrize("harm", list(HARMS)[: size(2, None)])
def test_a_damaged_cache_changes_no_answer(site, harm):
    reads, chance = READS[: size(3, None)], random.Random(harm)
    site.turn()
    for words in [("sync",), *reads]:
        site.run(*words)
    for _ in range(size(1, 6) if harm == "a flipped page" else 1):
        for path in sorted(path for path in Path(site.store.cache).rglob("*") if path.is_file()):
            if path.name != ".gitignore":
                HARMS[harm](path, chance)
                site.note("cache files damaged", 1)
        site.guards()
        assert harm == "deleted" or "decisis clean" in (report := site.doctor()) or "stale or damaged" in report
        assert "bcrypt" in site.turn()
        outputs = [site.run(*words) for words in reads]
        assert [done.stderr for done in outputs if done.returncode] == []
        assert site.ids["bcrypt"] in outputs[0].stdout and "Two carts" in outputs[2].stdout
        assert site.run("sync").returncode == 0
    if FULL:
        assert site.run("gc").returncode == site.run("clean").returncode == 0
        assert "decisis clean" not in site.doctor()
    site.is_whole()


def test_a_changed_byte_that_sqlite_accepts_does_not_lift_a_lock(site):
    index = Path(site.store.cache, FILE)
    index.write_bytes(index.read_bytes().replace(b"auth.py", b"auth.pz"))
    site.guards()


def test_a_changed_byte_in_cached_json_is_noticed(tmp_path):
    path = tmp_path / "settings.json"
    write_cached(str(path), value := {"modes": {"lock": "block"}, "format": 1})
    whole = path.read_bytes()
    assert read_cached(str(path)) == value
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        found = read_cached(str(path))
        assert not found or found.items() >= value.items()


def test_each_page_of_the_index(site):
    index = Path(site.store.cache, FILE)
    for start in range(0, index.stat().st_size, PAGE * size(5, 1)):
        site.texts()
        with index.open("r+b") as file:
            file.seek(start)
            file.write(bytes(PAGE))
        with quick_index(site.store) as damaged:
            assert [own.id for own in damaged.governing("auth.py")] == [site.ids["bcrypt"]]
        site.record(Draft(f"Page {start}", rules=[]))
        assert f"Page {start}" in site.texts()


def test_a_damaged_pack_is_named_and_stops_no_write(site):
    collect(site.store)
    Path(pack_path(site.store)).write_bytes(b"garbage" * 999)
    site.record(Draft("The log needs no pack", rules=[]))
    site.guards()
    assert "pack-1.sqlite is damaged" in site.doctor()


def test_a_running_server_outlives_its_cache(site):
    with Server(site.root) as server:
        for harm in (shutil.rmtree, lambda cache: Path(cache, FILE).write_bytes(b"garbage" * 999), lambda _: None):
            assert site.ids["bcrypt"] in str(server.call("search_decisions", query="bcrypt"))
            harm(site.store.cache)
        server.call("record_decision", decision="The cache is no memory")
    assert "The cache is no memory" in site.texts()
