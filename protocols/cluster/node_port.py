"""The port at which other nodes call this one."""

import socket
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

import structlog
import trio

from actors.runtime.metrics import Metrics
from actors.runtime.supervision import Boundary
from protocols.cluster.channel import GREETING_WITHIN_S, Channel, PeerError
from protocols.cluster.messages import Request, Tunnel
from protocols.cluster.peers import Peers
from protocols.transport.stream import LeanStream, set_option

log = structlog.get_logger()

ServeClient = Callable[[LeanStream, str], Awaitable[None]]  # With the client's address.
Answer = Callable[[Request], Awaitable[object]]
# Small, so that a slow client's backlog builds up where it can be replaced with a fresh view.
TUNNEL_BUFFER_BYTES = 32 * 1024


class NodePort:
    def __init__(
        self, peers: Peers, answer: Answer, serve_client: ServeClient, metrics: Metrics
    ) -> None:
        self._peers, self._answer, self._serve_client = peers, answer, serve_client
        self._metrics = metrics

    async def run(self, listening: socket.socket) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                await trio.lowlevel.wait_readable(listening)
                try:
                    sock, (host, *_) = listening.accept()
                    nursery.start_soon(self._serve, Channel(LeanStream(sock)), host)
                except (BlockingIOError, ConnectionError):
                    continue
                except OSError:  # Out of descriptors, most likely. Others will be freed.
                    await trio.sleep(0.1)

    async def _serve(self, channel: Channel, host: str) -> None:
        set_option(channel.stream.socket, socket.SOL_SOCKET, "SO_KEEPALIVE", 1)
        with Boundary(self._metrics, "node"), closing(channel.stream), suppress(PeerError):
            if not await self._greet(channel, host):
                return
            while not isinstance(request := await channel.receive(Request | Tunnel), Tunnel):
                await channel.send(await self._answer(request))
            set_option(channel.stream.socket, socket.SOL_SOCKET, "SO_SNDBUF", TUNNEL_BUFFER_BYTES)
            await self._serve_client(channel.stream, request.client)

    async def _greet(self, channel: Channel, host: str) -> bool:
        with trio.move_on_after(GREETING_WITHIN_S):
            try:
                await channel.greet(self._peers.membership.id, self._peers.secret, dialled=None)
            except PeerError as error:
                log.warning("a caller on the node port was refused", caller=host, cause=str(error))
                return False
            return True
        return False
