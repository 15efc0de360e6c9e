"""What people and agents do to decisions. Agents tighten; a change of theirs that would loosen a lock waits."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from decisis.guard.derive.derive import derive_rules
from decisis.guard.derive.identifiers import governed_identifiers
from decisis.guard.rules.rule import parse_rule
from decisis.store import clock, scope
from decisis.store.blobs import digest
from decisis.store.conflicts import Match, compare
from decisis.store.decision import Decision
from decisis.store.errors import Invalid, Stale
from decisis.store.failures import record_failure
from decisis.store.inbox import Inbox
from decisis.store.indexer import open_index
from decisis.store.ledger import Actor, Ledger
from decisis.store.owners import require_own
from decisis.store.project import Store
from decisis.store.redact import redact, redact_all
from decisis.store.tree import WorkTree
from decisis.store.words import split
from decisis.store.writer import Writer, writing

MAX_RULES = 50
_GROUNDS = ("decision", "context", "file_path", "file_paths", "symbol", "alternatives_considered")


@dataclass
class Draft:
    """A decision's content. None leaves a field as it is, or as the predecessor had it."""

    text: str | None = None
    context: str | None = None
    paths: list[str] | None = None  # empty for the whole project
    symbol: str | None = None
    tags: list[str] | None = None
    locked: bool | None = None
    rules: list[str] | None = None  # None derives them from the prose; empty is guidance only
    alternatives: list[str] | None = None
    revisit_if: str | None = None


@dataclass
class Outcome:
    """`request` is the Inbox item's id where the change waits for a person; `decision` is then unchanged."""

    decision: Decision
    request: str | None = None
    matches: list[Match] = field(default_factory=list)


def record(store: Store, actor: Actor, draft: Draft) -> Outcome:
    fields = _grounded(store, _fields(store, draft, needs_text=True))
    with writing(store, actor) as writer:
        matches = compare(writer.index, fields["decision"], _as_decision(fields).paths)
        return Outcome(writer.add(fields), matches=matches)


def amend(
    store: Store, actor: Actor, name: str, draft: Draft, *, reason: str = "", version: str | None = None
) -> Outcome:
    """Change a decision in place. With `version`, refuse if it has changed since the caller read it."""
    wanted = _fields(store, draft, needs_text=draft.text is not None)
    with writing(store, actor) as writer:
        old = writer.index.get(name)
        if version is not None and version != old.version:
            raise Stale(f"{old.id} was changed by someone else meanwhile; look at it again before saving.")
        changes = {key: value for key, value in wanted.items() if (value or None) != (old.fields.get(key) or None)}
        if draft.rules is None or wanted["rules"] == old.rules:
            changes.pop("rules_from", None)
        elif not draft.rules:
            changes["rules"] = []
        if _loosens(old, changes) and not actor.person:
            return ask_person(store, actor, old, "unlock" if draft.locked is False else "amend", reason, vars(draft))
        reworded = any(key in changes for key in _GROUNDS)
        newly_locked = changes.get("do_not_revert") and not (old.rules and old.paths)
        if (reworded or newly_locked) and draft.rules is None and not old.rules_stated:
            merged = {key: value for key, value in {**old.fields, **changes}.items() if key != "rules"}
            derived = _still_meant(old, _as_decision(_grounded(store, merged)))
            if derived != old.rules:
                changes |= {"rules": derived, "rules_from": "derived"}
        if reworded and not old.source:
            changes |= _terms(_as_decision({**old.fields, **changes}), WorkTree(store))
        return Outcome(writer.amend(old, changes, reason) if changes else old)


def reaffirm(store: Store, actor: Actor, name: str) -> Outcome:
    with writing(store, actor) as writer:
        return Outcome(writer.amend(_active(writer, name), {"reaffirmed_at": clock.now()}))


