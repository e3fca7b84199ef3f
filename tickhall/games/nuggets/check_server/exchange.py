"""Sends for the checker's clients, and waits for what the server says to any of them.

The protocol acknowledges nothing. So the checker waits for what should happen, with patience
enough for a busy machine, and pauses briefly where nothing should.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

import trio

from tickhall.conformance.check import Check
from tickhall.games.nuggets.check_server.client import Client
from tickhall.games.nuggets.check_server.network import Network
from tickhall.games.nuggets.check_server.rules import Spec

PATIENCE_S = 3.0
_SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 0.05, 0.5
_BETWEEN_MESSAGES_S = 0.005  # Servers on public addresses limit a client's rate.
_DATAGRAMS_AT_ONCE = 64


class Exchange:
    check: Check  # That of the scene being played.

    def __init__(self, network: Network, spec: Spec) -> None:
        self.network, self._spec = network, spec
        self.clients: list[Client] = []
        self.is_port_closed = False
        self.last_message = b""
        self.has_heard = False  # Since the last message.
        self._sent_at = float("-inf")
        self._answer_times: deque[float] = deque(maxlen=50)

    def new_client(self, party: str) -> Client:
        self.clients.append(client := Client(party, self.network.open(), self._spec))
        return client

    async def send(self, client: Client, message: str | bytes) -> None:
        await trio.sleep_until(self._sent_at + _BETWEEN_MESSAGES_S)
        self._read()
        self.last_message = message.encode() if isinstance(message, str) else message
        self.check.sent(self.last_message, client.party)
        self._sent_at, self.has_heard = trio.current_time(), False
        try:
            client.socket.send(self.last_message)
        except OSError as error:
            self._port_closed(client, error)

    def send_last(self, client: Client, message: bytes) -> None:
        """For leaving, when the checks are over."""
        with suppress(OSError):
            client.socket.send(message)

    async def wait(self, is_done: Callable[[], object], limit_s: float = PATIENCE_S) -> bool:
        deadline = trio.current_time() + limit_s
        while True:
            self._read()
            if is_done():
                return True
            if self.is_port_closed or trio.current_time() >= deadline:
                return False
            with trio.move_on_at(deadline):
                await self.network.wait_readable()

    async def pause(self, at_least_s: float = _SHORTEST_PAUSE_S) -> None:
        """For long enough that this server would have answered."""
        usual = 3 * max(self._answer_times, default=0)
        await self.wait(bool, min(max(at_least_s, usual), _LONGEST_PAUSE_S))

    def _read(self) -> None:
        for client in self.clients:
            try:
                for _ in range(_DATAGRAMS_AT_ONCE):
                    client.receive(client.socket.recv(65_536), self.check)
                    if not self.has_heard:
                        self._answer_times.append(trio.current_time() - self._sent_at)
                    self.has_heard = True
            except BlockingIOError:
                pass
            except OSError as error:
                self._port_closed(client, error)

    def _port_closed(self, client: Client, error: OSError) -> None:
        self.check.event(f"the network says: {error.strerror}", client.party)
        self.is_port_closed = True
