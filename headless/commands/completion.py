"""Shell completion: the script, and which of the project's names each argument takes."""

import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

import click
from click.shell_completion import CompletionItem, shell_complete

from decisis.store.errors import DecisisError
from decisis.store.project import Store, require_store
from decisis.store.words import printable, shorten

VARIABLE = "_DECISIS_COMPLETE"
Names = Iterable[tuple[str, str]]  # each with what it is
_MOST = 200
# A shell puts a completion on the line unquoted, and a cloned repository can hold any id.
_INERT = re.compile(r"[\w.][\w./:@+-]*")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print the script that completes commands, ids and paths.

    \b
    In ~/.bashrc:                     eval "$(decisis completion bash)"
    In ~/.zshrc, after compinit:      eval "$(decisis completion zsh)"
    In ~/.config/fish/config.fish:    decisis completion fish | source
    """
    return shell_complete(context.find_root().command, {}, "decisis", VARIABLE, f"{shell}_source")


def complete_parameters(path: str, command: click.Command) -> None:
    """Teach a command such as "fence lock" its values. They are told by the names that its help gives them."""
    for parameter in command.params:
        if complete := _completer(path, parameter):
            parameter.shell_complete = complete  # type: ignore[method-assign,assignment]


def _completer(path: str, parameter: click.Parameter) -> Callable[[click.Context, str], list[CompletionItem]] | None:
    label = (parameter.metavar or parameter.name or "").strip("[.").upper()
    key = " ".join(parameter.opts) + " " if isinstance(parameter, click.Option) else f"{label} "
    for commands, words, source in _SOURCES:
        if re.fullmatch(commands, path) and re.search(words, key):
            return partial(_paths, source) if isinstance(source, str) else partial(_names, source)
    return None


def _paths(kind: str, _: click.Context, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type=kind)]


def _names(source: Callable[[Store, str], Names], _: click.Context, typed: str) -> list[CompletionItem]:
    try:
        found = source(require_store(os.getcwd()), typed)
        fitting = ((name, text) for name, text in found if name.lower().startswith(typed.lower()))
        safe = dict(islice((pair for pair in fitting if _INERT.fullmatch(pair[0])), _MOST))
    except (DecisisError, OSError):
        return []
    return [CompletionItem(name, help=printable(shorten(text, 70))) for name, text in safe.items()]


def _decisions(condition: str, store: Store, typed: str) -> Names:
    from decisis.store.indexer import open_index

    starts = "substr(upper(id), 1, length(?1)) = upper(?1)"
    with open_index(store) as index:
        found = index.select(f"WHERE {condition} AND {starts} ORDER BY active DESC, ts DESC LIMIT {_MOST}", (typed,))
    return [(decision.id, decision.text) for decision in found]


def _tags(store: Store, _: str) -> Names:
    from decisis.store.indexer import open_index

    with open_index(store) as index:
        rows = index.rows("SELECT DISTINCT value FROM decisions, json_each(fields, '$.tags') WHERE active ORDER BY 1")
    return [(str(row[0]), "") for row in rows]


def _items(store: Store, _: str) -> Names:
    from decisis.insight.disputes import waiting_disputes
    from decisis.store.inbox import Inbox

    items = [(item.id, f"{item.kind} {item.path} {item.agent}") for item in Inbox(store).items()]
    return items + [(dispute.id, dispute.title) for dispute in waiting_disputes(store)]


def _proposals(store: Store, _: str) -> Names:
    from decisis.store.proposals import waiting_proposals

    return [(proposal.id, proposal.text) for proposal in waiting_proposals(store)]


def _waiting(store: Store, typed: str) -> Names:
    return [*_items(store, typed), *_proposals(store, typed)]


def _sessions(store: Store, _: str) -> Names:
    from decisis.store.events import Events

    with Events(store) as events:
        return [(str(row["session"]), f"{row['agent']} {row['ended'][:16]}") for row in events.sessions(_MOST)]


def _agents(store: Store, typed: str) -> Names:
    return [(text.partition(" ")[0], "") for _, text in _sessions(store, typed)]


def _events(store: Store, typed: str) -> Names:
    """The latest changes, until enough is typed to look among all events."""
    from decisis.store.events import Events

    with Events(store) as events:
        found = (
            events.select(f"WHERE id >= ?1 AND id < ?1 || '~' LIMIT {_MOST}", ("E" + typed[1:].lower(),))
            if typed[1:]
            else events.find(kinds=["change"], newest=True, limit=20)
        )
        return [(event["id"], f"{event['kind']} {event['data'].get('path', '')}") for event in found]


def _kinds(store: Store, _: str) -> Names:
    from decisis.insight.browse.query import KINDS

    return [(kind, "") for kind in sorted(KINDS)]


def _fences(store: Store, _: str) -> Names:
    from decisis.store.notes.fences import read_fences

    return [(fence.target, fence.why) for fence in read_fences(store)[0]]


def _phases(store: Store, _: str) -> Names:
    from decisis.store.roadmap import read_roadmap

    return [(phase.number, phase.name) for phase in read_roadmap(store).phases]


# The commands, the argument's label or the option's names, and its values. The first that fits is taken.
_SOURCES: list[tuple[str, str, str | Callable[[Store, str], Names]]] = [
    ("lock", "^ID ", partial(_decisions, "active AND NOT locked")),
    ("unlock", "^ID ", partial(_decisions, "active AND locked")),
    ("show|outdate", "^ID ", partial(_decisions, "1")),
    ("amend|reaffirm|supersede|rules", "^ID ", partial(_decisions, "active")),
    ("adr promote", "^ID ", partial(_decisions, "active AND NOT coalesce(source, '') > ''")),
    ("fence add|roadmap complete", "--adr |--decision ", partial(_decisions, "active")),
    ("adr .*", "^(ADR|SUCCESSOR) ", partial(_decisions, "source > ''")),
    ("inbox show", "^ID ", _waiting),
    ("inbox (accept|reject)", "^ID ", _proposals),
    ("inbox .*", "^ID ", _items),
    ("fence (lock|unlock|move|remove)", "^PATH", _fences),
    ("roadmap .*", "^NUMBER |--after ", _phases),
    ("undo", "^TARGET ", "file"),
    (".*", "^SESSION |--session ", _sessions),
    ("(?!hook).*", "^EVENT |--event-id |--cause |--at ", _events),
    (".*", "--tag ", _tags),
    (".*", "--agent ", _agents),
    (".*", "--kind ", _kinds),
    (".*", "^(NEW_)?(PATH|FILE)|--(file|applies-to|keep|start|output|prices) ", "file"),
    (".*", "-dir |--notes ", "dir"),
]
