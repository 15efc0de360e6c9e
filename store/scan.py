"""The log's rows sorted by id without being parsed, so that any few decisions can be folded by themselves."""

from __future__ import annotations

import io
import re
import zlib

from decisis.store.errors import Invalid
from decisis.store.files import require_size
from decisis.store.fold import fold, respelled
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
        self.tangled = self._tangled(self._sort())

    def rows_of(self, name: str) -> list[str]:
        return list(map(self.rows.__getitem__, self.places.get(name, ())))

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
        if name in self.tangled or (self._bad and not self._bad.isdisjoint(self.places[name])):
            return None
        return checksum(self.rows_of(name))

    def problems(self) -> list[str]:
        """Of the rows that have been parsed so far."""
        if not self.places:
            return self._unread()
        if not self._bad:
            return []
        # Blank rows keep the line numbers, and a record after each bad row keeps two halves of one from meeting.
        kept = {number + 1: '{"id":1}\n' for number in self._bad} | {number: self.rows[number] for number in self._bad}
        return parse_log("".join(kept.get(number, "\n") for number in range(len(self.rows))))[1]

    def _sort(self) -> set[str]:
        """Fill `places`, and return the ids that may have two base lines.

        A plain row is one record with one id. What the others hold is written out as plain rows at the end.
        """
        ids_in = re.compile(r'"id"\s*:\s*(?:"([\w-]+)")?').findall
        places, repeated = self.places, set()
        odd: list[int] = []
        for number, row in enumerate(self.rows[:]):
            found = ids_in(row)
            if len(found) != 1 or not (name := found[0]) or row[0] != "{" or row[-2] != "}":
                odd.append(number)
                continue
            if odd:
                repeated |= self._write_out(odd)
                odd = []
            if name not in places:
                places[name] = [number]
                continue
            places[name].append(number)
            if '"_amendment_to_id":"D' not in row:
                repeated.add(name)
        return repeated | self._write_out(odd)

    def _write_out(self, numbers: list[int]) -> set[str]:
        lines = self._parse(numbers)
        for line in lines:
            self.places.setdefault(logged_id(line), []).append(len(self.rows))
            self.rows.append(f"{dump(line)}\n")
        return set(map(logged_id, lines))

    def _tangled(self, repeated: set[str]) -> set[str]:
        amends = re.compile(r'"_amendment_to_id": ?"\w').search
        collided = {name for name in repeated if len({row for row in self.rows_of(name) if not amends(row)}) > 1}
        collided |= {name for pair in respelled(self.places).items() for name in pair}
        if not collided:
            return set()
        # An amendment may be filed under the longer id that a collision gave its decision.
        collided |= {name for name in self.places if len(name) == _RENAMED}
        links = re.compile(r'"supersede(?:s|d_by)"\s*:\s*"\s*([^"\s]+)').findall
        linking = {number: targets for number, targets in enumerate(map(links, self.rows)) if targets}
        pairs = [
            {name, *linking[number]} for name, numbers in self.places.items() for number in numbers if number in linking
        ]
        return collided.union(*(pair for pair in pairs if pair & collided)) & self.places.keys()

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
            require_size(store.log)
            rows = list(file)
    except (OSError, Invalid):
        rows = []  # reading it again tells why
    return Scan(rows, lambda: read_store_log(store)[1])


def differing(before: str, after: str) -> tuple[list[Line], list[Line]]:
    """Two logs' lines, without the decisions that are the same in both."""
    old, new = (Scan(list(io.StringIO(text, newline=None))) for text in (before, after))
    names = {name for name in {*old.places, *new.places} if old.rows_of(name) != new.rows_of(name)}
    names |= old.tangled | new.tangled
    first, second = ([line for n in scan.places if n in names for line in scan.lines(n)] for scan in (old, new))
    return first, second
