import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import structlog
import trio
from typer import Option

from actors.metrics import Metrics
from tickhall.admin_token import ensure_token, token_file
from tickhall.directions import directions
from tickhall.logs import logging_to_stderr
from tickhall.process import raise_open_file_limit, stop_signals, tune_collector
from tickhall.server import open_server
from tickhall.settings import ServerSettings, load_settings, stray_variables
from tickhall.version import VERSION

log = structlog.get_logger()


def serve(
    host: Annotated[
        str | None, Option(help="Address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, Option(help="HTTP and WebSocket.", show_default="8080")] = None,
    udp_port: Annotated[int | None, Option(help="Nuggets.", show_default="5050")] = None,
    cs50_port: Annotated[
        int | None, Option(help="Nuggets in the cs50 dialect and rules.", show_default="5051")
    ] = None,
    map: Annotated[
        str | None, Option(metavar="FILE", help="Nuggets map: a file, a shipped one, or random.")
    ] = None,
    udp_port_range: Annotated[
        str | None, Option(help="For Nuggets games made by API.", show_default="20000-29999")
    ] = None,
    public_url: Annotated[str | None, Option(help="The URL that clients reach us by.")] = None,
    public_udp_host: Annotated[str | None, Option(help="The host for UDP clients.")] = None,
    data_dir: Annotated[
        str | None, Option(metavar="DIR", help="Our own files.", show_default="tickhall-data")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML.")] = None,
    demo: Annotated[bool | None, Option(help="Run an arena of built-in bots.")] = None,
    rate_limits: Annotated[bool | None, Option(help="Limit answers to strangers.")] = None,
    trace: Annotated[bool | None, Option(help="Log every client message and refusal.")] = None,
    log_format: Annotated[str | None, Option(help="json, console or auto.")] = None,
) -> None:
    """Run the server. Flags win over TICKHALL_* variables, which win over the TOML file."""
    flags = {name: value for name, value in locals().items() if name != "config"}
    settings = load_settings(flags, os.environ, config)
    metrics = Metrics()
    with logging_to_stderr(
        settings.log_format,
        on_drop=metrics.log_lines_dropped.inc,
        on_error=metrics.latest_errors.append,
    ):
        trio.run(_serve, settings, metrics)


async def _serve(settings: ServerSettings, metrics: Metrics) -> None:
    open_files = raise_open_file_limit()
    path = token_file(settings.data_folder)
    token = settings.admin_token or ensure_token(path)
    with stop_signals() as signals:
        async with open_server(settings, token, metrics) as server:
            tune_collector(metrics.collector_pauses.observe)
            token_note = "as set" if settings.admin_token else f"in {path}"
            print(directions(server.udp_port, server.cs50_port, server.addresses))
            print(f"The admin token is {token_note}. Ctrl-C stops the server.", flush=True)
            ports = {"port": server.addresses.port, "udp_port": server.udp_port}
            log.info("serving", version=VERSION, **ports, open_file_limit=open_files)
            for variable in stray_variables(os.environ):
                log.warning("ignoring an unknown variable", name=variable)
            async with trio.open_nursery() as waiting:
                for cause in (server.drain.wait, partial(anext, signals)):
                    waiting.start_soon(_stop_after, cause, waiting.cancel_scope)
            log.info("stopping")


async def _stop_after(cause: Callable[[], Awaitable[object]], scope: trio.CancelScope) -> None:
    await cause()
    scope.cancel()
