"""The manual's figures are the code's."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
ROWS = {
    "A record": "store.writer:MAX_RECORD_CHARACTERS",
    "A line of a log": "store.log:MAX_LINE_CHARACTERS store.log:MAX_NESTING",
    "A log": "store.files:MAX_MEMORY_BYTES",
    "An entry of a fence, card or lesson": "store.notes.writing:MAX_CHARACTERS",
    "A rule": "guard.rules.rule:MAX_RULE_CHARACTERS insight.decisions:MAX_RULES",
    "A path or glob": "store.scope:MAX_PATTERN_CHARACTERS store.scope:MAX_ALTERNATIVES",
    "A search": "store.search:MAX_QUERY_WORDS",
    "A hook's input": "headless.hook.stdin:MAX_PAYLOAD_BYTES headless.hook.stdin:MAX_PAYLOAD_DEPTH "
    "headless.hook.stdin:MAX_INPUT_SECONDS",
    "An MCP message": "headless.server.pipes:MAX_MESSAGE_BYTES",
    "A source file, ADR, note or roadmap": "store.files:MAX_FILE_BYTES",
    "The code that one edit involves": "guard.locks:MAX_PARSED",
    "A settings file": "store.settings_files:MAX_SETTINGS_CHARACTERS",
    "YAML": "store.yaml_text:MAX_ALIASES store.yaml_text:MAX_OPEN_BRACKETS",
    "A shell command": "guard.shell.effects:MAX_COMMAND_CHARS guard.shell.lexer:MAX_DEPTH "
    "guard.shell.interpreter:MAX_STEPS guard.shell.interpreter:MAX_SECONDS",
    "A pattern of sed, grep or perl": "guard.shell.regex:MAX_SECONDS guard.shell.regex:MAX_SUBJECT_CHARS",
    "A hook call": "headless.hook.unchecked:MAX_HOOK_SECONDS",
    "One file in `decisis check`": "guard.policies:MAX_FILE_SECONDS",
    "One file and decision in `check --all`": "guard.locks:MAX_SURVEY_SECONDS",
    "Deriving a decision's rules": "guard.derive.derive:MAX_SECONDS",
    "An archive to import": "insight.archive.container:MAX_FILES insight.archive.container:MAX_BYTES",
    "A line of a transcript to import": "insight.imports.transcript:MAX_LINE_BYTES",
}


@pytest.mark.parametrize("row", ROWS)
def test_a_stated_limit_is_the_one_in_force(row):
    stated = re.search(rf"(?m)^\| {re.escape(row)} \|([^|]*)", PAGE.read_text(encoding="utf-8"))
    assert stated, f"docs/limits.md has no row {row!r}"
    figures = [float(figure.replace(",", "")) for figure in re.findall(r"\d[\d,.]*", stated[1])]
    assert figures == [resolve_name(f"decisis.{name}") for name in ROWS[row].split()]
