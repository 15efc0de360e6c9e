"""Which files hold notes. Light enough for the hook."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decisis.store.layout import Layout
    from decisis.store.project import Store


def card_files(store: Store, layout: Layout) -> list[str]:
    """Subfolders are not read, nor a README or a template."""
    folder = layout.cards
    try:
        names = sorted(os.listdir(store.absolute(folder)))
    except OSError:
        return []
    return [
        f"{folder}/{name}"
        for name in names
        if name.lower().endswith(".md") and name.lower() != "readme.md" and not name.startswith((".", "_"))
    ]


def note_files(store: Store, layout: Layout) -> list[str]:
    """Some may not exist."""
    return [layout.fences, layout.document("lessons"), layout.document("conventions"), *card_files(store, layout)]
