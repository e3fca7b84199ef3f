"""Keeps the places of one node's waiting sockets, and tells the matchmaker of them in batches.

The agent is what remembers them: a new leader is simply told again.
"""

import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from itertools import islice

import trio

from actors.matching.messages import Cause, Outcome, Place, Sync, Synced
from actors.matching.queues import SYNCED_AT_ONCE
from actors.matching.settings import MatchSettings
from actors.runtime.channels import Wakeup, offer
from actors.runtime.kind import Unavailable

SYNC_EVERY_S = 0.25
_REST_S = 0.02  # So that changes which come together travel together.


class Agent:
    def __init__(self, settings: MatchSettings, sync: Callable[[Sync], Awaitable[Synced]]) -> None:
        """`sync` reaches the matchmaker, wherever it is, or raises `Unavailable`."""
        self.settings, self._sync = settings, sync
        self._id, self._session = secrets.token_hex(8), ""
        self._waiting: dict[str, tuple[Place, trio.MemorySendChannel[Outcome]]] = {}
        self._untold: dict[str, None] = {}  # Places that have come or gone, in order.
        self._sent: set[str] = set()  # Those that the matchmaker may have heard of.
        self._changed = Wakeup()

    @contextmanager
    def hold(self, place: Place) -> Iterator[trio.MemoryReceiveChannel[Outcome]]:
        """The place lasts as long as the block."""
        tell, outcome = trio.open_memory_channel[Outcome](1)  # It gets one outcome.
        if len(self._waiting) >= self.settings.max_waiting:
            tell.send_nowait(Cause.QUEUE_FULL)
            yield outcome
            return
        self._waiting[place.id], self._untold[place.id] = (place, tell), None
        self._changed.set()
        try:
            yield outcome
        finally:
            del self._waiting[place.id]
            self._untold[place.id] = None
            if place.id not in self._sent:
                del self._untold[place.id]
            self._changed.set()

    async def run(self) -> None:
        while True:
            if not self._untold:
                with trio.move_on_after(SYNC_EVERY_S if self._waiting else float("inf")):
                    await self._changed.wait()
            try:
                await self._tell()
            except Unavailable:
                await trio.sleep(SYNC_EVERY_S)
            await trio.sleep(_REST_S)

    async def _tell(self) -> None:
        told, waiting = list(islice(self._untold, SYNCED_AT_ONCE)), self._waiting
        joined = [waiting[one][0] for one in told if one in waiting]
        gone = [one for one in told if one not in waiting]
        self._sent.update(told)
        answer = await self._sync(Sync(self._id, joined, gone))
        self._sent.difference_update(gone)
        for place_id in (*gone, *(place.id for place in joined if place.id in waiting)):
            del self._untold[place_id]
        if answer.session != self._session:
            self._session = answer.session
            self._untold |= dict.fromkeys(waiting)
        for place_id, outcome in answer.outcomes.items():
            if place_id in waiting:
                offer(waiting[place_id][1], outcome)
