"""A node's one reader of the log of events, which all its listeners and webhooks share.

It keeps the latest events, encoded once. A follower holds only the number of the last event that it
has had, so a slow one has no backlog here and holds up no other. One that falls behind what is kept
reads from the store, and those take turns.
"""

from bisect import bisect_right
from contextlib import suppress
from operator import attrgetter

import trio

from actors.events.public import EncodedEvent, encode_event
from actors.runtime.channels import Wakeup
from actors.runtime.events import Event
from actors.runtime.lobby import Lobby
from actors.runtime.supervision import Boundary
from actors.storage.store import StoreError

KEPT = 4000
_A_BATCH = 200
_RETRY_S = 1.0


class EventReader:
    def __init__(self, lobby: Lobby) -> None:
        self.log, self._spare, self._metrics = lobby.events, lobby.spare, lobby.metrics
        self._kept: list[EncodedEvent] = []
        self._floor = self._head = 0  # All events above the floor, up to the head, are kept.
        self._waiting: dict[trio.Event, int] = {}  # Followers that have had all, with their places.
        self._wanted, self._catching_up = Wakeup(), trio.Lock()

    async def start_after(self, number: int | None) -> tuple[int, bool]:
        """Where a new follower starts, and whether it has missed events. Raises `StoreError`."""
        newest = await self.log.newest()
        has_missed = number is not None and await self.log.has_forgotten(number)
        await self._spare.turn()  # Many follow again at once after a restart.
        return newest if number is None else min(number, newest), has_missed

    async def next_after(self, number: int) -> list[EncodedEvent]:
        """Waits until there are some, and while the store is away."""
        while True:
            await self._spare.turn()
            if number < (floor := self._floor):
                if events := await self._read_stored(number):
                    return events
                number = floor  # The log has forgotten all up to there.
            elif number < self._head:
                start = bisect_right(self._kept, number, key=attrgetter("number"))
                return self._kept[start : start + _A_BATCH]
            else:
                self._waiting[grown := trio.Event()] = number
                self._wanted.set()
                try:
                    await grown.wait()
                finally:
                    del self._waiting[grown]

    async def _read_stored(self, number: int) -> list[EncodedEvent]:
        async with self._catching_up:
            while True:
                with suppress(StoreError):
                    return await self._encoded(await self.log.read(number))
                await trio.sleep(_RETRY_S)

    async def run(self) -> None:
        """It reads nothing while nobody waits."""
        while True:
            await self._wanted.wait()
            with Boundary(self._metrics, "events"):
                while places := [place for one, place in self._waiting.items() if not one.is_set()]:
                    await self._read_on(max(self._head, min(places)))
                continue
            await trio.sleep(_RETRY_S)
            self._wanted.set()

    async def _read_on(self, number: int) -> None:
        if number > self._head:  # Nobody has followed the events in between.
            self._kept, self._floor, self._head = [], number, number
        events = await self._encoded(await self.log.next_after(number))
        self._kept += events
        self._head = events[-1].number
        if (excess := len(self._kept) - KEPT) > 0:
            self._floor = self._kept[excess - 1].number
            del self._kept[:excess]
        for grown in self._waiting:
            grown.set()

    async def _encoded(self, events: list[tuple[int, Event]]) -> list[EncodedEvent]:
        await self._spare.turn()
        return [encode_event(number, event) for number, event in events]
