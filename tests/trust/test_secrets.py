"""Made-up secrets go in by every way, and then every byte that decisis wrote is searched for them."""

import contextlib
import itertools
import json
import re
import sqlite3
import subprocess
import sys
import zipfile
import zlib
from types import SimpleNamespace

import pytest
from textual.events import Paste

from decisis.headless.proxy.exchange import Exchange
from decisis.headless.proxy.llm_calls import ModelCalls
from decisis.headless.proxy.prices import Prices
from decisis.store.failures import record_failure
from decisis.store.project import Store
from support import transcripts
from support.app import drive
from support.capture import Agent
from support.causadb import CausaDB
from support.inside import ok, run
from support.memory import append, lock_bcrypt
from support.repo import AUTH, BCRYPT, MD5, PROGRAM
from support.secrets import SHAPES, noise
from support.stdio import Server

# Splitting at a comma, or lowering the case, parts each of these from what shows it to be a secret.
FRAGILE = "define('DB_PASSWORD', '@@'); AI" + "za@@"


class Planted:
    """Each secret is different, so that a leak names its way in. The user's own files may hold them."""

    def __init__(self, repo, tmp_path, home):
        self.repo, self.top, self.home = repo, tmp_path, home
        self.ways, self.theirs = {}, set()
        self._shapes = itertools.cycle(SHAPES)

    def __call__(self, way, shape=None):
        secret = noise(f"{way}{len(self.ways)}")
        self.ways[secret] = way, shape = way, shape or next(self._shapes)
        return shape.replace("@@", secret)

    def word(self, way):
        return self(way, "gh" + "p_@@")

    def all(self, way):
        return "\n".join(self(way, shape) for shape in SHAPES)

    def write(self, name, text):
        self.theirs.add(self.repo.write(name, text))

    def leaks(self):
        """Any ten characters count, in any letter case."""
        self._export()
        pieces = {s[at : at + 10].lower(): way for s, way in self.ways.items() for at in (0, 11, 22)}
        pattern, found = re.compile("|".join(pieces).encode()), {}
        for name, data in self._written():
            words = b" ".join(set(re.findall(rb"[a-z0-9]{10,}", data.lower())))
            for piece in pattern.findall(words):
                found.setdefault(pieces[piece.decode()], set()).add(name)
        return "\n".join(f"{way} ({shape!r}): {' '.join(sorted(names))}" for (way, shape), names in found.items())

    def assert_none(self):
        if leaks := self.leaks():
            pytest.fail(leaks)

    def _export(self):
        ok(self.repo.root, "sync")
        for form in ("memory", "json", "otel", "agent-trace", "html"):
            ok(self.repo.root, "export", "--format", form, "-o", self.top / f"export.{form}")
        self.repo.git("init", "-q", "--bare", str(self.top / "remote.git"))
        self.repo.git("remote", "add", "origin", str(self.top / "remote.git"))
        ok(self.repo.root, "ledger", "push", "-y")

    def _written(self):
        own_git = self.repo.root / ".git"
        for path in (p for top in (self.top, self.home) for p in top.rglob("*") if p.is_file()):
            gits = path.is_relative_to(own_git) and not path.relative_to(own_git).parts[0].startswith("decisis")
            if not (gits or path in self.theirs):
                yield from ((path.name, data) for data in (bytes(path), *opened(path)))
        for folder in self.top.rglob("*.git"):
            if folder != own_git:
                command = ["git", "--git-dir", folder, "cat-file", "--batch-all-objects", "--batch"]
                yield folder.name, subprocess.run(command, capture_output=True, check=True).stdout
        for ref in self.repo.git("for-each-ref", "--format=%(refname)", "refs/decisis").split():
            yield ref, self.repo.git("show", ref).encode()


def opened(path):
    yield (data := path.read_bytes())
    with contextlib.suppress(zlib.error):
        yield zlib.decompress(data)
    if data.startswith(b"PK"):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())
    if path.name.startswith("pack-") and path.suffix == ".sqlite":
        with contextlib.closing(sqlite3.connect(path)) as db:
            yield from (zlib.decompress(row[0]) for row in db.execute("SELECT data FROM blobs"))


