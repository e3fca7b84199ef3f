"""What all simulated clients share."""

import random
from collections.abc import Mapping

from tickhall.load.recorder import Recorder
from tickhall.load.timing import Beat

PATIENCE_S = 5.0  # For a connection, or for any answer.
LATE_SHARE = 0.2  # Of the replies of a polled player that misbehaves.
TIMELY_SHARE = 0.75  # Of the time allowed for a reply. The rest is for its way back.


class Violation(Exception):
    """The server sent something that its rules or its wire do not allow."""


class Player:
    """Only a well-behaved player's timings and errors count. Anyone's violations do."""

    game: str

    def __init__(self, seed: int, misbehaves: bool, recorder: Recorder | None) -> None:
        self.random = random.Random(seed)
        self.recorder = recorder or Recorder()
        self._misbehaves = misbehaves
        self._latency, self._lateness = f"{self.game}.latency", f"{self.game}.lateness"
        self._actions, self._messages = f"{self.game}.actions", f"{self.game}.messages"

    def _count(self, name: str, amount: int = 1) -> None:
        self.recorder.counts[f"{self.game}.{name}"] += amount

    def _answered(self, seconds: float) -> None:
        if not self._misbehaves:
            self.recorder.time(self._latency, seconds)

    def _ticked(self, beat: Beat, now: float, ticks: int | None) -> None:
        if (timing := beat.arrive(now, ticks)) and not self._misbehaves:
            self.recorder.time(self._lateness, timing[0])
            self.recorder.counts[f"{self.game}.ticks"] += 1
            if timing[1]:
                self._count("skipped_ticks", timing[1])

    def _fail(self, cause: str, amount: int = 1) -> None:
        if not self._misbehaves:
            self.recorder.errors[f"{self.game}: {cause}"] += amount

    def _violated(self, violation: Violation) -> None:
        self.recorder.violation(f"{self.game}: {violation}")


def read_poll_headers(headers: Mapping[bytes, bytes]) -> tuple[int, float, str]:
    """The tick, the seconds allowed for the reply, and what became of the last reply."""
    try:
        allowed = int(headers[b"x-tickhall-deadline-ms"]) / 1000
        outcome = headers[b"x-tickhall-last-reply"].decode()
        return int(headers[b"x-tickhall-tick"]), max(0, allowed), outcome
    except (KeyError, ValueError):
        raise Violation("an X-Tickhall header is missing or malformed") from None


LOST_INPUT = "lost input"
COUNTED_LATE = "timely reply counted late"
NOT_POLLED = "the bots are not polled"
NO_ANSWER = f"no answer in {PATIENCE_S:.0f} s"
