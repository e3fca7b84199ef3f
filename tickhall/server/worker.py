"""One of a server's workers: `python -m tickhall.worker DESCRIPTOR`, as its supervisor runs it.

The two talk over that socket. When it closes the worker stops, so it never outlives its supervisor.
"""

import os
import shutil
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import msgspec
import structlog
import trio

from actors.runtime.metrics import Metrics
from actors.storage.store import StoreError
from tickhall.config.fields import Loaded, from_tables
from tickhall.server import supervisor_link as words
from tickhall.server.assembly import Server, open_server
from tickhall.server.reloading import Origin
from tickhall.server.supervisor_link import Orders, SupervisorLink
from tickhall.system.errors import CommandError, first_error
from tickhall.system.logs import server_logs
from tickhall.system.process import first_of, stop_signals, tune_interpreter

log = structlog.get_logger()

_PULSE_S = 1.0


async def _pulse(server: Server, supervisor: SupervisorLink) -> None:
    await supervisor.say(words.READY)
    while True:
        await trio.sleep(_PULSE_S)
        await supervisor.tell_errors(server.lobby.metrics.latest_errors)
        await supervisor.say(words.DRAINING if server.node.drain.ordered else words.ALIVE)


async def _obey(server: Server, supervisor: SupervisorLink) -> None:
    async with trio.open_nursery() as nursery:
        async for line in supervisor.orders():
            if line == words.RETIRE:
                server.listener.stop_accepting()
                server.node.drain.retire(server.reloader.settings.restart_deadline_s)
            elif line == words.RELOAD:
                nursery.start_soon(server.reload_on_signal)
            elif line.startswith(words.ERRORS):
                server.node.family_errors = msgspec.json.decode(line.removeprefix(words.ERRORS))
        nursery.cancel_scope.cancel()


async def _refuse_to_read() -> Loaded:
    raise CommandError("its supervisor is of an older release; send that SIGHUP, or restart it")


async def _serve(orders: Orders, supervisor: SupervisorLink, metrics: Metrics) -> None:
    settings, sources = from_tables(orders.settings), orders.sources
    origin = Origin(sources or {}, _refuse_to_read if sources is None else supervisor.read_settings)
    with stop_signals() as signals:
        async with open_server(
            settings, orders.admin_token, metrics, orders.slot, origin
        ) as server:
            tune_interpreter(metrics.collector_pauses.observe)
            await first_of(
                partial(_pulse, server, supervisor),
                partial(_obey, server, supervisor),
                server.node.drain.wait,
                partial(anext, signals),
            )
            if server.node.drain.ordered:
                await supervisor.say(words.DRAINING)


async def _work(descriptor: int) -> int:
    sock = trio.socket.from_stdlib_socket(socket.socket(fileno=descriptor))
    supervisor, metrics, status = SupervisorLink(trio.SocketStream(sock)), Metrics(), 0
    if not (first := await anext(supervisor.lines, b"")):
        return status
    orders, parent = msgspec.json.decode(first, type=Orders), os.getppid()
    metrics.worker_restarts.inc(orders.slot.deaths)
    with server_logs(from_tables(orders.settings).log_format, metrics):
        try:
            await _serve(orders, supervisor, metrics)
        except* (CommandError, StoreError) as errors:
            status = 1
            await supervisor.say(words.FAILED + str(first_error(errors)).encode())
        except* Exception as errors:
            status = 1
            log.error("a worker has crashed", exc_info=errors)
        await supervisor.tell_errors(metrics.latest_errors)
    if os.getppid() != parent:  # The supervisor was killed, and left its folder behind.
        shutil.rmtree(Path(orders.slot.handoff).parent, ignore_errors=True)
    return status


def main() -> None:
    # A terminal or an init system signals the supervisor too, and that stops us by itself.
    for shared in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(shared, signal.SIG_IGN)
    sys.exit(trio.run(_work, int(sys.argv[1])))
