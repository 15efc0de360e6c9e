from pathlib import Path

import pytest

from decisis.insight import roadmap
from decisis.insight.standing import standing
from decisis.store.errors import Invalid, NotFound
from decisis.store.ledger import Ledger
from decisis.store.roadmap import read_roadmap, roadmap_path
from decisis.store.snapshots import record_change
from support.memory import AGENT

BY_HAND = """\
# Agreed in January.
project: shop
owner: payments  # not ours to touch

current_phase:  # keep this short
  number: 1.10
  name: "Checkout"
  status: in_progress
  next_action: Write the test  # today

# In order.
upcoming_phases:
  # Legal asked for this one.
  - phase: 2
    name: Refunds  # partial too
    description: |
      First line
      # not a comment
  # Only after refunds.
  - phase: 3
    name: Invoices
    depends_on: [2]

deferred: []  # nothing yet
completed_phases: []
# The end.
"""


def saved(store, data):
    path = Path(roadmap_path(store))
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def places(store):
    return {phase.number: phase.place for phase in read_roadmap(store).phases}


def test_a_small_change_alters_only_its_line(store):
    path = saved(store, BY_HAND)
    roadmap.edit_phase(store, AGENT, 3, name="Bills")
    assert path.read_text().replace("'1.10'", "1.10") == BY_HAND.replace("Invoices", "Bills")


@pytest.mark.parametrize(
    "form",
    [str, lambda t: "\ufeff" + t.replace("\n", "\r\n"), str.rstrip, lambda t: "---\n" + t],
    ids=["plain", "windows", "no-final-newline", "document-start"],
)
def test_comments_survive_every_move_and_follow_their_phase(store, form):
    path = saved(store, form(BY_HAND))
    roadmap.queue_phase(store, AGENT, 3, 1)
    assert "# Only after refunds.\n  - phase: 3" in path.read_text()
    roadmap.complete_phase(store, AGENT, "1.10", ["Cards only"])
    assert places(store) == {"3": "upcoming", "2": "current", "1.10": "completed"}
    roadmap.defer_phase(store, AGENT, 2, "No budget")
    roadmap.remove_phase(store, AGENT, 3)
    text = path.read_bytes().decode()
    for comment in (line[line.index("# ") :] for line in BY_HAND.splitlines() if "# " in line):
        assert text.count(comment) == 1, (comment, text)
    assert read_roadmap(store).find(2).description == "First line\n# not a comment"
    assert text.startswith("\ufeff") == ("\r\n" in text) == form(BY_HAND).startswith("\ufeff")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("project: shop\n\tcurrent_phase: 1\n", "line 2 is not valid YAML"),
        ("- one\n", "line 1"),
        ("upcoming_phases:\n- phase: 1\n  name: A\n- name: B\n", "line 4: a phase has no `number`"),
        ("<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> x\n", "merge conflict"),
    ],
)
def test_a_mistyped_file_is_named_and_never_overwritten(store, text, said):
    path = saved(store, text)
    assert said in read_roadmap(store).problems[0]
    with pytest.raises(Invalid, match="roadmap.yaml"):
        roadmap.add_phase(store, AGENT, 9, "New")
    assert path.read_text() == text


def test_the_life_of_a_phase(store):
    roadmap.add_phase(store, AGENT, 1, "Checkout")
    roadmap.add_phase(store, AGENT, "2b", "yes", depends_on=[3])
    roadmap.add_phase(store, AGENT, 3, "Login: now", priority="High")
    roadmap.edit_phase(store, AGENT, None, status="blocked", blocker="Keys", next_action="Ask for password=hunter2222x")
    assert standing(store) == [
        "Now: Phase 3: Login: now (blocked). Blocker: Keys Next action: Ask for password=<redacted:secret>"
    ]
    with pytest.raises(Invalid, match="backfill"):
        roadmap.complete_phase(store, AGENT, 1)
    assert not roadmap.edit_phase(store, AGENT, None, status="In progress").blocker
    roadmap.defer_phase(store, AGENT, 3, "Later")
    roadmap.complete_phase(store, AGENT, 1)
    assert places(store) == {"2b": "upcoming", "3": "deferred", "1": "completed"}
    assert read_roadmap(store).find("2B").name == "yes"


def test_refusals_change_nothing(store):
    roadmap.add_phase(store, AGENT, 1, "Checkout")
    before = Path(roadmap_path(store)).read_text()
    for attempt in (
        lambda: roadmap.add_phase(store, AGENT, "1", "Again"),
        lambda: roadmap.add_phase(store, AGENT, 2, " "),
        lambda: roadmap.edit_phase(store, AGENT, None, status="blocked"),
        lambda: roadmap.edit_phase(store, AGENT, None, status="asleep"),
        lambda: roadmap.complete_phase(store, AGENT, 1, completed_at="soon"),
        lambda: roadmap.defer_phase(store, AGENT, 7, "Later"),
    ):
        with pytest.raises((Invalid, NotFound)):
            attempt()
    assert Path(roadmap_path(store)).read_text() == before


def test_only_a_pass_after_the_last_change_is_evidence(store):
    for number in (1, 2, 3):
        roadmap.add_phase(store, AGENT, number, "Work")
    with Ledger(store) as ledger:
        run = ledger.append("test", AGENT, {"passed": True}, {"command": "pytest"})
    assert run["id"] in roadmap.complete_phase(store, AGENT, 1).tests
    with Ledger(store) as ledger:
        record_change(ledger, AGENT, "a.py", None, "x = 1\n")
    assert not roadmap.complete_phase(store, AGENT, 2).tests
    assert roadmap.complete_phase(store, AGENT, 3, tests="By hand").tests == "Stated by claude-code: By hand"


def test_bulk_import_keeps_the_good_entries_and_all_their_keys(store):
    phases = [
        {"number": 0, "name": "Prototype", "completed_at": "2025-12-01", "key_decisions": ["Python"], "notes": "x"},
        {"number": 1, "name": "Checkout", "status": "in progress"},
        {"name": "Nameless"},
        {"number": 2, "status": "asleep"},
        {"phase": 3, "name": "Search", "status": "upcoming"},
    ]
    added, known, errors = roadmap.import_phases(store, AGENT, phases)
    assert (added, known, [error[:7] for error in errors]) == (3, 0, ["Entry 3", "Entry 4"])
    assert places(store) == {"0": "completed", "1": "current", "3": "upcoming"}
    assert read_roadmap(store).find(0).fields["notes"] == "x"
    assert roadmap.import_phases(store, AGENT, phases)[:2] == (0, 3)


def test_a_phase_has_a_limit_that_does_not_trap_one_written_by_hand(store):
    path = saved(store, BY_HAND.replace("Invoices", "i" * 70_000))
    before = path.read_text()
    with pytest.raises(Invalid, match="64,000 characters"):
        roadmap.add_phase(store, AGENT, None, "Search", description="word " * 400_000)
    with pytest.raises(Invalid, match="64,000 characters"):
        roadmap.edit_phase(store, AGENT, None, next_action="word " * 13_000)
    assert path.read_text() == before
    roadmap.start_phase(store, AGENT, 3)
    assert roadmap.edit_phase(store, AGENT, 3, name="Bills").name == "Bills"
