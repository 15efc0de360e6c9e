"""Codex: a rollout file of the model's raw items, with the client's own events between them."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import islice

from decisis.insight.imports.places import Places, local_path
from decisis.insight.imports.tokens import Tokens
from decisis.insight.imports.tools import exit_in, new_call
from decisis.insight.imports.transcript import (
    Call,
    FileEdit,
    Said,
    Source,
    Step,
    Transcript,
    Used,
    client_folder,
    file_source,
    files_under,
    rows,
)
from decisis.insight.imports.values import Table, count, loads, moment, prose, stated, table, text, whole
from decisis.store.nested import dig

_ACTIONS = {"add": "created", "delete": "deleted"}


def find(places: Places, problems: list[str]) -> Iterator[Source]:
    home = client_folder("CODEX_HOME", ".codex")
    for path in files_under(home, "sessions/**/*.jsonl") + files_under(home, "archived_sessions/**/*.jsonl"):
        heads = (table(row, "payload") for _, row in islice(rows(path), 50))
        head = next((head for head in heads if text(head, "cwd")), {})
        if places.holds(text(head, "cwd")):
            yield file_source(partial(_read, path, head), path)


def _read(path: str, head: Table, problems: list[str]) -> list[Transcript]:
    session = text(head, "id") or os.path.basename(path).removesuffix(".jsonl")[-36:]
    reader = _Reader()
    for number, row in rows(path, problems):
        reader.take(text(row, "type"), table(row, "payload"), str(number), moment(row.get("timestamp")))
    return [Transcript(session, text(head, "cwd"), reader.result(), text(head, "git", "commit_hash"))]


class _Reader:
    """Versions differ in which of two lines they write for one fact, so each is kept with the kind of its line."""

    def __init__(self) -> None:
        self.steps: list[tuple[str, Step]] = []
        self.calls: dict[str, Call] = {}
        self.scripts: set[str] = set()  # `exec` calls that only wrap others
        self.model, self.folder, self.script = "", "", ""
        self.total: object = None

    def result(self) -> list[Step]:
        origins = {origin for origin, _ in self.steps}
        spare = {"raw prompt": "prompt", "token_count": "token_usage_record", "agent_message": "reply"}
        kept = (step for origin, step in self.steps if spare.get(origin) not in origins)
        return [step for step in kept if not (isinstance(step, Call) and step.id in self.scripts)]

    def take(self, line: str, payload: Table, name: str, at: str) -> None:
        kind = text(payload, "type")
        if line == "turn_context":
            self.model, self.folder = text(payload, "model"), text(payload, "cwd")
        elif line == "response_item":
            self._raw(kind, payload, name, at)
        elif line == "token_usage_record":
            self._used(line, name, at, table(payload, "usage"))
        elif kind == "token_count" and (info := table(payload, "info")):
            if (total := info.get("total_token_usage", name)) != self.total:
                self._used(kind, name, at, table(info, "last_token_usage"))
            self.total = total
        elif kind == "item_completed":
            self._item(table(payload, "item"), name, at)
        elif kind == "user_message":
            self.steps.append(("prompt", Said("prompt", name, at, text(payload, "message"))))
        elif kind == "agent_message":
            self.steps.append((kind, Said("reply", name, at, text(payload, "message"))))
        elif kind == "task_complete":
            self.steps.append((kind, Said("stop", name, at, text(payload, "last_agent_message"))))

    def _raw(self, kind: str, item: Table, name: str, at: str) -> None:
        words, call_id = prose(item.get("summary")) or prose(item.get("content")), text(item, "call_id") or name
        if kind == "reasoning":
            self.steps.append((kind, Said("reasoning", name, at, words)))
        elif item.get("role") == "assistant":
            self.steps.append(("reply", Said("reply", name, at, words)))
        elif item.get("role") == "user" and not words.lstrip().startswith(("<", "# AGENTS.md")):
            self.steps.append(("raw prompt", Said("prompt", name, at, words)))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            call = self._call(call_id, at, text(item, "name") or "local_shell", arguments)
            self.script = call_id if call.tool == "exec" else ""
        elif kind.endswith("_call_output") and call_id in self.calls and not self.calls[call_id].finished:
            _finish(self.calls[call_id], at, prose(item.get("output")))

    def _item(self, item: Table, name: str, at: str) -> None:
        kind, name = text(item, "type"), text(item, "id") or name
        failed = item.get("status") in ("failed", "declined")
        if kind == "UserMessage":
            self.steps.append(("prompt", Said("prompt", name, at, prose(item.get("content")))))
        elif kind == "AgentMessage":
            self.steps.append(("agent_message", Said("reply", name, at, prose(item.get("content")))))
        elif kind == "CommandExecution":
            given = {"command": item.get("command"), "workdir": local_path(text(item, "cwd"))}
            output, status = text(item, "aggregated_output"), whole(item, "exit_code")
            self._inner(name, at, "exec_command", given).end(at, output, failed=failed, exit=status)
        elif kind == "FileChange":
            call = self._inner(name, at, "apply_patch", {"changes": item.get("changes")})
            call.edits = [_edit(path, change) for path, change in table(item, "changes").items()]
            call.end(at, text(item, "stdout") + text(item, "stderr"), failed=failed)
        elif kind == "McpToolCall":
            call = self._inner(name, at, f"mcp__{text(item, 'server')}__{text(item, 'tool')}", item.get("arguments"))
            call.end(at, prose(dig(item, "result", "content")) or text(item, "error", "message"), failed=failed)

    def _inner(self, name: str, at: str, tool: str, arguments: object) -> Call:
        self.scripts.add(self.script)
        return self._call(name, at, tool, arguments)

    def _call(self, name: str, at: str, tool: str, arguments: object) -> Call:
        if name not in self.calls:
            self.calls[name] = new_call(name, at, tool, arguments, self.folder)
            self.steps.append(("call", self.calls[name]))
        return self.calls[name]

    def _used(self, origin: str, name: str, at: str, usage: Table) -> None:
        names = ("input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens")
        if usage:
            self.steps.append((origin, Used(name, at, self.model, Tokens(*(count(usage, n) for n in names)))))


def _finish(call: Call, at: str, output: str) -> None:
    wrapped = table(loads(output))
    status = whole(wrapped, "metadata", "exit_code")
    if status is None:
        status = exit_in(output.partition("\nOutput:")[0], r"(?m)^(?:Exit code:|Process exited with code) N")
    output = stated(wrapped, "output") or output
    # A patch that a hook or the user refused has no status either, so only a stated success counts.
    unapplied = bool(call.edits) and status != 0 and "Success." not in output
    call.end(at, output, failed=unapplied or output.startswith("Script failed"), exit=status)


def _edit(path: str, change: object) -> FileEdit:
    edit = FileEdit(path, _ACTIONS.get(text(change, "type"), "modified"), diff=text(change, "unified_diff"))
    edit.moved_to, content = text(change, "move_path"), stated(change, "content")
    edit.before, edit.after = (content, None) if edit.action == "deleted" else (None, content)
    return edit
