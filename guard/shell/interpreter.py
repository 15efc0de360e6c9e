"""Walking a parsed command as bash would, with a status that may be unknown (None).

After `&&`, a program that is not predicted is taken to have succeeded. Any other branch that hangs on an unknown
status is walked too, and whatever it changes becomes unknown.
"""

from __future__ import annotations

import os
from functools import partial

from decisis.guard.shell.command import VAGUE
from decisis.guard.shell.disk import Changes, Disk
from decisis.guard.shell.expand import arguments, joined
from decisis.guard.shell.lexer import Node, PastLimit, Unparsable
from decisis.guard.shell.parser import Parser
from decisis.guard.shell.simple import redirected, run_simple
from decisis.guard.shell.state import Scope, Stream, negated, unknown_streams
from decisis.store.deadline import Clock, TooSlow, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.guard.shell.command import Command
    from decisis.guard.shell.effects import Effects

    Streams = dict[str, Stream]

MAX_ROUNDS = 300
MAX_STEPS = 20_000
MAX_NESTING = 150
MAX_SECONDS = 0.7


def predict(command: str, cwd: str, read: Callable[[str], str | None], result: Effects) -> None:
    clock = Clock(MAX_SECONDS)
    # Most commands write nothing, so the first walk leaves searches and filters unevaluated.
    for thorough in (False, True):
        shell = Shell(os.path.abspath(cwd), read, thorough)
        try:
            within(clock.left, partial(shell.run_text, command))
        except (Unparsable, RecursionError, TooSlow) as error:
            causes = {PastLimit: str(error), RecursionError: "it is nested too deep", TooSlow: "it took too long"}
            result.past_limit = causes.get(type(error), "")
            shell.read_only = False
            shell.disk.doubt(Changes())
            break
        if not (shell.passed_over and shell.writes):
            break
    result.edits, result.unknown, result.removed = shell.disk.outcome()
    result.commands, result.background = shell.commands, shell.background
    result.read_only = shell.read_only and not shell.background


