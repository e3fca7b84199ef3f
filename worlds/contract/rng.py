"""A random generator that is part of a world's state.

SplitMix64 in plain integers: one seed gives the same numbers on every Python version, which the
standard library's `shuffle` and `randrange` do not promise.
"""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct

T = TypeVar("T")
_WORD = (1 << 64) - 1


class Rng(Struct):
    state: int

    def below(self, bound: int) -> int:
        """A number from 0 to `bound - 1`."""
        self.state = word = (self.state + 0x9E3779B97F4A7C15) & _WORD
        word = ((word ^ (word >> 30)) * 0xBF58476D1CE4E5B9) & _WORD
        word = ((word ^ (word >> 27)) * 0x94D049BB133111EB) & _WORD
        return ((word ^ (word >> 31)) * bound) >> 64

    def between(self, low: int, high: int) -> int:
        """A number from `low` to `high`, both included."""
        return low + self.below(high - low + 1)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """`count` different items, in random order."""
        pool = list(items)
        for index in range(count):
            other = self.between(index, len(pool) - 1)
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]
