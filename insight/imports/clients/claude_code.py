"""Claude Code: one JSON Lines file for each session, and one more for each of its subagents."""

import os
from collections.abc import Iterator
from functools import partial

from decisis.insight.imports.places import Places
from decisis.insight.imports.tokens import anthropic_tokens
from decisis.insight.imports.tools import exit_in, new_call
from decisis.insight.imports.transcript import (
    Call,
    Said,
    Source,
    Transcript,
    Used,
    client_folder,
    file_source,
    files_under,
    rows,
)
from decisis.insight.imports.values import Table, moment, own_words, prose, stated, table, tables, text
from decisis.store.nested import dig


def find(places: Places, problems: list[str]) -> Iterator[Source]:
    homes = [client_folder("CLAUDE_CONFIG_DIR", ".claude")]
    if not os.environ.get("CLAUDE_CONFIG_DIR"):
        homes.append(os.path.join(client_folder("XDG_CONFIG_HOME", ".config"), "claude"))
    for path in (path for home in homes for path in files_under(home, "projects/*/*.jsonl")):
        # The folder's name cannot tell /a/shop-old from /a/shop/old, so the lines decide.
        folder = next(filter(None, (text(row, "cwd") for _, row in rows(path))), "")
        if places.holds(folder) if folder else (folder := places.unslug(os.path.basename(os.path.dirname(path)))):
            paths = [path, *files_under(path.removesuffix(".jsonl"), "subagents/**/*.jsonl")]
            yield file_source(partial(_read, paths, folder), *paths)


def _read(paths: list[str], folder: str, problems: list[str]) -> list[Transcript]:
    """A resumed session's file may begin with copies of an earlier one's lines, under that one's id."""
    readers: dict[str, _Reader] = {}
    for path in paths:
        for number, row in rows(path, problems):
            if row.get("type") in ("user", "assistant", "attachment") and "forkedFrom" not in row:
                session = text(row, "sessionId") or os.path.basename(paths[0]).removesuffix(".jsonl")
                if session not in readers:
                    readers[session] = _Reader(Transcript(session, folder))
                readers[session].take(row, text(row, "uuid") or f"{os.path.basename(path)}:{number}")
    for reader in readers.values() if paths[1:] else ():
        reader.transcript.steps.sort(key=lambda step: step.at)
    return [reader.transcript for reader in readers.values()]


class _Reader:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript, self.steps = transcript, transcript.steps
        self.calls: dict[str, Call] = {}
        self.used: dict[str, Used] = {}

    def take(self, row: Table, name: str) -> None:
        at, message = moment(row.get("timestamp")), table(row, "message")
        if row["type"] == "assistant":
            self._assistant(row, name, at)
        elif row["type"] == "attachment":
            # What the user typed while the agent was working.
            if text(row, "attachment", "type") == "queued_command":
                self.steps.append(Said("prompt", name, at, own_words(prose(dig(row, "attachment", "prompt")))))
        elif results := [block for block in tables(message, "content") if block.get("type") == "tool_result"]:
            for block in results:
                if call := self.calls.get(text(block, "tool_use_id")):
                    _finish(call, at, block, table(row, "toolUseResult"))
        elif not any(row.get(mark) for mark in ("isMeta", "isSidechain", "isCompactSummary")):
            words = own_words(prose(message.get("content")))
            if not words.startswith("[Request interrupted") and row.get("promptSource") != "system":
                self.steps.append(Said("prompt", name, at, words))

    def _assistant(self, row: Table, name: str, at: str) -> None:
        message = table(row, "message")
        if message.get("model") == "<synthetic>":
            return
        blocks = tables(message, "content") or [{"text": text(message, "content")}]
        if usage := table(message, "usage"):
            # Each block of a message has its own line, which repeats the usage so far.
            used = Used(text(message, "id") or name, at, text(message, "model"), anthropic_tokens(usage))
            if self.used.setdefault(used.id, used) is used:
                self.steps.append(used)
            self.used[used.id].tokens = used.tokens
        reply = prose(blocks)
        self.steps.append(Said("reasoning", name, at, "\n".join(text(block, "thinking") for block in blocks)))
        self.steps.append(Said("reply", name, at, reply))
        for number, block in enumerate(blocks):
            if (
                block.get("type") == "tool_use"
                and (call_id := text(block, "id") or f"{name}:{number}") not in self.calls
            ):
                call = new_call(call_id, at, text(block, "name"), block.get("input"), text(row, "cwd"))
                self.calls[call_id] = call
                self.steps.append(call)
        if reply and message.get("stop_reason") == "end_turn" and not row.get("isSidechain"):
            self.steps.append(Said("stop", name, at, reply))


def _finish(call: Call, at: str, block: Table, details: Table) -> None:
    result, failed = prose(block.get("content")), bool(block.get("is_error"))
    # A status that Claude Code chose to excuse, as grep's 1, is not stated.
    unstated = any(details.get(name) for name in ("interrupted", "backgroundTaskId", "returnCodeInterpretation"))
    status = exit_in(result, r"\A(?:Error: )?Exit code N") if failed else None if unstated else 0
    background = call.arguments.get("run_in_background")
    call.end(at, result, failed=failed, exit=status if call.command is not None and not background else None)
    if (
        (file := table(details, "file"))
        and file.get("startLine") == 1
        and file.get("numLines") == file.get("totalLines")
    ):
        call.saw = stated(file, "content")
    for edit in call.edits:
        edit.before = next((details[n] for n in ("originalFile", "original_file") if stated(details, n)), None)
        edit.after = stated(details, "updated_file") or edit.after
        edit.action = {"create": "created", "update": "modified"}.get(text(details, "type"), edit.action)
        if edit.swaps and "newString" in details:  # as applied, which the user may have changed
            edit.swaps = [(text(details, "oldString"), text(details, "newString"), bool(details.get("replaceAll")))]
        edit.diff = "".join(
            "@@ -{oldStart},{oldLines} +{newStart} @@\n".format_map(hunk) + prose(hunk.get("lines")) + "\n"
            for hunk in tables(details, "structuredPatch")
            if {"oldStart", "oldLines", "newStart"} <= hunk.keys()
        )
