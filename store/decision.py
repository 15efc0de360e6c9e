"""A decision as everything above the store sees it."""

from __future__ import annotations

from decisis.store import scope
from decisis.store.spelling import existing_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Decision:
    """A view of one folded record. `fields` is as stored; the attributes forgive a hand-written value's type."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.id = str(fields["id"])
        self.source = _text(fields.get("_source")) if "adr_status" in fields else ""  # an ADR's file
        self.text = _text(fields.get("decision"))
        self.context = _text(fields.get("context"))
        self.symbol = _text(fields.get("symbol"))
        self.created = _text(fields.get("ts"))
        self.locked = truthy(fields.get("do_not_revert"))
        self.paths = [_path(path) for path in texts(fields.get("file_paths")) or texts(fields.get("file_path"))]
        self.tags = texts(fields.get("tags"))
        self.alternatives = texts(fields.get("alternatives_considered"))
        self.revisit_if = _text(fields.get("would_re_examine_if"))
        self.supersedes = _text(fields.get("supersedes"))
        self.superseded_by = _text(fields.get("superseded_by"))
        # None until someone has worked the rules out; empty for a decision that is guidance only.
        self.rules = None if fields.get("rules") is None else texts(fields["rules"])
        self.rules_stated = fields.get("rules_from", "stated") == "stated" and self.rules is not None

    @property
    def status(self) -> str:
        """ "active", "superseded" or "outdated"; for an ADR also "proposed", "rejected" or "unknown"."""
        if self.source and self.fields["adr_status"] in ("proposed", "rejected", "unknown"):
            return str(self.fields["adr_status"])
        if self.superseded_by or truthy(self.fields.get("is_superseded")):
            return "superseded"
        return "outdated" if truthy(self.fields.get("is_outdated")) else "active"

    @property
    def active(self) -> bool:
        return self.status == "active"

    @property
    def binding(self) -> bool:
        return self.locked and self.active

    @property
    def version(self) -> str:
        """Differs after any amendment. Pass it to a write to be refused if the record has changed since."""
        return ",".join(self.fields.get("_heads", ()))

    @property
    def where(self) -> str:
        """The scope in words."""
        place = ", ".join(self.paths) or "whole project"
        return f"{place} ({self.symbol})" if self.symbol else place

    @property
    def bans(self) -> list[tuple[str, str]]:
        """Each term that a `forbid` rule names, with the words after `for` that narrow it."""
        found = []
        for rule in self.rules or ():
            if rule.startswith("forbid "):
                body = rule.removeprefix("forbid ").split(" in ")[0].split(" under ")[0].split(" except ")[0]
                terms, _, near = body.partition(" for ")
                found += [(term, near) for term in terms.split(" | ")]
        return found

    def patterns(self, root: str) -> list[str]:
        """A lock on a name that is there only in another letter case is a lock on that one."""
        typed = self.typed_patterns(root)
        return [name and existing_name(root, name) for name in typed] if self.locked and root else typed

    def typed_patterns(self, root: str) -> list[str]:
        return [scope.tidy(path, root) for path in self.paths] or [""]

    def governs(self, path: str, root: str) -> bool:
        spellings = (self.typed_patterns, self.patterns)
        return any(scope.covers(pattern, path, root) for spelled in spellings for pattern in spelled(root))

    def public(self) -> dict[str, Any]:
        """The stored fields without the log's bookkeeping, and without what is kept only for search."""
        shown = {key: value for key, value in self.fields.items() if not key.startswith("_") and key != "terms"}
        return {**shown, "source": self.source} if self.source else shown


def truthy(value: object) -> bool:
    return value.strip().lower() not in ("", "false", "no", "0") if isinstance(value, str) else bool(value)


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _path(text: str) -> str:
    """Without what no file's name can hold, and what the system would refuse to look up."""
    return text if text.isprintable() else text.replace("\0", "?").encode("utf-8", "replace").decode()


def texts(value: object) -> list[str]:
    """A list of strings, from whatever was written by hand in its place."""
    return [str(item) for item in (value if isinstance(value, list) else [value]) if item not in (None, "")]
