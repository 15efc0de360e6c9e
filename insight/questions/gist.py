"""What a new session is told of one that broke off. Light enough for the hook."""

from __future__ import annotations

from decisis.insight.context.wording import clip
from decisis.insight.questions.running import is_running, note_client, own_session
from decisis.insight.questions.tail import newest_events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.ledger import Event
    from decisis.store.project import Store

MOST_BYTES = 400
WORK = ("prompt", "tool", "command", "test", "change")
ENDS = ("stop", "session-end")
_MOST_READ = 200


def gist(store: Store, current_session: str) -> str:
    """Empty unless the last other session stopped in the middle of a turn. An MCP server passes ""."""
    if current_session:
        note_client(store, current_session)
    else:
        current_session = own_session(store)
    turn: list[Event] = []
    running: dict[str, bool] = {}
    for event in newest_events(store, WORK + ENDS):
        session = event["session"]
        if session in ("", current_session) or (turn and session != turn[0]["session"]):
            continue
        if session not in running:
            running[session] = is_running(store, session)
        if event["kind"] in ENDS and not running[session]:
            return ""  # what came after it without a prompt, such as a background command's work, began no turn
        if not running[session]:
            turn.append(event)
            if event["kind"] == "prompt" or len(turn) == _MOST_READ:
                break
    return _told(store, turn) if turn else ""


def _told(store: Store, turn: list[Event]) -> str:
    from decisis.store.blobs import get_blob

    last, first = turn[0], turn[-1]
    parts = [f"The last session ({_cut(last['agent'], 20)}, {last['ts'][:16]}Z) ended abruptly."]
    if first["kind"] == "prompt" and (asked := get_blob(store, first["content"]).get("text")):
        parts.append(f'It was asked: "{_cut(asked, 130)}".')
    if paths := dict.fromkeys(event["data"]["path"] for event in turn if event["kind"] == "change"):
        parts.append(f"It changed {_cut(', '.join(paths), 80)}.")
    if next((event["data"].get("passed") for event in turn if event["kind"] == "test"), None) is False:
        parts.append("Its last test failed.")
    return " ".join([*parts, "`decisis revive` or the revive tool has the rest."])


def _cut(text: str, size: int) -> str:
    return clip("".join(c if c.isprintable() else " " for c in text[: 4 * size]), size)
