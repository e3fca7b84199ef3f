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


class LazyEvent:
    """A `trio.Event` in a sixth of the memory, for those that seldom have a task waiting."""

    __slots__ = ("_event", "_is_set")

    def __init__(self) -> None:
        self._event: trio.Event | None = None
        self._is_set = False

    def is_set(self) -> bool:
        return self._is_set

    def set(self) -> None:
        self._is_set = True
        if self._event is not None:
            self._event.set()

    async def wait(self) -> None:
        if self._event is None:
            self._event = trio.Event()
        if self._is_set:
            self._event.set()
        await self._event.wait()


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
        self._offers = 0  # Since it was last emptied. Finding a channel empty is slow.

    @property
    def is_half_full(self) -> bool:
        statistics = self._send.statistics()
        return statistics.current_buffer_used * 2 >= statistics.max_buffer_size

    async def receive_all(self) -> list[T]:
        """Waits for one item, and takes the rest with no further turn of the scheduler."""
        return self.and_the_rest(await self.updates.receive())

    def and_the_rest(self, first: T) -> list[T]:
        """An item that was just received, and all that wait behind it."""
        items, offers, self._offers = [first], self._offers, 0
        try:
            while len(items) < offers:
                items.append(self.updates.receive_nowait())
        except trio.WouldBlock:
            pass
        return items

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
