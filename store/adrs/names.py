"""What a path says about a record: its number, its id, and whether it can be one at all. Light enough for the hook."""

from __future__ import annotations

import re

from decisis.store.adrs.watch import SUFFIXES
from decisis.store.spelling import composed

DRAFT = "ADR-PROPOSED-"
_LONGEST_ID = 40
_MARKS = {"adr", "adrs", "madr", "adl", "dr", "ad"}
_FRONT_PAGES = ("readme", "index", "_index", "adr", "decision")
_NOT_RECORDS = {*_FRONT_PAGES, "toc", "contents", "summary", "changelog", "contributing", "process", "_sidebar"}
_TEMPLATE_WORDS = {"adr", "madr", "decision", "decisions", "record", "architecture", "architectural", "title", "md"}
_TEMPLATE_WORDS |= {"nnnn", "nnn", "xxxx", "xxx", "yyyy", "mm", "dd", "short", "long", "full", "bare", "minimal"}
_DATED = r"(?i)((?:[a-z]+[-_ ])?)((?:19|20)\d\d(?:[01]\d[0-3]\d\d{0,6}|[-_.][01]\d(?:[-_.][0-3]\d)?))(?:([-_ .]+)(.*))?"
_NUMBERED = r"((?:[A-Za-z][A-Za-z0-9]*?[-_ .]){0,3}?[A-Za-z]*)([0-9]{1,6})(?:([-_ .:]+)(.*)|[a-z]([-_].*)?)?"


class Name:
    """A record's name is `prefix`, then `digits` or `date`, then `separator` and `slug`. Any of them may be empty."""

    def __init__(self, path: str) -> None:
        self.folder, _, file = path.rpartition("/")
        self.stem, dot, suffix = file.rpartition(".")
        self.suffix = dot + suffix
        self.inner = ""  # the file's name, where each record has a folder of its own
        above, _, own = self.folder.rpartition("/")
        if self.stem.lower() in (*_FRONT_PAGES, own.lower()) and self._is_own_folder(above, own):
            self.folder, self.stem, self.inner = above, own, file
        self._split(self.stem)
        self.draft = self.stem.upper().startswith(DRAFT)
        self.number = int(self.digits) if self.digits else None
        self.marked = self.draft or bool(_MARKS.intersection(tokens(self.prefix)))
        self.persist = self.draft or (self.prefix == "ADR-" and len(self.digits) >= 4 and self.separator == "-")

    def _is_own_folder(self, above: str, own: str) -> bool:
        return not home_kind(own) and bool(self._split(own) or home_kind(above.rpartition("/")[2]))

    def _split(self, stem: str) -> bool:
        self.prefix = self.digits = self.date = self.separator = ""
        self.slug = stem
        if stem.upper().startswith(DRAFT):
            self.slug = stem[len(DRAFT) :]
        elif found := re.fullmatch(_DATED, stem):
            self.prefix, self.date, self.separator, self.slug = found.groups("")
        elif (found := re.fullmatch(_NUMBERED, stem)) and _is_series(found[1], found[2]):
            self.prefix, self.digits, self.separator = found[1], found[2], found[3] or ""
            self.slug = found[4] or found[5] or ""
        return bool(self.digits or self.date)

    @property
    def possible(self) -> bool:
        """Whether the file is worth reading to find out."""
        words = set(tokens(self.slug))
        # "0005-use-a-template-engine" is a record, and "0001-adr-template" is not.
        only_that = words - _TEMPLATE_WORDS == {"template"} and (self.number or 0) in (0, 1, 99, 999, 9999)
        template = words & {"template", "templates"} and (only_that or not (self.number or self.date or self.draft))
        contents = self.slug.lower() in _NOT_RECORDS and not self.number
        return self.suffix.lower() in SUFFIXES and not (template or contents or words & {"nnnn", "xxxx"})

    @property
    def id(self) -> str:
        """Made from the path alone, so that it is the same in every clone and whatever other records arrive."""
        label = "PROPOSED" if self.draft else f"{self.number:04}" if self.digits else "".join(tokens(self.date))
        series = [word for word in tokens(self.prefix) if word not in _MARKS][-1:]
        name = "-".join(filter(None, ["ADR", label, *dict.fromkeys(series or self.owner)]))
        whole = "-".join([name, *tokens(self.slug)])
        if self.draft or len(whole) <= _LONGEST_ID:
            return whole
        cut = re.sub(r"(?:-(?:a|an|and|as|by|for|in|of|on|the|to|with))*-[^-]*$", "", whole[: _LONGEST_ID + 1])
        return cut if len(cut) > len(name) else whole[:_LONGEST_ID]

    @property
    def owner(self) -> list[str]:
        """The team below an ADR folder, or the package above its docs."""
        parts = self.folder.lower().split("/")
        home = next((i for i, part in enumerate(parts) if home_kind(part)), len(parts))
        top = next((i for i, part in enumerate(parts) if i == home or part.lstrip(".").startswith("doc")), 0)
        owner = parts[home + 1 :][-1:] or parts[:top][-1:]
        return [] if self.draft or owner in (["src"], ["architecture"]) else tokens("".join(owner))


def tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", composed(text).lower())


def home_kind(folder_name: str) -> str:
    """ "sure" for a folder that is named for ADRs, "likely" for one that is named for decisions, or ""."""
    words = tokens(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", folder_name))
    serial = words[1:2] if _MARKS.intersection(words[:1]) else [word for word in words[:1] if word[2:] and words[2:]]
    if not words or "".join(serial).isdigit():  # a record's own folder, such as 0001-record-decisions
        return ""
    last = words[-2:][0] if words[-1] in ("record", "records", "log", "logs", "docs") else words[-1]
    if last in ("adr", "adrs", "madr", "adl") or (last == "decision" and len(words) > 1):
        return "sure" if last != words[-1] or last != "decision" else "likely"
    return "likely" if last.startswith(("decision", "decisoes", "décision")) or last == "entscheidungen" else ""


def _is_series(prefix: str, digits: str) -> bool:
    """`ADR-7` and `DEC-012` are numbered; `use-java-11` and `oauth2-login` are not."""
    words = tokens(prefix)
    padded = len(words) == 1 and (digits[0] == "0" or (prefix.isupper() and not prefix.isalpha()))
    return not words or bool(_MARKS.intersection(words)) or padded
