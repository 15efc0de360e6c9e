"""Finding a project's ADRs with no configuration. Each file is parsed once, and again only when it has changed."""

from __future__ import annotations

import os
import re
import zlib

from decisis.store.adrs.choose import choose, is_candidate, is_foreign, standing, within_foreign
from decisis.store.adrs.names import Name
from decisis.store.adrs.record import Adr
from decisis.store.adrs.watch import FAR, NEAR, SUFFIXES, adrs_version, is_sure, listing
from decisis.store.deadline import TooSlow, left, within
from decisis.store.errors import Invalid
from decisis.store.files import read_cached, read_source, stamp, write_cached
from decisis.store.layout import Layout
from decisis.store.project import MEMORY
from decisis.store.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from decisis.store.project import Store

    Listings = dict[str, tuple[list[str], list[str]]]

_RECORDS = "adrs-2.json"
# Other tools' files that name the folder, and how.
POINTERS = {
    ".adr-dir": r"\A\s*(.+)",
    ".adr/adr.properties": r"(?m)^\s*docPath\s*[=:]\s*(.+)",
    ".log4brains.yml": r"(?m)^[ \t-]*adrFolder:\s*([^#\n]+)",
    ".adr.json": r'"path"\s*:\s*"([^"]+)"',
}
_DOCUMENTARY = ("doc", "arch", "design")
_SHARE_OF_A_HOOK = 0.55
_MOST_NEAR, _MOST_FAR = 24, 1000
_SMALL_PROJECT = 200  # folders, which are walked sooner than git can say what it ignores


def all_adrs(store: Store) -> list[Adr]:
    """Every record, whatever its status, by folder and number."""
    return known_adrs(store) if is_sure(store) else survey(store)[0]


def known_adrs(store: Store) -> list[Adr]:
    """As `all_adrs`, without walking the project while the near watch holds."""
    version = adrs_version(store)
    cached = read_cached(os.path.join(store.cache, _RECORDS))
    if cached.get("version") != version:
        return survey(store)[0]
    return [Adr(cached["files"][path][1] | links) for path, links in cached["chosen"].items()]


def adrs_among(store: Store, paths: list[str], read: Callable[[list[str]], dict[str, str]]) -> list[Adr]:
    """The records of another state of the project, such as a commit. `read` gives the texts of some of its paths."""
    from decisis.store.adrs.read import version_of

    homes = named_homes(store)
    inner = tuple(path.partition(f"{MEMORY}/")[0] for path in paths if f"/{MEMORY}/" in path)
    documents = (path for path in paths if path.lower().endswith(SUFFIXES) and not path.startswith(inner))
    own = [path for path in documents if is_candidate(path, homes) and not within_foreign(path, homes)]
    known = read_cached(os.path.join(store.cache, _RECORDS)).get("files", {}) if own else {}
    candidates = []
    for path, text in read(own).items():
        same = path in known and known[path][1]["version"] == version_of(text)
        candidates.append(Adr(known[path][1] if same else _values(path, text)))
    return choose(candidates, homes)


def named_homes(store: Store) -> list[str]:
    """The folders that settings name for ADRs, ours first."""
    layout = _layout(store)
    homes = [layout.adrs] if layout.adrs_chosen else []
    for file, pattern in POINTERS.items():
        for written in re.findall(pattern, _text(store, file) or ""):
            home = store.relative(os.path.join(store.root, written.strip().strip("\"'").replace("\\", "/")))
            homes += [] if home is None else [home]
    return list(dict.fromkeys(homes))


def survey(store: Store) -> tuple[list[Adr], str]:
    """Walk the project, and return its records with their version. Stamps are taken first, so a race reads as stale."""
    signals = [store.absolute(name) for name in (*POINTERS, ".persist/config.json", ".gitignore")]
    signals += [os.path.join(store.memory, "decisis.toml"), os.path.join(store.git_dir or store.memory, "logs", "HEAD")]
    near = {path: stamp(path) for path in signals}
    homes = named_homes(store)
    listings, far, paths = _walk(store, homes)
    cached = read_cached(os.path.join(store.cache, _RECORDS))
    files = _entries(store, paths, cached.get("files", {}))
    near |= {store.absolute(path): "" for path in paths if path not in files}  # stale, so that they are tried again
    adrs = choose([Adr(values) for _, values in files.values()], homes)
    chosen = {a.path: {"id": a.id, "successor": a.successor, "predecessors": a.predecessors} for a in adrs}
    version = f"{zlib.crc32(ascii([(adr.path, adr.version) for adr in adrs]).encode()):08x}"
    for path, (seen, _) in files.items():
        (near if path in chosen or standing(Name(path).folder, homes) else far)[store.absolute(path)] = seen
    watched = {store.absolute(folder): list(listings[folder]) for folder in _near_folders(listings, adrs, homes)}
    # Those are compared by their names, so that saving a file in one, as in writing AGENTS.md, costs no walk.
    listed_at = {path: far[path] for path in watched}
    far = {path: seen for path, seen in far.items() if path not in watched}
    watch = {"root": store.root, "version": version, "listings": {}}
    for name, value in (
        (_RECORDS, {"version": version, "files": files, "chosen": chosen}),
        (FAR, watch | {"stamps": far if len(far) <= _MOST_FAR else {}, "whole": len(far) <= _MOST_FAR}),
        (NEAR, watch | {"stamps": near, "listings": watched, "listed_at": listed_at}),
    ):
        # A folder that has no memory gets no cache either.
        if value != (cached if name == _RECORDS else None) and os.path.isdir(store.memory):
            write_cached(store.cached(name), value)
    return adrs, version


