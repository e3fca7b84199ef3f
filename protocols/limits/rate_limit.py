"""A token bucket that looks at the clock only when it is empty, since messages are many."""

from collections.abc import Callable

import trio


class RateLimit:
    """Holds `burst_s` seconds' worth. After a rest, twice that may pass at once."""

    __slots__ = ("_clock", "_filled_at", "_most", "_rate", "left")

    def __init__(
        self, per_second: float, burst_s: float = 1, clock: Callable[[], float] = trio.current_time
    ) -> None:
        self._rate, self._clock, self._filled_at = per_second, clock, clock()
        self.left = self._most = max(1, per_second * burst_s)

    def spend(self, amount: int = 1) -> bool:
        """False if nothing is left. A large amount leaves a debt, which time pays off."""
        if self.left < 1 and not self.refill():
            return False
        self.left -= amount
        return True

    def refill(self) -> bool:
        """Whether anything is left after it."""
        now = self._clock()
        self.left = min(self._most, self.left + (now - self._filled_at) * self._rate)
        self._filled_at = now
        return self.left >= 1

    def wait_s(self) -> float:
        """Until one can be spent. Asked before each `spend`, it lets only one burst pass."""
        return 0 if self.refill() else (1 - self.left) / self._rate
