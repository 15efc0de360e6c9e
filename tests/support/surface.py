"""What programs may rely on, as one fact to a line. `make surface` adds the new ones to tests/release/surface.txt.

A line may never go. One with ` ! ` restricts what stands before that: it may go, and never come or tighten.
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

import click

from decisis.guard.rules.rule import EXAMPLES
from decisis.headless import exits
from decisis.headless.clients.dispatch import ROUTES
from decisis.headless.commands.group import ALIASES, root
from decisis.headless.githooks.launcher import STOP
from decisis.headless.proxy.llm_calls import _CALLS
from decisis.headless.server import catalog, remote, resources
from decisis.headless.server.app import Server, build_server
from decisis.headless.server.binding import Binding
from decisis.store.options import OPTIONS
from decisis.store.settings import MODES, POLICIES
from decisis.store.settings_files import AGENTS_MD
from decisis.tui.dashboard.server import Dashboard
from support.sample import EDITS, FOLDER, ask, unpack
from support.stdio import Server as Client

LISTING = FOLDER / "surface.txt"
CHECKOUT = FOLDER.parent.parent
REPORTS = (
    "list --all, search bcrypt, show ADR-0001, rules ADR-0001, inbox, adr list, fence list, notes, roadmap, "
    "skills list, query --limit 500, replay --sessions, why auth.py:3, trace auth.py:3, revive first, verify first, "
    "validate, sentinel, ledger list, check, check --all, doctor, hooks status, watch status, graph show pay.py, "
    "context find payments, decide Refund --lock, sync"
).split(", ")
CALLS = {
    "get_session_context": {},
    "search_decisions": {"query": "bcrypt", "full": True},
    "list_decisions": {},
    "get_roadmap": {},
    "get_impact": {"file_path": "pay.py"},
    "record_decision": {"decision": "Ship on Mondays"},
}
_KEYED_BY_DATA = re.compile(r"[A-Z./ ]")  # an id or a path is no key of ours


def commands(command=root, path="decisis"):
    yield f"command {path}"
    arguments = [own for own in command.params if isinstance(own, click.Argument)]
    for own in command.params:
        names = [f"#{arguments.index(own) + 1}"] if own in arguments else [*own.opts, *own.secondary_opts]
        for name in names:
            yield from _parameter(f"command {path} {name}", own)
            if own.required:
                yield f"command {path} ! needs {names[0]}"
    if isinstance(command, click.Group):
        for name in [*command.list_commands(None), *(ALIASES if command is root else ())]:
            yield from commands(command.get_command(None, name), f"{path} {name}")


def _parameter(name, own):
    yield name
    if getattr(own, "is_flag", False):
        yield f"{name} is a switch"
        return
    yield f"{name} takes a value"
    if own.multiple or own.nargs == -1:
        yield f"{name} takes several"
    if own.type.name != "text":
        yield f"{name} ! only {own.type.name.removesuffix(' range')}"
    yield from (f"{name} takes {choice}" for choice in getattr(own.type, "choices", ()))
    yield from _bounds(name, least=getattr(own.type, "min", None), most=getattr(own.type, "max", None))


def _bounds(name, **bounds):
    return [f"{name} ! at {side} {value}" for side, value in bounds.items() if value is not None]


async def tools():
    every = catalog.all_tools()
    server = Server(Binding("."), every, [], "")
    for name in every:
        server._build(name)
        yield from_schema(f"tool {name}", server._tool_manager.get_tool(name).parameters)
    whole = build_server(".")
    yield [f"resource {own.uri} is {own.mime_type}" for own in await whole.list_resources()]
    yield [f"resource {uri}" for uri in resources.ALIASES]
    yield [f"prompt {prompt.name}" for prompt in await whole.list_prompts()]
    for profile, names in {"by default": catalog.DAILY, "as lean": catalog.LEAN, "over HTTP": remote.SHOWN}.items():
        yield [f"tool {name} is listed {profile}" for name in names]


def from_schema(name, schema):
    yield name
    for choice in schema.get("anyOf", [schema]):
        yield f"{name} takes {choice.get('type', 'anything')}"
        yield from (f"{name} takes {value!r}" for value in choice.get("enum", ()))
        yield from [f"{name} ! only choice"] * ("enum" in choice)
        most = choice.get("maximum", choice.get("maxLength", choice.get("maxItems")))
        yield from _bounds(name, least=choice.get("minimum", choice.get("minLength")), most=most)
        yield from from_schema(f"{name}[]", choice["items"]) if choice.get("items") else ()
    if schema.get("default") not in (None, ""):
        yield f"{name} defaults to {schema['default']!r}"
    for key, inner in schema.get("properties", {}).items():
        yield from from_schema(f"{name} {key}", inner)
    yield from (f"{name} ! needs {key}" for key in schema.get("required", ()))


def routes():
    for route in Dashboard("", [])._application().router.routes():
        yield f"route dashboard {route.method} {route.resource.canonical}"
    yield from (f"route mcp {route.path}" for route in build_server(".").streamable_http_app().routes)
    yield from (f"route proxy llm records *{ending}" for ending in _CALLS)
    yield from (f"route hook {client}" for client in ROUTES)
    hooks = (CHECKOUT / ".pre-commit-hooks.yaml").read_text("utf-8")
    yield from (f"route pre-commit {name}" for name in re.findall(r"- id: (\S+)", hooks))


def settings():
    yield from (f"setting decisis.toml {key}" for key in ("format", *OPTIONS))
    yield from (f"setting decisis.toml agents_md takes {value}" for value in AGENTS_MD)
    yield from (f"setting .persist/config.json {key}" for key, _ in OPTIONS.values() if key)
    yield from (f"setting enforcement.yaml {key} takes {mode}" for key, _ in POLICIES.values() for mode in MODES)
    yield from (f"rule {kind}" for kind in EXAMPLES)
    for folder in ("store", "guard", "insight", "headless"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            found = re.findall(r'"((?:DECISIS|CODEVIRA)_[A-Z_]+)"', path.read_text("utf-8"))
            yield from (f"variable {name}" for name in found)


def reports(shop):
    """The keys in what the sample gives, with an edit that breaks a lock in its working tree."""
    name, old, new = EDITS["forbid"]
    shop.write(name, shop.read(name).replace(old, new))
    for words in REPORTS:
        yield from _keys(f"json {words}: ", ask(shop, *words.split()))


def replies(shop):
    with Client(shop.root) as server:
        for tool, arguments in CALLS.items():
            yield from _keys(f"json tool {tool}: ", server.call(tool, **arguments))


def _keys(name, value):
    yield name.strip()
    if value is not None:
        kinds = {bool: "a switch", str: "text", list: "a list", dict: "an object"}
        yield f"{name} is {kinds.get(type(value), 'a number')}".replace("  ", " ")
    if isinstance(value, list):
        yield from (line for item in value for line in _keys(f"{name}[]", item))
    elif isinstance(value, dict) and not name.endswith(".content"):
        for key, item in value.items():
            yield from () if _KEYED_BY_DATA.match(key) or "." in key else _keys(f"{name}.{key}", item)


def statuses(shop):
    """After `reports`."""
    for words in ("list", "show nothing", "list --nothing", "check", "check --base nothing", "validate", "hook codex"):
        yield f"status of {words} is {shop.run(*words.split()).returncode}"
    yield f"status of doctor without a memory is {shop.run('doctor', cwd='..').returncode}"
    yield f"status of a git hook that stops is {STOP}"
    for name in ("CRASH", "INTERRUPTED", "PIPE_CLOSED"):
        yield f"status of {name.lower()} is {getattr(exits, name)}"


def surface(top):
    async def served():
        return [line async for lines in tools() for line in lines]

    shop = unpack(1, top)
    declared = {*commands(), *asyncio.run(served()), *routes(), *settings()}
    return {*declared, *reports(shop), *replies(shop), *statuses(shop)}


def frozen():
    return set(LISTING.read_text("utf-8").splitlines())


def broken(old, new):
    """What went, and the restrictions that came."""
    gone = [f"gone: {line}" for line in old - new if " ! " not in line]
    came = (line for line in new - old if " ! " in line and line.partition(" ! ")[0] in old)
    return sorted(gone + [f"narrower: {line}" for line in came if not _loosens(line, old)])


def _loosens(line, old):
    if not (bound := re.fullmatch(r"(.* ! at (least|most) )(\S+)", line)):
        return False
    earlier = [float(own.removeprefix(bound[1])) for own in old if own.startswith(bound[1])]
    widest = min if bound[2] == "least" else max
    return bool(earlier) and widest(float(bound[3]), *earlier) == float(bound[3])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=scratch, PATH=path)
        old, new = frozen(), surface(Path(scratch))
    if faults := broken(old, new):
        raise SystemExit("\n".join(["Nothing was added, since the listing is no longer kept:", *faults]))
    LISTING.write_text("".join(f"{line}\n" for line in sorted(old | new)), "utf-8")
    print(f"Added {len(new - old)} lines.")


if __name__ == "__main__":
    main()
