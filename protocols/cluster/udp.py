"""Makes a well-known UDP port one game on every node.

The leader plays it. The others pass their clients' datagrams there, each marked with the
address that it came in at, and replies leave from the address that the client last wrote to.
"""

from collections import deque
from contextlib import suppress

import trio
from prometheus_client import Counter

from actors.cluster.node_info import Peer
from actors.runtime.channels import Wakeup
from protocols.cluster.channel import PeerError
from protocols.cluster.messages import DatagramBatch
from protocols.cluster.peers import Peers
from protocols.transport.datagrams import Address, Datagram, DatagramSocket, Route

_ENTRY = -1  # In place of a control message's level, so that a seat's stored route keeps it.
_WAITING = 1024  # For the game, or for one node. When full, new datagrams are dropped.
_REMEMBERED = 4096  # Clients' latest routes. One that is forgotten has the route that it joined by.
_A_TURN = 32
_MOST_NODES = 65_536


class DatagramRelay:
    """Carries datagrams to other nodes, as many at a time as have gathered."""

    def __init__(self, peers: Peers, dropped: Counter) -> None:
        self._peers, self.membership = peers, peers.membership
        self.dropped = dropped
        self._batches: dict[str, DatagramBatch] = {}  # By node, for as long as a task serves it.
        # A node is in it once at most, so it is never full.
        self._start, self._to_start = trio.open_memory_channel[Peer](_MOST_NODES)

    def batch_for(self, peer: Peer | None) -> DatagramBatch:
        """With no node or no room, a batch that goes nowhere."""
        if peer is not None:
            if (batch := self._batches.get(peer.id)) is None:
                batch = self._batches[peer.id] = DatagramBatch()
                self._start.send_nowait(peer)
            if len(batch.from_clients) + len(batch.to_clients) < _WAITING:
                return batch
        self.dropped.inc()
        return DatagramBatch()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            async for peer in self._to_start:
                nursery.start_soon(self._carry, peer)

    async def _carry(self, peer: Peer) -> None:
        while (batch := self._batches.pop(peer.id)).from_clients or batch.to_clients:
            self._batches[peer.id] = DatagramBatch()
            try:
                await self._peers.ask(peer, batch, None)
            except PeerError:
                self.dropped.inc(len(batch.from_clients) + len(batch.to_clients))


class SharedPort:
    """Stands in for the port's socket."""

    def __init__(self, label: str, sock: DatagramSocket, relay: DatagramRelay) -> None:
        self._label, self._socket, self._datagrams = label, sock, relay
        self._membership, self._udp_address = (
            relay.membership,
            relay.membership.info.udp_address.encode(),
        )
        self.host, self.port = sock.host, sock.port
        self._waiting: deque[Datagram] = deque()
        self._arrival = Wakeup()
        self._routes: dict[Address, Route] = {}

    async def run(self) -> None:
        membership = self._membership
        while True:
            await membership.until(self._is_ours_to_read)
            for data, address, route in await self._socket.receive_batch(_A_TURN):
                datagram = data, address, [(_ENTRY, 0, self._udp_address), *(route or ())]
                if membership.is_leader:
                    self.deliver(datagram)
                else:
                    leader = membership.peers.get(membership.cluster.leader)
                    self._datagrams.batch_for(leader).from_clients.append((self._label, datagram))

    def _is_ours_to_read(self) -> bool:
        """Not while there is no leader, nor if it is a worker that shares the socket."""
        if self._membership.is_leader:
            return True
        self._waiting.clear()
        leader = self._membership.peers.get(self._membership.cluster.leader)
        return leader is not None and leader.info.udp_address.encode() != self._udp_address

    def deliver(self, datagram: Datagram) -> None:
        if len(self._waiting) >= _WAITING or not self._membership.is_leader:
            self._datagrams.dropped.inc()
            return
        self._routes[datagram[1]] = datagram[2]
        if len(self._routes) > _REMEMBERED:
            del self._routes[next(iter(self._routes))]
        self.unread(datagram)

    def send_out(self, datagram: Datagram) -> None:
        """From our own socket, for the leader."""
        with suppress(OSError):
            self._socket.send_nowait(*datagram)

    async def receive_batch(self, most: int) -> list[Datagram]:
        if self._waiting:
            self._arrival.set()
        await self._arrival.wait()
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def unread(self, datagram: Datagram) -> None:
        self._waiting.append(datagram)
        self._arrival.set()

    def send_nowait(self, data: bytes, address: Address, route: Route) -> None:
        (_, _, udp_address), *rest = self._routes.get(address, route) or [
            (_ENTRY, 0, self._udp_address)
        ]
        if udp_address == self._udp_address:
            self._socket.send_nowait(data, address, rest)
        else:
            everyone = self._membership.peers.values()
            there = [peer for peer in everyone if peer.info.udp_address.encode() == udp_address]
            batch = self._datagrams.batch_for(there[0] if there else None)
            batch.to_clients.append((self._label, (data, address, rest)))

    async def wait_writable(self) -> None:
        await self._socket.wait_writable()

    def close(self) -> None:
        """The socket outlives every game."""
