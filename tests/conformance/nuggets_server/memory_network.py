"""Carries datagrams between the checker and a `Student`, for tests on the mock clock."""

import errno
import os
from collections import deque

import trio

from tests.conformance.nuggets_server.student import Exit


class MemoryNetwork:
    def __init__(self, server, delay_s=0.0):
        """The server takes `delay_s` over each datagram that it sends."""
        self.server, self.delay_s, self.sockets, self.busy_until = server, delay_s, [None], 0

    def open(self):
        self.sockets.append(socket := MemorySocket(self, len(self.sockets)))
        return socket

    def try_next_address(self):
        pass

    async def wait_readable(self):
        times = [socket.waiting[0][0] for socket in self.sockets[1:] if socket.waiting]
        await trio.sleep_until(min(times, default=float("inf")))


class MemorySocket:
    def __init__(self, network, address):
        self.network, self.address, self.waiting = network, address, deque()

    def send(self, data):
        network = self.network
        try:
            answers = network.server.handle(self.address, data)
        except Exit:
            answers = [(self.address, None)]
        for address, answer in answers:
            network.busy_until = max(network.busy_until, trio.current_time()) + network.delay_s
            if address is not None:
                network.sockets[address].waiting.append((network.busy_until, answer))

    def recv(self, _):
        if not self.waiting or self.waiting[0][0] > trio.current_time():
            raise BlockingIOError
        if (data := self.waiting.popleft()[1]) is None:
            raise OSError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))
        return data
