"""A rule's text and its parts.

KIND BODY [for WORD, WORD] [in SYMBOL] [under PATH, PATH] [except PATH, PATH]
"""

from __future__ import annotations

from decisis.store.errors import Invalid
from decisis.store.scope import past_limit
from decisis.store.spelling import composed

MAX_RULE_CHARACTERS = 500
# As symbols: the arguments of logging calls, and the code outside any function.
LOGS, TOP_LEVEL = "logs", "top-level"
# Habits that `forbid` can name though no one word spells them.
BUILT_SQL, BLOCKING_INDEX, WRITTEN_SECRET = "<built SQL>", "<blocking index>", "<hard-coded secret>"
BARE_EXCEPT, SWALLOWED_ERROR = "<bare except>", "<swallowed error>"
PATTERNS = (BUILT_SQL, BLOCKING_INDEX, WRITTEN_SECRET, BARE_EXCEPT, SWALLOWED_ERROR)
EXAMPLES = {
    "forbid": "forbid md5",
    "keep": "keep select_for_update",
    "value": "value MAX_ATTEMPTS <= 3",
    "order": "order session.commit before send_receipt",
    "no-import": "no-import library/domain -> library.web",
    "dependency": "dependency chalk == 4.1.2",
    "pin": "pin `hmac.compare_digest(expected, header)`",
}
_CLAUSES = (" in ", " under ", " except ")
COMPARISONS = {"==": "stay", "!=": "not be", "<=": "be at most", ">=": "be at least", "<": "be below", ">": "be above"}


class Rule:
    """`subject` is the term, setting, earlier step, importing path, package or statement.

    `target` is the value, later step, imported module or version. `op` compares, or is "banned".
    """

    def __init__(
        self,
        kind: str,
        subject: str,
        op: str = "",
        target: str = "",
        *,
        near: tuple[str, ...] = (),
        symbol: str = "",
        under: tuple[str, ...] = (),
        excepted: tuple[str, ...] = (),
    ) -> None:
        self.kind = kind
        self.subject = subject
        self.op = op
        self.target = target
        self.near = near
        self.symbol = symbol
        self.under = under
        self.excepted = excepted
        self.project_wide = False  # set from its decision, and no part of its text

    def __str__(self) -> str:
        subject = f"`{self.subject}`" if self.kind == "pin" else _quoted(self.subject)
        is_whole = not (self.symbol or self.under or self.excepted or self.subject.startswith("`"))
        if self.kind == "pin" and is_whole and any(word in _masked(subject) for word in _CLAUSES):
            subject = self.subject  # its own backticks would close the quotation
        parts = [self.kind, subject, self.op, _quoted(self.target)]
        for word, items in (
            ("for", self.near),
            ("in", (self.symbol,)),
            ("under", self.under),
            ("except", self.excepted),
        ):
            if any(items):
                parts.append(f"{word} {', '.join(map(_quoted, items))}")
        return " ".join(filter(None, parts))

    @property
    def terms(self) -> list[str]:
        """`forbid` takes several, as in `forbid md5 | sha1`."""
        return self.subject.split(" | ") if self.kind == "forbid" else [self.subject]

    def describe(self) -> str:
        """The rule in plain words."""
        subject, target = self.subject, self.target
        if self.kind == "dependency":
            banned = self.op == "banned"
            text = f"{subject} must not be a dependency" if banned else f"{subject}'s version must {self._bound()}"
        elif self.kind == "value":
            text = f"{subject} must be set, and must {self._bound()}"
        else:
            text = {
                "forbid": f"no new use of {' or '.join(self.terms)}",
                "keep": f"no use of {subject} may be removed or bypassed",
                "order": f"{subject} must come before {target}",
                "no-import": f"{subject or 'the governed code'} must not import {target}",
                "pin": f"`{subject}` must keep its calls and values, and stay reachable",
            }[self.kind]
        for lead, items in (
            (" for ", self.near),
            (" in ", (self.symbol,)),
            (" under ", self.under),
            (", except in ", self.excepted),
        ):
            if any(items):
                text += lead + ", ".join(items)
        return text

    def _bound(self) -> str:
        return f"{COMPARISONS[self.op]} {self.target}"


