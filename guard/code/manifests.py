"""The packages that a file asks for: in a manifest, or in an install command of a script."""

from __future__ import annotations

import re

from decisis.guard.code.assignments import assignments
from decisis.guard.code.lexer import blank_comments, is_string, unquoted
from decisis.guard.code.source import Source

_NAMES = frozenset(
    "package.json composer.json pyproject.toml pipfile cargo.toml go.mod gemfile pom.xml build.gradle build.gradle.kts "
    "setup.py setup.cfg environment.yml environment.yaml pubspec.yaml libs.versions.toml package.swift "
    "pnpm-workspace.yaml".split()
)
_TABLES = ("dependenc", "require", "packages", "overrides", "resolutions", "libraries")
_REQUIREMENT = r"([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*([=<>~!@][^;#\\]*)?"


class Requirement:
    def __init__(self, name: str, spec: str, line: int) -> None:
        self.name = name
        self.spec = spec.strip()
        self.line = line

    def is_called(self, name: str) -> bool:
        """`github.com/pkg/errors` and `org.slf4j:slf4j-api` also answer to their last parts."""
        mine, wanted = (re.sub(r"[-_.]", "", text.lower()) for text in (self.name, name))
        stem = re.sub(r"/v\d+$", "", mine)
        return wanted in (mine, stem) or (not mine.startswith("@") and stem.endswith((f"/{wanted}", f":{wanted}")))


