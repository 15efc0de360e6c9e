"""The demo made the same in every run, and the files in docs/ that are generated from the app (`make app-docs`)."""

import asyncio
import itertools
import os
import random
import re
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from unittest import mock

from decisis.headless.demo import play
from decisis.headless.doctor.supply import supply_checks
from decisis.screens.help import SHARED, keys_of
from decisis.screens.keys import GROUPS
from decisis.store import clock
from decisis.store.project import Store
from decisis.tui.app import DecisisApp
from decisis.tui.panes import COVERAGE, TABS, pane_class
from support.app import Person

DOCS = Path(__file__).parents[2] / "docs"
KEYS_PAGE = DOCS / "keys.md"
_START = datetime(2026, 3, 4, 14, 12, tzinfo=UTC)


class Demo:
    def __init__(self, folder):
        self.store = Store(play(str(folder), lambda _: None))


@contextmanager
def frozen():
    """One clock, time zone and sequence of ids."""
    ticks, chance = itertools.count(), random.Random(1)

    class Today(date):
        @classmethod
        def today(cls):
            return _START.date()

    class Now(datetime):
        @classmethod
        def now(cls, tz=None):
            return _START.astimezone(tz)

    def now():
        return (_START + timedelta(microseconds=next(ticks))).isoformat(timespec="microseconds")

    def urandom(size, real=os.urandom):
        return chance.randbytes(size) if size == 6 else real(size)  # 6 bytes make an event's id

    try:
        with (
            mock.patch.dict(os.environ, TZ="UTC"),
            mock.patch.object(clock, "now", now),
            mock.patch("decisis.store.notes.fences.date", Today),
            mock.patch("decisis.insight.roadmap_entries.date", Today),
            mock.patch("decisis.insight.doctor.locks.datetime", Now),
            mock.patch("os.urandom", urandom),
            mock.patch("secrets.choice", random.Random(2).choice),
        ):
            time.tzset()
            yield
    finally:
        time.tzset()


def keys_page():
    panes = {title: keys_of(pane_class(title)) for title in (*TABS, COVERAGE)}
    lines = [
        "# Keys",
        "",
        "A key means the same wherever it applies. The footer shows those that apply now, and `?` those of the pane in",
        "view. `make app-docs` generates this page from the bindings.",
        "",
        "## Panes",
        "",
        "| Key | Pane |",
        "|---|---|",
        *(f"| `{number}` | {title} |" for number, title in enumerate(TABS, 1)),
    ]
    for group in sorted(GROUPS, key=lambda group: group != "Everywhere"):
        own = group not in SHARED
        lines += ["", f"## {group}", "", "| Key | Does |" + " In |" * own, "|---|---|" + "---|" * own]
        for name, key in GROUPS[group].items():
            places = ", ".join(title for title, names in panes.items() if name in names)
            shown = " ".join(f"`{part}`" for part in key.shown.split())
            lines.append(f"| {shown} | {key.help} |" + f" {places} |" * own)
    return "\n".join(lines) + "\n"


async def picture(store):
    async with DecisisApp(store).run_test(size=(138, 30)) as pilot:
        person = Person(pilot)
        await person.sees("Inbox (")
        # Without its web fonts, the picture asks nothing of another host.
        return re.sub(r"@font-face \{.*?\}\s*", "", pilot.app.export_screenshot(simplify=True), flags=re.S)


if __name__ == "__main__":
    KEYS_PAGE.write_text(keys_page(), encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch, frozen():
        os.environ["HOME"] = scratch
        os.environ.pop("NO_COLOR", None)
        supply_checks()
        (DOCS / "app.svg").write_text(asyncio.run(picture(Demo(scratch).store)), encoding="utf-8")
