"""Secrets that are known only by the name before them, as in `password = "..."`."""

from __future__ import annotations

import re

from decisis.store.redact import MARK, NAMES, VAGUE_NAMES, has_mixed_word

_HIDDEN = f"{MARK}secret>"
# An assignment or an option. Its value is a secret unless it reads as code or prose.
_ASSIGNED = (
    rf"((?:{'|'.join(NAMES)})(?:[_-]?(?:access_)?key)?"
    r"(?:(?:\\{0,3}[\"'])?\]?(?:(?:: ?[\w&]{1,12})?[ \t]{0,40}"
    r"(?:=>|:?=|(?<!token )(?<= )==)|[ \t]{0,40}:)[ \t]{0,40}| is |( +)))"
    r"(?:(\\{0,3}[\"'])([^\s\"']{6,300}?|\w[^\n\"'()]{5,200}?)\3|((?:[^\s\"'`,;()\[\]{}\\]|\\(?![nrt\"'\\])){6,300}+)"
    r"(?![(\[{]))"
)
# Any other way of giving a name its value: a longer name, a type, an element, an argument, or a word between them.
_NEAR = (
    rf"(?:({'|'.join(NAMES)})|{'|'.join(VAGUE_NAMES)})(?:(?<==)|[\w-]{{0,24}}+)"
    r"(?:(?:\n|\\+n)[ \t]{0,20}(?=value:)|[(|>=\\]-?(?:\r?\n|\\+n)[ \t]{1,20}|(?:\x1b|\\+u001b)\[[\d;]{0,12}m|\\+t"
    r"|[ \t\\\"'`*\]=:>,(?|]|\b(?:is|to|value|default|string|str|token)\b|\bpass:"
    r"|\b[br](?=[\\\"'])){0,24}+(?:(?<![\w-])|(?<=\\t)|(?<=[\d\[]m))"
    r"([\w+/@#!%^&*.~-]{8,300}+=?=?)(?![(\[{])"
)
# A few words or a line end away, as in "the password for staging is ...". Only what a generator makes counts there.
_FURTHER = (
    rf"(?i:{'|'.join(NAMES)}|key(?<=[ _-]key)(?= for |:))"
    r"(?:(?:\\+n|\W){1,12}+[A-Za-z]{1,12}+){0,4}(?:\\+n|[^\w/+.-]){1,24}+"
    r"((?=[\w-]{0,60}[a-z])(?=[\w-]{0,60}[A-Z])[A-Za-z0-9][\w-]{15,300}+)(?![(\[{/+=])"
)
_VAGUE_OWNERS = (
    r"(?:private|signing|encryption|master|license|app|api|client|subscription|account|auth|admin|service|session|hmac"
    r"|jwt|shared|functions|write|aes|ssh)[ _.-]?$|[?&]$"
)
# Prose ("argon2id-hashed", "256-bit", "HMAC-SHA256") and code (`oauth2.token`) that mix letters and digits.
_WORDLIKE = (
    r"(?:[a-z]+(?:\d{1,3}[a-z]*)?(?:[._-][a-z_]++\d{0,3})+|(?i:sha|argon|pbkdf|base|aes|u?int)\w{1,5}"
    r"|\d{1,4}(?:-[a-z]+)+|[A-Z]{2,6}\d{0,4}(?:-(?:\d{1,4}|[a-z]+|[A-Z]{2,6}\d{0,3}))+)\.?"
)
# The name of a variable or a field, a colour, a mask.
_NO_VALUE = r"[A-Z\d]*(?:_[A-Z\d]*)+|(?:access|refresh|id)_token|#[\dA-Fa-f]{6}|\*+"


