"""The code graph, level with the files at the moment it is opened."""

import sqlite3
from typing import Any, NamedTuple, Self

from decisis.store.graph.build import Refreshed, discard, open_level
from decisis.store.progress import Progress
from decisis.store.project import Store


class Use(NamedTuple):
    path: str
    caller: str  # "" at the top of the file
    target: str
    name: str
    called: bool
    line: int


def quiet(_: str) -> None:
    """Progress for a caller with nowhere to show it."""


class Graph:
    """Use it in a `with` block, and open a new one for each call. Paths are project-relative."""

    def __init__(self, store: Store, db: sqlite3.Connection, refreshed: Refreshed) -> None:
        self.store = store
        self.db = db
        self.refreshed = refreshed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def files(self) -> list[str]:
        return self._column("SELECT path FROM files WHERE language != '' ORDER BY path")

    def has(self, path: str) -> bool:
        return bool(self._column("SELECT 1 FROM files WHERE path = ? AND language != ''", path))

    def imports(self, path: str) -> list[str]:
        return self._column("SELECT target FROM imports WHERE path = ? ORDER BY target", path)

    def dependents(self, path: str) -> list[str]:
        """The files that import it, or that use its code through a re-export or a value."""
        query = (
            "SELECT path FROM imports WHERE target = ?1 UNION SELECT path FROM needs WHERE target = ?1 ORDER BY path"
        )
        return self._column(query, path)

    def reach(self, path: str, *, both_ways: bool = False, farthest: int = 1000) -> dict[str, int]:
        """Each file that depends on it, directly (1) or through others, nearest first."""
        distances, edge = {path: 0}, [path]
        while edge and (distance := distances[edge[0]] + 1) <= farthest:
            found = {other for name in edge for other in self.dependents(name)}
            found.update(other for name in edge if both_ways for other in self.imports(name))
            edge = sorted(found - distances.keys())
            distances.update(dict.fromkeys(edge, distance))
        del distances[path]
        return distances

    def users(self, path: str, name: str) -> list[str]:
        """The other files that import or use one symbol."""
        return self._column("SELECT path FROM needs WHERE target = ? AND name = ? ORDER BY path", path, name)

    def uses_of(self, path: str, name: str) -> list[Use]:
        """Of the symbol or its members."""
        query = "SELECT * FROM uses WHERE target = ?1 AND name >= ?2 AND name < ?2 || '/' ORDER BY path, line"
        return [Use(*row) for row in self._rows(query, path, name) if f"{row[3]}.".startswith(f"{name}.")]

    def uses_in(self, path: str) -> list[Use]:
        return [Use(*row) for row in self._rows("SELECT * FROM uses WHERE path = ? ORDER BY line", path)]

    def summary(self) -> dict[str, Any]:
        own = "FROM files WHERE language != ''"
        files, symbols = self._rows(f"SELECT count(*), total(symbols) {own}")[0]
        return {
            "files": files,
            "symbols": int(symbols),
            "imports": self._column("SELECT count(*) FROM imports")[0],
            **self.refreshed._asdict(),
            "languages": dict(self._rows(f"SELECT language, count(*) {own} GROUP BY 1")),
            "problems": [
                f"{path} is only partly in the graph: {problem}."
                for path, problem in self._rows(f"SELECT path, problem {own} AND problem != ''")
            ],
        }

    def _column(self, query: str, *values: str) -> list[Any]:
        return [row[0] for row in self._rows(query, *values)]

    def _rows(self, query: str, *values: str) -> list[Any]:
        try:
            return self.db.execute(query, values).fetchall()
        except sqlite3.DatabaseError:
            self.db.close()
            discard(self.store)
            self.db, self.refreshed = open_level(self.store, quiet)
            return self.db.execute(query, values).fetchall()


def open_graph(store: Store, progress: Progress = quiet) -> Graph:
    return Graph(store, *open_level(store, progress))


def refresh_graph(store: Store, progress: Progress = quiet, *, full: bool = False) -> dict[str, Any]:
    """Bring the graph level with the files, or with `full` build it anew, and return its counts and problems."""
    with Graph(store, *open_level(store, progress, anew=full)) as graph:
        return graph.summary()
