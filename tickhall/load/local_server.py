"""A server on loopback for one load run: `tickhall serve`, until its input closes."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from actors.runtime.metrics import Metrics
from tickhall.config.fields import ServerSettings
from tickhall.load.children import open_children
from tickhall.load.plan import Target
from tickhall.server.assembly import open_server
from tickhall.system.errors import exit_on_command_error
from tickhall.system.logs import logging_to_stderr
from tickhall.system.process import raise_open_file_limit, tune_interpreter


@asynccontextmanager
async def open_local_server() -> AsyncIterator[Target]:
    async with open_children(__name__, 1, "the local server") as (server,):
        yield msgspec.json.decode(await server.hear(), type=Target)


async def _serve(data_dir: str) -> None:
    settings = ServerSettings(port=0, udp_port=0, demo=False, rate_limits=False, data_dir=data_dir)
    token, metrics = secrets.token_hex(16), Metrics()
    async with open_server(settings, token, metrics) as server:
        tune_interpreter(metrics.collector_pauses.observe)
        print(msgspec.json.encode(Target(server.addresses.http, token)).decode(), flush=True)
        await trio.lowlevel.FdStream(os.dup(sys.stdin.fileno())).receive_some()


if __name__ == "__main__":
    raise_open_file_limit()
    with (
        exit_on_command_error(),
        logging_to_stderr(level=logging.WARNING),
        tempfile.TemporaryDirectory(prefix="tickhall-load-") as folder,
    ):
        trio.run(_serve, folder)
