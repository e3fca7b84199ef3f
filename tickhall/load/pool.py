"""Starts the generator processes, shares the games out among them, and gathers their status."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
import trio

from tickhall.load.children import Child, open_children
from tickhall.load.generator import GeneratorSetup, GeneratorStatus, Order
from tickhall.load.plan import Behaviour, Levels, Target


class GeneratorPool:
    def __init__(self, children: list[Child]) -> None:
        self._children = children

    async def order(
        self, levels: Levels | None = None, ramp_up_s: float = 0
    ) -> list[GeneratorStatus]:
        """Returns what each generator has recorded since the last order."""
        count = len(self._children)
        with trio.CancelScope(shield=True):  # A status left unread would answer the next order.
            for index, child in enumerate(self._children):
                share = None
                if levels is not None:
                    share = {kind: (games + index) // count for kind, games in levels.items()}
                await child.tell(Order(share, ramp_up_s))
            lines = [await child.hear() for child in self._children]
        return [msgspec.json.decode(line, type=GeneratorStatus) for line in lines]


@asynccontextmanager
async def open_pool(
    target: Target, behaviour: Behaviour, processes: int
) -> AsyncIterator[GeneratorPool]:
    """Leaving the block waits until the generators have ended their games."""
    async with open_children("tickhall.load.generator", processes, "a generator") as children:
        for index, child in enumerate(children):
            await child.tell(GeneratorSetup(target, behaviour, index))
        yield GeneratorPool(children)
