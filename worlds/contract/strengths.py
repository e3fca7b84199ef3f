"""Makes weaker opponents of a built-in bot that plays in real time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from worlds.contract.rng import Rng
from worlds.contract.world import Bot, Seat

_MakeBot = Callable[[Seat, int, Any], Bot]


class _Hesitant:
    """Lets some of its turns go by."""

    def __init__(self, make: _MakeBot, percent: int, seat: Seat, seed: int, settings: Any) -> None:
        self._bot, self._percent, self._rng = make(seat, seed, settings), percent, Rng(seed + 1)

    def decide(self, observation: Any, /) -> Sequence[Any]:
        return () if self._rng.below(100) < self._percent else self._bot.decide(observation)


def strengths(make: _MakeBot, *, easy_percent: int, medium_percent: int) -> dict[str, _MakeBot]:
    """A plug-in's `bots`, weakest first. The percentages are of turns that are let go by."""
    return {
        "builtin:easy": partial(_Hesitant, make, easy_percent),
        "builtin:medium": partial(_Hesitant, make, medium_percent),
        "builtin:hard": make,
        "builtin": make,
    }
