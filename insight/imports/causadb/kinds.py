"""CausaDB's event types as ours. A type with no counterpart, a custom one included, becomes a note."""

import json
from functools import partial

from decisis.insight.imports.values import Table, amount, cut, prose, text, whole
from decisis.store.nested import dig
from decisis.store.words import shorten

_CLIENTS = {"claude": "claude-code", "claude_code": "claude-code", "gemini-cli": "gemini", "gemini_cli": "gemini"}
# These name CausaDB's own machinery, or a person, and no session or agent.
_NOBODY = """vigilante proxy mcp-proxy genesis causadb harvester watcher system cli shell git files filesystem human
    person user""".split()
_TOOLS = {"TOOL_CALLED": "tool_name", "DB_QUERY": "query", "RETRIEVAL_DONE": "query", "MEMORY_OP": "operation"}
_PLAIN = {"SESSION_STARTED": "session-start", "SESSION_ENDED": "session-end"}
_WORDS = "text content reasoning thought prompt description summary summary_lines context notas skill_name".split()


def translated(name: str, payload: Table) -> tuple[str, Table, Table]:
    """The kind, data and content of any event but a file's change. Any field may be missing."""
    if name == "COMMAND_RUN":
        status = _number(payload, "exit_code", "returncode", "exit")
        output = text(payload, "output") or text(payload, "stdout") + text(payload, "stderr")
        data = {"tool": "shell", "exit": status, **({"failed": True} if status else {})}
        return "command", data, {"command": prose(payload.get("command")), "output": cut(output)}
    if name == "COMMIT_MADE" and text(payload, "commit_hash"):
        return "commit", {"commit": payload["commit_hash"], "paths": []}, {"message": text(payload, "message")}
    if name in _TOOLS:
        data = {
            "tool": text(payload, "tool_name") or name.lower(),
            **({"failed": True} if payload.get("error") else {}),
        }
        arguments = payload.get("arguments", {} if name == "TOOL_CALLED" else {_TOOLS[name]: payload.get(_TOOLS[name])})
        return "tool", data, {"arguments": cut(arguments), "result": cut(payload.get("result", ""))}
    if name in ("LLM_INVOKED", "COST_ACCOUNTED", "API_ATTEMPT", "STREAM_INTERRUPTED"):
        reply = text(payload, "response") or text(payload, "reply")
        return "llm", _use(name, payload), {"prompt": cut(text(payload, "prompt")), "reply": cut(reply)}
    if name == "REASONING_STEP":
        return "prompt" if payload.get("step_type") == "user_prompt" else "reasoning", {}, {"text": _words(payload)}
    if name == "CHRONICLE_ENTRY" and text(payload, "bit_id"):
        entry = {field: text(payload, field) for field in ("title", "date", "body", "nature", "summary")}
        files = prose(payload.get("files_touched")).splitlines()
        return "chronicle", {"entry": payload["bit_id"]}, {**entry, "author": text(payload, "maker"), "files": files}
    if name in _PLAIN:
        return _PLAIN[name], {}, {}
    return "note", {}, note(name, payload)


def note(name: str, payload: Table) -> Table:
    words = _words(payload) or shorten(json.dumps(payload, ensure_ascii=False), 300)
    return {"title": name.replace("_", " ").capitalize(), "text": words}


def agent_of(event: Table, payload: Table) -> str:
    context, source = text(event, "ctx_id"), text(event, "source")
    names = [text(event, "metadata", "agent_name"), context.partition("harvester:")[2], text(payload, "tool")]
    if event.get("source_type") != "human":
        names += [] if source.startswith("causadb") else source.split(":")
    return agent_named(next((name for name in names if name and name.lower() not in _NOBODY), "unknown"))


def agent_named(name: str) -> str:
    return "unknown" if name.lower() in _NOBODY else _CLIENTS.get(name.lower(), name.lower())


def session_of(event: Table, payload: Table) -> str:
    context = text(event, "ctx_id")
    named = (payload.get("session_id"), payload.get("hermes_session_id"), dig(event, "metadata", "session_id"))
    return str(next(filter(None, named), "" if context.partition(":")[0] in _NOBODY else context))


def _use(name: str, payload: Table) -> Table:
    given = partial(_number, payload)
    data = {"model": text(payload, "model"), "tokens_in": given("tokens_in", "prompt_tokens")}
    data |= {"tokens_out": given("tokens_out", "response_tokens"), "status": text(payload, "status") or given("status")}
    cost = amount(payload, "cost" if "cost" in payload else "cost_usd")
    extra = {
        "cost": cost,
        "currency": text(payload, "currency") or None,
        "interrupted": name.startswith("STREAM") or None,
    }
    return data | {field: value for field, value in extra.items() if value is not None}


def _number(payload: Table, *spellings: str) -> int | None:
    return next((number for field in spellings if (number := whole(payload, field)) is not None), None)


def _words(payload: Table) -> str:
    return next(filter(None, (prose(payload.get(field)) for field in _WORDS)), "")
