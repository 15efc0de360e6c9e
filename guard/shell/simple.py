"""Running one simple command: assignments, redirections, wrappers, and the module that predicts its program."""

from __future__ import annotations

import os

from decisis.guard.shell.command import VAGUE, WRAPPERS, Command, handler_name, is_read_only, program
from decisis.guard.shell.disk import Unknown
from decisis.guard.shell.expand import arguments, assignment, joined
from decisis.guard.shell.state import Call, FileStream, Stream, resolve, unknown_streams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.interpreter import Shell, Streams
    from decisis.guard.shell.lexer import Node

_DECLARATIONS = ("export", "declare", "local", "readonly", "typeset")
_WRAPPER_VALUES = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "time": "-f -o",
    "timeout": "-k -s --kill-after --signal",
    "nice": "-n",
    "stdbuf": "-i -o -e",
}
# Other variables can make a reader run something else, as GIT_EXTERNAL_DIFF does.
_HARMLESS_VARIABLES = ("LC_", "LANG", "TZ", "TERM", "COLUMNS", "NO_COLOR", "IFS")


def run_simple(shell: Shell, node: Node, streams: Streams) -> bool | None:
    assigned: dict[str, list[str]] = {}
    words: list[str] = []
    shell.substituted = True
    for word in node.words:
        if (not words or words[0] in _DECLARATIONS) and (pair := assignment(shell, word)):
            assigned[pair[0]] = pair[1]
            if words:
                words.append(f"{pair[0]}={' '.join(pair[1])}")
        else:
            words += arguments(shell, word)
    streams = redirected(shell, node, streams)
    if not words or words[0] in _DECLARATIONS:
        for name, values in assigned.items():
            shell.scope.assign(name, values)
        shell.read_only &= "PATH" not in assigned
        assigned = {}
    if not words:
        return shell.substituted
    if words == ["exec"]:
        for stream in streams.values():
            stream.write(None)
    env = {name: " ".join(shell.scope.variables.get(name, [])) for name in sorted(shell.scope.exported)}
    env.update((name, " ".join(values)) for name, values in assigned.items())
    return execute(shell, words, shell.scope.cwd, streams, env)


def execute(shell: Shell, words: list[str], cwd: str, streams: Streams, env: dict[str, str]) -> bool | None:
    shell.step()
    function = shell.scope.functions.get(words[0])
    env = dict(env)
    words, cwd = _unwrapped(shell, words, cwd, env)
    module = handler_name(words)
    if program(words[0]) != "xargs":
        shown = {name: value.replace(VAGUE, "") for name, value in env.items()}
        plain = [word.replace(VAGUE, "") for word in words]
        shell.commands.append(Command(plain, shown, cwd.replace(VAGUE, ""), streams["0"].text))
    shell.read_only &= all(name.startswith(_HARMLESS_VARIABLES) or value == "cat" for name, value in env.items())
    call = Call(shell, words, cwd, streams, env)
    if function:
        from decisis.guard.shell.nested import run_function

        return run_function(call, function)
    reads = is_read_only(words)
    shell.read_only &= reads or module == "nested"
    try:
        return _predicted(call, module, reads)
    except Unknown:
        shell.disk.disturbed |= not reads
        shell.read_only &= reads
        streams["1"].write(None)
        streams["2"].write(None)
        return None


def mention(shell: Shell, words: list[str], cwd: str, env: dict[str, str]) -> None:
    """List a command that find or xargs has no file for, and keep none of its changes."""
    changes = shell.disk.changes.copy()
    execute(shell, words, cwd, unknown_streams(), env)
    shell.disk.changes = changes


def _predicted(call: Call, module: str, reads: bool) -> bool | None:
    shell = call.shell
    if not module or (reads and module != "builtins" and VAGUE in "".join(call.arguments)):
        raise Unknown(call.name)
    if reads and not shell.thorough and module not in ("builtins", "printing") and call.name != "cat":
        shell.passed_over = True
        raise Unknown(call.name)
    shell.writes |= not reads
    status: bool | None = __import__(f"decisis.guard.shell.{module}", fromlist=["run"]).run(call)
    if not status and not reads:
        call.streams["2"].write(None)
    return status


def _unwrapped(shell: Shell, words: list[str], cwd: str, env: dict[str, str]) -> tuple[list[str], str]:
    while (name := program(words[0])) in WRAPPERS and not (name == "command" and is_read_only(words)):
        at = 1
        while at < len(words) and (words[at].startswith("-") or "=" in words[at]):
            word, (key, _, value) = words[at], words[at].partition("=")
            if word in _WRAPPER_VALUES.get(name, "").split():
                at += 1
                value = "".join(words[at : at + 1])
            if key == "--chdir" or (name, key) in (("env", "-C"), ("sudo", "-D")):
                cwd = os.path.join(cwd, value)
            elif not word.startswith("-"):
                env[key] = value
            else:
                shell.read_only &= not word.startswith(("-o", "--output", "-S", "--split", "-e"))
            at += 1
        at += name == "timeout"
        if at >= len(words):
            break
        shell.background |= name in ("nohup", "setsid")
        words = words[at:]
    return words, cwd if VAGUE in cwd else os.path.abspath(cwd)


def redirected(shell: Shell, node: Node, streams: Streams) -> Streams:
    streams = dict(streams)
    for redirect in node.redirects:
        operator = redirect.operator
        descriptor = redirect.descriptor or ("0" if operator[0] == "<" else "1")
        if operator.startswith("<<"):
            text = joined(shell, redirect.word) + ("\n" if operator == "<<<" else "")
            streams[descriptor] = Stream(None if VAGUE in text else text)
            continue
        targets = arguments(shell, redirect.word)
        target = targets[0] if len(targets) == 1 else VAGUE
        if operator in (">&", "<&") and (target.isdigit() or target == "-"):
            streams[descriptor] = streams.get(target) or Stream(None)
        elif operator in ("<", "<&"):
            value = "" if target == "/dev/null" else shell.disk.get(resolve(shell.scope.cwd, target))
            streams[descriptor] = Stream(value if isinstance(value, str) else None)
        else:
            streams[descriptor] = _opened(shell, target, operator, streams)
            if "&" in operator:
                streams["2"] = streams[descriptor]
    return streams


def _opened(shell: Shell, target: str, operator: str, streams: Streams) -> Stream:
    if target in ("/dev/stdout", "/dev/stderr"):
        return streams["1" if target == "/dev/stdout" else "2"]
    if target in ("/dev/null", "/dev/tty"):
        return Stream(None)
    shell.read_only, shell.writes = False, True
    path = resolve(shell.scope.cwd, target)
    if not path:
        return Stream(None)
    shell.disk.write(path, None if operator == "<>" else "", append=operator.endswith(">>"))
    return FileStream(shell.disk, path)
