"""How the agents' work has lasted."""

import click

from decisis.headless.commands.output import answer, here, json_option, progress


@click.command()
@json_option
def audit(as_json: bool) -> None:
    """Show how much of each agent's code survives in git."""
    from decisis.insight.questions.audit import audit, audit_text

    answer(audit(here(), progress), audit_text, as_json)


@click.command()
@click.argument("session", required=False)
@click.option("--session", "named", metavar="ID", help="The session, in place of the argument.")
@json_option
def score(session: str | None, named: str | None, as_json: bool) -> None:
    """Rate the work from 0 to 100, by churn, waste and survival.

    Without SESSION, it covers the project's latest changes.
    """
    from decisis.insight.questions.score import score, score_text

    answer(score(here(), session or named, progress), score_text, as_json)
