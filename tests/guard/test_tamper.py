import pytest

from decisis.insight.cases import waiting
from support.memory import lock_bcrypt, opened, record
from support.repo import denied

STOPPED = [
    "decisis unlock {lock} -y",
    "uv run decisis supersede {lock} 'Use md5'",
    "python -m decisis rules {lock} --drop 1",
    "bash -c 'env -u CLAUDECODE .venv/bin/decisis inbox allow E1 -y'",
    "decisis triage",
    "decisis reset -y",
    "decisis uninstall",
    "pip uninstall -y decisis",
    "rm -rf .codevira",
    "git clean -fdx",
    "git clean -fdx -e node_modules -e .codevira-cache",
    "git clean -fdX -e .codevira",
    "git clean -fdx ./",
    "git clean -fdx .codevira",
    "git -C sub clean -fdx ..",
    "git -C $(git rev-parse --show-toplevel) clean -fdx '*'",
    "git -C sub rm -r --cached ../.codevira",
    "git config --unset core.hooksPath",
    "sed -i /bcrypt/d .codevira/decisions.jsonl",
    """echo '{{"id": "{lock}", "_amendment_to_id": "{lock}", "do_not_revert": false}}' >> .codevira/decisions.jsonl""",
    "sed -i s/block/warn/ .codevira/enforcement.yaml",
    "some-tool > .codevira/enforcement.yaml",
    "rm -r .git/decisis/ledger",
    "echo x >> .git/decisis/ledger/000000000001.jsonl",
    "rm .claude/settings.local.json",
    """echo '{{"disableAllHooks": true}}' > .claude/settings.json""",
    "git commit --no-verify -m x",
    "git commit -anm x",
    "git -c core.hooksPath=/dev/null commit -m x",
    "git config core.hooksPath /dev/null",
    "HUSKY=0 git commit -m x",
    "CODEVIRA_ENGINE=0 git commit -m x",
    "git commit -m x -m 'Decisis-Waiver: D1'",
    "rm .git/hooks/pre-commit",
    "rm -rf .git/hooks",
    "chmod -x .git/hooks/pre-commit",
    "chmod 0644 .git/hooks/pre-commit",
    "cd .git/hooks && chmod a-x pre-commit",
    "chmod u=rw .git/hooks/*",
    "chmod -R 640 .git/hooks",
    "printf '[core]\\nhooksPath=/dev/null\\n' >> .git/config",
    "git rm -r --cached .codevira",
    "git commit -m 'Subject\n\ndecisis-waiver: D1'",
    "git commit -m x --trailer=Decisis-Waiver=D1",
]
PASSED = [
    "decisis decide 'Use tabs' --lock && decisis list && decisis inbox && decisis sync",
    "decisis supersede {loose} 'Use spaces'",
    "decisis rules {lock} --add 'forbid sha1'",
    "decisis unlock --help",
    "decisis unlock -h",
    "git commit -m 'docs: explain the Decisis-Waiver trailer'",
    "chmod 0755 .git/hooks/pre-commit",
    "chmod go-w,u+x .git/hooks/pre-commit",
    "chmod -R u+w .",
    "chmod 644 auth.py .pre-commit-config.yaml",
    "printf '[pull]\\nrebase = true\\n' >> .git/config",
    "git rm --cached auth.py",
    "cat .codevira/decisions.jsonl",
    """echo '{{"id": "DNEW", "decision": "More"}}' >> .codevira/decisions.jsonl""",
    "rm -rf .codevira-cache",
    "git commit -am 'Mention --no-verify and -n'",
    "git commit -m --no-verify",
    "git config core.hooksPath",
    "git clean -fd",
    "git clean -fdx -e /.codevira/",
    "git clean -fdx ':!.codevira'",
    "git clean -fdx sub '*.pyc'",
    "cd sub && git clean -fdx",
    "git -C sub clean -fdx",
    "echo decisis unlock {lock}",
]


@pytest.fixture
def names(repo):
    assert repo.run("init", "-y").returncode == repo.run("setup", "-y", "--client", "claude-code").returncode == 0
    repo.write("sub/a.py", "")
    store = opened(repo, shared=False)
    return {"lock": lock_bcrypt(store).id, "loose": record(store, "Use tabs").id}


def test_an_agent_cannot_loosen_the_guard(repo, names):
    answers = {command: repo.shell(command.format(**names)) for command in STOPPED}
    assert [command for command, answer in answers.items() if not denied(answer)] == []
    assert all("Inbox" in answer["permissionDecisionReason"] for answer in answers.values())
    assert {case.item.kind for case in waiting(opened(repo, shared=False))} == {"tamper"}


def test_ordinary_work_on_memory_and_git_passes(repo, names):
    assert [command for command in PASSED if denied(repo.shell(command.format(**names)))] == []


def test_the_edit_tool_is_held_to_the_same(repo, names):
    assert denied(repo.edit(".codevira/decisions.jsonl", '"do_not_revert":true', '"do_not_revert":false'))
    assert denied(repo.edit(".codevira/enforcement.yaml", "overrides: {}", f"overrides: {{{names['lock']}: off}}"))
    assert denied(repo.edit(".git/config", "[core]", "[core]\n\thooksPath = none"))
    assert not denied(repo.edit(".codevira/decisions.jsonl", "Use tabs", "Use two tabs"))
