"""Keeping a project's memory in step, and the demo."""

import tempfile
from dataclasses import asdict

import click

from decisis.headless.commands.group import has_terminal, open_app
from decisis.headless.commands.output import here, json_option, progress, report, say, warn
from decisis.insight import sync as syncing
from decisis.store.create import restore_log


@click.command()
@click.option("--restore", is_flag=True, help="First append the decisions that the ledger holds and the log lacks.")
@json_option
def sync(restore: bool, as_json: bool) -> None:
    """Bring what is derived in step with the log and with git.

    After a merge it settles the conflicts in the logs, the roadmap, the notes and the AGENTS.md block.

    It stores the rules of locks written by hand or by Codevira, learns new fixes, marks each decision kept, modified
    or reverted, refreshes the code graph, and rewrites the AGENTS.md block, digest.jsonl and manifest.yaml.
    """
    store = here()
    restored = restore_log(store) if restore else 0
    synced = syncing.sync(store, progress)
    progress("")
    if as_json:
        report({**asdict(synced), "restored": restored})
    else:
        warn(synced.problems)
        if restore:
            say(f"Decisions restored from the ledger: {restored}.")
        say(synced.summary)


@click.command()
def demo() -> None:
    """See decisis stop an agent, in a throwaway repository."""
    from decisis.headless.demo import play

    with tempfile.TemporaryDirectory(prefix="decisis-demo-", ignore_cleanup_errors=True) as scratch:
        root = play(scratch, say)
        if has_terminal():
            open_app(root, triage=True)
