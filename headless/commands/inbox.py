"""The Inbox, in the app and for scripts."""

import os
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import click

from decisis.headless.commands.adopt import say_proposal
from decisis.headless.commands.change import draft_from, draft_options
from decisis.headless.commands.disputes import dispute_data, say_dispute
from decisis.headless.commands.group import open_app
from decisis.headless.commands.output import here, json_option, report, say, yes_option
from decisis.headless.commands.person import confirm_person
from decisis.insight import triage as settle
from decisis.insight.adopt import review, wording
from decisis.insight.cases import Case, find_case, waiting
from decisis.insight.disputes import find_dispute, is_dispute, settle_dispute, waiting_disputes
from decisis.insight.doctor.record import seen_file
from decisis.store.blobs import get_blob
from decisis.store.errors import Invalid
from decisis.store.events import Events
from decisis.store.files import read_cached
from decisis.store.ledger import read_events, segments
from decisis.store.project import Store
from decisis.store.proposals import Proposal, waiting_proposals
from decisis.store.words import shorten


@click.command()
def triage() -> None:
    """Open the app on the newest thing that waits for you."""
    open_app(os.getcwd(), triage=True)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def inbox(context: click.Context, as_json: bool) -> None:
    """List or settle blocks, requests, disagreements and proposals without the app."""
    if context.invoked_subcommand:
        return
    store = here()
    cases, disputes, proposals = waiting(store), waiting_disputes(store), waiting_proposals(store)
    if as_json:
        report([*map(_as_data, cases), *map(dispute_data, disputes), *map(wording.as_data, proposals)])
        return
    for case in cases:
        _summary(case)
    for dispute in disputes:
        say_dispute(dispute)
    for proposal in proposals:
        say_proposal(proposal)
    hint = "Settle them with `decisis triage`, or see `decisis inbox --help`."
    say(hint if cases or disputes or proposals else "Nothing waits for you.")
    if unchecked := _unchecked(store):
        say(f"Things that the guard could not check: {unchecked}. `decisis inbox failures` lists them.")


def _unchecked(store: Store) -> int:
    """Since a person last acknowledged them."""
    if not segments(store):
        return 0
    seen = read_cached(seen_file(store)).get("until")
    with Events(store) as events:
        return sum(event["at"] != seen for event in events.find(kinds=["failure"], since=seen))


@inbox.command()
@click.argument("name", metavar="ID")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show an item with its diff, or a proposal with its evidence."""
    store = here()
    if is_dispute(name):
        dispute = find_dispute(store, name)
        return report(dispute_data(dispute)) if as_json else say_dispute(dispute)
    found = review.find_proposal(store, name) if _is_proposal(store, name) else find_case(store, name)
    if as_json:
        report(wording.as_data(found) if isinstance(found, Proposal) else _as_data(found))
    elif isinstance(found, Proposal):
        say_proposal(found)
        for each in found.evidence:
            say("\n".join(filter(None, [each.place, each.message, each.excerpt])) + "\n")
        say("Choices: accept, accept --lock, reject")
    else:
        _summary(found)
        say(f"{_diff(found)}\n\nChoices: {', '.join(found.actions)}")


@inbox.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("-l", "--lock", is_flag=True, help="Lock it too, so that its rules stop an agent's edit.")
@yes_option
@json_option
def accept(names: tuple[str, ...], lock: bool, yes: bool, as_json: bool) -> None:
    """Record proposals as decisions and fences."""
    _answer(names, "accept", lambda store, each: review.accept(store, each, lock=lock), yes, as_json)


@inbox.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@yes_option
@json_option
def reject(names: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Turn proposals down for good."""
    _answer(names, "reject", review.reject, yes, as_json)


def _answer(
    names: tuple[str, ...], action: str, how: Callable[[Store, Proposal], review.Answered], yes: bool, as_json: bool
) -> None:
    store = here()
    proposals = {each.id: each for each in (review.find_proposal(store, name) for name in names)}.values()
    confirm_person(f"{action.capitalize()} {', '.join(f'“{shorten(each.text, 60)}”' for each in proposals)}?", yes)
    rows = []
    for proposal in proposals:
        done = how(store, proposal)
        made = {"decision": done.decision or None, "fence": done.fence or None}
        rows.append({"id": proposal.id, "action": action, "result": done.said, **made})
        if not as_json:
            say(done.said)
    if as_json:
        report(rows)


@inbox.command()
@click.argument("name", metavar="ID")
@click.argument("side", type=int)
@click.option("--reason", default="", help="Why, for the record.")
@yes_option
@json_option
def choose(name: str, side: int, reason: str, yes: bool, as_json: bool) -> None:
    """Settle a disagreement between branches with one side's value."""
    _settle_dispute(here(), name, side, reason, yes, as_json)


