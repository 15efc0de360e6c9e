"""Log lines in, decisions out, with one result in whatever order a merge left the lines, and however often each.

`lineage` orders a record's amendments, `stricter` settles those that did not know of each other, and `collisions`
parts the records that share an id. A log without such cases loads none of them.
"""

from __future__ import annotations

from decisis.store.decision import Decision
from decisis.store.log import canonical, uid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from decisis.store.log import Line

_NEVER_COPIED = ("id", "ts", "origin", "uid")


def fold(lines: list[Line]) -> list[tuple[Decision, list[Line]]]:
    """Each decision, oldest first, with the lines that made it."""
    groups: dict[str, list[Line]] = {}
    for line in lines:
        groups.setdefault(str(line["id"]).strip(), []).append(line)
    for typed, meant in respelled(groups).items():
        if all(line.get("_amendment_to_id") for line in groups[typed]):
            groups[meant] += groups.pop(typed)
    if collided := sorted(name for name, group in groups.items() if len(group) > 1 and _collides(group)):
        from decisis.store.collisions import untangle

        groups = untangle(groups, collided)
    records = [_record(name, _with_one_base(group)) for name, group in groups.items()]
    return sorted(records, key=lambda record: (record[0].created, record[0].id))


def respelled(names: Collection[str]) -> dict[str, str]:
    """Each id that is another one typed in small letters, with that one."""
    if "".join(names).isupper():
        return {}
    return {name: name.upper() for name in names if name.upper() != name and name.upper() in names}


def fold_record(name: str, lines: list[Line]) -> Decision:
    """One base line, then its amendments."""
    return _record(name, lines)[0]


def _record(name: str, lines: list[Line]) -> tuple[Decision, list[Line]]:
    base, *amendments = lines
    fields = {**base, "id": name}
    fields.pop("_disputes", None)
    pasts: list[set[int]] = [set() for _ in amendments]
    if len(amendments) > 1:
        from decisis.store.lineage import in_order

        amendments, pasts = in_order(amendments)
    changes = [_changes(line) for line in amendments]
    if all(i - 1 in pasts[i] for i in range(1, len(pasts))) and not any("_unsure" in line for line in amendments):
        for change in changes:
            fields |= change
    else:
        from decisis.store.stricter import reconcile

        fields = reconcile(fields, amendments, changes, pasts)
    followed = {i for past in pasts for i in past}
    heads = {uid(line) for i, line in enumerate(amendments) if i not in followed}
    fields["_heads"] = sorted(heads) or [str(base.get("uid", ""))]
    return Decision(dict(sorted(fields.items()))), [base, *amendments]


def _changes(line: Line) -> Line:
    return {key: value for key, value in line.items() if key[:1] != "_" and key not in _NEVER_COPIED}


def _collides(group: list[Line]) -> bool:
    bases = [line for line in group if not line.get("_amendment_to_id")]
    return len(bases) > 1 and len(set(map(uid, bases))) > 1


def _with_one_base(group: list[Line]) -> list[Line]:
    """The base first. A union merge or a cherry-pick repeats lines, and keeps both versions of one that was edited."""
    if len(group) == 1:
        return group
    if len(set(map(uid, group))) < len(group):
        group = [line for _, line in sorted({canonical(line): line for line in group}.items())]
    bases = [line for line in group if not line.get("_amendment_to_id")]
    bases = bases or [min(group, key=lambda line: (str(line.get("ts")), uid(line)))]
    return [bases[0], *_versions(bases), *(line for line in group if all(line is not base for base in bases))]


def _versions(bases: list[Line]) -> list[Line]:
    """Where the versions of a base differ, each counts as an amendment made on a branch of its own."""
    first = bases[0]
    keys = sorted({key for base in bases[1:] for key in _changes(first | base) if base.get(key) != first.get(key)})
    head = {"id": first["id"], "_amendment_to_id": first["id"], "ts": first.get("ts"), "_follows": []}
    return [{**head, "uid": uid(base), **{key: base.get(key) for key in keys}} for base in bases if keys]
