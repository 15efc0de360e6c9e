"""What an earlier release stored opens whole. If one of these fails, mend the program: a sample is never made again."""

import json
import subprocess

import pytest

from support.repo import denied
from support.sample import EDITS, FOLDER, ask, existing, unpack, verdicts
from support.sample_facts import events, facts, records


@pytest.fixture(params=sorted(path.stem.removeprefix("sample-") for path in FOLDER.glob("sample-*.txt")))
def number(request):
    return request.param


@pytest.fixture
def frozen(number):
    return json.loads((FOLDER / f"sample-{number}.json").read_text("utf-8"))


@pytest.fixture
def shop(number, tmp_path):
    return unpack(number, tmp_path)


def identities(lines):
    return {line.split()[0] for line in lines}


def test_every_record_link_lock_event_and_snapshot_is_found(shop, frozen):
    before = shop.git("status", "--porcelain")

    assert {**facts(shop), "verdicts": frozen["verdicts"]} == frozen
    assert shop.json("sentinel")["all_rules_pass"]
    assert shop.git("status", "--porcelain") == before


def test_the_guard_gives_the_same_verdicts(shop, frozen):
    assert verdicts(shop) == frozen["verdicts"]
    assert set(frozen["verdicts"].values()) == {True, False}


def test_it_takes_new_records_and_stays_whole(shop, frozen):
    old = shop.json("search", "bcrypt", "password")[0]["id"]

    new = shop.json("supersede", old, "Use argon2", "--rule", "forbid scrypt", "--lock", "-y")["id"]
    shop.json("roadmap", "add", "Returns")
    shop.json("sync")
    assert shop.json("query", "held lock")[0]["session"] == "fourth"  # it waited outside the chain
    shop.json("gc")  # which, once the sample is old enough, erases content
    shop.git("add", "-A")
    committed = subprocess.run(["git", "commit", "-m", "Use argon2"], cwd=shop.root, capture_output=True, text=True)

    assert committed.returncode == 0, committed.stderr
    assert shop.json("show", old)["superseded_by"] == new
    assert denied(shop.edit("auth.py", "MAX_NAME = 64", "MAX_NAME = scrypt()"))
    assert shop.json("validate")["is_valid"]
    assert identities(frozen["events"]) < identities(events(shop))


def test_its_git_hooks_still_stop_a_commit(shop):
    name, old, new = EDITS["forbid"]
    shop.write(name, shop.read(name).replace(old, new))

    with pytest.raises(subprocess.CalledProcessError) as stopped:
        shop.git("commit", "-qam", "Use md5")

    assert "forbid md5" in stopped.value.stderr


def test_its_clients_can_be_disconnected(shop, monkeypatch):
    monkeypatch.setenv("HOME", str(shop.root.parent / "home"))

    assert shop.run("uninstall", "-y", cwd="..").returncode == 0

    assert not any((shop.root / name).exists() for name in (".claude", ".mcp.json", ".git/hooks/pre-commit"))


def clone_of(shop):
    shop.git("clone", "-q", str(shop.root.parent / "remote.git"), str(shop.root.parent / "clone"))
    return existing(shop.root.parent / "clone")


def test_its_archive_imports(shop, frozen):
    clone = clone_of(shop)

    clone.json("import", str(shop.root.parent / "memory.zip"), "-y")

    assert records(clone) == frozen["records"]
    assert identities(frozen["events"]) <= identities(events(clone))


def test_its_pushed_chains_are_pulled(shop, frozen):
    clone = clone_of(shop)

    clone.json("ledger", "pull")

    assert identities(events(clone)) == identities(frozen["events"])
    assert ask(clone, "why", "till.py:1")["prompt"] == "Add a till"
    assert [chain["is_valid"] for chain in clone.json("validate")["pulled"]] == [True, True]
