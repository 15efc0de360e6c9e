"""The ledger's chain. Its last segment grows to megabytes, so what an earlier run verified is only checksummed."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from decisis.insight.doctor.exam import Exam
from decisis.insight.doctor.findings import ERROR, INFO, WARNING, Finding, Fix
from decisis.insight.doctor.storage import pack
from decisis.store.anchors import read_anchors
from decisis.store.ledger import event_hash, noted_head, parse_event, segments
from decisis.store.waiting import waiting
from decisis.store.words import counted


def ledger(exam: Exam) -> Iterator[Finding]:
    store = exam.store
    # Read before the chain, so that events appended meanwhile do not look cut off.
    vouched = [noted_head(store), *((anchor["seq"], anchor["hash"]) for anchor in read_anchors(store))]
    yield from pack(exam)
    if unwritten := len(waiting(store, "gap")):
        lost = f"{counted(unwritten, 'call')} could not be recorded, for a full disk or a held lock."
        yield Finding(WARNING, f"{lost} The next event notes the gap.", fix=Fix("decisis validate"))
    paths, kept, data = segments(store), exam.recall("ledger"), b""
    if paths:
        with open(paths[-1], "rb") as file:
            data = file.read()
    if not (kept.get("paths") == paths and _only_grew(kept, data, vouched)):
        from decisis.insight.integrity.validate import quick_check

        found = quick_check(store)
        if found.breaks:
            exam.keep("ledger", {})
            record = ("event", event) if (event := found.breaks[0].event) else None
            yield Finding(ERROR, found.description, fix=Fix("decisis validate --accept"), record=record)
            return
        kept = {"notes": found.notes}
    if len(data) != kept.get("size") and data.endswith(b"\n") and (last := parse_event(data[:-1].rpartition(b"\n")[2])):
        verified = {"paths": paths, "size": len(data), "sum": zlib.crc32(data), "head": (last["seq"], last["hash"])}
        exam.keep("ledger", {**kept, **verified})
    yield from (Finding(INFO, note) for note in kept["notes"])


def _only_grew(kept: dict[str, Any], data: bytes, vouched: list[tuple[int, str]]) -> bool:
    """Whether plain events that follow the chain are all that is new. Anything else is for `quick_check` to explain."""
    if zlib.crc32(memoryview(data)[: kept["size"]]) != kept["sum"]:
        return False
    seq, last = kept["head"]
    hashes = {seq: last}
    for event in map(parse_event, data[kept["size"] :].splitlines()):
        if not event or event["kind"] in ("gap", "accepted"):
            return False
        if (event["seq"], event.get("prev"), event["hash"]) != (seq + 1, last, event_hash(event)):
            return False
        seq, last = event["seq"], event["hash"]
        hashes[seq] = last
    return all(hashes.get(place) == hashed for place, hashed in vouched if place >= kept["head"][0])
