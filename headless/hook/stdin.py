"""Reading a hook's payload from a client that may send too much, or never close the pipe."""

from __future__ import annotations

import json
import os

from decisis.store.deadline import TooSlow, stops_patterns, within
from decisis.store.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_PAYLOAD_BYTES = 20_000_000
MAX_PAYLOAD_DEPTH = 100
MAX_INPUT_SECONDS = 1.5  # of silence


def read_payload() -> Any:
    """A whole JSON object is taken at once, without waiting for the end of the input."""
    data = bytearray()
    while chunk := _next_chunk():
        data += chunk
        if len(data) > MAX_PAYLOAD_BYTES:
            raise Invalid(f"The hook's input is over {MAX_PAYLOAD_BYTES:,} bytes, so it was not evaluated.")
        if chunk.rstrip().endswith(b"}"):
            try:
                return _parsed(data)
            except ValueError:
                continue
    try:
        return _parsed(data)
    except ValueError as error:
        raise Invalid(f"The hook's input is not JSON ({error}); send the client's payload on stdin.") from error


def _parsed(data: bytearray) -> Any:
    try:
        payload = json.loads(data)
        level = [payload]
        for _ in range(MAX_PAYLOAD_DEPTH):
            inner = (
                value.values() if isinstance(value, dict) else value
                for value in level
                if isinstance(value, dict | list)
            )
            if not (level := [item for items in inner for item in items if isinstance(item, dict | list)]):
                return payload
    except RecursionError:
        pass
    raise Invalid(f"The hook's input is nested over {MAX_PAYLOAD_DEPTH} deep, so it was not evaluated.")


def _next_chunk() -> bytes:
    try:
        return within(MAX_INPUT_SECONDS, _read, strict=True) if stops_patterns() else _read_aside()
    except TooSlow as error:
        raise Invalid("The hook's input stopped short and was left open, so it was not evaluated.") from error


def _read() -> bytes:
    return os.read(0, 1 << 20)


def _read_aside() -> bytes:
    """Without signals nothing interrupts a read, so a thread is left waiting in it."""
    import _queue
    import _thread

    chunks: _queue.SimpleQueue[bytes] = _queue.SimpleQueue()
    _thread.start_new_thread(lambda: chunks.put(_read()), ())
    try:
        return chunks.get(timeout=MAX_INPUT_SECONDS)
    except _queue.Empty as error:
        raise TooSlow from error
