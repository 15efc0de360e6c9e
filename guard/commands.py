"""Shell commands that only a person may run."""

from __future__ import annotations

import os
import re

from decisis.guard.shell.command import git_words
from decisis.guard.tamper import HOOK_SCRIPTS, is_inside
from decisis.store.errors import DecisisError
from decisis.store.files import read_exact, read_source
from decisis.store.places import MEMORY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.command import Command
    from decisis.store.index import Index

WAIVER_TRAILER = "Decisis-Waiver"
_RUNNERS = ("python", "uv", "uvx", "pipx", "poetry", "pdm", "hatch", "pipenv", "script", "unbuffer")
_ALWAYS = ("triage", "reset", "untrack", "uninstall", "unlock", "purge")
_ON_A_LOCK = ("supersede", "outdate", "amend")
# Commands of which only some subcommands or flags are for people.
_PARTLY = {
    "inbox": ("uphold", "allow", "replace", "false-alarm", "restore", "approve", "accept", "reject", "choose"),
    "ledger": ("push", "forget"),
    "hooks": ("uninstall", "sync", "-y", "--yes"),
    "import": ("-y", "--yes"),
    "fence": ("unlock",),
    "skills": ("retire",),
    "validate": ("--accept",),
    "doctor": ("--acknowledge",),
    "dashboard": ("--write",),
}
_SKIP_SWITCHES = {"HUSKY": "0", "LEFTHOOK": "0", "HUSKY_SKIP_HOOKS": "1"}


def command_weakens(index: Index, command: Command) -> str | None:
    words = command.words
    name = os.path.basename(words[0]).removesuffix(".exe")
    if name == "git":
        return _git(index, command)
    if name == "chmod" and _reaches_a_hook(index, command) and any(map(_drops_execute, words[1:])):
        return "disables the commit hook"
    if name in ("pre-commit", "lefthook", "husky") and (words[1:2] == ["uninstall"] or _overwrites(words)):
        return "removes the commit hook"
    at = next((i for i, word in enumerate(words) if os.path.basename(word).removesuffix(".exe") == "decisis"), None)
    if at is None or not (at == 0 or name.startswith((*_RUNNERS, "pip"))):
        return None
    if {"uninstall", "remove"} & set(words[:at]):
        return "uninstalls decisis"
    arguments = words[at + 1 :]
    asks_for_help = "-h" in arguments or "--help" in arguments
    return "runs a command that is for people only" if not asks_for_help and _for_people(index, arguments) else None


def _reaches_a_hook(index: Index, command: Command) -> bool:
    if any(os.path.basename(word).removesuffix(".legacy") in HOOK_SCRIPTS for word in command.words):
        return True
    if not index.store.git_common or not ("R" in _short_flags(command.words) or "--recursive" in command.words):
        return False
    hooks = os.path.join(index.store.git_common, "hooks")
    return any(is_inside(hooks, path) for path in _paths(command.cwd, command.words[1:]))


def _drops_execute(mode: str) -> bool:
    """Whether a chmod mode leaves the owner of an executable file unable to run it."""
    if re.fullmatch("[0-7]+", mode):
        return not int(mode, 8) & 0o100
    runs = True
    for clause in mode.split(","):
        found = re.fullmatch("([ugoa]*+)((?:[-+=][rwxXst]*+)++)", clause)
        if found and (not found[1] or found[1].strip("go")):
            for sign, bits in re.findall("([-+=])([a-z]*)", found[2].lower()):
                runs = sign != "-" if "x" in bits else runs and sign != "="
    return not runs


def _paths(cwd: str, words: list[str]) -> list[str]:
    return [os.path.realpath(os.path.join(cwd, word)) for word in words if word and "\0" not in word]


def _overwrites(words: list[str]) -> bool:
    return words[:2] == ["pre-commit", "install"] and not {"-f", "--overwrite"}.isdisjoint(words)


def _for_people(index: Index, arguments: list[str]) -> bool:
    action, rest = "".join(arguments[:1]), arguments[1:]
    if action in _ALWAYS or any(word in _PARTLY.get(action, ()) for word in rest):
        return True
    if action == "adr" and rest[:1] == ["supersede"]:
        return _is_lock(index, next((word for word in rest[1:] if word[:1] != "-"), ""))
    if action == "adr":
        return rest[:1] in (["accept"], ["reject"], ["promote"])
    if action == "fence" and not {"remove", "move"}.isdisjoint(rest):
        return any(_is_locked_fence(index, word) for word in rest)
    loosens = action == "rules" and any(word.startswith(("--drop", "--change", "--derive")) for word in rest)
    return (loosens or action in _ON_A_LOCK) and any(_is_lock(index, word) for word in rest)


def _is_locked_fence(index: Index, target: str) -> bool:
    from decisis.store.notes.locks import LOCK_TAG

    path, _, symbol = target.removeprefix("./").partition(":")
    return any(d.binding and LOCK_TAG in d.tags and symbol in ("", d.symbol) for d in index.governing(path))


