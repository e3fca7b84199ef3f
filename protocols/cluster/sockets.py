"""Takes a WebSocket to the node that has its game, before its handshake is answered."""

import socket
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from http import HTTPStatus

import trio

from actors.cluster.node_info import Peer
from actors.runtime.kind import Unavailable
from actors.runtime.metrics import Metrics
from protocols.cluster.channel import PeerError
from protocols.cluster.finder import Finder, NotFound
from protocols.cluster.handoff import hand_off
from protocols.cluster.messages import Tunnel
from protocols.cluster.node_port import TUNNEL_BUFFER_BYTES
from protocols.cluster.peers import NotSent, Peers
from protocols.transport.heads import Rejection
from protocols.transport.stream import LeanStream, set_option
from protocols.wires.seating import Ticket

_WHOLE_HANDSHAKE = 1 << 17


class SocketRelay:
    def __init__(
        self, finder: Finder, peers: Peers, leader_paths: Collection[str], metrics: Metrics
    ) -> None:
        """A socket on one of the `leader_paths` that names no game is for the leader's game."""
        self._finder, self._peers, self._leader_paths = finder, peers, leader_paths
        self._relayed = metrics.connections.labels("relay")

    async def divert(
        self, stream: LeanStream, client: str, path: str, query: Mapping[str, str]
    ) -> bool:
        try:
            if (peer := await self._destination(path, Ticket.from_query(query))) is None:
                return False
            unread = await stream.receive_some(_WHOLE_HANDSHAKE)
            is_family = peer.info.family == self._peers.membership.info.family
            if not (is_family and hand_off(peer.info.handoff, stream, client, unread)):
                stream.unread(unread)
                await self._tunnel(stream, client, peer)
        except Unavailable as why:
            raise Rejection(HTTPStatus.SERVICE_UNAVAILABLE, why) from None
        except NotSent:
            raise Rejection(HTTPStatus.SERVICE_UNAVAILABLE, "the game's node is away") from None
        return True

    async def _destination(self, path: str, ticket: Ticket) -> Peer | None:
        if name := ticket.key if ticket.game_id is None else ticket.game_id:
            with suppress(NotFound):
                return await self._finder.owner_of(name)
        if path in self._leader_paths and ticket.game is None:
            return await self._finder.leader()
        return None

    async def _tunnel(self, stream: LeanStream, client: str, peer: Peer) -> None:
        channel = await self._peers.connect(peer)
        stream.before_reading = None  # What follows is play, which waits for no spare time.
        set_option(channel.stream.socket, socket.SOL_SOCKET, "SO_RCVBUF", TUNNEL_BUFFER_BYTES)
        with (
            closing(channel.stream),
            self._relayed.track_inprogress(),
            suppress(PeerError),
            self._peers.while_alive(peer),
        ):
            await channel.send(Tunnel(client))
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_pump, stream, channel.stream, nursery.cancel_scope)
                nursery.start_soon(_pump, channel.stream, stream, nursery.cancel_scope)


async def _pump(source: LeanStream, sink: LeanStream, both_ways: trio.CancelScope) -> None:
    with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
        while data := await source.receive_some():
            await sink.send_all(data)
    both_ways.cancel()
