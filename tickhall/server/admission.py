"""Decides whether the server has room for one more game."""

import trio

from actors.runtime.kind import Unavailable
from actors.runtime.metronome import Metronome
from actors.runtime.spare_time import Load
from protocols.limits.gate import Gate
from protocols.limits.overload import OverloadWatch
from protocols.transport.descriptors import FOR_HTTP, SHORTAGE, too_few_left

_MEASURE_EVERY_MS = 500


class Admission:
    """Load keeps games out before ticks run late. Lateness does when the cause is not our load."""

    def __init__(self, gate: Gate, metronome: Metronome, load: Load) -> None:
        self._gate, self._metronome, self._load = gate, metronome, load
        self._lateness = OverloadWatch(metronome, gate.limits.overload_lateness_ms)
        self.overloaded_by: str | None = None  # The name of the limit.
        self._measure()

    def __call__(self, live_games: int) -> None:
        """Raises `Unavailable`."""
        gate = self._gate
        if live_games >= gate.limits.games:
            raise gate.refusal("games", "the server is full; try again later")
        if limit := self._limit_passed():
            raise gate.refusal(limit, "the server is overloaded; try later")
        if too_few_left(FOR_HTTP):
            gate.count("descriptors")
            raise Unavailable(SHORTAGE)

    def _limit_passed(self) -> str | None:
        limit = None
        if self._lateness.overloaded:
            limit = "overload_lateness_ms"
        elif 100 * self._load.share > self._gate.limits.overload_percent:
            limit = "overload_percent"
        self._metronome.metrics.overloaded.set(limit is not None)
        self.overloaded_by = limit
        return limit

    def _measure(self) -> None:
        self._lateness.limit_ms = self._gate.limits.overload_lateness_ms
        self._metronome.metrics.load.set(self._load.share)
        self._limit_passed()
        self._metronome.call_at(int(trio.current_time() * 1000) + _MEASURE_EVERY_MS, self._measure)
