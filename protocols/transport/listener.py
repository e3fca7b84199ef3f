"""The one TCP port: it accepts connections and sorts game sockets from everything else."""

import socket
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus

import structlog
import trio

from actors.runtime.metronome import Metronome
from actors.runtime.stalls import name_this_task
from actors.runtime.supervision import Boundary
from actors.storage.formats import Identity
from protocols.limits.gate import EXEMPT, OverLimit
from protocols.transport.addresses import host_and_port
from protocols.transport.descriptors import (
    FOR_HTTP,
    FOR_PLAY,
    SHORTAGE,
    leaves_too_few,
    too_few_left,
)
from protocols.transport.frames import close_frame
from protocols.transport.heads import Head, Rejection, peek_at_head
from protocols.transport.hypercorn_bridge import HypercornBridge
from protocols.transport.moving import head_of_open_socket
from protocols.transport.refusals import NO_SUCH_SOCKET
from protocols.transport.served import OpenSockets, ServedSocket, SocketRoutes
from protocols.transport.stream import STUCK_S, LeanStream, set_option

log = structlog.get_logger()

_ACCEPTS_A_TURN = 16
_TRY_AGAIN_LATER = 1013
_GOODBYES_WITHIN_S = 1.0
# Small, so that a slow reader's backlog builds up where we can replace it with a fresh view.
_SOCKET_BUFFER_BYTES = 32 * 1024
# Room for several of loopback's 64 KiB segments, or each would wait 40 ms for a delayed ACK.
_HTTP_BUFFER_BYTES = 128 * 1024

# Given a socket's unread handshake, its peer, route and query: true if it was served elsewhere.
Divert = Callable[[LeanStream, str, str, Mapping[str, str]], Awaitable[bool]]
# Given a socket's bearer token and query: its player, if it has one. It may raise `Rejection`.
Identify = Callable[[str | None, Mapping[str, str]], Awaitable[Identity | None]]


