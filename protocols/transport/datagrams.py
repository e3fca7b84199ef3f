"""UDP sockets that never wait, and that answer from the address that was written to."""

import errno
import socket
import sys
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Any, Protocol, Self

import msgspec
from trio import lowlevel

from actors.runtime.kind import Unavailable
from protocols.transport.addresses import WILDCARDS
from protocols.transport.binding import CannotListen, bind
from protocols.transport.stream import set_option

Address = tuple[Any, ...]
Route = list[tuple[int, int, bytes]] | None  # What makes a reply leave from the right address.
Datagram = tuple[bytes, Address, Route]

_LONGEST_REQUEST = 2048
_BUFFER_BYTES = 1 << 20
# Finding a socket empty costs as much as a datagram. So while they come singly, we seldom look.
_LOOK_FOR_MORE_EVERY = 4
# Python names this option from 3.12 on.
_IP_PKTINFO: int = getattr(socket, "IP_PKTINFO", 26 if sys.platform == "darwin" else 8)
_STALE_ROUTE = {errno.ENODEV, errno.ENXIO, errno.EINVAL, errno.ENETUNREACH, errno.EADDRNOTAVAIL}


def write_sender(datagram: Datagram) -> str:
    """As text that outlives the process."""
    return msgspec.json.encode(datagram[1:]).decode()


def read_sender(text: str) -> Datagram:
    address, route = msgspec.json.decode(text, type=tuple[Address, Route])
    return b"", address, route and _by_any_interface(route)


def _by_any_interface(route: list[tuple[int, int, bytes]]) -> Route:
    """Keeps the source address, and clears the interface's index, which a restart may change."""
    cleared = []
    for level, kind, data in route:
        if level == socket.IPPROTO_IP:
            data = bytes(4) + data[4:]
        elif level == socket.IPPROTO_IPV6:
            data = data[:16] + bytes(4)
        cleared.append((level, kind, data))
    return cleared


class Datagrams(Protocol):
    """What a game's port needs of a `DatagramSocket`, or of something that stands in for one."""

    @property
    def port(self) -> int: ...

    async def receive_batch(self, most: int) -> list[Datagram]: ...

    def unread(self, datagram: Datagram) -> None: ...

    def send_nowait(self, data: bytes, address: Address, route: Route) -> None: ...

    async def wait_writable(self) -> None: ...


class DatagramSocket:
    def __init__(self, host: str, port: int) -> None:
        self._adopt(bind(host, port, socket.SOCK_DGRAM))

    @classmethod
    def around(cls, sock: socket.socket) -> Self:
        """Takes over a socket that is already bound."""
        self = cls.__new__(cls)
        self._adopt(sock)
        return self

    def _adopt(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        self._socket = sock
        self.host, self.port = sock.getsockname()[:2]
        self._unread: deque[Datagram] = deque()
        self._reads_alone = -1
        self._has_many_addresses = self.host in WILDCARDS
        set_option(sock, socket.SOL_SOCKET, "SO_RCVBUF", _BUFFER_BYTES)
        set_option(sock, socket.SOL_SOCKET, "SO_SNDBUF", _BUFFER_BYTES)
        if self._has_many_addresses and sock.family == socket.AF_INET:
            sock.setsockopt(socket.IPPROTO_IP, _IP_PKTINFO, 1)
        elif self._has_many_addresses:
            set_option(sock, socket.IPPROTO_IPV6, "IPV6_RECVPKTINFO", 1)

    async def receive_batch(self, most: int) -> list[Datagram]:
        """Waits for a datagram, then takes up to `most` with no further turn of the scheduler."""
        if self._unread:
            await lowlevel.checkpoint()
            return [self._unread.popleft() for _ in range(min(most, len(self._unread)))]
        await lowlevel.wait_readable(self._socket.fileno())
        batch: list[Datagram] = []
        self._reads_alone = (self._reads_alone + 1) % _LOOK_FOR_MORE_EVERY
        if self._reads_alone:
            most = 1
        try:
            while len(batch) < most:
                if self._has_many_addresses:
                    data, route, _, sender = self._socket.recvmsg(_LONGEST_REQUEST, 64)
                    batch.append((data, sender, route))
                else:
                    batch.append((*self._socket.recvfrom(_LONGEST_REQUEST), None))
        except (BlockingIOError, ConnectionError):
            pass
        if len(batch) > 1:
            self._reads_alone = -1
        return batch

    def unread(self, datagram: Datagram) -> None:
        """Leaves a datagram for the socket's next reader."""
        self._unread.append(datagram)

    def send_nowait(self, data: bytes, address: Address, route: Route) -> None:
        """Raises `BlockingIOError` if the buffer is full, and `OSError` if it cannot be sent."""
        if route and self._has_many_addresses:
            send = self._send_by
            if send(route, data, address) or send(_by_any_interface(route), data, address):
                return
        self._socket.sendto(data, address)

    def _send_by(self, route: Route, data: bytes, address: Address) -> bool:
        """False if the machine no longer has the route's interface or address."""
        try:
            self._socket.sendmsg([data], route or (), 0, address)
        except OSError as error:
            if error.errno in _STALE_ROUTE:
                return False
            raise
        return True

    async def wait_writable(self) -> None:
        await lowlevel.wait_writable(self._socket.fileno())

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()


class PortRange:
    """Hands out ports in turn, so that a stray datagram seldom meets a later game."""

    def __init__(
        self, host: str, ports: range, start: int = 0, keeps_to_range: bool = False
    ) -> None:
        """`start` is the index of the first port to hand out."""
        self._keeps_to_range = keeps_to_range  # Even for a recovered game that had another port.
        self._host, self._ports = host, ports
        self._next = start
        self._in_use: set[int] = set()

    def open(self, wanted: int | None = None) -> DatagramSocket:
        """If the `wanted` port is taken, one from the far end, which no other game will want."""
        for port in self._in_turn() if wanted is None else chain([wanted], reversed(self._ports)):
            if port in self._in_use or (self._keeps_to_range and port not in self._ports):
                continue
            try:
                sock = DatagramSocket(self._host, port)
            except CannotListen as error:
                if error.errno == errno.EADDRINUSE:
                    continue
                raise Unavailable(error.strerror) from None
            self._in_use.add(port)
            return sock
        raise Unavailable(f"no UDP port is free in {self._ports[0]}-{self._ports[-1]}")

    def _in_turn(self) -> Iterator[int]:
        for _ in self._ports:
            self._next += 1
            yield self._ports[(self._next - 1) % len(self._ports)]

    def close(self, sock: DatagramSocket) -> None:
        self._in_use.discard(sock.port)
        sock.close()
