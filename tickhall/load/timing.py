"""A simulated client's two clocks: its own schedule, and the server's beat as it arrives."""

import math

import trio

from actors.runtime.channels import Wakeup
from actors.runtime.metrics import Metrics
from actors.runtime.metronome import Metronome
from tickhall.load.recorder import Recorder

LAG = "generator.lag"
_CLOCK_DRIFT = 1e-4  # Two machines' clocks may run this far apart.
_metronome: trio.lowlevel.RunVar[Metronome] = trio.lowlevel.RunVar("metronome")


def shared_metronome() -> Metronome:
    try:
        return _metronome.get()
    except LookupError:
        _metronome.set(metronome := Metronome(Metrics()))
        trio.lowlevel.spawn_system_task(metronome.run)
        return metronome


class Schedule:
    """Evenly spaced turns. None is skipped or moved, however late we or the server run."""

    def __init__(self, period: float, phase: float, recorder: Recorder) -> None:
        self._period, self._recorder = period, recorder
        self._next = trio.current_time() + phase * period
        self._alarm = Wakeup()
        self._metronome = shared_metronome()

    async def turn(self) -> float:
        """Waits for the next turn, and returns the time that it was meant for."""
        due_ms = math.ceil(self._next * 1000)
        self._next += self._period
        self._metronome.call_at(due_ms, self._alarm.set)
        await self._alarm.wait()
        self._recorder.time(LAG, trio.current_time() - due_ms / 1000)
        return due_ms / 1000


class Beat:
    """Finds a game's tick times from arrivals alone: the earliest arrivals are taken as on time."""

    def __init__(self, interval: float) -> None:
        self.interval = interval
        self.due: float | None = None  # When the latest tick should have come.
        self._arrived = self._early = 0.0

    def ticks_until(self, time: float) -> int:
        """From the latest tick to the first whose beat is no earlier than `time`."""
        return max(1, math.ceil((time - (self.due or time)) / self.interval))

    def ticks_by(self, now: float) -> int:
        """From the latest tick to the last whose beat has come."""
        return max(1, int((now - (self.due or now)) / self.interval + 0.1))

    def arrive(self, now: float, ticks: int | None) -> tuple[float, int] | None:
        """Lateness and skipped ticks, if this arrival shows them.

        `ticks` is how many have been played since the last arrival, where that is known.
        """
        interval, bunched = self.interval, now - self._arrived < self.interval / 4
        self._arrived = now
        if self.due is None:
            self.due = now
            return None
        if ticks is None:
            ticks = self.ticks_by(now)
        due = self.due + ticks * interval * (1 + _CLOCK_DRIFT)
        if bunched and now < due - interval / 2:
            return None  # It was held up with the one before, and counted as skipped then.
        if now < due:
            # One early arrival may be a very late one, and so may a few that come in a bunch.
            early, self._early = self._early, 0 if bunched else due - now
            self.due = due - min(early, self._early)
            return None if bunched else (0.0, 0)
        self._early = 0
        skipped = int((now - due) / interval + 0.5)
        self.due = due + skipped * interval
        return now - due, skipped
