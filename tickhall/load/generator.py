"""One generator process. It keeps its share of the games going, and reports when asked.

Orders come as JSON lines on standard input, and each is answered with a report on standard output.
When the input closes, for whatever reason, it ends its games and exits.
"""

import os
import random
import sys
import time

import msgspec
import trio
from msgspec import Struct

from tickhall.load.plan import KINDS, Behaviour, Levels, Target
from tickhall.load.recorder import Snapshot
from tickhall.load.tables import Tables, open_tables
from tickhall.system.errors import exit_on_command_error
from tickhall.system.process import raise_open_file_limit, read_lines, tune_interpreter

_SHORTEST_GAME_S = 1.0  # A game that fails at once is not tried again at once.


class GeneratorSetup(Struct):
    target: Target
    behaviour: Behaviour
    index: int


class Order(Struct):
    levels: Levels | None = None  # None: carry on.
    ramp_up_s: float = 0


class GeneratorStatus(Struct):
    snapshot: Snapshot
    live: Levels
    changing: int  # Games that still wait to be made or ended.
    cpu_s: float


class _Generator:
    def __init__(self, setup: GeneratorSetup, tables: Tables, nursery: trio.Nursery) -> None:
        self._seed = f"{setup.behaviour.seed} {setup.index}"
        self._tables, self._nursery = tables, nursery
        self._slots: dict[str, list[trio.CancelScope]] = {kind: [] for kind in KINDS}
        self._running = self._delayed = 0

    def set_levels(self, levels: Levels, ramp_up_s: float) -> None:
        for kind, slots in self._slots.items():
            wanted = levels.get(kind, 0)
            while len(slots) > wanted:
                slots.pop().cancel()
            missing = wanted - len(slots)
            for number in range(missing):
                chance = random.Random(f"{self._seed} {kind} {len(slots)}")
                slots.append(scope := trio.CancelScope())
                self._running += 1
                self._delayed += 1
                self._nursery.start_soon(
                    self._keep, kind, chance, scope, ramp_up_s * number / missing
                )

    async def _keep(
        self, kind: str, chance: random.Random, scope: trio.CancelScope, delay: float
    ) -> None:
        with scope:
            try:
                await trio.sleep(delay)
            finally:
                self._delayed -= 1
            while True:
                began = trio.current_time()
                await self._tables.play(kind, chance)
                await trio.sleep_until(began + _SHORTEST_GAME_S)
        self._running -= 1

    def report(self) -> GeneratorStatus:
        leaving = self._running - sum(map(len, self._slots.values()))
        changing = leaving + self._delayed + self._tables.calls_waiting
        return GeneratorStatus(
            self._tables.recorder.take(), self._tables.live, changing, time.process_time()
        )


async def _generate() -> None:
    lines = read_lines(trio.lowlevel.FdStream(os.dup(sys.stdin.fileno())))
    output = trio.lowlevel.FdStream(os.dup(sys.stdout.fileno()))
    setup = msgspec.json.decode(await anext(lines), type=GeneratorSetup)
    async with (
        open_tables(setup.target, setup.behaviour, setup.index) as tables,
        trio.open_nursery() as nursery,
    ):
        generator = _Generator(setup, tables, nursery)
        tune_interpreter()
        async for line in lines:
            order = msgspec.json.decode(line, type=Order)
            if order.levels is not None:
                generator.set_levels(order.levels, order.ramp_up_s)
            try:
                await output.send_all(msgspec.json.encode(generator.report()) + b"\n")
            except trio.BrokenResourceError:
                break
        nursery.cancel_scope.cancel()


if __name__ == "__main__":
    raise_open_file_limit()
    with exit_on_command_error():
        trio.run(_generate)
