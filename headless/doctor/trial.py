"""A trial violation, sent through a client's hook command in a throwaway project that has this one's settings."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Any

from decisis.headless.setup.program import is_hook_command
from decisis.store.files import read_cached, replace_text, stamp, write_cached
from decisis.store.options import PERSIST_CONFIG
from decisis.store.places import link_out
from decisis.store.project import CACHE, MEMORY, Store
from decisis.store.words import shorten

BEFORE_EVENTS = {
    **dict.fromkeys(("claude-code", "codex", "devin", "antigravity", "vscode"), "PreToolUse"),
    **dict.fromkeys(("copilot", "cursor"), "preToolUse"),
    "gemini": "BeforeTool",
    "opencode": "tool.execute.before",
    "windsurf": "pre_write_code",
}
_LOCK = {"id": "DTRIAL", "decision": "A trial", "do_not_revert": True, "file_path": "trial.py", "rules": ["forbid md5"]}
_CODE = "md5(password)\n"
_STOPS = r'"(?:permissionDecision|permission|decision)": *"(?:deny|ask|block)"|^\{"deny"'
_PATIENCE = 20


def words_of(command: str) -> list[str]:
    """A command of the form that setup writes, as words that need no shell; none for any other."""
    if not is_hook_command(command):
        return []
    bare = re.sub(r"^try \{ & |(?: 2>/dev/null)?(?: \|\| true|(?:; exit \S+)? \} catch .*)?$", "", command)
    try:
        words = shlex.split(bare)
    except ValueError:
        return []
    # The pattern and shlex read an escaped quote differently, which could smuggle in a word.
    return words if words[1:2] == ["hook"] or words[1:5] == ["-P", "-m", "decisis", "hook"] else []


def program_of(command: str) -> tuple[str, ...]:
    words = words_of(command)
    return tuple(words[: words.index("hook")]) if "hook" in words else ()


@contextlib.contextmanager
def trying(store: Store, commands: list[tuple[str, tuple[str, ...]]]) -> Iterator[Iterator[str]]:
    """Start each client's command. The answers wait for them: why the violation was not stopped, or "" if it was."""
    with contextlib.ExitStack() as stack:
        root = stack.enter_context(_project(store))
        started = [_start(stack, root, client, words) for client, words in commands]
        yield (own if isinstance(own, str) else _outcome(own) for own in started)


@contextlib.contextmanager
def _project(store: Store) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="decisis-trial-", ignore_cleanup_errors=True) as scratch:
        root = os.path.realpath(scratch)
        # Its own `.git` keeps the verdict out of the ledger of any repository around the temporary folder.
        for folder in (".git", CACHE, os.path.dirname(PERSIST_CONFIG)):
            os.mkdir(os.path.join(root, folder))
        replace_text(os.path.join(root, MEMORY, "decisions.jsonl"), json.dumps(_LOCK) + "\n", durable=False)
        _lend_settings(store, root)
        yield root


def _lend_settings(store: Store, root: str) -> None:
    """With what was parsed from them, so that the hook need not load YAML."""
    lent = {f"{MEMORY}/{name}": os.path.join(store.memory, name) for name in ("enforcement.yaml", "decisis.toml")}
    stamps = {}
    for name, source in {**lent, PERSIST_CONFIG: store.absolute(PERSIST_CONFIG)}.items():
        if os.path.isfile(source) and not link_out(source):
            stamps[stamp(source)] = stamp(shutil.copyfile(source, os.path.join(root, name)))
    for name in os.listdir(store.cache) if os.path.isdir(store.cache) else ():
        if re.fullmatch(r"settings-\d+\.json", name) and (values := read_cached(os.path.join(store.cache, name))):
            values["stamps"] = [stamps.get(own, own) for own in values.get("stamps", [])]
            write_cached(os.path.join(root, CACHE, name), values)


def _start(
    stack: contextlib.ExitStack, root: str, client: str, words: tuple[str, ...]
) -> subprocess.Popen[bytes] | str:
    # The client that doctor happens to run under must not be taken for the caller.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "COPILOT_CLI", "DEVIN_PROJECT_DIR"))}
    payload = stack.enter_context(tempfile.TemporaryFile(dir=root))  # noqa: SIM115 - the stack closes it
    payload.write(json.dumps(_payload(client, root)).encode())
    payload.seek(0)
    pipe = subprocess.PIPE
    try:
        return stack.enter_context(subprocess.Popen(words, cwd=root, env=env, stdin=payload, stdout=pipe, stderr=pipe))
    except FileNotFoundError:
        return "the interpreter that its program names is gone"
    except OSError as error:
        return f"its program does not start ({error.strerror})"


def _outcome(process: subprocess.Popen[bytes]) -> str:
    try:
        out, err = (data.decode("utf-8", "replace") for data in process.communicate(timeout=_PATIENCE))
    except subprocess.TimeoutExpired:
        process.kill()
        return f"it gave no answer in {_PATIENCE} seconds"
    if str(_LOCK["id"]) in out + err and (process.returncode == 2 or re.search(_STOPS, out)):
        return ""
    said = shorten(err.strip().rpartition("\n")[2], 200)
    return f"it exited with {process.returncode}{f' and said: {said}' if said else ' and let the edit pass'}"


def _payload(client: str, root: str) -> dict[str, Any]:
    """The client's own way of creating a file."""
    path, event, session = os.path.join(root, "trial.py"), BEFORE_EVENTS[client], f"trial-{client}"
    patch = f"*** Begin Patch\n*** Add File: {path}\n+{_CODE}*** End Patch\n"
    written, camel = {"file_path": path, "content": _CODE}, {"filePath": path, "content": _CODE}
    tools = {
        "claude-code": ("Write", written),
        "codex": ("apply_patch", {"command": patch}),
        "gemini": ("write_file", written),
        "cursor": ("Write", written),
        "devin": ("write", written),
        "vscode": ("create_file", camel),
    }
    if client in tools:
        name, given = tools[client]
        return {"hook_event_name": event, "session_id": session, "cwd": root, "tool_name": name, "tool_input": given}
    call = {"name": "write_to_file", "args": {"TargetFile": path, "CodeContent": _CODE}}
    edit = {"file_path": path, "edits": [{"old_string": "", "new_string": _CODE}]}
    others: dict[str, dict[str, Any]] = {
        "opencode": {"input": {"tool": "write", "sessionID": session}, "output": {"args": camel}, "cwd": root},
        "copilot": {
            "sessionId": session,
            "cwd": root,
            "toolName": "create",
            "toolArgs": {"path": path, "file_text": _CODE},
        },
        "windsurf": {"agent_action_name": event, "trajectory_id": session, "tool_info": edit},
        "antigravity": {"conversationId": session, "workspacePaths": [root], "toolCall": call},
    }
    return others[client]
