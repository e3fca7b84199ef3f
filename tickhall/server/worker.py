"""One of a server's workers: `python -m tickhall.worker DESCRIPTOR`, as its supervisor runs it.

The two talk in lines over that socket. The first is the worker's `Orders`. When the socket closes
the worker stops, so it never outlives its supervisor.
"""

import os
import shutil
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import trio
from msgspec import Struct, field

from actors.runtime.metrics import Metrics
from actors.storage.store import StoreError
from tickhall.config.fields import ServerSettings, from_tables
from tickhall.server.assembly import Server, open_server
from tickhall.server.resources import WorkerSlot
from tickhall.system.errors import CommandError, first_error
from tickhall.system.logs import server_logs
from tickhall.system.process import first_of, read_lines, stop_signals, tune_interpreter

READY, ALIVE, DRAINING, FAILED, RETIRE = b"ready", b"alive", b"draining", b"failed ", b"retire"
_PULSE_S = 1.0


class Orders(Struct, frozen=True):
    settings: dict[str, Any]  # As in the settings file.
    admin_token: str
    slot: WorkerSlot = field(name="post")


async def _say(line: bytes, supervisor: trio.SocketStream) -> None:
    with suppress(trio.BrokenResourceError):
        await supervisor.send_all(line + b"\n")


async def _pulse(server: Server, supervisor: trio.SocketStream) -> None:
    await _say(READY, supervisor)
    while True:
        await trio.sleep(_PULSE_S)
        await _say(DRAINING if server.node.drain.ordered else ALIVE, supervisor)


async def _obey(server: Server, lines: AsyncIterator[bytes], settings: ServerSettings) -> None:
    with suppress(trio.BrokenResourceError):
        async for line in lines:
            if line == RETIRE:
                server.listener.stop_accepting()
                server.node.drain.retire(settings.restart_deadline_s)


async def _serve(
    orders: Orders, supervisor: trio.SocketStream, lines: AsyncIterator[bytes], metrics: Metrics
) -> None:
    settings = from_tables(orders.settings)
    with stop_signals() as signals:
        async with open_server(settings, orders.admin_token, metrics, orders.slot) as server:
            tune_interpreter(metrics.collector_pauses.observe)
            await first_of(
                partial(_pulse, server, supervisor),
                partial(_obey, server, lines, settings),
                server.node.drain.wait,
                partial(anext, signals),
            )
            if server.node.drain.ordered:
                await _say(DRAINING, supervisor)


async def _work(descriptor: int) -> int:
    supervisor = trio.SocketStream(trio.socket.from_stdlib_socket(socket.socket(fileno=descriptor)))
    lines, metrics, status = read_lines(supervisor), Metrics(), 0
    if not (first := await anext(lines, b"")):
        return status
    orders, parent = msgspec.json.decode(first, type=Orders), os.getppid()
    metrics.worker_restarts.inc(orders.slot.deaths)
    with server_logs(from_tables(orders.settings).log_format, metrics):
        try:
            await _serve(orders, supervisor, lines, metrics)
        except* (CommandError, StoreError) as errors:
            status = 1
            await _say(FAILED + str(first_error(errors)).encode(), supervisor)
    if os.getppid() != parent:  # The supervisor was killed, and left its folder behind.
        shutil.rmtree(Path(orders.slot.handoff).parent, ignore_errors=True)
    return status


def main() -> None:
    # A terminal or an init system signals the supervisor too, and that stops us by itself.
    for shared in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(shared, signal.SIG_IGN)
    sys.exit(trio.run(_work, int(sys.argv[1])))
