"""The log's rows sorted by id without being parsed, so that any few decisions can be folded by themselves."""

from __future__ import annotations

import io
import re
import zlib
from itertools import groupby

from decisis.store.fold import fold
from decisis.store.log import dump, parse_log, read_store_log
from decisis.store.places import plain_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from decisis.store.decision import Decision
    from decisis.store.log import Line
    from decisis.store.project import Store

    Record = tuple[Decision, list[Line]]

_RENAMED = 13  # characters of a `collision_id`


class Scan:
    """`places` has the numbers of each id's rows. `tangled` are the ids that collide, and those linked with them."""

    def __init__(self, rows: list[str], unread: Callable[[], list[str]] = list) -> None:
        """`unread` gives the problems of a log in which no decision was found."""
        self._unread = unread
        self._bad: set[int] = set()
        self._folded: dict[str, list[Record]] = {}
        self.rows = [*rows[:-1], *(row if row.endswith("\n") else f"{row}\n" for row in rows[-1:])]
        self.places: dict[str, list[int]] = {}
        self._sort()
        self.tangled = self._tangled()

    def lines(self, name: str) -> list[Line]:
        return self._parse(self.places[name])

    def records(self, name: str) -> list[Record]:
        if name not in self.tangled:
            return fold(self.lines(name))
        if not self._folded:
            self._folded = {own: [] for own in self.tangled}
            for record in fold(self._parse(sorted(n for own in self.tangled for n in self.places[own]))):
                self._folded[logged_id(record[1][0])].append(record)
        return self._folded[name]

    def checksum(self, name: str) -> int | None:
        """None where the id's own rows do not tell all: it is tangled, or has a problem, whose line number may move."""
        numbers = self.places[name]
        if name in self.tangled or not self._bad.isdisjoint(numbers):
            return None
        return checksum([self.rows[number] for number in numbers])

    def problems(self) -> list[str]:
        """Of the rows that have been parsed so far."""
        if not self.places:
            return self._unread()
        if not self._bad:
            return []
        # Blank rows keep the line numbers, and a record after each bad row keeps two halves of one from meeting.
        kept = {number + 1: '{"id":1}\n' for number in self._bad} | {number: self.rows[number] for number in self._bad}
        return parse_log("".join(kept.get(number, "\n") for number in range(len(self.rows))))[1]

    def _sort(self) -> None:
        """A plain row is one record with one id. What the others hold is written out as plain rows at the end."""
        ids_in = re.compile(r'"id"\s*:\s*(?:"([\w-]+)")?').findall
        rows, number = self.rows, 0
        names = [
            found[0] if len(found) == 1 and row[0] == "{" and row[-2:] == "}\n" else ""
            for row, found in zip(rows, map(ids_in, rows), strict=True)
        ]
        for name, run in groupby(names):
            numbers = list(range(number, number := number + len(list(run))))
            if name:
                self.places.setdefault(name, []).extend(numbers)
                continue
            for line in self._parse(numbers):
                self.places.setdefault(logged_id(line), []).append(len(rows))
                rows.append(f"{dump(line)}\n")

    def _tangled(self) -> set[str]:
        rows, amends = self.rows, re.compile(r'"_amendment_to_id": ?"\w').search
        collided = {
            name
            for name, numbers in self.places.items()
            if len(numbers) > 1 and len({rows[number] for number in numbers if not amends(rows[number])}) > 1
        }
        links = re.compile(r'"(?:supersedes|superseded_by)"\s*:\s*"\s*([^"\s]+)').findall
        # An amendment may be filed under the longer id that a collision gave its decision.
        collided |= {name for name in self.places if len(name) == _RENAMED} if collided else set()
        found = set(collided)
        for name, numbers in self.places.items() if collided else ():
            for linked in (linked for number in numbers for linked in links(rows[number])):
                found |= {name, linked} if name in collided or linked in collided else set()
        return found & self.places.keys()

    def _parse(self, numbers: list[int]) -> list[Line]:
        lines, problems = parse_log("".join([self.rows[number] for number in numbers]))
        if problems:
            self._bad.update(numbers)
        return lines


def logged_id(line: Line) -> str:
    return str(line["id"]).strip()


def checksum(rows: Iterable[str], earlier: int = 0) -> int:
    """`earlier` is that of the rows before these."""
    return zlib.crc32("".join(rows).encode("utf-8", "surrogatepass"), earlier)


def scan_log(store: Store) -> Scan:
    try:
        with open(store.log, encoding="utf-8-sig", errors="surrogateescape", opener=plain_file) as file:
            rows = list(file)
    except OSError:
        rows = []  # reading it again tells why
    return Scan(rows, lambda: read_store_log(store)[1])


def differing(before: str, after: str) -> tuple[list[Line], list[Line]]:
    """Two logs' lines, without the decisions that are the same in both."""
    old, new = (Scan(list(io.StringIO(text, newline=None))) for text in (before, after))

    def rows(scan: Scan, name: str) -> list[str]:
        return [scan.rows[number] for number in scan.places.get(name, ())]

    names = {name for name in {*old.places, *new.places} if rows(old, name) != rows(new, name)}
    names |= old.tangled | new.tangled
    first, second = ([line for n in scan.places if n in names for line in scan.lines(n)] for scan in (old, new))
    return first, second
