"""Recording and changing decisions. No tool can loosen a lock: that files a request for a person."""

from decisis.headless.replies import WAITING, match_row, match_sentence
from decisis.headless.server.binding import Reply, Text, Writes
from decisis.insight import decisions
from decisis.insight.decisions import Draft, Outcome
from decisis.insight.rules import cautions, in_force
from decisis.store.decision import Decision
from decisis.store.errors import Invalid
from decisis.store.owners import handed_over, owner_of
from decisis.store.project import Store


class ChangeDecisions(Writes):
    def record_decision(
        self,
        decision: str,
        file_path: Text = "",
        symbol: Text = "",
        context: Text = "",
        do_not_revert: bool = False,
        session_id: Text = "",
        tags: list[str] | None = None,
        force: bool = False,
        alternatives_considered: list[str] | None = None,
        would_re_examine_if: Text = "",
        rules: list[str] | None = None,
        file_paths: list[str] | None = None,
    ) -> Reply:
        """Record a choice that should outlast this session, with its reason in context. file_path is a file, folder
        or glob (file_paths for several; none for the whole project). do_not_revert locks it, so that edits which
        break its rules are stopped. State the rules if you can, or they are derived from the text: "forbid md5",
        "keep select_for_update", "value MAX_ATTEMPTS <= 3", "order session.commit before send_receipt",
        "no-import app/domain -> app.web", "dependency chalk == 4.1.2", "dependency moment banned",
        "pin `STATEMENT`". force skips the warning about similar decisions."""
        bound = self._binding.store()
        store, paths = owner_of(bound, [file_path, *(file_paths or ())])
        draft = Draft(
            decision,
            context,
            paths,
            symbol,
            tags,
            do_not_revert,
            rules or None,
            alternatives_considered,
            would_re_examine_if,
        )
        outcome = decisions.record(store, self._binding.actor(session_id), draft)
        stored = outcome.decision
        reply = {
            "recorded": True,
            "decision_id": stored.id,
            "session_id": stored.fields["session_id"],
            "do_not_revert": stored.locked,
            "tags": stored.tags,
            "rules": stored.rules,
            "hint": " ".join([_hint(store, stored), *handed_over(bound, store)]),
        }
        if matches := [m for m in outcome.matches if not force or (m.kind == "conflict" and m.decision.locked)]:
            reply["_conflict_warning"] = {
                "kind": "conflict" if any(match.kind == "conflict" for match in matches) else "duplicate",
                "message": " ".join(map(match_sentence, matches)) + " To replace one, call supersede_decision.",
                "conflicting_decision_ids": [match.decision.id for match in matches],
                "matches": [match_row(match) for match in matches],
            }
        return reply

    def supersede_decision(
        self,
        old_id: str,
        new_decision: str,
        reason: str,
        file_path: Text = "",
        context: Text = "",
        do_not_revert: bool | None = None,
        tags: list[str] | None = None,
        rules: list[str] | None = None,
    ) -> Reply:
        """Replace a decision. The successor keeps the scope, context, tags and lock unless you give others.
        Replacing a locked decision files a request for the developer."""
        draft = Draft(
            new_decision, context or None, [file_path] if file_path else None, None, tags, do_not_revert, rules or None
        )
        store = self._binding.store()
        outcome = decisions.supersede(store, self._binding.actor(), old_id, draft, reason)
        new = outcome.decision
        if outcome.request:
            return {**_waiting(outcome), "old_id": new.id, "new_id": None, "reason": reason}
        return {
            **({} if new.active else {"pending": True, "path": new.source}),
            "success": True,
            "old_id": new.supersedes,
            "new_id": new.id,
            "reason": reason,
            "hint": _hint(store, new),
        }

    def set_decision_flag(
        self,
        decision_id: str,
        do_not_revert: bool | None = None,
        tags: list[str] | None = None,
        is_outdated: bool | None = None,
        force: bool = False,
    ) -> Reply:
        """Lock, unlock, retag or retire a decision. Unlocking or retiring a lock files a request for the developer,
        with force too."""
        asked = {"do_not_revert": do_not_revert, "tags": tags, "is_outdated": is_outdated}
        if all(value is None for value in asked.values()):
            raise Invalid("Nothing to change was given; pass do_not_revert, tags or is_outdated.")
        store, actor = self._binding.store(), self._binding.actor()
        outcomes = {}
        if tags is not None:
            outcomes["tags"] = decisions.amend(store, actor, decision_id, Draft(tags=tags))
        if is_outdated is not None:
            outcomes["is_outdated"] = decisions.mark_outdated(store, actor, decision_id, outdated=is_outdated)
        if do_not_revert is not None:
            outcomes["do_not_revert"] = decisions.amend(store, actor, decision_id, Draft(locked=do_not_revert))
        last = [*outcomes.values()][-1].decision
        updates = {name: last.tags if name == "tags" else asked[name] for name, o in outcomes.items() if not o.request}
        waiting = next((_waiting(outcome) for outcome in outcomes.values() if outcome.request), {})
        return {"success": True, "decision_id": last.id, "updates": updates, "hint": _hint(store, last), **waiting}

    def mark_decision_outdated(self, decision_id: str, reason: Text = "", force: bool = False) -> Reply:
        """Retire a decision that no longer holds and has no successor. For a lock this files a request for the
        developer, with force too."""
        outcome = decisions.mark_outdated(self._binding.store(), self._binding.actor(), decision_id, reason)
        decision = outcome.decision
        state = {
            "decision_id": decision.id,
            "do_not_revert": decision.locked,
            "is_outdated": decision.status == "outdated",
        }
        return {"success": True, "error": None, **state, **(_waiting(outcome) if outcome.request else {})}

    def reaffirm_decision(self, decision_id: str) -> Reply:
        """Note that a decision was reviewed and still holds."""
        decision = decisions.reaffirm(self._binding.store(), self._binding.actor(), decision_id).decision
        return {"success": True, "decision_id": decision.id, "reaffirmed_at": decision.fields["reaffirmed_at"]}


def _hint(store: Store, decision: Decision) -> str:
    warnings = [f"Warning: {caution}" for caution in cautions(store, decision, quick=True)]
    return " ".join([in_force(decision), *warnings])


def _waiting(outcome: Outcome) -> Reply:
    message = WAITING.format(outcome.decision.id, outcome.request)
    return {"success": False, "pending": True, "request_id": outcome.request, "error": message, "hint": message}
