"""The documents that agents pass between them."""

from typing import TextIO

import click

from decisis.headless.commands.output import here, json_option, report, say, whole
from decisis.headless.commands.person import current_actor
from decisis.insight.coordination import parse_object, read_document, write_document


@click.group()
def document() -> None:
    """Read or write the ACTION_PLAN and AUDIT_REPORT that agents share."""


@document.command()
@click.argument("name")
@json_option
def read(name: str, as_json: bool) -> None:
    """Print one, always as JSON."""
    report(read_document(here(), name))


@document.command()
@click.argument("name")
@click.argument("source", type=click.File(encoding="utf-8-sig", errors="replace"), default="-")
@json_option
def write(name: str, source: TextIO, as_json: bool) -> None:
    """Change the keys in a JSON file, or in stdin. Its "version" must be the one that you read."""
    new = write_document(here(), current_actor(), name, parse_object(whole(source), source.name))
    report(new) if as_json else say(f"{new['tipo']} is at version {new['version']} ({new['estado']}).")
