"""Take secrets out of text before it is stored. Commit ids and ordinary words stay.

Hooks pay for every pattern that is compiled, so plain searches come first, and clean text compiles none. A pattern
that can fail looks only a bounded way ahead, which keeps the time linear.
"""

from __future__ import annotations

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "<redacted:"
_MARGIN = 10_000  # characters past a cut that are redacted too, so that no secret is cut in two and missed

# A word also starts after an escaped line end, a URL's escape or a terminal's colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\d\[]m))"
_RANDOM = r"(?=[\w-]{0,60}\d)[\w-]{20,}"
_UNBROKEN = r"(?=[A-Za-z]{0,60}\d)[A-Za-z0-9]{24,}[\w-]*"
# (kind, how the tokens of one service or several begin, the pattern of the rest)
_TOKENS = (
    ("aws-key", "AKIA ASIA", r"[0-9A-Z]{16}(?![0-9A-Za-z])"),
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    ("gitlab-token", "glpat- glrt- gldt- glptt-", r"[\w-]{20,}(?:\.\w\w\.\w+)?"),
    ("slack-token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-1-", r"[\w-]{10,}"),
    ("api-key", "sk-", r"(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
    ("api-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"\w{16,}"),
    ("api-key", "AIza pypi-Ag AGE-SECRET-KEY-1", r"[\w-]{30,}"),
    ("api-key", "npm_ hf_", r"[A-Za-z0-9]{30,}"),
    ("api-key", "SG.", r"[\w-]{16,100}+\.[\w-]{16,}"),
    ("api-key", "ya29. hvs. hvb. dp.pt. GOCSPX- ATATT3 PMAK- NRAK- dckr_pat_ doo_v1_ dop_v1_ sq0atp- sq0csp-", _RANDOM),
    ("api-key", "tskey- nvapi- xkeysib- pscale_ sb_secret_ sntrys_ sntryu_ glsa_ figd_ lsv2_ pcsk_", _RANDOM),
    ("api-key", "shpat_ shpss_ shpca_ lin_api_ rubygems_ gsk_ xai- r8_ pplx- sbp_ ntn_ nfp_ dapi sk_", _UNBROKEN),
    ("jwt", "eyJ", r"[\w-]{8,1000}+\.[\w-]{8,}+(?:\.[\w-]*)*+"),
)
_URL = ("://", ":\\/")
_PEM = r"[A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----"
# Code that reads keys names their first line too, with no key after it.
_BODY = r"(?=\W{0,60}+(?:[rn]\W{1,60}+){0,3}+\w{0,3}(?:[\w+/]{20}|Proc-Type|Version|Comment)|\r?\n)"
_LINES = r"(?:(?<![\w+/=\\])|(?<=\\n))(?:[\w+/=]{1,80}+(?:\r?\n|\\{1,4}n|(?<=\S{16}) | (?=-))){1,60}+"
_ARGUMENT = r"""(?![$<{%-]|["'][$<{%])(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`]{4,})"""
# (kind, text without which the pattern is not even compiled, pattern). Group 1, if any, is context to keep.
_SHAPES = (
    ("private-key", ("PRIVATE KEY",), rf"-----BEGIN {_PEM}{_BODY}(?s:.*?-----END [A-Z0-9 ]{{0,50}}-----|.*)"),
    # What `tail` or a client's own cut leaves of a key.
    ("private-key", ("PRIVATE KEY",), rf"{_LINES}-----END {_PEM}"),
    ("private-key", ("Private-Lines:",), r"(Private-Lines: \d+\s+)(?:[\w+/=]+\r?\n)+"),
    ("webhook", ("hooks.slack.com",), r"(hooks\.slack\.com\\?/(?:services|workflows|triggers)\\?/)[\w/\\]{20,}"),
    ("webhook", ("/api/webhooks/",), r"(discord(?:app)?\.com/api/webhooks/\d+/)[\w-]{20,}"),
    # The secret half of a pair, as AWS hands it out.
    ("aws-key", ("AKIA",), r"""(AKIA[0-9A-Z]{16}[\s,:;"'\\]{1,8})[A-Za-z0-9/+]{40,}"""),
    ("token", (":AA",), r"(\d{8}:)AA[\w-]{30,}"),
    (
        "password",
        _URL,
        r"(:\\?/\\?/[^\s:/@<(\[]{0,100}:)(?![$<{]|%[s(])@?[^\s/@]{1,200}+(?:@[^\s/@?\"',]{0,200}+){0,5}(?=@)",
    ),
    ("token", _URL, r"(://)(?=[A-Za-z]{0,60}\d)[A-Za-z0-9]{20,200}+(?=@)"),
    ("token", ("earer ", "Basic "), r"((?:[Bb]earer|\bBasic) )(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,}"),
    ("token", ("ookie: ",), r"""([Cc]ookie: )(?=[^\n"']{0,200}=[\w%.+/-]{16})[\w.-]{1,60}=[^\n"']+"""),
    ("password", ("curl ",), r"""(curl [^\n]{0,300}?(?<= )(?:-u ?|--user[ =])["']?[^\s:]{1,100}:)(?![$<{])[^\s"']+"""),
    ("password", ("mysql", "mariadb"), rf"((?:mysql|mariadb)\w{{0,6}}(?: [^\n|;&]{{0,200}}?)? -p){_ARGUMENT}"),
    ("password", ("sshpass ", " login "), rf"((?:sshpass| login(?: [^\n|;&]{{0,200}}?)?) -p ){_ARGUMENT}"),
    ("password", ("redis-cli ",), rf"(redis-cli(?: [^\n|;&]{{0,200}}?)? -a ){_ARGUMENT}"),
    (
        "password",
        ("-u ", "-U "),
        rf"(-[uU] [^\s-]\S{{0,60}} -[pP] )(?=[\"']?(?:[A-Za-z]\S{{0,60}}\d|\d+[A-Za-z]))(?!\S*[:/]){_ARGUMENT}",
    ),
    (
        "password",
        ("htpasswd -",),
        rf"(htpasswd -\w{{0,4}}b\w{{0,4}}(?: [^\s|;&>]{{1,200}}){{1,2}} )(?![|;&>]){_ARGUMENT}",
    ),
    (
        "password",
        ("--password-stdin", "--with-token"),
        rf"(echo (?:-n )?){_ARGUMENT}(?= ?\|[^\n|]{{0,200}} --(?:password-stdin|with-token))",
    ),
    ("secret", ("secret set ",), rf"(secret set \S{{1,100}} (?:-b |--body[ =])){_ARGUMENT}"),
    ("secret", ("create secret ",), rf"(--from-literal[ =][\w.-]{{1,100}}=){_ARGUMENT}"),
    (
        "secret",
        (" as the ", " as my "),
        r"(?<![\w/.-])(?=[A-Za-z]{0,60}\d)(?=\w{0,60}[a-z])\w{12,200}+"
        r"(?=[\"'`]? as (?:the|my) (?:\w{1,12} )?(?:password|token|secret|(?i:api) key))",
    ),
    # A user's name and then the password, as arguments.
    (
        "password",
        ("auth=(", "login(", "Auth(", "Credential("),
        r"""((?:auth=|login|Auth|Credential)\([^\n,()]{1,80}, ?\\{0,3}["'])(?![$<{%])[^\s"'\\]{6,200}""",
    ),
    ("password", ("IDENTIFIED BY '", " PASSWORD '"), r"((?:IDENTIFIED BY| PASSWORD) ')(?![$<{%])[^'\n]{4,200}(?=')"),
)
NAMES: tuple[str, ...] = ("password", "passwd", "passphrase", "secret", "token", "_pass", "api_key", "api-key")
NAMES += ("apikey", "access_key", "accountkey", "accesskey")
# These name other things too, so their value must look random.
VAGUE_NAMES = ("key", "pw", "auth", "credential", "sig=", "signature=", "contrase", "pass", "psk", "salt")
_SECRET_KEYS = (*NAMES, "authorization", "cookie", "credentials", "private_key", "privatekey", "secret_key")
_SECRET_STARTS = (
    ".env id_rsa id_dsa id_ecdsa id_ed25519 credentials secrets. secret. client_secret service-account service_account"
)
_SECRET_NAMES = ".netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials .dev.vars kubeconfig"
_SECRET_ENDINGS = "env pem key p8 p12 pfx ppk jks keystore kdbx tfvars tfstate secret secrets"
_HARMLESS_ENDINGS = "example sample template dist pub md rst py js jsx ts tsx go rs java kt rb php cs c h cpp swift"
# Each byte's class: "a" for what a token is made of, and in the second table "0" for a digit.
_WORDS = b" " * 45 + b"aa aaaaaaaaaa" + b" " * 7 + b"a" * 26 + b"    a " + b"a" * 26 + b" " * 133
_MIXES = b" " * 33 + b"a aaaa   aa a  0000000000      " + b"a" * 27 + b"   a  " + b"a" * 26 + b" " * 133


def redact(text: str) -> str:
    if len(text) < 10:
        return text
    for kind, hints, pattern in _SHAPES:
        for hint in hints:
            if hint in text and (hint not in _URL or "@" in text):
                shape = re.compile(pattern)
                text = shape.sub((r"\1" if shape.groups else "") + f"{MARK}{kind}>", text)
                break
    if words := _long_words(text):
        for kind, starts, rest in _TOKENS:
            for start in starts.split():
                if start in words:
                    text = re.sub(f"{_START}{re.escape(start)}{rest}", f"{MARK}{kind}>", text)
    if places := _named_places(text):
        from decisis.store.secret_values import hide_values

        return hide_values(text, places)
    return text


_redact_short = lru_cache(2000)(redact)  # records repeat their ids, names and times


def redact_all(value: Any) -> Any:
    """`redact` for every string in JSON-like data, keys included."""
    if isinstance(value, str):
        return _redact_short(value) if len(value) < 100 else redact(value)
    if isinstance(value, dict):
        return {_redact_key(key): _redact_field(key, item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact_all(item) for item in value]
    return value


def cut(text: str, limit: int) -> str:
    """The start and the end of a long text, which is redacted before it is cut."""
    if len(text) <= limit:
        return text
    half, reach = limit // 2, limit // 2 + _MARGIN
    start, end = (redact(text),) * 2 if len(text) < 2 * reach else (redact(text[:reach]), redact(text[-reach:]))
    return start if start is end and len(start) <= limit else f"{start[:half]}\n[cut]\n{end[-half:]}"


def is_secret_file(path: str) -> bool:
    """Whether a project file is there to hold secrets, so that no part of it is stored."""
    *folders, name = path.lower().split("/")
    ending = name.rpartition(".")[2] if "." in name else ""
    if ending in _HARMLESS_ENDINGS.split():
        return False
    named = name.startswith(tuple(_SECRET_STARTS.split())) or name in _SECRET_NAMES.split()
    named = named or ending in _SECRET_ENDINGS.split()
    return named or any(folder in (".ssh", ".aws", ".gnupg", ".kube", "secrets", ".secrets") for folder in folders)


def _redact_key(key: object) -> object:
    """Every event has many keys, and nearly all are too short or too plain to hold a secret."""
    return redact(key) if isinstance(key, str) and (len(key) >= 20 or not key.isidentifier()) else key


def _redact_field(key: object, value: Any) -> Any:
    """A tool's argument such as {"password": "..."} names its secret apart from the text."""
    if isinstance(value, str) and isinstance(key, str) and key.lower().endswith(_SECRET_KEYS) and value:
        return f"{MARK}secret>"
    return redact_all(value)


def _long_words(text: str) -> str:
    """The words that are long enough to be a token. They are a small part of any code."""
    classes, words, end = text.encode("latin-1", "replace").translate(_WORDS) + b" ", [], 0
    while (start := classes.find(b"a" * 15, end)) >= 0:
        end = classes.find(b" ", start)
        words.append(text[start:end])
    return " ".join(words)


def _named_places(text: str) -> list[int]:
    """Where the name of a secret stands before what may be its value."""
    lowered, places = text.encode("latin-1", "replace").lower(), []  # a byte for each character
    for name in (*NAMES, *VAGUE_NAMES):
        start, sure, word = -1, name in NAMES, name.encode()
        while (start := lowered.find(word, start + 1)) >= 0:
            rest = lowered[start + len(name) : start + len(name) + 70]
            given = rest.lstrip(b"_-acesky\\\"'] \t").startswith((b"=", b":", b"is ", b">"))
            option = rest.startswith(b" ") and lowered.endswith(b"--", 0, start)
            if (sure and (given or option)) or has_mixed_word(rest):
                places.append(start)
    return sorted(places)


def has_mixed_word(text: bytes) -> bool:
    """Whether a long word has both letters and digits."""
    classes = text.translate(_MIXES)
    return (b"a0" in classes or b"0a" in classes) and any(len(w) > 7 and b"0" in w for w in classes.split())
