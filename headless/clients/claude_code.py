"""Claude Code. Codex, Devin and VS Code use its event names and, in part, its replies."""

from __future__ import annotations

from decisis.headless.clients.payload import (
    SILENCE,
    nested,
    new_call,
    optional,
    reply,
    required,
    run_shell,
    table,
    tables,
)
from decisis.headless.hook.call import Call
from decisis.store.files import as_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.headless.hook.call import Answer, Event

EVENTS: dict[str, Event] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before",
    "PostToolUse": "after",
    "PostToolUseFailure": "after",
    "Stop": "stop",
    "SessionEnd": "end",
}
NAMES = {"start": "SessionStart", "prompt": "UserPromptSubmit", "before": "PreToolUse", "after": "PostToolUse"}


class FailedCall(Call):
    """The event after a tool that failed, whose reply must carry that event's name."""


def read(payload: dict[str, Any], event: str) -> Call:
    call = read_common("claude-code", payload, event)
    call.can_ask = True
    if call.event in ("before", "after") and call.tool in ("Bash", "PowerShell"):
        given = tool_input(payload)
        run_shell(call, required(given, "command"), background=given.get("run_in_background"))
    elif call.event == "before" and call.tool in ("Edit", "MultiEdit", "Write", "NotebookEdit"):
        _read_edit(call, tool_input(payload))
    return call


def read_common(client: str, payload: dict[str, Any], event: str, cwd: str = "") -> Call:
    """Everything but the tool's arguments."""
    call = new_call(
        client, EVENTS, event, optional(payload, "session_id", "sessionId"), optional(payload, "cwd") or cwd
    )
    if event == "PostToolUseFailure":
        call = FailedCall(client, call.event, call.session, call.cwd)
    call.source = optional(payload, "source", "reason")
    call.prompt = optional(payload, "prompt")
    call.tool = required(payload, "tool_name") if call.event in ("before", "after") else ""
    call.call_id = optional(payload, "parent_tool_use_id", "tool_use_id")
    call.continuing = bool(payload.get("stop_hook_active"))
    return call


def tool_input(payload: dict[str, Any]) -> dict[str, Any]:
    return table(payload.get("tool_input"), "tool_input")


def write(call: Call, answer: Answer) -> tuple[str, str, int]:
    if answer.verdict != "pass" and call.event == "before":
        return reply(nested("PreToolUse", permissionDecision=answer.verdict, permissionDecisionReason=answer.text))
    if answer.verdict != "pass" and call.event == "stop":
        return reply({"decision": "block", "reason": answer.text})
    if not answer.text or call.event not in NAMES:
        return SILENCE
    name = "PostToolUseFailure" if isinstance(call, FailedCall) else NAMES[call.event]
    return reply(nested(name, additionalContext=answer.text))


def read_notebook_edit(call: Call, given: dict[str, Any]) -> None:
    from decisis.headless.clients import editing
    from decisis.headless.clients.notebook import edit_cell

    cell, source, mode, kind = (optional(given, name) for name in ("cell_id", "new_source", "edit_mode", "cell_type"))
    path = required(given, "notebook_path", "file_path")
    editing.change(call, path, lambda text: edit_cell(text, cell, as_read(source), mode, kind))


def _read_edit(call: Call, given: dict[str, Any]) -> None:
    from decisis.headless.clients import editing

    if call.tool == "NotebookEdit":
        read_notebook_edit(call, given)
    elif call.tool == "Write":
        editing.write(call, required(given, "file_path"), required(given, "content"))
    else:
        for step in tables(given.get("edits"), "edits") if call.tool == "MultiEdit" else [given]:
            old, new = required(step, "old_string"), required(step, "new_string")
            editing.replace(call, required(given, "file_path"), old, new, every=step.get("replace_all"))
