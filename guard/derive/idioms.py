"""Decisions that many projects make, in words that name no code."""

from __future__ import annotations

import re

from decisis.guard.derive import lexicon
from decisis.guard.derive.ground import Ground
from decisis.guard.rules.rule import (
    BARE_EXCEPT,
    BLOCKING_INDEX,
    BUILT_SQL,
    LOGS,
    SWALLOWED_ERROR,
    TOP_LEVEL,
    WRITTEN_SECRET,
    Rule,
)
from decisis.store.words import STOP_WORDS

_NEVER = r"\b(?:never|not|no|nothing|avoid|\w+n't)\b"
_PASTED = r"(?:concatenat|interpolat|f-string|string.(?:built|format))"
_BOUND_SQL = (
    r"parameteri[sz]ed|(?:bound|bind) (?:param|variable)|prepared statement|"
    rf"\b(?:sql|quer\w+)\b.*\b(?:placeholder|{_PASTED})|{_PASTED}.*\b(?:sql|quer)"
)
_SILENCED, _ERRORS = r"\b(?:swallow|silenc|discard|ignor)", r"\b(?:error|exception)"
_SOFT_DELETE = (
    rf"soft.delet|append.only|{_NEVER}.*\b(?:hard.delet|eras|physically (?:delet|remov))|"
    r"\bnever (?:be )?(?:really |actually )?deleted|marked (?:as )?deleted|\brows?\b.{0,12}never (?:\w+ )?removed"
)
_SECRET = r"\b(?:secret|credential|password|api key|token)s?\b"
_IN_SOURCE = r"(?:hard.?cod|in(?:to)? (?:the )?(?:source|code|repo)|committed)"
_NO_SECRETS = rf"{_SECRET}.*{_NEVER}.*{_IN_SOURCE}|{_NEVER}.*(?:{_IN_SOURCE}.*{_SECRET}|{_SECRET}.*{_IN_SOURCE})"
_SERIAL = rf"one (?:at a time|by one|after another)|sequential|serially|{_NEVER}.*\bin parallel"
_BLOCKING = rf"{_NEVER}.*\bblock\w* (?:the )?(?:event )?loop"
_CHECKED, _TLS = r"\b(?:verif|valid|check)", r"\b(?:certificate|tls|ssl)"
_CERTIFICATES = rf"{_TLS}.*{_CHECKED}|{_CHECKED}.*{_TLS}"
_AS_TEXT = rf"{_NEVER}.*\b(?:as|raw) (?:html|markup)|\bas (?:plain )?text\b.*\b(?:html|markup)"
# What the prose says, the languages in which it has a spelling ("" for any), and those spellings.
_BANS = (
    (_BOUND_SQL, "", BUILT_SQL),
    (r"(?:bare|blanket|naked|catch-all) `?except", "python", BARE_EXCEPT),
    (rf"{_NEVER}.*{_SILENCED}.*{_ERRORS}|{_ERRORS}.*{_NEVER}.*{_SILENCED}|empty catch|: pass", "", SWALLOWED_ERROR),
    (_SOFT_DELETE, "", ".delete(no arguments) | session.delete | .destroy( | .deleteMany( | DELETE FROM"),
    (rf"{_NEVER}.*\b(?:panic|crash)", "rust", "unwrap | expect | panic"),
    (rf"{_NEVER}.*\b(?:panic|crash|exit)", "go", "panic | os.Exit | log.Fatal | log.Fatalf"),
    (rf"{_NEVER}.*\bnaive\b|timezone.aware|\baware datetime", "python", "utcnow | datetime.now(no arguments)"),
    (rf"{_NEVER}.*\b(?:through|via|in|invoke) (?:a|the) shell", "python", "shell=True | os.system | os.popen"),
    (rf"{_NEVER}.*\b(?:dynamic|heap)\b.*\balloc|{_NEVER}.*\balloc.*\bheap", "c", "malloc | calloc | realloc | strdup"),
    (rf"{_NEVER}.*\b(?:export default|default exports?)|named exports only|only named exports", "js", "export default"),
    (rf"{_NEVER}.*\b(?:wildcard|star) imports?", "python", "import *"),
    (_NO_SECRETS, "", WRITTEN_SECRET),
    (_SERIAL, "js", "Promise.all | Promise.allSettled"),
    (_SERIAL, "python", "asyncio.gather | ThreadPoolExecutor"),
    (r"\bindex.*\bconcurrently", "sql", BLOCKING_INDEX),
    (_BLOCKING, "python", "time.sleep | requests"),
    (_BLOCKING, "js", "readFileSync | writeFileSync | execSync"),
    (_CERTIFICATES, "python", "verify=False | CERT_NONE | _create_unverified_context"),
    (_CERTIFICATES, "go", "InsecureSkipVerify: true"),
    (_CERTIFICATES, "js", "rejectUnauthorized: false"),
    (_AS_TEXT, "js", "innerHTML | dangerouslySetInnerHTML | insertAdjacentHTML"),
    (rf"{_NEVER}.*\b(?:root|superuser)\b|non.?root|unprivileged", "docker", "USER root | USER 0"),
)
_SECRETS = ("token", "jwt", "auth", "secret", "credential", "password", "refresh", "access")
_OWN_TYPES = {"f32": "rust", "f64": "rust", "float32": "go", "float64": "go", "parseFloat": "js"}
_OWN_TYPES |= {"double": "c", "BigDecimal": "c"}


