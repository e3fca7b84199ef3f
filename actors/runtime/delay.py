"""Holds a game's views back from its watchers, in a bounded amount of memory."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

import trio

from actors.runtime.metronome import Metronome, slot_after

T = TypeVar("T")

# Views that wait. They are spaced out so as to fit, but at least `_FEWEST` are kept in one delay.
HELD_BYTES = 1 << 20
_FEWEST = 4
_OVERHEAD_BYTES = 200


class Delay(Generic[T]):
    """Each view must be whole, since one that comes too soon replaces the one before it.

    No view is shown early, and the last one put is always shown.
    """

    def __init__(self, metronome: Metronome, delay_s: float, show: Callable[[T], None]) -> None:
        self._metronome, self._delay_s, self._show = metronome, delay_s, show
        self._held: deque[tuple[float, T]] = deque()  # With the time at which each is due.
        self._newest_since = self._newest_needs_s = 0.0
        self._has_timer = False

    def put(self, view: T, size: int) -> None:
        now = trio.current_time()
        if self._held and now < self._newest_since + self._newest_needs_s:
            self._held.pop()
        else:
            self._newest_since = now
        share = min((size + _OVERHEAD_BYTES) / HELD_BYTES, 1 / _FEWEST)
        self._newest_needs_s = self._delay_s * share
        self._held.append((now + self._delay_s, view))
        self._set_timer()

    def skip_to_the_end(self) -> None:
        """For a game that has ended, and so has nothing left to hide."""
        if self._held:
            self._show(self._held[-1][1])
        self.clear()

    def clear(self) -> None:
        self._held.clear()

    def _set_timer(self) -> None:
        if self._held and not self._has_timer:
            self._has_timer = True
            self._metronome.call_at(slot_after(self._held[0][0]), self._show_what_is_due)

    def _show_what_is_due(self) -> None:
        self._has_timer, now = False, trio.current_time()
        due = []
        while self._held and self._held[0][0] <= now:
            due = [self._held.popleft()[1]]
        self._set_timer()
        for view in due:
            self._show(view)
