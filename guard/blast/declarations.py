"""Whether an edit touches a declaration, told from the text alone so that an edit of a body loads no parser."""

from __future__ import annotations

from decisis.store.graph.place import declared_name

_LONGEST = 200  # lines of one signature
_BREAKS = str.maketrans("(<[{:=;\t\r", " " * 9)
_MODIFIERS = {"export", "default", "async", "pub", "abstract", "unsafe", "declare"}
_KINDS = {
    **dict.fromkeys(("def", "function", "func", "fn"), "function"),
    **dict.fromkeys(("class", "struct"), "class"),
    **dict.fromkeys(("enum", "trait", "interface", "type", "const", "let", "var", "static"), "variable"),
}


def altered(declared: list[tuple[str, str, str]], before: str, after: str, *, guess: bool = False) -> set[str]:
    """Of the graph's rows of name, kind and head, the names whose declaration may differ between the two texts.

    `guess` adds the declarations that the text seems to hold, for a file that the graph has not seen as it is.
    """
    before, after = f"\n{before}\n", f"\n{after}\n"
    if before.count("/*") < after.count("/*") or before.count('"""') < after.count('"""'):
        before, after = _unquoted(before), _unquoted(after)
    old, new = _changed_blocks(before, after)
    known: dict[tuple[str, str], bool] = {}  # many methods share a head
    found = set()
    for name, kind, head in [*declared, *(_apparent(old) if guess else ())]:
        word = declared_name(name).rpartition(".")[2]
        if head not in old and word not in old:
            continue
        if (kind, head) not in known and (was := _declarations(old, kind, head)):
            now = _declarations(new, kind, head)
            known[kind, head] = any(was.count(text) > now.count(text) for text in was)
        is_stale = (kind, head) not in known and word in old and not _declarations(before, kind, head)
        if known.get((kind, head)) or (is_stale and _lines_with(old, word) != _lines_with(new, word)):
            found.add(name)
    return found


def _apparent(text: str) -> list[tuple[str, str, str]]:
    """Rows like the graph's, from how each line starts. Words are cheaper than a pattern, which must be compiled."""
    rows, owner = [], ""
    for line in text.split("\n"):
        start = line.replace("pub(crate)", "pub       ", 1)
        if line.startswith("func ("):  # Go's receiver
            start = "func".ljust(line.find(")") + 1) + line.partition(")")[2]
        spaced = start[:200].translate(_BREAKS)
        rest = [word for word in spaced.split(" ") if word and word not in _MODIFIERS]
        is_inner = line[:1].isspace()
        if len(rest) > 1 and rest[0] in _KINDS and not (is_inner and _KINDS[rest[0]] == "variable"):
            name, kind = rest[1], _KINDS[rest[0]]
            kind = "function" if kind == "variable" and ("=>" in line or line.endswith("(")) else kind
        elif rest and not is_inner and line.startswith((f"{rest[0]} = ", f"{rest[0]}: ")):
            name, kind = rest[0], "variable"
        else:
            continue
        if name.isidentifier() and (not name.startswith("_") or name.endswith("__")):
            end = f" {spaced} ".index(f" {name} ") + len(name)
            rows.append((f"{owner}.{name}" if is_inner else name, kind, line[:end]))
        owner = owner if is_inner else name
    return rows


def _changed_blocks(before: str, after: str) -> tuple[str, str]:
    """Both texts cut to the top-level blocks that differ, and one more on each side for a decorator's sake."""
    same_start = _shared_length(before, after)
    same_end = _shared_length(before[same_start:][::-1], after[same_start:][::-1])
    start, end = same_start, len(before) - same_end
    for _ in range(2):
        while (start := before.rfind("\n", 0, max(start, 0))) > 0 and not before[start + 1 : start + 2].isalpha():
            pass
        while (end := before.find("\n", end + 1)) >= 0 and not before[end + 1 : end + 2].isalpha():
            pass
        end = len(before) if end < 0 else end
    start, tail = max(start, 0), len(before) - end
    return f"{before[start:end]}\n", f"{after[start : len(after) - tail]}\n"


def _shared_length(one: str, other: str) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _declarations(text: str, kind: str, head: str) -> list[str]:
    """Each declaration that starts with `head`, as far as callers depend on it."""
    if kind == "import":
        return [head] * text.count(f"\n{head}\n")
    found, at = [], -1
    while (at := text.find(f"\n{head}", at + 1)) >= 0:
        following = text[at + len(head) + 1]
        if following.isalnum() or following == "_":
            continue
        if kind in ("function", "method", "property"):
            above = text[text.rfind("\n", 0, at) : at].strip()
            found.append(above * above.startswith("@") + _signature(text, at + 1))
        else:
            found.append(_class_outline(text, at + 1) if kind in ("class", "struct") else head)
    return found


def _signature(text: str, start: int) -> str:
    """To the end of the line on which the parameters close, less a body on that line."""
    end = start
    for _ in range(_LONGEST):
        end = text.find("\n", end + 1)
        if end < 0 or 0 < text.count("(", start, end) <= text.count(")", start, end) or "=>" in text[start:end][-3:]:
            break
    signature = text[start:end]
    cuts = (at + 1 for mark in (" {", ") {", ") =>", "):") if (at := signature.find(mark)) >= 0)
    closed = [at for at in cuts if 0 < signature.count("(", 0, at) == signature.count(")", 0, at)]
    return signature[: min(closed, default=len(signature))]


def _class_outline(text: str, start: int) -> str:
    """Its first line, and the lines that give it a constructor or fields."""
    first, *rest = text[start:].split("\n")
    kept, depth = [first], 0
    for line in filter(str.strip, rest):
        indent = len(line) - len(line.lstrip())
        if indent <= len(first) - len(first.lstrip()):
            break
        depth = depth or indent
        is_field = line.partition(":")[0].strip().isidentifier() and first.endswith(":")
        if indent == depth and (is_field or "__init__(" in line or "constructor(" in line):
            kept.append(line.partition("(")[0])
    return "\n".join(kept)


def _unquoted(text: str) -> str:
    """Without block comments and long strings, in which an edit may have wrapped a declaration."""
    outside = "".join(text.split('"""')[::2])
    first, *rest = outside.split("/*")
    return first + "".join(part.partition("*/")[2] or part for part in rest) + "\n"


def _lines_with(text: str, word: str) -> list[str]:
    return [line for line in text.split("\n") if word in line]
