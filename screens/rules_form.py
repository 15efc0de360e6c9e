"""The rules editor: one rule a line, each tried on today's code as it is typed."""

from __future__ import annotations

from collections.abc import Callable

from textual.content import Content

from decisis.guard.rules.rule import EXAMPLES
from decisis.insight import decisions
from decisis.insight.decisions import Draft
from decisis.insight.rules import RuleStatus, in_force, rule_status
from decisis.screens.decision_form import DecisionForm
from decisis.screens.decision_rows import trial_rows
from decisis.screens.dialog import Done
from decisis.screens.form import listed, paragraph
from decisis.screens.sheet import Row, heading
from decisis.screens.text import MUTED, one_line, plain
from decisis.store.decision import Decision
from decisis.store.ledger import PERSON
from decisis.store.project import Store


class RulesForm(DecisionForm):
    DEFAULT_CSS = """
    RulesForm .field TextArea { min-height: 4; max-height: 8; }
    """
    old: Decision

    def __init__(self, store: Store, old: Decision, rules: list[str]) -> None:
        """`rules` stand in for those of a decision that has none stored."""
        super().__init__(f"Rules of {old.id}: {old.text}", store, old)
        self._unstored = rules
        self.check.border_title = one_line(f"Today, in {old.where}").pad(1, 1)
        self.fields = {"Rules": paragraph("One rule a line. Delete a line to drop its rule.")}
        self.keybar.offer({"save": "Save", "next_part": "Scroll the result", "back": "Cancel"})

    def values_of(self, decision: Decision) -> dict[str, str]:
        rules = self._unstored if decision.rules is None else decision.rules
        return {"Rules": "".join(f"{rule}\n" for rule in rules)}

    def examine(self) -> None:
        old, rules = self.old, self._rules()
        self.checker.ask(lambda: rule_status(self.store, old, rules), self._report)

    def saver(self) -> Callable[[], Done]:
        old, rules, dirty = self.old, self._rules(), self.dirty

        def save() -> Done:
            if not dirty:
                return Done("Nothing was changed.", old.id)
            new = decisions.amend(self.store, PERSON, old.id, Draft(rules=rules), version=old.version).decision
            return Done(in_force(new), new.id)

        return save

    def _rules(self) -> list[str]:
        return listed(self.value("Rules"), "\n")

    def _report(self, statuses: list[RuleStatus]) -> None:
        rows = trial_rows(statuses)
        rows += heading("Examples", "any rule may end with “in SYMBOL” or “except PATH”")
        rows += [Row(plain(example, MUTED), Content("  ")) for example in EXAMPLES.values()]
        self.check.show(rows, keep_place=True)
