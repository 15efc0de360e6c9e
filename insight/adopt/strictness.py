"""Compiler and checker settings that an agent could switch off to make an error go away."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from decisis.insight.adopt.documents import Documents
from decisis.insight.adopt.project import Project, base_of, identity
from decisis.store.nested import dig
from decisis.store.proposals import Proposal


class Setting(NamedTuple):
    """`places` are "file key key". `wanted` matches the values worth keeping; `{}` in the text is the value."""

    weight: float
    text: str
    wanted: str
    places: tuple[str, ...]
    op: str = "=="


def _mypy(key: str) -> tuple[str, ...]:
    return (f"pyproject.toml tool mypy {key}", *(f"{ini} mypy {key}" for ini in ("mypy.ini", ".mypy.ini", "setup.cfg")))


def _typescript(key: str) -> tuple[str, ...]:
    return tuple(f"{name} compilerOptions {key}" for name in ("tsconfig.json", "tsconfig.base.json"))


def _cargo(keys: str) -> tuple[str, ...]:
    return (f"cargo.toml workspace {keys}", f"cargo.toml {keys}")


_COVERAGE = "Test coverage stays at {}% or more"
_SETTINGS = (
    Setting(0.80, "TypeScript stays in strict mode: fix a type error, do not loosen it", "true", _typescript("strict")),
    Setting(0.56, "TypeScript checks indexed access for undefined", "true", _typescript("noUncheckedIndexedAccess")),
    Setting(0.54, "TypeScript allows no implicit any", "true", _typescript("noImplicitAny")),
    Setting(0.78, "mypy stays in strict mode: fix a type error, do not loosen it", "true", _mypy("strict")),
    Setting(0.66, "Every function has type annotations, which mypy checks", "true", _mypy("disallow_untyped_defs")),
    Setting(
        0.76,
        "Pyright stays in strict mode: fix a type error, do not loosen it",
        "strict",
        ("pyproject.toml tool pyright typeCheckingMode", "pyrightconfig.json typeCheckingMode"),
    ),
    Setting(
        0.70,
        _COVERAGE,
        r"[1-9]\d+(\.\d+)?",
        (
            "pyproject.toml tool coverage report fail_under",
            "setup.cfg coverage:report fail_under",
            ".coveragerc report fail_under",
        ),
        ">=",
    ),
    Setting(0.80, "No unsafe Rust: the compiler is told to refuse it", "forbid|deny", _cargo("lints rust unsafe_code")),
    Setting(0.60, "Every public item is documented", "forbid|deny", _cargo("lints rust missing_docs")),
    Setting(0.66, "Release builds check for integer overflow", "true", ("cargo.toml profile release overflow-checks",)),
    Setting(0.56, "A panic aborts a release build, so none is caught", "abort", ("cargo.toml profile release panic",)),
    Setting(0.70, "Psalm stays at error level {} or stricter", "[1-4]", ("psalm.xml errorLevel",), "<="),
    *(
        Setting(weight, text, "true", (f"analysis_options.yaml analyzer language {key}",))
        for weight, text, key in (
            (0.72, "The Dart analyzer allows no implicit cast", "strict-casts"),
            (0.56, "The Dart analyzer allows no raw generic type", "strict-raw-types"),
        )
    ),
    Setting(0.50, "Ruby code follows RuboCop, new cops included", "enable", (".rubocop.yml AllCops NewCops",)),
    *(
        Setting(0.42, "Lines are at most {} characters long", r"\d+", places, "<=")
        for places in (
            ("pyproject.toml tool ruff line-length", "ruff.toml line-length", "pyproject.toml tool black line-length"),
            ("rustfmt.toml max_width", ".rustfmt.toml max_width"),
            (".rubocop.yml Layout/LineLength Max",),
        )
    ),
)
_GRADLE = ("build.gradle", "build.gradle.kts")
_WARNINGS = "Compiler warnings are errors: fix them, do not switch that off"
# Settings in files that are programs: the weight, the text, the files, a pattern, and the rule for what it finds.
_WRITTEN = (
    (0.80, "No unsafe Rust: the compiler is told to refuse it", ("lib.rs", "main.rs"),
     r"^#!\[((?:forbid|deny)\(unsafe_code\))", "keep {0}"),
    (0.62, "The package is ESM: use import and export, not require", ("package.json",),
     r'("type" *: *"module")', "pin `{0}`"),
    (0.80, "The crate builds without the standard library", ("lib.rs",), r"^#!\[(no_std)\]", "keep {0}"),
    (0.60, "Every public item is documented", ("lib.rs",), r"^#!\[((?:forbid|deny)\(missing_docs\))", "keep {0}"),
    (0.72, _WARNINGS, _GRADLE, r"^[^/\n]*(allWarningsAsErrors *= *true|allWarningsAsErrors.set\(true\))", "keep {0}"),
    (0.72, _WARNINGS, _GRADLE, r"""^[^/\n]*["'](-Werror)["']""", 'pin `"{0}"`'),
    (0.72, _WARNINGS, ("pom.xml",), r"<(failOnWarnings?)>true<", "value {0} == true"),
    (0.72, _WARNINGS, ("pom.xml",), r"(<\w+>-Werror</\w+>)", "pin `{0}`"),
    (0.72, "PHPStan stays at level {} or higher", ("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"),
     r"^\s+level: *([5-9]|10)\b", "value level >= {0}"),
    (0.72, "PHPStan stays at its highest level", ("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon"),
     r"^\s+level: *(max)\b", "value level == {0}"),
    (0.70, "Swift's strict concurrency checking stays on", ("package.swift",),
     r'^[^/\n]*(enable\w+Feature\("StrictConcurrency[^"]*"\))', "pin `{0}`"),
    (0.62, "A warning fails the tests: fix it, or filter that one warning", ("pyproject.toml",),
     r"""^(filterwarnings) *= *\[\s*(?:#.*\s*)*["']error["']""", 'pin `{0} = ["error"`'),
)  # fmt: skip


