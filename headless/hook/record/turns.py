"""The start and end of a session and of each turn."""

from __future__ import annotations

import time

from decisis.headless.hook.record.opening import session_of
from decisis.insight.capture.owners import foretold
from decisis.insight.capture.recorder import Recorder
from decisis.store.redact import cut
from decisis.store.words import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from decisis.headless.hook.call import Call
    from decisis.store.project import Store

_TWIN_SECONDS = 10
_LONGEST_TEXT = 50_000


def settle(call: Call, store: Store) -> None:
    """Record what calls have changed whose end will now never be reported."""
    from decisis.headless.background import gc_if_due

    with Recorder(store) as recorder:
        if call.event == "start":
            _look_around(recorder, call)
        else:
            _abandon_own(recorder, call)
    gc_if_due(store)


def mark(call: Call, store: Store, *, sent_back: bool) -> None:
    """A stop that a reminder turns back is recorded too, since a client may end there all the same."""
    if call.event == "prompt" and not call.prompt:
        return  # some clients send this event before every request to the model
    with Recorder(store) as recorder:
        session = session_of(recorder, call)
        if _is_twin(session, call):
            return
        by = {"agent": call.client, "session": call.session}
        if call.event == "start":
            session.pop("ended", None)
            recorder.add("session-start", by, {"source": shorten(call.source, 40)})
            return
        _abandon_own(recorder, call)
        session.update(running=call.event == "prompt" or sent_back, looked=False)
        if call.event == "prompt":
            session.pop("stopped", None)
            session["prompt"] = recorder.add("prompt", by, {}, {"text": cut(call.prompt, _LONGEST_TEXT)})
        elif call.event == "stop":
            from decisis.headless.clients.results import last_words

            session.pop("asked", None)
            text = cut(last_words(call), _LONGEST_TEXT)
            data = {"sent_back": True} if sent_back else {}
            recorder.add("stop", by, data, {"text": text} if text else None, session.get("prompt", ""))
        else:
            session.pop("started", None)
            recorder.add("session-end", by, {"reason": shorten(call.source, 40)})


def _is_twin(session: dict[str, Any], call: Call) -> bool:
    """A second entry says the same again at once, with nothing in between."""
    key = {"start": "started", "prompt": "asked", "stop": "stopped", "end": "ended"}[call.event]
    what = [foretold(call.source), foretold(call.prompt) if call.event == "prompt" else call.continuing]
    said, moment = session.get(key, (None, 0))
    if said == what and time.time() - moment < _TWIN_SECONDS:
        return True
    session[key] = (what, time.time())
    return False


def _abandon_own(recorder: Recorder, call: Call) -> None:
    recorder.abandon([other for other in recorder.calls if other["session"] == call.session])


def _look_around(recorder: Recorder, call: Call) -> None:
    """Another session's open call may be running, or may have died with its client.

    What it has changed so far is recorded. A command stays open, with a weaker claim to what comes.
    """
    if call.source != "compact":
        _abandon_own(recorder, call)
    recorder.abandon_old()
    recorder.sort_out(recorder.looker.everywhere())
    changed = [other for other in recorder.calls if other["changes"]]
    recorder.abandon(changed)
    recorder.calls += [{**other, "changes": {}} for other in changed if "command" in other]
    for other in recorder.calls:
        other["doubted"] = True
