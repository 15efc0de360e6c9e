"""What a later release wrote is refused with one sentence and left as it is, while the guard goes on."""

import json
import re
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import pytest

from decisis.headless.entry import _open_app
from decisis.store.formats import FORMATS, Newer, too_new
from support.repo import denied
from support.sample import EDITS, unpack
from support.stdio import Server, ToolFailed

PRIVATE = ".git/decisis"
UPGRADE = "from a newer decisis, and this one knows format 1; upgrade decisis"
# The format, its file, and commands that read it and would write it.
PROJECT_WIDE = [
    ("memory", ".codevira/decisis.toml", "list", "decide Refund", "roadmap add Returns", "sync", "init", "reset -y"),
    ("log", ".codevira/decisions.jsonl", "search bcrypt", "decide Refund", "sync", "reset -y", "export ../all.zip"),
    ("event", f"{PRIVATE}/ledger/000000000001.jsonl", "query", "decide Refund", "gc", "validate --accept -y"),
]
SINGLE = [
    ("event", f"{PRIVATE}/head", "replay", "purge --all -y"),
    ("places", f"{PRIVATE}/places.json", "replay"),
    ("log", ".codevira/skills.jsonl", "skills list", "skills retire K -y", "reset -y"),
    ("log", f"{PRIVATE}/working.jsonl", "memory working", "purge --all -y"),
    ("answer", ".codevira/adopt/answers.jsonl", "inbox"),
    ("proposals", f"{PRIVATE}/proposals.json", "inbox", "adopt"),
    ("document", f"{PRIVATE}/coordination/ACTION_PLAN.json", "document read ACTION_PLAN", "document write ACTION_PLAN"),
    ("gates", f"{PRIVATE}/gates.json", "hooks sync -y"),
    ("receipts", f"{PRIVATE}/setup.json", "setup --client codex -y", "untrack -y"),
    ("acknowledged", f"{PRIVATE}/acknowledged.json", "doctor"),
    ("projects", "../home/.config/decisis/projects.jsonl", "uninstall -y"),
    ("git-hooks", f"{PRIVATE}/hooks/projects.json", "hooks install -y"),
    ("git-hooks", f"{PRIVATE}/hooks/pre-commit", "hooks sync -y", "hooks uninstall -y"),
    ("chain", f"{PRIVATE}/pushed.json", "ledger push -y"),
]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return unpack(1, tmp_path)


def make_newer(shop, kind, name):
    """Raises the last version that the file states, and returns a test of whether it has stayed so."""
    stated = rf'(?s)(.*(?:"{FORMATS[kind][0]}": ?|format =? ?))1\b'
    text, found = re.subn(stated, r"\g<1>2", shop.read(name), count=1)
    assert found, f"{name} states no version"
    shop.write(name, text)
    return lambda: shop.read(name) == text


def names(cases):
    return [case[1].rpartition("/")[2] for case in cases]


@pytest.mark.parametrize("case", PROJECT_WIDE + SINGLE, ids=names(PROJECT_WIDE + SINGLE))
def test_commands_refuse_it_and_leave_it(shop, case):
    is_untouched = make_newer(shop, *case[:2])

    for words in case[2:]:
        done = shop.run(*words.split(), stdin="{}")

        assert done.returncode in (1, 2), words
        assert " ".join((done.stderr + done.stdout).split()).count(UPGRADE) == 1, (words, done.stderr)
        assert is_untouched(), words


@pytest.mark.parametrize("case", PROJECT_WIDE, ids=names(PROJECT_WIDE))
def test_doctor_the_app_and_the_tools_refuse_it(shop, case):
    is_untouched = make_newer(shop, *case[:2])

    doctor = shop.run("doctor", "--fix", "--json")
    with pytest.raises(Newer, match=UPGRADE):
        _open_app(str(shop.root), False)
    with Server(shop.root) as server:
        for tool, arguments in (("search_decisions", {"query": "bcrypt"}), ("record_decision", {"decision": "Refund"})):
            with pytest.raises(ToolFailed, match=UPGRADE):
                server.call(tool, **arguments)

    assert doctor.returncode == 2
    assert [UPGRADE in finding["message"] for finding in json.loads(doctor.stdout)["findings"]] == [True]
    assert is_untouched()


