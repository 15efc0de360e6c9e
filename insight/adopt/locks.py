"""Lock files: which package manager a project uses, and which version of a package it has settled on."""

from __future__ import annotations

import re
from collections.abc import Iterator

from decisis.insight.adopt.documents import Documents
from decisis.insight.adopt.project import Project, base_of, folder_of, identity, listing
from decisis.store.nested import dig
from decisis.store.proposals import Evidence, Proposal

# By manifest: each package manager that could serve it, with its lock files.
_MANAGERS = {
    "package.json": {
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
        "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    },
    "pyproject.toml": {"uv": ("uv.lock",), "poetry": ("poetry.lock",), "pdm": ("pdm.lock",), "pipenv": ()},
    "pipfile": {"pipenv": ("pipfile.lock",), "uv": (), "poetry": ()},
}
# A package's entry, with NAME for its name. Lock files run to megabytes, so they are searched and not parsed.
_TOML_ENTRY = r'^name = "NAME"\nversion = "([^"]+)'
_ENTRIES = {
    "python": {
        **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), _TOML_ENTRY),
        "pipfile.lock": r'"NAME": \{[^{}]*?"version": "==([^"]+)',
    },
    "js": {
        "package-lock.json": r'"(?:node_modules/)?NAME": \{\s*"version": "([^"]+)',
        "pnpm-lock.yaml": r"^  ['/]?NAME[@/](\d[\w.-]*)",
        "yarn.lock": r'^"?NAME@.*\n +version:? "?([\w.-]+)',
        "bun.lock": r'\["NAME@([\w.-]+)',
    },
    "go": {"go.sum": r"^NAME (v\S+) h1"},
    "rust": {"cargo.lock": _TOML_ENTRY},
    "jvm": {"gradle.lockfile": r"^NAME:([^=\n]+)="},
    "php": {"composer.lock": r'"name": "NAME",\s*"version": "([^"]+)'},
    "ruby": {"gemfile.lock": r"^    NAME \((\d[^)]*)"},
    "dart": {"pubspec.lock": r'^  NAME:\n(?:    .*\n)*?    version: "([^"]+)'},
    "swift": {"package.resolved": r'NAME(?:\.git)?",\s*"state" ?: \{[^{}]*"version" ?: "([^"]+)'},
}


def resolved(project: Project, ecosystem: str, manifest: str, package: str) -> tuple[str, Evidence] | None:
    """The version in the lock file beside a manifest or, in a workspace, above it."""
    for name in reversed(project.called(*_ENTRIES[ecosystem])):
        if manifest.startswith(name[: name.rfind("/") + 1]):
            pattern = _ENTRIES[ecosystem][base_of(name)].replace("NAME", re.sub(r"\\-|_", "[-_]", re.escape(package)))
            text = project.read(name)
            if found := re.search(pattern, text, re.MULTILINE | re.IGNORECASE):
                lines = (text.count("\n", 0, at) + 1 for at in found.span())
                return found[1], project.evidence(name, *lines)
    return None


def package_managers(project: Project, documents: Documents, manifests: list[str]) -> Iterator[Proposal]:
    for manifest in manifests:
        managers, folder = _MANAGERS.get(base_of(manifest), {}), folder_of(manifest)
        used = {tool: n for tool, locks in managers.items() for n in project.called(*locks) if folder_of(n) == folder}
        stated = str(dig(documents.get(manifest), "packageManager")).partition("@")[0]
        if stated not in managers and len(used) != 1:
            continue  # two lock files: the project has not made up its mind
        tool = stated if stated in managers else min(used)
        evidence = [project.evidence(used[tool], 1)] if tool in used else []
        if tool == stated:
            evidence.insert(0, project.evidence(manifest, project.line_of(manifest, "packageManager")))
        members = [n for n in manifests if base_of(n) == base_of(manifest) and n.startswith(f"{folder}/".lstrip("/"))]
        # A script may well run `npm publish` in a pnpm project, and then npm cannot be banned from the manifest.
        others = [name for name in managers if name != tool]
        banned = [name for name in others if not any(re.search(rf"\b{name}\b", project.read(m)) for m in members)]
        yield Proposal(
            identity("manager", tool, folder),
            "manifest",
            f"Manage {f'the packages of {folder}' if folder else 'packages'} with {tool}, not {listing(others)}",
            f"{evidence[-1].path} {'is its lock file' if tool in used else 'names it'}. "
            "Another package manager would ignore that, and write a second lock file.",
            evidence,
            (0.62 if tool == "npm" else 0.8) - 0.15 * bool(folder),
            members if len(members) < 4 else [f"{folder}/**/{manifest.rpartition('/')[2]}".lstrip("/")],
            rules=[f"forbid {' | '.join(banned)}"] if banned else [],
            about=[tool],
        )
