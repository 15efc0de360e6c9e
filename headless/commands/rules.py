"""Showing and changing a decision's rules."""

from dataclasses import asdict

import click

from decisis.guard.derive.derive import derive_rules
from decisis.guard.rules.rule import parse_rule
from decisis.headless.commands.change import actor_for, tell
from decisis.headless.commands.output import here, json_option, report, say, yes_option
from decisis.headless.commands.person import current_actor
from decisis.insight import decisions
from decisis.insight.rules import Place, in_force, rule_status, rules_of
from decisis.store.errors import NotFound
from decisis.store.indexer import open_index
from decisis.store.tree import WorkTree

_PLACES = 10


@click.command()
@click.argument("name", metavar="ID")
@click.option("--add", multiple=True, metavar="RULE", help="Add a rule.")
@click.option("--drop", multiple=True, metavar="WHICH", help="Drop a rule, by its number or its text.")
@click.option("--change", multiple=True, nargs=2, metavar="WHICH RULE", help="Put another rule in its place.")
@click.option("--derive", is_flag=True, help="Work the rules out afresh from the text and today's code.")
@yes_option
@json_option
def rules(
    name: str,
    add: tuple[str, ...],
    drop: tuple[str, ...],
    change: tuple[tuple[str, str], ...],
    derive: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Show or change a decision's rules, and where they hold.

    \b
    forbid md5                               keep select_for_update
    value MAX_ATTEMPTS <= 3                  order session.commit before send_receipt
    no-import library/domain -> library.web  dependency chalk == 4.1.2
    pin `hmac.compare_digest(a, b)`          dependency moment banned
    """
    store = here()
    with open_index(store) as index:
        decision = index.get(name)
    if add or drop or change or derive:
        old = rules_of(store, decision)
        swaps = {_which(old, which): str(parse_rule(rule)) for which, rule in change} | {
            _which(old, which): "" for which in drop
        }
        base = derive_rules(decision, WorkTree(store)) if derive else old
        new = [*(swaps.get(rule, rule) for rule in base), *(str(parse_rule(rule)) for rule in add)]
        actor = current_actor() if set(old) <= set(new) else actor_for(store, name, "Loosen", yes)
        outcome = decisions.amend(store, actor, name, decisions.Draft(rules=new))
        if outcome.request:
            tell(outcome, "", as_json)
        decision = outcome.decision
    statuses = rule_status(store, decision)
    if as_json:
        report({"id": decision.id, "enforced": decision.binding, "rules": [asdict(status) for status in statuses]})
        return
    say(f"{decision.id}  {decision.text}", bold=True)
    if not (statuses and decision.binding):
        say(in_force(decision))
    for number, status in enumerate(statuses, 1):
        say(f"\n{number}. {status.rule}", bold=True)
        say(f"   {status.error or status.meaning}")
        _places("holds on", status.holds)
        _places("already broken at", status.breaks)
        for name in status.skipped:
            say(f"   not evaluated on {name}: it took too long")
        if not (status.holds or status.breaks or status.error or status.skipped):
            say(f"   no line has it now; files covered: {status.files}")


def _places(label: str, places: list[Place]) -> None:
    for place in places[:_PLACES]:
        say(f"   {label} {place.path}:{place.line}  {place.code}")
    if len(places) > _PLACES:
        say(f"   and {len(places) - _PLACES} more, which --json lists")


def _which(known: list[str], which: str) -> str:
    numbered = {str(number): rule for number, rule in enumerate(known, 1)} | {rule: rule for rule in known}
    if which.strip() not in numbered:
        raise NotFound(f"The decision has no rule {which!r}; `decisis rules ID` lists them with their numbers.")
    return numbered[which.strip()]
