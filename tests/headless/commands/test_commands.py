import re

import pytest

from support.memory import current, lock_bcrypt
from support.repo import BCRYPT, MD5, denied


def test_private_memory_stays_out_of_git_and_survives_git_clean(repo):
    (repo.root / "sub").mkdir()
    assert "AGENTS.md" in repo.run("init", "-y", "--no-docs", cwd="sub").stdout
    name = repo.json("decide", "Use tabs")["id"]
    assert repo.git("status", "--porcelain") == "?? AGENTS.md\n"
    repo.git("clean", "-fdxq")
    assert repo.json("init", "-y")["restored"] == 1
    assert [row["id"] for row in repo.json("list")] == [name]


def test_private_memory_can_be_shared_later(repo):
    repo.run("init", "-y")
    assert repo.json("init", "-y", "--shared")["shared"]
    status = repo.git("status", "--porcelain", "-uall")
    assert "decisions.jsonl" in status and "digest" not in status and "cache" not in status


def test_init_without_yes_goes_on_to_setup(repo):
    assert "decisis setup" in repo.run("init").stdout


def test_a_decisions_life(repo, store):
    repo.write("src/pay.py", "TRIES = 3\n")
    done = repo.run("decide", "TRIES is at most 3", "--file", "pay.py", "--lock", cwd="src")
    assert "TRIES must be set, and must be at most 3" in done.stdout
    [row] = repo.json("list", "--locked", "--file", "src")
    name = row["id"][:5].lower()
    assert repo.json("search", "tires")[0]["id"] == row["id"]
    assert not repo.json("unlock", name, "-y")["do_not_revert"]
    assert repo.json("lock", name)["do_not_revert"]
    assert repo.json("amend", name, "--tag", "pay", "-y")["tags"] == ["pay"]
    assert repo.json("reaffirm", name)["reaffirmed_at"]
    new = repo.json("supersede", name, "TRIES is at most 5", "-y")
    assert (new["rules"], new["do_not_revert"]) == (["value TRIES <= 5"], True)
    assert repo.json("outdate", new["id"], "-y")["status"] == "outdated"
    assert (repo.json("list"), len(repo.json("list", "--all"))) == ([], 2)
    assert "unlocked it" in repo.run("show", name).stdout


def test_loosening_needs_a_person(repo, store):
    name = lock_bcrypt(store).id
    assert "confirmation" in repo.run("unlock", name).stderr
    asked = repo.run("unlock", name, "-y", env={"CLAUDECODE": "1"})
    assert (asked.returncode, "Inbox" in asked.stdout) == (1, True)
    [request] = repo.json("inbox")
    assert repo.run("inbox", "approve", request["id"], "-y", env={"CLAUDECODE": "1"}).returncode == 1
    assert current(store, name).binding
    repo.json("inbox", "approve", request["id"], "-y")
    assert not current(store, name).locked


def test_rules_show_where_they_hold_and_can_be_changed(repo, store):
    name = lock_bcrypt(store).id
    assert "holds on auth.py:7" in repo.run("rules", name).stdout
    assert repo.json("rules", name, "--add", "value MAX_NAME < 9")["rules"][2]["breaks"][0]["line"] == 3
    assert repo.run("rules", name, "--drop", "1").returncode == 1
    repo.json("rules", name, "--drop", "keep bcrypt", "--change", "1", "forbid sha1", "-y")
    assert current(store, name).rules == ["forbid sha1", "value MAX_NAME < 9"]
    assert len(repo.json("rules", name, "--derive", "-y")["rules"]) == 2


def test_the_inbox_for_scripts(repo, store):
    lock_bcrypt(store)
    repo.edit("auth.py", BCRYPT, MD5)
    [item] = repo.json("inbox")
    assert f"+    return {MD5}" in repo.run("inbox", "show", item["id"][:5]).stdout
    repo.json("inbox", "replace", item["id"], "Use md5 here", "--guidance", "-y")
    assert not denied(repo.edit("auth.py", BCRYPT, MD5))


@pytest.mark.parametrize(
    "words",
    [
        ["show", "DNONE"],
        ["decide", ""],
        ["decide", "x", "-f", "/etc/hosts"],
        ["decide"],
        ["xyzzy"],
        ["list", "-n", "x"],
        [],
        ["triage"],
    ],
)
def test_a_bad_argument_gets_one_sentence(repo, store, words):
    done = repo.run(*words)
    assert done.returncode in (1, 2)
    assert re.fullmatch(r"decisis: .+; .+\.\n", done.stderr)


def test_outside_a_project(repo):
    assert "decisis init" in repo.run("list").stderr


def test_stored_text_is_no_terminal_escape(repo, store):
    repo.run("decide", "a\x1b]0;title\x07b")
    assert "\x1b" not in repo.run("list").stdout + repo.read("AGENTS.md")


def test_the_demo_tells_its_story_without_a_terminal(repo):
    done = repo.run("demo")
    assert done.returncode == 0
    assert done.stdout.index("is stopped") < done.stdout.index("goes through")


def test_json_may_come_before_a_subcommand(repo, store):
    assert repo.run("inbox", "--json", "failures").stdout == "[]\n"


def test_list_reads_a_path_as_decide_does(repo, store):
    repo.write("src/pw.py", "")
    repo.run("decide", "Use tabs", "-f", "pw.py", cwd="src")
    for path in ("pw.py", "src/pw.py", "*.py"):
        assert "Use tabs" in repo.run("list", "-f", path, cwd="src").stdout
    assert "Nothing matched" in repo.run("list", "-f", "auth.py").stdout


def test_amend_shows_the_scope_that_is_left(repo, store):
    assert "It governs: login.py." in repo.run("amend", lock_bcrypt(store).id, "--file", "login.py", "-y").stdout


def test_amend_needs_something_to_change(repo, store):
    done = repo.run("amend", lock_bcrypt(store).id)
    assert done.returncode == 1 and "--text" in done.stderr


def test_recording_warns_of_a_path_that_matches_nothing(repo, store):
    assert "auht.py matches no file yet" in repo.run("decide", "Use tabs", "-f", "auht.py").stderr
