"""sed, as GNU sed runs it, with BSD's spellings of -i too."""

from __future__ import annotations

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import MAX_TEXT_CHARS, Unknown
from decisis.guard.shell.in_place import edit_in_place, spoil_in_place
from decisis.guard.shell.options import Options
from decisis.guard.shell.regex import bearable, limited, substitute
from decisis.guard.shell.sed_script import Instruction, Script
from decisis.guard.shell.state import Call, split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.guard.shell.sed_script import Address

MAX_STEPS = 1_000_000
_LONG = (
    "quiet=n silent=n regexp-extended=E expression=e file=f in-place=i null-data=z separate=s unbuffered=u "
    "follow-symlinks=u"
)


def only_reads(arguments: list[str]) -> bool:
    options, script, _ = _read_arguments(arguments)
    if options.strange or options.has("if") or VAGUE in script:
        return False
    try:
        return not set("wWe") & set(script) or Script(script, options.has("Er")) is not None
    except Unknown:
        return False


def run(call: Call) -> bool | None:
    options, script, files = _read_arguments(call.arguments)
    try:
        script = "\n".join([script, *call.inputs(options.all("f"))]) if options.has("f") else script
        if options.strange or VAGUE in script:
            raise Unknown("sed")
        machine = _Machine(call, Script(script, options.has("Er")), options)
    except Unknown:
        spoil_in_place(call, files if options.has("i") else [], options.get("i"))
        raise
    if options.has("i"):
        return edit_in_place(call, files, options.get("i"), lambda text: text if machine.quit else machine.run([text]))
    texts = call.inputs(files)
    output = limited(lambda: "".join(map(machine.run, [[text] for text in texts] if options.has("s") else [texts])))
    call.stdout.write(output)
    return True


def _read_arguments(arguments: list[str]) -> tuple[Options, str, list[str]]:
    words: list[str] = []
    for word in arguments:
        follows_i = words and words[-1][:1] == "-" and words[-1][1:].lstrip("nErsuz") == "i"
        if follows_i and (not word or (word[0] in ".~" and "/" not in word)):
            words[-1] += word
        else:
            words.append(word)
    options = Options(words, "nErsuz", "ef", _LONG, attached="i")
    if options.has("ef"):
        return options, "\n".join(options.all("e")), options.operands
    return options, "".join(options.operands[:1]), options.operands[1:]


