"""Game sockets on trio-websocket, which does the handshake, reading and control frames.

Outgoing text skips it: a server's frame is a short header and the payload, and building it here
saves a lock and two turns of the scheduler a message.
"""

import struct
from collections.abc import Mapping, Sequence

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream
from wsproto.utilities import ProtocolError

from protocols.transport.game_socket import (
    BAD_REQUEST,
    GOING_AWAY,
    MAX_MESSAGE_BYTES,
    SocketClosed,
    SocketHandler,
)
from protocols.transport.stream import LeanStream

PING_EVERY_S = 20.0
PONG_WITHIN_S = 20.0
_CLOSE_WITHIN_S = 0.5
_FINAL_TEXT = 0x81


def text_frame(payload: bytes) -> bytes:
    size = len(payload)
    if size < 126:
        return struct.pack("!BB", _FINAL_TEXT, size) + payload
    if size < 1 << 16:
        return struct.pack("!BBH", _FINAL_TEXT, 126, size) + payload
    return struct.pack("!BBQ", _FINAL_TEXT, 127, size) + payload


class _Socket:
    def __init__(self, connection: WebSocketConnection, stream: LeanStream, peer: str) -> None:
        self._connection, self._stream, self.peer = connection, stream, peer
        self._heard = False

    async def receive(self) -> str | bytes:
        try:
            message = await self._connection.get_message()
        except ConnectionClosed:
            raise SocketClosed from None
        self._heard = True
        return message

    async def send(self, texts: Sequence[bytes]) -> None:
        if self._connection.closed:
            raise SocketClosed
        try:
            await self._stream.send_all(b"".join(map(text_frame, texts)))
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise SocketClosed from None

    async def close(self, code: int, reason: str) -> None:
        with trio.move_on_after(_CLOSE_WITHIN_S):
            await self._connection.aclose(code, reason)

    async def keep_alive(self, stopping: trio.Event) -> None:
        """Returns when the peer shows no sign of life, or the server stops."""
        while True:
            self._heard = False
            with trio.move_on_after(PING_EVERY_S):
                await stopping.wait()
            if stopping.is_set():
                await self.close(GOING_AWAY, "the server is shutting down")
                return
            if not self._heard:
                with trio.move_on_after(PONG_WITHIN_S) as waiting:
                    await self._connection.ping()
                if waiting.cancelled_caught and not self._heard:
                    return


async def serve_websocket(
    stream: LeanStream,
    peer: str,
    handler: SocketHandler,
    query: Mapping[str, str],
    stopping: trio.Event,
) -> None:
    """Serves one connection, whose whole handshake waits unread in the stream."""

    async def play(socket: _Socket) -> None:
        await handler(socket, query)
        nursery.cancel_scope.cancel()

    try:
        async with trio.open_nursery() as nursery:
            # After refusing a handshake, trio-websocket closes the stream and tells nobody.
            stream.on_close = nursery.cancel_scope.cancel
            request = await wrap_server_stream(nursery, stream, 0, MAX_MESSAGE_BYTES)
            socket = _Socket(await request.accept(), stream, peer)
            stream.on_close = None
            nursery.start_soon(play, socket)
            await socket.keep_alive(stopping)
            nursery.cancel_scope.cancel()
    except* UnicodeError:  # A handshake that is not ASCII.
        await stream.send_all(BAD_REQUEST)
    except* (ConnectionClosed, ProtocolError):
        pass
