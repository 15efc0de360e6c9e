"""Recording what passes between an agent and an MCP server or a model provider."""

import os
import signal
import sys

import click

from decisis.headless.commands.output import here, json_option, say, warn
from decisis.store.project import find_store


@click.group()
def proxy() -> None:
    """Relay an MCP server or a model API, and record the calls."""


@proxy.command("mcp", context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def relay_server(command: tuple[str, ...]) -> int:
    """Run a stdio MCP server and record its tool calls.

    Put this in a client's settings in place of the server's own command. Bytes, stderr, signals and the exit status
    pass through unchanged.
    """
    from decisis.headless.proxy.mcp_relay import relay_mcp

    store = find_store(os.getcwd())
    if store is None:
        warn([f"{os.getcwd()} has no decisis memory, so calls are relayed but not recorded."])
    status = relay_mcp(store, command)
    if sys.platform != "win32" and status < 0:
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


@proxy.command("llm")
@click.option("--upstream", required=True, metavar="URL", help="The provider, such as https://api.anthropic.com.")
@click.option("--port", type=click.IntRange(0, 65535), default=4242, show_default=True, help="0 takes a free one.")
@click.option("--price", multiple=True, metavar="MODEL=IN,OUT", help="What a million tokens cost. MODEL may be a glob.")
@click.option("--prices", metavar="FILE", help="A TOML or JSON file of such prices.")
@click.option("--gzip-only", is_flag=True, help="Ask the provider not to use Brotli or Zstandard, which go unread.")
@json_option
def relay_model(
    upstream: str, port: int, price: tuple[str, ...], prices: str | None, gzip_only: bool, as_json: bool
) -> None:
    """Relay a model API on loopback and record calls, tokens and cost.

    Give the address that it prints to the client as its base URL. The client sends its own key, which is not stored.
    """
    import json

    from decisis.headless.proxy.llm_calls import ModelCalls
    from decisis.headless.proxy.llm_relay import listen, relay_llm, upstream_url
    from decisis.headless.proxy.prices import Prices

    url, calls = upstream_url(upstream), ModelCalls(here(), Prices(prices, price))
    with listen(port, url) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{url.path.rstrip('/')}"
        words = f"Listening on {address} for {url}. Use it as the client's base URL; Ctrl-C stops."
        opening = json.dumps({"url": address, "upstream": str(url)}) if as_json else words
        relay_llm(listener, url, calls.record, lambda: say(opening), gzip_only=gzip_only)
