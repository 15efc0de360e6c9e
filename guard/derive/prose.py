"""The clauses, words, numbers and bounds of a decision, and whether it lays anything down."""

from __future__ import annotations

import re

from decisis.guard.derive.stance import Clause, Mention

_WORD = (
    r"`[^`\n]+`|\b[A-Z]{2,}(?: [A-Z]{2,}\b)+(?: \*)?|\"[^\"\n]{1,60}\"|(?<!\w)'[^'\n]{1,60}'(?!\w)|SELECT \*|\w+n't|"
    r"(?:--?|[@#.$%])?\w(?:[\w./:@*+-]*[\w*])?!?(?:<[\w, ]+>)?(?:\((?:[^()\n]|\(\)){0,60}\)(?:\.\w+(?:\(\))?)*)?"
    r"(?: ?= ?(?:[\w.-]*\w|\"[^\"]*\"|'[^']*'))?(?:'s)?|[,()]"
)
_BREAKS = (
    r"(?<!e\.g)(?<!i\.e)(?<! )[.!?](?:\s+|$)|\n+|;\s|:\s(?!\S*$)|\s[—–-]{1,2}\s|"
    r"\b(?:because|since|so that|otherwise)\b|, so "
)
_PAST = frozenset("built wrote rewrote made ran found took kept sent got went did brought left".split())
_CHOICES = frozenset(
    "switched replaced moved migrated pinned rejected banned dropped adopted standardised standardized decided capped "
    "locked picked selected settled agreed limited disabled enabled set kept removed".split()
)
_ORDERS = r"\b(?:must|never|always|do not|don't|has to|have to|may not|is banned|is forbidden)\b"
_PRESENT = (
    r"(?:is|are|must|should|may|never|always|only|can(?:not)?|gets?|stays?|go(?:es)?|has|have|needs?|do(?:es)?)\b"
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER_WORDS = {word: n for n, word in enumerate(_NUMBERS)} | {"once": 1, "single": 1, "twice": 2, "fifteen": 15}
_NUMBER_WORDS |= {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100}
_AT_MOST = (
    r"at most|no (?:more|longer|higher|larger|bigger) than|maximum|\bcap(?:ped)?\b|up to|within|ceiling|"
    r"or (?:less|fewer|lower|below|shorter)|limited to|only (?:go down|be lowered|shrink|decrease)"
)
_AT_LEAST = (
    r"at least|no (?:less|fewer|lower|shorter) than|minimum|floor|or (?:more|higher|above|newer|later|longer)|"
    r"only (?:go up|be raised|grow|increase)"
)
_UP = r"exceed|above|more than|higher|longer than|larger|beyond|past|over \d|raise|increase|bump"
_DOWN = r"below|under \d|less than|fewer than|lower|shorter than|reduce|decrease|older than"


def clauses(text: str) -> list[str]:
    """Code in backticks is never cut."""
    parts = [""]
    for place, piece in enumerate(re.split(r"(`[^`\n]+`)", text)):
        first, *rest = [piece] if place % 2 else re.split(_BREAKS, piece)
        parts[-1] += first
        parts += rest
    return [part.strip() for part in parts if part.strip()]


def mentions(text: str) -> list[Mention]:
    return [mention for clause in clauses(text) for mention in Clause(re.findall(_WORD, clause)).mentions]


def binding_part(text: str) -> tuple[str, bool]:
    """What a decision lays down, and whether it is mostly a report of work done, which lays down nothing."""
    text = re.sub(r"^\[supersedes [^\]]*\]\s*", "", text)
    words = re.findall(r"[a-z']+", text.lower())
    # Verbs that open a clause: "Fixed X, added Y and moved Z".
    openers = re.findall(r"(?:^|[.;:,(] ?|\band |\bthen |\balso )(?:we |i )?([a-z]+)\b", text.lower())
    past = [word for word in openers if _is_past(word)]
    # In "Stored passwords are hashed" the first word is an adjective.
    describes = re.match(rf"\w+ (?!the |an? |our |all )(?:[\w-]+ ){{1,6}}?{_PRESENT}", text.lower())
    opens_in_past = bool(openers) and _is_past(openers[0]) and not describes
    counted = re.search(r"\b\d+ (?:\w+ ){0,2}tests?\b|\btests? (?:added|pass|green)", text.lower())
    long_report = len(past) >= 3 or (len(past) >= 2 and opens_in_past and len(words) > 14) or bool(counted and past)
    # Or a long account in any grammar, full of what happened and of figures.
    happened = sum(_is_past(word) or word in ("was", "were", "now", "rewritten") for word in words)
    long_report = long_report or (len(words) > 24 and (bool(counted) or happened >= 4 + (not re.search(r"\d", text))))
    short_report = opens_in_past and (openers[0] not in _CHOICES or len(words) > 35)
    if long_report or (short_report and not re.search(r"instead of|rather than", text)):
        return ". ".join(clause for clause in clauses(text) if re.search(_ORDERS, clause.lower())), True
    return text, False


def numbers(text: str) -> list[tuple[float, str]]:
    """Each number with the word after it, which may be its unit."""
    found = []
    spelled = "|".join(_NUMBER_WORDS)
    lone_unit = r"an?(?= (?:full |whole )?(?:second|minute|hour|day|week|month|year))"
    pattern = rf"(?<![\w.])(\d[\d,_]*(?:\.\d+)?(?![.\d]\d)|(?:{spelled}|{lone_unit})\b)[ -]?([a-z%]*)"
    for amount, unit in re.findall(pattern, text.lower(), re.ASCII):
        value = float(amount.replace(",", "").replace("_", "")) if amount[0].isdigit() else _NUMBER_WORDS.get(amount, 1)
        found.append((value, unit))
    return found


def comparison(text: str) -> str:
    """Whether a text sets a ceiling, a floor or an exact value, as a rule's operator."""
    text = text.lower()
    if "exactly" in text:
        return "=="
    for op, pattern in (("<=", _AT_MOST), (">=", _AT_LEAST)):
        if re.search(pattern, text):
            return op
    negated = re.search(r"(?:never|not|n't|no|nothing|nobody)\b([^.;]*)", text)
    rejects = re.search(r"\b(?:reject|refus)", text)
    up, down = (bool(re.search(pattern, negated[1] if negated else text)) for pattern in (_UP, _DOWN))
    return "==" if up == down else "<=" if up == bool(negated or rejects) else ">="


def _is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and len(word) > 4 and not word.endswith("eed") and word != "embed")