@pytest.fixture
def plant(repo, tmp_path, home, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr("tempfile.tempdir", None)
    ok(repo.root, "init", "-y", "--shared")
    return Planted(repo, tmp_path, home)


def test_the_search_finds_what_is_not_redacted(plant, repo):
    Agent(repo.root).begin(plant("a bare word", "@@"))
    assert {"export.json", "export.memory"} <= set(plant.leaks().split())


def test_through_the_hooks(plant, repo):
    lock_bcrypt(Store(repo.root), rules=["forbid md5"])
    agent = Agent(repo.root).begin(plant.all("prompt"))
    agent.write("settings.py", plant.all("written file"))
    agent.write("settings.py", plant.all("rewritten file"))
    agent.write(".env", plant("env file", "ANY=@@"))
    agent.run("cat .env")
    agent.run(f"cat settings.py; cp settings.py copy.py; exit 1 # {plant.word('failed command')}")
    agent.write(name := f"{plant.word('file name')}.py", "A = 1\n")
    plant.theirs |= {repo.root / own for own in ("settings.py", "copy.py", ".env", "auth.py", name)}
    agent.close(agent.open("Bash", command=plant.all("command")), {"stdout": plant.all("output")})
    agent.close(agent.open("mcp__db__ask", password=plant("argument", "@@")), json.dumps(plant.all("result")))
    for width in (40, 200, 300, 2000, 4000):
        padded = f"{'x' * (width - 22)} {plant.word(f'cut at {width}')} {'y ' * 3000}"
        agent.close(agent.open("Bash", command=f"echo {padded}"), {"stdout": padded})
        agent.open_write("auth.py", f"md5('{padded}')\n")
    agent.open_write("auth.py", AUTH.replace(BCRYPT, MD5) + plant.all("stopped edit"))
    agent.run(f"echo 'md5(\"{plant.word('slip')}\")' | tr -d Z >> auth.py")
    agent.open("Bash", command=f"git commit --no-verify -m {plant.word('tamper')}")
    agent.open("Write", file_path=str(repo.root / "open.py"), content=plant.all("unfinished call"))
    agent.send("Stop", last_assistant_message=plant.all("last message"))
    agent.send("SessionEnd", reason=f"{'x' * 20} {plant.word('reason')}")
    Agent(repo.root, plant.word("session")).begin()
    repo.hook("PreToolUse", tool_name="Edit", tool_input=plant.word("bad payload"))
    repo.run("hook", "claude-code", stdin="{" + plant.word("not JSON"))
    record_failure(Store(repo.root), plant("failure"), plant.all("traceback"))
    repo.git("add", "settings.py")
    repo.git("commit", "-qm", f"Fix {plant.word('commit subject')}", "-m", plant.all("commit"), "--", "settings.py")
    ok(repo.root, "gc")
    plant.assert_none()


def test_through_the_commands(plant, repo):
    def given(line):
        words = [plant.word(f"{line}: {n}") if w == "W" else w for n, w in enumerate(line.split())]
        long = [f"Keep {'it ' * 18}{plant.word(line)} so {plant(line)}" if w == "T" else w for w in words]
        return run(repo.root, *(word.replace("~", " ") for word in long))

    code = f"{plant('code', 'TOKEN = ' + repr('@@'))}\ndef connect():\n    pool.wait(5)\n"
    plant.write("keys.py", f'{code}    return Client("{plant.word("code")}")\n')
    name = ok(repo.root, "decide", "Keep the TOKEN that connect gives its Client", "-f", "keys.py", "--lock", "--json")
    for line in (
        "decide T --why T --tag W --rejected T --revisit-if T --symbol W -f W",
        f"decide T --lock -f auth.py --rule forbid~{plant.word('rule')} --tag {plant('tag', 'AIz' + 'a@@')}",
        f"amend {name['id']} --why T -y",
        "fence add auth.py --why T --by W",
        "fence add keys.py:connect --why T --lock",
        "lesson add T --area T --aka W",
        "context add T --purpose T --answers T --pitfall T",
        "adr create T",
        f"adr promote {name['id']} -y",
        "feature create W",
        "module create W",
        "roadmap add T --description T --effort W",
        "roadmap start 1",
        "roadmap next T",
        "chronicle --add T --body T --id W",
        "context find T",
        "search T",
    ):
        done = given(line)
        assert done.exit_code == 0, (line, done.exception, done.output)
    given("mcp add W")
    plant.assert_none()


def test_through_every_tool(plant, repo, monkeypatch):
    def value(way, key, schema):
        if "enum" in schema:
            return schema["enum"][0]
        if schema.get("type") == "array":
            return [value(way, key, schema.get("items", {}))]
        if schema.get("type") == "object":
            return {"text": plant(way)}
        known = {"decision_id": name, "old_id": name, "file_path": "auth.py", "path": "auth.py", "name": None}
        numbers = {"integer": 1, "number": 1, "boolean": False}
        return numbers.get(schema.get("type"), known.get(key) or f"{plant(way, FRAGILE)} {plant(way)}")

    monkeypatch.setenv("CODEVIRA_TOOL_PROFILE", "full")
    name, answered = lock_bcrypt(Store(repo.root)).id, 0
    with Server(repo.root, name=plant.word("client")) as server:
        for tool in server.request("tools/list")["result"]["tools"]:
            schema = tool["inputSchema"]
            required = schema.get("required", [])
            # An option that is refused must not keep the others from being stored.
            for extra in (None, *(key for key in schema.get("properties", {}) if key not in required)):
                keys = [*required, *filter(None, [extra])]
                given = {key: value(f"{tool['name']}.{key}", key, schema["properties"][key]) for key in keys}
                answered += not server.request("tools/call", name=tool["name"], arguments=given)["result"].get(
                    "isError"
                )
    assert answered > 100
    plant.assert_none()


def test_through_the_apps_forms(plant, repo):
    async def story(person):
        for pane in ("Decisions", "Roadmap"):
            await person.click(pane)
            await person.press("n")
            person.pilot.app.post_message(Paste(f"Keep {plant.word(pane)} apart"))
            await person.rest()
            await person.press("ctrl+s")
            await person.sees("<redacted:")

    drive(SimpleNamespace(store=Store(repo.root)), story)
    plant.assert_none()


def test_typed_by_hand_into_memory_files(plant, repo):
    store = Store(repo.root)
    fields = {
        "decision": plant("log"),
        "context": plant.all("log"),
        "tags": [plant.word("log")],
        "file_path": "auth.py",
    }
    append(store, {"id": "D000001", "do_not_revert": True, "x-own": {"password": plant("log", "@@")}, **fields})
    plant.write(".codevira/decisions.jsonl", repo.read(".codevira/decisions.jsonl") + f"{plant.word('bad line')}\n")
    plant.write(".codevira/decisis.toml", f'documents = true\ntest_command = "T={plant.word("settings")} true"\n')
    plant.write(".codevira/enforcement.yaml", f"defaults:\n  blast_radius: {plant.word('modes')}\n")
    plant.write(".codevira/roadmap.yaml", f"current_phase:\n  number: 1\n  name: {plant.word('roadmap')}\n")
    plant.write(".codevira/sessions.jsonl", json.dumps({"id": "S1", "summary": plant("sessions")}) + "\n")
    adr = "# 1. Use {}\n\n## Status\n\nAccepted\n\n## Decision\n\nUse {}.\n\n## Alternatives Considered\n\n- {}\n"
    plant.write("docs/adrs/0001-use.md", adr.format(*(plant.word(f"ADR {n}") for n in range(3))))
    plant.write("docs/60-engineering/FENCES.md", f"# Fences\n\n## `auth.py`\n\nWhy: {plant.word('fence')}\n")
    plant.write("docs/60-engineering/LESSONS.md", f"# Lessons\n\n## Always\n\n- Use {plant.word('lesson')}\n")
    plant.write("docs/context/keys.md", f"# {plant.word('card')}\n\n## Purpose\n\n{plant.all('card')}\n")
    ok(repo.root, "hooks", "sync", "-y")
    agent = Agent(repo.root).begin("Change auth.py and the keys")
    agent.open_write("auth.py", "A = 1\n")
    for words in ("doctor", "roadmap", "context keys", "notes", "reaffirm D000001", "check --all"):
        run(repo.root, *words.split())
    plant.assert_none()


def test_through_what_is_read_and_relayed(plant, repo, home):
    note = "# Do not remove: the vendor breaks without {}\nTIMEOUT = 5  # never raise this, {} expires\n"
    plant.write(
        "client.py", f'"""{plant.word("docstring")}"""\n{note.format(plant.word("comment"), plant.word("remark"))}'
    )
    plant.write("api.py", f'def call(key="{plant.word("default")}"):\n    """{plant.word("doc")}"""\n    return key\n')
    plant.write("NOTES.md", plant.all("note"))
    plant.write("CLAUDE.md", f"- Never use `requests`; it logs {plant.word('instructions')}\n")
    repo.commit("Add the client")
    plant.write("api.py", f'def call(key):\n    if not key:\n        return "{plant.word("fix")}"\n    return key\n')
    repo.commit(f"Fix the crash with {plant.word('subject')}\n\n{plant.all('message')}")
    said = {"type": "user", "sessionId": "t", "cwd": str(repo.root), "uuid": "u", "timestamp": "2026-01-01T10:00:00Z"}
    line = json.dumps(said | {"message": {"role": "user", "content": plant.all("transcript")}})
    plant.theirs.add(transcripts.install("claude-code", home, repo.root, [line + "\n"]))
    peer = CausaDB(repo.root)
    peer.add("COMMAND_RUN", {"command": plant.all("CausaDB")})
    peer.add("CUSTOM", {"deep": {"text": "x" * 270 + " " + plant.word("CausaDB's cut")}})
    plant.theirs.add(peer.ledger)
    for command in ("genesis", "import", "adopt", "index"):
        ok(repo.root, command)
    call = {"id": 1, "method": "tools/call", "params": {"name": "ask", "arguments": {"text": plant.all("relayed")}}}
    relay = [PROGRAM, "proxy", "mcp", "--", sys.executable, "-c", "import sys; sys.stdin.read()"]
    subprocess.run(relay, cwd=repo.root, input=json.dumps(call) + "\n", text=True, check=True)
    asked = {"model": "m", "messages": [{"role": "user", "content": plant.all("request")}]}
    reply = bytearray(json.dumps({"content": [{"text": plant.all("reply")}]}).encode())
    headers, kind = {"x-api-key": plant("header", "@@")}, {"content-type": "application/json"}
    exchange = Exchange("POST", "/v1/messages", headers, json.dumps(asked).encode(), 200, kind, reply, True)
    ModelCalls(Store(repo.root), Prices()).record(exchange)
    repo.run("watch", "start")
    plant.write("saved.py", plant.all("watched"))
    repo.run("watch", "stop")
    assert "saved.py" in ok(repo.root, "query", "--kind", "change")
    plant.assert_none()
