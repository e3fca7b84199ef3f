"""How often each caller may do something."""

import math

from protocols.api.replies import Problem, current_gate
from protocols.limits.rate_limit import RateLimit

_CALLERS = 10_000  # When full, the one heard from longest ago is forgotten.


def too_many(what: str) -> Problem:
    current_gate().count("competition")
    return Problem(429, f"too many {what}")


class CallerLimit:
    """A `RateLimit` for each caller, which allows a burst and then one every `interval_s`."""

    def __init__(self, what: str, burst: int, interval_s: float) -> None:
        self._what, self._rate, self._burst_s = what, 1 / interval_s, burst * interval_s
        self._limits: dict[str, RateLimit] = {}

    def check(self, caller: str) -> None:
        if (limit := self._limits.get(caller)) and (wait_s := limit.wait_s()):
            raise too_many(f"{self._what}; try again in {math.ceil(wait_s)} s")

    def take(self, caller: str) -> None:
        self.check(caller)
        limit = self._limits.pop(caller, None) or RateLimit(self._rate, self._burst_s)
        limit.spend()
        self._limits[caller] = limit
        if len(self._limits) > _CALLERS:
            del self._limits[next(iter(self._limits))]
