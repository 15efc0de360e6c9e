"""The forms that record, edit and replace a decision. Each shows the rules that saving would put in force."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from decisis.insight import decisions, triage
from decisis.insight.cases import Case
from decisis.insight.decisions import Draft, Outcome
from decisis.insight.rules import in_force
from decisis.screens.decision_adrs import still_citing
from decisis.screens.dialog import Done
from decisis.screens.form import Form, Switch, line, listed, paragraph
from decisis.screens.sheet import Row
from decisis.screens.text import GOOD, MUTED, WARNING, one_line, plain
from decisis.store.decision import Decision
from decisis.store.errors import Invalid, Stale
from decisis.store.indexer import open_index
from decisis.store.ledger import PERSON
from decisis.store.project import Store
from decisis.store.tree import WorkTree


class DecisionForm(Form[Decision]):
    def reread(self, record: Decision) -> Decision:
        with open_index(self.store) as index:
            return index.get(record.id)


class NewForm(DecisionForm):
    def __init__(self, store: Store, old: Decision | None = None, title: str = "New decision") -> None:
        super().__init__(title, store, old)
        self.check.border_title = " What the guard will do "
        self.fields = {
            "Decision": paragraph("What was decided, such as: Use bcrypt for password hashing"),
            "Reason": paragraph("Why, and what was turned down"),
            "Governs": line("files, folders or globs, with commas; empty is the whole project"),
            "Symbol": line("only this function or class"),
            "Rejected": line("alternatives, with semicolons"),
            "Revisit": line("what would reopen the question"),
            "Tags": line("with commas"),
            "Locked": Switch("agents cannot undo it", "guidance only: it stops no edit", value=True),
        }

    def values_of(self, decision: Decision) -> dict[str, str]:
        values = {
            "Decision": decision.text,
            "Reason": decision.context,
            "Governs": ", ".join(decision.paths),
            "Symbol": decision.symbol,
            "Rejected": "; ".join(decision.alternatives),
            "Revisit": decision.revisit_if,
            "Tags": ", ".join(decision.tags),
            "Locked": "yes" * decision.locked,
        }
        return {label: text for label, text in values.items() if label in self.fields}

    def draft(self, read: Callable[[str], str | None]) -> Draft:
        locked = read("Locked") if "Locked" in self.fields else None
        return Draft(
            text=_trimmed(read("Decision")),
            context=_trimmed(read("Reason")),
            paths=_items(read("Governs"), ","),
            symbol=read("Symbol"),
            tags=_items(read("Tags"), ","),
            locked=None if locked is None else bool(locked),
            alternatives=_items(read("Rejected"), ";"),
            revisit_if=read("Revisit"),
        )

    def previewer(self) -> Callable[[], Outcome]:
        draft = self.draft(self.value)
        return lambda: decisions.preview(self.store, draft)

    def examine(self) -> None:
        if not self.value("Decision").strip():
            self.checker.forget()
            self.check.show([Row(plain("Write the decision, and the rules drawn from it show here.", MUTED))])
            return
        preview = self.previewer()
        self.checker.ask(lambda: self._report(preview()), self.check.show)

    def saver(self) -> Callable[[], Done]:
        draft = self.draft(self.value)

        def save() -> Done:
            new = decisions.record(self.store, PERSON, draft).decision
            return Done(f"Recorded {new.id}. {in_force(new)}", new.id)

        return save

    def _report(self, outcome: Outcome) -> list[Row]:
        decision, warn = outcome.decision, plain("! ", WARNING)
        rows = [
            Row(plain(f"{path} matches no file yet.", WARNING), warn)
            for path in decision.paths
            if not WorkTree(self.store).names(path)
        ]
        for other, kind, _, why in outcome.matches:
            if not (self.old and other.id == self.old.id):
                verb = "Contradicts" if kind == "conflict" else "Repeats"
                rows.append(Row(plain(f"{verb} {other.id} ({why}): ", WARNING) + one_line(other.text), warn))
        mark = plain("✓ ", GOOD) if decision.rules and decision.binding else plain("· ", MUTED)
        return [*rows, Row(plain(in_force(decision)), mark)]


class EditForm(NewForm):
    """Locking has its own key, so that no lock is lifted without the question."""

    old: Decision

    def __init__(self, store: Store, old: Decision) -> None:
        super().__init__(store, old, f"Edit {old.id}")
        del self.fields["Locked"]

    def previewer(self) -> Callable[[], Outcome]:
        old = self.old
        reworded = replace(self.draft(self.changed), tags=None, revisit_if=None) != Draft()
        rules = None if reworded and not old.rules_stated else old.rules
        draft = replace(self.draft(self.value), locked=old.binding, rules=rules)
        return lambda: decisions.preview(self.store, draft)

    def saver(self) -> Callable[[], Done]:
        old, draft = self.old, self.draft(self.changed)

        def save() -> Done:
            if draft == Draft():
                return Done("Nothing was changed.", old.id)
            new = decisions.amend(self.store, PERSON, old.id, draft, version=old.version).decision
            return Done(f"Saved {new.id}. {in_force(new)}", new.id)

        return save


class ReplaceForm(NewForm):
    """With `case`, saving also settles that Inbox item."""

    old: Decision

    def __init__(self, store: Store, old: Decision, case: Case | None = None) -> None:
        super().__init__(store, old, f"Replace {old.id}")
        self._case = case
        decision, *rest = self.fields.items()
        self.fields = dict([decision, ("Why now", line("what changed; kept in the history")), *rest])

    def values_of(self, decision: Decision) -> dict[str, str]:
        """What the old decision turned down may be the very thing that the new one chooses."""
        return {**super().values_of(decision), "Rejected": "", "Revisit": ""}

    def previewer(self) -> Callable[[], Outcome]:
        # The old reason is kept for the record, but yields no rule.
        case, draft = self._case, replace(self.draft(self.value), context=self.changed("Reason"))
        return lambda: triage.preview_replace(self.store, case, draft) if case else decisions.preview(self.store, draft)

    def saver(self) -> Callable[[], Done]:
        old, case, why = self.old, self._case, self.value("Why now").strip()
        changes = self.draft(self.changed)
        draft = replace(changes, text=old.text if changes.text is None else changes.text)

        def save() -> Done:
            if changes == Draft():
                raise Invalid("This is still the old decision; write what holds now, or cancel.")
            if self.reread(old).version != old.version:
                raise Stale(old.id)
            if case:
                return Done(triage.replace(self.store, case.item.id, draft, why, old.id))
            new = decisions.supersede(self.store, PERSON, old.id, draft, why).decision
            return Done(f"{new.id} replaces {old.id}. {in_force(new)}{still_citing(self.store, new)}", new.id)

        return save


def _trimmed(text: str | None) -> str | None:
    return text and text.strip()


def _items(text: str | None, separator: str) -> list[str] | None:
    return None if text is None else listed(text, separator)
