"""What can be tried here of macOS and Windows. `make lint` also checks the types as Windows has them."""

import ast
import io
import json
import os
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from decisis.guard.edit import Edit
from decisis.headless import windows
from decisis.headless.hook.call import Call
from decisis.headless.hook.respell import respell
from decisis.store.decision import Decision
from decisis.store.spelling import as_on_disk, is_device
from support.repo import BCRYPT, MD5, denied
from support.stdio import Server

CHECKOUT = Path(__file__).parents[2]
SOURCES = [
    path for name in "store guard insight headless screens tui".split() for path in CHECKOUT.glob(f"{name}/**/*.py")
]
ONE_SYSTEM_ONLY = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "msvcrt", "winreg", "_winapi"}
NFC, NFD = (unicodedata.normalize(form, "café.py") for form in ("NFC", "NFD"))


@pytest.fixture(scope="module")
def trees():
    return {path.relative_to(CHECKOUT).as_posix(): ast.parse(path.read_bytes()) for path in SOURCES}


def test_no_module_needs_one_system_to_be_imported(trees):
    def imported(node):
        return [own.name for own in node.names] if isinstance(node, ast.Import) else [getattr(node, "module", "")]

    assert [name for name, tree in trees.items() for node in tree.body if ONE_SYSTEM_ONLY & set(imported(node))] == []


def test_no_text_is_read_or_written_in_the_locales_encoding(trees):
    def leaves_it_open(call):
        name, given = ast.unparse(call.func), {own.arg for own in call.keywords}
        if name == "open":
            return "encoding" not in given and not any("b" in ast.unparse(mode) for mode in call.args[1:2])
        return "encoding" not in given and name.startswith("subprocess.") and "text" in given

    calls = ((name, node) for name, tree in trees.items() for node in ast.walk(tree) if isinstance(node, ast.Call))
    assert [f"{name}:{call.lineno}" for name, call in calls if leaves_it_open(call)] == []


def test_windows_and_macos_can_check_this_repository_out():
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=CHECKOUT, capture_output=True, encoding="utf-8").stdout
    names = listed.split("\0")[:-1] or [path.relative_to(CHECKOUT).as_posix() for path in SOURCES]

    assert [name for name in names if re.search(r'[<>:"\\|?*]|[ .](/|$)', name) or len(name) > 180] == []
    assert [name for name in names if any(map(is_device, name.split("/")))] == []
    assert len({name.casefold() for name in names}) == len(names)


@pytest.mark.parametrize("title", ["CON", "aux", "com1"])
def test_no_page_gets_a_name_that_windows_forbids(repo, store, title):
    repo.run("context", "add", title, "--purpose", "Odd")
    repo.run("module", "create", title)

    assert [path for path in repo.root.glob("docs/**/*") if is_device(path.name)] == []


def test_a_legacy_locale_loses_no_text(repo, store, monkeypatch):
    text = "Use bcrypt for contraseñas — 密码"
    repo.json("decide", text, "--file", "auth.py", "--rule", "forbid md5", "--lock")
    repo.json("lesson", "add", text)
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    for name, value in legacy.items():
        monkeypatch.setenv(name, value)

    assert repo.run("clean").returncode == 0
    assert text in repo.edit("auth.py", BCRYPT, MD5)["permissionDecisionReason"]
    with Server(repo.root) as server:
        server.call("record_decision", decision="Prices are shown 税込")
    repo.json("sync")
    assert {row["decision"] for row in repo.json("list")} == {text, "Prices are shown 税込"}
    assert text in json.dumps(repo.json("notes"), ensure_ascii=False) and text in repo.read("AGENTS.md")


def test_pipes_on_windows_carry_utf_8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", pipe)
    monkeypatch.setattr(sys, "stderr", None)
    monkeypatch.setattr(os, "environ", {})

    windows.prepare()
    print("密码", end="")

    assert pipe.buffer.getvalue() == "密码".encode()


def test_a_project_under_a_linked_folder_is_guarded(repo, store, tmp_path):
    """As everything in /tmp and /var is on macOS."""
    repo.json("decide", "No md5", "--file", "auth.py", "--rule", "forbid md5", "--lock")
    (tmp_path / "linked").symlink_to(tmp_path)
    repo.root = tmp_path / "linked" / repo.root.name

    assert denied(repo.edit("auth.py", BCRYPT, MD5))


@pytest.fixture
def forgiving(tmp_path, monkeypatch):
    """A folder in which, as on macOS, a name exists in any letter case and with its accents in either form."""

    def folded(path):
        return unicodedata.normalize("NFD", str(path)).casefold()

    (tmp_path / "src").mkdir()
    for name in ("auth.py", NFD):
        (tmp_path / "src" / name).touch()
    known, exact = {folded(path) for path in tmp_path.rglob("*")}, os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: folded(path) in known or exact(path))
    return tmp_path


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("SRC/Auth.py", "src/auth.py"), (f"src/{NFC}", f"src/{NFD}"), ("Src/New.py", "src/New.py"), ("A/b", "A/b")],
)
def test_a_name_is_spelled_as_the_disk_has_it(forgiving, typed, stored):
    assert as_on_disk(str(forgiving / typed)) == str(forgiving / stored)


def test_a_lock_holds_on_a_file_whose_accent_macos_stores_apart(repo, store, monkeypatch):
    repo.write(NFD, "")
    monkeypatch.setattr(sys, "platform", "darwin")
    edited = store.relative(store.absolute(NFD))

    assert Decision({"id": "D1", "file_path": edited, "do_not_revert": True}).governs(edited, store.root)


def test_an_edit_is_judged_by_the_disks_spelling(forgiving):
    call = Call("claude-code", "before", "s1", str(forgiving / "SRC"))
    call.edits, call.unknown = [Edit(str(forgiving / "src/AUTH.py"), "", "")], [str(forgiving / "Src/auth.py")]

    respell(call, None)

    assert [call.cwd, call.edits[0].path, *call.unknown] == [f"{forgiving}/src", *[f"{forgiving}/src/auth.py"] * 2]


def test_two_names_stay_two_where_case_counts(tmp_path):
    for name in ("auth.py", "AUTH.PY"):
        (tmp_path / name).touch()

    for name in ("auth.py", "AUTH.PY", "Auth.py"):
        assert as_on_disk(str(tmp_path / name)) == str(tmp_path / name)