def _settle_dispute(store: Store, name: str, side: int | None, reason: str, yes: bool, as_json: bool) -> None:
    dispute = find_dispute(store, name)
    confirm_person(f"{dispute.title}. {'Keep what holds' if side is None else f'Take side {side}'}?", yes)
    result = settle_dispute(store, dispute.id, side, reason)
    _tell(dispute.id, "uphold" if side is None else "choose", result, as_json)


def _tell(name: str, action: str, result: str, as_json: bool) -> None:
    if as_json:
        report({"id": name, "action": action, "result": result})
    else:
        say(result)


def _is_proposal(store: Store, name: str) -> bool:
    return bool(name) and any(each.id.startswith(name.upper()) for each in waiting_proposals(store))


@inbox.command()
@json_option
def failures(as_json: bool) -> None:
    """List the last 50 things that the guard could not check."""
    store = here()
    events = reversed(deque(read_events(store, ("failure",)), 50))
    rows = [{"when": event["ts"], **get_blob(store, event["content"])} for event in events]
    if as_json:
        report(rows)
    else:
        say("\n".join(f"{row['when'][:19]}  {row.get('message', '')}" for row in rows) or "The guard has not failed.")


def _settling(name: str, summary: str) -> Callable[[Callable[..., str]], click.Command]:
    """A subcommand that takes an item's id and a reason, and that only a person may run."""

    def decorate(action: Callable[..., str]) -> click.Command:
        @inbox.command(name, help=summary)
        @click.argument("item", metavar="ID")
        @click.option("--reason", default="", help="Why, for the record.")
        @yes_option
        @json_option
        def command(item: str, reason: str, yes: bool, as_json: bool, **options: Any) -> None:
            store = here()
            if _is_proposal(store, item):
                raise Invalid(f"{item} is a proposal; answer it with `decisis inbox accept` or `decisis inbox reject`.")
            if is_dispute(item):
                if name != "uphold":
                    raise Invalid("Settle a disagreement with `decisis inbox uphold` or `decisis inbox choose`.")
                return _settle_dispute(store, item, None, reason, yes, as_json)
            case = find_case(store, item)
            confirm_person(f"{case.title}. {summary.rstrip('.')}?", yes)
            _tell(case.item.id, name, action(store, case.item.id, reason, **options), as_json)

        command.params += reversed(getattr(action, "__click_params__", []))
        return command

    return decorate


_settling("uphold", "Keep the rule, or decline a request.")(settle.uphold)
_settling("allow", "Waive the broken rules on that file once.")(settle.allow_once)
_settling("approve", "Do what an agent's request asks.")(settle.approve)
_settling("restore", "Take a change that slipped through back out.")(settle.restore)


@_settling("false-alarm", "Except that file from the rules that fired.")
@click.option("--drop", is_flag=True, help="Drop the rules for every file.")
def _false_alarm(store: Store, name: str, reason: str, drop: bool) -> str:
    return settle.false_alarm(store, name, reason, drop=drop)


@_settling("replace", "Supersede the decision with a new one.")
@click.argument("text")
@draft_options
def _replace(store: Store, name: str, reason: str, text: str, **options: Any) -> str:
    return settle.replace(store, name, draft_from(store, text, None, options), reason)


def _summary(case: Case) -> None:
    say(f"{case.item.id}  {case.item.kind:7}  {case.title}", bold=True)
    lines = [f"{decision.id}: {decision.text}" for decision in case.decisions]
    lines += [f"{r.rule}, line {r.line}: {r.code}" for r in case.reasons if r.policy != "tamper"]
    lines += [f"proposes: {case.proposal.text}"] if case.proposal and case.proposal.text else []
    lines += [f"because: {case.request_reason}"] if case.request_reason else []
    lines += [f"command: {case.command}"] if case.command else []
    say("".join(f"  {line}\n" for line in lines))


def _diff(case: Case) -> str:
    return "\n".join("..." if line.sign == "@" else line.sign + line.text for line in case.diff)


def _as_data(case: Case) -> dict[str, object]:
    item = case.item
    return {
        "id": item.id,
        "kind": item.kind,
        "title": case.title,
        "created": item.created,
        "agent": item.agent,
        "session": item.session,
        "path": item.path or None,
        "decisions": item.decision_ids,
        "findings": [asdict(reason) for reason in case.reasons],
        "diff": _diff(case),
        "command": case.command or None,
        "reason": case.request_reason or None,
        "proposal": case.proposal and asdict(case.proposal),
        "actions": case.actions,
    }
