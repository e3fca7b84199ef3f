"""A simulated Nuggets player's UDP socket, with the simulated network between it and the server."""

import random
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from tickhall.load.network import Count, DatagramLine
from tickhall.load.plan import Conditions

_ENDINGS = (b"GAMEOVER", b"QUIT")


class ClientSocket:
    def __init__(self, conditions: Conditions, seed: int, count: Count) -> None:
        self._is_perfect, chance = conditions.are_perfect, random.Random(f"network {seed}")
        self._inward, self._outward = (DatagramLine(conditions, chance, count) for _ in range(2))
        self.unanswered = 0  # Datagrams that have left since one last came, whatever its fate.

    @property
    def disturbances(self) -> int:
        return self._inward.disturbances + self._outward.disturbances

    async def connect(self, host: str, port: int) -> socket.socket:
        """The caller closes the socket. Raises `OSError`."""
        found = await trio.socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        try:
            self._socket.setblocking(False)
            self._socket.connect(address)
        except OSError:
            self._socket.close()
            raise
        return self._socket

    def send(self, datagram: bytes) -> bool:
        """False if the simulated network loses it."""
        if self._is_perfect:
            self.send_at_once(datagram)
        elif not self._outward.carry(partial(self.send_at_once, datagram)):
            return False
        self.unanswered += 1
        return True

    def send_at_once(self, datagram: bytes) -> None:
        with suppress(OSError):  # The listener hears of a closed port too.
            self._socket.send(datagram)

    async def listen(
        self, on_datagram: Callable[[bytes], None], on_error: Callable[[OSError], None]
    ) -> None:
        """An error overtakes what is still queued, so it goes on listening after one."""
        while True:
            await trio.lowlevel.wait_readable(self._socket)
            try:
                datagram = self._socket.recv(65_536)
            except BlockingIOError:
                continue
            except OSError as error:
                on_error(error)
                continue
            self.unanswered = 0
            if self._is_perfect:
                on_datagram(datagram)
            else:  # An ending is spared, or the player would outstay its game.
                may_lose = not datagram.startswith(_ENDINGS)
                self._inward.carry(partial(on_datagram, datagram), may_lose=may_lose)
