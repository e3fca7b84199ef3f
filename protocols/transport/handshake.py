"""The opening handshake of a WebSocket, which trio-websocket makes at either end.

The library is shown only the head of the request or reply, and its task ends with the handshake.
So an open socket keeps none of its task, scopes or buffers.
"""

import re

import trio
from trio_websocket import ConnectionClosed, wrap_client_stream, wrap_server_stream
from wsproto.utilities import ProtocolError

from protocols.transport.stream import LeanStream

END_OF_HEAD = re.compile(rb"\n\r?\n")
_LONGEST_HEAD = 1 << 17


class _HeadOnly(trio.abc.Stream):
    def __init__(self, inner: trio.abc.Stream) -> None:
        self._inner = inner
        self._is_past_the_head = self._is_refusal = False
        self.rest = b""  # What came with the head.

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        if self._is_refusal:
            return bytes(await self._inner.receive_some(max_bytes))
        if self._is_past_the_head:
            await trio.sleep_forever()
        received = b""
        while not (end := END_OF_HEAD.search(received)):
            received += (data := await self._inner.receive_some())
            if not data or len(received) > _LONGEST_HEAD:
                break
        if end is None or (received.startswith(b"HTTP/") and received[9:12] != b"101"):
            self._is_refusal = True  # The library reads all of it, and says what is wrong.
            return received
        self._is_past_the_head, self.rest = True, received[end.end() :]
        return received[: end.end()]

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await self._inner.send_all(data)

    async def wait_send_all_might_not_block(self) -> None:
        await self._inner.wait_send_all_might_not_block()

    async def aclose(self) -> None:
        await self._inner.aclose()


async def accept(stream: LeanStream) -> bool:
    """False if the library has refused the client. Raises `UnicodeError` if it could not."""
    head, is_open, garbled = _HeadOnly(stream), False, None
    try:
        async with trio.open_nursery() as nursery:
            # After refusing a handshake, trio-websocket closes the stream and tells nobody.
            stream.on_close = nursery.cancel_scope.cancel
            await (await wrap_server_stream(nursery, head)).accept()
            is_open = True
            nursery.cancel_scope.cancel()
    except* UnicodeError as errors:
        garbled = str(errors.exceptions[0])
    except* (ConnectionClosed, ProtocolError):
        pass
    finally:
        stream.on_close = None
    if garbled is not None:
        raise UnicodeError(garbled)
    stream.unread(head.rest)
    return is_open


async def offer(stream: trio.abc.Stream, host: str, resource: str) -> bytes:
    """As a client. Returns what came behind the reply, or raises the library's `HandshakeError`."""
    head = _HeadOnly(stream)
    async with trio.open_nursery() as nursery:
        await wrap_client_stream(nursery, head, host, resource)  # type: ignore[arg-type]
        nursery.cancel_scope.cancel()
    return head.rest
