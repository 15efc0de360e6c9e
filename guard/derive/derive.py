"""A decision's prose and its code in, rules out. Prose that lays nothing down gives none."""

from __future__ import annotations

from decisis.guard.code.languages import is_doc, is_test, language_of
from decisis.guard.code.manifests import is_manifest
from decisis.guard.code.terms import Term
from decisis.guard.derive import lexicon, pins, places, prose, sequence, structure, values
from decisis.guard.derive.bans import bans
from decisis.guard.derive.ground import Ground
from decisis.guard.derive.idioms import idioms
from decisis.guard.derive.keeps import keeps
from decisis.guard.derive.reversals import reversals
from decisis.guard.locks import MAX_PARSED
from decisis.guard.rules.rule import TOP_LEVEL, Rule, parse_rule
from decisis.store.deadline import TooSlow, within
from decisis.store.errors import Invalid
from decisis.store.redact import MARK, redact
from decisis.store.words import stems

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.decision import Decision
    from decisis.store.tree import WorkTree

MAX_DERIVED = 12
MAX_SECONDS = 20.0
_FILES_READ = 3000
_FILES_PARSED = 8


def derive_rules(decision: Decision, tree: WorkTree) -> list[str]:
    if not (decision.paths or decision.locked):
        return derive_from(decision, {})  # the whole project is read only for a lock
    patterns = decision.patterns(tree.store.root)
    paths = [name for pattern in patterns for name in tree.names(pattern)]
    paths = [name for name in paths if name in patterns or not (is_doc(name) or is_test(name) or name.endswith("lock"))]
    roots = set(stems(decision.text))
    ranked = []
    for path in sorted(paths, key=lambda path: -sum(root in path.lower() for root in roots))[:_FILES_READ]:
        if (text := tree.read(path)) is not None and (path in patterns or len(text) < 200_000):
            lowered = f"{path} {text}".lower()
            ranked.append((path in patterns, sum(root in lowered for root in roots) + is_manifest(path), path, text))
    best = sorted(ranked, key=lambda entry: entry[:2], reverse=True)[: max(_FILES_PARSED, len(patterns))]
    try:
        return within(
            MAX_SECONDS,
            lambda: derive_from(decision, {p: _readable(p, redact(text), roots) for _, _, p, text in best}, paths),
        )
    except TooSlow:
        from decisis.store.failures import record_failure

        problem = "took too long to read, so its rules come from its words alone; state them with `decisis rules`."
        record_failure(tree.store, f"The code of a decision on {decision.where} {problem}")
        return derive_from(decision, {}, paths)


def _readable(path: str, text: str, roots: set[str]) -> str:
    """Of a file too long to parse whole, the blocks that mention the decision's words."""
    if len(text) <= MAX_PARSED:
        return text
    from decisis.guard.code.focus import focus

    kept = focus(language_of(path, text), text, text, sorted(roots))[0]
    return kept if len(kept) - kept.count("\n") <= MAX_PARSED else ""


def derive_from(decision: Decision, files: dict[str, str], paths: list[str] | None = None) -> list[str]:
    """`files` holds the code to ground the rules in; `paths` names everything in scope."""
    ground = Ground(decision, files, paths or list(files))
    if not ground.text.strip():
        return []
    rules = structure.no_imports(ground) or _from_words(ground)
    places.confine(ground, rules)
    return [text for text in dict.fromkeys(map(str, rules)) if MARK not in text and _reads_back(text)][:MAX_DERIVED]


def _from_words(ground: Ground) -> list[Rule]:
    """The surest reading first. Pins are a guess, made only where nothing names the code to protect."""
    if monopolies := places.monopolies(ground):
        return monopolies
    steps, spelled_out = sequence.orders(ground)
    in_settings = steps and any(source.language.data for source in ground.sources) and not prose.numbers(ground.text)
    exact = structure.dependencies(ground) or ([] if spelled_out or in_settings else values.values(ground))
    habits = idioms(ground)
    covered = {lexicon.key(text) for rule in exact or steps if rule.op != "banned" for text in _names(rule)}
    bounds = [rule for rule in exact if rule.op != "banned"]
    settled = spelled_out or any(rule.kind == "dependency" or rule.symbol == TOP_LEVEL for rule in bounds + habits)
    kept = (
        [] if settled or (bounds and any(source.language.data for source in ground.sources)) else keeps(ground, covered)
    )
    covered |= {
        lexicon.key(term) for rule in habits if rule.near != lexicon.MONEY or ground.project_wide for term in rule.terms
    }
    banned = [
        rule
        for rule in bans(ground, [rule.subject for rule in kept])
        if not covered.issuperset(map(lexicon.key, rule.terms))
    ]
    rules = banned + habits + (exact or steps) + kept + _reversals(ground, kept) + pins.arguments(ground, kept)
    names_its_ban = (banned or habits) and any(
        m.stance != "wanted" and (m.is_code or m.known or (m.is_acronym and m.direct and bool(banned)))
        for m in ground.said
    )
    if not (ground.is_report or names_its_ban or settled or exact or kept or any(rule.symbol for rule in habits)):
        rules += values.likeliest_setting(ground) or pins.pins(
            ground, 0.7 if steps or habits else 0.3, only_guards=bool(steps)
        )
    return rules


def _reversals(ground: Ground, kept: list[Rule]) -> list[Rule]:
    return [
        reversal
        for source in ground.sources
        if source.language.name in ("shell", "sql")
        for rule in kept
        for use in Term(rule.subject, source).uses(source.statements)
        for reversal in reversals(use.statement, source)
    ]


def _names(rule: Rule) -> list[str]:
    return [rule.subject, rule.subject.rpartition(".")[2], rule.target.strip('"'), f"{rule.subject}={rule.target}"]


def _reads_back(text: str) -> bool:
    try:
        return str(parse_rule(text)) == text
    except Invalid:
        return False
