"""Works out which of a Dynablaster game's ticks had to send a frame. No I/O.

A tick that changes nothing sends nothing, so silence alone proves no lateness. A frame is owed once
a command that must have an effect has had time to arrive. With none on its way, the player asks for
the map: a prompt answer shows that the game was only quiet, and a slow one that it had stalled.
"""

import math

from tickhall.load.timing import Beat
from tickhall.load.waits import Wait

_ASK_AFTER_TICKS = 3


class OwedFrames:
    def __init__(self, beat: Beat, jitter_s: float) -> None:
        """`jitter_s` is how much longer than the quickest a round trip may take."""
        self._beat, self._spare_s = beat, jitter_s + beat.interval / 4
        self.heard_at = 0.0
        self.round_trip_s = math.inf  # No answer has come sooner.
        self._command_at: float | None = None  # The oldest that has shown no effect.
        self._asked_at: float | None = None

    def sent(self, turn: float) -> None:
        if self._command_at is None:
            self._command_at = turn

    def should_ask(self, turn: float) -> bool:
        """If so, the caller sends GETMAP."""
        if turn < self.heard_at + _ASK_AFTER_TICKS * self._beat.interval:
            return False
        if must_ask := self._command_at is None and self._asked_at is None:
            self._asked_at = turn
        return must_ask

    def first_owed(self, now: float) -> int | None:
        """How many ticks after the latest came the first that should have been heard by now."""
        beat, allowed = self._beat, self.round_trip_s + self._spare_s
        if self.map_is_overdue(now):
            return beat.ticks_until(self.heard_at + beat.interval / 4)
        if self._command_at is not None and self._command_at + allowed < now:
            return min(beat.ticks_until(self._command_at + allowed), beat.ticks_by(now))
        return None

    def map_is_overdue(self, now: float) -> bool:
        allowed = self.round_trip_s + self._spare_s + self._beat.interval / 2
        return self._asked_at is not None and now > self._asked_at + allowed

    def silent_since(self, ticks: int) -> float:
        """Leaves out the ticks that may have had nothing to send."""
        return max(self.heard_at, (self._beat.due or 0) + (ticks - 1) * self._beat.interval)

    def wait(self, kind: str, now: float) -> Wait | None:
        if (ticks := self.first_owed(now)) is None:
            return None
        due, interval = self._beat.due or self.heard_at, self._beat.interval
        return Wait(kind, self.silent_since(ticks), due + ticks * interval, interval)

    def heard(self, now: float, oldest_command: float | None) -> None:
        self.heard_at, self._command_at, self._asked_at = now, oldest_command, None
