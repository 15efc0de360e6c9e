"""Making a project's memory folder. Nothing that exists is overwritten."""

from __future__ import annotations

import json
import os
import re
from typing import TYPE_CHECKING

from decisis.store import clock, log
from decisis.store.blobs import get_blob
from decisis.store.errors import Invalid
from decisis.store.files import read_exact, replace_text
from decisis.store.formats import refuse_newer, version
from decisis.store.ledger import read_events
from decisis.store.merge.markers import plain_text, saved_like
from decisis.store.project import MEMORY, Store
from decisis.store.readable import readable
from decisis.store.tracked import TrackedLog, ensure_union

if TYPE_CHECKING:
    from decisis.store.log import Line

_PRIVATE = "# Memory stays on this machine. `decisis init --shared` puts it in git.\n*\n"
_SHARED = (
    "# Rebuilt by `decisis sync`, or private to one machine.\ndigest.jsonl\nmanifest.yaml\nlocal/\n*.lock\n*.tmp\n"
)
ENFORCEMENT = """\
# What happens to an edit that breaks a policy: off, warn, ask or block.
schema_version: 1
defaults:
  do_not_revert: block
  anti_regression: block
  blast_radius: block
# A mode for one decision, by its id.
overrides: {}
"""
SETTINGS = f"""\
format = {version("memory")}

# What AGENTS.md carries: "full" (the decisions), "pointer" (only how to look them up) or "off".
agents_md = "full"
"""


def create_store(store: Store, *, shared: bool) -> list[str]:
    """Return the files that were written."""
    if store.root == os.path.realpath(os.path.expanduser("~")):
        raise Invalid("The home folder cannot be a project; run `decisis init` in the project's own folder.")
    if os.path.isdir(store.memory):
        readable(store)
    config = f"schema_version: 1\nproject_name: {json.dumps(store.name)}\ncreated_at: '{clock.now()}'\n"
    files = {
        "config.yaml": config + ("git_shared: true\n" if shared else ""),
        "decisions.jsonl": "",
        "enforcement.yaml": ENFORCEMENT,
        "decisis.toml": SETTINGS,
    }
    if not os.path.exists(os.path.join(store.memory, "config.yaml")) or shared:
        # A store that Codevira made already has its own arrangement with git.
        files[".gitignore"] = _SHARED if shared else _PRIVATE
    written = []
    for name, text in files.items():
        path = os.path.join(store.memory, name)
        old = read_exact(path)
        if old is None or (shared and plain_text(old).strip() == _PRIVATE.strip()):
            replace_text(path, text)
            written.append(f"{MEMORY}/{name}")
        elif name == "config.yaml" and shared and "git_shared: true" not in old:
            rest = re.sub(r"(?m)^git_shared:.*\n?", "", plain_text(old)).rstrip("\n")
            replace_text(path, saved_like(old, f"{rest}\ngit_shared: true\n"))
    return [*written, f"{MEMORY}/.gitattributes"] if ensure_union(store) else written


def set_options(store: Store, values: dict[str, object]) -> None:
    """Set keys of decisis.toml, keeping its comments."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    path = os.path.join(readable(store).memory, "decisis.toml")
    old = read_exact(path) or ""
    try:
        document = tomlkit.parse(plain_text(old))
    except TOMLKitError as error:
        raise Invalid(f"{MEMORY}/decisis.toml is not valid TOML ({error}); mend it and try again.") from error
    if any(document.get(key) != value for key, value in values.items()):
        document.update(values)
        replace_text(path, saved_like(old, tomlkit.dumps(document)))


def lost_decisions(store: Store) -> list[str]:
    """The ids of decisions that the ledger holds and the log lacks. They may be another branch's."""
    return _base_ids(_lost_lines(store))


def restore_log(store: Store) -> int:
    """Append the lost decisions with their amendments, and return how many there were."""
    with TrackedLog(store, store.log) as file:
        refuse_newer(log.read_log(store.log)[1])
        if lines := _lost_lines(store):
            file.append([log.dump(line) for line in lines])
    return len(_base_ids(lines))


def _lost_lines(store: Store) -> list[Line]:
    known = set(_base_ids(log.read_log(store.log)[0]))
    lines = []
    for event in read_events(store, ("decision",)):
        named = event["data"].get("decisions", [])
        # Most events concern one known decision, and their content need not be opened.
        if len(named) != 1 or named[0] not in known:
            lines += get_blob(store, event["content"]).get("lines", [])
    lost = set(_base_ids(lines)) - known
    return [line for line in lines if line["id"] in lost]


def _base_ids(lines: list[Line]) -> list[str]:
    return [str(line["id"]) for line in lines if not line.get("_amendment_to_id")]
