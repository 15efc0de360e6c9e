"""What each manifest of the project asks for. The guard's own reader gives the lines, so both see the same."""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass

from packaging.requirements import InvalidRequirement
from packaging.requirements import Requirement as PythonRequirement

from decisis.guard.code.manifests import Requirement, is_manifest, requirements
from decisis.insight.adopt.documents import Data, Documents, entries
from decisis.insight.adopt.project import MAX_FILE_CHARACTERS, Project, base_of
from decisis.store.nested import dig

MAX_MANIFESTS = 500
_ECOSYSTEMS = {
    "python": ("pyproject.toml", "pipfile", "setup.py", "setup.cfg", "environment.yml", ".txt", ".in"),
    "js": ("package.json", "pnpm-workspace.yaml"),
    "go": ("go.mod",),
    "rust": ("cargo.toml",),
    "jvm": ("pom.xml", ".gradle", ".gradle.kts", "libs.versions.toml"),
    "php": ("composer.json",),
    "ruby": ("gemfile", ".gemspec"),
    "dart": ("pubspec.yaml",),
    "swift": ("package.swift",),
}
# The tables that list what the product itself needs, as against its tests, tools and extras.
_SHIPPED = {
    "pyproject.toml": ("project dependencies", "tool poetry dependencies"),
    "pipfile": ("packages",),
    "package.json": ("dependencies", "peerDependencies"),
    "cargo.toml": ("dependencies", "workspace dependencies"),
    "composer.json": ("require",),
    "pubspec.yaml": ("dependencies",),
}
_SIDE_FILE = re.compile(r"dev|test|doc|lint|extra|optional|constraint|\bci\b")
_SIDE_LINE = re.compile(r"(?i)^\s*(?:test|androidTest)\w*[ (]|_development_|group: *\[?:(?:test|dev)")


@dataclass
class Need:
    """One package that a manifest lists."""

    ecosystem: str
    path: str
    requirement: Requirement
    shipped: bool


def ecosystem_of(name: str) -> str:
    found = (ecosystem for ecosystem, endings in _ECOSYSTEMS.items() if base_of(name).endswith(endings))
    return next(found, "") if is_manifest(name) else ""


def manifests(project: Project, documents: Documents) -> list[str]:
    """The readable ones, a workspace's members among them."""
    names = [name for name in project.names if ecosystem_of(name) and not name.startswith(".")]
    if len(names) > MAX_MANIFESTS:
        project.problems.append(f"Only the {MAX_MANIFESTS} of {len(names):,} manifests nearest the root were read.")
    names = [name for name in names[:MAX_MANIFESTS] if len(project.read(name)) <= MAX_FILE_CHARACTERS]
    return [name for name in names if documents.get(name) is not None]


def needs_of(project: Project, documents: Documents, name: str) -> list[Need]:
    data, lines = documents.get(name) or {}, project.read(name).split("\n")
    shipped = _install_requires(project.read(name)) if base_of(name) == "setup.py" else _shipped(base_of(name), data)
    found = []
    for requirement in requirements(project.source(name)):
        line = lines[requirement.line - 1]
        if "// indirect" in line or _is_transitive(lines, requirement.line):
            continue
        if shipped is None:
            ships = not (_SIDE_FILE.search(name.lower().rpartition("requirements")[2]) or _SIDE_LINE.search(line))
        else:
            ships = any(map(requirement.is_called, shipped))
        found.append(Need(ecosystem_of(name), name, requirement, ships))
    return found


def _shipped(base: str, data: Data) -> list[str] | None:
    """None for a manifest that has no such tables."""
    if base == "pom.xml":
        listed = entries(dig(data, "dependencies", "dependency")) + entries(data.get("parent"))
        return [str(dig(item, "artifactId")) for item in listed if dig(item, "scope") != "test"]
    if base not in _SHIPPED:
        return None
    items = [str(item) for keys in _SHIPPED[base] for item in entries(dig(data, *keys.split()))]
    return list(map(_python_name, items)) if base == "pyproject.toml" else items


def _install_requires(text: str) -> list[str]:
    """The strings given to `install_requires`, at once or through a variable. The script is never run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    given = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "install_requires"]
    names = {node.id for value in given for node in ast.walk(value) if isinstance(node, ast.Name)}
    given += [n.value for n in nodes if isinstance(n, ast.Assign) and getattr(n.targets[0], "id", "") in names]
    strings = (node.value for value in given for node in ast.walk(value) if isinstance(node, ast.Constant))
    return [_python_name(string) for string in strings if isinstance(string, str)]


def _python_name(text: str) -> str:
    try:
        return PythonRequirement(text).name
    except InvalidRequirement:
        return text


def _is_transitive(lines: list[str], number: int) -> bool:
    """pip-compile says under each package what brought it in; the project's own come from `-r` or a manifest."""
    rest = "\n".join(lines[number - 1 : number + 80])
    via = re.match(r"[^\n#]*(?:\n\s+--hash[^\n]*)*\s+# via((?:[^\n]|\n\s+#)*)", rest)
    return via is not None and not re.search(r"-r |\.toml|setup\.", via[1])
