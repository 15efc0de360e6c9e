"""A planned change to one settings file, and the receipts that let it be undone exactly."""

import contextlib
import json
import os
from dataclasses import dataclass, field
from typing import Any

from decisis.headless.setup.configs import Found
from decisis.headless.setup.privacy import Reach
from decisis.store.files import replace_text
from decisis.store.formats import marked, read_known
from decisis.store.project import Store

# By file: what `Config.survey` found before our first entry, and the nearest folder that existed.
Receipts = dict[str, dict[str, Any]]


@dataclass
class Change:
    path: str
    before: str | None = None
    after: str | None = None
    problem: str = ""  # why the file is left as it is
    reach: Reach = "private"
    found: Found = field(default_factory=dict)
    folder: str = ""  # emptied folders below this one go with the file

    @property
    def action(self) -> str:
        if self.problem:
            return "skip"
        if self.before == self.after:
            return "keep"
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def refuse(self, error: Exception) -> None:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        self.problem = f"{self.path} was left as it is ({cause}); put that right and run the command again."

    def apply(self) -> None:
        try:
            if self.action == "delete":
                self._delete()
            elif self.action in ("create", "update"):
                replace_text(self.path, self.after or "")
        except OSError as error:
            self.refuse(error)

    def _delete(self) -> None:
        if os.path.islink(self.path):
            os.unlink(os.path.realpath(self.path))
            return
        os.unlink(self.path)
        folder = os.path.dirname(self.path)
        while folder.startswith(os.path.join(self.folder, "")) and not (os.path.islink(folder) or os.listdir(folder)):
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def read_receipts(store: Store) -> Receipts:
    receipts: Receipts = read_known("receipts", _receipts_file(store)).get("files", {})
    return receipts


def write_receipts(store: Store, receipts: Receipts) -> None:
    """Without a receipt our entries still come out, and take any list or file that they leave empty with them."""
    if receipts:
        with contextlib.suppress(OSError):
            replace_text(_receipts_file(store), json.dumps(marked("receipts", {"files": receipts})))
    elif os.path.exists(_receipts_file(store)):
        os.unlink(_receipts_file(store))


def _receipts_file(store: Store) -> str:
    return os.path.join(store.private, "setup.json")