class Listener:
    def __init__(
        self,
        sock: socket.socket,
        http: HypercornBridge,
        routes: SocketRoutes,
        metronome: Metronome,
        take_a_turn: Callable[[], Awaitable[None]] = trio.lowlevel.checkpoint,
    ) -> None:
        """Accepting, and reading anything but play, wait for `take_a_turn`."""
        self._take_a_turn, metrics = take_a_turn, metronome.metrics
        self._socket, self._http, self._routes, self._metrics = sock, http, routes, metrics
        self._gate = http.gate
        self._http_connections = metrics.connections.labels("http")
        self._streams: set[LeanStream] = set()
        self._http_streams: set[LeanStream] = set()
        self._accepting = trio.CancelScope()
        self._sockets = OpenSockets(http.gate, metronome, take_a_turn)
        self.divert: Divert | None = None
        self.identify: Identify | None = None

    async def run(self) -> None:
        """Returns soon after `stop`, with every connection closed."""
        async with trio.open_nursery() as nursery:
            try:
                with self._accepting:
                    await self._accept_for_ever(nursery)
                await self._sockets.stopping.wait()
                with trio.move_on_after(_GOODBYES_WITHIN_S):
                    while self._streams - self._http_streams:  # noqa: ASYNC110
                        await trio.sleep(0.01)
            finally:
                for stream in list(self._streams):
                    stream.close()
                nursery.cancel_scope.cancel()

    def open_sockets(self) -> Collection[ServedSocket]:
        return self._sockets.sockets.values()

    def stop_accepting(self) -> None:
        """Those that it has, and relayed ones, are served until `stop`."""
        self._accepting.cancel()

    def stop(self) -> None:
        self.stop_accepting()
        self._sockets.stop()

    async def _accept_for_ever(self, nursery: trio.Nursery) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            await self._take_a_turn()
            try:
                for _ in range(_ACCEPTS_A_TURN):
                    self._accept(nursery)
            except (BlockingIOError, ConnectionError):
                continue
            except OSError as error:  # Out of descriptors, most likely. Others will be freed.
                log.warning("cannot accept connections", cause=error.strerror)
                self._gate.count("descriptors")
                await trio.sleep(0.1)

    def _accept(self, nursery: trio.Nursery) -> None:
        sock, address = self._socket.accept()
        self._streams.add(stream := _tune(sock))
        nursery.start_soon(self._serve, stream, host_and_port(*address[:2]))

    async def serve_relayed(self, stream: LeanStream, peer: str) -> None:
        """Serves a connection that another node has accepted from `peer`, and closes it."""
        self._streams.add(stream)
        await self._serve(stream, peer, relayed=True)

    async def _serve(self, stream: LeanStream, peer: str, relayed: bool = False) -> None:
        stream.before_reading = self._take_a_turn
        with Boundary(self._metrics, "connection"):
            try:
                await self._serve_or_reject(stream, peer, relayed)
            except* (trio.BrokenResourceError, trio.ClosedResourceError):
                pass
            finally:
                stream.close()
                self._streams.discard(stream)
                self._http_streams.discard(stream)

    async def _serve_or_reject(self, stream: LeanStream, peer: str, relayed: bool) -> None:
        gate = self._gate
        quota = EXEMPT if peer in gate.proxies else gate.quota(peer)
        try:
            if leaves_too_few(stream.socket.fileno(), FOR_HTTP):
                raise self._shortage()
            with _within_limits():
                quota.connect()
        except Rejection as rejection:  # It has no claim to a descriptor, even to part politely.
            stream.receive_nowait()
            await stream.send_all(rejection.reply())
            return
        head = None
        try:
            if head := await self._serve_http(stream):
                await self._upgrade(stream, peer, head, relayed)
        except Rejection as rejection:
            is_open = relayed and head is not None and head.is_already_open
            await stream.part(_close_for(rejection) if is_open else rejection.reply())
        finally:
            quota.disconnect()

    async def _serve_http(self, stream: LeanStream) -> Head | None:
        """Returns the head of an upgrade, if one comes."""
        head = await peek_at_head(stream, self._gate)
        if head is None or head.is_upgrade:
            return head
        self._http_streams.add(stream)
        with self._http_connections.track_inprogress():
            is_taken_back = await self._http.serve(stream)
        self._http_streams.discard(stream)
        return await peek_at_head(stream, self._gate) if is_taken_back else None

    async def _upgrade(self, stream: LeanStream, peer: str, head: Head, relayed: bool) -> None:
        gate, (path, query) = self._gate, head.path_and_query()
        if path not in self._routes:  # A route that ends in a slash is followed by a game's id.
            folder, _, query["game"] = path.rpartition("/")
            path = folder and f"{folder}/"
        if (handler := self._routes.get(path)) is None:
            raise Rejection(HTTPStatus.NOT_FOUND, NO_SUCH_SOCKET)
        name_this_task(f"a socket on {path}")
        if not relayed:  # Else the node that accepted the client has done it.
            set_option(stream.socket, socket.SOL_SOCKET, "SO_SNDBUF", _SOCKET_BUFFER_BYTES)
        if leaves_too_few(stream.socket.fileno(), FOR_PLAY) and too_few_left(FOR_PLAY):
            raise self._shortage()
        quota = gate.quota(client := gate.client(peer, head.forwarded_for))
        if ban := gate.bans.of_address(client):
            raise Rejection(HTTPStatus.FORBIDDEN, ban.notice)
        uncounted = quota if peer in gate.proxies else EXEMPT
        with _within_limits():
            quota.request()
            uncounted.connect()
        try:
            if not relayed and self.divert and await self.divert(stream, peer, path, query):
                return
            player = await self.identify(head.bearer, query) if self.identify else None
            served: ServedSocket | None
            if relayed and head.is_already_open:
                await stream.receive_some(head.size)
                served = self._sockets.take_open(stream, client, quota)
            else:
                served = await self._sockets.open(stream, client, quota)
            if served is not None:
                served.player = player
                served.echoes_empty = query.get("echo") == "1"
                await handler(served, query)
                await served.finish()
        finally:
            uncounted.disconnect()

    async def move(
        self, served: ServedSocket, path: str, query: Mapping[str, str], first: bytes | None
    ) -> None:
        """Serves an open socket as if it had just come with this query, and then said `first`."""
        if (stream := served.release(first)) is None:
            return
        stream.unread(head := head_of_open_socket(path, query))
        try:
            if self.divert and await self.divert(stream, served.peer, path, query):
                return
        except Rejection as rejection:
            await stream.part(_close_for(rejection))
            return
        await stream.receive_some(len(head))
        again = self._sockets.take_open(stream, served.peer, served.quota)
        again.player = served.player
        await self._routes[path](again, query)
        await again.finish()

    def _shortage(self) -> Rejection:
        self._gate.count("descriptors")
        return Rejection(HTTPStatus.SERVICE_UNAVAILABLE, SHORTAGE)


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except OverLimit as why:
        raise Rejection(HTTPStatus.TOO_MANY_REQUESTS, why) from None


def _close_for(rejection: Rejection) -> bytes:
    return close_frame(_TRY_AGAIN_LATER, str(rejection))


def _tune(sock: socket.socket) -> LeanStream:
    set_option(sock, socket.SOL_SOCKET, "SO_SNDBUF", _HTTP_BUFFER_BYTES)
    set_option(sock, socket.SOL_SOCKET, "SO_KEEPALIVE", 1)
    set_option(sock, socket.IPPROTO_TCP, "TCP_KEEPIDLE", 60)
    set_option(sock, socket.IPPROTO_TCP, "TCP_USER_TIMEOUT", int(3 * STUCK_S * 1000))
    return LeanStream(sock)
