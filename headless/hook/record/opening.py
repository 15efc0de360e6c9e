"""Before a tool runs: note the call, and make sure of the content that it is about to replace."""

from __future__ import annotations

import os
import time

from decisis.insight.capture.owners import foretold
from decisis.insight.capture.recorder import Recorder
from decisis.store.redact import is_secret_file, redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.guard.shell.effects import Effects
    from decisis.headless.hook.call import Call
    from decisis.insight.capture.owners import OpenCall
    from decisis.store.project import Store

WITHHELD = "[not stored: it concerns a secret file]"
_TWIN = 3 * 10**9
_MOST_PATHS = 200
_MOST_SESSIONS = 30
# What these put in the files is not the work of whoever runs them.
_BRINGING = "checkout switch restore pull merge rebase stash reset fetch cherry-pick"
_HARMLESS = "add branch tag push remote config commit"
_COMMITTING = ("commit", "revert", "cherry-pick", "am")


def open_call(call: Call, store: Store, shell: Effects | None, roots: list[str]) -> None:
    """`roots` names every project that the call touches."""
    expected = {edit.path: None if edit.installs else foretold(edit.after) for edit in call.edits}
    named = {store.relative(path): mark for path, mark in {**dict.fromkeys(call.unknown), **expected}.items()}
    paths = dict([(path, mark) for path, mark in named.items() if path and redact(path) == path][:_MOST_PATHS])
    if not (paths or shell):
        return
    with Recorder(store) as recorder:
        session = session_of(recorder, call)
        opened = {**new_call(call, session), "paths": paths, "roots": [root for root in roots if root != store.root]}
        opened["moves"] = {store.relative(e.path): store.relative(e.moved_to) for e in call.edits if e.moved_to}
        same = [other for other in recorder.calls if is_same(other, opened)]
        if any(_is_twin(other, opened) for other in same):
            return
        # The same command again means that the first never ran, or never reported its end.
        recorder.abandon(same if shell else [])
        recorder.abandon_old()
        if shell:
            # Between turns the person edits, so a turn's first command is worth a look at every file.
            thorough, session["looked"] = not session.get("looked"), True
            recorder.sort_out(recorder.looker.everywhere(thorough=thorough))
            opened.update(
                _about_command(store, shell, call.command or ""),
                sure=thorough or recorder.state.get("listing") is not None,
            )
            opened.update({"command": WITHHELD} if any(map(is_secret_file, paths)) else {})
        recorder.sort_out(recorder.looker.before_a_write(list(paths)))
        recorder.calls.append(opened)


def open_late(recorder: Recorder, call: Call, opened: OpenCall, since: float) -> bool:
    """For a command whose start was not reported. It ran after `since`. False if it only reads."""
    from decisis.guard.shell.effects import effects

    # The disk already shows its work, so every file is taken to have been there, and empty.
    shell, store = effects(call.command or "", call.cwd, lambda _: ""), recorder.store
    if shell.read_only:
        return False
    named = filter(None, map(store.relative, [*(edit.path for edit in shell.edits), *shell.unknown, *shell.removed]))
    opened.update(_about_command(store, shell, call.command or ""), sure=False, started=int(since * 10**9))
    opened["paths"] = dict.fromkeys([path for path in named if not os.path.isdir(store.absolute(path))][:_MOST_PATHS])
    opened.update({"command": WITHHELD} if any(map(is_secret_file, opened["paths"])) else {})
    if opened["commits"]:
        opened["reflog"] = recorder.state.get("reflog", opened["reflog"])
    recorder.calls.append(opened)
    recorder.sort_out(recorder.looker.at(opened["paths"]), opened)
    return True


def session_of(recorder: Recorder, call: Call) -> dict[str, Any]:
    sessions: dict[str, dict[str, Any]] = recorder.state["sessions"]
    sessions[call.session] = {**sessions.pop(call.session, {}), "agent": call.client, "seen": time.time()}
    for name in list(sessions)[:-_MOST_SESSIONS]:
        del sessions[name]
    return sessions[call.session]


def new_call(call: Call, session: dict[str, Any]) -> OpenCall:
    facts = {"agent": call.client, "session": call.session, "tool": call.tool, "call_id": call.call_id}
    facts["prompt"] = session.get("prompt", "")
    shell = (
        {}
        if call.command is None
        else {"command": redact(call.command[:20_000])[:2000], "mark": foretold(call.command)}
    )
    return {**facts, **shell, "route": call.route, "started": time.time_ns(), "paths": {}, "changes": {}}


def is_same(one: OpenCall, other: OpenCall) -> bool:
    """Whether two hook calls may be about one tool call. Some clients give no id."""
    if any(one[key] != other[key] for key in ("session", "tool", "call_id")):
        return False
    if "command" in one:
        return bool(one["call_id"] or one["mark"] == other.get("mark"))
    return not one["paths"].keys().isdisjoint(other["paths"])


def _is_twin(earlier: OpenCall, later: OpenCall) -> bool:
    """Two entries of a client's settings may fire for one call."""
    untouched = not earlier["changes"] and "event" not in earlier
    return bool(untouched and earlier["paths"] == later["paths"] and later["started"] - earlier["started"] < _TWIN)


def _about_command(store: Store, shell: Effects, command: str) -> dict[str, Any]:
    from decisis.guard.shell.command import git_words, is_read_only
    from decisis.insight.capture.worktree import reflog_size

    writers = [c.words for c in shell.commands if c.words and not is_read_only(c.words)]
    verbs = [(git_words(words) or [""])[0] if words[0] == "git" else "" for words in writers]
    brings = any(verb in _BRINGING.split() for verb in verbs)
    redirects = any(not rest.lstrip("> ").startswith(("&", "/dev/null")) for rest in command.split(">")[1:])
    return {
        "only_git": brings and not redirects and all(verb in f"{_BRINGING} {_HARMLESS}".split() for verb in verbs),
        "commits": any(verb in _COMMITTING for verb in verbs),
        "background": shell.background,
        "reflog": reflog_size(store),
    }