class _Machine:
    def __init__(self, call: Call, script: Script, options: Options) -> None:
        self.call = call
        self.steps = script.instructions
        self.quiet = options.has("n")
        self.separator = "\0" if options.has("z") else "\n"
        self.quit = self.replaced = False
        self.space = self.hold = ""
        # A last line with no line end stays without one, wherever it is moved.
        self.is_ended = self.hold_is_ended = True

    def run(self, texts: list[str]) -> str:
        self.lines = [line for text in texts for line in split_lines(text, self.separator)]
        self.number = self.size = self.work = 0
        self.output: list[str] = []
        self.appended: list[str] = []
        self.owes_separator = False
        # The line on which each open range began.
        self.ranges = {step: 0 for step in self.steps if step.first == "0"}
        self.opened = set(self.ranges)
        while not self.quit and self.number < len(self.lines):
            self.space, self.replaced = self._read(), False
            if self._cycle() and not self.quiet:
                self._print(self.space)
            self._flush()
        if self.quit:
            self._emit("")
        return "".join(self.output)

    def _read(self) -> str:
        self._flush()
        self.number += 1
        self.is_ended = self.lines[self.number - 1].endswith(self.separator)
        return self.lines[self.number - 1].removesuffix(self.separator)

    def _emit(self, text: str) -> None:
        self.output.append(self.separator + text if self.owes_separator else text)
        self.owes_separator = False
        self.size += len(text)

    def _print(self, text: str) -> None:
        self._emit(text + self.separator if self.is_ended else text)
        self.owes_separator = not self.is_ended

    def _flush(self) -> None:
        for text in self.appended:
            self._emit(text)
        self.appended = []

    def _cycle(self) -> bool:
        """Run the script on the current line; true where the line is then printed."""
        at = 0
        while at < len(self.steps):
            step, at = self.steps[at], at + 1
            self.work += 1
            if self.work > MAX_STEPS or self.size + len(self.space) + len(self.hold) > MAX_TEXT_CHARS:
                raise Unknown("too much work")
            if self._selects(step) == step.negated:
                at = step.target if step.name == "{" else at
            elif step.name in "btT":
                at = step.target if step.name == "b" or self.replaced == (step.name == "t") else at
                self.replaced = self.replaced and step.name == "b"
            elif step.name == "D" and self.separator in self.space:
                self.space, at = self.space.partition(self.separator)[2], 0
                self._flush()
            elif step.name in "dDcqQ" or (step.name in "nN" and self.number == len(self.lines)):
                if step.name == "c" and (step not in self.ranges or step.negated):
                    self._emit(step.text)
                self.quit = step.name in "qQ"
                return step.name in "qnN"
            else:
                self._act(step)
        return True

    def _act(self, step: Instruction) -> None:
        match step.name:
            case "s":
                result = substitute(step.pattern, step.template, self.space, step.occurrence, "g" in step.flags)
                if result is not None:
                    self.space, self.replaced = result, True
                    if "p" in step.flags:
                        self._print(result)
            case "y":
                self.space = self.space.translate(step.table)
            case "a":
                self.appended.append(step.text)
            case "r":
                self.appended += self.call.inputs([step.text])
            case "i" | "=":
                self._emit(step.text or f"{self.number}\n")
            case "P" if self.separator in self.space:
                self._emit(self.space.partition(self.separator)[0] + self.separator)
            case "p" | "P":
                self._print(self.space)
            case "n":
                if not self.quiet:
                    self._print(self.space)
                self.space = self._read()
            case "N":
                self.space += self.separator + self._read()
            case "g" | "G" | "z":
                self.space = {"g": self.hold, "G": self.space + self.separator + self.hold, "z": ""}[step.name]
                self.is_ended = self.is_ended if step.name == "z" else self.hold_is_ended
            case "h" | "H":
                self.hold = self.space if step.name == "h" else self.hold + self.separator + self.space
                self.hold_is_ended = self.is_ended
            case "x":
                self.space, self.hold = self.hold, self.space
                self.is_ended, self.hold_is_ended = self.hold_is_ended, self.is_ended

    def _selects(self, step: Instruction) -> bool:
        if step.first is None or step.last is None:
            return step.first is None or self._is_at(step.first)
        is_new = step not in self.ranges
        if is_new and not self._opens(step, step.first):
            return False
        start = self.ranges.setdefault(step, self.number)
        if isinstance(step.last, str) and step.last.lstrip("+").isdigit():
            end = int(step.last) + (start if step.last[0] == "+" else 0)
            if self.number >= end:
                del self.ranges[step]
            return self.number <= end or (is_new and self._is_at(step.first))
        if (not is_new or step.last == "$") and self._is_at(step.last):
            del self.ranges[step]
        return True

    def _opens(self, step: Instruction, first: Address) -> bool:
        if not (isinstance(first, str) and first.isdigit()):
            return self._is_at(first)
        # The range opens late where `d` or `n` kept its first line from reaching it.
        if step in self.opened or self.number < int(first):
            return False
        self.opened.add(step)
        return True

    def _is_at(self, address: Address) -> bool:
        if not isinstance(address, str):
            return bool(address.search(bearable(address, self.space)))
        if address == "$":
            return self.number == len(self.lines)
        first, _, every = address.partition("~")
        distance = self.number - int(first)
        return distance >= 0 and distance % int(every) == 0 if int(every or 0) else distance == 0
