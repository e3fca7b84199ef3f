"""Makes a well-known Nuggets port one game on every node.

The node on duty plays it. The others pass their clients' datagrams there, each marked with the
*door* that it came in by, and replies leave by the door that the client last wrote to.
"""

from collections import deque
from contextlib import suppress

import trio

from actors.cluster.card import Peer
from actors.mailbox import Mailbox
from actors.metrics import Metrics
from protocols.cluster.channel import PeerError
from protocols.cluster.messages import Bag
from protocols.cluster.peers import Peers
from protocols.transport.datagrams import Address, Datagram, DatagramSocket, Route

_DOOR = -1  # In place of a control message's level, so that a seat's stored route keeps its door.
_WAITING = 1024  # For the game, or for one node. When full, new datagrams are dropped.
_REMEMBERED = 4096  # Clients' latest doors. One that is forgotten has the door that it joined by.
_A_TURN = 32


class Courier:
    """Carries datagrams to other nodes, as many at a time as have gathered."""

    def __init__(self, peers: Peers, metrics: Metrics) -> None:
        self._peers, self.membership = peers, peers.membership
        self.dropped = metrics.dropped.labels("nuggets", "relay")
        self._bags: dict[str, Bag] = {}  # By node, for as long as a task serves it.
        self._new: Mailbox[Peer] = Mailbox(0)

    def bag_for(self, peer: Peer | None) -> Bag:
        """With no node or no room, a bag that goes nowhere."""
        if peer is not None:
            if (bag := self._bags.get(peer.id)) is None:
                bag = self._bags[peer.id] = Bag()
                self._new.force(peer)
            if len(bag.from_clients) + len(bag.to_clients) < _WAITING:
                return bag
        self.dropped.inc()
        return Bag()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                for peer in await self._new.take():
                    nursery.start_soon(self._carry, peer)

    async def _carry(self, peer: Peer) -> None:
        while (bag := self._bags.pop(peer.id)).from_clients or bag.to_clients:
            self._bags[peer.id] = Bag()
            try:
                await self._peers.ask(peer, bag, None)
            except PeerError:
                self.dropped.inc(len(bag.from_clients) + len(bag.to_clients))


class SharedPort:
    """Stands in for the port's socket."""

    def __init__(self, label: str, sock: DatagramSocket, courier: Courier) -> None:
        self._label, self._socket, self._courier = label, sock, courier
        self._membership, self._door = courier.membership, courier.membership.card.door.encode()
        self.host, self.port = sock.host, sock.port
        self._waiting: deque[Datagram] = deque()
        self._bell: Mailbox[None] = Mailbox(0)
        self._routes: dict[Address, Route] = {}

    async def run(self) -> None:
        membership = self._membership
        while True:
            await membership.until(self._is_ours_to_read)
            for data, address, route in await self._socket.receive_batch(_A_TURN):
                datagram = data, address, [(_DOOR, 0, self._door), *(route or ())]
                if membership.on_duty:
                    self.deliver(datagram)
                else:
                    on_duty = membership.peers.get(membership.census.on_duty)
                    self._courier.bag_for(on_duty).from_clients.append((self._label, datagram))

    def _is_ours_to_read(self) -> bool:
        """Not while nobody is on duty, nor if a worker that shares the socket is."""
        if self._membership.on_duty:
            return True
        self._waiting.clear()
        on_duty = self._membership.peers.get(self._membership.census.on_duty)
        return on_duty is not None and on_duty.card.door.encode() != self._door

    def deliver(self, datagram: Datagram) -> None:
        if len(self._waiting) >= _WAITING or not self._membership.on_duty:
            self._courier.dropped.inc()
            return
        self._routes[datagram[1]] = datagram[2]
        if len(self._routes) > _REMEMBERED:
            del self._routes[next(iter(self._routes))]
        self.unread(datagram)

    def send_out(self, datagram: Datagram) -> None:
        """By our own door, for the node on duty."""
        with suppress(OSError):
            self._socket.send_nowait(*datagram)

    async def receive_batch(self, most: int) -> list[Datagram]:
        if self._waiting:
            self._bell.wake()
        await self._bell.take()
        return [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]

    def unread(self, datagram: Datagram) -> None:
        self._waiting.append(datagram)
        self._bell.wake()

    def send_nowait(self, data: bytes, address: Address, route: Route) -> None:
        (_, _, door), *rest = self._routes.get(address, route) or [(_DOOR, 0, self._door)]
        if door == self._door:
            self._socket.send_nowait(data, address, rest)
        else:
            everyone = self._membership.peers.values()
            there = [peer for peer in everyone if peer.card.door.encode() == door]
            bag = self._courier.bag_for(there[0] if there else None)
            bag.to_clients.append((self._label, (data, address, rest)))

    async def wait_writable(self) -> None:
        await self._socket.wait_writable()

    def close(self) -> None:
        """The socket outlives every game."""
