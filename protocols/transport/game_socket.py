"""A WebSocket as a connection actor sees it, whichever library carries it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

MAX_MESSAGE_BYTES = 16 * 1024
BAD_REQUEST = b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
NORMAL, GOING_AWAY, SERVER_ERROR = 1000, 1001, 1011


class SocketClosed(Exception):
    pass


class GameSocket(Protocol):
    peer: str

    async def receive(self) -> str | bytes:
        """Raises `SocketClosed`. A disconnect may also come as cancellation."""

    async def send(self, texts: Sequence[bytes]) -> None:
        """Sends each as a text message. Waits only for a slow peer; raises `SocketClosed`."""

    async def close(self, code: int, reason: str) -> None:
        """Returns within a moment, whatever the peer does."""


SocketHandler = Callable[[GameSocket, Mapping[str, str]], Awaitable[None]]  # With the query.
SocketRoutes = Mapping[str, SocketHandler]  # By path.
