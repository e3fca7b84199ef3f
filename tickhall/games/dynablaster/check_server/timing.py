"""When things happened at the server, as far as a client can be sure. No I/O.

The time at which a message arrives proves only that its news is no later. So the checker keeps
asking for the map: what a map does not show had not happened when it was asked for. Each event
thus lies between two bounds, which a slow network widens but cannot make wrong.
"""

from collections import deque
from dataclasses import dataclass

POLL_PAUSE_S = 0.15  # From one map to the next GETMAP. One such exchange is a *round*.
_STALL_S = 0.15  # A round that is slower than the best by this much may have cost a tick.
_SLOWEST_ROUND_TRIP_S = 0.4  # Any more is taken for a stall, even if it is the best so far.
_TICK_S = 0.3  # A server may act only once in 250 ms.
_DRIFT = 0.1  # One that sleeps between ticks runs slow.


@dataclass(frozen=True)
class Moment:
    earliest: float
    latest: float
    # The time in which the server may have stood still, summed up to each bound.
    stalled_before: float
    stalled_after: float


@dataclass(frozen=True)
class Span:
    """The bounds of the time between two moments."""

    least: float
    most: float
    # After a stall, one server skips the ticks that it missed, and another hurries.
    stalled: float = 0

    @classmethod
    def between(cls, first: Moment, last: Moment) -> "Span":
        least, most = max(0, last.earliest - first.latest), last.latest - first.earliest
        return cls(least, most, last.stalled_after - first.stalled_before)

    def is_under(self, seconds: float) -> bool:
        return self.most + self.stalled < seconds - _TICK_S

    def is_over(self, seconds: float) -> bool:
        return self.least - self.stalled > seconds * (1 + _DRIFT) + _TICK_S

    def __str__(self) -> str:
        return f"between {self.least:.2f} and {self.most:.2f} s"


class Clock:
    """That of one game, kept from its rounds."""

    def __init__(self, started_at: float) -> None:
        self.rounds = 0
        self._asked_at = self._answered_at = started_at
        self._best_s = _SLOWEST_ROUND_TRIP_S
        self._stalled = deque([0.0] * 3, maxlen=3)  # Hurrying may outlast the round of the stall.

    def moment(self, now: float) -> Moment:
        """That of something first seen now."""
        return Moment(self._asked_at, now, self._stalled[0], self._stalled[-1] + self._stall(now))

    def end_round(self, asked_at: float, now: float) -> None:
        self._stalled.append(self._stalled[-1] + self._stall(now))
        self._best_s = min(self._best_s, now - asked_at)
        self._asked_at, self._answered_at = asked_at, now
        self.rounds += 1

    def _stall(self, now: float) -> float:
        delay = now - self._answered_at - POLL_PAUSE_S - self._best_s
        return delay + POLL_PAUSE_S if delay > _STALL_S else 0


class Rate:
    """Finds a run of events that came faster than 4 a second."""

    def __init__(self, events: int, spare: int) -> None:
        """`spare` of them may come all at once."""
        self.events, self._least_s = events, (events - spare) / 4
        self._moments: deque[Moment] = deque(maxlen=events)

    @property
    def is_full(self) -> bool:
        return len(self._moments) == self.events

    def add(self, moment: Moment) -> Span | None:
        """Returns the time that the last run took, if it was too short."""
        self._moments.append(moment)
        span = Span.between(self._moments[0], moment)
        if not (self.is_full and span.is_under(self._least_s)):
            return None
        self._moments.clear()
        return span
