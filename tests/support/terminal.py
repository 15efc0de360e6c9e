"""The installed program on a pseudo-terminal."""

import os
import select
import subprocess
from contextlib import contextmanager

import pytest

from support.repo import PROGRAM

pty = pytest.importorskip("pty")


def read_until(terminal, text):
    seen = b""
    while text.encode() not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 65536)
    return seen.decode(errors="replace")


@contextmanager
def running(repo, *words, **variables):
    terminal, line = pty.openpty()
    environment = {**os.environ, "TERM": "xterm-256color", "COLUMNS": "100", "LINES": "30", **variables}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), line)
    with subprocess.Popen([PROGRAM, *words], cwd=repo.root, env=environment, **streams) as process:
        try:
            yield terminal
            os.write(terminal, b"q")
            read_until(terminal, "\x1b[?1049l")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(terminal)
            os.close(line)
