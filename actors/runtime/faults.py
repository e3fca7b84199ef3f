"""What a world actor decides after its rules have raised: whose input to drop, and when to stop."""

from collections.abc import Sequence
from typing import Any

from actors.storage.journal import Journal
from worlds.contract.world import Seat

# A world that raises is restarted, unless it has done so this often with few ticks between.
MOST_FAULTS = 3
_TICKS_TO_FORGIVE = 100


class FaultCount:
    __slots__ = ("_count", "_last_tick")

    def __init__(self) -> None:
        self._count = self._last_tick = 0

    def is_one_too_many(self, tick: int) -> bool:
        self._count = 1 if tick > self._last_tick + _TICKS_TO_FORGIVE else self._count + 1
        self._last_tick = tick
        return self._count >= MOST_FAULTS


def seats_at_fault(journal: Journal, actions: Sequence[tuple[Seat, Any]]) -> set[Seat]:
    """Finds the seats without whose actions a tick can be played, by trying it on copies."""
    innocent: set[Seat] = set()
    seats = dict.fromkeys(seat for seat, _ in reversed(actions))  # Bots cannot be kept out.
    for seat in seats:
        if journal.could_step([one for one in actions if one[0] == seat or one[0] in innocent]):
            innocent.add(seat)
    return seats.keys() - innocent
