import subprocess

import pytest

from decisis.insight.capture.commits import record_commit
from decisis.insight.questions.trace import trace
from support.capture import Agent
from support.team import CART, Remote

TAX = "\n\ndef tax(items, rate):\n    owed = total(items) * rate\n    return round(owed)\n"
EMPTY = "    return not items\n"


@pytest.fixture
def remote(tmp_path):
    return Remote(tmp_path)


@pytest.fixture
def ann(remote):
    return remote.clone("ann")


@pytest.fixture
def bob(remote):
    return remote.clone("bob")


@pytest.mark.parametrize("way", ["merge", "rebase", "squash"])
def test_a_teammates_line_is_found_however_it_was_merged(remote, ann, bob, way):
    cy, me = remote.clone("cy"), remote.clone("me")
    ann.git("switch", "-qc", "tax")
    agent = Agent(ann.root, "ann-1").begin("Add tax")
    agent.write("cart.py", CART + TAX.replace("round(owed)", "owed"))
    ann.commit("Add tax")
    agent.send("UserPromptSubmit", prompt="Round the tax")
    agent.write("cart.py", CART + TAX)
    theirs = ann.commit("Round")
    ann.git("push", "-q", "origin", "tax")
    ann.push()
    bob.swap("Count the items", EMPTY, "    return len(items) == 0\n")
    bob.publish()
    cy.git("pull", "-q")
    if way == "rebase":
        cy.git("cherry-pick", "main..origin/tax")
    else:
        cy.git("merge", "-q", "--squash" if way == "squash" else "--no-edit", "origin/tax")
    cy.write("cart.py", '"""What a customer is about to buy."""\n' + cy.read("cart.py"))
    cy.commit("Add tax (#12)")
    cy.git("push", "-q")
    cy.git("push", "-q", "origin", ":tax")
    me.swap("Skip gifts", "item.cents for item in items", "item.cents for item in items if not item.gift")
    me.commit("Skip gifts")
    me.update()

    assert (theirs in me.git("cat-file", "--batch-all-objects", "--batch-check")) == (way == "merge")
    answers = [me.why(text) for text in ("owed = ", "round(owed)", "len(items)", "item.gift", "customer", "def total")]
    assert [(a.prompt, a.session, a.teammate and a.teammate.who) for a in answers[:4]] == [
        ("Add tax", "ann-1", "ann"),
        ("Round the tax", "ann-1", "ann"),
        ("Count the items", "bob-session", "bob"),
        ("Skip gifts", "me-session", None),
    ]
    assert [a.source for a in answers[4:]] == ["git blame"] * 2
    printed = me.run("why", f"cart.py:{me.line('owed = ')}").stdout
    assert all(words in printed for words in ("claude-code", "ann-1", "Add tax", "Teammate  ann on"))


def test_the_agent_that_ran_the_squash_is_not_the_writer(ann, bob):
    ann.git("switch", "-qc", "tax")
    ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.commit("Tax")
    ann.git("push", "-q", "origin", "tax")
    ann.push()
    Agent(bob.root).begin("Land the branch").run("git fetch -q && git diff main origin/tax | git apply && echo done")
    bob.pull()
    assert bob.why("owed = ").prompt == "Add tax"


def test_work_that_was_not_merged_takes_no_credit_and_hides_none(ann, bob):
    ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.publish()
    ann.swap("Try floor", "round(owed)", "floor(owed)")
    ann.ask("Try a coupon", {"cart.py": "def coupon(code):\n    lookup(code)\n    return None\n" + ann.read("cart.py")})
    ann.push()
    bob.update()
    bob.write("cart.py", "def wrap(gift):\n    gift.fold()\n    return None\n" + bob.read("cart.py"))
    assert bob.why("round(owed)").prompt == "Add tax" and bob.why("return None").agent is None


