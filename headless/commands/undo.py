"""Finding the change that broke something, and taking changes back."""

from __future__ import annotations

import os
import re
import sys
from typing import TYPE_CHECKING

import click

from decisis.headless.commands.output import answer, from_here, here, json_option, progress, report, say
from decisis.headless.commands.person import agent_shell, confirm_person
from decisis.store.errors import Invalid
from decisis.store.ledger import PERSON, Actor
from decisis.store.project import Store
from decisis.store.words import printable

if TYPE_CHECKING:
    from decisis.insight.questions.reversal import Plan

_timeout = click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=600,
    show_default=True,
    metavar="SECONDS",
    help="A run of the test that takes longer has failed.",
)


@click.command()
@click.option("--test", required=True, metavar="COMMAND", help="Exits 0 if all is well, or 125 to skip a state.")
@_timeout
@json_option
def bisect(test: str, timeout: float, as_json: bool) -> None:
    """Find the change that broke a test, in a temporary copy.

    The command runs at the root of a copy of the project, once for each state that is tried.
    """
    from decisis.insight.questions.bisect import bisect, bisect_text

    answer(bisect(here(), test, timeout=timeout, progress=progress), bisect_text, as_json)


@click.command()
@click.argument("target", required=False)
@click.option("--event-id", "--event", "event", default="", metavar="ID", help="This event's changes.")
@click.option(
    "-f", "--file", default="", metavar="PATH", help="This file's last change; with an event or session, only it."
)
@click.option("--session", default="", metavar="ID", help="All of this session's changes.")
@click.option("--keep", multiple=True, metavar="PATH", help="Leave this file, folder or glob as it is.")
@click.option("--test", metavar="COMMAND", help="Go back only to the last state in which this passes.")
@_timeout
@click.option("-n", "--dry-run", is_flag=True, help="Only show the preview.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask. An agent is still held to the locks.")
@json_option
def undo(
    target: str | None,
    event: str,
    file: str,
    session: str,
    keep: tuple[str, ...],
    test: str | None,
    timeout: float,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> int:
    """Take back an event, a file's last change or a session.

    TARGET is an event's id, a file or a session's id. Later work is kept, and if it conflicts nothing is written. The
    undo is recorded, and `decisis undo ID` with its id takes it back in turn.
    """
    from decisis.insight.questions.reversal import plan_text
    from decisis.insight.questions.undo import apply_undo, plan_undo

    store = here()
    named = {"event": event, "file": file, "session": session} | ({_kind(store, target): target} if target else {})
    plan = plan_undo(
        store,
        event=named["event"],
        file=named["file"] and from_here(store, named["file"]),
        session=named["session"],
        keep=[from_here(store, path) for path in keep],
        test=test,
        timeout=timeout,
        progress=progress,
    )
    progress("")
    going_on, done = bool(plan.steps) and not (plan.obstacles or dry_run), None
    if not as_json or (going_on and not yes and sys.stdin.isatty()):
        click.echo(printable(plan_text(plan)), err=as_json)
    try:
        done = apply_undo(store, plan, _confirmed(store, plan, yes)) if going_on else None
    finally:
        if as_json:
            files = [{"path": step.path, "action": step.action, "diff": step.diff} for step in plan.steps]
            told = {"events": plan.events, "conflicts": plan.obstacles, "breaks": plan.breaks, "notes": plan.notes}
            report({"applied": bool(done), "event": done, "files": files, **told})
    if done and not as_json:
        say(f"\nUndone. `decisis undo {done}` puts it back.")
    if plan.obstacles:
        raise Invalid("The undo cannot be done whole, so nothing was changed; --keep PATH leaves a file out of it.")
    return 0


def _kind(store: Store, target: str) -> str:
    from decisis.store.events import Events

    path = store.relative(os.path.join(store.root, from_here(store, target)))
    with Events(store, progress) as events:
        if path is None or os.path.lexists(store.absolute(path)) or any(events.find(path=path, limit=1)):
            return "file"
        if any(events.find(session=target, limit=1)):
            return "session"
    # A session's id may start with a small e too.
    return "event" if re.fullmatch("E[0-9a-fA-F]+|e[0-9a-f]{12}", target) else "file" if "." in target else "session"


def _confirmed(store: Store, plan: Plan, yes: bool) -> Actor:
    from decisis.headless.clients.entries import weakened

    agent = _calling_agent(store)
    if not (yes or sys.stdin.isatty()):
        raise Invalid("That was a preview, and nothing was changed; add --yes to undo it.")
    if not (agent and yes):
        confirm_person("Undo it?", yes)
        return PERSON
    for step in plan.steps:
        if why := weakened(store.absolute(step.path), step.before, step.after):
            raise Invalid(f"This undo {why}, which only a person may do; ask the developer to run it.")
    return agent


def _calling_agent(store: Store) -> Actor | None:
    """Not every client marks its shell, but its hook has announced this command."""
    from decisis.store.turns import peek

    calls = [
        call for call in peek(store).get("calls", ()) if re.search(r"\bdecisis\b.*\bundo\b", call.get("command", ""))
    ]
    if calls:
        return Actor(calls[-1]["agent"], calls[-1]["session"])
    return Actor(name) if (name := agent_shell()) else None