def mark_outdated(store: Store, actor: Actor, name: str, reason: str = "", *, outdated: bool = True) -> Outcome:
    with writing(store, actor) as writer:
        old = writer.index.get(name)
        if old.source:
            _require_switchable(old, actor, outdated)
        if outdated and old.binding and not actor.person:
            return ask_person(store, actor, old, "outdate", reason, {})
        if old.status == "superseded" or outdated == (old.status == "outdated"):
            return Outcome(old)
        details = {"outdated_at": clock.now(), "outdated_reason": reason or None} if outdated else {}
        return Outcome(writer.amend(old, {"is_outdated": outdated, **details}))


def supersede(
    store: Store, actor: Actor, name: str, draft: Draft, reason: str, tree: WorkTree | None = None, title: str = ""
) -> Outcome:
    """The successor keeps the lock, context, scope and tags unless the draft says otherwise.

    An ADR's successor is an ADR, with `title` if one is given. An agent's is only proposed.
    """
    stated = _fields(store, draft, needs_text=True)
    with writing(store, actor) as writer:
        old = writer.index.get(name)
        if old.status == "superseded":
            raise Invalid(f"{old.id} was already superseded by {old.superseded_by}; supersede that one.")
        if old.status in ("proposed", "rejected"):
            raise Invalid(f"{old.id} is {old.status}, so there is nothing to supersede; change or reject it instead.")
        if old.binding and not actor.person:
            return ask_person(store, actor, old, "supersede", reason, vars(draft))
        kept = {key: old.fields[key] for key in ("file_path", "file_paths", "symbol", "tags") if old.fields.get(key)}
        fields = {**kept, "do_not_revert": old.locked, **stated}
        fields = _grounded(store, {"context": old.context or None, **fields}, tree)
        if old.source:
            return Outcome(_adr_successor(writer, old, {**fields, "title": title}, reason))
        new = writer.add({**fields, "supersedes": old.id, "supersede_reason": reason or None})
        writer.amend(old, {"is_superseded": True, "superseded_by": new.id}, reason)
        return Outcome(new)


def preview(store: Store, draft: Draft) -> Outcome:
    """What `record` would store and report, without writing."""
    decision = _as_decision(_grounded(store, _fields(store, draft, needs_text=True)))
    with open_index(store) as index:
        return Outcome(decision, matches=compare(index, decision.text, decision.paths))


def grounded_fields(store: Store, draft: Draft) -> dict[str, Any]:
    """A draft under the log's names, with its rules. Its text may be missing."""
    return _grounded(store, _fields(store, draft, needs_text=False))


def _adr_successor(writer: Writer, old: Decision, fields: dict[str, Any], reason: str) -> Decision:
    from decisis.store.adrs.names import Name
    from decisis.store.adrs.write import add_adr, supersede_adr

    title, accepted = old.fields["title"], writer.actor.person
    fields |= {
        "supersedes": old.id,
        "context": "\n\n".join(filter(None, [reason, fields.get("context")])),
        "consequences": f"The earlier decision, {title}, no longer holds.",
    }
    new = add_adr(writer, fields, "accepted" if accepted else "proposed", folder=Name(old.source).folder)
    return supersede_adr(writer, old, new, reason) if accepted else Decision({**new.fields, "supersedes": old.id})


def _require_switchable(old: Decision, actor: Actor, outdated: bool) -> None:
    """Retiring an ADR and reviving it must not be a way to accept one."""
    if old.status in ("proposed", "rejected", "unknown"):
        raise Invalid(f"{old.id} is not in force; a person settles it with `decisis adr accept` or `reject`.")
    if old.status == "outdated" and not (outdated or actor.person):
        raise Invalid(f"Only a person may accept an ADR; ask the developer to run `decisis adr accept {old.id}`.")


