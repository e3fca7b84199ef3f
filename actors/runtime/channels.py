"""The few ways in which actors use trio's memory channels."""

from typing import Any, Generic, Protocol, TypeVar

import trio

T = TypeVar("T")


def offer(channel: trio.MemorySendChannel[T], item: T) -> bool:
    """Sends without waiting. False if the channel is full: the sender decides what follows."""
    try:
        channel.send_nowait(item)
    except trio.WouldBlock:
        return False
    return True


def drain(channel: trio.MemoryReceiveChannel[T]) -> list[T]:
    """Everything that waits in the channel, which may be nothing."""
    items = []
    try:
        while True:
            items.append(channel.receive_nowait())
    except trio.WouldBlock:
        return items


async def receive_all(channel: trio.MemoryReceiveChannel[T]) -> list[T]:
    """Waits for one item, and takes the rest with no further turn of the scheduler."""
    return [await channel.receive(), *drain(channel)]


class Wakeup:
    """Wakes one task. Calls that come while it is busy count as one."""

    __slots__ = ("_send", "wait")

    def __init__(self) -> None:
        self._send, receive = trio.open_memory_channel[None](1)  # When full, it will wake anyway.
        self.wait = receive.receive

    def set(self) -> None:
        offer(self._send, None)


class Recipient(Protocol):
    """Where a world leaves one client's messages. No method waits, so none holds up a world."""

    def offer(self, item: Any, /) -> bool:
        """False if there is no room."""

    def force(self, item: Any, /) -> None:
        """For what must arrive, such as a last word."""

    def replace(self, item: Any, /) -> None:
        """Withdraws all that is unread, in favour of an item that stands for it."""


class Outbox(Generic[T]):
    """A `Recipient` with a channel of its own. The client's task reads `updates`."""

    __slots__ = ("_offers", "_send", "updates")

    def __init__(self, size: int) -> None:
        self._send, self.updates = trio.open_memory_channel[T](size)
        self._offers = 0  # Since the last `receive_all`. Finding a channel empty is slow.

    @property
    def is_half_full(self) -> bool:
        statistics = self._send.statistics()
        return statistics.current_buffer_used * 2 >= statistics.max_buffer_size

    async def receive_all(self) -> list[T]:
        """Waits for one item, and takes the rest with no further turn of the scheduler."""
        first = await self.updates.receive()
        offers, self._offers = self._offers, 0
        return [first] if offers == 1 else [first, *drain(self.updates)]

    def offer(self, item: T) -> bool:
        self._offers += 1
        try:
            self._send.send_nowait(item)
        except trio.WouldBlock:
            return False
        return True

    def force(self, item: T) -> None:
        """When full, the oldest item makes room."""
        if not self.offer(item):
            self.updates.receive_nowait()
            self.offer(item)

    def replace(self, item: T) -> None:
        drain(self.updates)
        self.offer(item)
