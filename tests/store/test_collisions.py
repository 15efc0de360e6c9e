from decisis.store.fold import fold
from decisis.store.log import collision_id, uid


def base(name, ts, writer, text):
    return {"id": name, "ts": ts, "decision": text, "origin": {"host_hash": writer}}


def amendment(name, ts, **changes):
    return {"id": name, "_amendment_to_id": name, "ts": ts, **changes}


def by_text(*lines):
    return {decision.text: decision for decision, _ in fold(list(lines))}


OURS, THEIRS = base("D1", "1", "a", "ours"), base("D1", "2", "b", "theirs")


def test_supersede_links_stay_on_their_own_branch():
    found = by_text(
        OURS,
        THEIRS,
        base("D2", "3", "b", "their heir"),
        amendment("D1", "4", is_superseded=True, superseded_by="D2"),
        base("D2", "5", "a", "our heir"),
        amendment("D1", "6", is_superseded=True, superseded_by="D2"),
    )
    assert len({decision.id for decision in found.values()}) == 4
    assert [found[old].superseded_by for old in ("ours", "theirs")] == [found["our heir"].id, found["their heir"].id]


def test_our_successor_of_a_renamed_decision_names_it():
    heir = {**base("DHEIR", "3", "b", "heir"), "supersedes": "D1"}
    found = by_text(OURS, THEIRS, heir, amendment("D1", "4", superseded_by="DHEIR", _amendment_to_uid=uid(THEIRS)))
    assert (found["heir"].supersedes, found["ours"].active) == (found["theirs"].id, True)


def test_an_amendment_that_may_be_for_either_locks_both_and_unlocks_neither():
    locked = by_text(OURS, THEIRS, amendment("D1", "3", do_not_revert=True))
    both = [{**line, "do_not_revert": True} for line in (OURS, THEIRS)]
    unlocked = by_text(*both, amendment("D1", "3", do_not_revert=False))
    for decision in (*locked.values(), *unlocked.values()):
        assert decision.binding and list(decision.fields["_disputes"]) == ["do_not_revert"]


def test_an_amendment_is_not_for_a_decision_made_after_it():
    found = by_text(OURS, THEIRS, amendment("D1", "1.5", do_not_revert=True))
    assert (found["ours"].locked, found["theirs"].locked) == (True, False)


def test_a_log_that_codevira_repaired_merges_with_one_that_it_did_not():
    name = collision_id(THEIRS)
    early = amendment("D1", "3", do_not_revert=True, _amendment_to_uid=uid(THEIRS))
    records = fold([OURS, THEIRS, early, {**THEIRS, "id": name}, amendment(name, "4", context="why")])
    assert [(d.id, d.locked, d.context) for d, _ in records] == [("D1", False, ""), (name, True, "why")]


def test_both_versions_of_a_line_edited_by_hand_are_one_decision():
    old = {**OURS, "uid": "u", "do_not_revert": True}
    [(decision, _)] = fold([{**old, "do_not_revert": False}, old])
    assert decision.binding and list(decision.fields["_disputes"]) == ["do_not_revert"]
