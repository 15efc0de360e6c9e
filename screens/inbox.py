"""The Inbox: what agents were stopped from doing, or ask to do, then disagreements, then proposals."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from decisis.insight import triage
from decisis.insight.adopt import review
from decisis.insight.adopt.review import Answered
from decisis.insight.adopt.wording import kind_of
from decisis.insight.cases import Case, waiting
from decisis.insight.disputes import Clash, Disagreement, settle_dispute, waiting_disputes
from decisis.screens import case_rows, decision_rows, dispute_rows, proposal_rows
from decisis.screens.choice import Choice
from decisis.screens.decision_form import ReplaceForm
from decisis.screens.dialog import Done
from decisis.screens.false_alarm import FalseAlarm
from decisis.screens.keys import bind
from decisis.screens.list_pane import ListPane
from decisis.screens.proposal_form import ProposalForm
from decisis.screens.proposal_review import answer
from decisis.screens.sheet import Row, Sheet
from decisis.screens.text import ACCENT, BAD, GOOD, MUTED, WARNING, fit, one_line, path_end, plain, when
from decisis.store.decision import Decision
from decisis.store.disputes import Dispute
from decisis.store.inbox import Inbox
from decisis.store.project import Store
from decisis.store.proposals import Proposal, answers_file, proposals_file, waiting_proposals

Waiting = Case | Disagreement | Proposal
_KINDS = {
    "block": ("■ blocked", BAD),
    "slip": ("▲ slipped", WARNING),
    "tamper": ("◆ tamper", "$text-accent"),
    "request": ("? request", ACCENT),
}
_SETTLED = "That item was settled elsewhere."
_EMPTY = Content.assemble(
    ("✓ Nothing waits for you.\n\n", f"bold {GOOD}"),
    "When an agent is stopped by a locked decision, or asks to loosen one, it shows here at once.\n\n",
    "Press 2 to record and lock decisions, or run `decisis adopt` to have some proposed.",
)


class InboxPane(ListPane[Waiting]):
    TITLE = "Inbox"
    BINDINGS = bind("uphold", "allow", "replace", "false_alarm", "restore", "open")
    BINDINGS += bind("accept_locked", "skip", "mark", "editor", "events")
    SCOPED_CSS = False  # the size classes are on the screen
    DEFAULT_CSS = """
    InboxPane {
        #list { height: auto; }
        Picker { height: auto; max-height: 20vh; }
        &.empty Picker { height: 1fr; max-height: 100%; }
        #change { height: 1fr; }
        #side { height: auto; }
        #grounds { height: auto; max-height: 34vh; }
        #choices { display: none; height: auto; }
    }
    .wide InboxPane {
        #details { layout: horizontal; }
        #change { width: 11fr; }
        #side { width: 9fr; height: 1fr; }
        #grounds { height: 1fr; max-height: 100%; }
    }
    .wide.tall InboxPane {
        #grounds { height: auto; min-height: 9; max-height: 65%; }
        #choices { display: block; height: 1fr; }
    }
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._change = Sheet(id="change", classes="panel")
        self._grounds = Sheet(id="grounds", classes="panel")
        self._choices = Sheet(id="choices", classes="panel")
        self._choices.can_focus = False
        self._choices.border_title = "Settle it"
        self._presented = ""
        self._unselected = _SETTLED  # why no row is selected
        self._marks: set[str] = set()

    @staticmethod
    def count(store: Store) -> int:
        return len(Inbox(store).items()) + len(waiting_disputes(store)) + len(waiting_proposals(store))

    @staticmethod
    def watched(store: Store) -> list[str]:
        return [proposals_file(store), answers_file(store)]

    def details(self) -> ComposeResult:
        yield self._change
        yield Vertical(self._grounds, self._choices, id="side")

    def fetch(self) -> list[Waiting]:
        return [*waiting(self.store), *waiting_disputes(self.store), *waiting_proposals(self.store)]

    def id_of(self, record: Waiting) -> str:
        return record.item.id if isinstance(record, Case) else record.id

    def words(self, record: Waiting) -> tuple[str, str]:
        if isinstance(record, Proposal):
            known = [record.id, record.source, record.why, *record.rules]
            return f"proposal {kind_of(record)} {record.evidence[0].path} {record.text}", " ".join(known)
        if isinstance(record, Disagreement):
            return dispute_rows.words(record)
        item = record.item
        rest = [item.id, item.agent, *item.decision_ids, record.command, record.request_reason]
        rest += [f"{reason.rule} {reason.code}" for reason in record.reasons]
        return f"{_KINDS[item.kind][0]} {item.path} {case_rows.summary(record)}", " ".join(rest)

    def captions(self) -> tuple[str, Content]:
        return "Waiting for you" if self.sieve.records else "Inbox", _EMPTY

    def draw(self, record: Waiting, width: int) -> Content:
        room = min(max(width // 5, 16), 36)
        if isinstance(record, Proposal):
            return proposal_rows.list_row(record, room, width, marked=record.id in self._marks)
        if isinstance(record, Disagreement):
            return dispute_rows.list_row(record, room, width)
        item = record.item
        place = path_end(item.path, room) if item.path else " ".join(item.decision_ids) or "shell"
        left = fit(plain(*_KINDS[item.kind]), 11) + fit(one_line(place), room) + "  "
        right = plain(f"  {when(item.created)}" if width > 64 else "", MUTED)
        if width > 90:
            right = fit(one_line(item.agent, MUTED).pad_left(2), 14) + right
        return left + fit(one_line(case_rows.summary(record)), width - left.cell_length - right.cell_length) + right

    def present(self, record: Waiting | None) -> None:
        same, self._presented = self._presented, self.id_of(record) if record else ""
        self._unselected = _SETTLED if record else self._unselected
        if record is None:
            gone = f"{self._unselected} Press j or k to go on." if self.shown else ""
            titles, change, grounds = (Content(), Content()), [Row(plain(gone, MUTED))], []
        elif isinstance(record, Proposal):
            titles = proposal_rows.titles(record)
            change, grounds = proposal_rows.evidence_rows(record), proposal_rows.proposal_rows(record)
        elif isinstance(record, Disagreement):
            titles, change, grounds = dispute_rows.sheets(record)
        else:
            only = record.decisions[0] if len(record.decisions) == 1 else None
            title = one_line(record.title if record.item.kind != "tamper" else _attempt(record))
            titles = title, decision_rows.title(only) if only else Content("Why")
            change, grounds = case_rows.change_rows(record), case_rows.ground_rows(record)
        self._change.border_title, self._grounds.border_title = titles
        self._change.show(change, keep_place=same == self._presented)
        self._grounds.show(grounds, keep_place=same == self._presented)
        self._choices.show(case_rows.choice_rows(_choices(record)) if record else [])

    def actions(self, record: Waiting | None) -> dict[str, str]:
        labels = {name: choice.label for name, choice in _choices(record).items()} if record else {}
        if isinstance(record, Dispute) or (isinstance(record, Case) and record.decisions):
            labels["open"] = "Decision"
        if isinstance(record, Proposal) and (marked := self._marked()):
            labels |= {name: f"{labels[name]} {len(marked)}" for name in ("allow", "accept_locked", "uphold")}
        labels |= {"editor": "Editor"} if record and _file_of(record)[0] else {}
        return {**labels, "events": "Timeline"} if isinstance(record, Case) else labels

    async def action_uphold(self) -> None:
        if isinstance(record := self.subject("uphold"), Proposal):
            await self._answer(record, lambda each: review.reject(self.store, each), "Rejected")
        elif isinstance(record, Disagreement):
            await self._take_side(record, None)
        elif record:
            await self.perform(lambda: Done(triage.uphold(self.store, record.item.id)))

    async def action_allow(self) -> None:
        if isinstance(record := self.subject("allow"), Proposal):
            await self._answer(record, lambda each: review.accept(self.store, each), "Accepted")
        elif isinstance(record, Dispute) and len(record.others) == 1:
            await self._take_side(record, *record.others)
        elif isinstance(record, Dispute):
            sides = {str(number): (f"Side {number}", record.described(s)) for number, s in record.others.items()}
            await self.open_dialog(Choice("Take which?", sides), lambda done: self._take_side(record, int(done.record)))
        elif isinstance(record, Case):
            settle = triage.approve if "approve" in record.actions else triage.allow_once
            await self.perform(lambda: Done(settle(self.store, record.item.id)))

    async def action_accept_locked(self) -> None:
        if isinstance(record := self.subject("accept_locked"), Proposal):
            await self._answer(record, lambda each: review.accept(self.store, each, lock=True), "Accepted and locked")

    async def action_restore(self) -> None:
        if isinstance(case := self.subject("restore"), Case):
            await self.perform(lambda: Done(triage.restore(self.store, case.item.id)))

    async def action_replace(self) -> None:
        if not isinstance(case := self.subject("replace"), Case):
            return
        active = {decision.id: decision for decision in case.decisions if decision.active}

        async def replace(done: Done) -> None:
            await self.open_dialog(ReplaceForm(self.store, active[done.record], case))

        await self._choose("Replace which decision?", list(active.values()), replace)

    async def action_false_alarm(self) -> None:
        if isinstance(case := self.subject("false_alarm"), Case):
            await self.open_dialog(FalseAlarm(self.store, case))

    async def action_open(self) -> None:
        if isinstance(record := self.subject("open"), Proposal):
            await self.open_dialog(ProposalForm(self.store, record, self._after(record, [record])))
        elif isinstance(record, Case | Dispute):

            async def jump(done: Done) -> None:
                self.post_message(self.Jumped("Decisions", done.record))

            about = record.decisions if isinstance(record, Case) else [record.decision]
            await self._choose("Go to which decision?", about, jump)

    async def action_editor(self) -> None:
        if record := self.subject("editor"):
            await self.edit_file(lambda: _file_of(record))

    def action_events(self) -> None:
        if isinstance(case := self.subject("events"), Case):
            self.post_message(self.Jumped("Timeline", case.item.id))

    def action_skip(self) -> None:
        if self.picker.cursor is not None and self.picker.cursor + 1 == len(self.shown):
            self.post_message(self.Said("That was the last one. What you skipped still waits."))
        self.select_row(self._place + (self.picker.cursor is not None))

    def action_mark(self) -> None:
        if isinstance(record := self.subject("mark"), Proposal):
            self._marks ^= {record.id}
            self.select_row(self._place + 1)

    async def perform(self, work: Callable[[], Done]) -> None:
        """`a` also allows a block, so one key too many in a review must not land on one."""
        reviewed = isinstance(self.selected, Proposal)
        await super().perform(work)
        if reviewed and isinstance(self.selected, Case | Disagreement):
            self._unselected = "No proposal is left."
            self.select_row(None)

    async def _take_side(self, dispute: Disagreement, number: int | None) -> None:
        await self.perform(lambda: Done(settle_dispute(self.store, dispute.id, number)))

    async def _choose(self, title: str, decisions: list[Decision], then: Callable[[Done], Awaitable[None]]) -> None:
        if len(decisions) == 1:
            return await then(Done("", decisions[0].id))
        await self.open_dialog(Choice(title, {each.id: (each.id, each.text) for each in decisions}), then)

    def _marked(self) -> list[Proposal]:
        """Those in view: a key never answers what the filter hides."""
        return [each for each in self.shown if isinstance(each, Proposal) and each.id in self._marks]

    async def _answer(self, selected: Proposal, how: Callable[[Proposal], Answered], verb: str) -> None:
        proposals = self._marked() or [selected]
        then = self._after(selected, proposals)
        await self.perform(lambda: Done(answer(proposals, how, verb, self._marks), then))

    def _after(self, selected: Proposal, answered: list[Proposal]) -> str:
        """The id of the proposal to go on with. A row's number would not do, as a block may arrive above it."""
        at = self.shown.index(selected)
        around = [*self.shown[at:], *reversed(self.shown[:at])]
        return next((each.id for each in around if isinstance(each, Proposal) and each not in answered), "")


def _choices(record: Waiting) -> dict[str, case_rows.Choice]:
    if isinstance(record, Disagreement):
        return dispute_rows.choices(record)
    return proposal_rows.choices(record) if isinstance(record, Proposal) else case_rows.choices(record)


def _file_of(record: Waiting) -> tuple[str, int]:
    if isinstance(record, Proposal):
        return record.evidence[0].path, record.evidence[0].line
    if isinstance(record, Disagreement):
        return (record.remark.path, record.remark.line) if isinstance(record, Clash) else ("", 1)
    return record.item.path, next((reason.line for reason in record.reasons if reason.line), 1)


def _attempt(case: Case) -> str:
    return f"{case.item.agent} {'changed' if case.item.data.get('landed') else 'tried to change'} the guard"
