"""Hands single connections to hypercorn. Its own `serve` lets one bad request end the server.

A connection that asks for a WebSocket, as a proxy may on a kept one, is taken back. So every game
socket gets the same pings, limits and goodbye. So is one whose head is too long. HTTP/2 is not
spoken, since it would carry any number of requests past the limit on connections.

All use of hypercorn's private classes is in this file, which is why its version is pinned.
"""

import logging
import math
from http import HTTPStatus
from typing import Any, cast

import h11
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.events import Event, Updated
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ASGIFramework

from protocols.limits.gate import Gate
from protocols.transport.stream import LeanStream


class _TakeBack(Exception):
    """It holds all that hypercorn has read of the request."""


class _TakenBack:
    """Stands in for the stream while hypercorn tidies up."""

    async def aclose(self) -> None:
        pass


class _Parser(h11.Connection):
    """It skips empty lines before a request, which some clients send after a body."""

    def __init__(self, header_bytes: int) -> None:
        super().__init__(h11.SERVER, header_bytes)
        self._header_bytes = header_bytes

    def next_event(self) -> h11.Event | type[h11.NEED_DATA] | type[h11.PAUSED]:
        if self.their_state is h11.IDLE:
            unread, _ = self.trailing_data
            if unread.startswith((b"\r", b"\n")):
                # Between two requests it holds nothing but its buffer, which has no public setter.
                super().__init__(h11.SERVER, self._header_bytes)
                if request := unread.lstrip(b"\r\n"):
                    self.receive_data(request)
        return super().next_event()


class _Connection(TCPServer):
    gate: Gate
    reading: trio.CancelScope

    async def _idle_timeout(self) -> None:
        """hypercorn restarts this in a task that Quart is cancelling, so we keep the time."""

    async def protocol_send(self, event: Event) -> None:
        if isinstance(event, Updated):
            self.reading.relative_deadline = (
                self.gate.limits.http_idle_s if event.idle else math.inf
            )
        else:
            await super().protocol_send(event)

    async def _read_data(self) -> None:
        http: Any = self.protocol.protocol
        http.connection = _Parser(self.gate.limits.header_bytes)
        send_error = http._send_error_response

        async def look_at_head(request: h11.Request) -> None:
            line = b"%b %b HTTP/%b" % (request.method, request.target, request.http_version)
            head = b"\r\n".join([line, *(b"%b:%b" % header for header in request.headers), b"\r\n"])
            upgrades = b"websocket" in dict(request.headers).get(b"upgrade", b"").lower()
            if upgrades or len(head) > self.gate.limits.header_bytes:
                raise _TakeBack(head + http.connection.trailing_data[0])

        async def look_at_error(status: int) -> None:
            if status == HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE:
                self.gate.count("header_bytes")
            await send_error(status)

        http._check_protocol, http._send_error_response = look_at_head, look_at_error
        try:
            with trio.move_on_after(self.gate.limits.http_idle_s) as self.reading:
                await super()._read_data()
        except _TakeBack as request:
            cast(LeanStream, self.stream).unread(request.args[0])
            self.stream = cast(Any, _TakenBack())
        if self.reading.cancelled_caught:
            self.gate.count("http_idle_s")


class HypercornBridge:
    def __init__(self, app: ASGIFramework, gate: Gate | None = None) -> None:
        self.gate = Gate() if gate is None else gate
        self._app = ASGIWrapper(app)
        self._config = config = Config()
        config.errorlog = logging.getLogger("hypercorn")
        config.include_server_header = False

    async def serve(self, stream: LeanStream) -> bool:
        """True if it was taken back, and a request now waits unread in the stream.

        Cancelling does not stop a send that is under way; closing the stream does.
        """
        self._config.h11_max_incomplete_size = self.gate.limits.header_bytes
        connection = _Connection(
            self._app, self._config, WorkerContext(None), {}, cast(Any, stream)
        )
        connection.gate = self.gate
        await connection.run()
        return isinstance(cast(object, connection.stream), _TakenBack)
