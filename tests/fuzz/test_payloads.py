"""Payloads that clients sent, or document, with parts of them replaced by values of any shape."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decisis.headless.clients.dispatch import ROUTES, read_call, write_answer
from decisis.headless.hook.handle import handle
from decisis.store.blobs import get_blob
from decisis.store.errors import DecisisError
from decisis.store.ledger import read_events
from support.fuzzing import fuzz, texts
from support.memory import opened, record
from support.repo import AUTH, Repo

CAPTURED = sorted((Path(__file__).parents[1] / "headless/clients/payloads").glob("*/*.json"))
ROOT = "/home/dev/shop"
EDIT = {"file_path": "src/auth.py", "old_string": "32", "new_string": "33"}
CHUNK = {"TargetFile": "src/auth.py", "TargetContent": "32", "ReplacementContent": "33", "StartLine": 3, "EndLine": 3}
CAMEL = {"replacements": [{"filePath": "src/auth.py", "oldString": "32", "newString": "33"}]}
SEEDS = [
    (path.parent.name.replace("copilot-claude-format", "claude-code"), path.stem.partition("-")[0], path.read_text())
    for path in CAPTURED
] + [
    (route, event, json.dumps(payload))
    for when in ("Pre", "Post")
    for event in [f"{when}ToolUse"]
    for route, payload in {
        "cursor": {
            "hook_event_name": f"p{event[1:]}",
            "workspace_roots": [ROOT],
            "tool_name": "Write",
            "tool_input": EDIT,
        },
        "windsurf": {"agent_action_name": f"{when.lower()}_write_code", "tool_info": {**EDIT, "edits": [EDIT]}},
        "devin": {"hook_event_name": event, "session_id": "s", "tool_name": "edit", "tool_input": EDIT},
        "antigravity": {"workspacePaths": [ROOT], "toolCall": {"name": "replace_file_content", "args": CHUNK}},
        "vscode": {
            "hookEventName": event,
            "cwd": ROOT,
            "tool_name": "multi_replace_string_in_file",
            "tool_input": CAMEL,
        },
    }.items()
]
WORDS = [
    "",
    "src",
    "src/auth.py",
    "Bash",
    "Write",
    "Stop",
    "PostToolUse",
    "{",
    "{}",
    "[]",
    "\ud800",
    "\udc80",
    "a" * 300,
]
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | texts(WORDS, 2).filter(lambda t: not t.startswith(("/", "..", "~"))),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from([*EDIT, "command", "text"]), inner, max_size=2)
    ),
    max_leaves=3,
)


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Its lock is one that no payload here breaks."""
    store = opened(Repo(tmp_path / "shop", {"src/auth.py": AUTH}))
    record(store, "No pickles", paths=["src"], locked=True, rules=["forbid pickle"])
    monkeypatch.chdir(store.root)
    return store


@fuzz(300)
@given(seed=st.sampled_from(SEEDS), other=st.none() | st.none() | st.sampled_from(ROUTES), data=st.data())
def test_a_payload_of_any_shape_is_refused_in_our_words_or_passes(store, seed, other, data):
    route, event, text = seed
    payload = json.loads(text.replace(ROOT, Path(store.root).as_posix()))
    for holder, key in data.draw(
        st.lists(st.sampled_from(range(len(found := slots(payload)))).map(found.__getitem__), max_size=3)
    ):
        holder[key] = copy.deepcopy(data.draw(values))
    place = {}
    list(read_events(store, ("failure",), place))
    try:
        call = read_call(other or route, [event], payload)
    except DecisisError:
        return
    answer = handle(call)
    assert answer.verdict == "pass" or call.event == "stop"
    assert write_answer(call, answer)[2] == 0 or call.event == "stop"
    failures = [get_blob(store, event["content"]) for event in read_events(store, ("failure",), place)]
    assert not [failure["detail"] for failure in failures if failure["detail"]]