def _fields(store: Store, draft: Draft, *, needs_text: bool) -> dict[str, Any]:
    """What a draft states, checked, under the log's names."""
    if needs_text and not (draft.text or "").strip():
        raise Invalid("The decision is empty; say in a sentence what was decided.")
    fields: dict[str, Any] = {}
    texts = {"decision": draft.text, "context": draft.context, "would_re_examine_if": draft.revisit_if}
    fields |= {key: text if text.strip() else None for key, text in texts.items() if text is not None}
    if draft.paths is not None:
        paths = scope.normalise(store, draft.paths)
        require_own(store, paths)
        fields |= {"file_path": paths[0] if paths else None, "file_paths": paths if len(paths) > 1 else None}
    if draft.symbol is not None:
        fields["symbol"] = draft.symbol.strip().removesuffix("()") or None
    if draft.tags is not None:
        fields["tags"] = sorted({redact(tag.strip()).lower() for tag in draft.tags if tag.strip()})
    if draft.locked is not None:
        fields["do_not_revert"] = draft.locked
    if draft.alternatives is not None:
        fields["alternatives_considered"] = [item for item in draft.alternatives if item.strip()]
    if draft.rules is not None:
        if len(draft.rules) > MAX_RULES:
            raise Invalid(f"A decision may have {MAX_RULES} rules; split it into several decisions.")
        rules = [str(parse_rule(rule)) for rule in draft.rules if rule.strip()]
        fields |= {"rules": list(dict.fromkeys(rules)), "rules_from": "stated"}
    return fields


def _grounded(store: Store, fields: dict[str, Any], tree: WorkTree | None = None) -> dict[str, Any]:
    tree = tree or WorkTree(store)
    safe = redact_all(fields)  # a rule or a term would keep a secret without the words that show it to be one
    if "rules" in fields:
        return fields | _terms(_as_decision(safe), tree)
    try:
        rules = derive_rules(_as_decision(safe), tree)
    except Exception as error:  # noqa: BLE001 - the decision is worth more than its rules
        record_failure(store, f"No rules could be derived for a decision ({error!r}); state them with `decisis rules`.")
        rules = []
    return {**fields, "rules": rules, "rules_from": "derived", **_terms(_as_decision({**safe, "rules": rules}), tree)}


def _terms(decision: Decision, tree: WorkTree) -> dict[str, list[str]]:
    terms = governed_identifiers(decision, tree)
    return {"terms": terms} if terms or decision.fields.get("terms") else {}


def _still_meant(old: Decision, new: Decision) -> list[str]:
    """The new rules, and the old ones that only today's code speaks against: a violation must not erase its rule."""
    fresh, former = new.rules or [], (old.rules or []) if new.paths == old.paths and new.symbol == old.symbol else []
    said = " ".join([new.text, new.context, *new.alternatives]).lower()
    banned = [rule for rule in former if rule.startswith("forbid ") and rule.split()[1].lower() in said]
    if split(new.text) != split(old.text) or not former:
        return list(dict.fromkeys([*(rule for rule in banned if f"keep {rule.split()[1]}" not in fresh), *fresh]))
    bans = [rule for rule in fresh if rule.startswith("forbid ")]
    return list(dict.fromkeys([*banned, *bans, *(rule for rule in former if not rule.startswith("forbid "))]))


def _as_decision(fields: dict[str, Any]) -> Decision:
    return Decision({"id": "", **fields})


def _active(writer: Writer, name: str) -> Decision:
    decision = writer.index.get(name)
    if not decision.active:
        raise Invalid(f"{decision.id} is {decision.status}; choose an active decision, or record a new one.")
    return decision


def _loosens(old: Decision, changes: dict[str, Any]) -> bool:
    dropped_rule = "rules" in changes and (old.rules is None or not set(old.rules) <= set(changes["rules"]))
    return old.binding and (dropped_rule or any(key in changes for key in ("do_not_revert", *_GROUNDS)))


def ask_person(store: Store, actor: Actor, old: Decision, action: str, reason: str, draft: dict[str, Any]) -> Outcome:
    """Put a change in the Inbox, unless the same one waits there."""
    key = digest(repr((old.id, action, draft)))[:16]
    with Ledger(store) as ledger:
        if waiting := Inbox(store).with_key(key):
            return Outcome(old, waiting.id)
        data = {"item": "request", "action": action, "decision": old.id, "key": key}
        return Outcome(old, ledger.append("request", actor, data, {"reason": reason, "draft": draft})["id"])
