"""Hands single connections to hypercorn. Its own `serve` lets one bad request end the server.

All use of hypercorn's private classes is in this file, which is why its version is pinned.
"""

import logging
from typing import Any, cast

from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework

from protocols.transport.game_socket import BAD_REQUEST, MAX_MESSAGE_BYTES
from protocols.transport.stream import LeanStream

_KEEP_ALIVE_S = 75  # Longer than common proxies keep an idle connection, so that they close first.


class _Connection(TCPServer):
    async def _read_data(self) -> None:
        try:
            await super()._read_data()
        except UnicodeError:  # A WebSocket handshake that is not ASCII.
            await self.stream.send_all(BAD_REQUEST)
        # Left alone, hypercorn holds a finished connection until its keep-alive time is up.
        await self.context.terminated.set()


class HypercornBridge:
    def __init__(self, app: ASGIFramework) -> None:
        self._app = ASGIWrapper(app)
        self._config = config = Config()
        config.errorlog = logging.getLogger("hypercorn")
        config.include_server_header = False
        config.keep_alive_timeout = _KEEP_ALIVE_S
        config.websocket_max_message_size = MAX_MESSAGE_BYTES

    async def serve(self, stream: LeanStream) -> None:
        """Cancelling does not stop a send that is under way; closing the stream does."""
        await _Connection(self._app, self._config, WorkerContext(None), {}, cast(Any, stream)).run()
