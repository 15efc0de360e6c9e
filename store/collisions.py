"""Codevira's counter ids, which two branches can give to different decisions.

The oldest keeps the id and the others get the one that Codevira's merge driver would give them. Amendments and
supersede links follow the record that they were written about.
"""

from __future__ import annotations

from decisis.store.log import collision_id, uid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.log import Line

    Rivals = dict[str, Line]  # the base lines that share an id, by the name that each now has


def untangle(groups: dict[str, list[Line]], collided: list[str]) -> dict[str, list[Line]]:
    """The lines by the record that they belong to. Those that had to be repointed are copies."""
    rivals = {name: _rivals(name, groups[name]) for name in collided}
    records = {name: list(lines) for name, lines in groups.items() if name not in rivals}
    for shared, bases in rivals.items():
        names = {uid(base): name for name, base in bases.items()}
        for line in groups[shared]:
            owners = _owners(line, bases, groups) if line.get("_amendment_to_id") else [names[uid(line)]]
            for name in owners:
                records.setdefault(name, []).append({**line, "_unsure": True} if len(owners) > 1 else line)
    for lines in records.values():
        lines[:] = [_with_successor(line, rivals) for line in lines]
    for name, lines in records.items():
        lines[:] = [_with_predecessor(name, line, rivals, records) for line in lines]
    return records


def _rivals(name: str, lines: list[Line]) -> Rivals:
    def age(base: Line) -> tuple[bool, bool, str, str, str]:
        # A stray line with no text does not take a decision's id.
        return not base.get("decision"), not base.get("ts"), str(base.get("ts")), _writer(base), collision_id(base)

    oldest: dict[str, Line] = {}
    for base in sorted((line for line in lines if not line.get("_amendment_to_id")), key=age):
        oldest.setdefault(uid(base), base)
    return {collision_id(base) if i else name: base for i, base in enumerate(oldest.values())}


def _owners(amendment: Line, bases: Rivals, groups: dict[str, list[Line]]) -> list[str]:
    """Several, where nothing tells. Codevira 3.7.1 names neither the base nor the writer of an amendment."""
    named = [name for name, base in bases.items() if uid(base) == amendment.get("_amendment_to_uid")]
    written = {name: base for name, base in bases.items() if base.get("decision")} or bases
    successors = groups.get(str(amendment.get("superseded_by")), [])
    writer = _writer(amendment) or _writer(_written_before(amendment, successors) or {})
    possible = [name for name, base in written.items() if _existed(base, amendment)] or list(written)
    return named or [name for name in possible if writer and _writer(bases[name]) == writer] or possible


def _with_successor(line: Line, rivals: dict[str, Rivals]) -> Line:
    bases = rivals.get(str(line.get("superseded_by")), {})
    successor = _written_before(line, list(bases.values()))
    return next(({**line, "superseded_by": name} for name, base in bases.items() if base is successor), line)


def _with_predecessor(own: str, line: Line, rivals: dict[str, Rivals], records: dict[str, list[Line]]) -> Line:
    for name in rivals.get(str(line.get("supersedes")), ()):
        if any(other.get("superseded_by") == own for other in records[name]):
            return {**line, "supersedes": name}
    return line


def _written_before(amendment: Line, lines: list[Line]) -> Line | None:
    """A successor is recorded by the same writer, just before the amendment that names it."""
    bases = [line for line in lines if not line.get("_amendment_to_id") and _existed(line, amendment)]
    own = [base for base in bases if _writer(base) == _writer(amendment)]
    return max(own or bases, key=lambda base: (str(base.get("ts") or ""), uid(base)), default=None)


def _existed(base: Line, amendment: Line) -> bool:
    return not amendment.get("ts") or str(base.get("ts") or "") <= str(amendment["ts"])


def _writer(line: Line) -> str:
    origin = line.get("origin")
    return str(origin.get("device_id") or origin.get("host_hash") or "") if isinstance(origin, dict) else ""
