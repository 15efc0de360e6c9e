"""Git's hooks hold up no merge or rebase for what two sound branches bring together."""

import pytest

from decisis.insight import decisions
from decisis.insight.adrs import changes as adrs
from decisis.insight.decisions import Draft
from decisis.insight.sync import sync
from decisis.store.ledger import PERSON
from support.clones import Folder, clone
from support.memory import lock_bcrypt
from support.repo import AUTH, BCRYPT, MD5


def decide_in_an_adr(folder, title):
    adr = adrs.create(folder.store, PERSON, title, Draft(f"{title}, from now on.", paths=["auth.py"], rules=[]))
    adrs.accept(folder.store, PERSON, adr.id)
    return folder.commit(title)


@pytest.fixture
def pair(repo):
    one = Folder(repo.root)
    assert one.run("init", "--shared", "-y").returncode == 0
    lock = lock_bcrypt(one.store, rules=["forbid md5"])
    one.commit("Lock")
    return one, clone(one, "other"), lock


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_two_adrs_with_one_number_stop_no_commit_and_keep_their_ids(pair, how):
    one, other, _ = pair
    decide_in_an_adr(one, "Use queues")
    decide_in_an_adr(other, "Use caches")
    ids = one.state().keys() | other.state().keys()
    one.take(how, other)
    one.write("later.py", "")
    one.git("add", "-A")
    assert one.tries("commit", "-m", "Later") and one.state().keys() == ids


def test_a_twin_that_the_commit_itself_makes_still_stops_it(pair):
    one, _, _ = pair
    decide_in_an_adr(one, "Use queues")
    (first,) = one.root.glob("docs/adrs/ADR-0001*")
    first.with_name("ADR-0001-use-caches.md").write_text(first.read_text().replace("queues", "caches"))
    one.git("add", "-A")
    assert not one.tries("commit", "-m", "Twin")


def test_a_merge_brings_in_code_that_its_branch_unlocked(pair):
    one, other, lock = pair
    decisions.amend(other.store, PERSON, lock.id, Draft(locked=False))
    other.write("auth.py", AUTH.replace(BCRYPT, MD5))
    other.commit("Unlock and change")
    decisions.record(one.store, PERSON, Draft("Logs are JSON.", locked=True))
    sync(one.store)
    one.commit("Logs")
    assert one.take("merge", other) == {"AGENTS.md"} and MD5 in one.read("auth.py")