def test_a_line_that_was_written_again_is_the_later_writers(remote, ann, bob):
    ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.publish(), bob.update()
    bob.swap("Drop rounding", "round(owed)", "owed")
    bob.swap("Round after all", "return owed", "return round(owed)")
    bob.publish(), ann.update()
    assert [ann.why(text).prompt for text in ("round(owed)", "owed = ")] == ["Round after all", "Add tax"]


@pytest.mark.parametrize("move", ["reformat", "rename", "extract"])
def test_a_line_is_followed_from_one_chain_into_another(remote, ann, bob, move):
    ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.publish(), bob.update()
    name, changes = {
        "reformat": ("cart.py", {"cart.py": (CART + TAX).replace("    ", "\t")}),
        "rename": ("basket.py", {"basket.py": CART + TAX, "cart.py": None}),
        "extract": ("tax.py", {"tax.py": TAX.lstrip(), "cart.py": CART}),
    }[move]
    bob.ask("Tidy", changes)
    bob.publish()
    me = remote.clone("me")
    me.pull()
    answer = me.why("owed = ", name)
    assert (answer.prompt, [later.session for later in answer.reshaped_by]) == ("Add tax", ["bob-session"])


def test_trace_goes_from_our_form_of_a_line_to_a_teammates(ann, bob):
    theirs = ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.publish(), bob.update()
    ours = bob.swap("Keep two places", "round(owed)", "round(owed, 2)")
    cone = trace(bob.store, "cart.py", bob.line("round(owed")).cone
    assert [link.event_id for link in cone] == [ours["id"], ours["cause"], theirs["id"], theirs["cause"]]


def test_a_file_that_two_teammates_renamed_in_turn_keeps_its_writer(remote, ann, bob):
    ann.ask("Add tax", {"cart.py": CART + TAX})
    ann.publish()
    for clone, old, new in ((bob, "cart.py", "basket.py"), (remote.clone("cy"), "basket.py", "order.py")):
        clone.update()
        clone.ask("Rename", {new: CART + TAX, old: None})
        clone.publish()
    ann.update()
    answer = ann.why("owed = ", "order.py")
    assert (answer.prompt, [later.path for later in answer.reshaped_by]) == ("Add tax", ["basket.py", "order.py"])


@pytest.mark.parametrize("by", ["person", "agent"])
@pytest.mark.parametrize("main_moved", [False, True])
def test_a_squash_in_the_writers_own_clone_hides_nothing(remote, ann, bob, by, main_moved):
    ann.git("switch", "-qc", "tax")
    agent = Agent(ann.root).begin("Add tax")
    agent.write("cart.py", CART + TAX)
    ann.commit("Tax")
    if main_moved:
        bob.swap("Count the items", EMPTY, "    return len(items) == 0\n")
        bob.publish()
    land = "git switch -q main && git pull -q && git merge -q --squash tax && git commit -qm Tax && echo landed"
    if by == "person":
        subprocess.run(land, shell=True, cwd=ann.root, check=True, capture_output=True)
        record_commit(ann.store)
    else:
        agent.begin("Land it").run(land)
    ann.write("cart.py", '"""What a customer is about to buy."""\n' + ann.read("cart.py"))
    ann.publish()
    me = remote.clone("me", "--depth=1")
    me.pull()
    for clone in (ann, me):
        assert [clone.why(text).prompt for text in ("owed = ", "round(owed)", "customer")] == ["Add tax"] * 2 + [None]


def test_what_a_person_types_is_not_put_down_to_a_branch_that_was_left(ann):
    ann.git("switch", "-qc", "coupon")
    Agent(ann.root).begin("Try a coupon").write("cart.py", CART + "\n\ndef coupon(code):\n    return None\n")
    ann.commit("Coupon")
    ann.git("switch", "-q", "main")
    ann.write("cart.py", CART + "\n\ndef wrap(gift):\n    return None\n")
    ann.commit("Wrap")
    record_commit(ann.store)
    assert ann.why("return None").source == "git blame"
