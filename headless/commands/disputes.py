"""A disagreement between branches, as the Inbox's commands show it."""

from decisis.headless.commands.output import say
from decisis.insight.disputes import Clash, Disagreement
from decisis.store.stricter import value_of


def say_dispute(dispute: Disagreement) -> None:
    say(f"{dispute.id}  merge    {dispute.title}", bold=True)
    if isinstance(dispute, Clash):
        return say(f"  {dispute.remark}\n  keep what holds with `decisis inbox uphold {dispute.id}`\n")
    lines = [f"{dispute.decision.id}: {dispute.decision.text}"]
    for number, side in enumerate(dispute.sides, 1):
        author = ", ".join(filter(None, [side.by, side.ts[:10]]))
        lines.append(f"side {number}: {dispute.described(side)}" + (f"  ({author})" if author else ""))
    lines.append(f"holds: {dispute.holds}")
    lines.append(f"keep that with `decisis inbox uphold {dispute.id}`, or `decisis inbox choose {dispute.id} SIDE`")
    say("".join(f"  {line}\n" for line in lines))


def dispute_data(dispute: Disagreement) -> dict[str, object]:
    head = {"id": dispute.id, "kind": "disagreement", "title": dispute.title}
    if isinstance(dispute, Clash):
        place = {"path": dispute.remark.path, "line": dispute.remark.line}
        return {**head, **place, "decisions": [], "text": str(dispute.remark), "actions": ["uphold"]}
    sides = [
        {
            "side": number,
            "value": value_of(dispute.field, side.values),
            "text": dispute.worded(side.values),
            "agent": side.by or None,
            "created": side.ts or None,
        }
        for number, side in enumerate(dispute.sides, 1)
    ]
    return {
        **head,
        "created": dispute.created,
        "decisions": [dispute.decision.id],
        "field": dispute.field,
        "sides": sides,
        "holds": {"value": value_of(dispute.field, dispute.held), "text": dispute.holds},
        "actions": ["uphold", "choose"],
    }
