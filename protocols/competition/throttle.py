"""How often each caller may do something."""

import math

import trio

from protocols.api.replies import Problem, current_gate

_CALLERS = 10_000  # When full, the one heard from longest ago is forgotten.


def too_many(what: str) -> Problem:
    current_gate().count("competition")
    return Problem(429, f"too many {what}")


class Throttle:
    """Allows a burst, and then one every `interval_s`."""

    def __init__(self, what: str, burst: int, interval_s: float) -> None:
        self._what, self._burst, self._interval_s = what, burst, interval_s
        self._rested_at: dict[str, float] = {}

    def check(self, caller: str) -> None:
        owed_s = self._rested_at.get(caller, -math.inf) - trio.current_time()
        if (wait_s := owed_s - (self._burst - 1) * self._interval_s) > 0:
            raise too_many(f"{self._what}; try again in {math.ceil(wait_s)} s")

    def take(self, caller: str) -> None:
        self.check(caller)
        rested_at = max(self._rested_at.pop(caller, -math.inf), trio.current_time())
        self._rested_at[caller] = rested_at + self._interval_s
        if len(self._rested_at) > _CALLERS:
            del self._rested_at[next(iter(self._rested_at))]
