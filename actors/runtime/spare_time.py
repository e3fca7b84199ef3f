"""Shares out the time that games on a clock leave over.

Trio runs every task that is ready, with no priorities. So work that has no deadline, such as an
unpaced game, a bot's thinking or an API call, first waits for a `turn`. Turns are given one at a
time, and only once no other task is ready. A tick therefore waits for one slice of such work at
most, however much of it there is. Work that cannot be cut into slices runs `in_thread`.
"""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar, TypeVarTuple

import trio

from actors.runtime.channels import Wakeup
from actors.runtime.threads import YieldingThreads

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

SLICE_S = 0.003
_PATIENCE_S = 0.005  # A loop that never falls idle still gives a turn after twice this.
# Turns pause this long in each period, so that what the rest of the work costs can be measured.
_PAUSE_S, _PERIOD_S = 0.01, 0.06
_MEMORY_S = 0.4  # The time constant of `load`.
_LIGHT_LOAD = 0.1  # Below it, a busy thread cannot slow the loop enough to matter.
_THREADS = 2


class Load:
    """The share of a core that the event loop uses while no turn is being taken."""

    def __init__(self, cpu_clock: Callable[[], float] = time.thread_time) -> None:
        self._cpu_clock, self._share = cpu_clock, 0.0
        self._since: tuple[float, float] | None = None
        self._cpu_s = self._wall_s = 0.0
        self._updated_at = trio.current_time()
        self.resume()

    @property
    def share(self) -> float:
        """Over about the last half second."""
        if self._since is not None:
            self.pause()
            self.resume()
        return self._share

    def resume(self) -> None:
        self._since = self._cpu_clock(), trio.current_time()

    def reset(self) -> None:
        """Forgets all that it has measured."""
        self._share = self._cpu_s = self._wall_s = 0.0
        self._updated_at = trio.current_time()
        if self._since is not None:
            self.resume()

    def discard(self) -> None:
        self._since = None

    def pause(self) -> None:
        if self._since is None:
            return
        now, (cpu_s, wall_s), self._since = trio.current_time(), self._since, None
        self._cpu_s += self._cpu_clock() - cpu_s
        self._wall_s += now - wall_s
        if self._wall_s >= _PAUSE_S:
            weight = 1 - math.exp((self._updated_at - now) / _MEMORY_S)
            self._share += (min(1, self._cpu_s / self._wall_s) - self._share) * weight
            self._updated_at, self._cpu_s, self._wall_s = now, 0, 0


class SpareTime:
    def __init__(self) -> None:
        # Not at the top, since it imports pytest where that is installed, which slows commands.
        from trio.testing import wait_all_tasks_blocked

        self.load, self._all_are_blocked = Load(), wait_all_tasks_blocked
        self._waiting = trio.lowlevel.ParkingLot()
        self._is_taken = False
        self._taken = Wakeup()
        self._threads, self._limiter = YieldingThreads(), trio.CapacityLimiter(_THREADS)

    async def turn(self) -> None:
        """Returns at once if nobody else has a turn. Do a few milliseconds' work after it."""
        if self._is_taken:
            await self._waiting.park()
        else:
            self._is_taken = True
            self.load.pause()
            self._taken.set()

    def slices(self) -> "Slices":
        return Slices(self)

    async def in_thread(
        self,
        job: Callable[[*Arguments], T],
        *arguments: *Arguments,
        limiter: trio.CapacityLimiter | None = None,
    ) -> T:
        """The job must touch nothing that a task changes. Cancelling abandons it."""
        async with limiter or self._limiter:
            yields = self.load.share > _LIGHT_LOAD
            return await self._threads.run(partial(job, *arguments), yields=yields)

    async def run(self) -> None:
        while True:
            await self._taken.wait()
            await self._give_turns()
            self._is_taken = False
            self.load.resume()

    async def _give_turns(self) -> None:
        pause_at = trio.current_time() + _PERIOD_S
        while True:
            await self._until_idle()
            if not self._waiting:
                return
            if trio.current_time() >= pause_at:
                self.load.resume()
                await trio.sleep(_PAUSE_S)
                self.load.pause()
                pause_at = trio.current_time() + _PERIOD_S
            self._waiting.unpark()  # Even after a pause, or a slow enough loop would give no turn.

    async def _until_idle(self) -> None:
        with trio.move_on_after(_PATIENCE_S):  # The turn itself may use all this.
            await self._all_are_blocked()
            return
        self.load.resume()
        with trio.move_on_after(_PATIENCE_S):
            await self._all_are_blocked()
            self.load.discard()
        self.load.pause()


class Slices:
    """For a long loop: `await slices.pace()` in each round takes a new turn when one is due."""

    def __init__(self, spare: SpareTime) -> None:
        self._spare, self._ends_at = spare, -math.inf

    async def pace(self) -> None:
        if trio.current_time() >= self._ends_at:
            await self._spare.turn()
            self._ends_at = trio.current_time() + SLICE_S
