"""Looking decisions up."""

from collections import Counter
from itertools import islice

from decisis.headless.replies import match_row
from decisis.headless.server.binding import Limit, Reads, Reply, Text
from decisis.headless.server.kept import KeptIndex
from decisis.headless.server.rows import mode, row
from decisis.store import conflicts, scope
from decisis.store.errors import Invalid, NotFound
from decisis.store.index import Index
from decisis.store.indexer import open_index
from decisis.store.listing import listing
from decisis.store.owners import owner_of
from decisis.store.project import Store, find_store
from decisis.store.search import Hit, search
from decisis.store.words import shorten

_kept = KeptIndex()

_ECHOED = 1000  # characters of a query


class FindDecisions(Reads):
    def search_decisions(
        self,
        query: str,
        limit: Limit = 5,
        full: bool = False,
        session_id: Text = "",
        summary_only: bool = False,
        all_projects: bool = False,
    ) -> Reply:
        """Find active decisions by their text, reason, alternatives, tags, paths or id. A typo is forgiven.
        all_projects adds the other projects set up on this machine."""
        own, detail = self._binding.store(), mode(full, summary_only)
        results = []
        for store in [*(_other_projects(own) if all_projects else ()), own]:
            with _kept.of(store) if store is own else open_index(store) as index:
                found = search(index, query, limit, session=session_id or None)
                results += [{**_hit(hit, detail), **({"project": store.root} if all_projects else {})} for hit in found]
                warnings = _warnings(index)
        results = sorted(results, key=lambda result: -result["score"])[:limit]
        return {
            "query": query[:_ECHOED],
            "count": len(results),
            "retrieval": "fts5-bm25",
            "threshold_used": None,
            "results": results,
            "hint": "expand gives reasons and rules." if results else "Nothing matched; try other words.",
            "mode": detail,
            **warnings,
        }

    def list_decisions(
        self,
        limit: Limit = 20,
        since_date: Text = "",
        file_pattern: Text = "",
        protected_only: bool = False,
        session_id: Text = "",
        tags: list[str] | None = None,
        include_superseded: bool = False,
        full: bool = False,
        summary_only: bool = False,
    ) -> Reply:
        """List decisions, newest first. since_date is like 2026-01-31; protected_only lists only locks."""
        filters = {"since_date": since_date, "file_pattern": file_pattern, "protected_only": protected_only}
        filters |= {"session_id": session_id, "tags": tags, "include_superseded": include_superseded}
        with open_index(self._binding.store()) as index:
            matching = listing(
                index,
                retired=include_superseded,
                locked=protected_only,
                tags=tags or (),
                path=file_pattern,
                since=since_date,
                session=session_id or None,
            )
            found = list(islice(matching, limit + 1))
            return {
                "count": len(found[:limit]),
                "has_more": len(found) > limit,
                "decisions": [row(decision, mode(full, summary_only)) for decision in found[:limit]],
                "filters_applied": {
                    **{name: None if value == "" else value for name, value in filters.items()},
                    "limit": limit,
                },
                "mode": mode(full, summary_only),
                **_warnings(index),
            }

    def expand(self, ids: list[str]) -> Reply:
        """The whole record of each decision, with its reason, alternatives and rules."""
        found, missing = [], []
        with open_index(self._binding.store()) as index:
            for name in ids:
                try:
                    found.append(row(index.get(name), "full"))
                except (NotFound, Invalid):
                    missing.append(name)
        return {"requested": len(ids), "count": len(found), "decisions": found, "not_found": missing}

    def list_tags(self) -> Reply:
        """The tags of active decisions, most used first."""
        with open_index(self._binding.store()) as index:
            counts = Counter(tag for decision in index.newest() for tag in {tag.lower() for tag in decision.tags})
        ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
        return {"tags": [{"tag": tag, "count": count} for tag, count in ranked], "count": len(ranked)}

    def check_conflict(self, decision_text: str, file_path: Text = "") -> Reply:
        """Whether a decision would contradict or repeat one on record. It records nothing."""
        store, paths = owner_of(self._binding.store(), [file_path])
        with open_index(store) as index:
            matches = conflicts.compare(index, decision_text, scope.normalise(store, paths))
        against, same = ([match_row(m) for m in matches if m.kind == kind] for kind in ("conflict", "duplicate"))
        return {
            "status": "conflict" if against else "duplicate" if same else "novel",
            "conflicts": against,
            "duplicates": same,
            "threshold_used": conflicts.DUPLICATE,
            "thresholds": {"duplicate": conflicts.DUPLICATE, "same_subject": conflicts.SAME_SUBJECT},
        }

    def get_history(self, file_path: str, limit: Limit = 5, full: bool = False) -> Reply:
        """The decisions on one file, newest first, retired ones too."""
        store, paths = owner_of(self._binding.store(), [file_path])
        path = "".join(scope.normalise(store, paths))
        with open_index(store) as index:
            found = [decision for decision in index.governing(path, retired=True) if decision.paths][::-1]
        rows = [row(decision, mode(full, False)) for decision in found[:limit]]
        return {
            "file_path": path,
            "returned": len(rows),
            "limit": limit,
            "has_more": len(found) > limit,
            "history": rows,
        }


def _hit(hit: Hit, detail: str) -> Reply:
    score = float(f"{hit.score:.4g}")
    found = {**row(hit.decision, detail), "score": score, "matched": hit.matched}
    if detail != "summary_only":
        found["snippet"] = shorten(hit.decision.context or hit.decision.text, 120)
    return {**found, "score_breakdown": {"bm25": score}} if detail == "full" else found


def _warnings(index: Index) -> Reply:
    problems = index.problems
    return {"warnings": problems[:3]} if problems else {}


def _other_projects(own: Store) -> list[Store]:
    from decisis.headless.setup.remove import connected_projects

    return [store for root in connected_projects() if (store := find_store(root)) and store.memory != own.memory]
