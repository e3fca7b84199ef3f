"""The one TCP port: it accepts connections and sorts game sockets from everything else."""

import re
import socket
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from urllib.parse import parse_qsl

import structlog
import trio

from actors.metrics import Metrics
from actors.supervision import Boundary
from protocols.addresses import host_and_port
from protocols.transport.frames import END_OF_HEAD
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.stream import STUCK_S, LeanStream, set_option
from protocols.transport.websocket import SocketRoutes, bare_reply, serve_websocket

log = structlog.get_logger()

HEAD_WITHIN_S = 10.0
_LONGEST_HEAD = 16 * 1024
_ACCEPTS_A_TURN = 16
_GOODBYES_WITHIN_S = 1.0
# Small, so that a slow reader's backlog builds up where we can replace it with a fresh view.
_SEND_BUFFER_BYTES = 32 * 1024

_REQUEST_LINE = re.compile(rb"GET (/[!->@-~]*)\??([!-~]*) HTTP/1\.1\r?\n")
_UPGRADE = re.compile(rb"\nupgrade:[ \t]*websocket", re.IGNORECASE)


# Given a socket's unread handshake, its peer, route and query: true if it was served elsewhere.
Divert = Callable[[LeanStream, str, str, Mapping[str, str]], Awaitable[bool]]


class Listener:
    def __init__(
        self, sock: socket.socket, http: HypercornBridge, routes: SocketRoutes, metrics: Metrics
    ) -> None:
        self._socket, self._http, self._routes, self._metrics = sock, http, routes, metrics
        self._http_connections = metrics.connections.labels("http")
        self._streams: set[LeanStream] = set()
        self._http_streams: set[LeanStream] = set()
        self._accepting = trio.CancelScope()
        self._stopping = trio.Event()
        self.divert: Divert | None = None

    async def run(self) -> None:
        """Returns soon after `stop`, with every connection closed."""
        async with trio.open_nursery() as nursery:
            try:
                with self._accepting:
                    await self._accept_for_ever(nursery)
                with trio.move_on_after(_GOODBYES_WITHIN_S):
                    while self._streams - self._http_streams:  # noqa: ASYNC110
                        await trio.sleep(0.01)
            finally:
                for stream in list(self._streams):
                    stream.close()
                nursery.cancel_scope.cancel()

    def stop(self) -> None:
        self._accepting.cancel()
        self._stopping.set()

    async def _accept_for_ever(self, nursery: trio.Nursery) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            try:
                for _ in range(_ACCEPTS_A_TURN):
                    self._accept(nursery)
            except (BlockingIOError, ConnectionError):
                continue
            except OSError as error:  # Out of descriptors, most likely. Others will be freed.
                log.warning("cannot accept connections", cause=error.strerror)
                await trio.sleep(0.5)

    def _accept(self, nursery: trio.Nursery) -> None:
        sock, address = self._socket.accept()
        self._streams.add(stream := _tune(sock))
        nursery.start_soon(self._serve, stream, host_and_port(*address[:2]))

    async def serve_relayed(self, stream: LeanStream, peer: str) -> None:
        """Serves a connection that another node has accepted from `peer`, and closes it."""
        self._streams.add(stream)
        await self._serve(stream, peer, relayed=True)

    async def _serve(self, stream: LeanStream, peer: str, relayed: bool = False) -> None:
        with Boundary(self._metrics, "connection"):
            try:
                await self._route(stream, peer, relayed)
            except* (trio.BrokenResourceError, trio.ClosedResourceError):
                pass
            finally:
                stream.close()
                self._streams.discard(stream)
                self._http_streams.discard(stream)

    async def _route(self, stream: LeanStream, peer: str, relayed: bool) -> None:
        head = await _peek_at_head(stream)
        if head and not _UPGRADE.search(head):
            self._http_streams.add(stream)
            with self._http_connections.track_inprogress():
                upgrades = await self._http.serve(stream)
            self._http_streams.discard(stream)
            head = await _peek_at_head(stream) if upgrades else b""
        if not head:
            return
        if not (line := _REQUEST_LINE.match(head)):
            await stream.send_all(bare_reply(HTTPStatus.BAD_REQUEST))
            return
        path, query = line[1].decode(), dict(parse_qsl(line[2].decode(), keep_blank_values=True))
        if path not in self._routes:  # A route that ends in a slash is followed by a game's id.
            folder, _, query["game"] = path.rpartition("/")
            path = folder and f"{folder}/"
        if (handler := self._routes.get(path)) is None:
            await stream.send_all(bare_reply(HTTPStatus.NOT_FOUND))
        elif relayed or not (self.divert and await self.divert(stream, peer, path, query)):
            await serve_websocket(stream, peer, handler, query, self._stopping)


def _tune(sock: socket.socket) -> LeanStream:
    set_option(sock, socket.SOL_SOCKET, "SO_SNDBUF", _SEND_BUFFER_BYTES)
    set_option(sock, socket.SOL_SOCKET, "SO_KEEPALIVE", 1)
    set_option(sock, socket.IPPROTO_TCP, "TCP_KEEPIDLE", 60)
    set_option(sock, socket.IPPROTO_TCP, "TCP_USER_TIMEOUT", int(3 * STUCK_S * 1000))
    return LeanStream(sock)


async def _peek_at_head(stream: LeanStream) -> bytes:
    """The request's head, left unread; just its first byte where that is enough for hypercorn.

    Empty if the peer leaves or takes too long.
    """
    head = b""
    with trio.move_on_after(HEAD_WITHIN_S):
        while data := await stream.receive_some():
            head += data
            end = END_OF_HEAD.search(head)
            if end or len(head) > _LONGEST_HEAD or not head.startswith(b"GET "[: len(head)]):
                stream.unread(head)
                return head[: end.end() if end else 1]
    return b""