class Shell:
    def __init__(self, cwd: str, read: Callable[[str], str | None], thorough: bool) -> None:
        self.disk = Disk(cwd, read)
        self.scope = Scope(cwd)
        self.commands: list[Command] = []
        self.read_only = True
        self.background = False
        self.thorough = thorough
        self.passed_over = self.writes = False
        self.substituted: bool | None = True
        self._steps = self._nesting = self._testing = 0

    def run_text(self, command: str) -> None:
        self.run(Parser(command.replace("\r\n", "\n")).script(), unknown_streams())

    def step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS or self._nesting > MAX_NESTING:
            raise PastLimit("it has too many steps")

    def run(self, node: Node, streams: Streams) -> bool | None:
        self.step()
        self._nesting += 1
        if node.kind == "simple":
            status = run_simple(self, node, streams)
        else:
            status = getattr(self, f"_{node.kind}")(node, redirected(self, node, streams))
        self._nesting -= 1
        return status

    def apart(self, node: Node, streams: Streams, scope: Scope | None = None) -> bool | None:
        """Run in a subshell."""
        outer, self.scope = self.scope, scope or self.scope.copy()
        status = self.run(node, streams)
        self.scope = outer
        return status

    def substitute(self, node: Node, output: Stream) -> None:
        self.substituted = self.apart(node, unknown_streams() | {"1": output})

    def branch(self, taken: bool | None, node: Node, streams: Streams) -> bool | None:
        """Walk a branch whether or not it is taken, so that its commands are seen."""
        if taken:
            return self.run(node, streams)
        changes, scope, disturbed = self.disk.changes.copy(), self.scope.copy(), self.disk.disturbed
        if taken is False:
            self.apart(node, unknown_streams())
            self.disk.changes, self.disk.disturbed = changes, disturbed
            return None
        outputs = {name: Stream() for name in streams if name != "0"}
        status = self.run(node, streams | outputs)
        for name, output in outputs.items():
            streams[name].write("" if output.text == "" else None)
        self.disk.doubt(changes)
        self.scope.doubt(scope)
        return status

    def _next(self, node: Node, streams: Streams) -> bool | None:
        """Run what follows, unless an `exit` or its like came first."""
        jump, is_sure = self.scope.jump, self.scope.jump_is_sure
        if not jump:
            return self.run(node, streams)
        self.scope.jump = ""
        self.branch(False if is_sure else None, node, streams)
        self.scope.jump, self.scope.jump_is_sure = jump, is_sure
        return None

    def _condition(self, node: Node, streams: Streams) -> bool | None:
        self._testing += 1
        status = self.run(node, streams)
        self._testing -= 1
        return status

    def _list(self, node: Node, streams: Streams) -> bool | None:
        status: bool | None = True
        for child in node.children:
            status = self._next(child, streams)
        return status

    def _chain(self, node: Node, streams: Streams) -> bool | None:
        status: bool | None = True
        for link in node.children:
            pipeline, is_last = link.children[0], link is node.children[-1]
            self._testing += not is_last
            if self.scope.jump:
                self._next(pipeline, streams)
            elif link.name == "||":
                status = self._otherwise(status, pipeline, streams)
            elif status is False:
                self.branch(False, pipeline, streams)
            else:
                result = self.run(pipeline, streams)
                if self.scope.jump and status is None:
                    self.scope.jump_is_sure = False
                status = result and status
            self._testing -= not is_last
        return status

    def _otherwise(self, status: bool | None, node: Node, streams: Streams) -> bool | None:
        result = self.branch(negated(status), node, streams)
        if status is None:
            self.scope.jump = ""  # `make || exit 1` says the same as `make && ...`.
        return result if status is False else status or result or None

    def _pipeline(self, node: Node, streams: Streams) -> bool | None:
        statuses, source = [], streams["0"]
        for child in node.children:
            sink = streams["1"] if child is node.children[-1] else Stream()
            run = self.apart if len(node.children) > 1 else self.run
            statuses.append(run(child, streams | {"0": source, "1": sink}))
            source = sink
        status = False if "pipefail" in self.scope.options and False in statuses else statuses[-1]
        if node.name:
            return negated(status)
        is_plain = node.children[-1].kind in ("simple", "subshell")
        if status is False and is_plain and "errexit" in self.scope.options and not self._testing:
            self.scope.jump, self.scope.jump_is_sure = "exit", True
        return status

    def _subshell(self, node: Node, streams: Streams) -> bool | None:
        return self.apart(node.children[0], streams)

    def _background(self, node: Node, streams: Streams) -> bool:
        self.background = True
        self._subshell(node, streams)
        return True

    def _function(self, node: Node, streams: Streams) -> bool:
        self.branch(False, node.children[0], streams)
        self.scope.functions[node.name] = node.children[0]
        return True

    def _arithmetic(self, node: Node, streams: Streams) -> None:
        source = joined(self, node.words[0])
        for name in [name for name in self.scope.variables if name in source]:
            self.scope.forget(name)

    def _if(self, node: Node, streams: Streams) -> bool | None:
        condition, then, otherwise = node.children
        holds = self._condition(condition, streams)
        return self._choose([(holds, then), (negated(holds), otherwise)], streams)

    def _case(self, node: Node, streams: Streams) -> bool | None:
        from fnmatch import fnmatchcase

        subject, arms, is_open = joined(self, node.words[0]), [], True
        is_known = VAGUE not in subject
        for arm in node.children:
            patterns = [joined(self, word, as_pattern=True) for word in arm.words]
            is_known = is_known and VAGUE not in "".join(patterns)
            taken = is_open and (any(fnmatchcase(subject, pattern) for pattern in patterns) if is_known else None)
            is_open = is_open and not taken
            arms.append((taken, arm))
        return self._choose(arms, streams)

    def _choose(self, arms: list[tuple[bool | None, Node]], streams: Streams) -> bool | None:
        status, jump = None, (self.scope.jump, self.scope.jump_is_sure)
        for taken, arm in arms:
            self.scope.jump = ""
            result = self.branch(taken, arm, streams)
            status = result if taken else status
            jump = (self.scope.jump, self.scope.jump_is_sure) if self.scope.jump else jump
        self.scope.jump, self.scope.jump_is_sure = jump
        return status

    def _for(self, node: Node, streams: Streams) -> None:
        items = [item for word in node.words for item in arguments(self, word)]
        if not items or len(items) > MAX_ROUNDS or VAGUE in "".join(items):
            self.scope.forget(node.name)
            self.branch(None if items else False, node.children[0], streams)
        else:
            for item in items:
                self.scope.assign(node.name, [item])
                if not self._round(node.children[0], streams):
                    break
        self._end_loop()

    def _while(self, node: Node, streams: Streams) -> None:
        """Only a loop that uses up known input, as `while read` does, is followed round by round."""
        condition, body = node.children
        for number in range(MAX_ROUNDS + 1):
            waiting = streams["0"].text
            holds = self._condition(condition, streams)
            holds = holds if node.name == "while" else negated(holds)
            if not holds or waiting == streams["0"].text or number == MAX_ROUNDS:
                if holds is not False or number == 0:
                    self.branch(False if holds is False else None, body, streams)
                break
            if not self._round(body, streams):
                break
        self._end_loop()

    def _round(self, body: Node, streams: Streams) -> bool:
        self._next(body, streams)
        if self.scope.jump == "continue":
            self.scope.jump = ""
        return not (self.scope.jump and self.scope.jump_is_sure)

    def _end_loop(self) -> None:
        if self.scope.jump in ("break", "continue"):
            self.scope.jump = ""
