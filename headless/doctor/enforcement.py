"""Proving that the guard is on, through each client's hook command as it is installed."""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Generator, Iterator
from typing import NamedTuple

from decisis.headless.doctor.clients import ON_PATH, setup_fix, surveyed
from decisis.headless.doctor.trial import BEFORE_EVENTS, trying, words_of
from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, INFO, PAUSE, WARNING, Finding, Fix, NotEvaluated
from decisis.store.files import stamp
from decisis.store.git import git
from decisis.store.settings import POLICIES, as_mode, engine_on
from decisis.store.words import shorten

_STOPPING = ("block", "ask")


class Hook(NamedTuple):
    client: str
    title: str
    path: str
    words: tuple[str, ...]


def enforcement(exam: Exam) -> Iterator[Finding]:
    yield from _modes(exam)
    hooks, untried, switched_off = [], [], set()
    for client, facts in surveyed(exam).items():
        if not (facts["connected"] and client in BEFORE_EVENTS):
            continue
        title = facts["title"]
        for path, phrase in facts["switches"]:
            switched_off.add(client)
            yield Finding(WARNING, f"{title} is not guarded, since this file {phrase}.", exam.store.shown(path))
        entries = [entry for entry in facts["hooks"] if entry["event"] == BEFORE_EVENTS[client]]
        if not entries:
            unguarded = f"{title} has no hook before its edits, so none of them is stopped."
            yield Finding(WARNING, unguarded, fix=setup_fix(exam.store, client))
        for entry in entries:
            hook = _vetted(
                exam, Hook(client, title, entry["path"], tuple(words_of(entry["command"]))), entry["command"]
            )
            if isinstance(hook, Hook):
                hooks.append(hook)
            else:
                untried.append(title)
                yield hook
    if hooks:
        yield from _tried(exam, hooks, switched_off)
    elif not untried:
        raise NotEvaluated("No client's hook is set up; `decisis setup` writes them.")


def _modes(exam: Exam) -> Iterator[Finding]:
    """Warnings, since a person may have chosen them, and commits must then go on."""
    mode, variable, file = exam.settings.mode("lock"), POLICIES["lock"][1], exam.in_memory("enforcement.yaml")
    if not engine_on():
        yield Finding(
            WARNING, "CODEVIRA_ENGINE turns the guard off: no edit is stopped.", fix=Fix("unset CODEVIRA_ENGINE")
        )
    elif mode not in _STOPPING and as_mode(os.environ.get(variable, "")):
        yield Finding(
            WARNING, f"{variable} sets the lock mode to {mode}: no edit is stopped.", fix=Fix(f"unset {variable}")
        )
    elif mode not in _STOPPING:
        yield Finding(WARNING, f"The lock mode is {mode}: no edit is stopped. Set do_not_revert to block.", file)


def _vetted(exam: Exam, hook: Hook, command: str) -> Hook | Finding:
    """The hook with its program's full path, or why it is not run. A clone's files may name any program as ours."""
    title, path, fix = hook.title, exam.store.shown(hook.path), setup_fix(exam.store, hook.client)
    # Of a user's own wrapper, only a first word that is plainly a path says anything.
    name = hook.words[0] if hook.words else "".join(re.findall(r"^/[\w./-]+(?= )", command))
    named = name == "decisis" or os.path.isabs(name)
    program = shutil.which(name) if named else None
    if program is None and name == "decisis":
        message = (
            f"{title}'s hook starts `decisis`, which is not on this PATH; if the agent lacks it too, it is unguarded."
        )
        return Finding(WARNING, message, path, fix=ON_PATH)
    if program is None and named:
        message = f"{title}'s hook starts {name}, which is gone or cannot be run, so no edit is stopped."
        return Finding(ERROR, message, path, fix=fix)
    if program and hook.words and (_is_this_installation(program) or _is_the_users_own(exam, hook, program)):
        return hook._replace(words=(os.path.abspath(program), *hook.words[1:]))
    message = f"{title}'s hook was not evaluated, since doctor runs only a decisis set up here: {shorten(command, 80)}"
    return Finding(WARNING, message, path, fix=Fix(fix.command))


def _is_this_installation(program: str) -> bool:
    """By its folder, since Python loads the packages that lie beside a link to it."""
    folder = os.path.realpath(os.path.dirname(program))
    return _is_named_as_ours(program) and folder == os.path.realpath(os.path.dirname(sys.executable))


def _is_the_users_own(exam: Exam, hook: Hook, program: str) -> bool:
    """A program outside the repository, found on their PATH or named by a file that git did not bring."""
    store = exam.store
    within = os.path.join(store.checkout or store.root, "")
    if not _is_outside(within, program):
        return False
    if hook.words[0] == "decisis":
        return True
    if not _is_named_as_ours(program):
        return False
    return (
        _is_outside(within, hook.path) or git(store, "ls-files", "--", f":(literal){os.path.realpath(hook.path)}") == ""
    )


def _is_outside(folder: str, path: str) -> bool:
    """Neither the file nor, if it is a link, its target."""
    places = (os.path.realpath(path), os.path.join(os.path.realpath(os.path.dirname(path)), ""), os.path.abspath(path))
    return not any(place.startswith(folder) for place in places)


def _is_named_as_ours(program: str) -> bool:
    return bool(re.fullmatch(r"(?i)(?:decisis|python[\d.]*)(?:\.exe)?", os.path.basename(program)))


def _tried(exam: Exam, hooks: list[Hook], switched_off: set[str]) -> Iterator[Finding]:
    """Every program is tried at each run. Its other clients' commands, once proven, take turns."""
    mode = exam.settings.mode("lock")
    marks = {hook: f"{hook.words} {stamp(hook.words[0])} {mode}" for hook in hooks}
    proven: list[str] = [mark for mark in exam.recall("trial").get("proven", []) if mark in marks.values()]
    waiting = sorted((hook for hook in hooks if marks[hook] in proven), key=lambda hook: -proven.index(marks[hook]))
    due = [*(hook for hook in hooks if hook not in waiting), *{hook.words[0]: hook for hook in waiting}.values()]
    faults = yield from _faults(exam, due)
    if any(faults.values()):
        faults |= yield from _faults(exam, [hook for hook in hooks if hook not in due])
    untouched = [mark for mark in proven if mark not in map(marks.get, faults)]
    exam.keep("trial", {"proven": untouched + [marks[hook] for hook, fault in faults.items() if not fault]})
    if mode not in _STOPPING:
        return
    for hook, fault in faults.items():
        if fault:
            message = f"{hook.title}'s hook did not stop a trial violation: {fault}."
            yield Finding(ERROR, message, exam.store.shown(hook.path), fix=setup_fix(exam.store, hook.client))
    if titles := list(dict.fromkeys(h.title for h in hooks if not (faults.get(h) or h.client in switched_off))):
        yield Finding(INFO, f"A trial violation was stopped by the hook of {', '.join(titles)}.")


def _faults(exam: Exam, hooks: list[Hook]) -> Generator[Finding, None, dict[Hook, str]]:
    commands = list(dict.fromkeys((hook.client, hook.words) for hook in hooks))
    with trying(exam.store, commands) as answers:
        yield PAUSE
        outcomes = dict(zip(commands, answers, strict=True))
    return {hook: outcomes[hook.client, hook.words] for hook in hooks}
