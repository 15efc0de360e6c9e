"""The server's standard input and output."""

import json
import os
import re
import sys
import threading
from collections.abc import AsyncIterable, Callable
from typing import TypeVar

import anyio
import anyio.to_thread
from anyio.abc import ObjectSendStream

T = TypeVar("T")
MAX_MESSAGE_BYTES = 4_000_000
_GRACE_SECONDS = 3
_SURELY_SHALLOW = 200  # brackets
_INVALID_REQUEST = -32600
_ID = rb'"id"\s*:\s*(0|-?[1-9]\d{0,17}|"[\w .:/-]{0,100}")'


class BoundedInput(anyio.AsyncFile[str]):
    """A message over the limit is refused as it streams past, where the SDK would hold any line whole."""

    def __init__(self) -> None:
        super().__init__(sys.stdin)
        # Programs that the tools start must not read the client's messages.
        self._pipe = os.fdopen(os.dup(0), "rb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)

    async def readline(self, size: int = -1) -> str:
        while True:
            line, fault = await anyio.to_thread.run_sync(self._next_line)
            if not fault:
                return line.decode("utf-8", "replace")
            sys.stdout.buffer.write(_refusal(line, fault))
            sys.stdout.buffer.flush()

    def _next_line(self) -> tuple[bytes, str]:
        """With the limit that it is past, if any. Of a line that is too long, only the two ends are kept."""
        line = self._pipe.readline(MAX_MESSAGE_BYTES + 1)
        if len(line) <= MAX_MESSAGE_BYTES or line.endswith(b"\n"):
            return line, "nested too deep" if _is_too_deep(line) else ""
        head, tail = line[:300], line[-300:]
        while not tail.endswith(b"\n") and (more := self._pipe.readline(MAX_MESSAGE_BYTES)):
            tail = (tail + more)[-300:]
        return head + tail, f"over {MAX_MESSAGE_BYTES:,} bytes"


def _is_too_deep(line: bytes) -> bool:
    """The SDK answers such a request without its id, which leaves the client waiting."""
    try:
        if line.count(b"[") + line.count(b"{") > _SURELY_SHALLOW:
            json.loads(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, RecursionError)
    return False


def _refusal(line: bytes, fault: str) -> bytes:
    """A request's id stands before its parameters or after them."""
    head, tail = line[:300], line[-300:]
    found = re.search(_ID, head.partition(b'"params"')[0]) or re.search(_ID + rb"[^{}]*}\s*$", tail)
    message = f"The message is {fault}, so nothing was done; send less in one call."
    error = {"code": _INVALID_REQUEST, "message": message}
    return json.dumps({"jsonrpc": "2.0", "id": found and json.loads(found[1]), "error": error}).encode() + b"\n"


class DirectOutput(anyio.AsyncFile[str]):
    """Replies go straight to the pipe. The SDK's two hops to a thread for each one cost more than a search."""

    async def write(self, text: str) -> int:
        return sys.stdout.buffer.write(text.encode())

    async def flush(self) -> None:
        sys.stdout.buffer.flush()


async def pass_on(incoming: AsyncIterable[T], onward: ObjectSendStream[T], is_busy: Callable[[], bool]) -> None:
    """When the input closes, the calls under way get a moment to answer, and then the process ends regardless.

    A thread cannot be cancelled, and every write of memory is made to survive a kill.
    """
    async with onward:
        async for message in incoming:
            await onward.send(message)
        end = threading.Timer(_GRACE_SECONDS, os._exit, [0])
        end.daemon = True
        end.start()
        quiet = 0
        while quiet < 2:  # a request takes a moment to become a call, and its reply another to leave
            await anyio.sleep(0.01)
            quiet = 0 if is_busy() else quiet + 1
