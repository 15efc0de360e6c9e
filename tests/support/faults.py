"""A project to do harm to, and what must hold afterwards. `FAULTS=full` runs the full form of each test."""

import json
import os
import subprocess
import time
from pathlib import Path

from decisis.headless.exits import CRASH
from decisis.insight import roadmap
from decisis.insight.adrs import changes as adrs
from decisis.insight.decisions import Draft
from decisis.insight.fences.changes import add_fence
from decisis.insight.integrity.validate import validate
from decisis.store import log
from decisis.store.create import create_store
from decisis.store.fold import fold
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from support.app import DRAFTS, FILES, Shop
from support.repo import BCRYPT, MD5, PROGRAM, Repo, denied

FULL = os.environ.get("FAULTS") == "full"
HANG = 90  # seconds; only a hang takes as long


def size(quick, full):
    return full if FULL else quick


class Site(Shop):
    """Committed memory of each kind. Commands run behind `prefix`, and `note` takes figures for the report."""

    def __init__(self, root, note):
        Repo.__init__(self, root, FILES)
        self.note, self.prefix = note, []
        create_store(self.store, shared=True)
        self.ids = {name: self.record(DRAFTS[name]) for name in ("logs", "bcrypt")}
        queue = Draft("Jobs go through one queue", "Two queues lost jobs.", ["billing"], rules=[])
        self.adr = adrs.create(self.store, PERSON, "One queue", queue)
        self.ids["adr"] = adrs.accept(self.store, PERSON, self.adr.id).id
        add_fence(self.store, PERSON, "orders/stock.py", "Two carts once sold the same last item.")
        roadmap.add_phase(self.store, PERSON, 7, "Refunds")
        self.commit("Add the memory")

    @property
    def store(self):
        return Store(self.root)

    def run(self, *words, stdin="", env=None, cwd=""):
        began = time.monotonic()
        command = [*self.prefix, PROGRAM, *words]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, encoding="utf-8", timeout=HANG)
        if words[0] in ("hook", "hooks"):
            self.note("hook seconds" if words[0] == "hook" else "git hook seconds", time.monotonic() - began)
        assert done.returncode != CRASH and "Traceback" not in done.stderr, (words, done.stderr)
        return done

    def refusal(self, *words):
        """The one sentence, with cause and fix, with which a command fails."""
        done = self.run(*words)
        assert done.returncode == 1 and done.stderr.count("\n") == 1 and "; " in done.stderr, (words, done.stderr)
        return done.stderr

    def guards(self):
        """A violation is stopped, and a harmless edit is not."""
        answer = self.edit("auth.py", BCRYPT, MD5)
        assert denied(answer) and "md5" in answer["permissionDecisionReason"], answer
        assert not denied(self.edit("auth.py", "Signing in", "Signing on"))

    def turn(self):
        """All that the hooks say over a turn, in which none stops the agent."""
        answers = [
            self.hook("SessionStart", source="startup"),
            self.hook("UserPromptSubmit", prompt="Change password hashing, the queue and the stock"),
            self.shell("python tools/tune.py"),
            self.shell("python tools/tune.py", event="PostToolUse"),
            self.hook("Stop"),
        ]
        assert not any(denied(answer) or answer.get("decision") == "block" for answer in answers), answers
        return json.dumps(answers)

    def doctor(self):
        report = self.run("doctor").stdout
        assert "broke off" not in report, report
        return " ".join(report.split())

    def texts(self):
        """Of the log's decisions, on which the index must agree."""
        folded = {own.id: own.text for own, _ in fold(log.read_log(self.store.log)[0])}
        with open_index(self.store) as index:
            assert {own.id: own.text for own in index.newest(retired=True) if not own.source} == folded
        return set(folded.values())

    def is_whole(self):
        found = validate(self.store)
        assert found.is_valid, found.description
        self.left_nothing()

    def left_nothing(self):
        listed = self.git("status", "--porcelain", "--ignored", "--untracked-files=all").splitlines()
        assert not [line for line in listed if line.endswith(".tmp") and ".codevira-cache" not in line]
        assert not [line for line in listed if ".codevira-cache" in line and line[:2] != "!!"]
        deadline = time.monotonic() + HANG
        while running := [link for link in Path("/proc").glob("[0-9]*/cwd") if _leads_to(link, self.root)]:
            assert time.monotonic() < deadline, running
            time.sleep(0.05)


def _leads_to(link, folder):
    try:
        return link.readlink().is_relative_to(folder)
    except OSError:
        return False
