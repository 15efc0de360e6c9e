"""A step of the first run, as the entry point hands it to the app."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from decisis.store.progress import Progress


class Step(NamedTuple):
    title: str
    command: str  # what does the same later
    plan: Callable[[], list[str]]  # what a yes would do; it writes nothing
    run: Callable[[Progress, list[bool]], list[str]]  # takes progress and the choices; says what it did
    choices: Mapping[str, bool] = {}  # what may be switched on or off, with its default
