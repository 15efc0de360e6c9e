"""Where an agent's work stands."""

import click

from decisis.headless.commands.output import answer, here, json_option, progress

_session = click.argument("session", required=False)


@click.command()
@_session
@json_option
def revive(session: str | None, as_json: bool) -> None:
    """Say where the work stood, after a crash or a change of agent.

    Without SESSION, it is the last one in which an agent worked.
    """
    from decisis.insight.questions.revive import revive, revive_text
    from decisis.insight.standing import next_steps

    store = here()
    answer(revive(store, session, next_steps=next_steps(store), progress=progress), revive_text, as_json)


@click.command()
@_session
@click.option("--strict", is_flag=True, help="Exit 1 if code changed and is not verified.")
@json_option
def verify(session: str | None, strict: bool, as_json: bool) -> int:
    """Check "done": what really changed, and whether tests passed after.

    Without SESSION, it is the last one in which an agent worked.
    """
    from decisis.insight.questions.verify import verify, verify_text

    found = verify(here(), session, progress)
    answer(found, verify_text, as_json)
    return int(strict and not found.settled)
