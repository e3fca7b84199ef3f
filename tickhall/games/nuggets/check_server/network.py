"""The checker's UDP sockets, one for each client that it pretends to be."""

import socket
from contextlib import suppress
from typing import Any, Protocol

import trio

_RECEIVE_BUFFER = 1 << 20  # A run may be answered with a display for each of its steps.


class Socket(Protocol):
    """Both methods raise `OSError` once the network says that nothing listens."""

    def send(self, data: bytes, /) -> int: ...

    def recv(self, most: int, /) -> bytes:
        """Raises `BlockingIOError` when no datagram waits."""


class Network(Protocol):
    def open(self) -> Socket: ...

    def try_next_address(self) -> None:
        """For a host name with several, of which the server may listen on only one."""

    async def wait_readable(self) -> None:
        """Returns when any of the sockets is."""


class UdpNetwork:
    def __init__(self, host: str, port: int) -> None:
        """Raises `OSError` or `UnicodeError` for a host that cannot be looked up."""
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        self._addresses: list[tuple[int, Any]] = sorted((one[0], one[4]) for one in found)
        self._sockets: list[socket.socket] = []

    def open(self) -> socket.socket:
        family, address = self._addresses[0]
        sock = socket.socket(family, socket.SOCK_DGRAM)
        self._sockets.append(sock)  # Kept open, so that no later client gets the same port.
        sock.setblocking(False)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BUFFER)
        with suppress(OSError):  # With no route, sending says so too.
            sock.connect(address)
        return sock

    def try_next_address(self) -> None:
        self._addresses.append(self._addresses.pop(0))

    async def wait_readable(self) -> None:
        async def watch(sock: socket.socket) -> None:
            await trio.lowlevel.wait_readable(sock)
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            for sock in self._sockets:
                nursery.start_soon(watch, sock)

    def close(self) -> None:
        for sock in self._sockets:
            sock.close()
