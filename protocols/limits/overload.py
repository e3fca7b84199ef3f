"""Tells sustained lateness, which new games would make worse, from a stall that passes."""

import time
from collections.abc import Callable

import structlog
import trio

from actors.runtime.metronome import Metronome

log = structlog.get_logger()

_LOOK_EVERY_MS = 1000
_LATE_LOOKS = 4  # One stall, however long, spoils two at most.
_TIMELY_LOOKS = 2
_BUSY_SHARE = 0.5  # Of a core. With less, other programs are the cause, and they may pass.
_HOPELESS = 10  # Times the limit. Then the cause no longer matters.


class OverloadWatch:
    def __init__(
        self,
        metronome: Metronome,
        limit_ms: int,
        cpu_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self._metronome, self.limit_ms = metronome, limit_ms
        self._cpu_clock = cpu_clock
        self.overloaded = False
        self._looks_to_the_contrary = 0
        self._totals = self._read_totals()
        self._look_later()

    def _look_later(self) -> None:
        self._due_ms = int(trio.current_time() * 1000) + _LOOK_EVERY_MS
        self._metronome.call_at(self._due_ms, self._look)

    def _read_totals(self) -> tuple[float, float, float, float]:
        metronome = self._metronome
        return trio.current_time(), self._cpu_clock(), metronome.beats, metronome.lateness_s

    def _look(self) -> None:
        before, self._totals = self._totals, self._read_totals()
        seconds, cpu_s, ticks, late_s = (a - b for a, b in zip(self._totals, before, strict=True))
        # This look counts as a tick, for a server whose games have no deadlines.
        mean_s = (late_s + trio.current_time() - self._due_ms / 1000) / (ticks + 1)
        is_busy = cpu_s >= seconds * _BUSY_SHARE
        self._note(1000 * mean_s > self.limit_ms * (1 if is_busy else _HOPELESS), mean_s)
        self._look_later()

    def _note(self, is_late: bool, mean_s: float) -> None:
        contrary = 0 if is_late == self.overloaded else self._looks_to_the_contrary + 1
        if contrary >= (_LATE_LOOKS if is_late else _TIMELY_LOOKS):
            self.overloaded, contrary = is_late, 0
            event = "overloaded" if is_late else "no longer overloaded"
            log.warning(event, mean_lateness_ms=round(mean_s * 1000))
        self._looks_to_the_contrary = contrary
