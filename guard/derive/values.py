"""`value` rules: the setting that a decision names, or whose value it quotes."""

from __future__ import annotations

import re

from decisis.guard.code.assigned_in_code import Assignment
from decisis.guard.code.assignments import assignments
from decisis.guard.code.lexer import is_name, is_string, unquoted
from decisis.guard.code.quantities import UNITS, digits, number, spelling
from decisis.guard.code.source import Source
from decisis.guard.code.terms import plain
from decisis.guard.derive import practices, prose
from decisis.guard.derive.ground import Ground, weight_of
from decisis.guard.derive.spelling import spelled
from decisis.guard.rules.rule import Rule
from decisis.guard.rules.value import named
from decisis.store.words import split, stems

_LITERALS = frozenset("true false none null nil".split())
_LABELS = frozenset("name kind apiversion description title app label labels version".split())
_SURE = 2.4


def values(ground: Ground) -> list[Rule]:
    scored = _scored(ground)
    least = _SURE + ground.project_wide
    chosen = [entry for entry in scored if entry[0] >= least and (entry[0] >= scored[0][0] - 0.15 or entry[3])]
    # Each number of the text may speak of a setting of its own.
    for amount in prose.numbers(ground.text):
        matching = [entry for entry in scored if _equal(entry[2], amount)]
        alone = len(matching) == 1 and amount[0] > 1 and not ground.project_wide
        chosen += [entry for entry in matching[:1] if entry[0] >= least or alone]
    return [rule for _, source, item, _ in chosen[:6] for rule in _rules(ground, source, item)]


def likeliest_setting(ground: Ground) -> list[Rule]:
    """For a file of settings and prose that names none of them."""
    scored = sorted(
        ((score * _prior(item), source, item) for score, source, item, _ in _scored(ground) if source.language.data),
        key=lambda entry: -entry[0],
    )
    least = max(0.35 + 2 * ground.project_wide, scored[0][0] * 0.85) if scored else 0
    return [rule for score, source, item in scored[:2] if score >= least for rule in _rules(ground, source, item)]


def _prior(item: Assignment) -> float:
    """What a file calls itself is rarely the decision; a switch or a safeguard often is."""
    if plain(item.name) in _LABELS or "metadata" in item.path:
        return 0.3
    switch = spelling(item.value) in ("true", "false")
    return 1.3 if switch or not practices.SAFEGUARDS.isdisjoint(stems(item.name)) else 1


def _scored(ground: Ground) -> list[tuple[float, Source, Assignment, bool]]:
    """Settings by how surely the text means them, with whether it spells their name."""
    weights = ground.weights(ground.text, ground.context)
    amounts = prose.numbers(ground.text)
    scored = []
    for source in ground.sources:
        scope = set(ground.scope(source))
        for item in assignments(source):
            if not _is_setting(item, source) or (item.statement.function and item.statement not in scope):
                continue
            if not item.call or (amounts and number(item.value) is not None) or source.language.dashed:
                score, spelt = _score(ground, source, item, weights, amounts)
                scored.append((score, source, item, spelt))
    return sorted(scored, key=lambda entry: -entry[0])


def _score(
    ground: Ground, source: Source, item: Assignment, weights: dict[str, float], amounts: list[tuple[float, str]]
) -> tuple[float, bool]:
    spelt, hinted = _is_named(item, ground)
    roots = stems(item.name) or [plain(item.name)]
    hits = [weight_of(root, weights) for root in roots]
    echo = 0.8 * max(hits) + 0.8 * sum(hits) / len(hits) + 0.3 * min(2, sum(hits) - max(hits))
    score = 3.0 if spelt else echo + hinted
    around = {root for name in [*item.path[:-1], item.statement.owner] for root in stems(name)} - set(roots)
    score += 0.4 * min(2, sum(weight_of(root, weights) for root in around))
    if any(_equal(item, amount) for amount in amounts):
        score += 2.0
    elif _is_quoted(item, ground):
        score += 2.5 if len(spelling(item.value)) > 8 and not spelling(item.value).isalpha() else 1.2
    elif amounts and number(item.value) is not None and prose.comparison(ground.text) != "==":
        score += 1.3 if max(hits) else 0
    if spelt:
        return score, True
    if source.language.data and len(item.value) == 1:  # `when: manual` speaks through its value
        safeguards = practices.SAFEGUARDS.intersection(stems(item.value[0]))
        score += 1.2 * max((weight_of(root, weights) for root in safeguards), default=0)
    if plain(item.name) in _LABELS:
        score *= 0.5
    return score - 0.3 * bool(item.call), False


