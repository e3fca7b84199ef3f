"""Wires the console into a server."""

from collections.abc import Awaitable, Callable
from functools import partial

from actors.runtime.lobby import Lobby
from protocols.console.overview import measure
from protocols.console.routes import console_routes
from protocols.console.watching import Watching
from protocols.transport.addresses import Addresses
from protocols.wires.options import WireOptions
from tickhall.server.directions import directions


class Console:
    def __init__(
        self,
        lobby: Lobby,
        addresses: Addresses,
        options: WireOptions,
        udp_ports: tuple[int, int],
        ask_all: Callable[[], Awaitable[list[bytes]]],
    ) -> None:
        """`ask_all` gathers the `overview` of every process of the service, this one included."""
        self._lobby = lobby
        in_words = partial(directions, *udp_ports)
        self.blueprints = [console_routes(lobby, addresses, udp_ports, in_words, ask_all)]
        self.sockets = Watching(lobby).routes()

    def overview(self) -> bytes:
        return measure(self._lobby)
