from decisis.insight.questions.audit import audit, audit_text
from decisis.insight.questions.fates import by_file
from decisis.insight.questions.score import score, score_text
from support.agents import Agent

CLAUDE = "\n\nCo-Authored-By: Claude <noreply@anthropic.com>"


def numbered(word, count):
    return "".join(f"{word}_{n} = {n}\n" for n in range(count))


def shares(store):
    return {share.agent: (share.written, share.surviving, share.uncommitted) for share in audit(store).agents}


def test_without_data_nothing_is_measured(store):
    Agent(store, "one")
    assert score(store).overall_score is None and score_text(score(store)).count("not measured") == 4
    assert "Not measured" in audit_text(audit(store))


def test_each_part_counts_once_it_has_data(repo, store):
    agent = Agent(store, "one")
    agent.write("a.py", numbered("kept", 4) + numbered("draft", 2))
    agent.write("a.py", numbered("kept", 4) + numbered("final", 2))
    early = score(store)
    assert (early.overall_score, early.churn_score, early.waste_score, early.survival_score) == (75, 75, None, None)
    repo.write("a.py", numbered("kept", 4))
    repo.commit("Half of it")
    answer = score(store, "one")
    assert (answer.churn_score, answer.survival_score, answer.overall_score) == (75, 50, 61)


def test_waste_is_the_cost_of_lines_that_were_written_again(store):
    for session, costs in (("priced", ({"cost": 3}, {"cost": 1})), ("counted", ({}, {}))):
        agent = Agent(store, session)
        for word, cost in zip(("draft", "final"), costs, strict=True):
            agent.log("llm", model="m", tokens_in=90, tokens_out=10, status=200, **cost)
            agent.write(f"{session}.py", numbered(session + word, 3))
    assert (score(store, "priced").waste_score, score(store, "counted").waste_score) == (25, 50)


def test_audit_counts_the_ledger_first_and_signed_commits_once(repo, store):
    repo.commit("Memory")
    repo.write("old.py", numbered("old", 10))
    repo.commit("Before the ledger" + CLAUDE)
    repo.git("mv", "old.py", "older.py")
    repo.write("older.py", numbered("old", 8))
    repo.commit("Trim")
    Agent(store, "one").write("a.py", numbered("first", 6))
    repo.commit("Recorded and signed" + CLAUDE)
    codex = Agent(store, "two", name="codex")
    codex.write("a.py", numbered("first", 3) + numbered("second", 2))
    repo.commit("Recorded")
    codex.write("b.py", numbered("waiting", 5))
    assert shares(store) == {"claude-code": (16, 11, 0), "codex": (2, 2, 5)}
    assert "noreply@anthropic.com" in audit_text(audit(store))


def test_a_person_called_claude_is_no_agent(repo, store):
    for number, author in enumerate(("Claude <claude@example.com>", "Ann <ann@anthropic.com>")):
        repo.write(f"{number}.py", "x = 1\n")
        repo.git("add", "-A")
        repo.git("commit", "-qm", f"Mention noreply@anthropic.com\n\nCo-authored-by: {author}", "--author", author)
    assert shares(store) == {}


def test_a_change_is_listed_once_however_often_its_file_is_edited_or_renamed():
    steps = [{"path": "a.py"}] * 5 + [{"path": "other.py"}, {"path": "b.py", "from": "a.py"}, {"path": "b.py"}]
    files = by_file([{"n": n, "data": data} for n, data in enumerate(steps)])
    numbers = {path: [change["n"] for change in own] for path, own in files.items()}
    assert numbers == {"other.py": [5], "b.py": [0, 1, 2, 3, 4, 6, 7]}
