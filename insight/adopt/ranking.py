"""Choosing the few proposals that are worth a person's minute."""

from __future__ import annotations

from collections import Counter

from decisis.insight.adopt.checks import Checker
from decisis.insight.adopt.known import Claim, Memory, claim_of
from decisis.store.proposals import Proposal

WORTH_PROPOSING = 0.5
MAX_CANDIDATES = 600
# Each proposal taken makes the next of its source, and the next from its file, this much less welcome.
_SOURCE_FATIGUE, _FILE_FATIGUE = 0.025, 0.015
_MOST_EVIDENCE = 3


def fresh(found: list[Proposal], answered: set[str], memory: Memory) -> list[Proposal]:
    """One proposal for each matter, with the evidence of its twins. An answer to any of them settles them all."""
    kept: list[tuple[Proposal, Claim]] = []
    worthy = [each for each in found if each.score >= WORTH_PROPOSING or each.id in answered]
    worthy.sort(key=lambda each: (each.id not in answered, -each.score))
    for proposal in worthy[: MAX_CANDIDATES + len(answered)]:
        claim = claim_of(proposal)
        twin = next((other for other, known in kept if _are_twins(proposal, claim, other, known)), None)
        if twin is None:
            kept.append((proposal, claim))
        elif twin.source != proposal.source:
            twin.evidence = (twin.evidence + proposal.evidence)[:_MOST_EVIDENCE]
            twin.score += 0.04
    return [proposal for proposal, _ in kept if proposal.id not in answered and not memory.holds(proposal)]


def best(candidates: list[Proposal], checker: Checker, limit: int) -> list[Proposal]:
    """Best first, and varied. Trying rules on the code is slow, so it waits until a proposal is about to be taken."""
    chosen: list[Proposal] = []
    left, checked = list(candidates), set()
    taken: Counter[str] = Counter()

    def welcome(proposal: Proposal) -> float:
        tired = _SOURCE_FATIGUE * taken[proposal.source] + _FILE_FATIGUE * taken[proposal.evidence[0].path]
        return proposal.score - tired

    while left and len(chosen) < limit:
        top = max(left, key=welcome)
        if top.id not in checked:
            checker.project.progress(f"Trying rules on today's code: {len(chosen)} of {min(limit, len(candidates))}")
            checked.add(top.id)
            _weigh(top, checker)
            continue
        left.remove(top)
        if top.score >= WORTH_PROPOSING:
            chosen.append(top)
            taken.update([top.source, top.evidence[0].path])
    return chosen


def _weigh(proposal: Proposal, checker: Checker) -> None:
    """Code that goes against a rule in many places shows that the project has not decided so, whatever it wrote."""
    had_rules = bool(proposal.rules)
    checker.check(proposal)
    breaks = sum(check.count for check in proposal.checks)
    stated = proposal.source == "instruction"
    proposal.score -= 0.05 * (had_rules and not proposal.rules)
    proposal.score -= min(0.06 + 0.015 * breaks, 0.18 if stated else 0.3) * bool(breaks)
    proposal.score = round(proposal.score, 3)


def _are_twins(proposal: Proposal, claim: Claim, other: Proposal, known: Claim) -> bool:
    if proposal.id == other.id:
        return True
    if proposal.is_fence or other.is_fence:  # a target has one fence
        return proposal.is_fence == other.is_fence and (proposal.target == other.target or claim.roots == known.roots)
    return claim.repeats(known)
