"""A file as a whole: what it is, and what a change to it can reach."""

from decisis.guard.code.languages import is_test
from decisis.insight.graph.subject import Answer, Subject
from decisis.store.events import Events
from decisis.store.graph.facts import Symbol
from decisis.store.graph.place import language

_WIDELY_USED = 5


def node(subject: Subject, *, full: bool = False) -> Answer:
    if absent := subject.absent():
        return {**absent, **dict.fromkeys(("rules_count", "dependencies_count", "key_functions_count"))}
    path, graph = subject.path, subject.graph
    decisions, imports, dependents = subject.decisions(), graph.imports(path), graph.dependents(path)
    key = [symbol.name for symbol in subject.facts().symbols.values() if _is_key(symbol)]
    answer = {
        "found": True,
        "file_path": path,
        "language": language(path),
        "role": subject.role(),
        "layer": "test" if is_test(path) else path.rpartition("/")[0] or ".",
        **_standing(subject, path),
        "rules_count": len(decisions),
        "dependencies_count": len(imports),
        "dependents_count": len(dependents),
        "key_functions_count": len(key),
        "stale": False,
        **subject.memory(full=full),
        **subject.warning(),
    }
    if not full:
        return {**answer, "hint": "full adds imports, dependents, tests, symbols and rules."}
    with Events(subject.store) as events:
        last = next(events.find(kinds=["change"], path=path, newest=True, limit=1), None)
    return {
        **answer,
        "type": "test" if is_test(path) else "module",
        "rules": [decision.text for decision in decisions],
        "dependencies": imports,
        "dependents": dependents,
        "tests": [name for name in dependents if is_test(name)],
        "key_functions": key,
        "last_changed_by": last and last["agent"],
        "stale_reason": None,
    }


def impact(subject: Subject, limit: int = 10, *, summary_only: bool = False) -> Answer:
    if absent := subject.absent():
        return {
            **absent,
            "target_file": subject.path,
            **dict.fromkeys(("blast_radius", "protected_count", "high_stability_count")),
        }
    reach = subject.graph.reach(subject.path)
    standing = {path: _standing(subject, path) for path in reach}
    answer = {
        "found": True,
        "target_file": subject.path,
        "blast_radius": len(reach),
        "direct_count": sum(distance == 1 for distance in reach.values()),
        "test_count": sum(map(is_test, reach)),
        "protected_count": sum(own["do_not_revert"] for own in standing.values()),
        "high_stability_count": sum(own["stability"] == "high" for own in standing.values()),
        **subject.memory(),
        **subject.warning(),
    }
    if summary_only:
        return {**answer, "hint": "Leave out summary_only for the files."}
    shown = sorted(reach, key=lambda path: (reach[path], not standing[path]["do_not_revert"]))[:limit]
    rows = [
        {"file": path, "role": subject.role(path), **standing[path], "distance": reach[path], **_guards(subject, path)}
        for path in shown
    ]
    more = len(reach) > len(rows)
    hint = "Raise limit for the rest; query_graph lists one symbol's callers." if more else None
    return {**answer, "returned": len(rows), "affected_files": rows, "has_more": more, "hint": hint}


def _standing(subject: Subject, path: str) -> Answer:
    """Stability is how much care a change needs: high where the file is locked, fenced or widely used."""
    locked = any(decision.binding for decision in subject.decisions(path))
    users = len(subject.graph.dependents(path))
    high = locked or users >= _WIDELY_USED or subject.fences(path)
    return {"stability": "high" if high else "medium" if users else "low", "do_not_revert": locked}


def _guards(subject: Subject, path: str) -> Answer:
    guards = {
        "decisions": [d.id for d in subject.decisions(path)[:5]],
        "fences": [f.target for f in subject.fences(path)],
    }
    return {kind: names for kind, names in guards.items() if names}


def _is_key(symbol: Symbol) -> bool:
    return symbol.public and "." not in symbol.name and symbol.kind not in ("constant", "variable")
