"""Reading a hook's payload from a client that may send too much, or never close the pipe."""

from __future__ import annotations

import json
import os
import time

from decisis.store.deadline import TooSlow, stops_patterns, within
from decisis.store.errors import Invalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_PAYLOAD_BYTES = 20_000_000
MAX_PAYLOAD_DEPTH = 100
MAX_INPUT_SECONDS = 1.5
_BYTES_A_SECOND = 4_000_000  # input that keeps coming at this rate earns more time
_PAUSE = 0.05  # after which input that ends as an object does is tried, though the pipe is open
_CHUNK = 1 << 20


def read_payload() -> Any:
    read = _read_here if stops_patterns() else _reader_aside()
    data, tried, began = bytearray(), 0, time.monotonic()
    while len(data) <= MAX_PAYLOAD_BYTES:
        may_be_whole = tried < len(data) and data[-80:].rstrip().endswith(b"}")
        seconds = began + MAX_INPUT_SECONDS + len(data) / _BYTES_A_SECOND - time.monotonic()
        chunk = read(_PAUSE if may_be_whole else seconds)
        if chunk:
            data += chunk
            continue
        if chunk is None and not may_be_whole:
            raise Invalid("The hook's input stopped short and was left open, so it was not evaluated.")
        try:
            return _parsed(data)
        except ValueError as error:
            if chunk is not None:
                raise Invalid(f"The hook's input is not JSON ({error}); send the client's payload on stdin.") from error
            tried = len(data)
    raise Invalid(f"The hook's input is over {MAX_PAYLOAD_BYTES:,} bytes, so it was not evaluated.")


def _parsed(data: bytearray) -> Any:
    try:
        payload = json.loads(data)
        level = [payload] if isinstance(payload, dict | list) else []
        for _ in range(MAX_PAYLOAD_DEPTH):
            inner = (value.values() if isinstance(value, dict) else value for value in filter(None, level))
            if not (level := [item for items in inner for item in items if isinstance(item, (dict, list))]):
                return payload
    except RecursionError:
        pass
    raise Invalid(f"The hook's input is nested over {MAX_PAYLOAD_DEPTH} deep, so it was not evaluated.")


def _read_here(seconds: float) -> bytes | None:
    """None if nothing came in time."""
    chunks: list[bytes] = []
    try:  # noqa: SIM105 - contextlib is not loaded on the hook's path
        # No Python runs between the read and the keeping of it, so an interruption cannot lose a chunk.
        within(seconds, lambda: chunks.extend(map(os.read, [0], [_CHUNK])), strict=True)
    except TooSlow:
        pass
    return chunks[0] if chunks else None


def _reader_aside() -> Callable[[float], bytes | None]:
    """Without signals nothing interrupts a read, so a thread does the waiting."""
    import queue
    import threading

    chunks: queue.Queue[bytes] = queue.Queue(1)

    def pass_on() -> None:
        while chunk := os.read(0, _CHUNK):
            chunks.put(chunk)
        chunks.put(b"")

    def read(seconds: float) -> bytes | None:
        try:
            return chunks.get(timeout=max(seconds, 0))
        except queue.Empty:
            return None

    threading.Thread(target=pass_on, daemon=True).start()
    return read
