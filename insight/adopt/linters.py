"""What a project's linters ban. The guard can stop it as it is written, long before the linter runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from decisis.guard.code.lexer import blank_comments
from decisis.guard.rules.rule import Rule
from decisis.insight.adopt.documents import Data, Documents, entries, table
from decisis.insight.adopt.project import Project, base_of, folder_of, identity
from decisis.store.nested import dig
from decisis.store.proposals import Proposal
from decisis.store.words import shorten

_JS = ("*.js", "*.jsx", "*.mjs", "*.ts", "*.tsx")
# A linter's own rule: its weight, what it asks for, and the term that stands for it.
_RUFF = {
    "T201": (0.62, "No print calls: log instead", "print"),
    "S307": (0.50, "No eval", "eval"),
    "DTZ003": (0.60, "Datetimes carry a time zone: no utcnow", "utcnow | utcfromtimestamp"),
}
_ESLINT = {
    "no-console": (0.64, "No console output in the code", "console.log | console.debug | console.info"),
    "no-explicit-any": (0.70, "No explicit any: write the type, or use unknown", "any"),
    "ban-ts-comment": (0.58, "No @ts-ignore or @ts-nocheck: fix the type error", "@ts-ignore | @ts-nocheck"),
    "no-eval": (0.48, "No eval", "eval"),
    "no-danger": (0.62, "No dangerouslySetInnerHTML", "dangerouslySetInnerHTML"),
    "no-process-env": (0.62, "Do not read process.env directly", "process.env"),
    "no-default-export": (0.58, "Use named exports, not default ones", "export default"),
}
_BIOME = {"noConsole": "no-console", "noConsoleLog": "no-console", "noExplicitAny": "no-explicit-any"}
_CLIPPY = {
    "unwrap_used": (0.72, "No unwrap: handle the error, or pass it on", ".unwrap("),
    "print_stdout": (0.58, "No println: the code does not write to stdout", "println"),
    "dbg_macro": (0.46, "No dbg! in committed code", "dbg"),
}
_OTHERS = {
    "avoid_print": (0.58, "No print calls: log instead", "print"),
    "force_try": (0.58, "No try!: handle the error", "try!"),
    "force_cast": (0.56, "No as!: cast with as? and handle failure", "as!"),
}


class Ban(NamedTuple):
    weight: float
    text: str
    rule: Rule
    word: str  # by which to find it in the file
    why: str = ""


def linter_bans(project: Project, documents: Documents) -> Iterator[Proposal]:
    for name in project.names:
        reader = next((read for pattern, read in _READERS if re.fullmatch(pattern, base_of(name))), None)
        data = documents.get(name) if reader else None
        for ban in reader(data, project.read(name)) if reader and data is not None else ():
            folder = folder_of(name)
            yield Proposal(
                identity(
                    "ban", re.sub(r".*\.(?=[A-Z][a-z])", "", ban.rule.subject), ban.rule.target, *ban.rule.under[:1]
                ),
                "setting",
                ban.text,
                shorten(ban.why, 300) or f"{name} has the linter refuse it.",
                [project.evidence(name, project.line_of(name, ban.word))],
                ban.weight + 0.1 * bool(ban.why) - 0.1 * bool(folder),
                [folder] if folder else [],
                rules=[str(ban.rule)],
            )


def _known(row: tuple[float, str, str], word: str, *under: str) -> Ban:
    return Ban(row[0], row[1], Rule("forbid", row[2], under=under), word)


def _named(items: object, key: str, reason: str, *under: str) -> Iterator[Ban]:
    """A list of banned names, each bare or with its reason."""
    for item in entries(items):
        name = item if isinstance(item, str) else dig(item, key)
        if isinstance(name, str) and re.fullmatch(r"[\w@][\w@./:-]*", name):
            # Rust code imports the type, and names only that and the method.
            term = "::".join(name.split("::")[-2:])
            yield Ban(0.7, f"Do not use {name}", Rule("forbid", term, under=under), name, str(dig(item, reason) or ""))


def _python(data: Data, _: str) -> Iterator[Ban]:
    ruff = table(dig(data, "tool", "ruff") if "tool" in data else data)
    lint = {**ruff, **table(ruff.get("lint"))}
    chosen, ignored = (
        [str(code) for key in keys for code in entries(lint.get(key))]
        for keys in (("select", "extend-select"), ("ignore", "extend-ignore"))
    )
    for code, row in _RUFF.items():
        by, unless = ([each for each in codes if _selects(each, code)] for codes in (chosen, ignored))
        if by and not unless:
            yield _known(row, by[0], "*.py")
    banned = table(dig(lint, "flake8-tidy-imports", "banned-api"))
    yield from _named([{"name": name, **table(entry)} for name, entry in banned.items()], "name", "msg", "*.py")
    yield from _contracts(entries(dig(data, "tool", "importlinter", "contracts")))


def _selects(prefix: str, code: str) -> bool:
    return prefix == "ALL" or (code.startswith(prefix) and prefix.rstrip("0123456789") == code.rstrip("0123456789"))


def _import_linter(data: Data, _: str) -> Iterator[Ban]:
    yield from _contracts([section for title, section in data.items() if title.startswith("importlinter:contract")])


def _contracts(contracts: list[object]) -> Iterator[Ban]:
    def modules(contract: object, key: str) -> list[str]:
        return re.findall(r"[\w.]+", " ".join(map(str, entries(dig(contract, key)))))

    for contract in contracts:
        title = str(dig(contract, "name") or "")
        layers = modules(contract, "layers")
        pairs = [(low, high) for high, low in zip(layers, layers[1:], strict=False)]
        pairs += [(a, b) for a in modules(contract, "source_modules") for b in modules(contract, "forbidden_modules")]
        for low, high in pairs[:3]:
            rule = Rule("no-import", low.replace(".", "/"), "->", high)
            yield Ban(0.72, f"{low} does not import {high}", rule, title or low, title)


def _eslint(data: Data, text: str) -> Iterator[Ban]:
    """A configuration is often a program, so the rules are read off its text. Each one's first setting counts."""
    if "name" in data and "eslintConfig" not in data:
        return
    text = blank_comments("x.js", text)
    for name, row in _ESLINT.items():
        levels = re.findall(rf"""{name}["']? *:[\s\[-]*["']?(\w+)""", text)
        if levels and levels[0] in ("error", "2"):
            yield _known(row, name, *_JS)
    for found in re.finditer(r"""no-restricted-(?:imports|globals|modules)["']? *:\s*\[\s*["']?(?:error|2)""", text):
        listed = _bracketed(text, text.index("[", found.start()))
        objects = re.findall(r"\{[^{}]*\}", listed)
        items = [dict(_fields(each)) for each in objects if "importNames" not in each]
        bare = re.findall(r"""["']([^"']+)["'](?! *:)""", re.sub(r"\{[^{}]*\}", "", listed))
        yield from _named([*items, *(name for name in bare if name != "error")], "name", "message", *_JS)


