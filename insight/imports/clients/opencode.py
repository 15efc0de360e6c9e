"""OpenCode: one SQLite database for every project, with sessions, their messages and each message's parts."""

import os
import sqlite3
from collections.abc import Iterator
from functools import partial

from decisis.insight.imports.places import Places
from decisis.insight.imports.tokens import Tokens
from decisis.insight.imports.tools import new_call
from decisis.insight.imports.transcript import (
    Call,
    Said,
    Source,
    Step,
    Transcript,
    Used,
    client_folder,
    database,
    files_under,
)
from decisis.insight.imports.values import Table, amount, count, loads, moment, prose, stated, table, text, whole
from decisis.store.files import stamp
from decisis.store.nested import dig


def find(places: Places, problems: list[str]) -> Iterator[Source]:
    home = os.path.join(client_folder("XDG_DATA_HOME", ".local", "share"), "opencode")
    chosen = os.path.join(home, os.environ.get("OPENCODE_DB", ""))
    for path in [chosen] if os.path.isfile(chosen) else files_under(home, "opencode*.db"):
        try:
            with database(path) as db:
                db.row_factory = sqlite3.Row
                sessions = [dict(row) for row in db.execute("SELECT * FROM session")]
        except sqlite3.Error as error:
            problems.append(f"{path}: the database cannot be read ({error}).")
            continue
        for session in sessions:
            if places.holds(text(session, "directory")):
                name, modified = text(session, "id"), count(session, "time_updated") / 1000
                read = partial(_read, path, name, session["directory"])
                yield Source(f"{path}#{name}", stamp(path) + stamp(f"{path}-wal"), modified, read)


def _read(path: str, session: str, folder: str, problems: list[str]) -> list[Transcript]:
    query = "SELECT {}, id, time_created, data FROM {} WHERE session_id = ? ORDER BY time_created, id"
    parts: dict[str, list[Table]] = {}
    with database(path) as db:
        messages = db.execute(query.format("0", "message"), (session,)).fetchall()
        for message, name, created, data in db.execute(query.format("message_id", "part"), (session,)):
            if not (part := table(loads(data))):
                problems.append(f"{path}: part {name} is no JSON object and was passed over.")
            parts.setdefault(message, []).append({**part, "id": name, "at": moment(created)})
    steps: list[Step] = []
    for _, name, created, data in messages:
        message, own = table(loads(data)), parts.get(name, [])
        if message.get("role") == "user":
            typed = [part for part in own if part.get("type") == "text" and not part.get("synthetic")]
            steps.append(Said("prompt", name, moment(created), prose(typed)))
        else:
            steps += _answer(name, message, own, last=name == messages[-1][1])
    return [Transcript(session, folder, steps)]


def _answer(name: str, message: Table, parts: list[Table], *, last: bool) -> Iterator[Step]:
    reply, ended = "", moment(dig(message, "time", "completed"))
    for part in parts:
        growing = last and not ended and "time" in part and not dig(part, "time", "end")
        if part.get("type") == "tool":
            yield _call(part)
        elif part.get("type") == "reasoning" and not growing:
            yield Said("reasoning", part["id"], part["at"], text(part, "text"))
        elif part.get("type") == "text" and not growing:
            yield Said("reply", part["id"], part["at"], reply := text(part, "text"))
    used = table(message, "tokens")
    cached = count(used, "cache", "read"), count(used, "cache", "write")
    tokens = Tokens(count(used, "input") + sum(cached), count(used, "output") + count(used, "reasoning"), *cached)
    if any(tokens):
        # A cost of 0 is what OpenCode writes for a model whose price it does not know.
        yield Used(name, ended, text(message, "modelID"), tokens, amount(message, "cost") or None)
    if message.get("finish") == "stop":
        yield Said("stop", name, ended, reply)


def _call(part: Table) -> Call:
    state, details = table(part, "state"), table(part, "state", "metadata")
    call = new_call(text(part, "callID") or part["id"], part["at"], text(part, "tool"), state.get("input"))
    if (status := state.get("status", "completed")) in ("completed", "error"):
        result, at = text(state, "output") or text(state, "error"), moment(dig(state, "time", "end"))
        call.end(at, result, failed=status == "error", exit=whole(details, "exit"))
    for edit in call.edits if len(call.edits) == 1 else ():
        edit.diff, edit.before = text(details, "diff"), stated(details, "filediff", "before")
        edit.after = stated(details, "filediff", "after") or edit.after
        if "exists" in details:
            edit.action = "modified" if details["exists"] else "created"
    return call
