"""What is slow costs only itself, and what is large costs in proportion."""

import json
import sys

import pytest

from decisis.guard.code.languages import language_of
from decisis.guard.code.lexer import lex
from decisis.guard.code.source import Source
from decisis.guard.edit import Edit
from decisis.guard.locks import kind_module
from decisis.guard.patches import apply_patch, replace
from decisis.guard.policies import judge
from decisis.guard.rules import keep
from decisis.guard.rules.rule import parse_rule
from decisis.headless.hook import respond
from decisis.insight import rules
from decisis.insight.cases import diff_lines
from decisis.insight.check.survey import check_all
from decisis.store.deadline import Clock, within
from decisis.store.ledger import read_events
from decisis.store.settings import Settings
from support.memory import record
from support.repo import AUTH, BCRYPT, MD5


def forever(*_):
    while True:
        pass


@pytest.fixture
def locks(store, monkeypatch):
    """No real rule is known never to end, so `keep` is made to."""
    slow = record(store, "Slow", paths=["*.py"], locked=True, rules=[f"keep a{n}" for n in range(50)])
    monkeypatch.setattr(keep, "check", forever)
    monkeypatch.setattr(keep, "survey", forever)
    return [slow, record(store, "No md5", paths=["*.py"], locked=True, rules=["forbid md5"])]


def test_rules_that_never_end_leave_the_other_locks_and_files_their_turn(store, locks):
    edits = [Edit(name, AUTH, AUTH.replace(BCRYPT, MD5)) for name in ("a.py", "b.py")]
    problems = []
    judged = judge(store, Settings(store), lambda _: locks, edits, problems, Clock(1.0))
    assert [(edit.path, [f.rule for f in found]) for edit, found in judged] == [(e.path, ["forbid md5"]) for e in edits]
    assert [problem.endswith("and 47 more: it took too long.") for problem in problems] == [True, True]


def test_a_check_of_all_names_what_took_too_long(store, locks, monkeypatch):
    monkeypatch.setattr(rules, "MAX_SURVEY_SECONDS", 0.3)
    report = check_all(store)
    assert report.status == 2 and "auth.py was not evaluated against 'keep a0'" in report.errors[0]


def test_whatever_else_hangs_the_hook_answers_and_records_it(store, monkeypatch):
    sent = {"hook_event_name": "PreToolUse", "cwd": store.root, "tool_name": "Bash", "tool_input": {"command": "x"}}
    monkeypatch.setattr(respond, "read_payload", lambda: sent)
    monkeypatch.setattr(respond, "handle", forever)
    out, _, code = respond.respond(["claude-code"])
    assert code == 0 and "not evaluated" in json.loads(out)["hookSpecificOutput"]["additionalContext"]
    assert len(list(read_events(store, ("failure",)))) == 1


SHAPES = {
    "one function": ("a.py", "def f(x):\n", "    y# = lock(x, timeout=3)\n    send(y#)\n", ""),
    "many functions": ("a.py", "", "import m#\ndef f#(x):\n    lock(x, timeout=3)\n    send(x)\n", ""),
    "minified": ("a.js", "", "function f#(x){lock(x,{timeout:3});send(x)}", ""),
    "one statement": ("a.js", "function f(){", "lock(x#,{timeout:3}),send(x),a='lock',", "0}"),
    "one log call": ("a.py", "log.info(", "g(lock), timeout=3, ", ")\n"),
    "settings": ("a.yml", "", "k#:\n  timeout: 3\n  run: lock && send\n", ""),
}
RULES = [
    "forbid lock",
    "forbid lock in logs",
    "forbid lock for send",
    "keep lock",
    "value timeout == 3",
    "pin `lock(x)`",
]


def calls_to_judge(shape, count):
    path, head, unit, tail = SHAPES[shape]
    text = head + "".join(unit.replace("#", str(n)) for n in range(count)) + tail
    before, after = Source(path, text), Source(path, text.replace("lock(x", "lock(z", 1))
    parsed = [parse_rule(rule) for rule in [*RULES, "order lock before send"]]
    checks = [kind_module(rule).check for rule in parsed]
    calls = []
    sys.setprofile(lambda *_: calls.append(None))
    try:
        for rule, check in zip(parsed, checks, strict=True):
            check(rule, before, after)
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_work_of_a_rule_grows_with_its_matches_and_no_faster(shape):
    calls_to_judge(shape, 1)  # loads the modules
    assert calls_to_judge(shape, 160) < 5 * calls_to_judge(shape, 40)


@pytest.mark.parametrize(
    ("path", "unit"),
    [("a.py", '\\"'), ("a.js", "\\'"), ("a.js", "`\\"), ("a.sh", ": <<A\n"), ("a.tf", "/* "), ("a.xml", "<!--")],
)
def test_what_is_opened_and_never_closed_is_read_once(path, unit):
    assert within(30, lambda: lex(language_of(path), unit * 150_000))[0]


def test_patches_and_replacements_among_many_like_lines_end():
    assert within(30, lambda: replace("x\n" * 300_000, "x \n" * 30_000 + "y", "z")) is None
    text = "".join(f"{n}\n" for n in range(100_000))
    patch = "*** Update File: f\n" + "".join(f"@@\n-{n}\n+x\n" for n in range(0, 100_000, 5)) + "*** End Patch"
    assert within(30, lambda: apply_patch(patch, ".", lambda _: text))[0].after.count("x") == 20_000


def test_the_inbox_shows_a_long_rewrite_without_matching_its_lines():
    before, after = ("".join(f"{name}{n}\nkept{n}\n" for n in range(40_000)) for name in "ab")
    assert len(within(30, lambda: diff_lines(before, after, 1))) == 160_000
