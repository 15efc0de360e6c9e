"""An agent whose hook calls are handled in process, and a view of what they recorded."""

import itertools
import sqlite3
import subprocess
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

from decisis.headless.clients.dispatch import read_call
from decisis.headless.hook.handle import handle
from decisis.store.blobs import get_blob
from decisis.store.ledger import Actor, Ledger, read_events
from decisis.store.snapshots import get_snapshot

_CALLS = itertools.count()


class Agent:
    """It speaks as Claude Code does."""

    def __init__(self, root, session="s1"):
        self.root, self.session = root, session

    def send(self, event, **fields):
        time.sleep(0.02)  # as long as a hook takes to start, which file times rely on
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.root), **fields}
        return handle(read_call("claude-code", [], payload))

    def begin(self, prompt="Do it"):
        self.send("SessionStart", source="startup")
        self.send("UserPromptSubmit", prompt=prompt)
        return self

    def open(self, tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call{next(_CALLS)}"}
        self.answer = self.send("PreToolUse", **call)
        return call

    def close(self, call, response=""):
        return self.send("PostToolUse", **call, tool_response=response)

    def open_write(self, name, text):
        return self.open("Write", file_path=str(self.root / name), content=text)

    def write(self, name, text):
        call = self.open_write(name, text)
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())
        self.close(call)

    def run(self, command):
        call = self.open("Bash", command=command)
        done = subprocess.run(["bash", "-c", command], cwd=self.root, capture_output=True, text=True)
        if done.returncode:
            return self.send("PostToolUseFailure", **call, error=f"Exit code {done.returncode}\n{done.stdout}")
        return self.close(call, {"stdout": done.stdout, "stderr": done.stderr})


def events(store, *kinds):
    return list(read_events(store, kinds))


def content(store, event):
    return get_blob(store, event["content"])


def changes(store):
    """Each as its session, path, and text before and after."""

    def text(name):
        return name and get_snapshot(store, name).text

    return [
        (e["session"], e["data"]["path"], text(e["data"]["before"]), text(e["data"]["after"]))
        for e in events(store, "change")
    ]


def add(store, kind="note", data=None, content=None, actor=None, cause=""):
    with Ledger(store) as ledger:
        return ledger.append(kind, actor or Actor("claude-code", "s1"), data or {}, content, cause)


def stored_bytes(store):
    """All that the ledger's folder and the cache hold, with every blob unpacked."""
    parts = []
    for path in (p for top in (store.private, store.cache) for p in Path(top).rglob("*") if p.is_file()):
        parts.append(path.read_bytes())
        with suppress(zlib.error):
            parts.append(zlib.decompress(parts[-1]))
        if path.match("pack-*.sqlite"):
            with closing(sqlite3.connect(path)) as db:
                parts += [zlib.decompress(row[0]) for row in db.execute("SELECT data FROM blobs")]
    return b"\n".join(parts)
