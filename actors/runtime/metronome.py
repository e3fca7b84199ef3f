"""One timer for all worlds.

A sleeping task for each world would cost a cancel scope and a turn of the event loop each tick.
Here worlds that are due together share one wake-up, and their beats are spread over slots so that
few are due together. Times are whole milliseconds on trio's clock.

Before its calls it reads the sockets of its `reader`, so what came before a deadline counts in
that tick. While they bring input it looks at them in each slot, and after a lull, at once.
"""

import heapq
import math
from collections.abc import Callable
from contextlib import closing

import trio

from actors.runtime.metrics import Metrics
from actors.runtime.slot_reader import SlotReader
from actors.runtime.supervision import report_fault
from actors.runtime.timers import Timer, TrioTimer

SLOT_MS = 10
_STAGGER_SLOTS = 25
_READ_AHEAD_S, _MANY_SOCKETS = 0.001, 12
_PULSE_S = 1.0
_STOPPED_AFTER_S = 5.0


def slot_after(time_s: float) -> int:
    return (int(time_s * 1000) // SLOT_MS + 1) * SLOT_MS


def _next_reading(now: float, sockets: int) -> float:
    """Many sockets would delay a slot's ticks, so they are worth a wake-up just ahead of it."""
    slot_s = slot_after(now + _READ_AHEAD_S) / 1000
    return slot_s - _READ_AHEAD_S if sockets >= _MANY_SOCKETS else slot_s


class Metronome:
    def __init__(self, metrics: Metrics, make_timer: Callable[[], Timer] = TrioTimer) -> None:
        """Its timer is for sleeps between slots that bring input."""
        self._make_timer = make_timer
        self.now = trio.lowlevel.current_clock().current_time  # Quicker than `trio.current_time`.
        self.metrics, self.reader = metrics, SlotReader(metrics)
        self.beats, self.lateness_s = 0, 0.0  # In all, of every game's ticks that had a deadline.
        self._calls: dict[int, list[Callable[[], None]]] = {}
        self._times: list[int] = []
        self._wakes_at = -math.inf
        self._lull = trio.CancelScope()
        self._timer: Timer | None = None  # While it sleeps on that, and not in a lull.
        self._turn = 0
        self.reached = -math.inf  # All that was due by this time, in seconds, has been called.

    @property
    def ticking(self) -> bool:
        return self.now() - self.reached < _STOPPED_AFTER_S

    def first_beat(self, interval_ms: int) -> int:
        """A slot within one interval from now. Each call takes the next slot in turn."""
        slots = max(1, min(_STAGGER_SLOTS, interval_ms // SLOT_MS))
        soonest = int(self.now() * 1000) // SLOT_MS + 1
        self._turn += 1
        return (soonest + (self._turn - soonest) % slots) * SLOT_MS

    def call_at(self, time_ms: int, call: Callable[[], None]) -> None:
        """`call` must be quick, and cannot be withdrawn. If it raises, the others still come."""
        if calls := self._calls.get(time_ms):
            calls.append(call)
            return
        self._calls[time_ms] = [call]
        heapq.heappush(self._times, time_ms)
        if (time_s := time_ms / 1000) < self._wakes_at:
            self._wakes_at = time_s
            if self._timer is None:
                self._lull.deadline = time_s
            else:
                self._timer.bring_forward(time_s)

    async def run(self) -> None:
        times, read_at = self._times, -math.inf
        with closing(self._make_timer()) as timer:
            while True:
                self.reached = now = self.now()
                if (sockets := self.reader.read(now)) and read_at <= now:
                    read_at = _next_reading(now, sockets)
                self._call_all_due(now)
                had_input = read_at > now  # Since the last slot's reading.
                latest = read_at if had_input else now + _PULSE_S
                self._wakes_at = min(latest, times[0] / 1000) if times else latest
                try:
                    if had_input:
                        self._timer = timer
                        await timer.sleep_until(self._wakes_at)
                    else:
                        with trio.CancelScope(deadline=self._wakes_at) as self._lull:
                            await trio.lowlevel.wait_readable(self.reader.fileno())
                finally:
                    self._timer, self._wakes_at = None, -math.inf

    def _call_all_due(self, now: float) -> None:
        while self._times and self._times[0] / 1000 <= now:
            for call in self._calls.pop(heapq.heappop(self._times)):
                try:
                    call()
                except Exception as error:
                    report_fault(self.metrics, "timer", error)