@pytest.mark.parametrize("case", PROJECT_WIDE, ids=names(PROJECT_WIDE))
def test_a_running_server_sees_it_arrive(shop, case):
    with Server(shop.root) as server:
        assert server.call("search_decisions", query="bcrypt")["count"]
        make_newer(shop, *case[:2])
        with pytest.raises(ToolFailed, match=UPGRADE):
            server.call("search_decisions", query="bcrypt")


@pytest.mark.parametrize("case", PROJECT_WIDE, ids=names(PROJECT_WIDE))
def test_the_hook_keeps_the_locks_that_it_can_read_and_says_and_records_the_rest(shop, case):
    original = shop.read(case[1])
    is_untouched = make_newer(shop, *case[:2])

    harmless = shop.edit(*EDITS["harmless"])
    assert not denied(harmless)
    assert UPGRADE in harmless["additionalContext"] and "not evaluated" in harmless["additionalContext"]
    assert denied(shop.edit(*EDITS["forbid"]))
    assert UPGRADE in shop.hook("SessionStart", session="next", source="startup")["additionalContext"]
    assert is_untouched()

    shop.write(case[1], original)
    shop.json("decide", "Refund")
    assert any(UPGRADE in failure["message"] for failure in shop.json("inbox", "failures"))


@pytest.mark.parametrize("case", PROJECT_WIDE, ids=names(PROJECT_WIDE))
def test_a_commit_is_stopped_only_for_a_lock(shop, case):
    def commit(name, old, new):
        shop.write(name, shop.read(name).replace(old, new))
        return subprocess.run(["git", "commit", "-am", "Change"], cwd=shop.root, capture_output=True, text=True)

    is_untouched = make_newer(shop, *case[:2])

    harmless = commit(*EDITS["harmless"])
    assert harmless.returncode == 0 and UPGRADE in harmless.stderr
    assert shop.run("check").returncode == 2
    assert commit(*EDITS["forbid"]).returncode == 1
    assert is_untouched()


def test_a_newer_block_in_agents_md_is_left(shop):
    is_untouched = make_newer(shop, "block", "AGENTS.md")

    shop.json("decide", "Refund within a week")

    assert UPGRADE in shop.run("sync").stderr
    assert is_untouched()


def test_a_newer_plugin_is_left(shop):
    shop.json("setup", "--client", "opencode", "-y")
    is_untouched = make_newer(shop, "plugin", str(next(shop.root.glob(".opencode/**/*.js"))))

    for words in ("setup --client opencode -y", "untrack -y"):
        assert UPGRADE in shop.run(*words.split()).stderr
        assert is_untouched()


def test_a_newer_archive_is_refused(shop, tmp_path):
    with zipfile.ZipFile(tmp_path / "memory.zip") as old, zipfile.ZipFile(tmp_path / "newer.zip", "w") as new:
        new.writestr("manifest.json", json.dumps({**json.loads(old.read("manifest.json")), "version": 2}))

    assert UPGRADE in shop.run("import", str(tmp_path / "newer.zip"), "-y").stderr


def test_a_newer_project_takes_no_archive_and_no_adr(shop, tmp_path):
    assert shop.run("export", str(tmp_path / "all.zip")).returncode == 0
    make_newer(shop, *PROJECT_WIDE[0][:2])

    for words in (("import", str(tmp_path / "all.zip")), ("adr", "create", "Use queues")):
        done = shop.run(*words)

        assert done.returncode == 1 and UPGRADE in done.stderr, words


def test_a_cache_of_another_version_is_rebuilt(shop):
    shop.json("sync")
    listed = shop.json("list")
    for path in list((shop.root / ".codevira-cache").rglob("*.*")):
        if path.suffix == ".sqlite":
            path.unlink()
            with closing(sqlite3.connect(path)) as db:
                db.executescript("PRAGMA user_version = 99; CREATE TABLE later (shape)")
        elif path.suffix == ".json":
            path.write_text('{"v": 99, "later": []}', "utf-8")

    assert denied(shop.edit(*EDITS["forbid"]))
    assert shop.json("list") == listed
    assert shop.json("query", "longer names") and shop.json("inbox") and shop.json("sync")


@pytest.mark.parametrize("stated", [2, "2", 1.5, 10**40])
def test_any_later_number_is_newer(stated):
    assert too_new("memory", {"format": stated}, "It")


@pytest.mark.parametrize("record", [{}, {"format": 1}, {"format": "1"}, {"format": None}, {"format": "x"}, [], None])
def test_what_states_no_later_number_reads_as_the_first(record):
    assert too_new("memory", record, "It") == ""
