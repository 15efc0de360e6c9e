"""The program's commands, run in the test's own process, for tests that need very many."""

import contextlib
import json

from click.testing import CliRunner

from decisis.headless.commands.group import root as program
from decisis.store.errors import DecisisError


def run(folder, *words, stdin=None, env=None):
    """The result's `exception` is an expected error or a usage error, if any. A bug is raised."""
    with contextlib.chdir(folder):
        done = CliRunner().invoke(program, [str(word) for word in words], input=stdin, env=env)
    if done.exception and not isinstance(done.exception, DecisisError | SystemExit):
        raise done.exception
    return done


def ok(folder, *words, **options):
    done = run(folder, *words, **options)
    assert done.exit_code == 0, (words, done.exception, done.output)
    return json.loads(done.stdout) if "--json" in words else done.stdout
