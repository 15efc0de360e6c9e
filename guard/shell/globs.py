"""The shell's patterns: braces, file name globs, and the operators of `${name%pattern}` and its kin."""

from __future__ import annotations

from fnmatch import fnmatchcase

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import Unknown
from decisis.guard.shell.lexer import Part
from decisis.guard.shell.state import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.interpreter import Shell

MAX_WORDS = 1000


def glob(shell: Shell, pattern: str, literal: str) -> list[str]:
    options = shell.scope.options
    found = [""]
    try:
        for piece in pattern.split("/"):
            if piece == "**" and "globstar" in options:
                raise Unknown(pattern)
            found = [f"{start}{name}/" for start in found for name in _names(shell, start, piece)]
            if len(found) > MAX_WORDS:
                raise Unknown(pattern)
    except Unknown:
        return [VAGUE + literal]
    is_there = shell.disk.is_folder if pattern.endswith("/") else shell.disk.is_entry
    names = [name[:-1] for name in found if is_there(resolve(shell.scope.cwd, name))]
    return names or ([] if "nullglob" in options else [literal])


def _names(shell: Shell, start: str, piece: str) -> list[str]:
    if not any(sign in piece for sign in "*?["):
        return [piece]
    folder = resolve(shell.scope.cwd, start or ".")
    if not folder:
        raise Unknown(start)
    hidden_too = piece.startswith(".") or "dotglob" in shell.scope.options
    return [name for name in shell.disk.names(folder) if (hidden_too or name[0] != ".") and fnmatchcase(name, piece)]


def braces(word: list[Part]) -> list[list[Part]]:
    atoms: list[Part | str] = []
    for part in word:
        atoms += part.text if part.kind == "text" and not part.quoted else [part]
    waiting, done = [atoms], []
    for _ in range(2 * MAX_WORDS if len(atoms) < MAX_WORDS and atoms.count("{") < 20 else 0):
        current = waiting.pop()
        if choices := _first_choices(current):
            waiting += reversed(choices)
        else:
            done.append(_parts(current))
        if not waiting:
            return done
    return [[Part("text", VAGUE, True), *word]]


def _first_choices(atoms: list[Part | str]) -> list[list[Part | str]]:
    for start in (at for at, atom in enumerate(atoms) if atom == "{"):
        level, cuts = 0, [start]
        for at in range(start, len(atoms)):
            level += (atoms[at] == "{") - (atoms[at] == "}")
            if level == 0 or (level == 1 and atoms[at] == ","):
                cuts.append(at)
            if level == 0:
                pieces = [atoms[left + 1 : right] for left, right in zip(cuts, cuts[1:], strict=False)]
                if choices := pieces if len(pieces) > 1 else _sequence(pieces[0]):
                    return [[*atoms[:start], *choice, *atoms[at + 1 :]] for choice in choices]
                break
    return []


def _sequence(atoms: list[Part | str]) -> list[list[Part | str]]:
    first, dots, last = "".join(atom if isinstance(atom, str) else VAGUE for atom in atoms).partition("..")
    if not dots or not (first + last).replace(".", "").replace("-", "").isalnum():
        return []
    if not all(end.isdecimal() and len(end) < 9 for end in (first, last)) or abs(int(last) - int(first)) > MAX_WORDS:
        return [[VAGUE, *atoms]]
    width = max((len(end) for end in (first, last) if end[0] == "0" and end != "0"), default=0)
    step = 1 if int(first) <= int(last) else -1
    return [[*str(number).zfill(width)] for number in range(int(first), int(last) + step, step)]


def _parts(atoms: list[Part | str]) -> list[Part]:
    parts: list[Part] = []
    for previous, atom in zip([None, *atoms], atoms, strict=False):
        if isinstance(atom, Part):
            parts.append(atom)
        elif isinstance(previous, str):
            parts[-1].text += atom
        else:
            parts.append(Part("text", atom, False))
    return parts


def operate(value: str, operator: str, operand: str) -> str | None:
    if VAGUE in value + operand or len(value) + len(operand) > 1000:
        return None
    if operator in (":-", ":=", ":?") and value:
        return value
    if operator in (":-", ":+"):
        return operand if value or operator == ":-" else ""
    if operator[0] == "/":
        old, _, new = operand.partition("/")
        is_literal = old and operand.count("/") < 2 and not any(sign in operand for sign in "*?[#%&")
        return value.replace(old, new, -1 if operator == "//" else 1) if is_literal else None
    cuts = range(len(value) + 1)
    if operator[0] == "#":
        rests = [value[cut:] for cut in cuts if fnmatchcase(value[:cut], operand)]
    elif operator[0] == "%":
        rests = [value[:cut] for cut in cuts if fnmatchcase(value[cut:], operand)]
    else:
        return None
    return (max if len(operator) == 1 else min)(rests, key=len, default=value)