def _fields(text: str) -> Iterator[tuple[str, str]]:
    return ((key, value) for key, _, value in re.findall(r"""(\w+)["']? *:\s*(["'`])(.*?)\2""", text))


def _bracketed(text: str, start: int) -> str:
    depth = 0
    for end in range(start, len(text)):
        depth += (text[end] == "[") - (text[end] == "]")
        if not depth:
            return text[start:end]
    return ""


def _biome(data: Data, _: str) -> Iterator[Ban]:
    for group in table(dig(data, "linter", "rules")).values():
        for name, level in table(group).items():
            if name in _BIOME and "error" in (level, dig(level, "level")):
                yield _known(_ESLINT[_BIOME[name]], name, *_JS)


def _rust(data: Data, _: str) -> Iterator[Ban]:
    for name, level in table(dig(data, "workspace", "lints", "clippy") or dig(data, "lints", "clippy")).items():
        if name in _CLIPPY and (dig(level, "level") or level) in ("deny", "forbid"):
            yield _known(_CLIPPY[name], name, "*.rs")
    for kind in ("methods", "types", "macros"):
        yield from _named(data.get(f"disallowed-{kind}"), "path", "reason", "*.rs")
    for item in entries(dig(data, "bans", "deny")):
        crate = item if isinstance(item, str) else dig(item, "crate") or dig(item, "name")
        if isinstance(crate, str) and re.fullmatch(r"[\w-]+", crate) and not dig(item, "version"):
            rule = Rule("dependency", crate, "banned")
            yield Ban(0.74, f"Do not depend on {crate}", rule, crate, str(dig(item, "reason") or ""))


def _go(data: Data, _: str) -> Iterator[Ban]:
    settings = dig(data, "linters", "settings") or data.get("linters-settings")
    for rule in table(dig(settings, "depguard", "rules")).values():
        yield from _named(dig(rule, "deny"), "pkg", "desc", "*.go")
    yield from _named(dig(settings, "depguard", "packages"), "pkg", "desc", "*.go")
    for item in entries(dig(settings, "forbidigo", "forbid")):
        pattern = str(item if isinstance(item, str) else dig(item, "pattern") or dig(item, "p") or "")
        name = pattern.strip("^$").replace("\\.", ".")
        for ban in _named([{"name": name, "msg": dig(item, "msg")}], "name", "msg", "*.go"):
            yield ban._replace(word=pattern)


def _dart(data: Data, _: str) -> Iterator[Ban]:
    rules = dig(data, "linter", "rules")
    if "avoid_print" in entries(rules) and dig(rules, "avoid_print") is not False:
        yield _known(_OTHERS["avoid_print"], "avoid_print", "*.dart")


def _swift(data: Data, _: str) -> Iterator[Ban]:
    for name in ("force_try", "force_cast"):
        listed = name in entries(data.get("only_rules")) + entries(data.get("opt_in_rules"))
        if listed or "error" in (data.get(name), dig(data, name, "severity")):
            yield _known(_OTHERS[name], name, "*.swift")


_READERS = (
    (r"pyproject\.toml|\.?ruff\.toml", _python),
    (r"\.importlinter|setup\.cfg", _import_linter),
    (r"\.eslintrc(\.\w+)?|eslint\.config\.\w+|\.oxlintrc\.json|package\.json", _eslint),
    (r"biome\.jsonc?", _biome),
    (r"cargo\.toml|\.?clippy\.toml|deny\.toml", _rust),
    (r"\.golangci\.(ya?ml|toml)", _go),
    (r"analysis_options\.yaml", _dart),
    (r"\.swiftlint\.yml", _swift),
)
