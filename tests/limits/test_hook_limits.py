"""Real processes, under a cap on memory and processor time that a hang or a blow-up would hit."""

import json
import subprocess
import sys

import pytest

from decisis.guard.locks import MAX_PARSED
from decisis.guard.shell.effects import MAX_COMMAND_CHARS
from decisis.headless.hook.stdin import MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH
from decisis.headless.server.pipes import MAX_MESSAGE_BYTES
from decisis.insight.check.survey import check_all
from decisis.store.files import MAX_FILE_BYTES
from support.memory import append, record
from support.repo import BCRYPT, MD5, PROGRAM
from support.stdio import Server

resource = pytest.importorskip("resource")
HOOK = [PROGRAM, "hook", "claude-code"]
# As on Windows, where a thread stands in for the timer.
WITHOUT_SIGNALS = "import _signal; del _signal.setitimer; from decisis.headless.entry import main; main()"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.fixture(autouse=True)
def lock(store):
    return record(store, "No md5", paths=["*.py"], locked=True, rules=["forbid md5"])


def payload(repo, tool="Edit", event="PreToolUse", **arguments):
    arguments = arguments or {"file_path": "auth.py", "old_string": BCRYPT, "new_string": MD5}
    return {
        "hook_event_name": event,
        "session_id": "s",
        "cwd": str(repo.root),
        "tool_name": tool,
        "tool_input": arguments,
    }


