"""Perl one-liners under -p or -n: `s///`, `print`, `next` and `$_ = ""`, each with an optional `if` or `unless`."""

from __future__ import annotations

import re

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import Unknown
from decisis.guard.shell.in_place import edit_in_place, spoil_in_place
from decisis.guard.shell.options import Options
from decisis.guard.shell.regex import CLASSES, CONTROLS, bearable, compiled, limited, substitute
from decisis.guard.shell.state import Call, split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.regex import Template

_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE, "g": 0}
_PAIRS = dict(zip("{([<", "})]>", strict=True))
_ESCAPES = {"\\z": r"\Z", "\\Z": r"(?=\n?\Z)", "\\h": r"[ \t]", "\\R": r"(?:\r?\n)", "\\N": r"[^\n]"}


def run(call: Call) -> bool | None:
    options = Options(call.arguments, "pnlwg07", "eEMI", attached="i", permute=False)
    files = options.operands if options.has("eE") else options.operands[1:]
    source = "\n".join(options.all("eE"))
    record = "".join(letter for letter, _ in options.given if letter in "07")
    try:
        is_known = options.has("eE") and options.has("pn") and record in ("", "0", "0777") and VAGUE not in source
        if options.strange or not is_known or options.has("M") or (options.has("l") and (record or options.has("g"))):
            raise Unknown("perl")
        program = _Program(source, options, whole=bool(record) or options.has("g"))
    except Unknown:
        spoil_in_place(call, files if options.has("i") else [], options.get("i"))
        raise
    if options.has("i") and files:
        edit_in_place(call, files, options.get("i"), program.run)
        return True  # a missing file is only a warning
    texts = call.inputs(files)
    output = limited(lambda: "".join(map(program.run, texts)))
    call.stdout.write(output)
    return True


class _Statement:
    pattern: re.Pattern[str]
    template: Template
    every = False
    # A pattern or a line number, and whether it must hold.
    condition: re.Pattern[str] | int | None = None
    wanted = True

    def __init__(self, action: str) -> None:
        self.action = action


class _Program:
    def __init__(self, source: str, options: Options, *, whole: bool) -> None:
        self._rest = source
        self._prints = options.has("p")
        self._ending = "\n" if options.has("l") else ""
        self._whole = whole
        self._number = 0
        self._statements = []
        while self._rest.strip("; \t\n"):
            self._statements.append(self._statement())

    def run(self, text: str) -> str:
        output = []
        for line in [text] if self._whole and text else split_lines(text):
            line = line.removesuffix(self._ending)
            self._number += 1
            for statement in self._statements:
                if not self._holds(statement, line):
                    continue
                if statement.action == "next":
                    break
                if statement.action == "print":
                    output.append(line + self._ending)
                elif statement.action == "s":
                    result = substitute(statement.pattern, statement.template, line, 1, statement.every, perl=True)
                    line = line if result is None else result
                else:
                    line = ""
            if self._prints:
                output.append(line + self._ending)
        return "".join(output)

    def _holds(self, statement: _Statement, line: str) -> bool:
        condition = statement.condition
        if condition is None:
            return True
        return statement.wanted == (
            condition == self._number
            if isinstance(condition, int)
            else bool(condition.search(bearable(condition, line)))
        )

    def _take(self, pattern: str) -> str:
        match = re.match(rf"\s*({pattern})", self._rest)
        self._rest = self._rest[match.end() :] if match else self._rest
        return match[1] if match else ""

    def _statement(self) -> _Statement:
        statement = _Statement(self._take(r"""s(?=[^\w\s])|print\b|next\b|\$_\s*=\s*(?:""|'')"""))
        if statement.action == "s":
            opener = self._rest[0]
            source = self._quoted()
            self._rest = self._rest.lstrip() if opener in _PAIRS else opener + self._rest
            statement.template = _template(self._quoted())
            flags = self._take(r"(?!if\b)[gimsx]*\b|")
            statement.pattern, statement.every = _pattern(source, flags), "g" in flags
        if keyword := self._take(r"if\b|unless\b"):
            statement.wanted = (keyword == "if") != bool(self._take(r"!|not\b"))
            if self._take(r"\$\.\s*=="):
                statement.condition = int(self._take(r"\d{1,9}") or 0)
            elif self._take(r"m(?=[^\w\s])|(?=/)") or self._rest.startswith("/"):
                statement.condition = _pattern(self._quoted(), self._take(r"[imsx]*"))
            else:
                raise Unknown(self._rest)
        if not statement.action or not (self._take(";+") or not self._rest.strip()):
            raise Unknown(self._rest)
        return statement

    def _quoted(self) -> str:
        opener = self._rest[:1]
        closer, level, at = _PAIRS.get(opener, opener), 1, 1
        while at < len(self._rest) and opener != "'":
            char = self._rest[at]
            level += -1 if char == closer else char == opener
            if level == 0:
                text, self._rest = self._rest[1:at], self._rest[at + 1 :]
                if opener in "|?*+.^$" and "\\" + opener in text:
                    break
                return text
            at += 2 if char == "\\" else 1
        raise Unknown("quoting")


def _pattern(source: str, flags: str) -> re.Pattern[str]:
    # Perl fills in variables before it reads the pattern.
    if not source or re.search(r"\$[^)|\s]|@[\w{$]", re.sub(r"(?s)\\.", "-", source)):
        raise Unknown(source)
    result = ""
    for token in re.findall(r"(?s)\\Q.*?(?:\\E|\Z)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\(\?<(?=\w)|.", source):
        if token.startswith("\\Q"):
            result += re.escape(token[2:].removesuffix("\\E"))
        elif token[0] == "[" and len(token) > 1:
            result += "[" + re.sub(r"(?s)\[:(\w+):\]|\\.|[\[&|~]|(?<=-)-|-(?=-)", _member, token[1:])
        elif token == "^" and "m" in flags:
            # Unlike Python, Perl sees no line after the last line end.
            result += r"^(?!\Z)"
        else:
            result += "(?P<" if token == "(?<" else "\\[" if token == "[" else _ESCAPES.get(token, token)
    return compiled(result, re.ASCII | sum(_FLAGS[flag] for flag in set(flags)))


def _member(match: re.Match[str]) -> str:
    if match[1] and match[1] not in CLASSES:
        raise Unknown(match[0])
    return CLASSES[match[1]] if match[1] else match[0] if match[0][0] == "\\" else "\\" + match[0]


def _template(text: str) -> Template:
    template: Template = []
    for token in re.findall(r"(?s)\\x[0-7][0-9a-fA-F]|\\.|\$\{[1-9]\}|\$[1-9](?![\d\[{]|->)|\$&|\$|@[\w{$]|.", text):
        code = token[1:].strip("{}") if token[0] == "$" else token[1:]
        if token[0] not in "\\$" and len(token) == 1:
            template.append(token)
        elif token == "$&" or (code in "123456789" and code and token[0] != "@"):
            template.append(0 if token == "$&" else int(code))
        elif token[0] != "\\" or not code:
            raise Unknown(token)
        elif len(code) == 3:
            template.append(chr(int(code[1:], 16)))
        elif code in "ULulE":
            template.append((code,))
        elif code.isalnum() and code not in "ntrf":
            raise Unknown(token)
        else:
            template.append(CONTROLS.get(code, code))
    return template
