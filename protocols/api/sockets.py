"""Game sockets that arrive through Quart: an upgrade on a connection that first carried HTTP."""

from collections.abc import Sequence

from quart import Quart, Websocket, websocket

from actors.metrics import Metrics
from actors.supervision import Boundary
from protocols.addresses import host_and_port
from protocols.transport.game_socket import SocketRoutes


class _QuartSocket:
    """Quart reports a disconnect as cancellation."""

    def __init__(self, socket: Websocket) -> None:
        self._socket = socket
        self.peer = host_and_port(*(socket.scope.get("client") or ("", 0)))

    async def receive(self) -> str | bytes:
        return await self._socket.receive() or ""  # An empty binary message comes as None.

    async def send(self, texts: Sequence[bytes]) -> None:
        for text in texts:
            await self._socket.send(text.decode())

    async def close(self, code: int, reason: str) -> None:
        await self._socket.close(code, reason)


def add_socket_routes(app: Quart, routes: SocketRoutes, metrics: Metrics) -> None:
    async def play() -> None:
        socket: Websocket = websocket._get_current_object()  # type: ignore[attr-defined]
        await socket.accept()
        with Boundary(metrics, "connection"):
            await routes[socket.path](_QuartSocket(socket), socket.args.to_dict())

    for path in routes:
        app.add_websocket(path, "play", play)