def hook(repo, sent):
    text = sent if isinstance(sent, str) else json.dumps(sent)
    done = subprocess.run(HOOK, cwd=repo.root, input=text, capture_output=True, text=True, preexec_fn=cap, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def assert_not_evaluated(repo, said, cause):
    assert '"deny"' not in said and "not evaluated" in said and cause in said
    assert cause in repo.json("inbox", "failures")[0]["message"]


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def test_a_payload_just_within_the_limits_is_judged(repo):
    sent = {**payload(repo), "deep": nested(MAX_PAYLOAD_DEPTH - 1), "long": "}" * (MAX_PAYLOAD_BYTES - 1000)}
    assert '"deny"' in hook(repo, sent)


def test_a_payload_past_them_is_not_evaluated(repo):
    assert_not_evaluated(repo, hook(repo, {**payload(repo), "long": "x" * MAX_PAYLOAD_BYTES}), "20,000,000 bytes")
    assert_not_evaluated(repo, hook(repo, {**payload(repo), "deep": nested(MAX_PAYLOAD_DEPTH)}), "nested")
    assert "nested" in hook(repo, '{"a":' * 100_000)


@pytest.mark.parametrize("program", [HOOK, [sys.executable, "-P", "-c", WITHOUT_SIGNALS, *HOOK[1:]]])
@pytest.mark.parametrize(("end", "expected"), [(None, '"deny"'), (-9, "left open")])
def test_input_that_is_never_closed_is_answered(repo, program, end, expected):
    with subprocess.Popen(program, cwd=repo.root, **PIPES) as process:
        process.stdin.write(json.dumps(payload(repo))[:end])
        process.stdin.flush()
        assert process.wait(60) == 0
        assert expected in process.stdout.read() + process.stderr.read()


def test_a_file_at_the_limit_is_judged_and_one_past_it_is_reported_everywhere(repo):
    block = f"def f():\n    return '{'x' * 2000}'\n"
    text = (repo.read("auth.py") + block * (MAX_FILE_BYTES // len(block) - 1)).ljust(MAX_FILE_BYTES - 10, "#")
    repo.write("auth.py", text)
    assert '"deny"' in hook(repo, payload(repo))
    repo.write("auth.py", text + "#" * 11)
    assert_not_evaluated(repo, hook(repo, payload(repo)), "larger than 2,000,000")
    assert "An edit of auth.py was not evaluated" in " ".join(repo.run("doctor").stdout.split())
    checked = repo.run("check")
    assert checked.returncode == 2 and "not evaluated" in checked.stdout + checked.stderr


def test_a_change_is_judged_up_to_the_most_that_is_parsed(repo):
    repo.commit("Lock")
    within, past = (f"md5('{'x' * size}')\n" for size in (MAX_PARSED - 10, MAX_PARSED))
    assert '"deny"' in hook(repo, payload(repo, "Write", file_path="new.py", content=within))
    assert_not_evaluated(repo, hook(repo, payload(repo, "Write", file_path="new.py", content=past)), "300,000")
    repo.write("new.py", past)
    checked = repo.run("check", "--json")
    assert checked.returncode == 2 and "300,000" in json.loads(checked.stdout)["errors"][0]


def test_a_replacement_that_would_fill_the_memory_is_not_made(repo):
    repo.write("a.py", "a" * 1_000_000)
    sent = payload(repo, file_path="a.py", old_string="a", new_string="b" * 100_000, replace_all=True)
    assert_not_evaluated(repo, hook(repo, sent), "larger than")


def test_a_file_that_a_command_grows_past_the_limit_is_not_called_deleted(repo, store):
    record(store, "Keep bcrypt", paths=["auth.py"], locked=True, rules=["keep bcrypt"])
    hook(repo, payload(repo, "Bash", command="make"))
    repo.write("auth.py", repo.read("auth.py") + "#" * MAX_FILE_BYTES)
    said = hook(repo, payload(repo, "Bash", "PostToolUse", command="make"))
    assert_not_evaluated(repo, said, "larger than")
    assert "deletes" not in said


@pytest.mark.parametrize(
    ("command", "cause"),
    [("echo " + "a" * MAX_COMMAND_CHARS, "longer than"), ("$(" * 5000 + "rm auth.py" + ")" * 5000, "nested")],
    ids=["long", "deep"],
)
def test_a_command_past_a_limit_is_not_evaluated(repo, command, cause):
    assert_not_evaluated(repo, hook(repo, payload(repo, "Bash", command=command)), cause)


@pytest.mark.parametrize(("script", "size"), [("s/(a+)+b//", 80), ("s/a*b//", 1_900_000)])
def test_a_pattern_that_backtracks_hides_nothing_else_in_the_command(repo, script, size):
    repo.write("data", "a" * size)
    assert '"deny"' in hook(repo, payload(repo, "Bash", command=f"sed -Ei '{script}' data; echo 'md5(x)' >> auth.py"))


def test_a_scope_past_the_limit_is_refused_and_by_hand_costs_only_its_own_lock(repo, store):
    braces = "{a,b}" * 60
    assert "give over 256 paths" in repo.run("decide", "No sha1", "--file", braces).stderr
    assert "1,000 characters" in repo.run("decide", "No sha1", "--file", "a" * 1001).stderr
    assert repo.run("decide", "No sha1", "--file", "{a,b}" * 8).returncode == 0
    append(store, {"id": "D900001", "decision": "x", "do_not_revert": True, "file_path": braces, "rules": ["keep a"]})
    said = hook(repo, payload(repo))
    assert '"deny"' in said and "not evaluated against D900001" in said
    assert "D900001 was not evaluated" in check_all(store).errors[0]


def test_the_server_refuses_a_message_past_the_limit_and_goes_on(repo, store):
    with Server(repo.root) as server:
        refused = server.request("tools/call", name="record_decision", arguments={"decision": "x" * MAX_MESSAGE_BYTES})
        assert "over 4,000,000 bytes" in refused["error"]["message"]
        assert "error" not in server.request("ping", _meta={"filler": "x" * (MAX_MESSAGE_BYTES - 200)})
        server.process.stdin.write(f'{{"params": {"[" * 50_000}{"]" * 50_000}, "id": "deep"}}\n')
        server.process.stdin.flush()
        assert json.loads(server.process.stdout.readline())["id"] == "deep"
        assert "No md5" in str(server.call("search_decisions", query="md5"))
