"""Keeps the values that were used last, up to a total weight."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

import trio

V = TypeVar("V")


class Cache(Generic[V]):
    def __init__(self, most_values: int, most_weight: int, weigh: Callable[[V], int]) -> None:
        self._most_values, self._most_weight, self._weigh = most_values, most_weight, weigh
        self._kept: dict[Hashable, tuple[float, V]] = {}  # The last used comes last.
        self._makers: WeakValueDictionary[Hashable, trio.Lock] = WeakValueDictionary()

    def find(self, key: Hashable, version: float = 0) -> V | None:
        """None unless it is of that version or a later one."""
        if (kept := self._kept.get(key)) is None or kept[0] < version:
            return None
        self._kept[key] = self._kept.pop(key)
        return kept[1]

    def put(self, key: Hashable, value: V, version: float = 0) -> None:
        self.discard(key)
        self._kept[key] = version, value
        weight = sum(self._weigh(one) for _, one in self._kept.values())
        while len(self._kept) > self._most_values or (
            weight > self._most_weight and len(self._kept) > 1
        ):
            weight -= self._weigh(self._kept.pop(next(iter(self._kept)))[1])

    def discard(self, key: Hashable) -> None:
        self._kept.pop(key, None)

    async def get(self, key: Hashable, make: Callable[[], Awaitable[V]], version: float = 0) -> V:
        """Those who ask at the same time share one call of `make`."""
        if (value := self.find(key, version)) is not None:
            return value
        lock = self._makers.setdefault(key, trio.Lock())
        async with lock:
            if (value := self.find(key, version)) is None:
                self.put(key, value := await make(), version)
            return value
