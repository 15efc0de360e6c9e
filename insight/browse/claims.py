"""Events that an agent logs about itself. They are kept as its word, and count for nothing else."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

from decisis.store.errors import Invalid, NotFound
from decisis.store.events import Events
from decisis.store.ledger import Actor, Ledger
from decisis.store.project import Store
from decisis.store.words import shorten

if TYPE_CHECKING:
    from decisis.store.ledger import Event

MAX_CHARACTERS = 200_000
_NOT_ITS_TO_SAY = re.compile(r"(?:^|_)(?:WAIVE[RD]?|VERDICT|SETTLED|TEST)S?(?:_|$)|^TESTS?(?:RUN|RESULT|PASS)")


def log_claim(store: Store, actor: Actor, given: dict[str, Any]) -> Event:
    """`given` has CausaDB's shape: `event_type`, `payload`, and anything else, which is kept beside them."""
    name = re.sub(r"\W+", "_", str(given.get("event_type") or given.get("kind") or "").strip()).upper()
    if not name or len(name) > 60:
        raise Invalid('event_json needs an "event_type" of at most 60 characters, such as OBSERVATION.')
    if _NOT_ITS_TO_SAY.search(name):
        raise Invalid(
            f"An agent cannot log {name}: waivers come from a person, and verdicts and test results from the hooks. "
            "Run the tests, and they are recorded."
        )
    if len(json.dumps(given, ensure_ascii=False)) > MAX_CHARACTERS:
        raise Invalid(f"An event may hold {MAX_CHARACTERS:,} characters; shorten it.")
    with Events(store) as events:
        try:
            cause = events.get(str(given.get("parent_event_id")))["id"]
        except NotFound:
            cause = ""  # the content keeps it as it was given
    session = shorten(str(given.get("ctx_id") or actor.session), 200)
    with Ledger(store) as ledger:
        return ledger.append(
            "claim", Actor(actor.name), {"type": name, "claimed": True, "context": session}, given, cause
        )