def _is_setting(item: Assignment, source: Source) -> bool:
    value = item.value
    if item.name.lower().removeprefix("of").removeprefix("from").strip("_") in UNITS and len(item.path) > 2:
        return False  # the `minutes` of `TTL = timedelta(minutes=15)`
    if len(value) > 24 or len(spelled(value)) > 120 or "`" in spelled(value):
        return False
    if source.language.dashed or number(value) is not None:
        return True
    names = [token for token in value if is_name(token)]
    if not names:
        return any(map(is_string, value))
    last = names[-1]
    return "(" not in value and (last.isupper() or last.lower() in _LITERALS or (last[0].isupper() and len(names) > 1))


def _is_named(item: Assignment, ground: Ground) -> tuple[bool, float]:
    """Whether the text spells the name as code, and a bonus where it has it as a plain word."""
    hinted = 0.0
    for mention in ground.said:
        text = re.split(r" ?[=(]|: ", mention.text)[0].lstrip("-")
        if text and (named(text, item) or plain(text.rpartition(".")[2]) == plain(item.name)):
            if mention.is_code or (text == item.name and ("-" in text or (not text.islower() and mention.lead))):
                return True, 0.0
            hinted = 0.4
    return False, hinted


def _is_quoted(item: Assignment, ground: Ground) -> bool:
    value = spelling(item.value)
    if value in ("true", "false"):
        words = r"true|on|enabled?|required?" if value == "true" else r"false|off|disabled?|never|not|no"
        return bool(re.search(rf"\b(?:{words})\b", ground.text.lower()))
    last = unquoted(item.value[-1]).lower() if "." in item.value and is_name(item.value[-1]) else value
    return any(
        m.stance != "refused" and m.text.lower().rpartition("=")[2].strip(" \"'") in (value, last) for m in ground.said
    )


def _scales(item: Assignment, amount: tuple[float, str]) -> list[float]:
    """What a number in prose may come to in the setting's own unit."""
    value, unit = amount
    if unit in ("%", "percent"):
        return [value, value / 100]
    size = UNITS.get(unit) or {"megabytes": 1024**2, "kilobytes": 1024, "gigabytes": 1024**3}.get(unit)
    if not size:
        return [value]
    own = [UNITS[word] for word in split(item.name) if word in UNITS and len(word) > 1]
    coarser = [value * size / 86400] if size > 86400 and size not in (1024**2, 1024**3) else []  # weeks as days
    decimal = {1024: 1e3, 1024**2: 1e6, 1024**3: 1e9}.get(int(size))
    return [value * size / own[0]] if own else [value * size, *coarser, value, value * (decimal or size * 1000)]


def _equal(item: Assignment, amount: tuple[float, str]) -> bool:
    return number(item.value) in _scales(item, amount)


