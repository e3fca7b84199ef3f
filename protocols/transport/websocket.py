"""Game sockets on trio-websocket, at either end."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Protocol
from urllib.parse import urlsplit

import trio
from trio_websocket import (
    ConnectionClosed,
    HandshakeError,
    WebSocketConnection,
    wrap_client_stream,
)

from protocols.limits.gate import EXEMPT
from protocols.transport.dialling import dial, explain, start_tls
from protocols.transport.frames import OnText, TextShortcut, text_frame
from protocols.transport.stream import LeanStream

NORMAL, GOING_AWAY, SERVER_ERROR = 1000, 1001, 1011
_CLOSE_WITHIN_S = 0.5
_LONGEST_FROM_A_SERVER = 1 << 20


SocketHandler = Callable[["WebSocket", Mapping[str, str]], Awaitable[None]]  # With the query.
SocketRoutes = Mapping[str, SocketHandler]  # By path.
Writer = Callable[[], Awaitable[tuple[int, str]]]  # It returns the code and reason to close with.


class SocketClosed(Exception):
    pass


class Speaker(Protocol):
    """The actor of a socket whose client is there to play, and not just to watch."""

    def refuse(self, why: str) -> None:
        """Tells the client, in its protocol's own form, that a message was dropped."""

    def may_be_silent(self) -> bool: ...


class WebSocket:
    def __init__(
        self, connection: WebSocketConnection, shortcut: TextShortcut, tcp: LeanStream, peer: str
    ) -> None:
        self._connection, self._shortcut, self.tcp, self.peer = connection, shortcut, tcp, peer
        self.quota = EXEMPT  # On a server, that of the client's address.
        self.speaker: Speaker | None = None

    async def converse(
        self, on_message: OnText, write: Writer, speaker: Speaker | None = None
    ) -> None:
        """Reads while another task writes. Returns when the socket has closed."""
        self.speaker = speaker
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write_and_close, write, nursery.cancel_scope)
                with suppress(SocketClosed):
                    await self.read(on_message)
                nursery.cancel_scope.cancel()
        finally:
            self.speaker = None

    async def _write_and_close(self, write: Writer, conversation: trio.CancelScope) -> None:
        with suppress(SocketClosed):
            await self.close(*await write())
        conversation.cancel()

    async def read(self, on_message: OnText) -> None:
        """Passes on each message in turn, until it raises `SocketClosed`."""
        self._shortcut.deliver_to(on_message)
        try:
            while True:
                await on_message(await self._next_message())
        except ConnectionClosed:
            raise SocketClosed from None
        finally:
            self._shortcut.deliver_to(None)

    def _next_message(self) -> Awaitable[str | bytes]:
        """Of those that the short cut leaves to the library."""
        return self._connection.get_message()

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


class _ClientSocket(WebSocket):
    async def _send(self, texts: Sequence[bytes]) -> None:
        await self.tcp.send_all(b"".join([text_frame(text, masked=True) for text in texts]))


class _TlsClientSocket(WebSocket):
    async def _send(self, texts: Sequence[bytes]) -> None:
        for text in texts:  # A TLS stream takes one sender at a time, and the library has the lock.
            await self._connection.send_message(text.decode())


@asynccontextmanager
async def open_websocket(url: str, within_s: float) -> AsyncIterator[WebSocket]:
    """Raises a plain `ConnectionError` if it cannot. Leaving the block drops the connection.

    What the server sends waits for `read`.
    """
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