def parse_rule(text: str) -> Rule:
    """A rule is stored as it is printed, so one that would then mean something else is refused."""
    rule = _parse(text)
    if (printed := str(rule)) != text and vars(_parse(printed)) != vars(rule):
        raise _unreadable(text, rule.kind)
    return rule


def _unreadable(text: str, kind: str) -> Invalid:
    return Invalid(f"The rule {text!r} cannot be read; write it like '{EXAMPLES[kind]}', with code in backticks.")


def _parse(text: str) -> Rule:
    if len(text) > MAX_RULE_CHARACTERS:
        raise Invalid(f"A rule may have {MAX_RULE_CHARACTERS} characters; name a shorter piece of the code.")
    kind, _, rest = " ".join(composed(text).split()).partition(" ")
    kind = kind.lower()
    if kind not in EXAMPLES:
        raise Invalid(f"{text!r} is not a rule; start it with one of {', '.join(EXAMPLES)}, as in 'forbid md5'.")
    if kind == "pin" and not rest.startswith("`"):
        rule = Rule(kind, rest)  # bare code may well hold the words `for` and `in`
    else:
        rest, excepted = _cut(rest, " except ")
        rest, under = _cut(rest, " under ")
        rest, symbol = _cut(rest, " in ")
        rest, near = _cut(rest, " for ") if kind == "forbid" else (rest, "")
        rule = Rule(
            kind,
            *_body(kind, rest),
            near=_items(near),
            symbol=_bare(symbol),
            under=_items(under),
            excepted=_items(excepted),
        )
    needs_target = kind in ("value", "order", "no-import", "dependency") and rule.op != "banned"
    if (not rule.subject and kind != "no-import") or (needs_target and not rule.target) or " " in rule.symbol:
        raise _unreadable(text, kind)
    if rule.op in ("<", "<=", ">", ">=") and not any(character.isdigit() for character in rule.target):
        raise Invalid(f"The rule {text!r} compares with something that is no number; use == or give a number.")
    for problem in filter(None, map(past_limit, rule.under + rule.excepted)):
        raise Invalid(problem)
    return rule


def _body(kind: str, text: str) -> tuple[str, str, str]:
    if kind in ("order", "no-import"):
        op = "before" if kind == "order" else "->"
        left, right = _cut(text.replace("→", "->"), " before " if kind == "order" else op)
        return (_bare(left), op, _bare(right)) if right or kind == "order" else ("", op, _bare(left))
    if kind == "dependency" and "banned" in (parts := text.replace(" is ", " ").split()) and len(parts) == 2:
        return _bare(parts[parts[0] == "banned"]), "banned", ""
    if kind in ("value", "dependency"):
        masked = _masked(text)
        at = next((i for i, character in enumerate(masked) if character in "=!<>"), len(text))
        op = next((op for op in (*COMPARISONS, "=") if text.startswith(op, at)), "")
        return _bare(text[:at]), "==" if op == "=" else op, _bare(text[at + len(op) :]) if op else ""
    return _bare(text), "", ""


def _masked(text: str) -> str:
    """The text with what is in backticks or double quotes hidden."""
    for quote in '`"':
        pieces = text.split(quote)
        if len(pieces) % 2:
            text = quote.join("_" * len(piece) if i % 2 else piece for i, piece in enumerate(pieces))
    return text


def _cut(text: str, word: str) -> tuple[str, str]:
    at = _masked(text).rfind(word)
    return (text, "") if at < 0 else (text[:at], text[at + len(word) :])


def _items(text: str) -> tuple[str, ...]:
    items = []
    while text.strip():
        rest, last = _cut(text, ",")
        items.append(_bare(last or rest))
        text = rest if last else ""
    return tuple(filter(None, reversed(items)))  # an empty path would be the whole project


def _bare(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == "`" else text


def _quoted(text: str) -> str:
    keyworded = any(word in f" {text} " for word in (" for ", " in ", " under ", " except ", " before "))
    return f"`{text}`" if keyworded or "," in text else text
