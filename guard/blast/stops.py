"""From broken files to findings: a warning, or the one stop that a symbol gets in an agent's session."""

from decisis.guard.blast.breakage import Breakage
from decisis.guard.edit import Edit
from decisis.guard.finding import Breach, Finding
from decisis.store.session import Session
from decisis.store.words import counted

_LISTED = 10


def findings(
    broken: list[Breakage], session: Session, call: tuple[str, str], warn: int, stop: int | None
) -> list[tuple[Edit, list[Finding]]]:
    """Files are counted over all the symbols of one edited file, so that deleting it counts all its users."""
    judged = []
    for edit in dict.fromkeys(breakage.edit for breakage in broken):
        own = [breakage for breakage in broken if breakage.edit is edit]
        if _files(own) < warn:
            continue
        fresh = [breakage for breakage in own if not _stopped_before(session, _source(breakage), call)]
        stopping = fresh if stop and _files(fresh) >= stop else []
        for source in dict.fromkeys(map(_source, stopping)):
            routes, _ = session.notes.setdefault("blast", {}).setdefault(source, [[], call[1]])
            routes += [call[0]] * (call[0] not in routes)
        groups = [[b for b in own if b.symbol == symbol] for symbol in dict.fromkeys(b.symbol for b in own)]
        groups.sort(key=len, reverse=True)
        judged.append((edit, [_finding(group, stops=group[0] in stopping) for group in groups]))
    return judged


def _stopped_before(session: Session, source: str, call: tuple[str, str]) -> bool:
    """A second hook entry for the call that was stopped gives the same answer."""
    if source not in session.notes.get("blast", {}):
        return False
    routes, call_id = session.notes["blast"][source]
    return bool(call[1] != call_id if call[1] and call_id else call[0] in routes)


def _finding(group: list[Breakage], *, stops: bool) -> Finding:
    edit, symbol, line = group[0][:3]
    if not symbol:
        what = "removes the module"
    else:
        what = f"alters the signature of `{symbol}`" if group[0].fault else f"removes `{symbol}`"
    places = [f"{b.user}:{b.line}{f' ({b.fault})' if b.fault else ''}" for b in group[:_LISTED]]
    if len(group) > _LISTED:
        places.append(f"and {len(group) - _LISTED} more, which get_impact or `decisis graph impact` lists")
    why = f"{what}, which breaks {counted(len(group), 'file')}: {', '.join(places)}"
    breach = Breach(line, symbol, why, removed=True)
    finding = Finding("blast", _source(group[0]), f"keep {symbol or edit.path} working", edit.path, breach)
    finding.mode = None if stops else "warn"
    return finding


def _source(breakage: Breakage) -> str:
    return f"{breakage.edit.path}:{breakage.symbol}".rstrip(":")


def _files(broken: list[Breakage]) -> int:
    return len({breakage.user for breakage in broken})
