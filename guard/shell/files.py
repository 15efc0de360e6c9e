"""Programs that make, copy, move and remove files."""

from __future__ import annotations

import os

from decisis.guard.shell.disk import FOLDER, UNKNOWN, Unknown
from decisis.guard.shell.options import Options
from decisis.guard.shell.state import Call, resolve

_COPY_OPTIONS = (
    "force=f recursive=r archive=a verbose=v no-clobber=n interactive=i target-directory=t no-target-directory=T "
    "preserve=p update=u suffix=S"
)


def run(call: Call) -> bool | None:
    if "--help" in call.arguments or "--version" in call.arguments:
        raise Unknown(call.name)
    if call.name in ("rm", "unlink", "rmdir"):
        return _remove(call)
    if call.name in ("mv", "cp"):
        return transfer(call, Options(call.arguments, "frRavnpTPLH", "tS", _COPY_OPTIONS), move=call.name == "mv")
    return {"mkdir": _mkdir, "mktemp": _mktemp, "touch": _touch, "truncate": _truncate}[call.name](call)


def _remove(call: Call) -> bool | None:
    options = Options(call.arguments, "frRdvI", long="force=f recursive=r dir=d verbose=v")
    disk, status, before = call.disk, True, call.disk.changes.copy()
    for word in options.operands:
        path = resolve(call.cwd, word)
        if not path or os.path.basename(word.rstrip("/")) in (".", "..", ""):
            continue
        if not disk.exists(path):
            status = status and options.has("f")
        elif disk.is_link(path) or not disk.is_folder(path):
            if call.name != "rmdir":
                disk.remove(path)
        elif options.has("rR") or ((call.name == "rmdir" or options.has("d")) and not disk.names(path)):
            disk.remove(path)
        else:
            status = False
    if options.strange:
        disk.doubt(before)
    return status or call.missing()


def transfer(call: Call, options: Options, *, move: bool) -> bool | None:
    """mv and cp."""
    disk, sources = call.disk, options.operands
    if not options.has("t") and len(sources) < 2:
        return None
    sources, last = (sources, options.get("t")) if options.has("t") else (sources[:-1], sources[-1])
    destination, before = resolve(call.cwd, last), disk.changes.copy()
    # After a program that is not predicted, `dist/` may exist although it cannot be seen.
    into = not options.has("T") and (disk.is_folder(destination) or options.has("t") or len(sources) > 1)
    if into and destination and not disk.disturbed and disk.get(destination) not in (FOLDER, UNKNOWN):
        return False
    status: bool | None = True
    for word in sources:
        source = resolve(call.cwd, word)
        inside = into or (last.endswith("/") and not disk.is_folder(source))
        name = os.path.basename(word.rstrip("/"))
        target = destination and (resolve(destination, name) if inside else destination)
        if target and options.has("n") and disk.exists(target) and not disk.is_folder(target):
            continue
        if word == "/dev/null" or not source or not disk.exists(source):
            status = _from_nowhere(call, word, source, target) and status
        elif not _transfer_one(call, source, target, move, options.has("rRa")):
            status = False
    if options.strange or options.has("iu"):
        disk.doubt(before)
    return status


def _from_nowhere(call: Call, word: str, source: str, target: str) -> bool | None:
    if source and not call.disk.disturbed:
        return False
    if target:
        call.disk.write(target, "" if word == "/dev/null" else None)
    return None


def _transfer_one(call: Call, source: str, target: str, move: bool, recursive: bool) -> bool:
    disk = call.disk
    if target == source or target.startswith(source + os.sep):
        if recursive and not move and target != source:
            disk.put(target, UNKNOWN)  # cp copies a part before it notices
        return False
    if disk.is_folder(source) and (not (move or recursive) or (target and isinstance(disk.get(target), str))):
        return False
    if not target:
        # The file goes somewhere unknown, which need not be the end of it.
        if move:
            disk.changes.removed.append(source)
            disk.put(source, UNKNOWN)
    elif not move and not disk.is_folder(source):
        value = disk.get(source)
        disk.write(target, value if isinstance(value, str) else None)
    elif move and disk.is_folder(target) and (not disk.is_folder(source) or disk.names(target)):
        return False
    else:
        for path, value in (disk.remove(source) if move else disk.tree(source)).items():
            new = target + path[len(source) :]
            if value is not FOLDER or not disk.is_folder(new):
                disk.put(new, value)
            if move and isinstance(value, str):
                disk.note_move(path, new)
    return True


def _mkdir(call: Call) -> bool | None:
    options = Options(call.arguments, "pv", "m", "parents=p mode=m")
    status = True
    for path in call.paths(options.operands):
        if not call.disk.exists(path):
            call.disk.put(path, FOLDER)
        elif not options.has("p") or isinstance(call.disk.get(path), str):
            status = False
    return status


def _mktemp(call: Call) -> bool:
    is_folder = Options(call.arguments, "d", "p", "directory=d").has("d")
    call.stdout.write(call.disk.new_temporary(FOLDER if is_folder else "") + "\n")
    return True


def _touch(call: Call) -> bool:
    options = Options(call.arguments, "acm", "drt", "no-create=c date=d reference=r")
    for path in [] if options.has("c") else call.paths(options.operands):
        call.disk.write(path, "", append=True)
    return True


def _truncate(call: Call) -> bool:
    options = Options(call.arguments, "c", "sr", "size=s no-create=c reference=r")
    for path in call.paths(options.operands):
        if call.disk.exists(path) or not options.has("c"):
            call.disk.write(path, "" if options.get("s") == "0" else None)
    return True
