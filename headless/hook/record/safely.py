"""A failure to record costs the record, and is itself recorded as a gap."""

from __future__ import annotations

import os

from decisis.store.deadline import TooSlow, within_spare
from decisis.store.errors import Busy
from decisis.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from decisis.store.project import Store


def safely(store: Store, step: Callable[[], object]) -> None:
    """Take a step of recording, unless the project has capture off or has lost its memory."""
    try:
        if os.path.isdir(store.memory) and Settings(store).capture:
            within_spare(step)
    except Exception as error:  # noqa: BLE001 - the agent's work and the guard's verdict come first
        import traceback

        from decisis.store.failures import record_failure
        from decisis.store.waiting import note_gap

        note_gap(store)
        if not isinstance(error, (OSError, Busy, TooSlow)):
            record_failure(store, f"A call was not recorded: {error!r}", traceback.format_exc())
