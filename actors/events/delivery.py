"""Delivers one webhook's events, in order and at least once.

One task moves events from the reader to the backlog, and another posts them. Only the place in the
log is stored, so a new leader builds the backlog again from there.
"""

import random
import time
from collections import deque
from typing import Protocol

import structlog
import trio
from msgspec.structs import replace

from actors.events.metrics import WebhookMetrics
from actors.events.public import EncodedEvent, Selection
from actors.events.reader import EventReader
from actors.events.webhooks import Progress, Webhook
from actors.runtime.channels import Wakeup

log = structlog.get_logger()

BACKLOG = 10_000  # When it is full the oldest event is dropped, and counted.
GIVE_UP_AFTER_S = 86_400  # An event this old is dropped when an attempt fails.
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 1.0, 300.0
_HANG_UP_AFTER_S = 2.0


class Undelivered(Exception):
    """The message is for people, and never holds the URL."""

    def __init__(self, why: str, *, for_good: bool = False) -> None:
        super().__init__(why)
        self.for_good = for_good


class Receiver(Protocol):
    async def post(self, event: EncodedEvent) -> None:
        """Raises `Undelivered`, in a bounded time."""

    def close(self) -> None:
        """The next `post` connects again."""


def pause_after(failures: int) -> float:
    """It doubles. Chance shortens it a little, so that webhooks to one host drift apart."""
    longest = min(_FIRST_PAUSE_S * 2.0 ** min(failures - 1, 20), _LONGEST_PAUSE_S)
    return longest * random.uniform(0.8, 1)


class Delivery:
    def __init__(
        self, webhook: Webhook, progress: Progress, receiver: Receiver, metrics: WebhookMetrics
    ) -> None:
        self._id, self._receiver, self._metrics = webhook.id, receiver, metrics
        self._selection = Selection(frozenset(webhook.types), webhook.private)
        self._progress, self._read_to = replace(progress, retry_at=None), progress.cursor
        self._backlog: deque[EncodedEvent] = deque()
        self._in_flight: EncodedEvent | None = None
        self._grown = Wakeup()
        self.scope = trio.CancelScope()

    @property
    def progress(self) -> Progress:
        first = self._in_flight or next(iter(self._backlog), None)
        waiting = len(self._backlog) + (self._in_flight is not None)
        cursor = self._read_to if first is None else first.number - 1
        return replace(self._progress, cursor=cursor, waiting=waiting)

    async def run(self, reader: EventReader) -> None:
        """Until the receiver says that it is gone, or `scope` is cancelled."""
        try:
            with self.scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._follow, reader)
                    while not self._progress.disabled:
                        await self._deliver_next()
                    nursery.cancel_scope.cancel()
        finally:
            self._receiver.close()

    async def _follow(self, reader: EventReader) -> None:
        while True:
            events = await reader.next_after(self._read_to)
            self._backlog += filter(self._selection.has, events)
            self._read_to = events[-1].number
            self._drop_oldest(len(self._backlog) - BACKLOG)
            self._grown.set()

    async def _deliver_next(self) -> None:
        with trio.move_on_after(_HANG_UP_AFTER_S) as idle:
            await self._until_there_is_one()
        if idle.cancelled_caught:
            self._receiver.close()
            await self._until_there_is_one()
        self._in_flight = event = self._backlog.popleft()
        progress = self._progress
        try:
            await self._receiver.post(event)
        except Undelivered as why:
            self._in_flight = None
            self._backlog.appendleft(event)
            await self._fail(why)
        else:
            self._in_flight, progress.failures = None, 0
            progress.delivered += 1
            self._metrics.delivered.inc()

    async def _until_there_is_one(self) -> None:
        while not self._backlog:
            await self._grown.wait()

    async def _fail(self, why: Undelivered) -> None:
        progress, now = self._progress, time.time()
        progress.failures += 1
        progress.last_error, progress.failed_at, progress.disabled = str(why), now, why.for_good
        self._metrics.failed.inc()
        log.warning("webhook failed", webhook=self._id, cause=str(why), failures=progress.failures)
        if why.for_good:
            self._drop_oldest(len(self._backlog))
            return
        is_stale = self._backlog[0].at < now - GIVE_UP_AFTER_S
        self._drop_oldest(max(len(self._backlog) - BACKLOG, is_stale))
        self._receiver.close()
        progress.retry_at = now + (pause_s := pause_after(progress.failures))
        await trio.sleep(pause_s)
        progress.retry_at = None

    def _drop_oldest(self, count: int) -> None:
        for _ in range(count):
            self._backlog.popleft()
            self._progress.dropped += 1
            self._metrics.dropped.inc()
