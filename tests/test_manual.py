"""The README and docs/: their commands run, and what they name exists."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest
from markdown_it import MarkdownIt

from decisis.headless.commands.group import root
from support.repo import BCRYPT, MD5, Repo, denied
from support.terminal import read_until, running

ROOT = Path(__file__).parents[1]
README, QUICK_START = ROOT / "README.md", ROOT / "docs/quickstart.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def steps(page):
    """Each command in the page's shell blocks, with the lines that it is said to print."""
    found = []
    for token in tokens(page):
        for line in token.content.replace("\\\n", "").splitlines() if token.info in ("sh", "console") else ():
            if token.info == "sh" or line.startswith("$ "):
                found.append((line.removeprefix("$ "), []))
            else:
                found[-1][1].append(line)
    return found


def without_ids(text):
    return re.sub(r"\bD[0-9A-Z]{9}\b", "ID", text)


def follow(repo, commands, app_shows):
    for command, said in commands:
        words = shlex.split(command, comments=True)
        if words in (["decisis"], ["decisis", "triage"]):
            with running(repo, *words[1:]) as terminal:
                read_until(terminal, app_shows)
            continue
        done = subprocess.run(command, shell=True, cwd=repo.root, input="", capture_output=True, text=True)
        output = without_ids(done.stdout + done.stderr)
        assert done.returncode == any("violation" in line for line in said), (command, output)
        assert without_ids("\n".join(said)) in output


@pytest.fixture
def project(tmp_path, home, monkeypatch):
    """The quick start's example, on a machine whose only agent is Claude Code."""
    (home / ".claude").mkdir()
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"].split(os.pathsep)[0], os.defpath]))
    code = next(token.content for token in tokens(QUICK_START) if token.info == "python")
    return Repo(tmp_path / "shop", {"auth.py": code})


def test_the_readmes_commands_lead_to_a_stopped_edit(project):
    follow(project, [step for step in steps(README) if step[0].startswith("decisis")], "Use bcrypt")
    assert denied(project.edit("auth.py", BCRYPT, MD5))


def test_the_readmes_other_commands_are_those_that_ci_runs():
    """`make test` cannot run inside itself, and the install tests cover the rest."""
    others = {" ".join(shlex.split(line, comments=True)) for line, _ in steps(README) if not line.startswith("decisis")}
    assert others == {"make demo", "make test", "pipx install ."}
    recipes = subprocess.run(["make", "-n", "demo", "test"], cwd=ROOT, capture_output=True, text=True, check=True)
    assert "decisis demo" in recipes.stdout and "pytest" in recipes.stdout


def test_the_quick_start_prints_what_it_says(project):
    follow(project, steps(QUICK_START), "Uphold")
    assert [item["kind"] for item in project.json("inbox")] == ["block"]


def mistake(words):
    """The first word that names no command or option."""
    context, options = click.Context(root), {"-h", "--help"}
    rest = list(words)
    while rest and isinstance(context.command, click.Group) and re.fullmatch("[a-z][a-z-]*", rest[0]):
        if (command := context.command.get_command(context, rest[0])) is None:
            return rest[0]
        context, rest = click.Context(command, context), rest[1:]
    group = context.command
    for command in [group, *(group.commands.values() if isinstance(group, click.Group) else ())]:
        options |= {name for param in command.params for name in (*param.opts, *param.secondary_opts)}
    rest = rest[: rest.index("--")] if "--" in rest else rest
    return next((word for word in rest if re.fullmatch("--?[a-z][a-z-]*", word) and word not in options), None)


@each_page
def test_every_command_and_option_that_a_page_names_exists(page):
    lines = [token.content for token in tokens(page) if token.type == "code_inline"] + [s[0] for s in steps(page)]
    for line in lines:
        if line.startswith("decisis ") and not line.startswith("decisis COMMAND"):
            words = shlex.split(re.sub(r"[\[\]]| \| .*", "", line), comments=True)[1:]
            assert mistake(words) is None, line


def test_a_wrong_command_or_option_is_noticed():
    assert [mistake(w.split()) for w in ("fence ad", "lock ID --hard", "fence add X --why")] == ["ad", "--hard", None]


def links(page):
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    for path, _, anchor in (target.partition("#") for target in targets if target and "://" not in target):
        yield ((page.parent / path).resolve() if path else page), anchor


def anchors(page):
    found = tokens(page)
    titles = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_every_link_leads_somewhere(page):
    assert [f"{to.name}#{a}" for to, a in links(page) if not to.exists() or (a and a not in anchors(to))] == []


def test_the_readme_links_every_page():
    assert set(PAGES[1:]) <= {page for page, _ in links(README)}
