"""Writing the memory out for another machine, and the ledger for other tools and for people."""

import os
import sys
from dataclasses import asdict
from typing import Any

import click

from decisis.headless.commands.browse import filter_options, query_of
from decisis.headless.commands.output import here, progress, report, say, warn
from decisis.store.words import counted

_BY_SUFFIX = {".html": "html", ".htm": "html", ".jsonl": "agent-trace", ".zip": "memory"}
_HINT = "That is the history alone. `decisis export memory.zip` writes the whole memory, for `decisis import`."


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False))
@click.option(
    "--format",
    "form",
    type=click.Choice(["memory", "json", "otel", "agent-trace", "html"], case_sensitive=False),
    help="The default is memory for FILE. With -o it follows the name, and is otherwise json.",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Write to this file, not to stdout.")
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
@click.option("--json", "as_json", is_flag=True, help="With FILE, report in JSON. Otherwise the same as --format json.")
@click.option("--chain", default="", metavar="NAME", help="The history of a pulled or imported chain.")
@filter_options
def export(file: str | None, form: str | None, output: str | None, force: bool, as_json: bool, **filters: Any) -> None:
    """Export the whole memory to FILE, or the history in another format.

    FILE is a zip archive, which `decisis import FILE` reads on another machine. Without it, the history is written as
    JSON, OpenTelemetry, Agent Trace or an HTML audit report.
    """
    if file and output:
        raise click.UsageError("Give FILE or --output, not both.")
    output = None if (file or output) == "-" else file or output
    named = _BY_SUFFIX.get(os.path.splitext(output or "")[1].lower())
    if file:
        form = form or ("html" if named == "html" else "memory")
    elif not form and (named == "memory" or not as_json):
        form = named
    if form != "memory":
        _export_history(form or "json", output, force, **filters)
        if not (form or as_json or any(filters.values())):
            click.echo(_HINT, err=True)
    elif not output or any(filters.values()):
        raise click.UsageError("The memory goes whole into a file: run `decisis export memory.zip`, with no filter.")
    else:
        _export_memory(output, force, as_json)


def _export_memory(path: str, force: bool, as_json: bool) -> None:
    from decisis.insight.archive.packing import export_memory

    done = export_memory(here(), path, progress, overwrite=force)
    progress("")
    warn(done.warnings)
    if as_json:
        report(asdict(done))
        return
    counts = (counted(done.decisions, "decision"), counted(len(done.files), "file"), counted(done.ledgers, "ledger"))
    say(f"Wrote {path}: {', '.join(counts)}. It holds prompts and code; `decisis import FILE` reads it.")


def _export_history(form: str, output: str | None, force: bool, chain: str, **filters: Any) -> None:
    from decisis.insight.browse.export import export_to, pieces
    from decisis.insight.sharing.finding import ledgers_for

    store = ledgers_for(here(), chain)[0]
    text = pieces(store, form, query_of(store, **filters), progress)
    if output:
        export_to(output, text, overwrite=force)
        progress("")
        say(f"Wrote {output}.")
    else:
        sys.stdout.buffer.writelines(piece.encode("utf-8", "replace") for piece in text)
        progress("")
