import os
import signal
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import structlog
import trio
from typer import Option

from actors.runtime.metrics import Metrics
from protocols.transport.addresses import Addresses
from tickhall.config.admin_token import ensure_token, token_file
from tickhall.config.fields import Loaded, ServerSettings
from tickhall.config.plugins import installed_plugins
from tickhall.config.settings import SettingsSource, stray_variables
from tickhall.server.assembly import open_server
from tickhall.server.directions import directions
from tickhall.server.reloading import Origin
from tickhall.server.resources import public_addresses
from tickhall.server.supervisor import open_supervisor
from tickhall.system.logs import server_logs
from tickhall.system.process import (
    first_of,
    raise_open_file_limit,
    receiving,
    stop_signals,
    tune_interpreter,
)
from tickhall.version import VERSION

log = structlog.get_logger()

_Greet = Callable[[Addresses, Mapping[str, int]], None]  # With the well-known UDP ports.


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
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings in TOML. SIGHUP rereads them.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Run N processes. SIGHUP replaces them in turn.")
    ] = None,
    store: Annotated[
        str | None, Option(metavar="URL", help="Join the nodes on this redis:// URL.")
    ] = None,
    node_host: Annotated[
        str | None, Option(help="Our address for other nodes.", show_default="the one facing Redis")
    ] = None,
    node_port: Annotated[
        int | None, Option(help="Our port for other nodes.", show_default="any")
    ] = None,
    demo: Annotated[bool | None, Option(help="Run an arena of built-in bots.")] = None,
    rate_limits: Annotated[
        bool | None, Option(help="Limit how fast clients send and are sent to.")
    ] = None,
    trace: Annotated[bool | None, Option(help="Log every client message and refusal.")] = None,
    log_format: Annotated[str | None, Option(help="json, console or auto.")] = None,
) -> None:
    """Run the server. Flags win over TICKHALL_* variables, which win over the TOML file."""
    flags = {name: value for name, value in locals().items() if name != "config"}
    source, metrics = SettingsSource(flags, os.environ, config), Metrics()
    installed_plugins()  # A broken one stops the start here, before any worker is started.
    settings = (loaded := source.read()).settings
    with server_logs(settings.log_format, metrics):
        open_files = raise_open_file_limit()
        token = settings.admin_token or ensure_token(token_file(settings.data_folder))
        greet = partial(_greet, settings, open_files)
        run = _serve if settings.workers is None else _supervise
        trio.run(run, source, loaded, token, greet, metrics)


async def _serve(
    source: SettingsSource, loaded: Loaded, token: str, greet: _Greet, metrics: Metrics
) -> None:
    read_again = partial(trio.to_thread.run_sync, source.read_again, abandon_on_cancel=True)
    origin, had_terminal = Origin(loaded.sources, read_again), sys.stdout.isatty()
    with stop_signals() as signals, receiving(signal.SIGHUP) as reloads:
        async with open_server(loaded.settings, token, metrics, origin=origin) as server:

            async def reload_on_request() -> None:
                async for _ in reloads:
                    if had_terminal and not sys.stdout.isatty():
                        return  # This one says that the terminal has been closed.
                    await server.reload_on_signal()

            tune_interpreter(metrics.collector_pauses.observe)
            greet(server.addresses, server.udp_ports)
            await first_of(server.node.drain.wait, reload_on_request, partial(anext, signals))
            log.info("stopping")


async def _supervise(
    source: SettingsSource, loaded: Loaded, token: str, greet: _Greet, metrics: Metrics
) -> None:
    with stop_signals() as signals, receiving(signal.SIGHUP) as restarts:
        async with open_supervisor(source, loaded, token, metrics.latest_errors) as supervisor:

            async def restart_on_request() -> None:
                async for _ in restarts:
                    await supervisor.restart_workers()

            ports = supervisor.ports[0]
            greet(public_addresses(loaded.settings, ports), ports.udp_numbers)
            await first_of(supervisor.keep_running, restart_on_request, partial(anext, signals))
            log.info("stopping")


def _greet(
    settings: ServerSettings, open_files: int, addresses: Addresses, udp_ports: Mapping[str, int]
) -> None:
    token_note = "as set" if settings.admin_token else f"in {token_file(settings.data_folder)}"
    print(directions(installed_plugins().values(), udp_ports, addresses))
    print(f"The admin token is {token_note}. Ctrl-C stops the server.", flush=True)
    ports = {"port": addresses.port, "udp_port": udp_ports["udp_port"]}
    log.info("serving", version=VERSION, **ports, open_file_limit=open_files)
    for variable in stray_variables(os.environ):
        log.warning("ignoring an unknown variable", name=variable)