def strictness(project: Project, documents: Documents) -> Iterator[Proposal]:
    for setting in _SETTINGS:
        found = [hit for place in setting.places for hit in _held(project, documents, setting, *place.split())]
        yield from _merged(project, setting.weight, setting.text, found, setting.places[0])
    for weight, text, bases, pattern, rule in _WRITTEN:
        found = []
        for name in project.called(*bases):
            if match := re.search(pattern, project.read(name), re.MULTILINE):
                line = project.read(name).count("\n", 0, match.start(1)) + 1
                found.append(_Hit(name, line, match[1], rule.format(match[1])))
        yield from _merged(project, weight, text, found, "")


class _Hit(NamedTuple):
    path: str
    line: int
    value: str
    rule: str


def _held(project: Project, documents: Documents, setting: Setting, base: str, *keys: str) -> Iterator[_Hit]:
    for name in project.called(base):
        value = dig(documents.get(name), *keys) if keys[-1] in project.read(name) else None
        if re.fullmatch(setting.wanted, text := str(value).lower()):
            written = f'"{value}"' if f'"{value}"' in project.read(name) and isinstance(value, str) else text
            path = [key for key in keys[-2:] if re.fullmatch(r"[\w-]+", key)]
            rule = f"value {'.'.join(path)} {setting.op} {written}"
            yield _Hit(name, project.line_of(name, *keys), text, rule)


def _merged(project: Project, weight: float, text: str, hits: list[_Hit], place: str) -> Iterator[Proposal]:
    """A workspace's members that repeat the setting nearest the root share its proposal."""
    if not hits:
        return
    first = min(hits, key=lambda hit: hit.path.count("/"))
    same = [first, *(hit for hit in hits if hit.rule == first.rule and hit != first)][:40]
    alike = len(project.called(base_of(first.path)))
    partial = "/" in first.path and len(same) < alike
    where = f" ({', '.join(re.sub(r'(/src)?/[^/]*$', '', hit.path) for hit in same[:3])})" if partial else ""
    yield Proposal(
        identity("setting", text, place * ("{}" in text)),
        "setting",
        text.format(first.value) + where,
        f"{first.path} sets it. Loosening a check is the quickest way past an error, and hides the next one too.",
        [project.evidence(hit.path, hit.line) for hit in same[:2]],
        weight - 0.12 * partial,
        [hit.path for hit in same],
        rules=[first.rule],
    )
