"""Which documents are ADRs. The same for the files on disk and for those of a commit."""

from __future__ import annotations

import zlib

from decisis.store.adrs.names import Name, home_kind, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from decisis.store.adrs.record import Adr

_TOOLS = ".git .hg .codevira .codevira-cache .venv venv .tox .nox __pycache__ node_modules site-packages"
_OTHERS = """vendor vendors vendored _vendor third_party third-party thirdparty 3rdparty external externals deps pods
    bower_components dist build _build _site target .next .cache .terraform .gradle .yarn .idea
    fixtures __fixtures__ testdata test-data test tests __tests__ example examples samples skeleton template templates
    blog blogs posts _posts _drafts news changelog changelogs releases release-notes versioned_docs i18n"""
_NEVER, _FOREIGN = frozenset(_TOOLS.split()), frozenset(_OTHERS.split())
_NEARBY = ("architecture", "design")


def is_foreign(folder: str, homes: Collection[str]) -> bool:
    """Whether a folder holds other people's files, build output or posts. Among ADRs, `build` may be a team."""
    if any(f"{home}/".startswith(f"{folder}/") for home in homes):
        return False
    above, _, name = folder.lower().rpartition("/")
    team = not name.startswith(("template", "example")) and any(map(home_kind, above.split("/")))
    return name in _NEVER or name.endswith("_cache") or (name in _FOREIGN and not team)


def within_foreign(path: str, homes: Collection[str]) -> bool:
    parts = path.split("/")
    return any(is_foreign("/".join(parts[:count]), homes) for count in range(1, len(parts)))


def is_candidate(path: str, homes: Collection[str]) -> bool:
    name = Name(path)
    nearby = name.folder.rpartition("/")[2].lower() in _NEARBY
    return name.possible and bool(name.digits or name.date or name.draft or nearby or standing(name.folder, homes))


def standing(folder: str, homes: Collection[str]) -> str:
    """ "sure" where the folder is configured or named for ADRs, "likely" below such a one, or ""."""
    *above, own = folder.split("/")
    if folder in homes or home_kind(own) == "sure":
        return "sure"
    below = any(folder.startswith(f"{home}/") for home in homes) or any(map(home_kind, [*above, own]))
    return "likely" if below else ""


def choose(candidates: list[Adr], homes: Collection[str]) -> list[Adr]:
    """The candidates that are records, by folder and number, with unique ids and their links resolved."""
    folders: dict[str, list[tuple[Name, Adr]]] = {}
    for adr in candidates:
        name = Name(adr.path)
        folders.setdefault(name.folder, []).append((name, adr))
    chosen = [pair for folder, pairs in folders.items() for pair in _in_folder(pairs, standing(folder, homes))]
    chosen.sort(key=lambda pair: (pair[0].folder, pair[0].number is None, pair[0].number, pair[1].path))
    _tell_apart([adr for _, adr in chosen])
    for name, adr in chosen:
        adr.predecessors = [_linked(reference, name, chosen) for reference in adr.predecessors]
    for name, adr in chosen:
        adr.successor = adr.successor and _linked(adr.successor, name, chosen, adr.id)
    return [adr for _, adr in chosen]


def _in_folder(pairs: list[tuple[Name, Adr]], place: str) -> list[tuple[Name, Adr]]:
    """A numbered file with little shape of its own is a record if its neighbours are. Minutes are dated too."""
    serial = [adr.shape - bool(name.date and not place) for name, adr in pairs if name.digits or name.date]
    shaped = sum(shape >= (1 if place else 2) for shape in serial)
    series = place == "sure" or (shaped > 0 and 2 * shaped >= len(serial))

    def is_record(name: Name, adr: Adr) -> bool:
        declared = name.draft or "adr" in tokens(name.prefix)[:2] or (name.marked and adr.shape > 0)
        if declared or adr.locked or adr.shape == 3:
            return True
        return series if name.digits or name.date else bool(place) and (adr.shape == 2 or adr.status != "unknown")

    return [pair for pair in pairs if is_record(*pair)]


def _tell_apart(adrs: list[Adr]) -> None:
    """Two long names may start alike. Each then takes a mark of its own path."""
    holders: dict[str, list[Adr]] = {}
    for adr in adrs:
        holders.setdefault(adr.id.lower(), []).append(adr)
    for adr in (adr for group in holders.values() if group[1:] for adr in group):
        adr.id = f"{adr.id[:35].rstrip('-')}-{zlib.crc32(adr.path.encode('utf-8', 'replace')) & 0xFFFF:04x}"


def _linked(reference: str, origin: Name, chosen: list[tuple[Name, Adr]], replaced: str = "") -> str:
    """The id of the record that is meant: the one of that name, else the nearest with that number.

    Of two that are as near, it is the one that says it supersedes `replaced`.
    """
    wanted = Name(f"{reference}.md")
    if not (wanted.digits or wanted.date):
        return next((adr.id for name, adr in chosen if name.stem == reference), reference)
    same = [pair for pair in chosen if (pair[0].number, pair[0].date) == (wanted.number, wanted.date)]
    ranked = sorted(
        (
            tokens(name.slug) != tokens(wanted.slug),
            name.folder != origin.folder,
            name.prefix != origin.prefix,
            replaced not in adr.predecessors,
            adr.id,
        )
        for name, adr in same
        if name is not origin
    )
    return ranked[0][-1] if ranked else wanted.id
