"""A client's WebSocket, with the simulated network between the two."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import NoReturn

import trio

from protocols.transport.websocket import ClientSocket, SocketClosed, open_websocket
from tickhall.load.network import StreamPath

_ON_THE_WAY = 4096  # Messages in each direction. When full, the sender waits, as it does in TCP.


class DelayedSocket:
    def __init__(self, socket: ClientSocket, path: StreamPath) -> None:
        self._socket, self._path = socket, path
        self._to_us, self._inbox = trio.open_memory_channel[tuple[float, bytes | None]](_ON_THE_WAY)
        self._to_server, self._outbox = trio.open_memory_channel[tuple[float, Sequence[bytes]]](
            _ON_THE_WAY
        )

    async def read(self, on_message: Callable[[bytes], Awaitable[None]]) -> NoReturn:
        while True:
            due, message = await self._inbox.receive()
            await trio.sleep_until(due)
            if message is None:
                raise SocketClosed
            await on_message(message)

    async def send(self, texts: Sequence[bytes]) -> None:
        await self._to_server.send((self._path.outward.arrival(trio.current_time()), texts))

    async def carry_inward(self) -> None:
        async def carry(message: bytes | None) -> None:
            await self._to_us.send((self._path.inward.arrival(trio.current_time()), message))

        with suppress(SocketClosed):
            await self._socket.read(carry)
        await carry(None)

    async def carry_outward(self) -> None:
        async for due, texts in self._outbox:
            await trio.sleep_until(due)
            with suppress(SocketClosed):  # The reader hears of it.
                await self._socket.send(texts)


Socket = ClientSocket | DelayedSocket


def open_socket(
    url: str, within_s: float, path: StreamPath | None
) -> AbstractAsyncContextManager[Socket]:
    """As `open_websocket`. With no `path`, that is all it is."""
    return open_websocket(url, within_s) if path is None else _open_delayed(url, within_s, path)


@asynccontextmanager
async def _open_delayed(url: str, within_s: float, path: StreamPath) -> AsyncIterator[Socket]:
    for _ in ("TCP's handshake", "the upgrade"):
        await path.round_trip()
    async with open_websocket(url, within_s) as socket, trio.open_nursery() as nursery:
        delayed = DelayedSocket(socket, path)
        nursery.start_soon(delayed.carry_inward)
        nursery.start_soon(delayed.carry_outward)
        yield delayed
        nursery.cancel_scope.cancel()
