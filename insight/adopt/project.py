"""The project as `adopt` reads it: its own files, each read once, and evidence cut from them."""

from __future__ import annotations

import os
import re
from functools import cached_property

from decisis.guard.code.languages import is_doc, is_test, language_of
from decisis.guard.code.source import Source
from decisis.store.blobs import digest
from decisis.store.git import git
from decisis.store.progress import Progress
from decisis.store.project import MEMORY, Store
from decisis.store.proposals import Evidence
from decisis.store.tree import WorkTree

MAX_CODE_FILES = 20_000
MAX_CODE_CHARACTERS = 80_000_000
MAX_FILE_CHARACTERS = 400_000
_CONTEXT_LINES = 7
_EXCERPT_WIDTH = 300
# Code that the project carries, shows or builds, and whose authors decided nothing for it.
_FOREIGN = frozenset(
    f"{MEMORY} node_modules bower_components vendor vendors vendored _vendor third_party third-party thirdparty "
    "3rdparty extern external deps pods site-packages .venv venv .yarn .pc debian dist target generated gen "
    "example examples sample samples demo demos fixture fixtures __fixtures__ testdata bench benches benchmark "
    "benchmarks playground sandbox doc docs website".split()
)
_GENERATED = re.compile(r"(?i)\bgenerated\b.*(?:do not (?:edit|modify)|automatically| by )|@generated|auto-?generated")


class Project:
    def __init__(self, store: Store, progress: Progress) -> None:
        self.store = store
        self.progress = progress
        self.problems: list[str] = []  # files that could not be read, and limits that were reached
        self._tree = WorkTree(store)
        self._texts: dict[str, str] = {}
        self._sources: dict[str, Source] = {}

    @cached_property
    def everything(self) -> list[str]:
        """All that git does not ignore, shallow paths first. Git lists them faster than a walk, without submodules."""
        listed = self.store.checkout and git(self.store, "ls-files", "-co", "--exclude-standard", "-z")
        names = set(listed.split("\0")) - {""} if listed else self._tree.names()
        present = (name for name in names if os.path.isfile(self.store.absolute(name)))
        return sorted(present, key=_depth)

    @cached_property
    def names(self) -> list[str]:
        """The project's own files, without its tests."""
        return [name for name in self.everything if is_own(name)]

    @cached_property
    def code(self) -> dict[str, str]:
        """The text of its own code and settings, by path."""
        wanted = [name for name in self.names if not is_doc(name) and language_of(name).name not in ("plain", "json")]
        found: dict[str, str] = {}
        size = 0
        for count, name in enumerate(wanted):
            if count == MAX_CODE_FILES or size > MAX_CODE_CHARACTERS:
                self.problems.append(
                    f"Only {count:,} of {len(wanted):,} source files were read, those nearest the root; "
                    "run `decisis init` and `decisis adopt` in a subproject to read more of it."
                )
                break
            if count % 200 == 0:
                self.progress(f"Reading the code: {count:,} of {len(wanted):,} files")
            text = self.read(name)
            size += len(text)
            if is_handwritten(text):
                found[name] = text
        return found

    def read(self, name: str) -> str:
        """Empty for a file that is missing, binary, too large or linked from outside."""
        if name not in self._texts:
            self._texts[name] = self._tree.read(name) or ""
        return self._texts[name]

    def source(self, name: str) -> Source:
        if name not in self._sources:
            self._sources[name] = Source(name, self.read(name))
        return self._sources[name]

    def called(self, *bases: str) -> list[str]:
        """Its own files with one of these lower-case names."""
        return sorted((name for base in bases for name in self._by_base.get(base, ())), key=_depth)

    @cached_property
    def _by_base(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(base_of(name), []).append(name)
        return found

    def evidence(self, name: str, line: int, last: int = 0) -> Evidence:
        last = max(line, last)
        start = max(1, line - _CONTEXT_LINES)
        lines = self.read(name).removesuffix("\n").split("\n")[start - 1 : min(last, line + 30) + _CONTEXT_LINES]
        return Evidence(name, line, last, start=start, excerpt="\n".join(map(cut, lines)))

    def line_of(self, name: str, *words: str) -> int:
        """Where the last word stands, each word being sought from the one before. Parsers keep no line numbers."""
        text, at = self.read(name), 0
        for word in words:
            found = re.compile(rf"(?m)^(?![ \t]*(?:#(?!!)|//|/\*))[^\n]*?(?<![\w-])(){re.escape(word)}(?![\w-])")
            match = found.search(text, text.rfind("\n", 0, at) + 1)
            at = match.start(1) if match else at
        return text.count("\n", 0, at) + 1


def _depth(name: str) -> tuple[int, str]:
    return name.count("/"), name


def is_own(name: str) -> bool:
    folders = name.lower().split("/")[:-1]
    # Below a source root these are packages, as in `src/main/java/com/example`.
    folders = folders[: next((i for i, part in enumerate(folders) if part in ("java", "kotlin", "scala")), None)]
    return _FOREIGN.isdisjoint(folders) and not is_test(name)


def is_handwritten(text: str) -> bool:
    bundled = len(text) > 300 * (text.count("\n") + 10)
    return 0 < len(text) <= MAX_FILE_CHARACTERS and not bundled and not _GENERATED.search(text[:600])


def base_of(name: str) -> str:
    return name.rpartition("/")[2].lower()


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def cut(line: str) -> str:
    """A line of an excerpt. It is cut between words, so that half a secret never escapes redaction."""
    return line if len(line) <= _EXCERPT_WIDTH else line[:_EXCERPT_WIDTH].rpartition(" ")[0] + " …"


def identity(*parts: str) -> str:
    """A proposal's id. Letter case, spacing and punctuation make no difference to it."""
    return "P" + digest("\0".join(re.sub(r"[\W_]+", "", part.casefold()) for part in parts))[:11].upper()


def listing(names: list[str], word: str = "or") -> str:
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else "".join(names)
