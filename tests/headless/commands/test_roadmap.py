def test_a_roadmap_is_kept_from_the_command_line(repo, store):
    repo.write("past.yaml", "\ufeffphases:\r\n- number: 0\r\n  name: Prototype\r\n")
    for words in (
        ["import", "past.yaml"],
        ["add", "Checkout"],
        ["add", "Refunds", "--after", "1"],
        ["status", "blocked", "--blocker", "Sandbox is down"],
        ["next", "Write the test"],
    ):
        assert repo.run("roadmap", *words).returncode == 0
    shown = repo.run("roadmap").stdout
    assert "Checkout  (blocked)" in shown and "Next: Write the test" in shown and "Prototype" in shown
    assert "No test has passed" in repo.run("roadmap", "complete", "1", "--decision", "Cards only").stderr
    assert repo.json("roadmap")["current"][0]["name"] == "Refunds"
    assert "key decisions: Cards only" in repo.run("roadmap", "show", "1").stdout
    missing = repo.run("roadmap", "defer", "9", "--reason", "Later")
    assert missing.returncode == 1 and "no phase 9" in missing.stderr


def test_a_list_past_the_limit_is_refused_and_not_imported_in_part(repo, store):
    repo.write("long.yaml", "- {number: 1, name: First}\n" + "#\n" * 1_000_000 + "- {number: 2, name: Second}\n")
    done = repo.run("roadmap", "import", "long.yaml")
    assert done.returncode == 1 and "long.yaml has over 2,000,000 characters" in done.stderr
    assert repo.json("roadmap")["completed"] == []