def _rules(ground: Ground, source: Source, item: Assignment) -> list[Rule]:
    program = next((m.text for m in ground.said if m.text.islower() and m.text in "".join(item.value[1:2])), None)
    if program and item.name in ("ENTRYPOINT", "CMD") and len(program) > 3:
        return [Rule("keep", program, symbol=item.name)]
    if element := _listed(ground, source, item):
        return [Rule("keep", element)]
    closed = source.language.name == "docker" or source.language.data or "only" in ground.text.lower()
    if item.value[0] == "[" and not closed:
        return [Rule("keep", item.name)]  # a list may grow
    if re.search(r"(?i)\b(?:ha(?:ve|s)|sets?|needs?|gets?|pass(?:es)?) an? ", ground.text) and _is_free(ground, item):
        return [Rule("keep", item.name)]
    name, symbol = _address(source, item)
    function = item.statement.function
    sweeping = re.search(r"(?i)\b(?:all|every|always|never|any|no)", ground.text)
    if function and function.name.isidentifier() and not sweeping:
        symbol = function.name  # an argument of one call says nothing of the file's other calls
    rules = [Rule("value", name, *_bound(ground, item), symbol=symbol)]
    read = sum(item.name in s.tokens and not s.logs for s in source.statements) > 1
    if read and not source.language.data and not item.statement.function and len(item.path) == 1 and not item.call:
        rules.append(Rule("keep", item.name))  # a constant that nothing reads limits nothing
    return rules


def _bound(ground: Ground, item: Assignment) -> tuple[str, str]:
    """The operator and the target of a setting's rule."""
    current, target, amounts = number(item.value), spelled(item.value), prose.numbers(ground.text)
    own = [c for c in re.split(r"[;,]| and ", ground.text) if any(_equal(item, n) for n in prose.numbers(c))]
    op = prose.comparison(own[0]) if own else "=="
    op = prose.comparison(ground.text) if op == "==" and len(amounts) < 2 else op
    if current is None:
        if op == "==" or not any(map(str.isdigit, target)):
            return "==", target
        return op, min(target.split(), key=digits) if op == ">=" else max(target.split(), key=digits)
    if op != "==" and not own:
        readings = [bound for amount in amounts for bound in _scales(item, amount)]
        # The code may not keep to the decision yet.
        if bounds := [bound for bound in readings if (current <= bound) == (op == "<=")] or readings[:1]:
            target = f"{min(bounds, key=lambda bound: abs(bound - current)):.12g}"
    return op, target


def _is_free(ground: Ground, item: Assignment) -> bool:
    """In "it must have a limit" the number is anyone's to choose."""
    return number(item.value) is not None and not prose.numbers(ground.text)


def _listed(ground: Ground, source: Source, item: Assignment) -> str | None:
    """One entry of a list that may grow, such as a hook or a middleware, is kept rather than fixed."""
    closed = " only" in ground.text or any(m.text.lower() in ("only", "exactly") for m in ground.said)
    if closed or source.language.name == "docker":
        return None
    peers = [other for other in assignments(source) if other.name == item.name and other.value != item.value]
    is_list = item.value[0] == "[" or (item.statement.children and len(item.value) > 1)
    said = {m.text.lower() for m in ground.said if m.stance == "wanted"}
    entries = [unquoted(token) for token in item.value if unquoted(token).lower() in said and not token[0].isdigit()]
    is_entry = peers and source.language.data and "-" in (item.statement.parent or item.statement).tokens
    return entries[0] if entries and (is_list or is_entry) else None


def _address(source: Source, item: Assignment) -> tuple[str, str]:
    """The shortest dotted name, and if need be the function, that leaves out the file's other settings of that name."""
    others = [
        other
        for other in assignments(source)
        if spelling(other.value) != spelling(item.value) or (source.language.data and other.path != item.path)
        if _is_setting(other, source)
    ]
    pairs = [f"{outer}.{item.name}" for outer in reversed(item.path[:-1])]
    for name in [item.name, *pairs, *(".".join(item.path[-size:]) for size in range(3, len(item.path) + 1))]:
        if not any(named(name, other) for other in others):
            return name, ""
    function = item.statement.function
    return (item.name, function.name) if function and function.name.isidentifier() else (".".join(item.path), "")
