"""What all simulated clients share."""

import random
from collections.abc import Mapping

import trio

from tickhall.load.network import StreamPath, current_network
from tickhall.load.recorder import Recorder
from tickhall.load.timing import Beat
from tickhall.load.waits import record_missed_ticks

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
        self._network = current_network()
        self._path: StreamPath | None = None  # For a client on TCP, unless the network is perfect.
        if not self._network.conditions.are_perfect:
            self._path = StreamPath(self._network.conditions, seed, self._count)

    def _count(self, name: str, amount: int = 1) -> None:
        self.recorder.counts[f"{self.game}.{name}"] += amount

    def _answered(self, seconds: float) -> None:
        if not self._misbehaves:
            self.recorder.time(self._latency, seconds)

    def _joined(self, began: float, now: float) -> None:
        self.recorder.waits.end_given_up(self.game, now)
        if not self._misbehaves:
            self.recorder.time(f"{self.game}.joining", now - began)

    def _heard_after(self, silence_s: float) -> None:
        if not self._misbehaves:
            self.recorder.silence(self.game, silence_s)

    def _ticked(self, beat: Beat, now: float, ticks: int | None) -> None:
        if (timing := beat.arrive(now, ticks)) and not self._misbehaves:
            late_s, skipped = timing
            self.recorder.time(self._lateness, late_s)
            self.recorder.counts[f"{self.game}.ticks"] += 1
            if skipped:
                self._count("skipped_ticks", skipped)
                interval = beat.interval
                record_missed_ticks(self.recorder, self.game, late_s - interval, interval, skipped)

    def _fail(self, cause: str, amount: int = 1) -> None:
        if not self._misbehaves:
            self.recorder.errors[f"{self.game}: {cause}"] += amount

    def _violated(self, violation: Violation) -> None:
        self.recorder.violation(f"{self.game}: {violation}")


class PolledClient(Player):
    """A bot that the server calls."""

    _was_timely = False  # Whether the last reply left in good time.
    _was_held_up = False  # Whether the simulated network took the time that it had.

    async def _send_reply(self, polled_at: float, asked_at: float, allowed: float) -> None:
        """`polled_at` is when the poll truly came, and `asked_at` the tick's beat as we see it."""
        arrival = trio.current_time()
        if self._path is not None:
            arrival = self._path.outward.arrival(arrival)
            asked_at = min(polled_at, asked_at - self._network.conditions.delay_ms / 1000)
            self._was_held_up = arrival >= polled_at + allowed * TIMELY_SHARE
        self._was_timely = arrival < asked_at + allowed * TIMELY_SHARE
        if self._path is not None:
            await trio.sleep_until(arrival)

    def _reply_failed(self, outcome: str) -> None:
        if outcome == "late" and self._was_held_up:
            self._count(LATE_REPLIES)
        else:
            timely = outcome == "late" and self._was_timely
            self._fail(COUNTED_LATE if timely else f"reply counted {outcome}")


def read_poll_headers(headers: Mapping[bytes, bytes]) -> tuple[int, float, str]:
    """The tick, the seconds allowed for the reply, and what became of the last reply."""
    try:
        allowed = int(headers[b"x-tickhall-deadline-ms"]) / 1000
        outcome = headers[b"x-tickhall-last-reply"].decode()
        return int(headers[b"x-tickhall-tick"]), max(0, allowed), outcome
    except (KeyError, ValueError):
        raise Violation("an X-Tickhall header is missing or malformed") from None


DROPPED, LATE_REPLIES = "dropped_connections", "late_replies"
CANNOT_CHOOSE = "a player cannot choose an action"
LOST_INPUT = "lost input"
COUNTED_LATE = "timely reply counted late"
NOT_POLLED = "the bots are not polled"
NO_ANSWER = f"no answer in {PATIENCE_S:.0f} s"
