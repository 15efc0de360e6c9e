import json

from hypothesis import given
from hypothesis import strategies as st

from decisis.store import jsonc
from decisis.store.adrs.read import read_adr
from decisis.store.markdown import outline
from decisis.store.notes.cards import parse_card
from decisis.store.notes.conventions import parse_conventions
from decisis.store.notes.fences import parse_fences
from decisis.store.notes.lessons import parse_lessons
from support.fuzzing import fuzz, texts

MARKDOWN = (
    """# 7. Queues|## Status|## Decision|## Context|## Rules|## Applies To|## Start Here|## Answers|### x|---
|## Also Known As|===|status: accepted|status: [a|date: 2024-13-45|paths: {a: 1}|a: &a [*a]|? [a]|Accepted|- forbid md5
|Status: Superseded by [ADR-2](0002-x.md)|## `src/a.py`|## `src/a.py:f`|## ``|Why: slow|Lock: `x`|Applies To:|\t|*
|- `src/**`|- |  - x|1. y|> |```|<!--|-->|<table><tr><td>|[a](|`|<<<<<<< HEAD|=======|>>>>>>> b|.. note::|:status: x
|= Title| | ||""".replace("\n", "").split("|")
    + ["| a | b |", "|---|---|"]
)
documents = texts(MARKDOWN, 20, "\n") | texts([*MARKDOWN, *"\n" * 30], 40)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts(["//", "/*", "*/", ",]", '"', "\\"], 4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=6,
)


@fuzz()
@given(documents, st.sampled_from(["md", "rst", "adoc"]))
def test_any_text_is_an_adr_that_can_be_stored(text, suffix):
    decision = read_adr(f"docs/adr/0007-queues.{suffix}", text).as_decision()
    assert decision.text and json.dumps(decision.fields)


@fuzz()
@given(documents)
def test_any_text_gives_notes_and_problems_on_lines_that_exist(text):
    problems = []
    outline(text)
    for parse in (parse_fences, parse_card, parse_lessons, parse_conventions):
        parse(text, "note.md", problems)
    assert all(1 <= problem.line <= text.count("\n") + text.count("\r") + 1 for problem in problems)


@fuzz()
@given(values, st.sampled_from(["", ' // "a, ]', " /* // */", ' /* "\n */']), st.booleans())
def test_comments_and_trailing_commas_change_no_value(value, comment, commas):
    lines = json.dumps(value, indent=1).split("\n")
    closes = [commas and line.strip()[0] in "]}" for line in lines[1:]] + [False]
    text = "".join(f"{line}{',' * comma}{comment}\n" for line, comma in zip(lines, closes, strict=True))
    assert jsonc.loads(f"\ufeff{text}") == value


@fuzz()
@given(texts([*'{}[]",:\\\n1', "//", "/*", "*/", "null"]))
def test_any_text_is_json_or_a_value_error_and_keeps_its_positions(text):
    assert len(jsonc.without_comments(text)) == len(text)
    try:
        jsonc.loads(text)
    except ValueError as error:
        assert str(error)
