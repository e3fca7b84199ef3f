"""The channel between actors: bounded, with many senders and one reader.

It differs from trio's memory channel in three things that the runtime needs. The reader takes all
that waits in one wake-up, a sender may leave it asleep (input for a tick that is not due yet), and
a backlog can be thrown away.
"""

from typing import Generic, TypeVar

from trio import lowlevel

T = TypeVar("T")


class Mailbox(Generic[T]):
    __slots__ = ("_items", "_limit", "_reader", "_woken")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._items: list[T] = []
        self._reader: lowlevel.Task | None = None
        self._woken = False

    def offer(self, item: T) -> bool:
        """Sends without waiting. False if the mailbox is full: the sender decides what follows."""
        if len(self._items) >= self._limit:
            return False
        self._items.append(item)
        self.wake()
        return True

    def force(self, item: T, *, wake: bool = True) -> None:
        """Sends past the limit. For messages that their sender bounds, such as a last word."""
        self._items.append(item)
        if wake:
            self.wake()

    def clear(self) -> None:
        self._items.clear()

    def wake(self) -> None:
        """Makes `take` return, even with nothing."""
        self._woken = True
        if (reader := self._reader) is not None:
            self._reader = None
            lowlevel.reschedule(reader)

    async def take(self) -> list[T]:
        """Waits for a wake-up and returns all that has been sent. Cancelling it loses nothing."""
        if self._woken:
            await lowlevel.checkpoint()
        else:
            self._reader = lowlevel.current_task()
            await lowlevel.wait_task_rescheduled(self._stop_waiting)
        return self.take_nowait()

    def take_nowait(self) -> list[T]:
        items, self._items, self._woken = self._items, [], False
        return items

    def _stop_waiting(self, _: lowlevel.RaiseCancelT) -> lowlevel.Abort:
        self._reader = None
        return lowlevel.Abort.SUCCEEDED