def _layout(store: Store) -> Layout:
    """Settings are cached, and a project without memory must be left as it is."""
    if os.path.isdir(store.memory):
        return Settings(store).layout
    from decisis.store.options import PERSIST_CONFIG, read_options

    return Layout(read_options({}, _text(store, PERSIST_CONFIG), []))


def _walk(store: Store, homes: list[str]) -> tuple[Listings, dict[str, str], list[str]]:
    """What each of the project's own folders holds, their stamps, and the files that may be records."""
    listings: Listings = {}
    stamps: dict[str, str] = {}
    paths: list[str] = []
    ignored = None
    if os.path.isdir(store.memory):
        store.cached()  # made now, or its arrival would change the root's listing
    queue = [""]
    for folder in queue:
        seen = stamp(store.absolute(folder))
        folders, files = listing(store.absolute(folder))
        base = f"{folder}/" if folder else ""
        named = any(f"{home}/".startswith(base) or (home and base.startswith(f"{home}/")) for home in homes)
        found = [base + file for file in files if is_candidate(base + file, homes)]
        if ignored is None and not named and (found or len(listings) > _SMALL_PROJECT):
            ignored = _ignored(store)
        if folder and not named and (MEMORY in folders or base.startswith(ignored or ()) or _is_clone(store, base)):
            continue
        listings[folder], stamps[store.absolute(folder)] = (folders, files), seen
        paths += found
        queue += [base + name for name in folders if not is_foreign(base + name, homes)]
    return listings, stamps, paths


def _is_clone(store: Store, base: str) -> bool:
    return os.path.lexists(store.absolute(f"{base}.git"))


def _ignored(store: Store) -> tuple[str, ...]:
    """The folders that git ignores, apart from the one that new records go to."""
    from decisis.store.git import git

    names = store.checkout and git(
        store, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    own = f"{_layout(store).adrs}/"
    return tuple(name for name in (names or "").split("\0") if name.endswith("/") and not own.startswith(name))


def _near_folders(listings: Listings, adrs: list[Adr], homes: list[str]) -> list[str]:
    holding = {""}
    for parts in (path.split("/") for path in [*(adr.path for adr in adrs), *(f"{home}/" for home in homes)]):
        holding.update("/".join(parts[:count]) for count in range(len(parts)))
    likely = (f for f in listings if standing(f, homes) or f.rpartition("/")[2].lower().startswith(_DOCUMENTARY))
    return [*(f for f in listings if f in holding), *[f for f in likely if f not in holding][:_MOST_NEAR]]


def _entries(store: Store, paths: list[str], cached: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Each file's stamp and the values of its record. A hook reads what it has time for, small files first."""
    stamps = {path: stamp(store.absolute(path)) for path in paths}
    files = {path: cached[path] for path in paths if path in cached}
    changed = [path for path in paths if path not in files or files[path][0] != stamps[path]]

    def read_changed() -> None:
        for path in sorted(changed, key=lambda path: stamps[path].partition(":")[0].zfill(12)):
            files[path] = [stamps[path], _values(path, _text(store, path))]

    try:
        within(left(float("inf")) * _SHARE_OF_A_HOOK, read_changed)
    except TooSlow:
        from decisis.store.failures import record_failure

        record_failure(store, "Some ADRs were not evaluated: a hook had no time to read them. Run `decisis adr list`.")
    return {path: files[path] for path in paths if path in files}


def _values(path: str, text: str | None) -> dict[str, Any]:
    from decisis.store.adrs.read import read_adr
    from decisis.store.redact import redact_all

    values = vars(read_adr(path, text or ""))
    if text is None or "\0" in text:
        cause = "cannot be read; save it inside the project as UTF-8 text of at most 2 MB"
        values |= {"states_status": True, "problems": [(1, cause)]}
    values |= redact_all(values) | {key: values[key] for key in ("path", "id", "version")}
    return values | {"problems": [list(problem) for problem in values["problems"]]}


def _text(store: Store, name: str) -> str | None:
    path = store.absolute(name)
    try:
        return None if os.path.islink(path) and store.relative(path) is None else read_source(path)
    except (OSError, Invalid):
        return None
