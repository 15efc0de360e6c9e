"""What the commands share: their common options, and printing stored text as text."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TextIO

import click

from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.files import MAX_FILE_BYTES
from decisis.store.project import Store, find_checkout, find_store, require_store
from decisis.store.readable import readable
from decisis.store.words import printable, shorten


def _or_the_groups(context: click.Context, _: click.Parameter, given: bool) -> bool:
    return given or bool(context.parent and context.parent.params.get("as_json"))


json_option = click.option("--json", "as_json", is_flag=True, callback=_or_the_groups, help="Report in JSON.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Confirm in advance. It has no effect in an agent's shell.")


def here() -> Store:
    return readable(require_store(os.getcwd()))


def here_or_new() -> Store:
    """The project around the working folder, or the one that `init` would make there."""
    folder = os.path.realpath(os.getcwd())
    return readable(found) if (found := find_store(folder)) else Store(find_checkout(folder) or folder)


def whole(source: TextIO) -> str:
    """All of a file that a command was given. A part of one could be taken for the whole."""
    if len(text := source.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
        raise Invalid(f"{source.name} has over {MAX_FILE_BYTES:,} characters, the most that decisis reads; split it.")
    return text


def from_here(store: Store, path: str) -> str:
    """A relative path starts at the working folder, unless only the project's root has it."""
    fixed = scope.fixed_part(path.replace("\\", "/"))
    at_root = os.path.lexists(store.absolute(fixed)) and not os.path.lexists(fixed or ".")
    return path if at_root else os.path.join(os.getcwd(), path.replace("\\", "/"))


def say(text: str, *, bold: bool = False) -> None:
    click.secho(printable(text), bold=bold or None)


def warn(problems: list[str]) -> None:
    for problem in problems[:10]:
        click.echo(f"warning: {printable(problem)}", err=True)


def report(data: object) -> None:
    click.echo(json.dumps(data, indent=2))


def answer(found: Any, as_text: Callable[[Any], str], as_json: bool) -> None:
    """End the progress line, and print a dataclass."""
    progress("")
    if as_json:
        report(asdict(found))
    else:
        say(as_text(found))


def progress(text: str) -> None:
    """One line that rewrites itself; "" clears it."""
    if sys.stderr.isatty():
        # A line that wraps could not be cleared.
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        click.echo(f"\r\x1b[K{printable(shorten(text, max(width - 1, 2)))}", err=True, nl=False)


def as_data(decision: Decision) -> dict[str, object]:
    return {**decision.public(), "status": decision.status, "do_not_revert": decision.locked, "paths": decision.paths}


def state(decision: Decision) -> str:
    return "locked" if decision.binding else decision.status


def row(decision: Decision) -> str:
    return f"{decision.id}  {state(decision):10}  {shorten(decision.text, 100)}  ({decision.where})"
