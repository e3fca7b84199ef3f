"""Starts the generator processes, shares the games out among them, and gathers their status."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import msgspec
import trio
from msgspec.structs import replace

from tickhall.load.addresses import holds_one_game
from tickhall.load.children import Child, open_children
from tickhall.load.generator import GeneratorSetup, GeneratorStatus, Order
from tickhall.load.plan import Behaviour, Levels, Target


class GeneratorPool:
    def __init__(self, children: list[Child]) -> None:
        self._children = children

    async def order(
        self, levels: Levels | None = None, ramp_up_s: float = 0, **more: Any
    ) -> list[GeneratorStatus]:
        """Returns what each generator has recorded since the last order. `more` is of `Order`."""
        count = len(self._children)
        with trio.CancelScope(shield=True):  # A status left unread would answer the next order.
            for index, child in enumerate(self._children):
                share = None
                if levels is not None:
                    share = {kind: (games + index) // count for kind, games in levels.items()}
                await child.tell(Order(share, ramp_up_s, **more))
            lines = [await child.hear() for child in self._children]
        return [msgspec.json.decode(line, type=GeneratorStatus) for line in lines]


@asynccontextmanager
async def open_pool(
    target: Target, behaviour: Behaviour, processes: int, class_folders: Sequence[str] = ()
) -> AsyncIterator[GeneratorPool]:
    """Leaving the block waits until the generators have ended their games."""
    async with open_children("tickhall.load.generator", processes, "a generator") as children:
        for index, child in enumerate(children):
            own = _share_of(target, index, processes)
            await child.tell(GeneratorSetup(own, behaviour, index, list(class_folders)))
        yield GeneratorPool(children)


def _share_of(target: Target, index: int, count: int) -> Target:
    """An address that holds one game goes to one generator. The last gets the first game."""
    first = count - 1 - index
    addresses = {}
    for kind, every in target.addresses.items():
        start = first % len(every)
        in_turn = every[start:] + every[:start]
        addresses[kind] = every[first::count] if holds_one_game(every[0]) else in_turn
    return replace(target, addresses=addresses)
