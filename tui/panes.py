"""The panes, in the order of their tabs. Each is imported when first needed, so that none slows the first paint."""

from __future__ import annotations

import importlib
from typing import cast

from decisis.screens.pane import Pane
from decisis.store.errors import DecisisError
from decisis.store.project import Store

TABS = ("Inbox", "Decisions", "Fences", "Timeline", "Roadmap", "Doctor", "Notes")
COVERAGE = "Coverage"  # a pane too, with a letter for its key


def pane_class(title: str) -> type[Pane]:
    return cast(type[Pane], getattr(importlib.import_module(f"decisis.screens.{title.lower()}"), f"{title}Pane"))


def attention(store: Store, title: str) -> int:
    """What cannot be read needs attention too, and its pane says why."""
    try:
        return pane_class(title).count(store)
    except (DecisisError, OSError):
        return 1
