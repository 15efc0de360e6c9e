import os
import re
import shlex
from pathlib import Path

import click
import pytest

from decisis.headless.commands.examples import EXAMPLES
from decisis.headless.commands.group import ALIASES, FIRST_STEPS, SECTIONS, names_in, root
from decisis.headless.commands.suggest import wrong_usage
from decisis.tui.panes import TABS
from support.memory import lock_bcrypt

MANUAL = Path(__file__).parents[3] / "docs" / "commands.md"


def walk(context):
    for name in context.command.list_commands(context) if isinstance(context.command, click.Group) else ():
        if not (command := context.command.get_command(context, name)).hidden:
            yield (inner := click.Context(command, context, name))
            yield from walk(inner)


def parse(words):
    """As far as the program goes before it runs anything."""
    context = root.make_context("decisis", [])
    while words and isinstance(context.command, click.Group):
        name, command, rest = context.command.resolve_command(context, words)
        context = command.make_context(name, list(rest), context)
        words = [*context._protected_args, *context.args]
    return context


@pytest.fixture(scope="module")
def contexts():
    return list(walk(root.make_context("decisis", [])))


def test_the_first_page_is_short_and_names_every_command(repo):
    shown = repo.run("--help", env={"COLUMNS": "80"}).stdout
    assert len(shown.splitlines()) <= 42 and max(map(len, shown.splitlines())) <= 80
    assert {name for title in SECTIONS for name in names_in(title)} <= set(shown.split())
    assert [title for title in SECTIONS if title in TABS] == list(TABS)


def test_help_explains_all_commands_or_one(repo):
    shown = repo.run("help").stdout
    assert all(f"\n  {name} " in shown for title in SECTIONS for name in names_in(title)) and "..." not in shown
    assert repo.run("help", "fence", "add").stdout == repo.run("fence", "add", "-h").stdout != ""
    assert "\nCommands:\n  add " in repo.run("fence").stderr
    assert "Examples:" in repo.run("hook", "-h").stdout


def test_every_command_has_an_example_and_every_option_a_line(contexts):
    assert [c.command_path for c in contexts if f"Examples:\n  {c.command_path}" not in c.get_help()] == []
    options = ((c.command_path, p) for c in contexts for p in c.command.params if isinstance(p, click.Option))
    assert [(path, option.opts) for path, option in options if not (option.help or option.hidden)] == []


def test_every_example_parses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("phases.yaml", "plan.json"):
        (tmp_path / name).touch()
    for line in (*EXAMPLES, *FIRST_STEPS):
        with parse(shlex.split(line)) as context:
            assert f"decisis {line} ".startswith(f"{context.command_path} ")


def test_the_manual_has_every_command_and_no_other(contexts):
    paths = {context.command_path.removeprefix("decisis "): context.command for context in contexts}
    rows = [line.split(" | ")[0] for line in MANUAL.read_text().splitlines() if line.startswith("| `decisis ")]
    told = {words.strip() for row in rows for words in re.findall(r"`decisis ([a-z][a-z -]*?)(?=`| [^a-z])", row)}
    runnable = {path for path, command in paths.items() if getattr(command, "invoke_without_command", True)}
    assert told - set(ALIASES) == runnable


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lsit", "`decisis list`"),
        ("LIST", "`decisis list`"),
        ("superceed D1 x", "`decisis supersede`"),
        ("dash", "`decisis dashboard`"),
        ("timelin", "`decisis timeline`"),
        ("status", "`decisis inbox` or `decisis doctor` or `decisis revive`"),
        ("uphold E1", "`decisis inbox uphold`"),
        ("fence create a.py", "`decisis fence add`"),
        ("fences unlock a.py", "`decisis fence unlock`"),
        ("inbox alow E1", "`decisis inbox allow`"),
        ("inbox list", "`decisis inbox`"),
        ("list --lockd", "`--locked`"),
        ("query --path a.py", "`--file`"),
        ("memory sesions", "`sessions`"),
    ],
)
def test_did_you_mean(typed, meant):
    with pytest.raises(click.UsageError) as wrong:
        parse(typed.split())
    assert wrong_usage(wrong.value).endswith(f". Did you mean {meant}?")


def test_what_is_suggested_by_meaning_exists():
    from decisis.headless.commands.suggest import _MEANT

    for words, found in _MEANT.items():
        assert not set(words.split()) & {*root.list_commands(None), *ALIASES}
        for meant in set(found.split(", ")) - {"--version"}:
            try:
                parse(meant.split())
            except click.MissingParameter:
                assert root.get_command(click.Context(root), meant.split()[0])


def test_a_word_like_nothing_gets_no_guess(repo):
    done = repo.run("xyzzy")
    assert (done.returncode, done.stderr) == (2, "decisis: No such command 'xyzzy'; see `decisis --help`.\n")


def test_each_pane_is_a_command_too(repo, store):
    lock_bcrypt(store)
    repo.json("fence", "add", "auth.py:MAX_NAME", "--why", "The column is that wide")
    repo.json("lesson", "add", "Migrate first", "--always")
    repo.json("context", "add", "Login", "--purpose", "Passwords", "--start", "auth.py")
    assert repo.json("decisions") == repo.json("decisions", "list") == repo.json("list") != []
    assert repo.json("fences") == repo.json("fence", "list") != []
    assert repo.json("timeline") == repo.json("replay") != []
    assert [(note["kind"], note["text"]) for note in repo.json("notes")] == [
        ("cards", "Login"),
        ("lessons", "Migrate first"),
    ]
    assert "None; " in repo.run("notes", "conventions").stdout
    assert os.path.exists(repo.root / repo.json("notes", "cards")[0]["path"])