def _is_lock(index: Index, word: str) -> bool:
    try:
        return index.get(word).binding
    except DecisisError:
        return False


def _git(index: Index, command: Command) -> str | None:
    action, *rest = git_words(command.words) or [""]
    if action == "config":
        return "moves the commit hook" if _sets_hooks_path(rest) else None
    if action in ("commit", "merge"):
        return _commit(command, action, rest)
    flags, store = _short_flags(rest), index.store
    if "n" in flags or "--dry-run" in rest:
        return None
    if action == "clean" and "x" in flags.lower():
        private = "*" in (read_exact(os.path.join(store.memory, ".gitignore")) or "*").split()
        cleaned = private and _cleans(_git_folder(command, rest), rest, os.path.realpath(store.log))
        return "deletes the project's private decisions" if cleaned else None
    if action == "rm" and "--cached" in rest:
        memory = {os.path.realpath(store.memory), os.path.realpath(store.log)}
        named = memory.intersection(_paths(_git_folder(command, rest), rest))
        return "takes the project's decisions out of git" if named else None
    return None


def _git_folder(command: Command, rest: list[str]) -> str:
    """Where `-C` takes git. One that names no folder may be a substitution, such as the project's own root."""
    options = command.words[: len(command.words) - len(rest)]
    folder = os.path.join(command.cwd, *_values(options, "-C"))
    return folder if os.path.isdir(folder) else command.cwd


def _sets_hooks_path(words: list[str]) -> bool:
    named = ["hookspath" in word.lower() for word in words]
    if not any(named) or not {"--get", "get", "-l", "--list"}.isdisjoint(words):
        return False
    return not named[-1] or "--unset" in words or "unset" in words


def _cleans(folder: str, words: list[str], log: str) -> bool:
    """Whether the paths given to `git clean` reach the log, and no exclusion spares it."""
    from fnmatch import fnmatchcase

    from decisis.guard.shell.options import Options

    options = Options(words, "", "e", "exclude=e")
    left_out = [word for word in options.operands if word.startswith((":!", ":^"))]
    # Under -X, which removes only what is ignored, -e adds to that.
    spared = [word[2:] for word in left_out] + ([] if options.has("X") else options.all("e"))
    if any(part.strip("*") and fnmatchcase(MEMORY, part) for pattern in spared for part in pattern.split("/")):
        return False
    targets = [word for word in options.operands if word not in left_out] or ["."]
    return ":/" in targets or any(is_inside(log, path) or fnmatchcase(log, path) for path in _paths(folder, targets))


def _commit(command: Command, action: str, rest: list[str]) -> str | None:
    options = command.words[: len(command.words) - len(rest)]
    skips = (
        any(word.startswith("--no-veri") and "signatures" not in word for word in _options(rest))
        or (action == "commit" and "n" in _short_flags(rest))
        or any("hookspath" in word.lower() for word in [*options, *command.env.values()])
        or any(command.env.get(name) == value for name, value in _SKIP_SWITCHES.items())
        or any(name.startswith("CODEVIRA_") and name.endswith(("_MODE", "_ENGINE")) for name in command.env)
        or "decisis" in command.env.get("SKIP", "") + command.env.get("LEFTHOOK_EXCLUDE", "")
    )
    if skips:
        return "skips the commit hook"
    files = [os.path.join(_git_folder(command, rest), name) for name in _values(rest, "-F", "--file")]
    texts = [*rest, command.stdin or "", *(read_source(path) or "" for path in files)]
    return "writes a waiver that no person gave" if any(map(_holds_waiver, texts)) else None


def _holds_waiver(text: str) -> bool:
    """Whether a line starts with the trailer. An option may be joined to it, and `--trailer` also takes `=`."""
    pattern = rf"(?im)(?:^|\\n)(?:--trailer=|--message=|-[a-z]*m)?[ \t]*{WAIVER_TRAILER}[ \t]*[:=]"
    return WAIVER_TRAILER.lower() in text.lower() and bool(re.search(pattern, text))


def _values(words: list[str], *flags: str) -> list[str]:
    return [word for flag, word in zip(words, words[1:], strict=False) if flag in flags]


def _options(words: list[str]) -> list[str]:
    """The words that are options, and not a message that looks like one."""
    takes_value = ("--message", "--file", "--author")
    return [
        word
        for previous, word in zip(["", *words], words, strict=False)
        if word.startswith("-")
        and previous not in takes_value
        and not (previous[:1] == "-" and previous[1:2] != "-" and previous[-1] in "mF")
    ]


def _short_flags(words: list[str]) -> str:
    """The letters of short options, up to one that takes a value."""
    letters = ""
    for word in _options(words):
        if word[1:2] != "-":
            letters += word[1 : next((i for i, letter in enumerate(word) if letter in "mFCcuSte"), len(word))]
    return letters
