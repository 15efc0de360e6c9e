import difflib
import os
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from decisis.guard.patches import apply_patch, apply_unified, replace
from decisis.store.errors import Invalid
from support.fuzzing import fuzz, texts

ROOT = os.path.abspath("/project")
LINES = ["a", "b", "c", "", " ", "  a", "a ", "-- x", "++ x", "-- ", "@@ -1 +1 @@", "\\ x", "-", "+", "*** x", "é\x0c"]
SYNTAX = ["--- a/f", "+++ b/f", "--- /dev/null", "+++ /dev/null", "diff --git a/f b/f", "rename from f", "rename to g"]
SYNTAX += [
    "copy from f",
    "new file mode 1",
    "@@",
    "@@ a",
    "@@ -1,2 +1 @@",
    "@@ -0,0 +1 @@",
    "-a",
    "+b",
    " a",
    "",
    "\\ No",
]
SYNTAX += [f"*** {word}" for word in ("Update File: f", "Add File: g", "Delete File: f", "Move to: g", "End of File")]

files = st.builds(
    lambda lines, end: "\n".join(lines) + end,
    st.lists(st.sampled_from(LINES), max_size=14),
    st.sampled_from(["\n", ""]),
)


def applied(apply, patch, before, **options):
    edits = apply(patch, ROOT, {os.path.join(ROOT, "f"): before}.get, **options)
    return edits[0].after if edits else before


@fuzz(300)
@given(files, files, st.integers(0, 3))
def test_a_diff_by_difflib_gives_the_new_text_and_reversed_the_old(old, new, context):
    old, new = (text.removesuffix("\n") + "\n" for text in (old, new))
    sides = ([f"{line}\n" for line in text.split("\n")[:-1]] for text in (old, new))
    if patch := "".join(difflib.unified_diff(*sides, "a/f", "b/f", n=context)):
        assert applied(apply_unified, patch, old) == new
        assert applied(apply_unified, patch, new, reverse=True) == old


@fuzz(100)
@given(old=files, new=files, context=st.integers(0, 3))
def test_a_diff_by_git_gives_the_new_text_and_reversed_the_old(tmp_path, old, new, context):
    for side, text in (("a", old), ("b", new)):
        (tmp_path / side).mkdir(exist_ok=True)
        (tmp_path / side / "f").write_bytes(text.encode())
    words = ["git", "diff", "--no-index", "--no-prefix", f"-U{context}", "a/f", "b/f"]
    if patch := subprocess.run(words, cwd=tmp_path, capture_output=True).stdout.decode():
        assert applied(apply_unified, patch, old) == new
        assert applied(apply_unified, patch, new, reverse=True) == old


@fuzz()
@given(files, files)
def test_an_envelope_with_the_whole_file_as_context_gives_the_new_text(old, new):
    old, new = old.split("\n"), new.split("\n")
    body = "".join(f"{line[0]}{line[2:]}\n" for line in difflib.ndiff(old, new) if line[0] != "?")
    patch = f"*** Begin Patch\n*** Update File: f\n@@\n{body}*** End Patch\n"
    assert applied(apply_patch, patch, "\n".join(old) + "\n") == "\n".join(new) + "\n"


@fuzz(300)
@given(texts(SYNTAX, 12, "\n"), files, st.sampled_from([apply_patch, apply_unified]))
def test_any_text_gives_edits_or_is_refused(patch, before, apply):
    try:
        edits = apply(patch, ROOT, {os.path.join(ROOT, "f"): before}.get)
    except Invalid:
        return
    assert all(edit.before != edit.after and os.path.isabs(edit.path) for edit in edits)


@fuzz()
@given(files, files, st.booleans())
def test_a_loose_replacement_puts_the_new_text_in_or_finds_nothing(text, old, every):
    after = replace(text, old, "NEW", every=every)
    assert old not in text or not old if after is None else "NEW" in after
