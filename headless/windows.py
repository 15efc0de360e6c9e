"""What a process must arrange on Windows before it does anything else. Light enough for the hook."""

import io
import os
import sys


def prepare() -> None:
    # Or a git.exe that came with a clone would be found before the real one.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112 - Windows spells it so
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        # A pipe has the locale's code page, while agents and git send and expect UTF-8.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
