"""Game sockets on trio-websocket, at either end."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from urllib.parse import urlsplit

import trio
from trio_websocket import (
    ConnectionClosed,
    HandshakeError,
    WebSocketConnection,
    wrap_client_stream,
    wrap_server_stream,
)
from wsproto.utilities import ProtocolError

from protocols.transport.dialling import dial, explain, start_tls
from protocols.transport.frames import OnText, TextShortcut, text_frame
from protocols.transport.stream import LeanStream

MAX_MESSAGE_BYTES = 16 * 1024
NORMAL, GOING_AWAY, SERVER_ERROR = 1000, 1001, 1011
PING_AFTER_S = 20.0
PONG_WITHIN_S = 20.0
_CLOSE_WITHIN_S = 0.5
_LONGEST_FROM_A_SERVER = 1 << 20


SocketHandler = Callable[["WebSocket", Mapping[str, str]], Awaitable[None]]  # With the query.
SocketRoutes = Mapping[str, SocketHandler]  # By path.


class SocketClosed(Exception):
    pass


def bare_reply(status: HTTPStatus) -> bytes:
    line = f"HTTP/1.1 {status.value} {status.phrase}"
    return f"{line}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".encode()


class WebSocket:
    def __init__(
        self, connection: WebSocketConnection, shortcut: TextShortcut, tcp: LeanStream, peer: str
    ) -> None:
        self._connection, self._shortcut, self.tcp, self.peer = connection, shortcut, tcp, peer

    async def read(self, on_message: OnText) -> None:
        """Passes on each message in turn, until it raises `SocketClosed`."""
        self._shortcut.deliver_to(on_message)
        try:
            while True:
                await on_message(await self._connection.get_message())
        except ConnectionClosed:
            raise SocketClosed from None
        finally:
            self._shortcut.deliver_to(None)

    async def send(self, texts: Sequence[bytes]) -> None:
        """Sends each as a text message. Waits only for a slow peer; raises `SocketClosed`."""
        if self._connection.closed:
            raise SocketClosed
        try:
            await self._send(texts)
        except (trio.BrokenResourceError, trio.ClosedResourceError, ConnectionClosed):
            raise SocketClosed from None

    async def _send(self, texts: Sequence[bytes]) -> None:
        await self.tcp.send_all(b"".join(map(text_frame, texts)))

    async def close(self, code: int, reason: str) -> None:
        with trio.move_on_after(_CLOSE_WITHIN_S):
            await self._connection.aclose(code, reason)

    async def keep_alive(self, stopping: trio.Event) -> None:
        """Returns when the peer shows no sign of life, or the server stops."""
        while not stopping.is_set():
            heard = self.tcp.last_heard
            with trio.move_on_at(heard + PING_AFTER_S):
                await stopping.wait()
            if self.tcp.last_heard == heard and not stopping.is_set():
                with trio.move_on_after(PONG_WITHIN_S):
                    await self._connection.ping()
                if self.tcp.last_heard == heard:
                    return
        await self.close(GOING_AWAY, "the server is shutting down")


class _ClientSocket(WebSocket):
    async def _send(self, texts: Sequence[bytes]) -> None:
        await self.tcp.send_all(b"".join([text_frame(text, masked=True) for text in texts]))


class _TlsClientSocket(WebSocket):
    async def _send(self, texts: Sequence[bytes]) -> None:
        for text in texts:  # A TLS stream takes one sender at a time, and the library has the lock.
            await self._connection.send_message(text.decode())


async def serve_websocket(
    stream: LeanStream,
    peer: str,
    handler: SocketHandler,
    query: Mapping[str, str],
    stopping: trio.Event,
) -> None:
    """Serves one connection, whose whole handshake waits unread in the stream."""

    async def play(socket: WebSocket) -> None:
        await handler(socket, query)
        nursery.cancel_scope.cancel()

    shortcut = TextShortcut(stream, MAX_MESSAGE_BYTES, peer_masks=True)
    try:
        async with trio.open_nursery() as nursery:
            # After refusing a handshake, trio-websocket closes the stream and tells nobody.
            stream.on_close = nursery.cancel_scope.cancel
            request = await wrap_server_stream(nursery, shortcut, 0, MAX_MESSAGE_BYTES)
            socket = WebSocket(await request.accept(), shortcut, stream, peer)
            stream.on_close = None
            nursery.start_soon(play, socket)
            await socket.keep_alive(stopping)
            nursery.cancel_scope.cancel()
    except* UnicodeError:  # A handshake that is not ASCII.
        await stream.send_all(bare_reply(HTTPStatus.BAD_REQUEST))
    except* (ConnectionClosed, ProtocolError):
        pass


@asynccontextmanager
async def open_websocket(url: str, within_s: float) -> AsyncIterator[WebSocket]:
    """Raises a plain `ConnectionError` if it cannot. Leaving the block drops the connection."""
    parts = urlsplit(url)
    host, secure = parts.hostname or "", parts.scheme == "wss"
    resource = f"{parts.path or '/'}?{parts.query}".rstrip("?")
    tcp, failure = None, None
    try:
        async with trio.open_nursery() as nursery:
            with trio.fail_after(within_s):
                tcp = await dial(host, parts.port or (443 if secure else 80))
                stream = await start_tls(tcp, host) if secure else tcp
                shortcut = TextShortcut(stream, _LONGEST_FROM_A_SERVER, peer_masks=False)
                shortcut.deliver_to(None)  # A refusal's body must get through.
                connection = await wrap_client_stream(
                    nursery,
                    shortcut,  # type: ignore[arg-type]
                    parts.netloc,
                    resource,
                    max_message_size=_LONGEST_FROM_A_SERVER,
                )
            kind = _TlsClientSocket if secure else _ClientSocket
            yield kind(connection, shortcut, tcp, parts.netloc)
            nursery.cancel_scope.cancel()
    except* (OSError, HandshakeError, trio.TooSlowError, trio.BrokenResourceError) as errors:
        failure = errors
    finally:
        if tcp is not None:
            tcp.close()
    if failure is not None:
        raise ConnectionError(explain(failure))