def is_manifest(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    listed = name.endswith((".txt", ".in")) and ("requirements" in path.lower() or "constraints" in name)
    return name in _NAMES or listed or name.endswith((".csproj", ".gemspec"))


def requirements(source: Source) -> list[Requirement]:
    found = _declared(source) if is_manifest(source.path) else _installed(source)
    for name, spec in source.installs:
        known = [r for r in found if r.is_called(name)]
        if spec == "" and known:
            continue  # installing what the manifest already lists changes nothing
        line = known[0].line if known else 0
        found = [r for r in found if r not in known] + ([] if spec is None else [Requirement(name, spec, line)])
    return found


def _declared(source: Source) -> list[Requirement]:
    name, language = source.path.rpartition("/")[2].lower(), source.language.name
    if name == "package.swift":
        return _swift(blank_comments(source.path, source.text))
    if name == "libs.versions.toml":
        return _catalog(source.text)
    if name == "pnpm-workspace.yaml":
        listed = [item for item in assignments(source) if item.path[0] in ("catalog", "catalogs", "overrides")]
        return [Requirement(item.name, "".join(map(unquoted, item.value)), item.line) for item in listed]
    if language in ("json", "toml") or name == "pubspec.yaml":
        return _from_tables(source)
    if name == "setup.py":
        return _from_strings([(t, n) for s in source.statements for t, n in zip(s.tokens, s.lines, strict=True)])
    if name == "go.mod":
        pattern = r"(?m)^(?:require|replace \S+ (?:\S+ )?=>)?[ \t]*(\S+\.\S+) (v\S+)"
    elif name == "pom.xml":
        pattern = r"<artifactId>([^<]+)</artifactId>\s*(?:<version>([^<]*))?"
    elif name.endswith(".csproj"):
        pattern = r'<PackageReference\s+Include="([^"]+)"(?:\s+Version="([^"]*))?'
    elif "gradle" in name:
        pattern = r"""["']([\w.-]+:[\w.-]+)(?::([^"']*))?["']"""
    elif "gem" in name:
        pattern = r"""(?:gem|dependency)[\s(]+["']([^"']+)["']((?:,\s*["'][^"']*["'])*)"""
    else:
        pattern = rf"(?m)^[ \t-]*{_REQUIREMENT}(?=[;#\\]|[ \t]*$)".replace(r"\s*", " *").replace("[^;#", r"[^\n;#")
    text = blank_comments(source.path, source.text)
    if "<exclusions>" in text:  # what Maven is told to leave out
        text = re.sub(r"(?s)<exclusions>.*?</exclusions>", lambda found: "\n" * found[0].count("\n"), text)
    text = re.sub(r"(?m)^.*#egg=", "", text)  # a link that names its package
    text = re.sub(r"""group *[=:] *["']([\w.-]+)["'], *name *[=:] *["']""", r'"\1:', text)  # Gradle's long form
    found, line, seen = [], 1, 0
    for match in re.finditer(pattern, text):
        line, seen = line + text.count("\n", seen, match.start(1)), match.start(1)
        found.append(Requirement(match[1], _resolved(match[2] or "", text), line))
    return found


def _resolved(spec: str, text: str) -> str:
    """Maven keeps versions in properties, and writes a range as `[1.0,2.0)`."""
    if spec.startswith("${") and (found := re.search(rf"<{re.escape(spec[2:-1])}>([^<]*)", text)):
        spec = found[1]
    if spec[:1] in ("[", "(") and "," in spec:
        low, _, high = spec[1:-1].partition(",")
        return ",".join([f">={low}"] * bool(low) + [f"<{'=' * (spec[-1] == ']')}{high.strip()}"] * bool(high.strip()))
    return re.sub(r"""["']""", "", spec).strip(", []")


def _swift(text: str) -> list[Requirement]:
    found = []
    for match in re.finditer(r'\.package\([^()]*?url: *"[^"]*?([^/:"]+/[^/"]+?)(?:\.git)?/?"([^)]*)', text):
        wish = match[2]
        low, high = [*re.findall(r'"v?(\d[^"]*)"', wish), "", ""][:2]
        lead = "~" if "Minor" in wish else "" if "exact" in wish else ">="
        if high or (low and lead == ">="):  # `from:` admits all up to the next major version, even from 0
            low += f",<{'=' * ('...' in wish)}{high or int(re.split(r'[^0-9]', low)[0]) + 1}"
        found.append(Requirement(match[1], low and lead + low, text.count("\n", 0, match.start(1)) + 1))
    return found


def _catalog(text: str) -> list[Requirement]:
    """Gradle's version catalog. A library that refers to a version is placed on that version's line."""
    text = re.sub(r'group *= *"([^"]+)", *name *= *"', r'module = "\1:', blank_comments("libs.toml", text))
    found = []
    for match in re.finditer(r'(?m)^[\w.-]+ *= *[^\n]*?"([\w.-]+:[\w.-]+)(?::([^"]*))?"([^\n]*)', text):
        stated = re.search(r'version(\.ref)? *=[^"]*"([^"]*)"', match[3])
        spec, at = stated[2] if stated else match[2] or "", match.start()
        if stated and stated[1] and (named := re.search(rf'(?m)^{re.escape(spec)} *=[^"]*"([^":]*)"', text)):
            spec, at = named[1], named.start()
        found.append(Requirement(match[1], _resolved(spec, ""), text.count("\n", 0, at) + 1))
    return found


def _from_tables(source: Source) -> list[Requirement]:
    found = []
    for item in assignments(source):
        at = max((i for i, part in enumerate(item.path) if any(word in part.lower() for word in _TABLES)), default=None)
        if at is None or item.name == "requires-python" or "mypy" in item.path:
            continue
        rest = item.path[at + 1 :]
        if item.value[0] == "[" and rest[-1:] not in (["features"], ["extras"]):
            found += _from_strings(list(zip(item.statement.tokens, item.statement.lines, strict=True)))
        elif (
            rest
            and "{" not in item.value
            and (len(rest) == 1 or rest[-1] == "version" or source.language.name == "json")
        ):
            spec = "".join(map(unquoted, item.value))
            # To Cargo a bare version means "compatible with".
            caret = source.path.lower().endswith("cargo.toml") and spec[:1].isdigit()
            found.append(
                Requirement(".".join(rest[:-1] if rest[-1] == "version" else rest), "^" * caret + spec, item.line)
            )
        elif (len(rest) == 1 and "version" not in item.value) or (
            rest[1:] == ["workspace"] and "{" not in item.statement.tokens
        ):
            found.append(Requirement(rest[0], "", item.line))
        # A package may be listed under another name.
        real = unquoted(item.value[0])
        if rest[1:] == ["package"] or real.startswith("npm:"):
            name, _, spec = (
                real.removeprefix("npm:").rpartition("@") if "@" in real[5:] else (real.removeprefix("npm:"), "", "")
            )
            found.append(Requirement(name, spec, item.line))
    return found


def _from_strings(tokens: list[tuple[str, int]]) -> list[Requirement]:
    matches = [
        (re.fullmatch(f"{_REQUIREMENT}(?:;.*)?", unquoted(token)), line) for token, line in tokens if is_string(token)
    ]
    return [Requirement(match[1], match[2] or "", line) for match, line in matches if match]


def _installed(source: Source) -> list[Requirement]:
    """Container images, and `RUN pip install x`, in Dockerfiles, scripts, CI files and notebooks."""
    if not (source.language.dashed or source.path.endswith(".ipynb")):
        return []
    from decisis.guard.installs import read_install

    text = blank_comments(source.path, source.text)
    text = re.sub(r"\$[({](PIP|NPM|CARGO|GO|UV)[)}]", lambda found: found[1].lower(), text)  # as in Makefiles
    images = re.finditer(r"""(?m)^[ \t-]*(?:image:|FROM) +["']?([\w./-]+)(?::(v?[\d.]+|\w+))?""", text)
    found = [Requirement(match[1], match[2] or "", text.count("\n", 0, match.start(1)) + 1) for match in images]
    tools = r"(?:^|(?<=[\s!%]))(?:pip3?|uv|poetry|conda|npm|yarn|pnpm|bun|cargo|go|gem|composer) (?:\\\n|[^\n;&|])+"
    for match in re.finditer(tools, text):
        words = [word.strip("\"'") for word in match[0].replace("\\\n", " ").split()]
        line = text.count("\n", 0, match.start()) + 1
        _, packages = read_install(words) or ((), [])
        found += [Requirement(name, spec, line) for name, spec in packages if spec is not None]
    return found
