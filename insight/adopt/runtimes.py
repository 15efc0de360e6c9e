"""The oldest language version that a project supports, which decides what its code may use."""

from __future__ import annotations

import re
from collections.abc import Iterator

from decisis.insight.adopt.documents import Documents
from decisis.insight.adopt.project import Project, base_of, folder_of, identity
from decisis.store.nested import dig
from decisis.store.proposals import Proposal

# By manifest: the language, and the keys that lead to its version.
_KEYS = {
    "pyproject.toml": ("Python", "project requires-python", "tool poetry dependencies python"),
    "setup.cfg": ("Python", "options python_requires"),
    "package.json": ("Node.js", "engines node"),
    "cargo.toml": ("Rust", "workspace package rust-version", "package rust-version"),
    "composer.json": ("PHP", "require php"),
    "pubspec.yaml": ("Dart", "environment sdk"),
    "pom.xml": (
        "Java",
        "properties maven.compiler.release",
        "properties java.version",
        "properties maven.compiler.source",
    ),
}
# Manifests that are programs, or have a syntax of their own: the language, and a pattern for a name and its value.
_PATTERNS = {
    "setup.py": ("Python", r"""(python_requires) *= *(["'][^"']+["'])"""),
    "go.mod": ("Go", r"^(go) +(\d[\d.]*)"),
    ".gemspec": ("Ruby", r"""(required_ruby_version) *= *(?:Gem::Requirement.new\()?(["'][^"']+["'])"""),
    "gemfile": ("Ruby", r"""^(ruby) +(["'][^"']+["'])"""),
    "pom.xml": ("Java", r"<(release|source)>(\d[\d.]*)<"),
    ".gradle": ("Java", r"""(sourceCompatibility|jvmToolchain|JavaLanguageVersion.of)[ =(]+(["']?[\w.]*\d["']?)"""),
    "package.swift": ("Swift", r"(swift-tools-version): *(\d[\d.]*)"),
}
_QUOTE = '"'


def runtimes(project: Project, documents: Documents, manifests: list[str]) -> Iterator[Proposal]:
    """One for each language, from the manifest nearest the root."""
    seen = set()
    for name in manifests:
        found = _by_keys(project, documents, name) or _by_pattern(project, name)
        if not found or found[0] in seen:
            continue
        language, setting, value, line = found
        version = re.search(r"\d+(?:\.\d+)*", value.replace("_", "."))
        if not version or value.lstrip("\"'").startswith(("<", "$")):
            continue
        seen.add(language)
        folder = folder_of(name)
        shown = re.sub(r"^(\d+\.\d+)\.0$", r"\1", version[0].removeprefix("1." * (language == "Java")))
        yield Proposal(
            identity("runtime", language),
            "manifest",
            f"Support {language} {shown}{f' in {folder}' if folder else ''}: use nothing that needs a later version",
            f"{name} promises it, as {value.strip(_QUOTE)}. Raising that drops users.",
            [project.evidence(name, line)],
            0.78 - 0.12 * bool(folder),
            [name],
            rules=[_rule(name, setting, value)],
            about=[language, shown],
        )


def _rule(name: str, setting: str, value: str) -> str:
    if base_of(name) == "gemfile" or "jvmToolchain" in setting or setting.endswith(".of"):
        return f"pin `{setting} {value}`" if setting == "ruby" else f"pin `{setting}({value})`"
    if name.endswith(".gemspec"):  # the version may be wrapped in `Gem::Requirement.new`
        return f"pin `{setting} = {value}`"
    if name.endswith(".xml"):
        return f"pin `<{setting}>{value}</{setting}>`"
    return f"value {setting} == {value}"


def _by_keys(project: Project, documents: Documents, name: str) -> tuple[str, str, str, int] | None:
    language, *paths = _KEYS.get(base_of(name), ("",))
    for keys in map(str.split, paths):
        if isinstance(value := dig(documents.get(name), *keys), str):
            quoted = not name.endswith((".cfg", ".xml")) and f"{keys[-1]}: {value}" not in project.read(name)
            setting = keys[-1] if name.endswith((".cfg", ".xml")) else ".".join(keys[-2:])
            return language, setting, f'"{value}"' if quoted else value, project.line_of(name, *keys)
    return None


def _by_pattern(project: Project, name: str) -> tuple[str, str, str, int] | None:
    text = project.read(name)
    for ending, (language, pattern) in _PATTERNS.items():
        if base_of(name).removesuffix(".kts").endswith(ending) and (found := re.search(pattern, text, re.MULTILINE)):
            return language, found[1], found[2].replace("'", '"'), text.count("\n", 0, found.start()) + 1
    return None