def hide_values(text: str, places: list[int]) -> str:
    """The patterns are tried only where a name starts, which on a long file is ten times quicker than a search."""
    parts, end = [], 0
    for start in places:
        if start < end or text.endswith("PublicKey", 0, start):
            continue
        span = _assigned(text, start)
        if not span and has_mixed_word(text[start : start + 90].encode("latin-1", "replace")):
            span = _near(text, start) or _further(text, start)
        if span:
            parts += [text[end : span[0]], _HIDDEN]
            end = span[1]
            if end - span[0] >= 300:
                end = re.compile(r"[^\s\"']*").match(text, end).end()  # type: ignore[union-attr]
    return "".join([*parts, text[end:]])


def _assigned(text: str, start: int) -> tuple[int, int] | None:
    found = re.compile(_ASSIGNED, re.IGNORECASE).match(text, start)
    if not found or (found[2] and not text.endswith("--", 0, start)):
        return None
    lead, group = found[1], 4 if found[3] else 5
    value = found[group]
    if value.startswith(("<", "$", "{", "%", "(?", "[")) or MARK in value or re.fullmatch(_NO_VALUE, value):
        return None
    secret = _quoted_secret(lead.lower(), value) if found[3] else _bare_secret(found, lead, value)
    return found.span(group) if secret else None


def _near(text: str, start: int) -> tuple[int, int] | None:
    found = re.compile(_NEAR, re.IGNORECASE).match(text, start)
    if not found or not _looks_random(value := found[2].rstrip(".")):
        return None
    name, before = text[start : found.start(2)], text[max(0, start - 16) : start]
    if re.match(r"(?i)author(?!ization)|keyword|keyboard|tokeni[sz]|secretar|\w*?(?:id|path|file|url|hash)s?\b", name):
        return None
    if name[:3].lower() == "key":
        owned = re.search(_VAGUE_OWNERS, before, re.IGNORECASE) or (re.match(r"KEY\b", name) and before.endswith("_"))
        if not owned or len(value) < 16:
            return None
    # After a plain word, a hash is most likely a commit's.
    in_prose = name.rstrip()[-1] not in "=:>\"'`" and re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}", value)
    return None if in_prose else (found.start(2), found.start(2) + len(value))


def _further(text: str, start: int) -> tuple[int, int] | None:
    found = re.compile(_FURTHER).match(text, start)
    return found.span(1) if found and _looks_random(found[1]) else None


def _looks_random(value: str) -> bool:
    """Names and paths fall into a few long words. What a generator makes keeps changing between kinds of character."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    numbers = sum(map(str.isdigit, pieces))
    if not numbers or numbers == len(pieces) or re.fullmatch(_WORDLIKE, value):
        return False
    enough = 5 if numbers >= 2 else 8
    return len(pieces) >= enough and sum(map(len, pieces)) < 3.2 * len(pieces) or _is_leet(value)


def _is_leet(value: str) -> bool:
    """As people make passwords up: digits within the words, or a sign that no name has."""
    return len(value) < 20 and bool(re.fullmatch(r"(?:[A-Za-z]+\d+){2,}[A-Za-z]*|\w+[!@#%^&*][\w!@#%^&*]*", value))


def _quoted_secret(name: str, value: str) -> bool:
    """Several words are a passphrase, unless they speak of one, as a label or an error message does."""
    return " " not in value or (name.startswith(("pass", "secret")) and "password" not in value.lower())


def _bare_secret(found: re.Match[str], lead: str, value: str) -> bool:
    if lead.lower().startswith("token") and len(value) < 10 and value.replace("_", "").isdigit():
        return False  # a count of tokens
    if lead.endswith("=") and " " not in lead:
        if lead.isupper():
            return True  # as in an env file
        if value.isalpha() and value.islower():
            return value not in NAMES and not lead.startswith("_") and not _is_argument(found)
    if value.isalpha():
        return len(value) >= 16 and len(re.findall("[a-z][A-Z]", value)) * 5 > len(value)
    mixed = any(c.isdigit() or c == "=" for c in value) and any(c.isalpha() for c in value)
    return mixed and not re.fullmatch(_WORDLIKE, value)


def _is_argument(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - 200) : found.start()]
    return found.string.startswith(",\n", found.end()) or bool(re.search(r"\w\([^()]*$", before))
