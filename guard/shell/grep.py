"""grep and ripgrep: as a filter, as a test, and as a list of files for another command."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase

from decisis.guard.shell.disk import Unknown
from decisis.guard.shell.find import walk
from decisis.guard.shell.options import Options
from decisis.guard.shell.regex import MAX_SUBJECT_CHARS, bearable, compiled, limited, posix
from decisis.guard.shell.state import Call, split_lines

_LONG = (
    "invert-match=v ignore-case=i extended-regexp=E fixed-strings=F word-regexp=w line-regexp=x quiet=q regexp=e "
    "files-with-matches=l recursive=r null=Z no-messages=s no-filename=h include=1 exclude=2 exclude-dir=3"
)


def run(call: Call) -> bool | None:
    if call.name == "rg":
        options = Options(call.arguments, "viFwxql0", "e", _LONG)
    else:
        options = Options(call.arguments, "viEFGwxqlrRZshIa", "e123", _LONG)
    sources, files = (
        (options.all("e"), options.operands) if options.has("e") else (options.operands[:1], options.operands[1:])
    )
    recursive = options.has("rR") or (call.name == "rg" and (bool(files) or call.stdin.text is None))
    if options.strange or not sources:
        raise Unknown(call.name)
    if recursive and (not files or any(map(call.disk.is_folder, call.paths(files)))):
        # Which files ripgrep skips depends on ignore files, and a search that prints lines is read by people.
        if call.name == "rg" or not options.has("lq"):
            raise Unknown(call.name)
        files = _files_below(call, files, options)
        texts = call.inputs(files) if files else []
    elif len(files) > 1 and not options.has("lqh"):
        raise Unknown(call.name)
    else:
        texts = call.inputs(files)
    pattern = _pattern(call.name, sources, options)
    found = limited(lambda: [_lines(pattern, text, options.has("v")) for text in texts])
    if options.has("l") and not options.has("q"):
        ending = "\0" if options.has("Z0") else "\n"
        call.stdout.write("".join(name + ending for name, lines in zip(files, found, strict=False) if lines))
    elif not options.has("q"):
        call.stdout.write("".join(f"{line}\n" for lines in found for line in lines))
    return any(found)


def _lines(pattern: re.Pattern[str], text: str, inverted: bool) -> list[str]:
    if not inverted and len(text) <= MAX_SUBJECT_CHARS and not pattern.search(text):
        return []
    lines = (line.removesuffix("\n") for line in split_lines(text))
    return [line for line in lines if bool(pattern.search(bearable(pattern, line))) != inverted]


def _pattern(name: str, sources: list[str], options: Options) -> re.Pattern[str]:
    sources = [line for source in sources for line in source.split("\n")]
    if options.has("F") or name == "fgrep":
        choices = [re.escape(each) for each in sources]
    else:
        extended = options.has("E") or name != "grep"
        choices = [posix(each, extended, multiline=True, controls=False) for each in sources]
    pattern = f"(?:{'|'.join(choices)})"
    pattern = f"^{pattern}$" if options.has("x") else rf"(?<!\w){pattern}(?!\w)" if options.has("w") else pattern
    return compiled(pattern, re.MULTILINE | (re.IGNORECASE if options.has("i") else 0))


def _files_below(call: Call, roots: list[str], options: Options) -> list[str]:
    def is_any(letter: str, name: str) -> bool:
        return any(fnmatchcase(os.path.basename(name), pattern.rstrip("/")) for pattern in options.all(letter))

    files = []
    for root in roots or ["."]:
        pruned: set[str] = set()
        for name, kind, _ in walk(call, root, pruned):
            if kind == "d" and is_any("3", name):
                pruned.add(name)
            elif kind == "f" and (is_any("1", name) or not options.has("1")) and not is_any("2", name):
                files.append(name if roots else name[2:])
    return files
