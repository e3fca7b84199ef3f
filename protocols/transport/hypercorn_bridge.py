"""Hands single connections to hypercorn. Its own `serve` lets one bad request end the server.

A connection that asks for a WebSocket, as a proxy may on a kept one, is taken back. So every game
socket gets the same pings, limits and goodbye.

All use of hypercorn's private classes is in this file, which is why its version is pinned.
"""

import logging
from typing import Any, cast

import h11
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework

from protocols.transport.stream import LeanStream

_KEEP_ALIVE_S = 75  # Longer than common proxies keep an idle connection, so that they close first.


class _Upgrade(Exception):
    pass


class _TakenBack:
    """Stands in for the stream while hypercorn tidies up."""

    async def aclose(self) -> None:
        pass


class _Connection(TCPServer):
    async def _read_data(self) -> None:
        http: Any = self.protocol.protocol
        check_protocol = http._check_protocol

        async def look_for_upgrade(request: h11.Request) -> None:
            if b"websocket" in dict(request.headers).get(b"upgrade", b"").lower():
                line = b"%b %b HTTP/%b" % (request.method, request.target, request.http_version)
                lines = [line, *(b"%b: %b" % header for header in request.headers), b""]
                raise _Upgrade(b"\r\n".join([*lines, http.connection.trailing_data[0]]))
            await check_protocol(request)

        http._check_protocol = look_for_upgrade
        try:
            await super()._read_data()
        except _Upgrade as upgrade:
            cast(LeanStream, self.stream).unread(upgrade.args[0])
            self.stream = cast(Any, _TakenBack())
        # Left alone, hypercorn holds a finished connection until its keep-alive time is up.
        await self.context.terminated.set()


class HypercornBridge:
    def __init__(self, app: ASGIFramework) -> None:
        self._app = ASGIWrapper(app)
        self._config = config = Config()
        config.errorlog = logging.getLogger("hypercorn")
        config.include_server_header = False
        config.keep_alive_timeout = _KEEP_ALIVE_S

    async def serve(self, stream: LeanStream) -> bool:
        """True if an upgrade request now waits unread in the stream.

        Cancelling does not stop a send that is under way; closing the stream does.
        """
        connection = _Connection(
            self._app, self._config, WorkerContext(None), {}, cast(Any, stream)
        )
        await connection.run()
        return isinstance(cast(object, connection.stream), _TakenBack)
