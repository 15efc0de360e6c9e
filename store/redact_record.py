"""A decision as it may be copied: a line written by hand, or by another tool, has passed no redaction."""

from __future__ import annotations

from decisis.store.decision import Decision
from decisis.store.log import dump, uid
from decisis.store.redact import redact, redact_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.log import Line


def redact_record(decision: Decision, lines: list[Line]) -> tuple[Decision, list[Line]]:
    """Each line keeps the identity that its own text gives it, so that amendments still find it."""
    text = "".join(map(dump, lines))
    if redact(text) == text:  # several times quicker than field by field
        return decision, lines
    safe = redact_all(lines)
    kept = [own if own == line else {**own, "uid": uid(line)} for own, line in zip(safe, lines, strict=True)]
    return Decision(redact_all(decision.fields)), kept
