import hashlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from decisis.insight.coordination import write_document
from decisis.store.inbox import Inbox
from decisis.store.ledger import PERSON, Ledger
from decisis.store.project import Store
from decisis.store.records import Records
from support.capture import Agent
from support.inside import ok, run
from support.memory import AGENT, append, current, lock_bcrypt
from support.repo import AUTH, BCRYPT, MD5, Repo, denied

AS_AGENT = {"CLAUDECODE": "1"}
LOG = "project/.codevira/decisions.jsonl"


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "memory.zip"


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty").mkdir()
    return tmp_path / "empty"


@pytest.fixture
def full(repo):
    """A private memory with something of every kind."""
    ok(repo.root, "init", "-y", "--no-hooks")
    store = Store(repo.root)
    ok(repo.root, "amend", lock_bcrypt(store, rules=["forbid md5"]).id, "--tag", "auth", "-y")
    append(store, {"id": "D000007", "decision": "Größe zählt", "x-team": {"kept": True}})
    for words in (
        ("fence", "add", "auth.py:hash_password", "--why", "Slow on purpose"),
        ("lesson", "add", "Never trust the clock"),
        ("context", "add", "Signing in", "--purpose", "Who may enter"),
        ("adr", "create", "Use Postgres"),
        ("feature", "create", "Checkout"),
        ("roadmap", "add", "Launch"),
        ("chronicle", "--add", "First day"),
    ):
        ok(repo.root, *words)
    write_document(store, AGENT, "ACTION_PLAN", {"objetivo": "Ship"})
    for name in ("working", "preferences", "sessions"):
        with Records(store, name).writing(AGENT) as records:
            records.add({"content": name})
    repo.write(".codevira/playbooks/own/rule.md", "\ufeffAs it was saved\r\n")
    repo.write(".codevira/decisis.toml", repo.read(".codevira/decisis.toml") + "session_tokens = 99\n")
    agent = Agent(repo.root).begin("Add a limit")
    agent.write("limit.py", "LIMIT = 3\n")
    agent.open_write("auth.py", AUTH.replace(BCRYPT, MD5))
    repo.git("add", "limit.py")
    repo.git("commit", "-qm", "Limit")
    return store


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes, *, sums=True, **header):
    files = members(path) | changes
    manifest = json.loads(files.pop("manifest.json")) | header
    if sums:
        manifest["files"] = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (files | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


def tree(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    kept = (path for path in files if ".codevira-cache" not in path.parts and path.suffix != ".lock")
    return {path: path.read_bytes() for path in kept}


def copy_of(repo, name="copy"):
    shutil.copytree(repo.root, repo.root.parent / name)
    return repo.root.parent / name


def test_a_fresh_clone_gets_it_all_through_the_program(repo, full, archive, tmp_path):
    assert repo.json("export", archive)["decisions"] == 2
    clone = Repo.__new__(Repo)
    clone.root = tmp_path / "clone"
    repo.git("clone", "-q", ".", str(clone.root))
    assert clone.json("import", archive)["inbox"] == 1
    for words in (("list", "--all"), ("fence", "list"), ("notes",), ("chronicle",), ("memory", "preferences")):
        assert ok(clone.root, *words, "--json") == ok(repo.root, *words, "--json")
    assert [item.id for item in Inbox(Store(clone.root)).items()] == [item.id for item in Inbox(full).items()]
    assert "Add a limit" in clone.run("why", "limit.py:1").stdout
    assert denied(clone.edit("auth.py", BCRYPT, MD5)) and clone.run("sentinel").returncode == 0


def test_out_in_and_out_again_is_the_same_and_twice_adds_nothing(repo, full, archive, empty, tmp_path):
    ok(repo.root, "export", archive)
    planned = ok(empty, "import", archive, "--dry-run", "--json")
    assert not list(empty.iterdir())
    assert ok(empty, "import", archive, "--json") == planned | {"dry_run": False}
    ok(empty, "export", "-o", tmp_path / "again.zip")
    first, second = members(archive), members(tmp_path / "again.zip")
    assert {"private/preferences.jsonl", "private/coordination/ACTION_PLAN.json"} < first.keys()
    assert first["project/.codevira/playbooks/own/rule.md"] == "\ufeffAs it was saved\r\n".encode()
    assert [name for name in first if first[name] != second.get(name)] == ["manifest.json"]
    for folder in (empty, repo.root):
        ok(folder, "sync")
        before = tree(folder)
        assert "nothing new" in ok(folder, "import", archive) and tree(folder) == before


def test_a_memory_of_its_own_loses_nothing(repo, full, archive, tmp_path):
    repo.write(".codevira/decisis.toml", "format = 1\nsession_tokens = 99\n")
    ok(repo.root, "export", archive)
    other = Repo(tmp_path / "other", {"auth.py": AUTH, "own.py": "A = 1\n"})
    ok(other.root, "init", "-y", "--no-hooks")
    other.write(".codevira/decisis.toml", "format = 1\nsession_tokens = 5\n")
    ok(other.root, "decide", "Money is in cents")
    ok(other.root, "lesson", "add", "Read the logs")
    ok(other.root, "fence", "add", "own.py", "--why", "It must be one")
    ok(other.root, "roadmap", "add", "Billing")
    done = ok(other.root, "import", archive, "--json")
    assert len(ok(other.root, "list", "--json")) == 3
    both = {"lesson": ("Read the logs", "the clock"), "fence": ("must be one", "on purpose")}
    assert all(text in ok(other.root, kind, "list") for kind, texts in both.items() for text in texts)
    assert "Billing" in ok(other.root, "roadmap") and "Launch" in ok(other.root, "roadmap")
    (beside,) = done["beside"]
    assert "= 99" in other.read(beside) and "= 5" in other.read(".codevira/decisis.toml")
    before = tree(other.root)
    assert "nothing new" in ok(other.root, "import", archive) and tree(other.root) == before


def test_an_older_archive_takes_no_progress_back(repo, store, archive):
    ok(repo.root, "roadmap", "add", "Launch")
    ok(repo.root, "export", archive)
    for action in ("start", "complete"):
        ok(repo.root, "roadmap", action, "1")
    finished = repo.read(".codevira/roadmap.yaml")
    assert ok(repo.root, "import", archive, "--json")["beside"] and repo.read(".codevira/roadmap.yaml") == finished


def test_what_init_wrote_gives_way(repo, full, archive, empty):
    repo.write("docs/00-product/PRODUCT.md", "# Product: shop\n\n## Purpose\n\nIt sells tea.\n")
    ok(repo.root, "export", archive)
    ok(empty, "init", "-y")
    assert not ok(empty, "import", archive, "--json")["beside"]
    for name in ("docs/00-product/PRODUCT.md", ".codevira/decisis.toml"):
        assert (empty / name).read_text() == repo.read(name)


def unlock(folder, name):
    ok(folder, "unlock", name, "-y")


def lower_the_mode(folder, _):
    path = folder / ".codevira/enforcement.yaml"
    path.write_text(path.read_text().replace("do_not_revert: block", "do_not_revert: warn"))


def supersede_by_adr(folder, _):
    text = "---\nlocked: true\n---\n# 1. Use md5\n\n## Status\n\n{}\n\n## Decision\n\nUse md5.\n"
    for root, status in ((folder.parent / "shop", ""), (folder, "\n\nSuperseded by [2](0002-no.md)")):
        (root / "docs/adrs").mkdir(parents=True, exist_ok=True)
        (root / "docs/adrs/0001-md5.md").write_text(text.format("Accepted" + status))


@pytest.mark.parametrize("loosen", [unlock, lower_the_mode, supersede_by_adr])
def test_only_a_person_who_agrees_loosens_by_importing(repo, store, archive, loosen):
    lock = lock_bcrypt(store, rules=["forbid md5"])
    loosen(copy := copy_of(repo), lock.id)
    ok(copy, "export", archive)
    assert ok(repo.root, "import", archive, "--dry-run", "--json")["loosens"]
    before = tree(repo.root)
    assert "add -y" in str(run(repo.root, "import", archive).exception) and tree(repo.root) == before
    run(repo.root, "import", archive, "-y", env=AS_AGENT)
    assert all(path.read_bytes() == data for path, data in before.items() if ".git" not in path.parts)
    assert ok(repo.root, "import", archive, "-y", "--json")["loosens"]


def test_an_edited_copy_of_a_line_does_not_displace_it(repo, store, archive):
    lock = lock_bcrypt(store, rules=["forbid md5"])
    ok(repo.root, "export", archive)
    rewritten(archive, {LOG: members(archive)[LOG].replace(b"forbid md5", b"forbid sha1")})
    assert ok(repo.root, "import", archive, "--json")["beside"] and current(store, lock.id).rules == ["forbid md5"]


def test_a_waiver_and_consent_stay_on_their_machine(repo, full, archive, empty):
    ok(repo.root, "inbox", "allow", Inbox(full).items()[0].id, "-y")
    Path(full.private, "gates.json").write_text('{"v": 1, "gates": [["pre-commit", "true"]]}')
    ok(repo.root, "export", archive)
    ok(empty, "import", archive)
    assert Inbox(full).waivers and not Inbox(Store(empty)).waivers and not list(empty.rglob("gates.json"))


NOT_MEMORY = """../out.md /out.md project/../out.md project\\..\\out.md project/.git/hooks/pre-commit project/auth.py
    project/AGENTS.md project/docs/context/CLAUDE.md project/.claude/commands/0001-go.md project/README.md
    project/.codevira/local/gates.json project/.codevira/.git/config project/.codevira-cache/settings-3.json
    private/gates.json private/hooks/pre-commit ledger/head other"""


@pytest.mark.parametrize("name", NOT_MEMORY.split())
def test_a_name_that_is_no_memory_is_refused(repo, store, archive, empty, name):
    ok(repo.root, "export", archive)
    rewritten(archive, {name: b"text"})
    assert "no part of a memory" in str(run(empty, "import", archive).exception) and not list(empty.iterdir())


def break_a_chain(path):
    name = next(name for name in members(path) if name.endswith(".events"))
    rewritten(path, {name: members(path)[name].replace(b'"note"', b'"test"')})


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "is damaged"),
        (lambda path: path.write_bytes(b""), "is damaged"),
        (lambda path: rewritten(path, {LOG: b"{}"}, sums=False), "does not match its checksum"),
        (lambda path: rewritten(path, {"private/working.jsonl": b""}, sums=False), "not those that its manifest"),
        (lambda path: rewritten(path, {"private/carried.jsonl": b'{"id": 1}'}), "Inbox item"),
        (lambda path: rewritten(path, {LOG: bytes(60_000_000)}), "too large"),
        (lambda path: rewritten(path, {}, format="photos"), "no archive of a decisis memory"),
        (lambda path: rewritten(path, {}, version=2), "newer decisis"),
        (lambda path: rewritten(path, {LOG: b'{"id": "D1", "_decisis": 2}'}), "newer decisis"),
        (lambda path: rewritten(path, {"project/.codevira/decisis.toml": b"format = 2"}), "newer decisis"),
        (break_a_chain, "was altered"),
    ],
)
def test_a_bad_archive_is_refused_before_any_write(repo, store, archive, empty, harm, said):
    with Ledger(store) as ledger:
        ledger.append("note", PERSON, {})
    ok(repo.root, "export", archive)
    harm(archive)
    assert said in str(run(empty, "import", archive).exception) and not list(empty.iterdir())


