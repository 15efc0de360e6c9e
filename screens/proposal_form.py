"""Changing a proposal and accepting it, with its rules tried on today's code as they are typed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from decisis.insight.adopt import review
from decisis.insight.adopt.wording import as_decision, kind_of
from decisis.insight.rules import RuleStatus, rule_status
from decisis.screens.decision_form import NewForm
from decisis.screens.decision_rows import trial_rows
from decisis.screens.dialog import Done
from decisis.screens.form import Field, line, listed, paragraph
from decisis.store import scope
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.project import Store
from decisis.store.proposals import Proposal


class ProposalForm(NewForm):
    def __init__(self, store: Store, proposal: Proposal, then: str) -> None:
        """`then` is the proposal to select afterwards."""
        super().__init__(store, as_decision(proposal), f"Edit and accept this {kind_of(proposal)}")
        self._proposal = proposal
        self._then = then
        self.check.border_title = " Its rules on today's code "
        fence: dict[str, Field] = {"Reason": paragraph("Why this code is as it is"), "Governs": line("one file")}
        shared = {label: self.fields[label] for label in ("Decision", "Reason", "Governs")}
        self.fields = {
            **(fence if proposal.is_fence else shared),
            "Symbol": self.fields["Symbol"],
            "Rules": paragraph("One rule a line; none is guidance only"),
            "Locked": self.fields["Locked"],
        }
        self.keybar.offer({"save": "Accept", "next_part": "Next field", "back": "Cancel"})

    def values_of(self, decision: Decision) -> dict[str, str]:
        reason = self._proposal.text if self._proposal.is_fence else self._proposal.why
        return {**super().values_of(decision), "Reason": reason, "Rules": "\n".join(self._proposal.rules)}

    def examine(self) -> None:
        edited = self._edited()

        def tried() -> list[RuleStatus]:
            paths = scope.normalise(self.store, edited.paths)
            return rule_status(self.store, as_decision(replace(edited, paths=paths)))

        self.checker.ask(tried, lambda statuses: self.check.show(trial_rows(statuses)))

    def saver(self) -> Callable[[], Done]:
        edited, lock = self._edited(), bool(self.value("Locked"))

        def save() -> Done:
            if edited.is_fence and len(edited.paths) != 1:
                raise Invalid("A fence stands on one file; name it under Governs.")
            return Done(review.accept(self.store, edited, lock=lock).said, self._then)

        return save

    def _edited(self) -> Proposal:
        draft = self.draft(lambda label: self.value(label) if label in self.fields else None)
        text, why = (draft.context, "") if self._proposal.is_fence else (draft.text, draft.context)
        rules = listed(self.value("Rules"), "\n")
        symbol = (draft.symbol or "").strip()
        return replace(
            self._proposal, text=text or "", why=why or "", paths=draft.paths or [], symbol=symbol, rules=rules
        )