def idioms(ground: Ground) -> list[Rule]:
    text = ground.text.lower()
    languages = ground.languages
    rules = [
        Rule("forbid", terms)
        for pattern, language, terms in _BANS
        if (not language or language in languages) and re.search(pattern, text)
    ]
    if "js" in languages and re.search(r"\b(?:token|jwt|secret|credential)s?\b.*(?:in memory|localstorage)", text):
        other_uses = ground.project_wide or ground.has("localStorage")
        rules.append(Rule("forbid", "localStorage | sessionStorage | document.cookie", near=_SECRETS * other_uses))
    return rules + _money(ground, text, languages) + _unlogged(text) + _lazy_imports(ground, text)


def _money(ground: Ground, text: str, languages: set[str]) -> list[Rule]:
    exact = re.search(r"\b(?:cents|pence|minor units?|integers?|whole|decimal|bigdecimal)\b", text)
    if not (exact and re.search(r"\b(?:money|monetary|amounts?|prices?|currency|balances?)\b", text)):
        return []
    decimal = any("decimal" in m.text.lower() for m in ground.said if m.stance == "wanted")
    types = [name for name in lexicon.FRACTIONAL if not (decimal and "Decimal" in name)]
    types = [name for name in types if _OWN_TYPES.get(name) in (None, *languages)]
    return [Rule("forbid", " | ".join(types), near=lexicon.MONEY)]


def _lazy_imports(ground: Ground, text: str) -> list[Rule]:
    if "import" not in text or not re.search(
        r"(?:top|module).level|\blaz(?:y|ily)\b|\binside\b|top of|deferred|local import", text
    ):
        return []
    inner = [found for source in ground.sources for found in source.imports if found.statement.function]
    named = [found for found in inner if any(part.lower() in text for part in found.parts)] or inner
    modules = dict.fromkeys(".".join(found.parts[:-1] or found.parts) for found in named)
    return [Rule("forbid", module, symbol=TOP_LEVEL) for module in modules]


def _unlogged(text: str) -> list[Rule]:
    """For "never log tokens or card numbers" and "passwords must not appear in the logs"."""
    active = rf"{_NEVER} (?:log|logging|write|put|print) ([^.;]+?)(?:(?: to| in| into) (?:the |our )?logs?|$|[.;])"
    verb = r"(?:(?:must|may|should|are|is|do|does|stay) )?"
    passive = rf"^(?:no )?([^.;]+?) {verb}(?:{_NEVER}|out of|in) ?[\w ]{{0,20}}?\b(?:logged|logs?)\b"
    found = re.search(active, text)
    if not (found and re.search(r"\blog", found[0])):
        found = re.search(passive, text)
    if not (found and re.search(rf"{_NEVER}|out of", text)):
        return []
    listed = re.split(r" (?:in|to|at|from|even|with) ", found[1])[0].replace("-", "")
    names = dict.fromkeys(filter(None, map(_variable_for, re.split(r",|\bor\b|\band\b", listed))))
    return [Rule("forbid", " | ".join(names), symbol=LOGS)] if names else []


def _variable_for(thing: str) -> str:
    """What code calls it: "full card numbers" are `card_number`, and "email addresses" `email`."""
    words = [word.removesuffix("s") for word in re.findall(r"\w+", thing) if word not in (*STOP_WORDS, "full", "raw")]
    if words[1:] and (words[-1].startswith(("addres", "value", "header")) or words[0] == "phone"):
        words.pop()
    compound = words and words[-1] in ("number", "key", "id")
    return "_".join(words[-2:] if compound else words[-1:]).replace("bodie", "body")
