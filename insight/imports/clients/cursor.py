"""Cursor, from public descriptions of its files: the editor's state.vscdb, and its agent transcripts."""

import os
import re
import sqlite3
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from functools import partial

from decisis.insight.imports.places import Places, local_path
from decisis.insight.imports.tokens import Tokens
from decisis.insight.imports.tools import new_call
from decisis.insight.imports.transcript import (
    Said,
    Source,
    Step,
    Transcript,
    Used,
    client_folder,
    database,
    file_source,
    files_under,
    rows,
)
from decisis.insight.imports.values import (
    Table,
    count,
    loads,
    moment,
    own_words,
    prose,
    table,
    tables,
    text,
    whole,
)
from decisis.store.files import read_cached, stamp
from decisis.store.nested import dig


def find(places: Places, problems: list[str]) -> Iterator[Source]:
    """A session may be in both places. The database comes first, as it has results and times."""
    told: set[str] = set()
    state = os.path.join(_editor_folder(), "globalStorage", "state.vscdb")
    try:
        for name, folder, chat in _chats(state, places) if os.path.isfile(state) else ():
            told.add(name)
            read, modified = partial(_read_chat, state, name, folder, chat), count(chat, "lastUpdatedAt") / 1000
            yield Source(f"{state}#{name}", stamp(state) + stamp(f"{state}-wal"), modified, read)
    except sqlite3.Error as error:
        problems.append(f"{state}: the database cannot be read ({error}).")
    projects = os.path.join(client_folder("CURSOR_DATA_DIR", ".cursor"), "projects")
    for project in sorted(os.listdir(projects)) if os.path.isdir(projects) else ():
        named = text(read_cached(os.path.join(projects, project, ".workspace-trusted")), "workspacePath")
        if places.holds(folder := named or places.unslug(project)):
            for path in files_under(os.path.join(projects, project), "agent-transcripts/**/*.jsonl"):
                if (name := os.path.basename(path).removesuffix(".jsonl")) not in told:
                    yield file_source(partial(_read_lines, path, name, folder), path)


def _editor_folder() -> str:
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/Cursor/User")
    variable = "APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME"
    return os.path.join(client_folder(variable, ".config"), "Cursor", "User")


def _chats(state: str, places: Places) -> Iterator[tuple[str, str, Table]]:
    """A workspace lists its chats, or in later versions each chat names its workspace."""
    folders: dict[str, str] = {}
    for marker in files_under(_editor_folder(), "workspaceStorage/*/workspace.json"):
        folder, own = local_path(text(read_cached(marker), "folder")), os.path.dirname(marker)
        if places.holds(folder) and os.path.isfile(own := os.path.join(own, "state.vscdb")):
            with database(own) as db:
                listed = tables(_value(db, "ItemTable", "composer.composerData"), "allComposers")
            folders |= {text(chat, "composerId"): folder for chat in listed}
    with database(state) as db:
        query = "SELECT key, value FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'"
        for key, value in db.execute(query):
            name, chat = key.partition(":")[2], table(loads(value))
            folder = folders.get(name) or text(chat, "workspaceIdentifier", "uri", "fsPath")
            if places.holds(folder) and (chat.get("fullConversationHeadersOnly") or chat.get("conversation")):
                yield name, folder, chat


def _value(db: sqlite3.Connection, within: str, key: str) -> Table:
    found = db.execute(f"SELECT value FROM {within} WHERE key = ?", (key,)).fetchone()
    return table(loads(found and found[0]))


def _read_chat(state: str, name: str, folder: str, chat: Table, problems: list[str]) -> list[Transcript]:
    with database(state) as db:
        keys = [f"bubbleId:{name}:{text(head, 'bubbleId')}" for head in tables(chat, "fullConversationHeadersOnly")]
        bubbles = [_value(db, "cursorDiskKV", key) for key in keys] or tables(chat, "conversation")
    transcript, at = Transcript(name, folder), moment(chat.get("createdAt"))
    for number, bubble in enumerate(bubbles[:-1] if chat.get("status") == "generating" else bubbles):
        at = moment(bubble.get("createdAt")) or at
        transcript.steps += _bubble(text(bubble, "bubbleId") or str(number), at, bubble, chat)
    return [transcript]


def _bubble(name: str, at: str, bubble: Table, chat: Table) -> Iterator[Step]:
    yield Said("reasoning", name, at, text(bubble, "thinking", "text"))
    yield Said("prompt" if bubble.get("type") == 1 else "reply", name, at, text(bubble, "text"))
    if any(tokens := Tokens(count(bubble, "tokenCount", "inputTokens"), count(bubble, "tokenCount", "outputTokens"))):
        yield Used(name, at, text(bubble, "modelInfo", "modelName") or text(chat, "modelConfig", "modelName"), tokens)
    if text(tool := table(bubble, "toolFormerData"), "name"):
        arguments = table(loads(tool.get("params"))) | table(loads(tool.get("rawArgs")))
        call, result = (
            new_call(text(tool, "toolCallId") or name, at, tool["name"], arguments),
            loads(tool.get("result")),
        )
        failed = tool.get("status") in ("error", "cancelled") or tool.get("userDecision") == "rejected"
        if failed or tool.get("status", "completed") == "completed":
            status = whole(result, "exitCodeV2" if "exitCodeV2" in table(result) else "exitCode")
            call.end(at, text(result, "output") or text(tool, "result"), failed=failed, exit=status)
        yield call


def _read_lines(path: str, name: str, folder: str, problems: list[str]) -> list[Transcript]:
    """These lines have no results, and no time but the one that a prompt may carry."""
    transcript, at = Transcript(name, folder), moment(os.path.getmtime(path))
    for number, row in rows(path, problems):
        content, line = dig(row, "message", "content"), str(number)
        if row.get("role") == "user":
            at = _time_in(prose(content)) or at
            transcript.steps.append(Said("prompt", line, at, own_words(prose(content))))
        elif row.get("role") == "assistant":
            transcript.steps.append(
                Said("reasoning", line, at, "\n".join(text(b, "thinking") for b in tables(content)))
            )
            transcript.steps.append(Said("reply", line, at, prose(content).removesuffix("[REDACTED]")))
            for place, block in enumerate(tables(content)):
                if block.get("type") == "tool_use":
                    call = new_call(text(block, "id") or f"{line}:{place}", at, text(block, "name"), block.get("input"))
                    call.end(at, "")
                    transcript.steps.append(call)
        elif row.get("type") == "turn_ended" and row.get("status") == "success":
            transcript.steps.append(Said("stop", line, at))
    return [transcript]


def _time_in(prompt: str) -> str:
    """As in `<timestamp>Tuesday, Jul 21, 2026, 3:04 PM (UTC+3)</timestamp>`."""
    found = re.search(r"<timestamp>\w+, (\w+ \d+, \d{4}, [\d:]+ [AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)", prompt)
    if not found:
        return ""
    shift = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0)) * (-1 if found[2] == "-" else 1)
    try:
        return moment(datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=timezone(shift)).isoformat())
    except ValueError:
        return ""
