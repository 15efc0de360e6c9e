"""The shell's own commands: those that change its state, and `test`."""

from __future__ import annotations

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import UNKNOWN, Unknown
from decisis.guard.shell.state import Call, negated, resolve


def run(call: Call) -> bool | None:
    scope, name = call.shell.scope, call.name
    operands = [word for word in call.arguments if word == "-" or not word.startswith("-")]
    if name in ("cd", "pushd", "popd"):
        return _change_folder(call, operands)
    if name in ("test", "[", "[["):
        return _test(call, call.arguments[:-1] if name == "[" else call.arguments)
    if name == "read":
        return _read(call, operands)
    if name in ("exit", "return", "break", "continue"):
        scope.jump, scope.jump_is_sure = name, True
        return operands == ["0"] if operands and operands[0].isdigit() else None
    if name == "pwd":
        call.stdout.write(None if VAGUE in call.cwd else call.cwd + "\n")
    elif name in ("set", "shopt"):
        _set_options(call, operands)
    elif name == "shift":
        scope.variables["@"] = [VAGUE] if operands else scope.variables.get("@", [VAGUE])[1:]
    elif name == "unset":
        scope.variables.update({word: [" \t\n" if word == "IFS" else ""] for word in operands})
        scope.exported -= set(operands)
    elif name in ("export", "declare", "typeset") and not operands:
        raise Unknown(name)
    elif name == "export" or "-x" in call.arguments:
        scope.exported.update(word.partition("=")[0] for word in operands)
    return name != "false"


def _change_folder(call: Call, operands: list[str]) -> bool | None:
    scope = call.shell.scope
    if call.name != "cd" or operands == ["-"]:
        call.stdout.write(None)
    if call.name == "popd":
        target = scope.folders.pop() if scope.folders else VAGUE
    elif operands in ([], ["-"]):
        target = "".join(scope.variables.get("OLDPWD" if operands else "HOME", [VAGUE]))
    else:
        target = operands[0]
    path = resolve(scope.cwd, target)
    if path and not call.disk.is_folder(path) and not call.disk.disturbed:
        return False
    if call.name == "pushd":
        scope.folders.append(scope.cwd)
    scope.variables["OLDPWD"] = [scope.cwd]
    scope.cwd = path or VAGUE + scope.cwd
    return True


def _set_options(call: Call, operands: list[str]) -> None:
    scope, words = call.shell.scope, call.arguments
    if not words:
        raise Unknown(call.name)
    if words[0] == "--":
        scope.variables["@"] = words[1:]
        return
    names = set(operands) | {"errexit" for word in words if word[:1] in ("-", "+") and "e" in word}
    turns_off = words[0].startswith("+") or (call.name, words[0]) == ("shopt", "-u")
    scope.options = scope.options - names if turns_off else scope.options | names


def _read(call: Call, names: list[str]) -> bool | None:
    scope, text = call.shell.scope, call.stdin.text
    options = [word for word in call.arguments if word.startswith("-")]
    separator = "\0" if "-d" in options and "" in names else "\n"
    names = [name for name in names if name] or ["REPLY"]
    is_plain = set(options) <= ({"-r", "-d"} if separator == "\0" else {"-r"})
    blanks = call.env.get("IFS", "".join(scope.variables["IFS"]))
    if text is None or not is_plain or len(names) > 1 or blanks.strip() or ("\\" in text and "-r" not in options):
        for name in names:
            scope.forget(name)
        call.stdin.text = None
        return None
    line, ended, call.stdin.text = text.partition(separator)
    scope.assign(names[0], [line.strip(blanks)])
    return bool(ended)


def _test(call: Call, words: list[str]) -> bool | None:
    if VAGUE in "".join(words):
        return None
    match words:
        case ["!", *rest] if len(rest) < 4:
            return negated(_test(call, rest))
        case ["-z" | "-n" as operator, text]:
            return bool(text) == (operator == "-n")
        case ["-e" | "-f" | "-d" | "-s" as operator, word]:
            path = call.path(word)
            value = call.disk.get(path)
            if value is None or value is UNKNOWN:
                return call.missing() if value is None else None
            is_folder = call.disk.is_folder(path)
            return {"-e": True, "-f": not is_folder, "-d": is_folder, "-s": value != ""}[operator]
        case [left, "=" | "==" | "!=" as operator, right] if not any(sign in right for sign in "*?["):
            return (left == right) == (operator != "!=")
    return None
