"""A clone in which nothing was set up is guarded at once, and reading leaves git nothing to report."""

import pytest
from click.testing import CliRunner

from decisis.headless.commands.group import root
from decisis.headless.server.binding import Reads
from decisis.headless.server.catalog import all_tools
from decisis.store.project import Store
from support.app import drive
from support.clones import clone
from support.memory import append
from support.repo import AUTH, BCRYPT, MD5, denied
from support.stdio import Server

READING = """\
list; show D1; search bcrypt; rules D1; adr list; inbox; inbox failures; fence list; timeline; replay; query; chronicle
canon; why auth.py:7; impact auth.py; revive; verify; audit; score; roadmap; doctor; check; check --all; check --staged
hooks status; notes; context hashing; lesson list; skills list; memory sessions; index
graph dependents auth.py; validate; sentinel; export"""
GIVEN = {"string": "auth.py", "array": ["D1"], "integer": 1, "boolean": False}


@pytest.fixture(params=["decisis", "codevira"])
def fresh(repo, request):
    if request.param == "decisis":
        repo.json("init", "--shared", "-y", "--no-hooks")
    else:
        repo.write(".codevira/config.yaml", "schema_version: 1\ngit_shared: true\n")
    store = Store(repo.root)
    lock = {"decision": "Use bcrypt for password hashing", "context": "md5 was rejected", "file_path": "auth.py"}
    append(store, {"id": "D1", "ts": "2026-01-01T00:00:00+00:00", "do_not_revert": True, **lock})
    repo.commit("Share a lock whose rules nobody has worked out")
    return clone(repo, "fresh")


def test_the_hook_and_check_stop_a_violation_and_leave_no_trace(fresh):
    assert denied(fresh.edit("auth.py", BCRYPT, MD5))
    for event, fields in (("SessionStart", {}), ("UserPromptSubmit", {"prompt": "hash passwords"}), ("Stop", {})):
        fresh.hook(event, **fields)
    fresh.shell("make test")
    fresh.shell("make test", event="PostToolUse")
    assert fresh.git("status", "--porcelain") == ""
    fresh.write("auth.py", AUTH.replace(BCRYPT, MD5))
    assert fresh.run("check").returncode == 1


def test_no_reading_command_changes_a_file(fresh, monkeypatch):
    monkeypatch.chdir(fresh.root)
    for command in READING.replace("\n", "; ").split("; "):
        result = CliRunner().invoke(root, command.split())
        assert result.exit_code in (0, 1), (command, result.output)
        assert fresh.git("status", "--porcelain") == "", command


def test_no_reading_tool_changes_a_file(fresh, monkeypatch):
    monkeypatch.setenv("CODEVIRA_TOOL_PROFILE", "full")
    reading = {name for name, kind in all_tools().items() if issubclass(kind, Reads)}
    with Server(fresh.root) as server:
        assert "D1" in str(server.call("search_decisions", query="bcrypt"))
        for tool in (tool for tool in server.request("tools/list")["result"]["tools"] if tool["name"] in reading):
            schema = tool["inputSchema"]
            arguments = {name: GIVEN[schema["properties"][name]["type"]] for name in schema.get("required", ())}
            server.request("tools/call", name=tool["name"], arguments=arguments)
            assert fresh.git("status", "--porcelain") == "", tool["name"]


def test_no_pane_changes_a_file(fresh):
    async def story(person):
        for key in "12345678":
            await person.press(key)

    drive(fresh, story)
    assert fresh.git("status", "--porcelain") == ""
