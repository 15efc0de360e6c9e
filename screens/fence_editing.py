"""The forms that add, reword and move a fence. Each shows the code that it would be about."""

from __future__ import annotations

from decisis.insight.fences import changes
from decisis.insight.fences.listing import Standing
from decisis.insight.fences.pins import pins_for
from decisis.screens.dialog import Done
from decisis.screens.fence_rows import code_of
from decisis.screens.form import listed
from decisis.screens.note_form import Editing, Slot, Values, advice, cautions
from decisis.screens.sheet import Row
from decisis.store.errors import DecisisError
from decisis.store.ledger import PERSON
from decisis.store.notes.fences import Fence, read_fences
from decisis.store.notes.reading import split_target
from decisis.store.project import Store

_CODE = Slot("Code", "a file, with :SYMBOL for one function, class, setting or line")
_WHY = Slot("Why", "Why it is as it is, and what breaks otherwise", "lines")
_SEE = Slot("See", "the ADRs behind it, with commas")


def done(change: changes.Change) -> Done:
    return Done(change.said, change.fence.target)


def adding(store: Store) -> Editing[Fence]:
    def save(_: Fence | None, values: Values) -> Done:
        code, why, by = values["Code"], values["Why"], values["By"]
        if by.strip() and not why.strip():
            return done(changes.confirm_no_constraint(store, PERSON, code, by))
        return done(changes.add_fence(store, PERSON, code, why, by=by, adr=values["See"], lock=bool(values["Locked"])))

    def check(values: Values) -> list[Row]:
        return _preview(store, values["Code"], values["Why"] if values["Locked"] else None, new=True)

    by = Slot("By", "who says so; with no reason, it means no constraint")
    return Editing("New fence", [_CODE, _WHY, _SEE, by, Slot("Locked", "pin the code", "switch")], save, check)


def rewording(store: Store, standing: Standing) -> Editing[Fence]:
    old = standing.fence

    def shown(fence: Fence) -> Values:
        locks = {standing.lock, *(lock.id for lock in changes.locks_on(store, fence))}
        return {"Why": fence.why, "See": ", ".join(name for name in fence.decisions if name not in locks)}

    def save(fence: Fence | None, values: Values) -> Done:
        if fence is None:
            return done(changes.add_fence(store, PERSON, old.target, values["Why"], adr=values["See"]))
        cited = listed(values["See"])
        return done(changes.reword_fence(store, PERSON, fence, values["Why"], cited))

    def reread(_: Fence) -> Fence | None:
        return next((fence for fence in read_fences(store)[0] if fence.target == old.target), None)

    def check(_: Values) -> list[Row]:
        return code_of(store, standing.moved_to or old.path, old.symbol).rows

    return Editing(f"Edit the fence on {old.target}", [_WHY, _SEE], save, check, old, shown, reread)


def moving(store: Store, old: Fence) -> Editing[Fence]:
    def save(_: Fence | None, values: Values) -> Done:
        return done(changes.move_fence(store, PERSON, old.target, values["Code"]))

    def check(values: Values) -> list[Row]:
        return _preview(store, values["Code"], None, new=False)

    return Editing(f"Move the fence on {old.target}", [_CODE], save, check, old, lambda fence: {"Code": fence.target})


def _preview(store: Store, typed: str, locked_for: str | None, *, new: bool) -> list[Row]:
    if not typed.strip():
        return advice("Name the code, and it shows here.")
    try:
        target = changes.existing(store, typed)
        path, symbol = split_target(target)
        lock = [] if locked_for is None else advice(f"The lock {pins_for(store, path, symbol, locked_for).extent}.")
    except DecisisError as error:
        return cautions([str(error)])
    taken = new and any(fence.target == target and fence.why for fence in read_fences(store)[0])
    return (
        cautions([f"{target} is already fenced, and keeps its reason."] * taken)
        + lock
        + code_of(store, path, symbol).rows
    )
