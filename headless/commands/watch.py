"""Recording the changes of editors, and of agents that have no hooks."""

from dataclasses import asdict

import click

from decisis.headless.commands.output import here, json_option, progress, report, say
from decisis.store.words import counted


@click.group()
def watch() -> None:
    """Record the file changes that no hook reports."""


@watch.command()
@click.option("--foreground", is_flag=True, help="Run in this terminal, until Ctrl+C.")
@json_option
def start(foreground: bool, as_json: bool) -> None:
    """Start this project's watcher, unless it is running."""
    from decisis.headless.watcher import control

    store = here()
    if foreground:
        from decisis.headless.watcher.watching import watch

        click.echo(f"Watching {store.root}; Ctrl+C ends that.", err=True)
        return watch(store)
    progress("Reading the files")
    started = control.start(store)
    progress("")
    now = control.status(store)
    if as_json:
        return report({**now, "already_running": not started})
    return say(f"{'Watching' if started else 'Already watching'} {store.root} (process {now['pid']}).")


@watch.command()
@json_option
def stop(as_json: bool) -> None:
    """Record the last changes, end the watcher, and show the score."""
    from decisis.headless.watcher import control
    from decisis.insight.questions.score import score, score_text

    store = here()
    stopped = control.stop(store)
    now, rated = control.status(store), score(store, None, progress)
    progress("")
    if as_json:
        return report({**now, "was_running": stopped, "score": asdict(rated)})
    say(f"The watcher has stopped. {_counts(now['changes'], now['gaps'])}" if stopped else "No watcher was running.")
    return say(score_text(rated))


@watch.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the watcher is running, and what it has recorded."""
    from decisis.headless.watcher import control

    now = control.status(here())
    if as_json:
        return report(now)
    if now["running"]:
        since = (now["started"] or "")[:16].replace("T", " ")
        say(f"Running since {since} UTC (process {now['pid']}). {_counts(now['changes'], now['gaps'])}")
    else:
        say("Not running; `decisis watch start` starts it.")
    return say(now["problem"]) if now["problem"] else None


def _counts(changes: int, gaps: int) -> str:
    missed = f", with {counted(gaps, 'gap')} that `decisis query --kind gap` explains" if gaps else ""
    return f"It recorded {counted(changes, 'change')}{missed}."
