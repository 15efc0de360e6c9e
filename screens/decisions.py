"""The Decisions pane: find a decision, see what it guards, and change it."""

from __future__ import annotations

from functools import partial

from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.rules import in_force, rules_of
from decisis.screens import decision_adrs
from decisis.screens.decision_form import EditForm, NewForm, ReplaceForm
from decisis.screens.decision_list import DecisionList
from decisis.screens.dialog import Ask, Done
from decisis.screens.keys import bind
from decisis.screens.links import ABOUT
from decisis.screens.rules_form import RulesForm
from decisis.screens.sheet import question
from decisis.store.adrs.watch import watched_paths
from decisis.store.decision import Decision
from decisis.store.errors import Stale
from decisis.store.files import read_exact
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.project import Store


class DecisionsPane(DecisionList):
    TITLE = "Decisions"
    BINDINGS = bind("new", "open", "lock", "rules", "replace", "reaffirm", "outdate", "retired")
    BINDINGS += bind("allow", "uphold", "promote", "editor", "events", "code", "successor", "predecessor")
    SCOPED_CSS = False  # the size classes are on the screen
    DEFAULT_CSS = """
    DecisionsPane {
        #list { height: 36%; }
        #problems { display: none; dock: top; height: auto; max-height: 3; padding: 0 1; }
    }
    .wide DecisionsPane {
        layout: horizontal;
        #list { width: 1fr; height: 1fr; }
    }
    """

    @staticmethod
    def count(store: Store) -> int:
        with open_index(store) as index:
            return len(index.problems) + sum(adr.status == "proposed" for adr in index.adrs())

    @staticmethod
    def watched(store: Store) -> list[str]:
        return watched_paths(store)

    def actions(self, record: Decision | None) -> dict[str, str]:
        retired = {"retired": "Hide retired" if self.retired else "Show retired"}
        if record is None:
            return {"new": "New", **retired}
        links = {"successor": "Newer"} if record.superseded_by else {}
        links |= {"predecessor": "Older"} if record.supersedes else {}
        links |= {"events": "Blocks", "code": "Code"}
        if record.active:
            own = {"open": "Edit", "lock": "Unlock" if record.locked else "Lock", "rules": "Rules", **links}
            own |= {"replace": "Replace", "filter": "Filter", "outdate": "Outdate", "reaffirm": "Reaffirm"}
            own |= {} if record.source else {"promote": "To ADR"}
        elif record.status in ("proposed", "unknown"):
            own = {"allow": "Accept", "uphold": "Reject", "open": "Edit", "rules": "Rules"}
        elif record.status == "rejected":
            own = {"allow": "Accept"}
        elif record.status == "outdated":
            own = {"outdate": "Make active", "open": "Edit", "replace": "Replace"}
        else:
            own = {"open": ""} if record.superseded_by else {}
        return {"new": "New", **own, **links, "editor": "Editor", **retired}

    def action_events(self) -> None:
        if decision := self.subject("events"):
            self.post_message(self.Jumped("Timeline", ABOUT + decision.id))

    async def action_code(self) -> None:
        from decisis.screens.governed import Governed, spots_of

        if decision := self.subject("code"):
            await self.open_dialog(Governed(self.store, decision.id, lambda: spots_of(self.store, decision)))

    def action_successor(self) -> None:
        if decision := self.subject("successor"):
            self.post_message(self.Jumped(self.TITLE, decision.superseded_by))

    def action_predecessor(self) -> None:
        if decision := self.subject("predecessor"):
            self.post_message(self.Jumped(self.TITLE, decision.supersedes))

    async def action_new(self) -> None:
        await self.open_dialog(NewForm(self.store))

    async def action_open(self) -> None:
        if (old := self.subject("open")) and old.superseded_by:
            self.action_successor()
        elif old:
            await self.open_dialog(EditForm(self.store, old))

    async def action_replace(self) -> None:
        if old := self.subject("replace"):
            await self.open_dialog(ReplaceForm(self.store, old))

    async def action_rules(self) -> None:
        if old := self.subject("rules"):
            await self.prepare_dialog(lambda: partial(RulesForm, self.store, old, rules_of(self.store, old)))

    async def action_lock(self) -> None:
        if not (old := self.subject("lock")):
            return

        def switch(reason: str = "") -> Done:
            draft = Draft(locked=not old.locked)
            new = decisions.amend(self.store, PERSON, old.id, draft, reason=reason, version=old.version).decision
            return Done(f"Locked {new.id}. {in_force(new)}" if new.locked else f"Unlocked {new.id}.")

        if old.locked:
            rows = question(old.text, "Agents will still be shown it, but it will stop no edit.")
            await self.open_dialog(Ask(f"Unlock {old.id}?", rows, "Unlock", switch, reason=True))
        else:
            await self.perform(switch)

    async def action_reaffirm(self) -> None:
        if old := self.subject("reaffirm"):
            await self.perform(
                lambda: Done(f"Reaffirmed {decisions.reaffirm(self.store, PERSON, old.id).decision.id}.")
            )

    async def action_outdate(self) -> None:
        if not (old := self.subject("outdate")):
            return

        def switch(reason: str = "") -> Done:
            with open_index(self.store) as index:
                if index.get(old.id).version != old.version:
                    raise Stale(f"{old.id} was changed by someone else meanwhile; look at it again first.")
            decisions.mark_outdated(self.store, PERSON, old.id, reason, outdated=old.active)
            return Done(
                f"{old.id} is outdated. Press . to see retired decisions." if old.active else f"{old.id} is active."
            )

        if old.active:
            rows = question(old.text, "Agents will no longer be shown it, and it will stop no edit.")
            await self.open_dialog(Ask(f"Mark {old.id} outdated?", rows, "Mark outdated", switch, reason=True))
        else:
            await self.perform(switch)

    async def action_allow(self) -> None:
        if old := self.subject("allow"):
            await self.open_dialog(decision_adrs.accepting(self.store, old))

    async def action_uphold(self) -> None:
        if old := self.subject("uphold"):
            await self.open_dialog(decision_adrs.rejecting(self.store, old))

    async def action_promote(self) -> None:
        if old := self.subject("promote"):
            await self.open_dialog(decision_adrs.promoting(self.store, old))

    async def action_editor(self) -> None:
        if old := self.subject("editor"):
            await self.edit_file(lambda: _written_at(self.store, old))


def _written_at(store: Store, decision: Decision) -> tuple[str, int]:
    """An ADR's file. A record of the log is edited in its form, so this is the code that it names, if any."""
    from decisis.screens.governed import spots_of

    if decision.source:
        return decision.source, 1
    if spots := spots_of(store, decision) if decision.paths else []:
        return spots[0].path, spots[0].first
    lines = (read_exact(store.log) or "").split("\n")
    return store.log, next((number for number, line in enumerate(lines, 1) if f'"{decision.id}"' in line), 1)
