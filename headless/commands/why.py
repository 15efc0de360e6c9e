"""Where a line came from, and what hangs on an event."""

import click

from decisis.headless.commands.output import answer, from_here, here, json_option, progress

_place = click.argument("place", nargs=-1, required=True, metavar="FILE:LINE")


@click.command()
@_place
@json_option
def why(place: tuple[str, ...], as_json: bool) -> None:
    """Say who wrote a line, for which prompt and decision.

    The line is followed through later edits, moves, reformatting, renames and rebases. Where the ledger does not have
    it, the answer is git blame's, and says so.
    """
    from decisis.insight.questions.why import why, why_text

    store, (path, line) = here(), _file_and_line(place)
    answer(why(store, from_here(store, path), line, progress), why_text, as_json)


@click.command()
@_place
@json_option
def trace(place: tuple[str, ...], as_json: bool) -> None:
    """Show the chain of causes behind a line."""
    from decisis.insight.questions.trace import trace, trace_text

    store, (path, line) = here(), _file_and_line(place)
    answer(trace(store, from_here(store, path), line, progress), trace_text, as_json)


@click.command()
@click.argument("event", required=False)
@click.option("--event-id", metavar="ID", help="The event, in place of the argument.")
@json_option
def impact(event: str | None, event_id: str | None, as_json: bool) -> None:
    """Show what reverting an event would disturb.

    The event is a change, or a prompt, tool call or command that made some.
    """
    from decisis.insight.questions.impact import impact, impact_text

    if bool(event) == bool(event_id):
        raise click.UsageError("Give one event's id, as in `decisis impact --event-id E1a2b3c`")
    answer(impact(here(), event or event_id or "", progress), impact_text, as_json)


def _file_and_line(place: tuple[str, ...]) -> tuple[str, int]:
    """`FILE LINE`, `FILE:LINE`, and the `FILE:LINE:COLUMN` and `FILE#L12` that editors and code hosts copy."""
    import re

    found = re.fullmatch(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?:?", ":".join(place)) if len(place) <= 2 else None
    if found is None:
        raise click.UsageError("Give a file and a line number, as in src/auth.py:12")
    return found[1], int(found[2])
