"""Wires the console into a server."""

from collections.abc import Awaitable, Callable

from quart import Blueprint, Response, request

from actors.lobby import Lobby
from protocols.addresses import Addresses
from protocols.options import WireOptions
from protocols.transport.websocket import SocketRoutes
from tickhall.directions import directions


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
        pages = Blueprint("console", __name__)

        @pages.get("/")
        async def front_page() -> Response:
            text = directions(*udp_ports, addresses.as_reached_by(request.host))
            return Response(text, content_type="text/plain; charset=utf-8")

        self.blueprints = [pages]
        self.sockets: SocketRoutes = {}

    def overview(self) -> bytes:
        return b""
