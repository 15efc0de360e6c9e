"""A hook call and its answer, in terms that no client owns."""

from __future__ import annotations

from decisis.store.redact import redact_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from decisis.guard.edit import Edit

    Event = Literal["start", "prompt", "before", "after", "stop", "end", "other"]


class Call:
    """One event from one client. An adapter fills in the fields that its event has."""

    def __init__(self, client: str, event: Event, session: str, cwd: str) -> None:
        self.client = client  # who really called, whichever entry ran the hook
        self.route = client  # the entry that ran it: `decisis hook ROUTE`
        self.event = event
        self.session = redact_all(session)  # it names files in the cache
        self.cwd = cwd  # absolute; for a shell call, the folder that the command starts in
        self.source = ""  # start: "startup", "resume", "compact" and so on; end: the reason
        self.prompt = ""
        self.tool = ""
        self.call_id = ""  # the client's id for the tool call, or for its parent; "" where it gives none
        self.edits: list[Edit] = []  # before: what an editing tool would do, with absolute paths
        self.unknown: list[str] = []  # before: files that an editing tool changes in a way that cannot be worked out
        self.too_large: list[str] = []  # those of them that would grow past the limit
        self.command: str | None = None  # before and after: a shell tool's command
        self.background = False  # the client leaves that command running
        self.continuing = False  # stop: a stop hook has already sent the agent back once
        self.payload: dict[str, Any] = {}  # as it came, for what only the recorder reads
        self.recorded = ""  # after: the id of its event in the ledger
        self.listens = True  # context given with a prompt reaches the model
        self.can_ask = False  # the client has an approval prompt that a hook can raise
        self.hears_before = True  # context given with a passing pre-tool answer reaches the model


class Answer:
    """`text` is the reason for "deny" and "ask", and context for the model with "pass".

    "deny" after a tool or at a stop undoes nothing: the model must be told `text` and go on working.
    """

    def __init__(self, verdict: Literal["pass", "ask", "deny"] = "pass", text: str = "") -> None:
        self.verdict = verdict
        self.text = text
