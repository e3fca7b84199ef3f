"""How one world's progress gets onto the store writer's channel, without the world waiting."""

from collections.abc import Callable

import trio

from actors.runtime.messages import Settle
from actors.runtime.services import Services
from actors.runtime.updates import Summary
from actors.storage.journal import Journal
from actors.storage.unsaved import Progress

_TRY_AGAIN_MS = 100  # If the store writer's channel was full.


class Saving:
    """Part of the world actor."""

    __slots__ = ("_journal", "_metronome", "_saves", "_unsent", "_wake", "settles")

    def __init__(self, journal: Journal, services: Services, wake: Callable[[], None]) -> None:
        self._journal, self._wake = journal, wake
        self._saves, self._metronome = services.saves, services.metronome
        self._unsent: list[Progress] = []
        self.settles: list[Settle] = []  # They are answered once all progress has been sent.

    def send_news(self, summary: Summary) -> None:
        journal, unsent = self._journal, self._unsent
        if journal.has_news:
            journal.snapshot_if_due(self._metronome.reached)
            unsent.append(journal.take_progress())
        try:
            while unsent:
                self._saves.send_nowait(unsent[0])
                del unsent[0]
        except trio.WouldBlock:
            self._metronome.call_at(int(trio.current_time() * 1000) + _TRY_AGAIN_MS, self._wake)
            return
        while self.settles:
            self.settles.pop().reply.send_nowait(summary)

    async def send_the_rest(self) -> None:
        """For a game that has stopped, which can afford to wait."""
        for progress in (*self._unsent, self._journal.take_progress()):
            await self._saves.send(progress)
