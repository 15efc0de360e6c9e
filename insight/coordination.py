"""The plan and the audit report that agents pass between them. Every revision is a ledger event."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import Any

from decisis.store import clock
from decisis.store.errors import Invalid, Stale
from decisis.store.files import read_exact, replace_text
from decisis.store.formats import FORMATS, marked, read_known, require_known
from decisis.store.ledger import Actor, Ledger
from decisis.store.project import Store
from decisis.store.redact import redact_all

MAX_CHARACTERS = 200_000
# The keys and states are CausaDB's, so that its prompts keep working.
STATES = {
    "ACTION_PLAN": ("BORRADOR", "EN_REVISION", "APROBADO", "RECHAZADO"),
    "AUDIT_REPORT": ("BORRADOR", "APROBADO", "RECHAZADO", "REQUIERE_CAMBIOS"),
}
_IN_ENGLISH = {"DRAFT": "BORRADOR", "IN_REVIEW": "EN_REVISION", "EN_REVISIÓN": "EN_REVISION", "APPROVED": "APROBADO"}
_IN_ENGLISH |= {"REJECTED": "RECHAZADO", "NEEDS_CHANGES": "REQUIERE_CAMBIOS"}
_BLANK: dict[str, dict[str, Any]] = {
    "ACTION_PLAN": {
        **dict.fromkeys(("objetivo", "causa_raiz", "bit_relacionado", "solicitud_al_auditor"), ""),
        **dict.fromkeys(
            "cambios_propuestos tests_red tests_green mutantes_controlados riesgos dependencias".split(), []
        ),
    },
    "AUDIT_REPORT": {
        **dict.fromkeys("fecha_auditoria auditor alcance criterio_auditoria plan_auditado".split(), ""),
        **dict.fromkeys(("resumen_ejecutivo", "conclusion"), ""),
        **dict.fromkeys(("hallazgos", "evidencia", "recomendaciones"), []),
    },
}


def read_document(store: Store, name: str) -> dict[str, Any]:
    """One that was never written is a blank draft of version 0."""
    name = _known(name)
    blank = {"tipo": name, "version": 0, "estado": "BORRADOR", "actualizado_por": None, "actualizado_en": None}
    stored = read_exact(_path(store, name))
    try:
        document = {**blank, **_BLANK[name], "notas_libres": "", **json.loads(stored or "{}")}
    except (ValueError, TypeError) as error:
        raise Invalid(
            f"{_path(store, name)} is damaged; delete it, and write again what `decisis query --kind document` shows."
        ) from error
    require_known("document", document, _path(store, name))
    return _unmarked(document)


def write_document(store: Store, actor: Actor, name: str, document: dict[str, Any]) -> dict[str, Any]:
    """Change the keys that are given. The document's version must be the one that is stored."""
    name = _known(name)
    if _known(str(document.get("tipo", name))) != name:
        raise Invalid(f"The content's tipo is {document['tipo']!r}; make it {name}, or leave it out.")
    if len(json.dumps(document, ensure_ascii=False)) > MAX_CHARACTERS:
        raise Invalid(f"A shared document may hold {MAX_CHARACTERS:,} characters; shorten it, or link a file.")
    with Ledger(store) as ledger:
        old = read_document(store, name)
        read = document.get("version")
        if old["version"] and str(read) != str(old["version"]):
            given = "names no version" if read is None else f"is based on version {read}"
            writer = old["actualizado_por"] or "unknown"
            raise Stale(
                f"{name} is at version {old['version']}, written by {writer}, and this {given}; "
                "read it again, merge your change, and send it with that version."
            )
        new = {
            **old,
            **redact_all(_unmarked(document)),
            "tipo": name,
            "version": old["version"] + 1,
            "actualizado_en": clock.now(),
        }
        new["estado"] = _state(name, new["estado"])
        if document.get("actualizado_por") in (None, "", old["actualizado_por"]):
            new["actualizado_por"] = actor.name
        ledger.append("document", actor, {"name": name, "version": new["version"], "state": new["estado"]}, new)
        replace_text(_path(store, name), json.dumps(marked("document", new), indent=2) + "\n")
    return new


def erase_documents(store: Store, is_chosen: Callable[[str, int, str], bool]) -> None:
    """For a purge, which chooses by name, version and stored text. The version stays, so a stale write is refused."""
    with Ledger(store):
        for name in STATES:
            stored = read_exact(_path(store, name))
            kept = {key: read_known("document", _path(store, name)).get(key) for key in ("version", "estado")}
            if stored and is_chosen(name, kept["version"] or 0, stored):
                replace_text(_path(store, name), json.dumps({k: v for k, v in kept.items() if v}, indent=2) + "\n")


def parse_object(text: str, label: str) -> dict[str, Any]:
    try:
        document = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{label} is not JSON ({error}); send one JSON object.") from error
    if not isinstance(document, dict):
        raise Invalid(f"{label} is not a JSON object; send one, in braces.")
    return document


def _unmarked(document: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in document.items() if key != FORMATS["document"][0]}


def _known(name: str) -> str:
    if (known := _constant(name.removesuffix(".json"))) not in STATES:
        raise Invalid(f"There is no shared document with the name {name!r}; use {' or '.join(STATES)}.")
    return known


def _state(name: str, value: object) -> str:
    state = _IN_ENGLISH.get(_constant(str(value)), _constant(str(value)))
    if state not in STATES[name]:
        raise Invalid(f"{value!r} is no estado of {name}; use one of {', '.join(STATES[name])}.")
    return state


def _constant(text: str) -> str:
    return "_".join(text.upper().replace("-", " ").split())


def _path(store: Store, name: str) -> str:
    return os.path.join(store.private, "coordination", f"{name}.json")
