"""The SDK's server with our tools on it."""

import functools
import inspect
import sys
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.types import Tool, ToolAnnotations
from pydantic import ValidationError

from decisis.headless.server.binding import Binding, Reads, Reply, Tools
from decisis.headless.server.blame import naming_arguments
from decisis.headless.server.catalog import all_tools, listed, plain_schema
from decisis.headless.server.pipes import BoundedInput, DirectOutput, pass_on
from decisis.headless.server.resources import ALIASES, add_prompts, add_resources
from decisis.store.errors import DecisisError, Invalid, NoStore, NotFound, explained

_INSTRUCTIONS = (
    "decisis is this project's memory of why the code is as it is. Call get_session_context when you start, "
    "search_decisions before you change a design, and record_decision when a choice should outlast this session. "
    "Before you stop, call write_session_log. Only a person may loosen a locked decision."
)
# These take less time than a hop to a thread. The rest may be long, or wait for a lock.
_QUICK = ("search_decisions", "list_decisions", "expand", "check_conflict", "get_history")
_CLIENT_KEYS = ("wait_for_previous",)  # Gemini CLI adds it to every tool's schema


class Server(MCPServer[None]):
    """A tool's schema is built when it is first listed or called, since building them all would double the start."""

    def __init__(self, binding: Binding, tools: Mapping[str, type[Tools]], shown: list[str], instructions: str) -> None:
        super().__init__(
            "decisis", instructions=instructions, version=version("decisis"), log_level="WARNING", subscriptions=False
        )
        # decisis sends no telemetry, and making spans for nobody is a measurable part of a search.
        self.middleware[:] = [layer for layer in self.middleware if "Telemetry" not in type(layer).__name__]
        self.binding = binding
        self._unbuilt = dict(tools)
        self._shown = shown
        self._calls = 0

    async def run_stdio_async(self) -> None:
        server = self._lowlevel_server
        onward, requests = anyio.create_memory_object_stream[Any]()
        pipes = stdio_server(BoundedInput(), DirectOutput(sys.stdout))
        async with pipes as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(pass_on, incoming, onward, lambda: self._calls > 0)
            await server.run(requests, outgoing, server.create_initialization_options())

    async def list_tools(self) -> list[Tool]:
        for name in self._shown:
            self._build(name)
        built = {tool.name: tool for tool in await super().list_tools()}
        return [built[n].model_copy(update={"input_schema": plain_schema(built[n].input_schema)}) for n in self._shown]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        client = context and context.session.client_params
        self.binding.client = client.client_info.name if client else "mcp"
        self._build(name)
        self._refuse_unknown(name, arguments)
        self._calls += 1
        try:
            return await super().call_tool(name, arguments, context)
        except ToolError as error:
            if not isinstance(error.__cause__, ValidationError):
                raise
            wrong = {problem["loc"][0]: problem["msg"] for problem in error.__cause__.errors()}
            named = ", ".join(f"{argument} ({cause})" for argument, cause in wrong.items())
            raise ToolError(f"{name} cannot take these arguments: {named}; correct them and call again.") from None
        finally:
            self._calls -= 1

    async def read_resource(self, uri: Any, context: Any = None) -> Any:
        return await super().read_resource(ALIASES.get(str(uri), uri), context)

    def _build(self, name: str) -> None:
        if kind := self._unbuilt.pop(name, None):
            reads = issubclass(kind, Reads)
            notes = ToolAnnotations(read_only_hint=reads, destructive_hint=False, open_world_hint=False)
            tool = _as_tool(getattr(kind(self.binding), name), self.binding, reads=reads, quick=name in _QUICK)
            self.add_tool(tool, annotations=notes, structured_output=False)

    def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        """The SDK drops them, so `locked=true` would record no lock. Keys that start with `_` are the client's own."""
        if tool := self._tool_manager.get_tool(name):
            accepted = tool.parameters.get("properties", {})
            if unknown := [key for key in arguments if key not in (*accepted, *_CLIENT_KEYS) and key[:1] != "_"]:
                raise ToolError(
                    f"{name} has no argument {', '.join(unknown)}; it takes {', '.join(accepted) or 'none'}."
                )


def build_server(folder: str) -> Server:
    tools = all_tools()
    server = Server(Binding(folder), tools, listed(list(tools)), _INSTRUCTIONS)
    add_resources(server, server.binding)
    add_prompts(server)
    return server


def _as_tool(
    method: Callable[..., Reply], binding: Binding, *, reads: bool, quick: bool
) -> Callable[..., Awaitable[Any]]:
    """JSON as the text content."""

    @functools.wraps(method)
    async def tool(**arguments: Any) -> Any:
        call = functools.partial(method, **arguments)
        try:
            reply = call() if quick else await anyio.to_thread.run_sync(call, abandon_on_cancel=reads)
        except NoStore as error:
            if not reads:
                raise ToolError(binding.outgoing(str(error))) from error
            reply = {"initialized": False, "hint": str(error)}
        except (Invalid, NotFound) as error:
            raise ToolError(binding.outgoing(naming_arguments(str(error), _given(method, arguments)))) from error
        except (DecisisError, OSError) as error:
            raise ToolError(binding.outgoing(explained(error))) from error
        return binding.encode(reply)

    tool.__doc__ = " ".join((method.__doc__ or "").split())
    return tool


def _given(method: Callable[..., Reply], arguments: dict[str, Any]) -> dict[str, Any]:
    """Without the defaults that the SDK has filled in."""
    parameters = inspect.signature(method).parameters
    return {name: value for name, value in arguments.items() if value != parameters[name].default}
