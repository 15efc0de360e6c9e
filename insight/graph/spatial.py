"""Where work happens: a file's neighbours, the most-touched files, and the tasks that fit a file."""

import math
import os
from collections import Counter
from datetime import UTC, datetime, timedelta

from decisis.guard.code.languages import is_test
from decisis.insight.graph.graph import Graph, open_graph
from decisis.insight.graph.playbooks import task_types
from decisis.insight.graph.subject import Answer, own_path
from decisis.store.events import Events, where
from decisis.store.git import git
from decisis.store.graph.sources import project_files
from decisis.store.graph.view import parent
from decisis.store.indexer import open_index
from decisis.store.project import MEMORY, Store
from decisis.store.redact import is_secret_file
from decisis.store.words import split, stems

_RECENT_DAYS = 30
_MOST_COMMITS = 2000
_LOG = f"log --no-merges --no-renames --name-only --relative -z --format=%x01 -{_MOST_COMMITS}".split()
_SWEEPING = 50  # files in one commit: an import or a reformat, which says nothing of any one of them
_MOST_MEMBERS = 200
# A task type, and the words in a path that suggest it.
_SIGNS = {
    "add_tool": "tool tools command commands cli cmd api route routes router endpoints handler handlers controller "
    "controllers views",
    "add_service": "service services client clients gateway gateways adapter adapters integrations provider providers",
    "add_schema": "schema schemas model models migration migrations entity entities types sql proto prisma graphql",
    "debug_pipeline": "pipeline pipelines job jobs worker workers task tasks queue etl workflows",
}


def heat(store: Store, top: int = 20, days: int | None = None) -> Answer:
    edits, present = activity(store, days), _present(store)
    with open_index(store) as index:
        since = _since(days) or ""
        decided = Counter(path for decision in index.newest() if decision.created >= since for path in decision.paths)
    scores = {path: edits[path] + 2 * decided[path] for path in sorted((edits.keys() | decided.keys()) & present)}
    hits = [
        {"node_id": path, "edit_count": edits[path], "decision_ref_count": decided[path], "score": scores[path]}
        for path in sorted(scores, key=lambda path: -scores[path])[:top]
    ]
    return {"hits": hits, "count": len(hits), "since_days": days}


def nearby(store: Store, typed: str, most: int = 5) -> Answer:
    """Up to two imports away, or in the same folder, which counts as three. Recent work draws a file nearer."""
    path = own_path(store, typed)
    with open_graph(store) as graph:
        distances = _distances(graph, path)
    visits = activity(store, _RECENT_DAYS)
    scores = {other: (1 + math.log1p(visits[other])) / (1 + distance) for other, distance in distances.items()}
    hits = [
        {"file_path": p, "bfs_distance": distances[p], "visit_count_30d": visits[p], "score": round(scores[p], 3)}
        for p in sorted(scores, key=lambda other: (-scores[other], other))[:most]
    ]
    return {
        "file_path": path,
        "neighborhood": parent(path) or ".",
        "hits": hits,
        "count": len(hits),
        **_note(store, path),
    }


def neighborhood(store: Store, typed: str) -> Answer:
    path = own_path(store, typed)
    folder = path if os.path.isdir(store.absolute(path)) else parent(path)
    members = _members(store, folder)
    more = {"has_more": True} if len(members) > _MOST_MEMBERS else {}
    shown = {"neighborhood_id": folder or ".", "members": members[:_MOST_MEMBERS], "count": len(members)}
    return {**shown, **more, **_note(store, path)}


def affordances(store: Store, typed: str) -> Answer:
    """By the words in its path. A project's own task type fits where all the words after its verb are there."""

    path = own_path(store, typed)
    words, stemmed = set(split(path)), set(stems(path))
    if is_test(path):
        signs = {"write_test": ["test"]}
    else:
        signs = {task: sorted(words.intersection(own.split())) for task, own in _SIGNS.items()}
        for task in set(task_types(store)) - {*_SIGNS, "write_test", "commit"}:
            nouns = task.partition("_")[2] or task
            signs[task] = [nouns] if stemmed.issuperset(stems(nouns)) else []
    tasks = sorted(task for task, matched in signs.items() if matched)
    patterns = [f"*{word}*" for task in tasks for word in signs[task]]
    return {"file_path": path, "affordances": tasks, "matched_patterns": patterns, "count": len(tasks)}


def activity(store: Store, days: int | None) -> Counter[str]:
    """Changes in the ledger, or commits where those are more, since an edit that was committed is in both."""
    clause, values = where(kinds=["change"], since=(since := _since(days)))
    with Events(store) as events:
        counted = events.rows(f"SELECT path, count(*) FROM events {clause} GROUP BY path", values)
        changes: Counter[str] = Counter(dict(counted))
    log = git(store, *_LOG, *([f"--since={since}"] if since else []), "--", ".") or ""
    commits = ([name.strip("\n") for name in commit.split("\0")] for commit in log.split("\x01"))
    committed = Counter(name for names in commits if len(names) <= _SWEEPING for name in names if name)
    return changes | committed


def _distances(graph: Graph, path: str) -> dict[str, int]:
    beside = dict.fromkeys((name for name in _members(graph.store, parent(path)) if name != path), 3)
    return beside | graph.reach(path, both_ways=True, farthest=2)


def _members(store: Store, folder: str) -> list[str]:
    return sorted(path for path in _present(store, folder) if parent(path) == folder)


def _present(store: Store, folder: str = "") -> set[str]:
    names = (name for name in project_files(store) if name.startswith(folder) and not name.startswith(f"{MEMORY}/"))
    return {name for name in names if not is_secret_file(name) and os.path.isfile(store.absolute(name))}


def _since(days: int | None) -> str | None:
    return None if days is None else (datetime.now(UTC) - timedelta(days=days)).isoformat(timespec="seconds")


def _note(store: Store, path: str) -> Answer:
    return {} if os.path.exists(store.absolute(path)) else {"hint": "There is no such file yet; this is its folder."}
