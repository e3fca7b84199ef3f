"""What both ends of a WebSocket share, and the end that our simulated clients use."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NoReturn
from urllib.parse import urlsplit

import trio
from trio_websocket import HandshakeError

from protocols.transport import handshake
from protocols.transport.dialling import dial, explain, start_tls
from protocols.transport.frames import Close, FrameReader, Ping, close_frame, pong_frame, text_frame
from protocols.transport.stream import GONE, LeanStream

NORMAL, GOING_AWAY, SERVER_ERROR = 1000, 1001, 1011
_LONGEST_FROM_A_SERVER = 1 << 20


class SocketClosed(Exception):
    pass


class ClientSocket:
    def __init__(self, stream: trio.abc.Stream, tcp: LeanStream, unread: bytes) -> None:
        self._stream, self.tcp, self._unread = stream, tcp, unread
        self._frames = FrameReader(_LONGEST_FROM_A_SERVER, peer_masks=False)
        self._sending = None if stream is tcp else trio.Lock()  # TLS takes one sender at a time.
        self._is_closed = False

    async def read(self, on_message: Callable[[bytes], Awaitable[None]]) -> NoReturn:
        """Passes on each message in turn, until it raises `SocketClosed`."""
        while data := await self._receive():
            for event in self._frames.feed(data):
                if isinstance(event, bytes):
                    await on_message(event)
                elif isinstance(event, Ping):
                    await self._write(pong_frame(event, masked=True))
                elif isinstance(event, Close):
                    await self._write(close_frame(event.code, event.reason, masked=True))
                    self._is_closed = True
        self._is_closed = True
        raise SocketClosed

    async def _receive(self) -> bytes:
        data, self._unread = self._unread, b""
        with suppress(*GONE):
            return b"" if self._is_closed else data or bytes(await self._stream.receive_some())
        return b""

    async def send(self, texts: Sequence[bytes]) -> None:
        """Sends each as a text message. Waits only for a slow peer; raises `SocketClosed`."""
        await self._write(b"".join([text_frame(text, masked=True) for text in texts]))

    async def _write(self, data: bytes) -> None:
        if self._is_closed:
            raise SocketClosed
        try:
            if self._sending is None:
                await self._stream.send_all(data)
            else:
                async with self._sending:
                    await self._stream.send_all(data)
        except GONE:
            raise SocketClosed from None


@asynccontextmanager
async def open_websocket(url: str, within_s: float) -> AsyncIterator[ClientSocket]:
    """Raises a plain `ConnectionError` if it cannot. Leaving the block drops the connection.

    What the server sends waits for `read`.
    """
    parts = urlsplit(url)
    host, secure = parts.hostname or "", parts.scheme == "wss"
    resource = f"{parts.path or '/'}?{parts.query}".rstrip("?")
    tcp, failure = None, None
    try:
        with trio.fail_after(within_s):
            tcp = await dial(host, parts.port or (443 if secure else 80))
            stream = await start_tls(tcp, host) if secure else tcp
            unread = await handshake.offer(stream, parts.netloc, resource)
        yield ClientSocket(stream, tcp, unread)
    except* (OSError, HandshakeError, trio.TooSlowError, trio.BrokenResourceError) as errors:
        failure = errors
    finally:
        if tcp is not None:
            tcp.close()
    if failure is not None:
        raise ConnectionError(explain(failure))
