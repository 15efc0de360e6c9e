"""The fold against a model in which each change simply remembers every change that its replica had seen."""

import json
from dataclasses import dataclass
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from decisis.store.fold import fold
from decisis.store.log import dump, parse_log

bounded = settings(derandomize=True, database=None, deadline=None, max_examples=250)
BASE = {"id": "D1", "ts": "0", "decision": "x", "do_not_revert": False, "file_path": "a", "rules": []}
START = {"locked": False, "outdated": False, "replaced": False, "files": frozenset("a"), "rules": frozenset()}
sets = st.frozensets(st.sampled_from("abc"), min_size=1)
edits = st.one_of(
    st.tuples(st.just("locked"), st.booleans()),
    st.tuples(st.sampled_from(["locked", "outdated", "replaced"]), st.booleans()),
    st.tuples(st.sampled_from(["files", "rules"]), sets),
)
replica = st.integers(0, 2)
# A replica takes in another's log, or edits with a clock that may be wrong.
steps = st.lists(
    st.tuples(replica, replica | st.tuples(edits, st.integers(1, 9)) | st.tuples(edits, st.just(5))), max_size=14
)


@dataclass(frozen=True, eq=False)
class Change:
    field: str
    value: object
    seen: frozenset


def binds(state):
    return state["locked"] and not state["outdated"] and not state["replaced"]


def claims(change):
    """A change that makes or strengthens a lock vouches for all of it."""
    before = model(change.seen)
    after = {**before, change.field: change.value}
    stronger = after["rules"] - before["rules"] or after["files"] > before["files"] or change.field == "locked"
    return after if binds(after) and (stronger or not binds(before)) else {change.field: change.value}


def latest(changes, field):
    writers = [change for change in changes if field in claims(change)]
    return [change for change in writers if not any(change in other.seen for other in writers)]


@cache
def model(changes):
    state = {}
    for field, start in START.items():
        values = [claims(change)[field] for change in latest(changes, field)] or [start]
        stricter = {"locked": any, "outdated": all, "replaced": all}.get(field, lambda each: frozenset().union(*each))
        state[field] = stricter(values)
    return state


def as_keys(field, value):
    if field == "files":
        return {"file_path": min(value), "file_paths": sorted(value) if len(value) > 1 else None}
    if field == "replaced":
        return {"is_superseded": value, "superseded_by": "D2" if value else None}
    return (
        {"rules": sorted(value)}
        if field == "rules"
        else {"do_not_revert" if field == "locked" else "is_outdated": value}
    )


def folded(lines):
    [(decision, _)] = fold(lines)
    return decision


def seen_as(decision):
    flags = {"outdated": bool(decision.fields.get("is_outdated")), "replaced": bool(decision.superseded_by)}
    return {"locked": decision.locked, **flags, "files": set(decision.paths), "rules": set(decision.rules)}


def play(script):
    """Everything that was written, as log lines and as the model's changes. Each replica is checked at each step."""
    logs, known = [[BASE] for _ in range(3)], [frozenset()] * 3
    for number, (own, step) in enumerate(script):
        if isinstance(step, int):
            logs[own], known[own] = logs[own] + [x for x in logs[step] if x not in logs[own]], known[own] | known[step]
        else:
            (field, value), time = step
            follows = folded(logs[own]).fields["_heads"] if known[own] else []
            line = {"id": "D1", "_amendment_to_id": "D1", "uid": f"u{number}", "ts": str(time), "_follows": follows}
            logs[own] = [*logs[own], {**line, **as_keys(field, value)}]
            known[own] |= {Change(field, value, known[own])}
        assert seen_as(folded(logs[own])) == model(known[own])
    return [line for log in logs for line in log], frozenset().union(*known)


@bounded
@given(steps, st.randoms(use_true_random=False))
def test_replicas_agree_with_the_model_in_any_order(script, random):
    lines, changes = play(script)
    decision = folded(lines)
    assert seen_as(decision) == model(changes)
    mixed = lines + random.choices(lines, k=3)
    random.shuffle(mixed)
    assert folded(mixed).fields == decision.fields
    for field, value in model(changes).items():
        overruled = any(change.field == field and change.value != value for change in latest(changes, field))
        key = "superseded_by" if field == "replaced" else next(iter(as_keys(field, value)))
        assert key in decision.fields.get("_disputes", {}) or not overruled


@bounded
@given(steps)
def test_writing_each_disputed_field_again_settles_it_and_changes_nothing(script):
    lines, changes = play(script)
    decision = folded(lines)
    keys = {key: item for field, value in model(changes).items() for key, item in as_keys(field, value).items()}
    answer = {"id": "D1", "_amendment_to_id": "D1", "ts": "1", "_follows": decision.fields["_heads"], **keys}
    settled = folded([answer, *lines])
    assert (seen_as(settled), "_disputes" in settled.fields) == (model(changes), False)


names = st.sampled_from(["D1", "D2", "D3"])
loose_lines = st.fixed_dictionaries(
    {"id": names},
    optional={
        "_amendment_to_id": names,
        "decision": st.sampled_from("xy"),
        "ts": st.sampled_from("123"),
        "uid": st.sampled_from("uvw"),
        "_follows": st.lists(st.sampled_from("uvw"), max_size=2),
        "_amendment_to_uid": st.sampled_from("uvw"),
        "origin": st.sampled_from([{"device_id": "a"}, {"device_id": "b"}, None]),
        "do_not_revert": st.booleans(),
        "superseded_by": names,
        "supersedes": names,
        "tags": st.lists(st.sampled_from("ab"), max_size=2),
    },
)


@bounded
@given(st.lists(loose_lines, min_size=1, max_size=8), st.randoms(use_true_random=False))
def test_any_lines_at_all_fold_to_one_state(lines, random):
    """With ids that collide, lines with no time or base, and uids that repeat or follow each other in a circle."""
    mixed = lines + random.choices(lines, k=2)
    random.shuffle(mixed)
    assert [d.fields for d, _ in fold(mixed)] == [d.fields for d, _ in fold(lines)]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)
keys = st.sampled_from([*BASE, "uid", "origin", "superseded_by", "is_outdated", "_disputes", "_heads", "_follows"])
records = st.dictionaries(keys, values).map(lambda fields: json.dumps({"id": "D1", **fields}))
bad_lines = st.text(max_size=20) | values.map(json.dumps) | records | records.map(lambda text: text[: len(text) // 2])


@bounded
@given(bad_lines, st.integers(0, 2))
def test_one_bad_line_never_turns_off_another_lines_lock(bad, place):
    rows = [dump({**BASE, "uid": "b", "rules": ["forbid md5"]})]
    rows += [dump({"id": "D1", "_amendment_to_id": "D1", "ts": "1", "do_not_revert": True})]
    rows.insert(place, bad)
    locks = [decision for decision, _ in fold(parse_log("\n".join(rows))[0]) if decision.binding]
    assert ["forbid md5"] in [lock.rules for lock in locks if lock.paths == ["a"]]