def test_links_lead_nothing_in_or_out(repo, store, archive, empty, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "own.txt").write_text("not memory")
    Path(store.memory, "linked.txt").symlink_to(outside / "own.txt")
    ok(repo.root, "lesson", "add", "Never trust the clock")
    assert "linked.txt was left out" in ok(repo.root, "export", archive, "--json")["warnings"][0]
    (empty / "docs").symlink_to(outside)
    assert "leads out" in str(run(empty, "import", archive).exception) and len(list(outside.iterdir())) == 1


def test_the_history_is_exported_as_before_and_says_what_it_lacks(repo, store, archive):
    done = run(repo.root, "export")
    assert json.loads(done.stdout)["format"] == "decisis-events" and "export memory.zip" in done.stderr
    assert run(repo.root, "export", archive, "--kind", "change").exit_code == 2
    ok(repo.root, "export", "-o", "events.json")
    assert "decisis export FILE" in str(run(repo.root, "import", "events.json").exception)
    assert "exists" in str(run(repo.root, "export", "events.json").exception)


def test_a_dash_is_stdout_and_never_a_file(repo):
    ok(repo.root, "init", "-y", "--no-hooks")
    assert "events" in ok(repo.root, "export", "-o", "-", "--json")
    assert run(repo.root, "export", "-").exit_code == 2
    assert not (repo.root / "-").exists()
