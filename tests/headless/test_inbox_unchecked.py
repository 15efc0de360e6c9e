from decisis.store.failures import record_failure


def test_the_inbox_counts_what_the_guard_could_not_check_until_it_is_acknowledged(repo, store):
    record_failure(store, "The edit was too large.")
    assert "could not check: 1." in repo.run("inbox").stdout
    repo.run("doctor", "--acknowledge", "-y")
    assert repo.run("inbox").stdout == "Nothing waits for you.\n"
