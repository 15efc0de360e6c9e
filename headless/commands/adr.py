"""Architecture decision records."""

import os
from typing import Any

import click

from decisis.headless.commands.change import actor_for, draft_from, draft_options, tell
from decisis.headless.commands.output import from_here, here, here_or_new, json_option, report, say, warn, yes_option
from decisis.headless.commands.person import agent_shell, confirm_person, current_actor
from decisis.store.adrs.find import all_adrs
from decisis.store.adrs.record import Adr
from decisis.store.decision import Decision
from decisis.store.errors import DecisisError, Invalid
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON, Actor
from decisis.store.project import Store
from decisis.store.words import shorten

_STATUSES = ("proposed", "accepted", "rejected", "deprecated", "superseded", "unknown")
_decision = click.option("-d", "--decision", "text", help="What was decided, in a paragraph.")


@click.group()
def adr() -> None:
    """List, write and settle architecture decision records.

    They are found wherever the project keeps them. Name one by its number, its id or its path.
    """


@adr.command("list")
@click.option("--status", type=click.Choice(_STATUSES, case_sensitive=False), help="Only those with this status.")
@json_option
def list_(status: str | None, as_json: bool) -> None:
    """List every ADR, by folder and number. It works before `decisis init` too."""
    adrs = [record for record in all_adrs(here_or_new()) if status in (None, record.status)]
    warn([warning for record in adrs for warning in record.warnings])
    if as_json:
        report([_row(record) for record in adrs])
        return
    width, folder = max((len(record.id) for record in adrs), default=0), None
    for record in adrs:
        if folder != (folder := record.path.rpartition("/")[0]):
            say(f"{folder or '.'}/", bold=True)
        successor = f"  → {record.successor}" if record.successor else ""
        say(f"  {record.id:{width}}  {_state(record):10}  {shorten(record.title, 80)}{successor}")
    if not adrs:
        say(f"No ADR is {status}." if status else 'No ADRs were found. Write one with `decisis adr create "TITLE"`.')


@adr.command()
@click.argument("name", metavar="ADR")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show an ADR: what the guard does with it, then its text."""
    from decisis.insight.adrs.changes import get_adr
    from decisis.insight.rules import in_force
    from decisis.store.index import quick_index
    from decisis.store.tree import WorkTree

    store = here_or_new()
    records = {record.path: record for record in all_adrs(store)}
    with quick_index(store) as index:
        decision = get_adr(index, _from_here(store, name))
    record, text = records[decision.source], WorkTree(store).read(decision.source) or ""
    warn(record.warnings)
    if as_json:
        more = {"decision": record.decision, "applies_to": record.applies_to, "locked": record.locked}
        report(
            {**_row(record), "id": record.id, **more, "rules": record.rules, "guard": in_force(decision), "text": text}
        )
        return
    say(f"{record.id}  {record.status}  {record.path}", bold=True)
    say(f"{in_force(decision)}\n\n{text.rstrip()}")


@adr.command()
@click.argument("title")
@_decision
@draft_options
@click.option("--consequences", default="", help="What gets easier, and what gets harder.")
@click.option("-l", "--lock", is_flag=True, help="Once it is accepted, stop edits that would undo it.")
@click.option("--dir", "folder", help="The folder, where the project has several.")
@json_option
def create(
    title: str, text: str | None, consequences: str, lock: bool, folder: str | None, as_json: bool, **options: Any
) -> None:
    """Write a proposed ADR with the next number, in the dialect of its folder.

    --file fills its Applies To section, and may be repeated.
    """
    from decisis.insight.adrs import changes

    store = here()
    draft = draft_from(store, text, lock, options)
    folder = folder and from_here(store, folder)
    new = changes.create(store, current_actor(), title, draft, consequences=consequences, folder=folder)
    _tell(store, new, "Proposed", as_json)


@adr.command()
@click.argument("name", metavar="ADR")
@yes_option
@json_option
def accept(name: str, yes: bool, as_json: bool) -> None:
    """Put an ADR in force. A draft gets its number."""
    from decisis.insight.adrs import changes

    store, actor = here(), _person(f"Accept {name}?", yes)
    name = _from_here(store, name)
    with open_index(store) as index:
        replaced = changes.predecessors(index, changes.get_adr(index, name))
    for old in replaced:
        actor_for(store, old.id, "Replace", yes)
    _tell(store, changes.accept(store, actor, name), "Accepted", as_json, [old.id for old in replaced])


@adr.command()
@click.argument("name", metavar="ADR")
@click.option("--reason", default="", help="Why, for the decision's history.")
@yes_option
@json_option
def reject(name: str, reason: str, yes: bool, as_json: bool) -> None:
    """Turn a proposed ADR down. Its file stays, as a record."""
    from decisis.insight.adrs import changes

    store = here()
    _tell(
        store,
        changes.reject(store, _person(f"Reject {name}?", yes), _from_here(store, name), reason),
        "Rejected",
        as_json,
    )


@adr.command()
@click.argument("name", metavar="ADR")
@click.argument("successor")
@_decision
@draft_options
@click.option("--lock/--no-lock", default=None, help="The default is to keep the lock as it was.")
@click.option("--reason", default="", help="What has changed.")
@yes_option
@json_option
def supersede(
    name: str,
    successor: str,
    text: str | None,
    lock: bool | None,
    reason: str,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Replace an ADR, and list the notes that still cite it.

    SUCCESSOR is another ADR, or the title of a new one, which keeps the paths and lock unless you give others.
    """
    from decisis.insight import decisions
    from decisis.insight.adrs import changes

    store = here()
    with open_index(store) as index:
        old = changes.get_adr(index, _from_here(store, name))
    draft, written = draft_from(store, text, lock, options), _existing(store, successor)
    if written and draft != decisions.Draft():
        raise Invalid(f"{written} is written already; leave the options out, and change it with `decisis amend`.")
    actor = actor_for(store, old.id, "Replace", yes)
    if written:
        new = changes.supersede_with(
            store, actor if old.binding else _person(f"Replace {old.id}?", yes), old.id, written, reason
        )
    else:
        draft.text = text or successor
        outcome = decisions.supersede(store, actor, old.id, draft, reason, title=successor)
        if outcome.request:
            tell(outcome, "", as_json)
        new = outcome.decision
    _tell(store, new, "Accepted" if new.active else "Proposed", as_json, [old.id] * new.active)


