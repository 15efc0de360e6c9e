import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.store.errors import Invalid
from decisis.store.markdown import Draft, editing, inert, literal, outline, slug, unfilled

TEXT = """---
status: draft
---
# Title

<!-- a prompt
## Hidden
-->

## Also-Known As:

- one
  wrapped
  - inner

```
## Not a heading
```

### Deeper

> quoted
"""


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_an_outline_has_the_lines_of_the_file(text):
    document = outline(text)
    assert (document.title, document.front_matter, document.slips) == ("Title", "status: draft", [])
    assert document.section("Hidden") is None
    section = document.section("also known as")
    assert (section.line, section.last) == (10, 22)
    assert [(b.kind, b.text, b.line, b.depth) for b in section.blocks] == [
        ("bullet", "one\nwrapped", 12, 1),
        ("bullet", "inner", 14, 2),
        ("code", "## Not a heading", 16, 0),
        ("heading", "Deeper", 20, 0),
        ("quote", "quoted", 22, 0),
    ]


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("```python", "code block"),
        ("<!-- a prompt", "comment"),
        ("<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic", "merge conflict"),
    ],
)
def test_a_slip_is_named_and_hides_nothing_after_it(slip, cause):
    document = outline(f"## One\n\n{slip}\n\n## Two\n\n- kept\n")
    assert [section.title for section in document.sections] == ["", "One", "Two"]
    assert document.section("Two").text == "kept" and "prompt" not in document.section("One").text
    assert [(line, cause in text) for line, text in document.slips] == [(3, True)]


def test_an_unclosed_comment_does_not_end_at_a_later_one():
    document = outline("## One\n\n<!-- a prompt\n\n## Two\n\n<!-- another -->\n\n- kept\n")
    assert (document.section("One").text, document.section("Two").text) == ("", "kept")
    assert [line for line, _ in document.slips] == [3]


def test_a_code_block_that_ends_the_file_is_no_slip():
    assert not outline("```\ncode\n```").slips and not outline("```\n```\n").slips


def test_placeholders():
    assert all(map(unfilled, ["", "TBD", "_None yet._", "<!-- say -->", "n/a"]))
    assert not any(map(unfilled, ["None of it is cached", "待定的事"]))


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["#", "-", "*", "10.", "1)", ">", "```", "<!--", "-->", "\\", "\n", " ", "a", "<b>"])))
def test_a_users_text_stays_one_bullet(pieces):
    text = " ".join(f"{''.join(pieces)} end".split())
    document = outline(f"## Notes\n\n- {inert(text)}\n\n## Next\n")
    assert [(b.kind, b.depth, literal(b.text)) for b in document.section("Notes").blocks] == [("bullet", 1, text)]
    assert document.section("Next")


def test_slugs():
    assert (slug("Café  & Crème!"), slug("請求 書"), len(slug("a" * 200))) == ("cafe-creme", "請求-書", 80)
    for title in ("NUL", "..", "!!"):
        with pytest.raises(Invalid):
            slug(title)


def test_a_draft_keeps_every_byte_that_it_does_not_change():
    draft = Draft("\ufeffone\r\ntwo\nthree")
    draft.splice(1, 1, "1\n2")
    draft.append("four")
    assert draft.text == "\ufeff1\r\n2\r\ntwo\nthree\r\n\r\nfour\r\n"


def test_editing_refuses_a_link_out_of_the_project(repo, store, tmp_path):
    (repo.root / "b.md").symlink_to(tmp_path / "outside.md")
    with pytest.raises(Invalid), editing(store, "b.md"):
        pass
