"""Looking decisions up."""

from itertools import islice

import click

from decisis.headless.commands.output import (
    as_data,
    from_here,
    here,
    json_option,
    progress,
    report,
    row,
    say,
    state,
    warn,
)
from decisis.store import scope
from decisis.store.indexer import open_index
from decisis.store.listing import listing
from decisis.store.search import search as find

_retired = click.option("-a", "--all", "retired", is_flag=True, help="Include retired decisions and proposed ADRs.")


@click.command("list")
@_retired
@click.option("--locked", is_flag=True, help="Only locks.")
@click.option("-t", "--tag", "tags", multiple=True, help="Only those with this tag.")
@click.option("-f", "--file", "path", help="Only those on this file, folder or glob.")
@click.option("-n", "--limit", type=click.IntRange(1), help="At most so many.")
@json_option
def list_(
    retired: bool, locked: bool, tags: tuple[str, ...], path: str | None, limit: int | None, as_json: bool
) -> None:
    """List decisions, newest first."""
    store = here()
    if path and not (scope.is_glob(path) and "/" not in path):  # a bare glob means such files anywhere
        path = from_here(store, path)
    with open_index(store, progress) as index:
        found = list(islice(listing(index, retired=retired, locked=locked, tags=tags, path=path), limit))
        warn(index.problems)
    if as_json:
        report([as_data(decision) for decision in found])
    elif not found and (locked or tags or path):
        say("Nothing matched. `decisis list` shows every active decision.")
    else:
        say("\n".join(map(row, found)) or 'No decisions here. Record one with `decisis decide "TEXT"`.')


@click.command()
@click.argument("name", metavar="ID")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a decision with its rules and history.

    Any unique start of an id will do, here and elsewhere.
    """
    from decisis.insight.history import history
    from decisis.insight.rules import in_force

    store = here()
    with open_index(store, progress) as index:
        decision = index.get(name)
    entries = history(store, decision)
    if as_json:
        report({**as_data(decision), "guard": in_force(decision), "history": [entry._asdict() for entry in entries]})
        return
    say(f"{decision.id}  {state(decision)}", bold=True)
    say(decision.text + "\n")
    for label, text in (
        ("File", decision.source),
        ("Why", decision.context),
        ("Scope", decision.where),
        ("Tags", ", ".join(decision.tags)),
        ("Rejected", "; ".join(decision.alternatives)),
        ("Revisit if", decision.revisit_if),
        ("Rules", "\n".join(decision.rules or ())),
        ("Guard", in_force(decision)),
        ("History", "\n".join(f"{e.when[:10]} {e.who} {e.what}{f': {e.note}' if e.note else ''}" for e in entries)),
    ):
        if text:
            say(f"{label:11}" + text.replace("\n", "\n" + " " * 11))


@click.command()
@click.argument("words", nargs=-1, required=True)
@_retired
@click.option("-n", "--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="At most so many.")
@json_option
def search(words: tuple[str, ...], retired: bool, limit: int, as_json: bool) -> None:
    """Search decisions. A typo is forgiven."""
    with open_index(here(), progress) as index:
        hits = find(index, " ".join(words), limit, retired=retired)
        warn(index.problems)
    if as_json:
        report([{**as_data(hit.decision), "score": hit.score, "matched": hit.matched} for hit in hits])
    else:
        lines = [f"{row(hit.decision)}  matched: {', '.join(hit.matched)}" for hit in hits]
        say("\n".join(lines) or "Nothing matched. Try other words, or `decisis list`.")
