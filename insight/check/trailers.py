"""Waivers as lines of a commit message, where a reviewer sees them and CI can read them.

Decisis-Waiver: SOURCE "PATH" "RULE" REASON
"""

import json
import re
import textwrap
from dataclasses import dataclass

from decisis.guard.commands import WAIVER_TRAILER
from decisis.insight.check.git import git
from decisis.store.merge.markers import plain_text
from decisis.store.spelling import composed, folded
from decisis.store.words import printable, shorten

# Linters of commit messages commonly refuse longer lines.
_WIDTH = 100
_SHORTEST_COMMIT = 7
_QUOTED = r'"(?:[^"\\]|\\.)*"'
# A squash indents the messages that it joins, or makes a list of them.
_TRAILER = re.compile(
    rf"^(?P<indent>[ \t]*)(?:[*-] )?{WAIVER_TRAILER}:(?P<value>.*(?:\n(?P=indent)[ \t]+(?!{WAIVER_TRAILER}:)\S.*)*)",
    re.IGNORECASE | re.MULTILINE,
)
_VALUE = re.compile(rf"\s*(\S+)\s+({_QUOTED})\s+({_QUOTED})(.*)", re.DOTALL)


@dataclass(frozen=True)
class Waiver:
    """`path` starts at the top of the repository. `commit` is the one whose message holds the waiver, if any yet."""

    source: str
    path: str
    rule: str
    reason: str
    commit: str = ""

    @property
    def trailer(self) -> str:
        path, rule = (json.dumps(text, ensure_ascii=not text.isprintable()) for text in (self.path, self.rule))
        head, reason = f"{WAIVER_TRAILER}: {self.source} {path} {rule}", printable(shorten(self.reason, 300))
        if len(head) + len(reason) < _WIDTH:
            return f"{head} {reason}".rstrip()
        return "\n  ".join([head, *textwrap.wrap(reason, _WIDTH - 2, break_on_hyphens=False)])

    def covers(self, source: str, path: str, rule: str) -> bool:
        fix = rule.startswith("keep the fix ") and len(self.source) >= _SHORTEST_COMMIT
        same_source = folded(source).startswith(folded(self.source)) if fix else folded(source) == folded(self.source)
        same_rule = composed(rule).split() == composed(self.rule).split()
        return same_source and same_rule and composed(path) == composed(self.path)


def parse_trailers(message: str, commit: str = "") -> tuple[list[Waiver], list[str]]:
    """The waivers anywhere in a message, and a sentence for each that cannot be read."""
    waivers, problems = [], []
    for match in _TRAILER.finditer(plain_text(message)):
        if waiver := _waiver(match["value"], commit):
            waivers.append(waiver)
        else:
            problems.append(
                f"A waiver in commit {commit[:8]} cannot be read and excuses nothing; "
                f'write it as {WAIVER_TRAILER}: ID "PATH" "RULE" REASON.'
            )
    return waivers, problems


def trailers_in(checkout: str, *revisions: str) -> tuple[list[Waiver], list[str]]:
    """Those of the commits that `git log` lists for these arguments, newest first."""
    options = ("-z", "--format=%H%n%B", "--encoding=UTF-8", "--no-show-signature", "-i", f"--grep={WAIVER_TRAILER}:")
    waivers, problems = [], []
    for entry in git(checkout, "log", *options, *revisions, "--").decode("utf-8", "replace").split("\0"):
        commit, _, message = entry.partition("\n")
        found, unread = parse_trailers(message, commit)
        waivers += found
        problems += unread
    return waivers, problems


def _waiver(value: str, commit: str) -> Waiver | None:
    if not (match := _VALUE.fullmatch(value)):
        return None
    try:
        return Waiver(match[1], json.loads(match[2]), json.loads(match[3]), " ".join(match[4].split()), commit)
    except ValueError:
        return None