@adr.command()
@click.argument("name", metavar="ID")
@click.option("--title", default="", help="The default is the decision's first sentence.")
@yes_option
@json_option
def promote(name: str, title: str, yes: bool, as_json: bool) -> None:
    """Move a decision from the log to an accepted ADR, with its scope, lock and rules."""
    from decisis.insight.adrs import changes

    store = here()
    new = changes.promote(store, _person(f"Promote {name}?", yes), name, title)
    _tell(store, new, "Accepted", as_json, [new.supersedes])


@adr.command()
@click.argument("name", metavar="ADR")
@json_option
def renumber(name: str, as_json: bool) -> None:
    """Give an ADR the next free number, as when two branches took the same one."""
    from decisis.insight.adrs import numbers

    store = here()
    path = numbers.renumber(store, _from_here(store, name), current_actor())
    with open_index(store) as index:
        _tell(store, index.get(path), "Renumbered as", as_json)


def _from_here(store: Store, name: str) -> str:
    return (os.path.isfile(name) and store.relative(os.path.abspath(name))) or name


def _person(question: str, yes: bool) -> Actor:
    """Settling a proposal loosens nothing, so only an agent's shell is asked who is there."""
    if agent_shell():
        confirm_person(question, yes)
    return PERSON


def _existing(store: Store, typed: str) -> str | None:
    """The ADR that a successor names. Words are a title, but a mistyped number must not become one."""
    from decisis.insight.adrs.changes import get_adr

    name = _from_here(store, typed)
    meant = name.isdigit() or name.lower().endswith((".md", ".rst", ".adoc")) or name.upper().startswith("ADR-")
    if " " in name and not os.path.isfile(typed):
        return None
    with open_index(store) as index:
        try:
            return get_adr(index, name).id if meant or "-" in name else None
        except DecisisError:
            if meant:
                raise
    return None


def _state(record: Adr) -> str:
    if record.locked and record.in_force:
        return "locked"
    return "no status" if record.status == "unknown" and record.in_force else record.status


def _row(record: Adr) -> dict[str, object]:
    return {key: getattr(record, key) for key in ("path", "number", "title", "status", "superseded_by")}


def _tell(store: Store, decision: Decision, verb: str, as_json: bool, replaced: list[str] | None = None) -> None:
    from decisis.insight.adrs.citations import stale_citations
    from decisis.insight.rules import cautions, in_force

    record = next(record for record in all_adrs(store) if record.path == decision.source)
    stale = [citation for citation in stale_citations(store) if citation.adr in replaced] if replaced else []
    warnings = record.warnings + cautions(store, decision)
    if as_json:
        more = {"supersedes": replaced or [], "stale_citations": [citation._asdict() for citation in stale]}
        report({**_row(record), "id": record.id, **more, "guard": in_force(decision), "warnings": warnings})
        return
    say(f"{verb} {record.id}{' in place of ' + ', '.join(replaced) if replaced else ''}: {record.path}", bold=True)
    if record.status == "proposed":
        say(f"It binds once a person runs `decisis adr accept {record.id}`.")
    elif decision.active:
        say(in_force(decision))
    for citation in stale:
        say(citation.message)
    warn(warnings)
