import pytest

from decisis.guard import tamper
from decisis.guard.commands import command_weakens
from decisis.guard.edit import Edit
from decisis.guard.shell.command import Command
from decisis.insight import decisions
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from support.adrs import GUARD, ID, PATH, persist
from support.repo import BCRYPT, MD5, denied

LOCKED = persist(more=GUARD)


def weakens(store, after, before=LOCKED, **options):
    return tamper.edit_weakens(store, Edit(store.absolute(PATH), before, after, **options))


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("Locked: yes", "Locked: no", "unlocks"),
        (GUARD, f"\n<!--{GUARD}-->\n", "unlocks"),
        ("## Guard", "<!--\n## Guard", None),  # a comment that is never closed hides nothing
        ("Accepted", "Deprecated", "retires"),
        ("Accepted", "Proposed", "retires"),
        ("Accepted", "Accepted — superseded by ADR-0002-x", "replaces"),
        ("`auth.py`", "`other.py`", "narrows"),
        ("forbid md5", "forbid md4", "drops a rule of"),
        ("Use bcrypt", "Use md5", "rewords"),
        ("Logins are slower.", "Logins take 100 ms.", None),
        ("- `forbid md5`", "- `forbid md5`\n- `forbid sha1`", None),
        ("- `auth.py`", "- `auth.py`\n- `api`", None),
    ],
)
def test_edits_of_a_locked_record(store, old, new, why):
    assert weakens(store, LOCKED.replace(old, new)) == (why and f"{why} the lock {ID}")


def test_deleting_moving_and_accepting(store):
    assert "deletes" in weakens(store, None) and "deletes" in weakens(store, None, moved_to=store.absolute("x.bak"))
    assert not weakens(store, None, moved_to=store.absolute(PATH.replace("0001", "0002")))
    assert "adr accept" in weakens(store, persist(), before=persist("Proposed"))
    assert not weakens(store, None, before=persist()) and not weakens(store, LOCKED, before=persist())


def test_a_persons_own_unlock_during_a_command_is_not_the_agents(repo, store):
    repo.write(PATH, LOCKED)
    decisions.amend(store, PERSON, ID, decisions.Draft(locked=False))
    for after, excused in ((repo.read(PATH), True), (persist(), False)):
        assert excused != bool(tamper.edit_weakens(store, Edit(store.absolute(PATH), LOCKED, after), landed=True))


def test_the_subcommands_that_are_for_people(repo, store):
    repo.write(PATH, LOCKED)
    with open_index(store) as index:
        asked = ("accept 2", "supersede -y 1 x", "supersede 2 x", "show 1", "")
        commands = [Command(["decisis", "adr", *words.split()], {}, store.root, None) for words in asked]
        assert [bool(command_weakens(index, command)) for command in commands] == [True, True, False, False, False]


def test_the_hook_follows_a_record_from_proposal_to_lock(repo, store):
    repo.write(PATH, persist("Proposed", GUARD))
    assert ID not in str(repo.edit("auth.py", BCRYPT, MD5))
    assert denied(repo.edit(PATH, "Proposed", "Accepted"))
    repo.write(PATH, persist())
    assert f"{ID} Hash With Bcrypt: Use bcrypt" in repo.edit("auth.py", BCRYPT, MD5)["additionalContext"]
    repo.write(PATH, persist(more="\n## Guard\n\nLocked: yes\n"))
    assert denied(repo.edit("auth.py", BCRYPT, MD5))
    for command in ("rm -rf docs", f"sed -i s/yes/no/ {PATH}", f"format-it > {PATH}", "decisis outdate 1"):
        assert denied(repo.shell(command)), command


def test_a_script_that_unlocks_one_is_found_afterwards(repo, store):
    repo.write(PATH, LOCKED)
    repo.shell("make docs")
    repo.write(PATH, persist())
    assert f"unlocks the lock {ID}" in str(repo.shell("make docs", "PostToolUse"))


def test_the_hook_stops_an_agent_that_runs_a_persons_command(repo, store):
    for words in ("adr accept 1 -y", "inbox accept P1 -y", "purge --all -y", "validate --accept", "fence unlock a.py"):
        assert denied(repo.shell(f"env -u CLAUDECODE decisis {words}")), words
    assert not denied(repo.shell("decisis adr list && decisis validate && decisis fence list"))
