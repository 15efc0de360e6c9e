"""How the program ends: any failure is one sentence on stderr and a documented status. It loads no Click."""

from __future__ import annotations

import io
import os
import sys

from decisis.store.errors import DecisisError, explained
from decisis.store.words import printable, shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

ERROR, USAGE = 1, 2
CRASH = 70  # EX_SOFTWARE
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def run_and_exit(work: Callable[[], int], *, on_error: int = ERROR) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors in ("strict", "surrogateescape"):
        # A pipe on Windows, or an old locale, has no code for much of what people write.
        sys.stdout.reconfigure(errors=sys.stdout.errors if sys.stdout.encoding == "utf-8" else "replace")
    try:
        status = work()
        if sys.stdout:
            sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        status = PIPE_CLOSED
    except KeyboardInterrupt:
        status = complain("Interrupted.", INTERRUPTED)
    except DecisisError as error:
        status = complain(str(error), on_error)
    except OSError as error:
        status = complain(explained(error), on_error)
        _discard_output()
    except Exception as error:  # noqa: BLE001 - the one place that catches the rest
        status = complain(_crash_report(error), CRASH)
    sys.exit(status)


def complain(message: str, status: int) -> int:
    print("\r\x1b[K" * sys.stderr.isatty() + f"decisis: {printable(message)}", file=sys.stderr)
    return status


def _discard_output() -> None:
    """Python flushes once more as it ends, and would print a traceback if that failed too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _crash_report(error: Exception) -> str:
    import platform
    import tempfile
    import traceback
    from importlib.metadata import version

    from decisis.store.redact import redact

    cause = shorten(redact(f"{type(error).__name__}: {error}"), 200)
    heading = f"decisis {version('decisis')} on Python {platform.python_version()}, {platform.platform()}"
    trace = redact("".join(traceback.format_exception(error)))
    try:
        # Not in the project, which may be what is broken. Only its owner can read the file.
        descriptor, path = tempfile.mkstemp(prefix="decisis-crash-", suffix=".log")
        with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(f"{heading}\nCommand: {' '.join(sys.argv[1:2])}\n\n{trace}")
    except OSError:
        return f"This is a bug ({cause}); please report it with the traceback.\n{heading}\n{trace}"
    return f"This is a bug ({cause}); please report it with the traceback in {path}."
