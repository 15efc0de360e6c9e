"""Whether a call that fitted one signature fits another."""

from decisis.store.graph.facts import Call, Steps, Symbol
from decisis.store.words import counted


def newly_wrong(call: Call, old: Symbol, new: Symbol, *, bound: bool, script: bool) -> str:
    """Why the call breaks, or "". One that did not fit before is either updated already or beyond judging."""
    if not (old.params and new.params):
        is_call_lost = old.params and new.kind == "property"
        return "calls what is now a property" if is_call_lost else ""
    old_call, new_call = (call._replace(positional=call.positional - (s.receiver and not bound)) for s in (old, new))
    fitted = [params for params in old.params if not _misfit(old_call, params)]
    if not fitted:
        return ""
    faults = [_misfit(new_call, params) or _shifted(new_call, fitted[0], params) for params in new.params]
    if all(faults):
        return faults[0]
    if call.takes == old.gives != new.gives and not (script and old.gives):
        if call.takes.isdigit():
            return f"expects {call.takes} result(s)"
        return "awaits it" if old.gives else "does not await it"
    return ""


def _misfit(call: Call, params: Steps) -> str:
    by_position = _positional(params)
    if call.positional > len(by_position) and "*" not in params:
        return f"passes {counted(call.positional, 'argument')} by position"
    filled = by_position[: max(call.positional, 0)]
    for keyword in call.keywords:
        target = next((p for p in params if _name(p) == keyword and not p.startswith("/")), None)
        if target in filled:
            return f"passes `{keyword}` twice"
        if target is None and "**" not in params:
            return f"passes `{keyword}=`"
    for param in [*by_position[len(filled) :], *(p for p in params if p.startswith(":"))]:
        given = _name(param) in call.keywords and not param.startswith("/")
        if not (given or call.spread or param.endswith("=")):
            return "passes too few arguments" if _name(param) == "_" else f"does not pass `{_name(param)}`"
    return ""


def _shifted(call: Call, old: Steps, new: Steps) -> str:
    """Reordered parameters take the same number of arguments, and give them other meanings."""
    names = [_name(param) for param in _positional(new)]
    for was, now in zip(map(_name, _positional(old)[: max(call.positional, 0)]), names, strict=False):
        if was != now and was in names and "_" not in (was, now):
            return f"passes `{was}` where `{now}` now is"
    return ""


def _positional(params: Steps) -> list[str]:
    return [param for param in params if param[:1] not in ("*", ":")]


def _name(param: str) -> str:
    return param.strip("/:=")
