"""Standing between a client and a stdio MCP server, so that neither can tell."""

import contextlib
import functools
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence

from decisis.headless.proxy.mcp_calls import Calls
from decisis.headless.proxy.recorder import Recorder
from decisis.store.errors import NotFound
from decisis.store.project import Store

# Seconds that a server gets to end by itself once its client has gone, and to answer what it was already asked.
_GRACE, _TO_ANSWER = 3.0, 5.0
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")


def relay_mcp(store: Store | None, command: Sequence[str]) -> int:
    """The server's exit status, negative if a signal ended it. Without a store nothing is recorded."""
    program = shutil.which(command[0])
    if program is None:
        raise NotFound(f"There is no program {command[0]!r}; give the server's own command after `--`.")
    server = subprocess.Popen([program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    assert server.stdin and server.stdout
    requests, replies = server.stdin, server.stdout
    for name in _SIGNALS:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: _pass_on(server, number))
    calls = Calls(store)
    with Recorder() as recorder:

        def noted(read: Callable[[bytes, float], None]) -> Callable[[bytes], None]:
            return lambda chunk: recorder.later(functools.partial(read, chunk, time.monotonic()))

        inward = _Pump(0, requests.fileno(), noted(calls.from_client), requests.close)
        outward = _Pump(replies.fileno(), 1, noted(calls.from_server), replies.close)
        parent = os.getppid()
        _wait(server, lambda: inward.is_alive() and outward.is_alive() and os.getppid() == parent)
        recorder.catch_up(1)
        _wait(server, lambda: outward.is_alive() and calls.unanswered and os.getppid() == parent, _TO_ANSWER)
        for end in (server.terminate, server.kill):
            _wait(server, lambda: True, _GRACE)
            end()
        status = server.wait()
        outward.drain()
        recorder.later(calls.close)
    return status


def _pass_on(server: subprocess.Popen[bytes], number: int) -> None:
    """Windows can send a process no other."""
    server.send_signal(signal.SIGTERM if os.name == "nt" else number)


class _Pump(threading.Thread):
    """Copies one direction until either end closes."""

    def __init__(self, source: int, target: int, note: Callable[[bytes], None], close: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._ends, self._note, self._close = (source, target), note, close
        self._holding = b""
        self.start()

    def run(self) -> None:
        with contextlib.suppress(OSError):
            while chunk := os.read(self._ends[0], 65536):
                self._holding = chunk
                self._note(chunk)
                while self._holding:
                    self._holding = self._holding[os.write(self._ends[1], self._holding) :]
        self._close()

    def drain(self) -> None:
        """Wait for a slow reader, but not for a child of the server that merely keeps the pipe open."""
        self.join(1)
        while self.is_alive() and self._holding:
            self.join(1)


def _wait(server: "subprocess.Popen[bytes]", worthwhile: Callable[[], object], seconds: float = float("inf")) -> None:
    deadline = time.monotonic() + seconds
    while server.poll() is None and worthwhile() and time.monotonic() < deadline:
        time.sleep(0.1)
