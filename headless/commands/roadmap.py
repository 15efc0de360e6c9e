"""The roadmap."""

from typing import Any, TextIO

import click

from decisis.headless.commands.output import here, json_option, report, say, warn, whole
from decisis.headless.commands.person import current_actor
from decisis.insight import roadmap as phases
from decisis.store.errors import Invalid, NotFound
from decisis.store.roadmap import PLACES, Phase, read_roadmap
from decisis.store.words import shorten

_number = click.argument("number")
_priority = click.option(
    "--priority", type=click.Choice(phases.PRIORITIES, case_sensitive=False), help="How much it matters."
)
_description = click.option("--description", help="What it delivers.")
_effort = click.option("--effort", help="Its size, in your own words.")


@click.group(invoke_without_command=True)
@json_option
def roadmap(as_json: bool) -> None:
    """Show the phases of the work, or change them."""
    if click.get_current_context().invoked_subcommand is None:
        click.get_current_context().invoke(show, as_json=as_json)


@roadmap.command()
@click.argument("number", required=False)
@json_option
def show(number: str | None, as_json: bool) -> None:
    """Show every phase, or all about one."""
    found = read_roadmap(here())
    if found.problems and not found.phases:
        raise Invalid(found.problems[0])
    warn(found.problems)
    if number:
        if (phase := found.find(number)) is None:
            raise NotFound(f"The roadmap has no phase {number}; `decisis roadmap` lists them.")
        _tell(phase, as_json, in_full=True)
    elif as_json:
        report({place: [phase.fields for phase in found.within(place)] for place in PLACES})
    elif not found.phases:
        say('The roadmap is empty; `decisis roadmap add "NAME"` starts it.')
    for place in ("current", "upcoming", "deferred", "completed") if not (number or as_json) else ():
        if found.within(place):
            say(place.title(), bold=True)
            say("\n".join(line for phase in found.within(place) for line in _lines(phase)))


@roadmap.command()
@click.argument("name")
@click.option("--number", help="The default is the next whole number.")
@_description
@_priority
@click.option("--after", "depends_on", multiple=True, metavar="NUMBER", help="A phase that must be done first.")
@click.option("-f", "--file", "files", multiple=True, metavar="PATH", help="A file that it touches; may be repeated.")
@_effort
@json_option
def add(name: str, number: str | None, as_json: bool, **facts: Any) -> None:
    """Queue a phase."""
    _tell(phases.add_phase(here(), current_actor(), number, name, **{k: v or None for k, v in facts.items()}), as_json)


@roadmap.command()
@_number
@click.option("--name", help="Its new name.")
@click.option("--number", "new_number", help="Its new number. What depends on it follows.")
@_description
@_priority
@_effort
@json_option
def edit(number: str, as_json: bool, **changes: Any) -> None:
    """Change a phase's name, number, description, priority or effort."""
    _tell(phases.edit_phase(here(), current_actor(), number, **changes), as_json)


@roadmap.command()
@_number
@json_option
def start(number: str, as_json: bool) -> None:
    """Make a phase the current one."""
    _tell(phases.start_phase(here(), current_actor(), number), as_json)


@roadmap.command()
@click.argument("status")
@click.option("--blocker", help="What a blocked phase waits for.")
@json_option
def status(as_json: bool, **changes: Any) -> None:
    """Mark the current phase pending, in_progress or blocked."""
    _tell(phases.edit_phase(here(), current_actor(), None, **changes), as_json)


@roadmap.command("next")
@click.argument("action")
@json_option
def next_action(action: str, as_json: bool) -> None:
    """Say what should be done next."""
    _tell(phases.edit_phase(here(), current_actor(), None, next_action=action), as_json)


@roadmap.command()
@_number
@click.option("--reason", required=True, help="Why it waits.")
@json_option
def defer(number: str, reason: str, as_json: bool) -> None:
    """Put a phase off."""
    _tell(phases.defer_phase(here(), current_actor(), number, reason), as_json)


@roadmap.command()
@_number
@click.option("--position", type=click.IntRange(1), help="From 1. The default is last.")
@json_option
def queue(number: str, position: int | None, as_json: bool) -> None:
    """Put a phase among the upcoming ones, or move it there."""
    _tell(phases.queue_phase(here(), current_actor(), number, position), as_json)


@roadmap.command()
@_number
@click.option("--decision", "key_decisions", multiple=True, help="A key decision, by id or in words; may be repeated.")
@click.option("--tests", default="", help="How it was tested. A passing run that a hook saw is added by itself.")
@click.option("--git-ref", default="", metavar="REF", help="The commit or tag that finished it.")
@click.option("--date", "completed_at", default="", help="The default is today.")
@click.option("--backfill", is_flag=True, help="It was finished before it was listed.")
@json_option
def complete(number: str, as_json: bool, **facts: Any) -> None:
    """Finish a phase, and move on to the next."""
    phase = phases.complete_phase(here(), current_actor(), number, **facts)
    _tell(phase, as_json)
    if not (phase.tests or phase.imported):
        warn([f"No test has passed since the last change; `decisis roadmap tested {phase.number} TEXT` adds evidence."])


@roadmap.command()
@_number
@click.argument("evidence")
@json_option
def tested(number: str, evidence: str, as_json: bool) -> None:
    """Say how a finished phase was tested."""
    actor = current_actor()
    _tell(phases.edit_phase(here(), actor, number, tests=phases.stated(actor, evidence)), as_json)


@roadmap.command()
@_number
@json_option
def remove(number: str, as_json: bool) -> None:
    """Delete a phase. The ledger keeps what it said."""
    phases.remove_phase(here(), current_actor(), number)
    report({"removed": number}) if as_json else say(f"Removed phase {number}.")


@roadmap.command("import")
@click.argument("source", type=click.File(encoding="utf-8-sig", errors="replace"))
@json_option
def import_(source: TextIO, as_json: bool) -> int:
    """Add the phases in a YAML or JSON list. Each has number, name and status; no status means done."""
    from decisis.store.roadmap_file import parse_list

    added, known, errors = phases.import_phases(here(), current_actor(), parse_list(whole(source), source.name))
    warn(errors)
    counts = {"imported": added, "skipped_existing": known, "errors": errors}
    report(counts) if as_json else say(f"Added {added} phases; {known} were there already.")
    return int(bool(errors))


def _tell(phase: Phase, as_json: bool, *, in_full: bool = False) -> None:
    if as_json:
        report({"location": phase.place, "phase": phase.fields})
        return
    say(f"{phase.title} ({phase.place})", bold=True)
    keys = [key for key in phase.fields if key not in ("phase", "number", "name", "goal") and phase.texts(key)]
    facts = [f"  {key.replace('_', ' ')}: {'; '.join(phase.texts(key))}" for key in keys]
    for line in facts if in_full else _lines(phase)[1:]:
        say(line)


def _lines(phase: Phase) -> list[str]:
    note = {"current": phase.status.replace("_", " "), "upcoming": phase.text("priority")}.get(phase.place)
    note = note or phase.text("completed" if phase.place == "completed" else "reason")
    facts = {"Blocker": phase.blocker, "Next": phase.next_action} if phase.place == "current" else {}
    head = f"  {phase.number:>3}  {shorten(phase.name, 80)}" + (f"  ({shorten(note, 60)})" if note else "")
    return [head, *(f"       {label}: {text}" for label, text in facts.items() if text)]
