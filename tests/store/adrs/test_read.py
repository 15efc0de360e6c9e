import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.store.adrs.read import read_adr
from decisis.store.markdown import inert
from support.adrs import GUARD, PATH, nygard, persist

BODY = "\n\n## Context\n\nMail is slow.\n\n## Decision\n\nUse a queue.\n"


def read(text, name="0007-queues.md"):
    return read_adr(f"doc/adr/{name}", text)


@pytest.mark.parametrize(
    ("written", "status", "successor"),
    [
        ("✅ **Approved**.", "accepted", None),
        ("In Review", "proposed", None),
        ("Rejected in favour of ADR 9", "rejected", None),
        ("Proposed, and implemented in a branch", "proposed", None),
        ("Not yet accepted", "unknown", None),
        ("Proposed | Accepted | Superseded by ADR-XXX", "unknown", None),
        ("Proposed | **Accepted** | Deprecated", "accepted", None),
        ("~~Proposed~~ Accepted", "accepted", None),
        ("Proposed → Accepted", "accepted", None),
        ("- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "accepted", None),
        ("- 2024-01-02: Proposed\n- 2024-03-04: Accepted", "accepted", None),
        ("Supersedes [3. Cron](0003-cron.md)\n\nAccepted", "accepted", None),
        ("Accepted\n\nAmended by [9. Retry](0009-retry.md)", "accepted", None),
        ("Accepted; its second point is partly superseded by ADR 9", "accepted", None),
        ("Accepted, and may be superseded by a later record", "accepted", None),
        ("Partially superseded by ADR 9", "accepted", None),
        ("Accepted\n\n* Superceded by [Streams](0009-streams.md)", "superseded", 9),
        ("Superseded by\n[ADR 9](https://example.com/x)", "superseded", 9),
        ("Superseded, see [the issue](https://example.com/issues/12)", "superseded", None),
        ("Superseded by [20240102-streams](20240102-streams.md)", "superseded", None),
        ("<!-- Accepted -->", "unknown", None),
        ("Akzeptiert", "accepted", None),
        ("The proposal was accepted.", "accepted", None),
        ("Proposal", "proposed", None),
        ('!!! success "Accepted"', "accepted", None),
        ("Accepted on 2020-01-01, deprecated on 2022-02-02", "deprecated", None),
        ("Accepted\n\nDeprecated by [9. Streams](0009-streams.md)", "deprecated", None),
        ("Accepted. Deprecated in practice are the old queues", "accepted", None),
    ],
)
def test_the_words_of_a_status(written, status, successor):
    adr = read(nygard(status=written))
    assert (adr.status, adr.superseded_by) == (status, successor)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("---\n# a comment\nstatus: 'proposed'\n---\n# Queues" + BODY, "0007-queues.md"),
        ('+++\ntitle = "Queues"\nstatus = "proposed"\n+++' + BODY, "0007-queues/index.md"),
        ("# ADR 007 — Queues\n\n* **Status:** Proposed" + BODY, "adr-007-queues.md"),
        ("#7. Queues\n\n**Date:** 2024-01-02 | **Status:** Proposed" + BODY, "0007-queues.md"),
        (
            "# Queues\n\n|Key|Value|\n|-|-|\n|Status|Draft|\n|Superseded by:|N/A|" + BODY + "\n## Status\n\nOK",
            "ADR-7.md",
        ),
        ("# Queues\n\n| Date | Status | By |\n|--|--|--|\n| today | Proposed | me |" + BODY, "0007-queues.md"),
        ("Queues\n======\n\n**Status**\n\nProposed" + BODY, "0007-queues.md"),
        ("# Queues\n\n## Status: Proposed" + BODY, "0007-queues.md"),
        (".. _q:\n\n#########\n7. Queues\n#########\n\nStatus\n******\n\n**Proposed** 2024-01-02\n", "0007-queues.rst"),
        ("Queues\n======\n\n:Status: Proposed\n", "0007-queues.rst"),
        ("= 7. Queues\n\n== Status\n\n// Accepted\nProposed\n", "0007-queues.adoc"),
        ("= Queues\n:status: proposed\n\n== Context\n", "0007-queues.adoc"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_layout(text, name, saved):
    adr = read(saved(text), name)
    assert (adr.number, adr.title, adr.status) == (7, "Queues", "proposed")


def test_no_status_is_in_force_but_an_unknown_one_is_not():
    assert read("# Queues" + BODY + "\n```\nstatus: rejected\n```\n\n- Status: rejected\n").in_force
    assert not read(nygard(status="On hold")).in_force
    assert read("# Queues\n\n> This ADR has been superseded by [9](0009-x.md)." + BODY).superseded_by == 9


def test_template_text_is_no_decision():
    adr = read("# Queues\n\n## Context\n\n{Describe it}\n\n## Decision\n\nWhat is the change that we propose?\n")
    assert (adr.text, adr.context, adr.words.strip(), adr.in_force) == ("Queues", "", "", False)


def test_a_decision_takes_the_list_that_it_introduces():
    assert (
        read("# Queues\n\n## Decision\n\nWe will:\n\n- queue\n- [retry](x)\n\nMore.").decision
        == "We will: queue; retry"
    )


def test_paths_and_what_is_wrong_with_them():
    adr = read_adr(PATH, persist().replace("- `auth.py`", "* ./src\\db/\n- `a.py`, `b.py` - why\n- ../up\n- the rest"))
    assert (adr.applies_to, adr.applies_to_lines) == (["src/db", "a.py", "b.py"], [17, 18, 18])
    assert [line for line, _ in adr.problems] == [19, 20]


@pytest.mark.parametrize(
    "text",
    [
        persist(more=GUARD),
        persist(more="\n## rules\n\n* **Locked:** Yes\n* forbid md5\n* Be careful\n"),
        "---\nlocked: true\n---\n" + persist(more="\n## Guard\n\n1. `forbid md5` since it is broken\n"),
    ],
)
def test_a_lock_written_by_hand(text):
    decision = read_adr(PATH, text).as_decision()
    assert decision.binding and decision.rules == ["forbid md5"]


def test_rules_in_prose_are_not_ours_and_a_mistyped_lock_is_reported():
    assert read_adr(PATH, persist(more="\n## Rules\n\n- keep it simple\n")).rules is None
    adr = read_adr(PATH, persist(more=GUARD.replace("yes", "yep")))
    assert not adr.locked and f"{PATH} line 33" in adr.warnings[0]


PIECES = ["# ", "## Status", "Accepted", "Superseded by ", "|", "---", "===", "\n", "\n\n", "- ", "`", "**", ":", "7"]
PIECES += ["## Decision", "## Applies To", "## Guard", "Locked", "<!--", "```", "Status", " ", "[x](", "é"]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["md", "rst", "adoc"]))
def test_any_text_gives_a_record(pieces, suffix):
    assert read("".join(pieces), f"0007-queues.{suffix}").as_decision().text


@pytest.mark.parametrize("heading", ["決めたこと（Decision）", "결론(Decision)", "Decision：queues"])
def test_a_heading_may_name_its_part_in_a_second_language(heading):
    assert read(f"# 7. Queues\n\n## {heading}\n\nUse a queue.\n").decision == "Use a queue."


@pytest.mark.parametrize(
    "head",
    [
        "---\nstatus:\n  - Proposed\n---\n# Queues",
        "# Queues\n\n<table><tr><th><b>Status</b></th><td>Proposed</td></tr></table>",
    ],
)
def test_a_status_in_a_list_or_an_html_table(head):
    assert read(head + BODY).status == "proposed"


def test_a_no_break_space_after_the_hashes():
    adr = read("#\u00a07. Mail goes by queue\n\n##\u00a0Status\n\nRejected" + BODY)
    assert (adr.title, adr.status) == ("Mail goes by queue", "rejected")


@pytest.mark.parametrize("text", ["12. Keep two replicas", "\\d is the only escape", "# marks a comment"])
def test_a_decision_that_had_to_be_escaped_reads_back_as_it_was_given(text):
    assert read(f"# 7. Queues\n\n## Decision\n\n{inert(text)}\n").decision == text
